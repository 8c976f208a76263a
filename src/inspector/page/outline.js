// Keeps the rows that are in sight of the World view up to date, and in their places.
import { clearFilter, filter, isFiltering, outlineMatches } from "./matches.js";
import { call } from "./service.js";
import { renewed, session } from "./session.js";

/** Rows stand still for this long after the pointer has moved over them, so they can be hit. */
const AIMING_MILLISECONDS = 700;
const SPARE_ANCHORS = 6;
const ROWS_OF_CONTEXT = 8;
/** The game counts all open rows for each fetch, so a very long list is fetched less often. */
const ROWS_PER_MILLISECOND = 100;

/** @typedef {import("./structure.js").Row} Row */
/** @typedef {{show: (index: number) => void, shift: (rows: number) => void}} Scroller */

export const outline = Vue.observable({
  /** -1 before the first answer. */
  count: -1,
  first: 0,
  /** @type {readonly Row[]} */
  rows: [],
  /** @type {readonly string[]} */
  open: [],
});

/** What the next fetch goes by. */
export const sight = {
  first: 0,
  end: 0,
  /** The row under the pointer, and when that last moved. */
  pointed: "",
  pointedAt: -Infinity,
  fetchedAt: -Infinity,
  /** The user has asked for a change, so it is shown even while they aim. */
  urgent: true,
  /** An object to open the way to, and scroll to. */
  wanted: "",
  /** Where the keys go on from, even if that row is out of sight or has died. */
  cursor: -1,
  /** The keys have led to a row that has yet to come. */
  awaited: false,
};

/** @param {number} index @returns {Row | undefined} */
export const rowAt = (index) => outline.rows[index - outline.first];

/** -1 unless its row has been fetched. @param {string} handle */
export function indexOf(handle) {
  const index = outline.rows.findIndex((row) => row.handle === handle);
  return index < 0 ? -1 : outline.first + index;
}

/** @param {string} handle */
const isInSight = (handle) => indexOf(handle) >= sight.first && indexOf(handle) < sight.end;

/** @param {string[]} handles @param {boolean} open */
export function setOpen(handles, open) {
  const others = outline.open.filter((handle) => !handles.includes(handle));
  outline.open = Object.freeze(open ? [...others, ...handles] : others);
}

/** The first of these that is still there keeps its place on the screen. */
function chooseAnchors() {
  const spare = outline.rows.filter((_, index) =>
    sight.first > 0 && index % Math.ceil(outline.rows.length / SPARE_ANCHORS) === 0);
  const handles = [sight.pointed, session.object, ...spare.map((row) => row.handle)];
  return Object.fromEntries(handles.filter(isInSight).map((handle) => [handle, indexOf(handle)]));
}

/** @param {string} handle */
async function uncover(handle) {
  if (isFiltering() && filter.matches.includes(handle)) return;
  const ancestors = await call("ancestors", handle);
  if (isFiltering()) clearFilter();
  setOpen(ancestors, true);
}

/** @param {Scroller} list */
export async function refresh(list) {
  const { first, end, wanted, urgent } = sight;
  const due = Math.max(sight.pointedAt + AIMING_MILLISECONDS,
    sight.fetchedAt + outline.count / ROWS_PER_MILLISECOND);
  if (!urgent && performance.now() < due) return;
  Object.assign(sight, { wanted: "", urgent: false, fetchedAt: performance.now() });
  if (wanted) await uncover(wanted);
  const limit = Math.min(1000, Math.max(end - first, 50));
  // A row that comes from afar is put in the middle, also where few rows were open before.
  const middle = first + Math.max(ROWS_OF_CONTEXT, (end - first) >> 1);
  const near = isInSight(wanted);
  const anchors = wanted && !near ? { [wanted]: middle } : chooseAnchors();
  outline.open = Object.freeze(outline.open.map(renewed));
  const { count, shift, ...window } = isFiltering()
    ? await outlineMatches({ first, limit, anchors })
    : await call("outline", { first, limit, anchors, open: outline.open });
  Object.assign(outline, { count, first: window.first, rows: Object.freeze(window.rows) });
  list.shift(shift);
  if (wanted && indexOf(wanted) >= 0) Vue.nextTick(() => list.show(indexOf(wanted)));
  else if (wanted && near) Object.assign(sight, { wanted, urgent: true });
  if (sight.cursor >= 0) sight.cursor = Math.max(0, Math.min(sight.cursor + shift, count - 1));
  const row = sight.awaited && rowAt(sight.cursor);
  if (row) select(row.handle);
  else if (!sight.awaited && indexOf(session.object) >= 0) sight.cursor = indexOf(session.object);
}

/** The last object that was selected in the list, which has no need to be revealed. */
export let picked = "";

/** Without revealing it. @param {string} handle */
export function select(handle) {
  if (indexOf(handle) >= 0) sight.cursor = indexOf(handle);
  sight.awaited = false;
  session.object = picked = handle;
}

/** @param {string} handle */
export function reveal(handle) {
  picked = "";
  Object.assign(sight, { wanted: handle, awaited: false });
}
