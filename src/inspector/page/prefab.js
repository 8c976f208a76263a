// One prefab: its tree, what it uses and what uses it, and the selected object's values.
import { follow } from "./following.js";
import { List, ROW_HEIGHT, rowAfterKey } from "./list.js";
import { Values } from "./origins.js";
import { checked, counted } from "./problems.js";
import { call } from "./service.js";
import { showPrefab } from "./session.js";
import { drawPlace } from "./source.js";
import { Spawn } from "./spawn.js";
import { linkTo } from "./widgets.js";

/** The tree's rows are fetched in whole pages of this many. */
const PAGE = 64;
const MOST_TREE_ROWS = 12;
const MOST_INDENTS = 10;
/** Links that are drawn at first, and with each "more". */
const LINKS = 12;

/**
 * @typedef {{name: string, kind: string}} Use
 * @typedef {{name: string, depth: number, active: boolean, prefab: string}} Node
 * @typedef {object} Description
 * @property {string} name
 * @property {string} file
 * @property {boolean} data
 * @property {number} objects
 * @property {string} [error]
 * @property {Use[]} uses
 * @property {import("./spawn.js").Input[]} parameters
 */

const Tree = Vue.extend({
  props: {
    prefab: { type: String, required: true },
    count: { type: Number, required: true },
    position: { type: Number, required: true },
  },
  data: () => ({ from: 0, end: PAGE, fetched: { from: 0, rows: /** @type {Node[]} */ ([]) } }),
  created() {
    follow(this, () => [this.from, this.end], async (current) => {
      const { from, end } = this;
      const rows = await call("prefab_outline", this.prefab, { from, limit: end - from });
      if (current()) this.fetched = Object.freeze({ from, rows });
    });
  },
  /** @returns {Drawn} */
  render(h) {
    const { count, position, fetched } = this;
    const row = (/** @type {number} */ index) => {
      const node = fetched.rows[index - fetched.from];
      return h("div", {
        key: index,
        class: ["list-row", { inactive: node && !node.active }],
        style: { paddingLeft: `${12 + 14 * Math.min(node?.depth ?? 0, MOST_INDENTS)}px` },
        attrs: {
          id: `node-${index}`, role: "treeitem", "aria-level": (node?.depth ?? 0) + 1,
          "aria-selected": String(index === position),
        },
        on: { click: () => this.$emit("go", index) },
      }, node ? [h("bdi", node.name || "(no name)"), h("bdi", { class: "tag" }, node.prefab)] : []);
    };
    const keydown = (/** @type {KeyboardEvent} */ event) => {
      const next = rowAfterKey(event, position, count);
      const inner = fetched.rows[position - fetched.from]?.prefab;
      if (next >= 0) this.$emit("go", next);
      else if (event.key === "Enter" && inner) showPrefab(inner);
      else return;
      event.preventDefault();
    };
    const range = (/** @type {number} */ first, /** @type {number} */ end) =>
      Object.assign(this, { from: first - (first % PAGE), end: Math.ceil(end / PAGE) * PAGE });
    return h(List, {
      style: { height: `${Math.min(count, MOST_TREE_ROWS) * ROW_HEIGHT}px` },
      attrs: {
        role: "tree", tabindex: 0, "aria-label": "Objects of the prefab",
        "aria-activedescendant": `node-${position}`,
      },
      props: { count, row, current: position },
      on: { range },
      nativeOn: { keydown },
    });
  },
});

const Uses = Vue.extend({
  props: {
    title: { type: String, required: true },
    uses: { type: /** @type {import("vue").PropType<Use[]>} */ (Array), required: true },
    searching: Boolean,
  },
  data: () => ({ most: LINKS }),
  /** @returns {Drawn} */
  render(h) {
    const { title, uses, searching, most } = this;
    return h("section", { attrs: { "aria-label": title, "aria-busy": searching } }, [
      h("h3", title),
      ...uses.slice(0, most).map((/** @type {Use} */ { name, kind }) => h("div", {
        class: "row",
      }, [
        // This is a type, whose default names the prefab.
        kind === "default" ? name : linkTo(h, name, () => showPrefab(name)),
        h("span", { class: "tag" }, kind),
      ])),
      uses.length > most
        ? linkTo(h, `${(uses.length - most).toLocaleString()} more`, () => (this.most *= 4)) : null,
      h("div", { class: "quiet" }, searching ? "Looking…" : uses.length ? "" : "Nothing"),
    ]);
  },
});

export const Prefab = Vue.extend({
  props: { name: { type: String, required: true } },
  data: () => ({
    /** @type {Description | null} */
    described: null,
    refusal: "",
    position: 0,
    /** @type {readonly Use[]} */
    users: [],
    searching: true,
  }),
  created() {
    follow(this, () => [], async (current) => {
      const described = Object.freeze(await call("describe", this.name));
      if (!current()) return;
      const position = this.position < described.objects ? this.position : 0;
      Object.assign(this, { described, position, refusal: "" });
      /** @type {Use[]} */
      const found = [];
      for (let from = 0; from !== null;) {
        const { users, next } = await call("users", this.name, { from });
        if (!current()) return;
        found.push(...users);
        from = next;
        // After a load, the old list stays until the new one is whole.
        if (this.searching || from === null) this.users = Object.freeze([...found]);
      }
      this.searching = false;
    }, ({ message }) => Object.assign(this, { described: null, refusal: message }));
  },
  /** @returns {Drawn} */
  render(h) {
    const { described, position } = this;
    if (!described) return h("div", { class: "prefab pane error" }, this.refusal);
    const { name, file, data, objects, error, uses, parameters } = described;
    const on = { go: (/** @type {number} */ to) => (this.position = to) };
    const fault = checked.problems.find((is) => is.prefab === name && is.severity === "error");
    return h("div", { class: "prefab panes" }, [
      h("div", { class: "about" }, [
        h("section", [
          h("h2", [h("bdi", name)]),
          h("div", { class: "row" }, [
            drawPlace(h, { prefab: name, file, line: 0 }),
            h("span", { class: "tag" },
              data ? "shared data" : error ? "" : counted(objects, "object")),
          ]),
          fault && !error
            ? h("p", { class: "error" }, "Its file has errors, so this is the last good version.")
            : null,
        ]),
        error || data ? null : h(Tree, { props: { prefab: name, count: objects, position }, on }),
        error || data ? null : h(Spawn, { props: { prefab: name, parameters } }),
        h(Uses, { key: "uses", props: { title: "Uses", uses } }),
        h(Uses, {
          key: "users", props: { title: "Used by", uses: this.users, searching: this.searching },
        }),
      ]),
      error ? h("div", { class: "pane values" }, [
        h("h2", "It does not compile"), h("p", { class: "error" }, fault?.message ?? error),
      ]) : h(Values, { props: { prefab: name, position }, on }),
    ]);
  },
});
