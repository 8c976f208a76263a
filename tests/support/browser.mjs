// Starts Chromium: the program that CHROMIUM names, or else the one on the PATH.
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";

// Only `require` looks for packages in NODE_PATH.
const { chromium } = createRequire(import.meta.url)("playwright-core");

export function launchBrowser() {
  const name = process.env.CHROMIUM ?? "chromium";
  const path = execFileSync("sh", ["-c", 'command -v "$0"', name], { encoding: "utf8" });
  return chromium.launch({ executablePath: path.trim(), args: ["--disable-gpu"] });
}
