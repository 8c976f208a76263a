// The World view's list of objects: its rows, and what keys and dragging do to them.
import { List, rowAfterKey } from "./list.js";
import { filter, isFiltering, searchAfresh, searchOn } from "./matches.js";
import {
  indexOf, outline, picked, refresh, reveal, rowAt, select, setOpen, sight,
} from "./outline.js";
import { repeat } from "./service.js";
import { attempt, session } from "./session.js";
import { move, nameOf } from "./structure.js";

const POLL_MILLISECONDS = 250;
const INDENT_PIXELS = 14;
const DEEPEST_INDENT = 16;

/** @typedef {import("./outline.js").Row} Row */
/** @typedef {"before" | "inside" | "after"} Side */

export const moving = Vue.observable({
  /** The object that is being dragged or has been cut, or "". */
  handle: "",
  /** The row that it would be dropped at. */
  target: "",
  /** @type {Side} */
  side: "inside",
});

/** @param {Row} row */
const isOpen = (row) => row.has_children && outline.open.includes(row.handle);

/** Without a row, to the top level. @param {Row | undefined} row @param {Side} side */
export function moveTo(row, side) {
  const { handle } = moving;
  Object.assign(moving, { handle: "", target: "" });
  const parent = (side === "inside" ? row?.handle : row?.parent) ?? null;
  // Roots have no order.
  const before = row?.parent ? { before: row.handle, inside: null, after: row.next }[side] : null;
  return attempt(async () => handle && move(handle, parent, before));
}

/** @param {DragEvent} event @param {Row} row @returns {Side} */
function sideOf(event, row) {
  const { top, height } = /** @type {Element} */ (event.currentTarget).getBoundingClientRect();
  const share = (event.clientY - top) / height;
  return share < 0.25 ? "before" : share > 0.75 && !isOpen(row) ? "after" : "inside";
}

/** @param {string} pointed */
const aim = (pointed) => Object.assign(sight, { pointed, pointedAt: performance.now() });

/** @param {Row} row */
function pointerHandlers(row) {
  return {
    click: () => select(row.handle),
    pointermove: () => aim(row.handle),
    dragstart: (/** @type {DragEvent} */ event) => {
      event.dataTransfer?.setData("application/x-prefab-object", row.handle);
      moving.handle = row.handle;
    },
    dragover: (/** @type {DragEvent} */ event) => {
      aim(row.handle);
      Object.assign(moving, { target: row.handle, side: sideOf(event, row) });
    },
    drop: (/** @type {DragEvent} */ event) => {
      event.stopPropagation();
      moveTo(row, sideOf(event, row));
    },
  };
}

/** @param {Create} h @param {number} index @param {(row: Row) => void} toggle */
function drawRow(h, index, toggle) {
  const row = rowAt(index);
  if (!row) return h("div", { key: index, class: "list-row", attrs: { role: "none" } });
  const flip = (/** @type {Event} */ event) => {
    event.stopPropagation();
    toggle(row);
  };
  return h("div", {
    key: row.handle,
    class: ["list-row", moving.target === row.handle && `drop-${moving.side}`,
      { dormant: row.dormant, moving: moving.handle === row.handle }],
    style: { paddingLeft: `${4 + Math.min(row.depth, DEEPEST_INDENT) * INDENT_PIXELS}px` },
    attrs: {
      id: row.handle, role: "treeitem", draggable: "true", title: row.name,
      "aria-level": row.depth + 1, "aria-posinset": row.position + 1, "aria-setsize": row.siblings,
      "aria-selected": String(row.handle === session.object),
      "aria-expanded": row.has_children && String(isOpen(row)),
    },
    on: { ...pointerHandlers(row), dblclick: flip },
  }, [
    h("span", {
      class: "twisty",
      attrs: { "aria-hidden": "true" },
      on: row.has_children ? { click: flip, dblclick: stop } : {},
    }),
    h("bdi", { class: ["name", { quiet: !row.name }] }, nameOf(row)),
    row.active ? null : h("span", { class: "badge" }, "inactive"),
    row.prefab ? h("bdi", { class: "prefab" }, row.prefab) : null,
  ]);
}

