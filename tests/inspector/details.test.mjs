// The pane of the selected object: its editors, its differences, and writing them back.
import assert from "node:assert/strict";
import { eventually, game, pageTest } from "./harness.mjs";

const box = (page, name) => page.getByLabel(name, { exact: true }).and(page.locator(":not(div)"));
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const row = (page, name) => page.getByRole("group", { name, exact: true });

async function type(page, name, text) {
  await box(page, name).fill(text);
  await box(page, name).press("Enter");
}

async function select({ page }, handle) {
  await page.evaluate(async (it) => (await import("./session.js")).showObject(it), handle);
  await box(page, "name").waitFor();
  return handle;
}

const spawn = async (rig, name) => select(rig, (await rig.call("instantiate", name))[0]);
const becomes = ({ call }, handle, key, value) =>
  eventually(async () => assert.deepEqual(await call("get", handle, key), value));

/** Runs an edit, and waits until it has been recorded. */
async function edit({ page }, action) {
  const count = () =>
    page.evaluate(async () => (await import("./session.js")).session.undos.length);
  const before = await count();
  await action();
  await eventually(async () => assert.equal(await count(), before + 1));
}

async function undoAll({ page }) {
  await page.evaluate(async () => {
    const { session, undoLast } = await import("./session.js");
    while (session.undos.length) {
      await undoLast();
      if (session.message.failed) throw new Error(session.message.text);
    }
  });
}

async function applyTo(page, subject, prefab) {
  await press(page, `Apply ${subject} to a file`);
  await row(page, `Files for ${subject}`).getByRole("button", { name: prefab }).click();
  await page.getByText(`Wrote ${subject} to the file of ${prefab}`).waitFor();
}

pageTest("a value tuned in the running game is written to the chosen file alone", async (rig) => {
  const { page, call } = rig;
  const files = ["levels/siege", "ships/fighter", "weapons/turret"];
  const read = () => files.map((name) => rig.read(`${name}.prefab.yaml`));
  const [siege, fighter, turret] = read();
  const [ship] = await call("instances", "ships/fighter");
  const left = await select(rig, await call("find", ship, "Left"));

  await row(page, "Gun.reload_seconds").getByText("siege.prefab.yaml:15").waitFor();
  await type(page, "Gun.reload_seconds", "0.05");
  await press(page, "Apply Gun.reload_seconds to a file");
  const choices = await row(page, "Files for Gun.reload_seconds").locator("b").allTextContents();
  assert.deepEqual(choices, files);
  await page.keyboard.press("Enter");
  const tuned = siege.replace("reload_seconds: 0.07", "reload_seconds: 0.05");
  await eventually(() => assert.deepEqual(read(), [tuned, fighter, turret]));
  await box(page, "Revert Gun.reload_seconds").waitFor({ state: "hidden" });

  await row(page, "Gun.range.max").getByText("turret.prefab.yaml:6").waitFor();
  await type(page, "Gun.range.max", "42");
  await applyTo(page, "Gun.range.max", "weapons/turret");
  const further = turret.replace("range.max: 30", "range.max: 42");
  assert.deepEqual(read(), [tuned, fighter, further]);
  await becomes(rig, ship, "Right:Gun.range.max", 42);

  await type(page, "Transform.position.x", "-0.9");
  await applyTo(page, "Transform.position", "ships/fighter");
  assert.deepEqual(read(), [tuned, fighter.replace("[-0.8, 0.1", "[-0.9, 0.1"), further]);
  assert.equal(await call("get", left, "Transform.position.x"), -0.9);
}, { program: game });

pageTest("it follows the game, but not into what is being typed", async (rig) => {
  const { page, call } = rig;
  const [gun] = await call("instances", "weapons/spinner");
  await select(rig, gun);
  const turning = box(page, "Transform.rotation.z");
  const turns = async () => {
    const before = await turning.inputValue();
    await eventually(async () => assert.notEqual(await turning.inputValue(), before));
  };
  await box(page, "Transform.rotation.w").fill("0.1x");
  await turns();
  await page.keyboard.press("Enter");
  await row(page, "Transform.rotation").getByRole("alert").getByText("Expected a number").waitFor();
  await turns();
  assert.equal(await box(page, "Transform.rotation.w").inputValue(), "0.1x");
  await page.keyboard.press("Escape");
  assert.notEqual(await box(page, "Transform.rotation.w").inputValue(), "0.1x");
  await call("destroy", gun);
  await page.getByText("This object has been destroyed.").waitFor();
}, { program: game });

