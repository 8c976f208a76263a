// The objects that match the World view's filter. The game is searched a little at a time, over
// and over, and only as far as the list has been scrolled.
import { call, Refusal } from "./service.js";

const OBJECTS_PER_CALL = 3000;
const MATCHES_AHEAD = 500;

export const filter = Vue.observable({
  name: "",
  prefab: "",
  component: "",
  /** Why the game has refused it. */
  refusal: "",
  /** @type {readonly string[]} */
  matches: [],
  /** Whether `matches` reaches the world's end. */
  complete: false,
});

/** The pass over the world that is under way. */
let sweep = { found: /** @type {string[]} */ ([]), cursor: null };

export const isFiltering = () => Boolean(filter.name || filter.prefab || filter.component);

export function searchAfresh() {
  sweep = { found: [], cursor: null };
}

/** @param {Partial<typeof filter>} change */
export function setFilter(change) {
  Object.assign(filter, { refusal: "", matches: [], complete: false }, change);
  searchAfresh();
}

export const clearFilter = () => setFilter({ name: "", prefab: "", component: "" });

/**
 * Makes one call, and gives whether the pass goes on, which it should in the next frame.
 * @param {number} seen how many matches have been scrolled to
 */
export async function searchOn(seen) {
  if (!isFiltering()) return false;
  const mine = sweep;
  const { name, prefab, component } = filter;
  let page = { handles: [], cursor: null };
  let refusal = "";
  try {
    page = await call("query", component ? [component] : [], {
      name: name || null, prefab: prefab || null, include_inactive: true,
      cursor: mine.cursor, limit: MATCHES_AHEAD, scan: OBJECTS_PER_CALL,
    });
  } catch (error) {
    if (!(error instanceof Refusal) || error.code === "gone") throw error;
    refusal = error.message;
  }
  if (mine !== sweep) return true;
  mine.found.push(...page.handles);
  mine.cursor = page.cursor;
  const ended = !page.cursor || mine.found.length >= seen + MATCHES_AHEAD;
  if (ended || mine.found.length > filter.matches.length) {
    const matches = Object.freeze([...mine.found]);
    Object.assign(filter, { refusal, matches, complete: !page.cursor });
  }
  if (ended) searchAfresh();
  return !ended;
}

/**
 * As the method `outline`, for the matches.
 * @param {{first: number, limit: number, anchors: Record<string, number>}} options
 */
export async function outlineMatches({ first, limit, anchors }) {
  const { matches } = filter;
  const anchor = Object.keys(anchors).find((handle) => matches.includes(handle));
  const shift = anchor ? matches.indexOf(anchor) - anchors[anchor] : 0;
  first = Math.max(0, Math.min(first + shift, matches.length - limit));
  const handles = matches.slice(first, first + limit);
  /** @type {object[]} */
  const found = handles.length ? await call("rows", handles) : [];
  const siblings = filter.complete ? matches.length : -1;
  const rows = handles.map((handle, index) => ({
    ...(found[index] ?? { handle, name: "destroyed", dormant: true, active: true }),
    has_children: false, depth: 0, position: first + index, siblings,
  }));
  return { count: matches.length, shift, first, rows };
}
