// The World view: its tree, its filter, and edits of structure with their undo.
import assert from "node:assert/strict";
import { eventually, game, pageTest } from "./harness.mjs";

const tree = (page) => page.getByRole("tree", { name: "Objects" });
const item = (page, name) => tree(page).getByRole("treeitem").filter({
  has: page.getByText(name, { exact: true }),
});
const row = (page, handle) => page.locator(`[role=treeitem][id="${handle}"]`);
const selected = (page) => tree(page).getByRole("treeitem", { selected: true });
const shows = (page, names) => eventually(async () =>
  assert.deepEqual(await tree(page).locator(".name").allTextContents(), names));
const selects = (page, name) => eventually(async () =>
  assert.deepEqual(await selected(page).locator(".name").allTextContents(), [name]));
const childNames = async (call, handle) =>
  (await call("get", handle)).children.map((child) => child.name);

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

async function undo(page, label) {
  await press(page, "Control+z");
  await page.getByText(`Undone: ${label}`).waitFor();
}

/** As the other views do. */
const showObject = (page, handle) =>
  page.evaluate(async (it) => (await import("./session.js")).showObject(it), handle);

pageTest("arrow keys walk the tree, whose rows tell prefab and activity", async (rig) => {
  const { page, call } = rig;
  await rig.show("World");
  await page.getByText("The world is empty").waitFor();
  await call("instantiate", "ships/fighter");
  await shows(page, ["Fighter"]);
  await tree(page).focus();
  await press(page, "ArrowDown", "ArrowRight");
  await shows(page, ["Fighter", "Left", "Right", "Engine", "Shield"]);
  await press(page, "ArrowRight", "ArrowDown");
  await selects(page, "Right");
  assert.match(await selected(page).innerText(), /weapons\/turret/);
  for (const [name, value] of Object.entries({ level: "2", posinset: "2", setsize: "4" })) {
    assert.equal(await selected(page).getAttribute(`aria-${name}`), value);
  }
  await press(page, "End");
  await selected(page).getByText("inactive").waitFor();
  await press(page, "ArrowLeft");
  await selects(page, "Fighter");
  await press(page, "ArrowLeft");
  await shows(page, ["Fighter"]);
});

pageTest("an object that is revealed in a closed tree keeps its parents in sight", async (rig) => {
  const { page, call } = rig;
  const [ship] = await call("instantiate", "ships/fighter");
  await call("instantiate", "weapons/bullet", { parent: ship, count: 100 });
  await rig.show("World");
  await shows(page, ["Fighter"]);
  await showObject(page, await call("find", ship, "Left/Muzzle"));
  await selects(page, "Muzzle");
  assert.equal(await tree(page).evaluate(({ scrollTop }) => scrollTop), 0);
});

pageTest("of 100,000 children it fetches those in sight, and reveals any", async (rig) => {
  const { page, call } = rig;
  const parent = await call("create", "Crowd");
  const dots = await call("instantiate", "dot", { parent, count: 100_000 });
  await call("rename", dots[70_000], "Needle");
  await call("rename", dots.at(-1), "Last");
  const sizes = [];
  page.on("response", (reply) => sizes.push(Number(reply.headers()["content-length"])));
  await showObject(page, dots[70_000]);
  await selects(page, "Needle");
  const [list, needle] = [await tree(page).boundingBox(), await selected(page).boundingBox()];
  assert.ok(needle.y >= list.y && needle.y + needle.height <= list.y + list.height);
  assert.equal(await selected(page).getAttribute("aria-posinset"), "70001");
  await tree(page).press("End");
  await selects(page, "Last");
  await press(page, "Home");
  await selects(page, "Crowd");
  assert.ok(await tree(page).getByRole("treeitem").count() < 50);
  await page.getByLabel("Filter by name").fill("needle");
  await page.getByText("1 match", { exact: true }).waitFor();
  assert.ok(Math.max(...sizes) < 30_000);
}, { files: { "dot.prefab.yaml": "name: Dot\n" } });

pageTest("the row under the pointer stays there while others come and go", async (rig) => {
  const { page, call } = rig;
  const roots = await call("instantiate", "weapons/bullet", { count: 6000 });
  await showObject(page, roots[3000]);
  await row(page, roots[3005]).hover();
  const before = await row(page, roots[3005]).boundingBox();
  await call("destroy", [...roots.slice(0, 1000), ...roots.slice(3001, 3004)]);
  await row(page, roots[3001]).waitFor({ state: "detached" });
  assert.deepEqual(await row(page, roots[3005]).boundingBox(), before);
  assert.equal(await row(page, roots[3005]).getAttribute("aria-setsize"), "4997");
});

