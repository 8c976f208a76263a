// A real program and a real Chromium for each test. Any error that the page logs fails the test.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { launchBrowser } from "../support/browser.mjs";

const BUILD = process.env.PREFAB_BUILD ?? path.resolve("build");
// Only a test that is failing waits this long.
const PATIENCE = 30_000;

const browser = await launchBrowser();
after(() => browser.close());

/** Each gives a command line, whose first line of output is the page's address. */
export const inspect = (store) => [`${BUILD}/prefab`, "inspect", "--store", store];
export const game = (store) => [`${BUILD}/game`, store];

/** Repeats `check` until it stops throwing. */
export async function eventually(check) {
  for (const end = Date.now() + PATIENCE; ; await new Promise((wake) => setTimeout(wake, 25))) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

class Rig {
  constructor(program) {
    this.folder = fs.mkdtempSync(path.join(os.tmpdir(), "prefab-"));
    this.store = path.join(this.folder, "prefabs");
    this.command = program(this.store);
    fs.cpSync("prefabs", this.store, { recursive: true });
  }

  read(name) {
    return fs.readFileSync(path.join(this.store, name), "utf8");
  }

  /** Replaces a file of the store at once, as editors do. */
  write(name, text) {
    const target = path.join(this.store, name);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.writeFileSync(`${this.folder}/new`, text);
    fs.renameSync(`${this.folder}/new`, target);
  }

  async start() {
    const env = { ...process.env, HOME: this.folder, SDL_VIDEODRIVER: "dummy" };
    this.process = spawn(this.command[0], this.command.slice(1), { env });
    this.errors = "";
    this.process.stderr.on("data", (text) => (this.errors += text));
    this.ended = once(this.process, "close");
    this.lines = createInterface(this.process.stdout)[Symbol.asyncIterator]();
    this.address = (await this.lines.next()).value;
    assert.match(this.address ?? this.errors, /^http:\/\/127\.0\.0\.1:\d+\/#[0-9a-f]{64}$/);
  }

  /** A crash, or a sanitizer's finding, fails whichever test it happens in. */
  async stop() {
    this.process.kill("SIGCONT");
    this.process.kill("SIGTERM");
    assert.deepEqual(await this.ended, [0, null], this.errors);
  }

  /** Calls a method as a script would. */
  call = async (method, ...values) => {
    const [site, secret] = this.address.split("#");
    const headers = { Authorization: `Bearer ${secret}` };
    const body = JSON.stringify(values);
    const reply = await fetch(`${site}call/${method}`, { method: "POST", headers, body });
    const { result, error } = await reply.json();
    assert.equal(error, undefined);
    return result;
  };

  async show(view) {
    await this.page.getByRole("navigation").getByRole("button", { name: view }).click();
  }
}

/**
 * `body` gets a Rig whose `page` is open, on a copy of the sample store with `files` added.
 * `program` is `inspect` by default. Other options are Playwright's, for a page.
 */
export function pageTest(name, body, { program = inspect, files = {}, ...options } = {}) {
  test(name, async () => {
    const rig = new Rig(program);
    const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, ...options });
    const logged = [];
    page.setDefaultTimeout(PATIENCE);
    page.on("pageerror", (error) => logged.push(error.stack));
    page.on("console", (entry) => entry.type() === "error" && logged.push(entry.text()));
    try {
      for (const [file, text] of Object.entries(files)) rig.write(file, text);
      await rig.start();
      await page.goto(rig.address);
      await page.locator("main > *").waitFor({ state: "attached" });
      await body(Object.assign(rig, { page }));
    } finally {
      await page.close();
      await rig.stop().finally(() => fs.rmSync(rig.folder, { recursive: true }));
      // The browser itself logs each request to a game that has gone or started again.
      assert.deepEqual(logged.filter((text) => !/net::ERR_|status of 403/.test(text)), []);
    }
  });
}
