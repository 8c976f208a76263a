// What the views share: which one is shown, what is selected, the last message, and undo.
import { Refusal } from "./service.js";

const MOST_UNDOS = 200;

/** @typedef {{label: string, undo: () => Promise<unknown>}} Edit */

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
 * Notes a change that was made.
 * @param {string} label such as "set Motion.drag" @param {Edit["undo"]} undo
 */
export function record(label, undo) {
  session.undos = [...session.undos.slice(1 - MOST_UNDOS), { label, undo }];
  session.edits++;
}

export function undoLast() {
  const edit = session.undos.pop();
  return attempt(async () => {
    if (!edit) return;
    await edit.undo();
    session.edits++;
    tell(`Undone: ${edit.label}`);
  });
}

/** After the world was replaced, which leaves nothing to undo. */
export function forgetEdits() {
  session.undos = [];
  session.edits++;
}