pageTest("numbers are exact, and a refusal keeps what was typed", async (rig) => {
  const { page } = rig;
  const belt = await spawn(rig, "levels/belt");
  assert.equal(await box(page, "Level.seed").inputValue(), "11400714819323198485");
  await edit(rig, () => type(page, "Level.seed", "18446744073709551615"));
  await type(page, "Level.waves.0.count", "256");
  await row(page, "Level.waves.0.count").getByRole("alert").getByText("256").waitFor();
  await box(page, "Level.title").focus();
  assert.equal(await box(page, "Level.waves.0.count").inputValue(), "256");
  await applyTo(page, "Level.seed", "levels/belt");
  assert.match(rig.read("levels/belt.prefab.yaml"), /seed: (18446744073709551615|0xF{16})\n/);
  await type(page, "Transform.position.x", "-inf");
  await type(page, "Transform.position.y", "NaN");
  await becomes(rig, belt, "Transform.position", ["-inf", "nan", 0]);
  await spawn(rig, "ships/fighter");
  await type(page, "Pilot.morale", "101");
  await row(page, "Pilot.morale").getByText("The most is 100.").waitFor();
  await row(page, "Hull.health").getByText("It is destroyed at 0.").waitFor();
});

pageTest("each kind of field is edited, and undo leaves the world as it was", async (rig) => {
  const { page, call } = rig;
  const ship = await spawn(rig, "ships/fighter");
  const before = await call("checksum");
  const right = await call("find", ship, "Right");
  const steps = [
    [() => box(page, "Sprite.color picker").fill("#ff0033"), "Sprite.color", [1, 0, 0.2, 1]],
    [() => type(page, "Transform.rotation degrees z", "180"), "Transform.rotation", [0, 0, 1, 0]],
    [() => box(page, "Pilot.faction").selectOption("pirates"), "Pilot.faction", "pirates"],
    [() => type(page, "Pilot.callsign", "a\nb"), "Pilot.callsign", "a\nb"],
    [() => type(page, "Hull.wreck", "effects/spark"), "Hull.wreck", "effects/spark"],
    [() => type(page, "Hull.armor.2", "9"), "Hull.armor", [12, 6, 9, 6]],
    [() => type(page, "Pilot.main_gun", "Right"), "Pilot.main_gun", { handle: right }],
    [() => press(page, "Add to Pilot.items"), "Pilot.items", ["flare", "flare", ""]],
    [() => press(page, "Remove Pilot.items.0"), "Pilot.items", ["flare", ""]],
    [() => press(page, "Remove Hull.resist.heat"), "Hull.resist", []],
    [async () => {
      await press(page, "Add to Hull.resist");
      await box(page, "New key of Hull.resist").selectOption("ion");
      await press(page, "Add the key to Hull.resist");
    }, "Hull.resist", [["ion", 0]]],
    [() => type(page, "Add component", "thruster"), "Thruster.force", 20],
    [() => type(page, "Thruster.flame", "Right:Gun"), "Thruster.flame",
      { type: "Gun", handle: right }],
  ];
  for (const [action, key, value] of steps) {
    await edit(rig, action);
    await becomes(rig, ship, key, value);
  }
  await edit(rig, () => press(page, "Remove Pilot"));
  await edit(rig, () => box(page, "active").click());
  await edit(rig, () => type(page, "name", "Other"));
  await undoAll(rig);
  assert.equal(await call("checksum"), before);

  await page.locator("#prefab-names [value='ships/ace']").first().waitFor({ state: "attached" });
  await row(page, "Pilot.main_gun").getByRole("button", { name: "Left", exact: true }).click();
  await page.getByRole("heading", { name: "Left" }).waitFor();
});

