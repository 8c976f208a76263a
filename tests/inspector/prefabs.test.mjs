// The view of prefabs: searching, origins, uses, problems and spawning.
import assert from "node:assert/strict";
import fs from "node:fs";
import { eventually, game, inspect, pageTest } from "./harness.mjs";

const region = (page, name) => page.getByRole("region", { name, exact: true });
const press = (within, name) => within.getByRole("button", { name, exact: true }).first().click();
const valueRow = (page, name) => page.getByRole("row", { name, exact: true });
const reads = (locator, pattern) =>
  eventually(async () => assert.match(await locator.innerText(), pattern));
const isOpen = (page, name) => page.getByRole("heading", { name, exact: true }).first().waitFor();

async function open(page, name) {
  await page.getByLabel("Search prefabs").fill(name);
  await page.getByRole("listbox").getByTitle(name, { exact: true }).click();
  await isOpen(page, name);
}

pageTest("each value has its origin, what it replaces, and its line", async (rig) => {
  const { page } = rig;
  await open(page, "ships/ace");
  await reads(valueRow(page, "Pilot.callsign"), /"Magpie"\s+variant\s+ace.prefab.yaml:9/);
  await reads(valueRow(page, "Pilot.callsign, replaced"), /"Kestrel"\s+base\s+fighter.prefab.yaml/);
  await reads(valueRow(page, "Motion.drag"), /0\.4\s+base/);
  await reads(valueRow(page, "Transform.scale"), /default/);
  await valueRow(page, "Motion.drag").getByRole("button").click();
  await reads(region(page, "Source").locator("[aria-current]"), /drag: 0\.4/);
  await press(valueRow(page, "Pilot.main_gun"), "Left");
  await reads(valueRow(page, "Transform.position"), /-0\.8.*\s+override\s+fighter/);
  await reads(valueRow(page, "Gun.range.max"), /30\s+nested\s+turret.prefab.yaml:6/);
  const turret = "weapons/turret.prefab.yaml";
  rig.write(turret, `\n${rig.read(turret).replace("30", "31")}`);
  await reads(valueRow(page, "Gun.range.max"), /31\s+nested\s+turret.prefab.yaml:7/);
}, { program: game });

pageTest("uses are followed both ways, and by keyboard", async ({ page }) => {
  await page.getByRole("option").first().waitFor();
  await page.keyboard.press("/");
  await page.keyboard.type("DATA large");
  await page.keyboard.press("Enter");
  await reads(valueRow(page, "Blast.pieces"), /variant\s+large.data.yaml/);
  assert.equal(await region(page, "Spawning").count(), 0);
  await press(region(page, "Used by"), "ships/carrier");
  await isOpen(page, "ships/carrier");
  await page.getByRole("treeitem", { name: "Core" }).waitFor();
  await page.getByRole("tree").press("ArrowDown");
  await isOpen(page, "Core");
  await page.keyboard.press("Enter");
  await isOpen(page, "weapons/spinner");
  await reads(region(page, "Used by"), /ships\/drone\s+nested/);
});

pageTest("a store with errors opens, and recovers when they are mended", async (rig) => {
  const { page } = rig;
  await reads(region(page, "Problems"), /1 error[^]*bad.prefab.yaml:2[^]*did you mean 'Motion'/);
  await press(region(page, "Problems"), "bad.prefab.yaml:2");
  await reads(region(page, "Source").locator("[aria-current]"), /Motoin/);
  await open(page, "ships/drone");
  await reads(valueRow(page, "Sprite.color"), /parameter tint/);
  await open(page, "bad");
  rig.write("bad.prefab.yaml", "components:\n  Motion: {drag: 2}\n");
  await reads(region(page, "Problems"), /No problems/);
  await reads(valueRow(page, "Motion.drag"), /2\s+own/);
  rig.write("bad.prefab.yaml", "[");
  await page.getByText("last good version").waitFor();
}, { files: { "bad.prefab.yaml": "components:\n  Motoin:\n" } });

