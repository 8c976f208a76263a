// Cost: the tables, their order, and their charts.
import assert from "node:assert/strict";
import { eventually, game, pageTest } from "./harness.mjs";
import { host } from "./host.mjs";

const files = {
  "one.prefab.yaml": "components: {Transform: {}}\n",
  "pair.prefab.yaml": "components: {Transform: {}}\nchildren: [{components: {Motion: {}}}]\n",
};

/** Each row's name, objects and bytes. */
const rowsOf = (page, name) => page.getByRole("table", { name }).locator(".list [role=row]")
  .evaluateAll((rows) => rows.map(({ children }) => [...children].map((cell) => cell.innerText)));
const countsOf = async (page, name) => (await rowsOf(page, name)).map((row) => row.slice(0, 2));

pageTest("it counts by prefab and by type, sorts, and keeps the past", async (rig) => {
  const { page, call } = rig;
  await rig.show("Cost");
  await page.getByText("Nothing yet.").first().waitFor();
  const ones = await call("instantiate", "one", { count: 30 });
  await call("instantiate", "pair", { count: 20 });
  const prefabs = page.getByRole("table", { name: "By prefab" });
  const ranked = [["pair", "40"], ["one", "30"]];
  await prefabs.getByRole("button", { name: "Objects" }).press("Enter");
  await eventually(async () => assert.deepEqual(await countsOf(page, "By prefab"), ranked));
  assert.deepEqual((await rowsOf(page, "By type"))[0], ["Transform", "50", "2.0 kB"]);
  await prefabs.getByRole("button", { name: "Objects" }).press("Enter");
  assert.deepEqual(await countsOf(page, "By prefab"), ranked.toReversed());
  await call("destroy", ones);
  await eventually(async () =>
    assert.deepEqual((await countsOf(page, "By prefab"))[0], ["one", "0"]));
  await prefabs.getByRole("img", { name: "Between 0 and 30", exact: true }).waitFor();
  await prefabs.getByRole("button", { name: "pair" }).click();
  await page.locator("nav [aria-current]", { hasText: "Prefabs" }).waitFor();
}, { files });

pageTest("the rows add up to the example game's objects", async (rig) => {
  await eventually(async () => assert.ok((await rig.call("status")).objects > 20));
  await rig.call("pause");
  await rig.show("Cost");
  await eventually(async () => {
    const counts = await countsOf(rig.page, "By prefab");
    const sum = counts.reduce((all, [, count]) => all + Number(count.replaceAll(",", "")), 0);
    assert.equal(sum, (await rig.call("status")).objects);
  });
}, { program: game });

pageTest("a large world is counted whole, and only the rows in sight are drawn", async (rig) => {
  await rig.call("pause");
  await rig.show("Cost");
  await rig.page.getByRole("region", { name: "All objects" }).locator("strong")
    .getByText("115,001").waitFor();
  const rows = await countsOf(rig.page, "By prefab");
  assert.deepEqual(rows.slice(0, 2), [["level", "100,000"], ["bullet", "5,000"]]);
  assert.ok(rows.length < 40);
}, { program: host });
