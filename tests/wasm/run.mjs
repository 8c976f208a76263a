// Usage: node run.mjs FOLDER PROGRAM.wasm [ARGUMENT...]   The program sees that folder alone.
import { readFileSync } from "node:fs";
import { runProgram } from "./wasi.mjs";

const [folder, ...args] = process.argv.slice(2);
const module = new WebAssembly.Module(readFileSync(args[0]));
process.exitCode = runProgram(module, { args, preopens: { "/": folder } });