pageTest("adding, removing and their undo keep what the game does meanwhile", async (rig) => {
  const { page, call } = rig;
  const ship = await spawn(rig, "ships/fighter");
  await call("set", ship, { "Pilot.items": ["a", "b"], "Hull.resist": [["heat", 0]] });
  await eventually(async () => assert.equal(await box(page, "Pilot.items.1").inputValue(), "b"));
  // Between each reading of the page and its writing, the game changes both containers.
  let turns = 0;
  await page.route("**/call/set", async (route) => {
    await call("set", ship, { "Pilot.items.append": [`${++turns}`], "Hull.resist.heat": turns });
    await route.continue();
  });
  await edit(rig, () => press(page, "Remove Pilot.items.0"));
  await press(page, "Add to Hull.resist");
  await box(page, "New key of Hull.resist").selectOption("ion");
  await edit(rig, () => press(page, "Add the key to Hull.resist"));
  assert.deepEqual(await call("get", ship, "Hull.resist"), [["heat", 2], ["ion", 0]]);
  await edit(rig, () => press(page, "Remove Hull.resist.ion"));
  await undoAll(rig);
  assert.deepEqual(await call("get", ship, "Pilot.items"), [..."ab123456"]);
  assert.deepEqual(await call("get", ship, "Hull.resist"), [["heat", 6]]);
});

pageTest("a shared field offers the data of its own type", async (rig) => {
  await rig.call("add_component", await spawn(rig, "ships/fighter"), "Explosive");
  const blast = box(rig.page, "Explosive.blast");
  await blast.focus();
  await eventually(async () => assert.deepEqual(
    await blast.evaluate(({ list }) => [...list.options].map(({ value }) => value)),
    ["blasts/large", "blasts/small"]));
}, { files: { "slow.data.yaml": "type: Motion\n" } });

pageTest("a value whose edit was undone follows its file again", async (rig) => {
  const ship = await spawn(rig, "ships/fighter");
  await edit(rig, () => type(rig.page, "Motion.drag", "3"));
  await undoAll(rig);
  const file = "ships/fighter.prefab.yaml";
  rig.write(file, rig.read(file).replace("drag: 0.4", "drag: 0.5"));
  await becomes(rig, ship, "Motion.drag", 0.5);
});

const ODD = `name: "<img src=x onerror=alert(1)>"
components:
  Script:
    settings: {__proto__: 1, a.b/c: 2.0, remove: x, "": [[1, 2]], 1: one, "1": .inf, ref: 3}
`;

pageTest("an any keeps its kinds, and entries that no key names are edited", async (rig) => {
  const { page, call } = rig;
  const odd = await spawn(rig, "odd");
  const before = await call("checksum");
  await page.getByRole("heading", { name: "<img src=x" }).waitFor();
  await edit(rig, () => type(page, "Script.settings.__proto__", "5"));
  await edit(rig, () => type(page, "Script.settings.a.b/c", "3"));
  await edit(rig, () => type(page, "Script.settings.remove", "y"));
  await edit(rig, () => type(page, 'Script.settings."".0.1', "7"));
  await edit(rig, () => box(page, "Kind of Script.settings.ref").selectOption("reference"));
  const self = { $ref: { handle: odd, name: "<img src=x onerror=alert(1)>" } };
  const edited = await call("get_exact", odd, "Script.settings");
  assert.deepEqual(edited.$map, [
    ["__proto__", 5], ["a.b/c", { $float: 3 }], ["remove", "y"], ["", [[1, 7]]], [1, "one"],
    ["1", { $float: "inf" }], ["ref", self],
  ]);
  await call("set", odd, "Script.settings", { $map: [[1, "one"]] });
  await press(page, "Add to Script.settings");
  await type(page, "New key of Script.settings", "1");
  await edit(rig, () => press(page, "Add the key to Script.settings"));
  await becomes(rig, odd, "Script.settings", [[1, "one"], ["1", null]]);
  await press(page, "Undo");
  await becomes(rig, odd, "Script.settings", [[1, "one"]]);
  await call("set", odd, "Script.settings", edited);
  await edit(rig, () => press(page, "Revert Script.settings"));
  await undoAll(rig);
  assert.equal(await call("checksum"), before);

  const belt = await spawn(rig, "levels/belt");
  await edit(rig, () => press(page, "Remove Level.patrols.North.0"));
  await edit(rig, () => press(page, "Add to Level.waves"));
  await press(page, "Add to Level.patrols");
  await type(page, "New key of Level.patrols", "$north");
  await press(page, "Add the key to Level.patrols");
  await row(page, "Level.patrols").getByRole("alert").waitFor();
  const [[, next]] = await call("get_exact", belt, "Level.patrols");
  assert.deepEqual(next.map(({ name }) => name), ["West"]);
  await becomes(rig, belt, "Level.waves.4", { ship: "", count: 1, at: null });
}, { files: { "odd.prefab.yaml": ODD } });

