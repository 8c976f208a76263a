// Creating, cloning, moving and destroying objects, each with its undo.
import { clearFilter, isFiltering } from "./matches.js";
import { select } from "./outline.js";
import { call, Refusal, stringify } from "./service.js";
import { record, renewed, session, succeed, tell } from "./session.js";

/**
 * @typedef {object} Row What the methods `rows` and `outline` give.
 * @property {string} handle
 * @property {string} name
 * @property {string | null} prefab
 * @property {boolean} active
 * @property {boolean} dormant it or an ancestor is inactive
 * @property {boolean} has_children
 * @property {string | null} parent
 * @property {string | null} next its next sibling
 * @property {number} depth
 * @property {number} position among its siblings
 * @property {number} siblings
 */

/** @param {Row} row */
export const nameOf = (row) => row.name || "(no name)";

/** @param {string} handle @returns {Promise<Row>} */
export async function rowOf(handle) {
  const [row] = await call("rows", [handle]);
  if (!row) throw new Refusal("stale_handle", "The object has been destroyed.");
  return row;
}

/** It is revealed, but never at the cost of the filter. @param {string} handle */
function follow(handle) {
  if (isFiltering()) select(handle);
  else session.object = handle;
}

/** @param {string} label @param {string} handle */
function recordNew(label, handle) {
  const selected = session.object;
  record(label, async (send) => {
    await send("destroy", handle, { skip_dead: true });
    follow(renewed(selected));
  });
  follow(handle);
}

/** @param {string | null} parent */
export async function create(parent) {
  const components = { Transform: null };
  if (isFiltering()) clearFilter();
  recordNew("create Object", await call("create", "Object", { parent, components }));
}

/** The copy follows the original. @param {string} handle */
export async function clone(handle) {
  const row = await rowOf(handle);
  const [copy] = await call("clone", handle, { parent: row.parent });
  recordNew(`clone ${nameOf(row)}`, copy);
  if (row.next) await call("attach", copy, row.parent, { before: row.next });
  session.edits++;
}

/** @param {string} handle */
export async function destroy(handle) {
  const row = await rowOf(handle);
  await call("destroy", handle, { revivable: true });
  record(`destroy ${nameOf(row)}`, async (send) => {
    const pairs = await send("revive", handle);
    succeed(pairs);
    follow(pairs[0][1]);
  });
  session.object = isFiltering() ? "" : (row.next ?? row.parent ?? "");
  tell(`Destroyed ${nameOf(row)}. Ctrl+Z brings it back.`);
}

/** Null if it has none. @param {string} handle */
function transformOf(handle, send = call) {
  return send("get", handle, "Transform").catch((error) => {
    if (error.code !== "not_found") throw error;
    return null;
  });
}

/**
 * It stays where it is in space.
 * @param {string} handle @param {string | null} parent @param {string | null} before
 */
export async function move(handle, parent, before) {
  const row = await rowOf(handle);
  if (before === handle || (parent === row.parent && before === row.next)) return;
  const old = await transformOf(handle);
  const keep_global = Boolean(old) && parent !== row.parent;
  await call("attach", handle, parent, { before, keep_global });
  const moved = stringify(await transformOf(handle));
  record(`move ${nameOf(row)}`, async (send) => {
    const [next] = row.next ? await send("rows", [row.next]) : [];
    const stays = next && row.parent && next.parent === renewed(row.parent);
    // The old numbers come back exactly, unless the game has moved the object since.
    const still = keep_global && stringify(await transformOf(handle, send)) === moved;
    await send("attach", handle, row.parent,
      { before: stays ? row.next : null, keep_global: keep_global && !still });
    if (still) await send("set", handle, "Transform", old);
    follow(renewed(handle));
  });
  follow(handle);
}
