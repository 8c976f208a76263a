// The page's frame: the connection, pausing, and the keys.
import assert from "node:assert/strict";
import http from "node:http";
import { once } from "node:events";
import { eventually, game, pageTest } from "./harness.mjs";

const says = (page, text) => page.getByRole("alert").filter({ hasText: text }).waitFor();
const isLive = (page) => page.locator(".trouble").waitFor({ state: "detached" });

pageTest("the game is paused, stepped and resumed by keyboard", async ({ page, call }) => {
  await page.keyboard.press("p");
  await page.getByRole("button", { name: "Resume" }).waitFor();
  const { steps } = await call("status");
  await page.keyboard.press(".");
  await page.getByText(`step ${(steps + 1).toLocaleString("en-US")}`).waitFor();
  assert.equal((await call("status")).steps, steps + 1);
  await page.keyboard.press("p");
  await eventually(async () => assert.ok((await call("status")).steps > steps + 10));
}, { program: game });

pageTest("a digit picks a view", async ({ page }) => {
  for (const [key, name] of Object.entries({ 2: "World", 3: "View", 4: "Time", 5: "Cost" })) {
    await page.keyboard.press(key);
    await page.locator("nav [aria-current]", { hasText: name }).waitFor();
  }
});

pageTest("it says when the game hangs, and goes on afterwards", async ({ page, process }) => {
  process.kill("SIGSTOP");
  await says(page, "not answering");
  process.kill("SIGCONT");
  await isLive(page);
}, { program: game });

pageTest("it says when the game has gone, and finds each next run", async (rig) => {
  for (let run = 0; run < 2; run++) {
    const before = rig.address;
    await rig.stop();
    await says(rig.page, "has gone");
    await rig.start();
    await isLive(rig.page);
    assert.notEqual(rig.address, before);
    assert.equal(rig.page.url(), rig.address);
  }
}, { program: game });

pageTest("another server on the game's port gets no key", async (rig) => {
  const [site, secret] = rig.address.split("#");
  const heard = [];
  await rig.stop();
  const other = http.createServer((request, response) => {
    heard.push([request.url, request.headers.authorization]);
    response.end(request.url === "/proof" ? '{"result": "0"}' : '{"error": ["denied", ""]}');
  });
  await once(other.listen(new URL(site).port, "127.0.0.1"), "listening");
  try {
    await eventually(() => assert.ok(heard.filter(([url]) => url === "/proof").length > 1));
  } finally {
    other.close().closeAllConnections();
  }
  assert.deepEqual(new Set(heard.map(([, key]) => key)), new Set([`Bearer ${secret}`, "Bearer"]));
});

pageTest("an address without the secret shows nothing", async ({ page, address }) => {
  await page.goto("about:blank");
  await page.goto(address.split("#")[0]);
  await says(page, "no valid secret");
  assert.equal(await page.locator("main > *").count(), 0);
});
