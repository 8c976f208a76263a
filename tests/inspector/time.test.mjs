// Time: snapshots, going back, and what has changed.
import assert from "node:assert/strict";
import { eventually, game, pageTest } from "./harness.mjs";

const press = (page, name) => page.getByRole("button", { name, exact: true }).press("Enter");
const rowsOf = (page) => page.getByRole("table", { name: "Changes" }).locator("tbody tr")
  .evaluateAll((rows) => rows.map(({ cells }) => [...cells].map((cell) => cell.textContent)));

async function takeSnapshot(rig) {
  await rig.show("Time");
  await press(rig.page, "Take snapshot");
  await rig.page.getByRole("heading", { name: "Since snapshot 1" }).waitFor();
}

pageTest("it lists what came, went and changed, and leads to the objects", async (rig) => {
  const { page, call } = rig;
  const hostile = "<img src=x onerror=alert(1)>";
  const stays = await call("create", hostile, { components: { Motion: { drag: 0.5 } } });
  const goes = await call("create", "Goes");
  await takeSnapshot(rig);
  await page.getByText("Nothing has changed.").waitFor();
  await call("create", "Comes");
  await call("destroy", goes);
  await call("set", stays, { "Motion.drag": 2, "Motion.velocity.y": 3 });
  await eventually(async () => assert.deepEqual(await rowsOf(page), [
    ["changed", hostile, "Motion.velocity.y", "0", "3"],
    ["", "", "Motion.drag", "0.5", "2"],
    ["removed", "Goes", "", "", ""],
    ["added", "Comes", "", "", ""],
  ]));
  await press(page, "Added");
  await eventually(async () => assert.equal((await rowsOf(page)).length, 1));
  await press(page, "Comes");
  await page.locator("nav [aria-current]", { hasText: "World" }).waitFor();
  const selected = () => import("./session.js").then(({ session }) => session.object);
  assert.equal((await call("get", await page.evaluate(selected))).name, "Comes");
});

pageTest("the pages have each change once", async (rig) => {
  const { page, call } = rig;
  await takeSnapshot(rig);
  const names = Array.from({ length: 200 }, (_, number) => `n${number}`);
  for (const name of names) await call("create", name);
  await press(page, "Added");
  const seen = [];
  const next = page.getByRole("button", { name: "Next" });
  let pages = 1;
  for (; ; pages++) {
    await page.getByText(`Page ${pages}`).waitFor();
    await page.locator("tbody tr").first().waitFor();
    seen.push(...(await rowsOf(page)).map(([, name]) => name));
    if (await next.isDisabled()) break;
    await next.press("Enter");
  }
  assert.ok(pages > 1);
  assert.deepEqual(seen.sort(), names.sort());
  await press(page, "Previous");
  await page.getByText(`Page ${pages - 1}`).waitFor();
  await press(page, "Drop");
  await page.getByText("Take a snapshot, let the game go on").waitFor();
  assert.deepEqual(await call("snapshots"), []);
});

pageTest("going back rewinds the running game, which then plays on", async (rig) => {
  const { page, call } = rig;
  await eventually(async () => assert.ok((await call("status")).objects > 20));
  await call("pause");
  const checksum = await call("checksum");
  await takeSnapshot(rig);
  await call("resume");
  await page.getByRole("cell", { name: "changed" }).first().waitFor();
  await press(page, "Go back");
  await page.getByText("Nothing has changed.").waitFor();
  assert.equal(await call("checksum"), checksum);
  await press(page, "Resume");
  await page.getByRole("cell", { name: "changed" }).first().waitFor();
}, { program: game });

pageTest("there is no going back in a game that may not be paused", async (rig) => {
  const result = { ...(await rig.call("status")), may_pause: false };
  await rig.page.route("**/call/status", (route) => route.fulfill({ json: { result } }));
  await takeSnapshot(rig);
  await rig.page.getByRole("button", { name: "Go back", disabled: true }).waitFor();
});
