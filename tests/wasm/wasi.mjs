// Runs a WebAssembly program to its end.
import { setFlagsFromString } from "node:v8";
import { WASI } from "node:wasi";

// Node 20 crashes if it collects garbage within one of V8's fast calls into WASI.
setFlagsFromString("--no-turbo-fast-api-calls");

// Gives the exit status. `functions` gives the program's other imports, from its memory.
export function runProgram(module, { args, preopens, functions = () => ({}) }) {
  const wasi = new WASI({ version: "preview1", args, preopens, returnOnExit: true });
  const given = functions(() => instance.exports.memory.buffer);
  const lacking = (name) => () => {
    throw new Error(`WebAssembly has no ${name}`);
  };
  const env = new Proxy(given, { get: (_, name) => given[name] ?? lacking(name) });
  const imports = { env, wasi_snapshot_preview1: wasi.wasiImport };
  const instance = new WebAssembly.Instance(module, imports);
  return wasi.start(instance);
}
