// What each view costs a game with the benchmark's `game` world, and how soon it is painted.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { launchBrowser } from "../support/browser.mjs";
import { host } from "./host.mjs";

const seconds = Number(process.argv[2] ?? 5);
if (!(seconds > 0)) throw new Error("Give the seconds to watch each case for, as a number.");

/** Each view's key, and what it shows only once it has had an answer from the game. */
const VIEWS = {
  Prefabs: ["1", ".list-row"],
  World: ["2", "[role=treeitem]"],
  View: ["3", ".legend button"],
  Time: ["4", ".vacant:not(:empty), .changes td"],
  Cost: ["5", ".usage .list .list-row"],
};

/** A name, a view, and what is done before the cost is taken. */
const CASES = [
  ["Prefabs", "Prefabs"],
  ["World", "World"],
  ["World, filtered", "World", (page) => page.locator("main [type=search]").first().fill("n4999")],
  ["World, one selected", "World", (page) => page.getByRole("treeitem").first().click()],
  ["View", "View"],
  ["Time", "Time"],
  ["Time, comparing", "Time", async (page) => {
    await page.getByRole("button", { name: "Take snapshot" }).click();
    await page.locator(".changes td").first().waitFor();
  }],
  ["Cost", "Cost"],
  // Stopped in a debugger in the busiest view, with its connections open.
  ["View, stalled", "View", async (page) => {
    const debugging = await page.context().newCDPSession(page);
    await debugging.send("Debugger.enable");
    await Promise.all([once(debugging, "Debugger.paused"), debugging.send("Debugger.pause")]);
  }],
];

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "prefab-"));
const game = spawn(host()[0], {
  env: { ...process.env, HOME: folder },
  stdio: ["ignore", "pipe", "inherit"],
});
const ended = once(game, "close");
const lines = createInterface(game.stdout)[Symbol.asyncIterator]();

async function readLine() {
  const { value, done } = await lines.next();
  if (done) throw new Error("The game has ended.");
  return value;
}

function print(name, ...cells) {
  console.log(name.padEnd(20) + cells.map((cell) => String(cell).padStart(12)).join(""));
}

async function watch(name, firstPaint) {
  game.kill("SIGUSR1");
  await readLine();
  await sleep(1000 * seconds);
  game.kill("SIGUSR1");
  const { frames, mean, p99, most } = JSON.parse(await readLine());
  print(name, firstPaint, frames, ...[mean, p99, most].map((time) => time.toFixed(3)));
}

/** It runs in the page, so that the time has none of the driver's delays. */
function timeFirstPaint([key, content]) {
  const frame = () => new Promise(requestAnimationFrame);
  globalThis.firstPaint = (async () => {
    while (!document.querySelector("nav")) await frame();
    dispatchEvent(new KeyboardEvent("keydown", { key }));
    do await frame();
    while (!document.querySelector(content));
    await frame();
    return Math.round(performance.now());
  })();
}

let browser;
try {
  const address = await readLine();
  console.log("Milliseconds: from opening the address, and in pf_server_poll for each frame.\n");
  print("", "first paint", "frames", "mean", "99th pct.", "most");
  await watch("no page", "");
  browser = await launchBrowser();
  for (const [name, view, prepare] of CASES) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
    await page.addInitScript(timeFirstPaint, VIEWS[view]);
    await page.goto(address);
    await page.locator(VIEWS[view][1]).first().waitFor();
    const firstPaint = await page.evaluate(() => globalThis.firstPaint);
    await prepare?.(page);
    await watch(name, prepare ? "" : firstPaint);
    await page.close();
  }
} finally {
  await browser?.close();
  game.kill();
  await ended;
  fs.rmSync(folder, { recursive: true });
}
