// Runs each test of a suite in a new instance, as Check would in a new process, and prints Check's
// summary. Usage: node suite.mjs BUILD/wasm/tests/FOLDER/NAME_test.wasm
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runProgram } from "./wasi.mjs";

const program = process.argv[2];
const module = new WebAssembly.Module(readFileSync(program));

// They only hand Check's own objects around, and system/check.c keeps none.
const IDLE = ["suite_create", "suite_add_tcase", "tcase_create", "tcase_set_timeout",
  "srunner_create", "srunner_ntests_failed", "srunner_free"];

// `choose` hears of each test as NAME:ROUND.
function run(choose) {
  const folder = mkdtempSync(join(tmpdir(), "prefab-wasm-"));
  const functions = (memory) => ({
    ...Object.fromEntries(IDLE.map((name) => [name, () => 0])),
    is_chosen(name, round) {
      const bytes = Buffer.from(memory(), name);
      return choose(`${bytes.toString("utf8", 0, bytes.indexOf(0))}:${round}`);
    },
  });
  try {
    const preopens = { "/": ".", "/tmp": folder };
    return runProgram(module, { args: [program], preopens, functions }) === 0;
  } catch (trap) {
    console.error(trap.stack);
    return false;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

let tests = [];
run((test) => tests.push(test) < 0);

for (const line of readFileSync(new URL("left_out", import.meta.url), "utf8").split("\n")) {
  const [suite, pattern] = line.split(/ +/);
  if (!program.endsWith(`/tests/${suite}_test.wasm`)) continue;
  const kept = tests.filter((test) => !new RegExp(`^${pattern}(:\\d+)?$`).test(test));
  if (kept.length === tests.length) throw new Error(`left_out names no test: ${line}`);
  tests = kept;
}

const failed = tests.filter((test) => {
  const passed = run((other) => other === test);
  if (!passed) console.error(`  in ${test}`);
  return !passed;
}).length;
const share = Math.floor(100 * (1 - failed / tests.length));
console.log(`${share}%: Checks: ${tests.length}, Failures: ${failed}, Errors: 0`);
process.exitCode = failed ? 1 : 0;
