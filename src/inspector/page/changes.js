// Changes to one object, each of which is recorded with the way to undo it.
import { call, link, Refusal, refreshStatus, stringify } from "./service.js";
import { allRenewed, record, renewed, session, succeed, tell } from "./session.js";
import { escapeSegment, pairsOf, refuse, splitPath, valueAt, withChange } from "./values.js";

/**
 * @typedef {object} Difference An item of `differences`, with the option `alone`.
 * @property {string} kind
 * @property {string} name
 * @property {string} root
 * @property {{name: string, role: string}[]} prefabs those whose files can take it
 * @property {string} [handle]
 * @property {number} [position]
 * @property {string} [component]
 * @property {string} [field]
 *
 * @typedef {import("./values.js").Step} Step
 * @typedef {(send: typeof call) => Promise<unknown>} Undo
 */

/** @param {string} handle @returns {Promise<Difference[]>} */
export const differencesOf = (handle, send = call) => send("differences", handle, { alone: true });

/**
 * A value that is set stays the game's own through a reload, even if it equals the prefab's. So
 * a change that made a difference is undone by reverting that, unless more has changed since.
 * @param {string} label @param {string} handle @param {(each: Difference) => boolean} concerns
 * @param {() => Promise<Undo>} act
 */
async function changeNow(label, handle, concerns, act) {
  const store = link.status.store;
  const differed = (await differencesOf(handle)).some(concerns);
  const undo = await act();
  /** @param {typeof call} send */
  const look = async (send) => {
    const difference = (await differencesOf(handle, send)).find(concerns);
    const value = difference?.field && await send("get_exact", handle, difference.field);
    return { difference, value: stringify(value) };
  };
  const made = differed ? null : await look(call).catch(() => null);
  record(label, async (send) => {
    const now = made && link.status.store === store ? await look(send) : null;
    if (!now?.difference || now.value !== made?.value) return undo(send);
    return send("revert", now.difference.root, { difference: now.difference });
  });
}

/** @type {Promise<unknown>} */
let changing = Promise.resolve();

/** Each waits for the one before, since it reads what it replaces. @type {typeof changeNow} */
function change(...values) {
  const done = changing.then(() => changeNow(...values));
  changing = done.catch(() => {});
  return done;
}

/**
 * Sets as little as a key can name, so that what the game does to the rest is kept. It gives what
 * was there.
 * @param {string} handle @param {Step[]} path @param {any} value
 */
async function write(handle, path, value) {
  const step = path[path.length - 1], resizes = step.fresh || value === undefined;
  const { key, rest } = splitPath(resizes ? path.slice(0, -1) : path);
  const inside = resizes ? [...rest, step] : rest;
  const whole = await call("get_exact", handle, key);
  const before = step.fresh ? undefined : valueAt(whole, inside);
  // The exact form lacks the entries whose keys have died, so writing it back removes those.
  const dead = step.key === null;
  if (before === undefined && !step.fresh && !dead) throw refuse("That element has gone.");
  const changed = withChange(whole, inside, value);
  const direct = resizes && !dead && rest.every(({ at }) => at === "$map");
  // Among an any's keys, the segment of a new text "1" would lead to the number 1.
  const alike = () => pairsOf(valueAt(whole, rest)).every(([is]) => typeof is === typeof step.key);
  if (direct && !("key" in step)) {
    const splice = step.fresh ? [Math.min(Number(step.at), whole.length), 0, value] : [step.at, 1];
    await call("set", handle, `${key}.splice`, splice);
  } else if (direct && !step.fresh) {
    await call("set", handle, `${key}.remove`, [step.key]);
  } else if (direct && step.segment && alike()) {
    await call("set", handle, `${key}.${step.segment}`, value);
  } else await call("set", handle, key, changed);
  return before;
}

/**
 * @param {string} handle @param {Step[]} path from the component on
 * @param {any} value undefined removes an element
 */
export function put(handle, path, value) {
  const step = path[path.length - 1], removes = value === undefined;
  const { key } = splitPath(step.fresh || removes ? path.slice(0, -1) : path);
  const verb = step.fresh ? "add to" : removes ? "remove from" : "set";
  const concerns = (/** @type {Difference} */ { field }) => `${key}.`.startsWith(`${field}.`);
  return change(`${verb} ${key}`, handle, concerns, async () => {
    const before = await write(handle, path, value);
    const back = path.with(-1, { ...step, fresh: removes && before !== undefined });
    return () => write(renewed(handle), allRenewed(back), before && allRenewed(before));
  });
}

/** @param {string} handle @param {"name" | "active"} trait @param {any} before @param {any} next */
export function setTrait(handle, trait, before, next) {
  const method = trait === "name" ? "rename" : "set_active";
  return change(`set ${trait}`, handle, ({ kind }) => kind === trait, async () => {
    await call(method, handle, next);
    return (send) => send(method, handle, before);
  });
}

/** @param {string} handle @param {string} type */
export async function addComponent(handle, type) {
  await call("add_component", handle, type);
  record(`add ${type}`, (send) => send("remove_component", handle, type));
}

/** @param {string} handle @param {string} type @returns {Promise<Undo>} */
async function keepComponent(handle, type) {
  const fields = await call("get_exact", handle, escapeSegment(type));
  return (send) => send("add_component", handle, type, fields);
}

/** @param {string} handle @param {string} type */
export async function removeComponent(handle, type) {
  const undo = await keepComponent(handle, type);
  await call("remove_component", handle, type);
  record(`remove ${type}`, undo);
}

/** What brings the difference back. @param {Difference} difference @returns {Promise<Undo>} */
async function keepDifference({ kind, handle = "", component = "", field }) {
  if (kind === "component_added") return keepComponent(handle, component);
  if (kind === "component_removed") return (send) => send("remove_component", handle, component);
  if (kind === "field") {
    const value = await call("get_exact", handle, field);
    return (send) => send("set", handle, field, value);
  }
  if (kind === "child_order") {
    const { children } = await call("get", handle);
    return async (send) => {
      for (const child of children) await send("attach", child.handle, handle);
    };
  }
  const [row] = await call("rows", [handle]);
  if (!row) throw new Refusal("stale_handle", "The object has been destroyed.");
  if (kind === "name") return (send) => send("rename", handle, row.name);
  if (kind === "active") return (send) => send("set_active", handle, row.active);
  return (send) => send("attach", handle, row.parent, { before: row.parent && row.next });
}

/** @param {Difference} difference @param {string} subject */
export async function revert(difference, subject) {
  const { kind, root, handle } = difference;
  const label = `revert ${subject}`;
  if (kind === "object_added") {
    await call("destroy", handle, { revivable: true });
    record(label, async (send) => succeed(await send("revive", handle)));
  } else if (kind === "object_removed") {
    const returned = await call("revert", root, { difference });
    record(label, (send) => send("destroy", returned));
  } else {
    const undo = await keepDifference(difference);
    await call("revert", root, { difference });
    record(label, undo);
  }
}

/**
 * Not undoable, as the page says beforehand.
 * @param {Difference} difference @param {string} subject @param {string} prefab
 */
export async function apply(difference, subject, prefab) {
  await call("apply", difference.root, { difference, prefab });
  tell(`Wrote ${subject} to the file of ${prefab}.`);
  session.edits++;
  await refreshStatus();
}