pageTest("it filters by name, prefab and component", async (rig) => {
  const { page, call } = rig;
  const hostile = "<img src=x onerror=alert(1)>";
  await call("instantiate", "ships/ace");
  const odd = await call("create", hostile);
  await rig.show("World");
  await page.getByLabel("Filter by name").fill("<IMG");
  await shows(page, [hostile]);
  await page.getByRole("button", { name: "Clear filter" }).click();
  await page.getByLabel("Filter by prefab").fill("ships/fighter");
  await shows(page, ["Ace"]);
  await page.getByLabel("Filter by prefab").fill("ships/engine");
  await shows(page, ["Engine"]);
  await page.getByLabel("Filter by prefab").fill("");
  await page.getByLabel("Filter by component").fill("Pilo");
  await page.getByText(/Pilot/).and(page.locator(".error")).waitFor();
  await page.getByLabel("Filter by component").fill("Pilot");
  await shows(page, ["Ace"]);
  await call("instantiate", "ships/fighter");
  await page.getByText("2 matches").waitFor();
  await item(page, "Fighter").click();
  await press(page, "Control+d");
  await page.getByText("3 matches").waitFor();
  await press(page, "Delete");
  await page.getByText("2 matches").waitFor();
  await showObject(page, odd);
  await selects(page, hostile);
  assert.equal(await page.getByLabel("Filter by component").inputValue(), "");
});

pageTest("a run of edits by keyboard is undone through two revivals", async (rig) => {
  const { page, call } = rig;
  const [ship] = await call("instantiate", "ships/fighter");
  const left = await call("find", ship, "Left");
  const watcher = await call("create", "Watcher", { components: { Pilot: { main_gun: left } } });
  await showObject(page, left);
  await selects(page, "Left");
  await tree(page).press("Control+d");
  await shows(page, ["Fighter", "Left", "Left", "Right", "Engine", "Shield", "Watcher"]);
  await press(page, "Shift+N");
  await selects(page, "Object");
  await item(page, "Shield").click();
  await press(page, "Control+x");
  await row(page, left).click();
  await press(page, "Control+Shift+V");
  await eventually(async () => assert.equal((await childNames(call, ship))[0], "Shield"));
  await row(page, left).click();
  await press(page, "Delete");
  await row(page, left).waitFor({ state: "detached" });
  await row(page, ship).click();
  await press(page, "Delete");
  await shows(page, ["Watcher"]);
  await call("rename", watcher, "Later");

  for (const label of ["destroy Fighter", "destroy Left", "move Shield", "create", "clone"]) {
    await undo(page, label);
  }
  const revived = (await call("instances", "ships/fighter"))[0];
  assert.notEqual(revived, ship);
  assert.deepEqual(await call("differences", revived), []);
  assert.deepEqual(await call("get", watcher, "Pilot.main_gun"),
    { handle: await call("find", revived, "Left") });
  assert.equal((await call("get", watcher)).name, "Later");
  await selects(page, "Left");
});

pageTest("dragging reparents in place, refuses a cycle, and is undone exactly", async (rig) => {
  const { page, call } = rig;
  const [ship] = await call("instantiate", "ships/fighter");
  const left = await call("find", ship, "Left");
  const Transform = { position: [5, 3, 0], scale: [3, 3, 3] };
  const dock = await call("create", "Dock", { components: { Transform } });
  await showObject(page, left);
  await row(page, left).dragTo(row(page, dock));
  await shows(page, ["Fighter", "Right", "Engine", "Shield", "Dock", "Left"]);
  assert.ok(Math.abs((await call("global_transform", left)).position[0] + 0.8) < 1e-5);
  await row(page, dock).dragTo(row(page, left));
  await page.locator("footer.error").waitFor();
  await undo(page, "move Left");
  assert.deepEqual(await call("differences", ship), []);
  await shows(page, ["Fighter", "Left", "Right", "Engine", "Shield", "Dock"]);
  await item(page, "Shield").dragTo(row(page, left), { targetPosition: { x: 90, y: 2 } });
  await shows(page, ["Fighter", "Shield", "Left", "Right", "Engine", "Dock"]);
});

pageTest("undoing a destroy does not rewind the running game", async (rig) => {
  const { page, call } = rig;
  const values = { "Transform.position": [500, 500, 0] };
  const beacon = await call("create", "Beacon", { components: { Transform: null } });
  await call("set", beacon, values);
  await showObject(page, beacon);
  await selects(page, "Beacon");
  await page.getByRole("button", { name: "Destroy" }).click();
  await row(page, beacon).waitFor({ state: "detached" });
  const later = await call("create", "Later");
  await undo(page, "destroy Beacon");
  await selects(page, "Beacon");
  const revived = await selected(page).getAttribute("id");
  assert.deepEqual(await call("get", revived, "Transform.position"), [500, 500, 0]);
  assert.equal((await call("get", later)).name, "Later");
}, { program: game });

pageTest("an edit of a field is undone after its object was destroyed and revived", async (rig) => {
  const { page, call } = rig;
  const [ship] = await call("instantiate", "ships/fighter");
  const shield = await call("find", ship, "Shield");
  await showObject(page, shield);
  const radius = page.getByLabel("Collider.radius", { exact: true }).and(page.locator("input"));
  await radius.fill("9");
  await radius.press("Enter");
  await eventually(async () => assert.equal(await call("get", shield, "Collider.radius"), 9));
  await tree(page).press("Delete");
  await row(page, shield).waitFor({ state: "detached" });
  await undo(page, "destroy Shield");
  assert.equal(await call("get", ship, "Shield:Collider.radius"), 9);
  await undo(page, "set Collider.radius");
  assert.deepEqual(await call("differences", ship), []);
});