const ODD_TYPES = "constructor: {fields: {__proto__: i32, toString: string}}\n";

pageTest("a component and fields that are named like an object's own are edited", async (rig) => {
  const ship = await spawn(rig, "ships/fighter");
  await rig.call("add_component", ship, { constructor: null, Explosive: null, Wave: null });
  await edit(rig, () => type(rig.page, "constructor.__proto__", "4"));
  await edit(rig, () => press(rig.page, "Remove constructor"));
  await rig.page.getByRole("region", { name: "constructor" }).waitFor({ state: "detached" });
  await press(rig.page, "Undo");
  await edit(rig, () => type(rig.page, "constructor.toString", "a"));
  await becomes(rig, ship, "constructor.__proto__", 4);
}, { files: { "odd.types.yaml": ODD_TYPES } });

pageTest("a long list is shown and edited a page at a time", async (rig) => {
  const { page, call } = rig;
  const ship = await spawn(rig, "ships/fighter");
  await call("set", ship, "Pilot.items.resize", 5000);
  await page.getByText("0–15 of 5000").waitFor();
  await press(page, "Previous page of Pilot.items");
  await type(page, "Pilot.items.4999", "last");
  await becomes(rig, ship, "Pilot.items.4999", "last");
  assert.equal(await page.getByRole("group", { name: "Pilot.items." }).count(), 8);
});

pageTest("each kind of difference is reverted, and that is undone", async (rig) => {
  const { page, call } = rig;
  const ship = await spawn(rig, "ships/fighter");
  const [left, right, shield] =
    await Promise.all(["Left", "Right", "Shield"].map((name) => call("find", ship, name)));
  await call("rename", ship, "Other");
  await call("set_active", ship, false);
  await call("set", ship, "Motion.drag", 2);
  await call("add_component", ship, "Spin", { degrees_per_second: 5 });
  await call("remove_component", ship, "Collider");
  await call("destroy", shield);
  await call("create", "Flag", { parent: ship });
  await call("attach", left, ship);
  await call("attach", await call("find", right, "Muzzle"), left);
  const list = async () => (await call("differences", ship)).map((is) => `${is.kind} ${is.name}`);
  const before = await list();
  for (const subject of ["name", "active", "Motion.drag", "Spin", "Collider", "added child Flag",
    "order of children", "removed child Shield"]) {
    await edit(rig, () => press(page, `Revert ${subject}`));
  }
  await select(rig, (await call("differences", ship))[0].handle);
  await edit(rig, () => press(page, "Revert move to another parent"));
  assert.deepEqual(await list(), []);
  await undoAll(rig);
  assert.deepEqual(await list(), before);
  assert.equal(await call("get", ship, "Spin.degrees_per_second"), 5);
});

pageTest("a refused apply says why, and an added child goes to a base", async (rig) => {
  const { page, call } = rig;
  const ace = await spawn(rig, "ships/ace");
  await type(page, "Pilot.main_gun", "Tail");
  await press(page, "Apply Pilot.main_gun to a file");
  await page.getByRole("button", { name: "ships/fighter a base" }).click();
  await row(page, "Pilot.main_gun").getByRole("alert").getByText("does not have").waitFor();
  const before = rig.read("ships/fighter.prefab.yaml");
  await call("create", "Flag", { parent: ace });
  await applyTo(page, "added child Flag", "ships/fighter");
  assert.equal(rig.read("ships/fighter.prefab.yaml").replace("  - name: Flag\n", ""), before);
  assert.notEqual(rig.read("ships/fighter.prefab.yaml"), before);
});