/** @param {Event} event */
const stop = (event) => event.stopPropagation();

/** @param {DragEvent} event */
function allowDrop(event) {
  if (event.target === event.currentTarget) moving.target = "";
  if (event.dataTransfer?.types.includes("application/x-prefab-object")) event.preventDefault();
}

export const Tree = Vue.extend({
  data: () => ({ hurry: () => {} }),
  mounted() {
    const rows = repeat(POLL_MILLISECONDS, () => refresh(this.list()));
    const search = repeat(POLL_MILLISECONDS, async () => {
      const { length } = filter.matches;
      if (await searchOn(sight.end)) search.now();
      if (!length && filter.matches.length) this.hurry();
    });
    this.hurry = () => {
      sight.urgent = true;
      rows.now();
    };
    this.$once("hook:destroyed", () => [rows, search].forEach((each) => each.stop()));
    this.$watch(() => session.edits, () => {
      searchAfresh();
      search.now();
      // An edit may have moved it out of sight.
      if (!isFiltering() && indexOf(session.object) >= 0) reveal(session.object);
      this.hurry();
    });
    this.$watch(() => session.object, (/** @type {string} */ handle) => {
      if (handle === picked) return;
      reveal(handle);
      this.hurry();
    });
    this.$watch(() => [filter.name, filter.prefab, filter.component], () => {
      Object.assign(outline, { rows: [], first: 0 });
      sight.cursor = -1;
      this.list().show(0);
      if (!isFiltering()) reveal(session.object);
      search.now();
      this.hurry();
    });
    reveal(session.object);
    this.hurry();
  },
  methods: {
    /** @returns {import("./outline.js").Scroller} */
    list() {
      return /** @type {any} */ (this.$refs.list);
    },
    /** @param {Row} row */
    toggle(row) {
      if (row.has_children) setOpen([row.handle], !isOpen(row));
      this.hurry();
    },
    /** @param {number} index */
    goTo(index) {
      const row = rowAt(index);
      this.list().show(index);
      if (row) select(row.handle);
      else Object.assign(sight, { cursor: index, awaited: true });
    },
    /** @param {KeyboardEvent} event */
    takeKey(event) {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      const row = sight.awaited ? undefined : rowAt(indexOf(session.object));
      const index = rowAfterKey(event, sight.cursor, outline.count);
      if (index >= 0) this.goTo(index);
      else if (!["ArrowLeft", "ArrowRight", "Enter"].includes(event.key)) return;
      else if (!row) this.goTo(Math.max(0, sight.cursor));
      else if (event.key === "Enter" || isOpen(row) === (event.key === "ArrowLeft")) {
        this.toggle(row);
      } else if (event.key === "ArrowRight") this.goTo(sight.cursor + 1);
      else if (row.parent && !isFiltering()) session.object = row.parent;
      event.preventDefault();
    },
  },
  /** @returns {Drawn} */
  render(h) {
    return h(List, {
      ref: "list",
      class: "tree",
      props: {
        count: Math.max(0, outline.count),
        row: (/** @type {number} */ index) => drawRow(h, index, this.toggle),
      },
      attrs: {
        role: "tree", tabindex: 0, "aria-label": "Objects",
        "aria-activedescendant": indexOf(session.object) >= 0 && session.object,
      },
      on: {
        range: (/** @type {number} */ first, /** @type {number} */ end) => {
          Object.assign(sight, { first, end });
          if (first < end && !(rowAt(first) && rowAt(end - 1))) this.hurry();
        },
      },
      nativeOn: {
        keydown: this.takeKey,
        pointerleave: () => (sight.pointed = ""),
        dragenter: allowDrop,
        dragover: allowDrop,
        drop: () => moveTo(undefined, "inside"),
        dragend: () => Object.assign(moving, { handle: "", target: "" }),
      },
    });
  },
});
