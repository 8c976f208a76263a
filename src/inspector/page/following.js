// Fetching what changes only with the store, or with what is selected.
import { link, Refusal } from "./service.js";

/**
 * Runs `work` now, and again after a load or when what `inputs` gives has changed. A run that is no
 * longer `current()` is to drop what it has fetched.
 * @param {import("vue").default} owner @param {() => unknown[]} inputs
 * @param {(current: () => boolean) => Promise<unknown>} work
 * @param {(refusal: Refusal) => unknown} [refused]
 */
export function follow(owner, inputs, work, refused) {
  let runs = 0;
  owner.$once("hook:destroyed", () => runs++);
  owner.$watch(() => JSON.stringify([link.state, link.status.store, ...inputs()]), async () => {
    const run = ++runs;
    try {
      if (link.state === "live") await work(() => run === runs);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (run === runs && error.code !== "gone") refused?.(error);
    }
  }, { immediate: true });
}