pageTest("mending a lower layer's types brings back the layer above", async (rig) => {
  await reads(region(rig.page, "Problems"), /bad.types.yaml/);
  await open(rig.page, "upper");
  rig.write("bad.types.yaml", "{}");
  await reads(valueRow(rig.page, "Hull.health"), /7\s+own/);
}, {
  files: { "bad.types.yaml": "[", "../mod/upper.prefab.yaml": "components: {Hull: {health: 7}}" },
  program: (store) => [...inspect(store), "--store", `${store}/../mod`],
});

pageTest("5000 are spawned by each strategy, timed and undone", async ({ page, call }) => {
  await open(page, "ships/drone");
  const shots = region(page, "Spawning").getByRole("group", { name: "shots" }).locator("input");
  await shots.fill("9");
  await shots.press("Enter");
  await page.getByLabel("Count").fill("5000");
  for (const strategy of ["compiled", "handwritten", "reflected", "serialized"]) {
    await page.getByLabel("Strategy").selectOption(strategy);
    await press(page, "Spawn");
    await reads(page.getByRole("log"), new RegExp(`^5,000 by ${strategy} in [\\d.]+ [µm]s`));
    const roots = await call("roots");
    assert.equal(roots.length, 5000);
    assert.match(JSON.stringify(await call("get", roots[4999])), /"(shots|count)":9\b/);
    await call("destroy", roots[7]);
    await press(page, "Undo");
    await eventually(async () => assert.deepEqual(await call("roots"), []));
  }
});

pageTest("a refused spawn says why, and a good one leads to its object", async ({ page }) => {
  await open(page, "world/asteroid");
  for (const [count, why] of [["many", /whole number/], ["99999999", /limit/]]) {
    await page.getByLabel("Count").fill(count);
    await press(page, "Spawn");
    await reads(region(page, "Spawning").getByRole("alert"), why);
    assert.equal(await page.getByLabel("Count").inputValue(), count);
  }
  await page.keyboard.press("p");
  await page.getByLabel("Count").fill("1");
  await page.getByLabel("Count").press("Enter");
  await press(page.getByRole("log"), "Show");
  await page.locator("nav [aria-current]", { hasText: "World" }).waitFor();
}, { program: game });

const HOSTILE = "<img src=x onerror=alert(1)>";

pageTest("hostile names are text", async ({ page }) => {
  await open(page, "__proto__");
  await page.getByRole("treeitem", { name: HOSTILE }).click();
  await isOpen(page, HOSTILE);
  await reads(valueRow(page, "Hull.resist"), /\{heat: 1\}/);
  await press(region(page, "Used by"), HOSTILE);
  await reads(region(page, "Uses"), /__proto__\s+base/);
  assert.equal(await page.locator("main img").count(), 0);
}, {
  files: {
    "__proto__.prefab.yaml":
      `children: [{name: "${HOSTILE}", components: {Hull: {resist: {heat: 1}}}}]`,
    [`${HOSTILE}.prefab.yaml`]: "prefab: __proto__",
  },
});

function inspectMany(store) {
  fs.mkdirSync(`${store}/many`, { recursive: true });
  for (let i = 0; i < 10_000; i++) {
    fs.writeFileSync(`${store}/many/p${i}.prefab.yaml`, i === 9999 ? "prefab: many/p77" : "{}");
  }
  return inspect(store);
}

pageTest("10,000 prefabs are searched without compiling them", async ({ page, call }) => {
  const before = (await call("stats")).store_bytes;
  await page.getByText(/^10,0\d\d prefabs/).waitFor();
  assert.ok(await page.getByRole("option").count() < 60);
  await page.getByLabel("Search prefabs").fill("p777");
  await page.getByText(/^11 of/).waitFor();
  await reads(region(page, "Problems"), /No problems/);
  assert.equal((await call("stats")).store_bytes, before);
  await open(page, "many/p77");
  await reads(region(page, "Used by"), /many\/p9999\s+base/);
}, { program: inspectMany });
