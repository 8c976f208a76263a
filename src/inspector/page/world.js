// The World view: the live tree with its filter and its commands, and the selected object.
import { Details } from "./details.js";
import { clearFilter, filter, isFiltering, setFilter } from "./matches.js";
import { outline, sight } from "./outline.js";
import { call, link } from "./service.js";
import { attempt, session, tell } from "./session.js";
import { clone, create, destroy, nameOf, rowOf } from "./structure.js";
import { moveTo, moving, Tree } from "./tree.js";
import { button } from "./widgets.js";

/** Names to offer in the filter's fields. */
const choices = Vue.observable({
  /** @type {readonly string[]} */ prefab: [],
  /** @type {readonly string[]} */ component: [],
});

// No handle outlasts a run of the game.
new Vue().$watch(() => link.status.run, () => {
  Object.assign(outline, { count: -1, rows: [], open: [] });
  Object.assign(sight, { pointed: "", wanted: "", cursor: -1 });
  moving.handle = "";
  setFilter({});
});

async function cut() {
  const name = nameOf(await rowOf((moving.handle = session.object)));
  tell(`Moving ${name}: select where it goes, then Ctrl+V for inside or Ctrl+Shift+V for before.`);
}

/** @param {import("./tree.js").Side} side */
async function paste(side) {
  tell("");
  await moveTo(await rowOf(session.object), side);
}

/** @typedef {{label: string, keys: string, run: () => Promise<unknown>, free?: true}} Command */

/** All but the free ones act on the selected object. @type {Command[]} */
const usual = [
  { label: "New", keys: "N", run: () => create(null), free: true },
  { label: "New child", keys: "Shift+N", run: () => create(session.object) },
  { label: "Clone", keys: "Ctrl+D", run: () => clone(session.object) },
  { label: "Move", keys: "Ctrl+X", run: cut },
  { label: "Destroy", keys: "Delete", run: () => destroy(session.object) },
];

/** @type {Command[]} */
const whileMoving = [
  { label: "Inside", keys: "Ctrl+V", run: () => paste("inside") },
  { label: "Before", keys: "Ctrl+Shift+V", run: () => paste("before") },
  { label: "To top level", keys: "T", run: () => moveTo(undefined, "inside"), free: true },
  { label: "Cancel", keys: "Escape", run: async () => tell((moving.handle = "")), free: true },
];

const commands = () => (moving.handle ? whileMoving : usual);

/** Each waits for the one before, which may change what is selected. */
let running = Promise.resolve();

/** @param {Command} command */
function run(command) {
  const action = async () => (command.free || session.object) && command.run();
  running = running.then(() => attempt(action)).catch(reportError);
}

/** @param {KeyboardEvent} event */
function takeKey(event) {
  const keys = [event.ctrlKey || event.metaKey ? "Ctrl+" : "", event.altKey ? "Alt+" : "",
    event.shiftKey ? "Shift+" : "", event.key].join("").toLowerCase();
  const command = commands().find((each) => each.keys.toLowerCase() === keys);
  if (!command) return;
  event.preventDefault();
  if (!event.repeat) run(command);
}

/** @param {"prefab" | "component"} key */
async function offerChoices(key) {
  /** @type {{name: string, enum?: unknown}[]} */
  const all = await (key === "prefab" ? call("list", { compile: false }) : call("types"));
  choices[key] = Object.freeze(all.filter((each) => !each.enum).map((each) => each.name));
}

/** @param {Create} h @param {"name" | "prefab" | "component"} key */
function drawField(h, key) {
  const list = key !== "name" && `world-${key}-choices`;
  return [
    h("input", {
      attrs: {
        type: "search", list, spellcheck: "false", autocomplete: "off",
        placeholder: key[0].toUpperCase() + key.slice(1), "aria-label": `Filter by ${key}`,
      },
      domProps: { value: filter[key] },
      on: {
        input: (/** @type {any} */ event) => setFilter({ [key]: event.target.value }),
        focus: () => key === "name" || attempt(() => offerChoices(key)),
      },
    }),
    key === "name" ? null : h("datalist", { attrs: { id: list } },
      choices[key].map((value) => h("option", { attrs: { value } }))),
  ];
}

/** @param {Create} h */
function drawSummary(h) {
  const { matches: { length }, complete, refusal } = filter;
  if (!isFiltering()) {
    return outline.count ? null : h("p", { class: "quiet" },
      "The world is empty. Spawn a prefab from Prefabs, or press New.");
  }
  const found = `${length.toLocaleString()}${complete ? "" : "+"}`;
  const text = !length && !complete ? "Searching…" : `${found} match${found === "1" ? "" : "es"}`;
  return h("p", { class: "row" }, [
    h("span", { class: refusal ? "error" : "quiet", attrs: { "aria-live": "polite" } },
      refusal || text),
    button(h, "Clear filter", clearFilter),
  ]);
}

export const World = Vue.extend({
  render: (h) => h("div", { class: "panes world" }, [
    h("section", { attrs: { "aria-label": "World" } }, [
      h("div", { class: "row", attrs: { role: "search" } },
        [drawField(h, "name"), drawField(h, "prefab"), drawField(h, "component")]),
      h("div", { class: "row", on: { keydown: takeKey } }, commands().map((command) =>
        button(h, command.label, () => run(command),
          { disabled: !command.free && !session.object, title: command.keys }))),
      drawSummary(h),
      h(Tree, { key: "tree", nativeOn: { keydown: takeKey } }),
    ]),
    h(Details),
  ]),
});
