// The View: what is on the map, and panning, zooming, picking and dragging.
import assert from "node:assert/strict";
import { eventually, game, pageTest } from "./harness.mjs";
import { host } from "./host.mjs";

const files = {
  // The hand is at (-2, 3, 1): below a parent that is turned a quarter and scaled unevenly.
  "arm.prefab.yaml": `
components: {Transform: {position: [-2, -3, 1], rotation: [0, 0, 1, 1], scale: [3, 0.5, 2]}}
children: [{name: Hand, components: {Transform: {position: [2, 0, 0]}}}]
`,
};

const hostile = ["constructor", "__proto__", "<img src=x onerror=alert(1)>"];

const near = (found, wanted, within = 1e-4) =>
  wanted.forEach((value, axis) => assert.ok(Math.abs(found[axis] - value) < within, `${found}`));

/** Fitted, the map has 100 pixels for a unit, and (-2, 0) at its centre. */
async function openArm({ page, call }) {
  const [arm] = await call("instantiate", "arm");
  const hand = await call("find", arm, "Hand");
  await page.keyboard.press("3");
  await page.getByText("2 on the map").waitFor();
  const map = page.getByRole("application", { name: "Map" });
  const box = await map.boundingBox();
  const where = async (handle) => (await call("global_transform", handle)).position;
  const mark = async () => {
    const { x, y, width } = await page.locator(".mark").boundingBox();
    return [x + width / 2, y + width / 2];
  };
  return { arm, hand, map, where, mark, x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

/** Whether something opaque is painted at a pixel of the page. */
const isPainted = (map, [x, y]) => map.evaluate((canvas, [left, top]) => {
  const box = canvas.getBoundingClientRect();
  return canvas.getContext("2d").getImageData(left - box.x, top - box.y, 1, 1).data[3] === 255;
}, [x, y]);

const tall = { files, viewport: { width: 1280, height: 1000 } };

pageTest("a child of a turned and scaled parent follows the pointer, and undo", async (rig) => {
  const { page, call } = rig;
  const { arm, hand, map, where, x, y } = await openArm(rig);
  await eventually(async () => assert.ok(await isPainted(map, [x, y - 300])));
  assert.ok(!(await isPainted(map, [x + 150, y - 250])));
  await page.mouse.click(x, y - 300);
  await page.mouse.down();
  await page.mouse.move(x + 150, y - 250, { steps: 5 });
  await page.mouse.up();
  await eventually(async () => near(await where(hand), [-0.5, 2.5, 1], 0.02));
  await eventually(async () => assert.ok(await isPainted(map, [x + 150, y - 250])));
  near(await where(arm), [-2, -3, 1]);
  await page.getByRole("button", { name: "Undo" }).click();
  await eventually(async () =>
    assert.deepEqual(await call("get", hand, "Transform.position"), [2, 0, 0]));
  assert.ok(await page.getByRole("button", { name: "Undo" }).isDisabled());
}, tall);

pageTest("other drags pan, the wheel zooms at the pointer, and Escape cancels", async (rig) => {
  const { page, call } = rig;
  const { arm, where, mark, x, y } = await openArm(rig);
  const checksum = await call("checksum");
  await page.mouse.move(x, y + 300);
  await page.mouse.down();
  await page.mouse.move(x + 100, y + 200, { steps: 3 });
  await page.mouse.up();
  await page.mouse.click(x + 100, y + 200);
  near(await mark(), [x + 100, y + 200], 1.5);
  await page.mouse.move(x, y + 200);
  await page.mouse.wheel(0, -100);
  await eventually(async () => near(await mark(), [x + 140, y + 200], 1.5));
  await page.mouse.move(x + 140, y + 200);
  await page.mouse.down();
  await page.mouse.move(x, y + 200);
  await eventually(async () => near(await where(arm), [-3, -3, 1], 0.02));
  await page.keyboard.press("Escape");
  await page.mouse.up();
  await eventually(async () => assert.equal(await call("checksum"), checksum));
}, tall);

pageTest("the keyboard pans, picks and moves, in both planes", async (rig) => {
  const { page } = rig;
  const { hand, map, where, mark, x, y } = await openArm(rig);
  for (let times = 0; times < 7; times++) await map.press("ArrowUp");
  await map.press("Enter");
  near(await mark(), [x, y - 20], 1.5);
  await map.press("c");
  near(await mark(), [x, y], 1.5);
  await map.press("Shift+ArrowUp");
  await eventually(async () => near(await where(hand), [-2, 3.1, 1]));
  await page.getByRole("button", { name: "XZ" }).press("Enter");
  await map.press("Shift+ArrowDown");
  await eventually(async () => near(await where(hand), [-2, 3.1, 1.1]));
}, tall);

pageTest("the legend hides a prefab, and an empty map says what to do", async (rig) => {
  const { page, call } = rig;
  const { arm, map, x, y } = await openArm(rig);
  await eventually(async () => assert.ok(await isPainted(map, [x, y + 300])));
  await page.getByRole("button", { name: "arm 2" }).click();
  await eventually(async () => assert.ok(!(await isPainted(map, [x, y + 300]))));
  await call("destroy", arm);
  await page.getByText("No active object has a Transform").waitFor();
}, tall);

pageTest("any name of a prefab is text in the legend and in Cost", async (rig) => {
  await rig.show("View");
  for (const name of hostile) {
    await rig.call("instantiate", name);
    await rig.page.locator(".legend").getByText(name, { exact: true }).waitFor();
  }
  await rig.show("Cost");
  await rig.page.getByRole("button", { name: "__proto__" }).waitFor();
  await rig.call("instantiate", "arm", { count: 500 });
  for (const name of ["arm", ...hostile])
    await rig.page.getByRole("button", { name, exact: true }).waitFor();
}, {
  files: Object.fromEntries(["arm", ...hostile].map((name) =>
    [`${name}.prefab.yaml`, "components: {Transform: {}}\n"])),
});

pageTest("the running game's map changes, and tells prefabs apart", async (rig) => {
  await rig.show("View");
  const picture = () => rig.page.locator("canvas").evaluate((canvas) => canvas.toDataURL());
  const swatches = rig.page.locator(".legend i");
  await swatches.nth(2).waitFor();
  const first = await picture();
  await eventually(async () => assert.notEqual(await picture(), first));
  const colours = await swatches.evaluateAll((all) => all.map(({ style }) => style.background));
  assert.equal(new Set(colours).size, colours.length);
}, { program: game });

pageTest("all of a large world is on the map, or its roots", async (rig) => {
  await rig.call("pause");
  await rig.show("View");
  await rig.page.getByText("115,001 on the map").waitFor();
  await rig.page.getByLabel("Roots only").check();
  const roots = (await rig.call("roots")).length.toLocaleString("en-US");
  await rig.page.getByText(`${roots} on the map`).waitFor();
}, { program: host });
