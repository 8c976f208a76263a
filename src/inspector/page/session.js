// What the views share: which one is shown, what is selected, the last message, and undo.
import { call, parse, Refusal, stringify } from "./service.js";

const MOST_UNDOS = 200;

/** @typedef {{label: string, undo: (send: typeof call) => Promise<unknown>}} Edit */

/** The handles of revived objects, by those that they had. @type {Map<string, string>} */
const successors = new Map();
/** Each undo waits for the one before, whose handles it may need. */
let undoing = Promise.resolve();

export const session = Vue.observable({
  view: "Prefabs",
  /** The selected prefab's name, or "". */
  prefab: "",
  /** The selected object's handle, or "". */
  object: "",
  /** Counts the page's own changes to the world, so that views can follow them at once. */
  edits: 0,
  /** Oldest first. @type {Edit[]} */
  undos: [],
  message: { text: "", failed: false },
});

/** @param {string} handle */
export function showObject(handle) {
  Object.assign(session, { view: "World", object: handle });
}

/** @param {string} name */
export function showPrefab(name) {
  Object.assign(session, { view: "Prefabs", prefab: name });
}

/** Shows it at the foot of the page. @param {string} text */
export function tell(text, failed = false) {
  session.message = { text, failed };
}

/** For an action with no field to show a refusal beside. @param {() => Promise<unknown>} action */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    tell(error.message, true);
  }
}

/**
 * Notes a change that was made. `undo` is given a `call` to use, which takes the handles of that
 * time also where their objects have been destroyed and revived since.
 * @param {string} label such as "set Motion.drag" @param {Edit["undo"]} undo
 */
export function record(label, undo) {
  session.undos = [...session.undos.slice(1 - MOST_UNDOS), { label, undo }];
  session.edits++;
}

/** @param {[string, string][]} pairs what `revive` gave */
export function succeed(pairs) {
  for (const [old, revived] of pairs) successors.set(old, revived);
}

/** The handle that the object has now. @param {string} handle @returns {string} */
export function renewed(handle) {
  const next = successors.get(handle);
  return next ? renewed(next) : handle;
}

/** A copy with the handles that its objects have now. @param {unknown} value */
export const allRenewed = (value) =>
  parse(stringify(value).replace(/h[\da-f]{16}-[\da-f]{16}/g, renewed));

/** @type {typeof call} */
const callRenewed = (method, ...values) => call(method, ...allRenewed(values));

export function undoLast() {
  undoing = undoing.then(async () => {
    const edit = session.undos.pop();
    if (!edit) return;
    try {
      await edit.undo(callRenewed);
      tell(`Undone: ${edit.label}`);
    } catch (error) {
      if (!(error instanceof Refusal)) return reportError(error);
      // These refusals may pass, so the edit stays to be tried again.
      if (["gone", "busy", "limit_exceeded"].includes(error.code)) session.undos.push(edit);
      tell(`Cannot undo ${edit.label}: ${error.message}`, true);
    }
    session.edits++;
  });
  return undoing;
}

/** After the world was replaced, which leaves nothing to undo. */
export function forgetEdits() {
  session.undos = [];
  successors.clear();
  session.edits++;
}
