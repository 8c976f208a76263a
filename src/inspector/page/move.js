// Moving an object on the map: any number of small moves, which are one edit to undo.
import { call } from "./service.js";
import { attempt, record } from "./session.js";

export class Move {
  /** @param {string} handle */
  constructor(handle) {
    this.handle = handle;
    /** Its own Transform's position before the first move. @type {number[] | undefined} */
    this.before = undefined;
    /** @type {(number | null)[] | null} */
    this.wanted = null;
    this.sending = Promise.resolve();
  }

  /** Only the newest of those that wait is sent. @param {(number | null)[]} position */
  to(position) {
    this.wanted = position;
    this.sending = this.sending.then(() => attempt(async () => {
      const { wanted } = this;
      this.wanted = null;
      if (!wanted) return;
      const before = await call("set_global_position", this.handle, wanted);
      this.before ??= before;
    }));
  }

  /** @param {boolean} keep whether it stays where it is now, or goes back */
  async end(keep) {
    await this.sending;
    /** @param {typeof call} send */
    const undo = (send) => send("set", this.handle, "Transform.position", this.before);
    if (this.before && keep) record("move", undo);
    else if (this.before) await attempt(() => undo(call));
  }
}
