// The example in docs/examples/web, as `make web` builds it, in Chromium.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import http from "node:http";
import { extname, join } from "node:path";
import test from "node:test";
import { launchBrowser } from "../support/browser.mjs";

const folder = join(process.env.PREFAB_BUILD, "web");
const TYPES = { ".html": "text/html", ".js": "text/javascript" };

// `edit` may change the files before they are served.
async function open(context, edit = () => {}) {
  const names = readdirSync(folder);
  const files = new Map(names.map((name) => [name, readFileSync(join(folder, name))]));
  edit(files);
  const server = http.createServer(({ url }, response) => {
    const file = files.get(url.slice(1));
    response.writeHead(file ? 200 : 404, { "Content-Type": TYPES[extname(url)] ?? "text/plain" });
    response.end(file);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => server.close());
  const browser = await launchBrowser();
  context.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1100, height: 700 } });
  await page.goto(`http://127.0.0.1:${server.address().port}/index.html`);
  return page;
}

const shows = (page, x, y, color) => page.waitForFunction(([x, y, color]) => {
  const { data } = document.querySelector("canvas").getContext("2d").getImageData(x, y, 1, 1);
  return color.every((part, i) => Math.abs(data[i] - 255 * part) <= 1);
}, [x, y, color]);
const says = (page, text) => page.getByRole("alert").filter({ hasText: text }).waitFor();

test("it spawns by name, steps and draws", async (context) => {
  const page = await open(context);
  await shows(page, 512 + 56, 288 - 64, [0.75, 0.5, 1]); // the carrier's wing
  await page.getByText(/^\d{4} objects$/).waitFor(); // its bullets

  await page.getByLabel("Prefab").fill("ships/<b>drône");
  await page.getByRole("button", { name: "Spawn" }).click();
  await says(page, "ships/<b>drône");

  await page.getByLabel("Prefab").fill("ships/drone");
  await page.locator("canvas").click({ position: { x: 150, y: 450 } });
  await shows(page, 150, 440, [1, 0.7, 0.2]);
  assert.equal(await page.locator("#problem").textContent(), "");
  await page.screenshot({ path: join(process.env.PREFAB_BUILD, "web.png") });
});

test("it says that a pack is damaged", async (context) => {
  await says(await open(context, (files) => { files.get("game.pfpack")[900] ^= 1; }), "checksum");
});

test("it says that a pack is missing", async (context) => {
  await says(await open(context, (files) => files.delete("game.pfpack")), "game.pfpack");
});
