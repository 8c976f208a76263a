// Going through a world in parts, each of which the game can answer within a frame.
import { call } from "./service.js";

/**
 * Gives the method's replies until one has no cursor, or the view has gone.
 * @param {import("vue").default} view @param {string} method @param {any[]} values
 * @param {Record<string, unknown>} options
 * @returns {AsyncGenerator<any>}
 */
export async function* scan(view, method, values, options) {
  for (let cursor = options.cursor; ;) {
    const reply = await call(method, ...values, { ...options, cursor });
    if (!view.$el.isConnected) return;
    yield reply;
    cursor = reply.cursor;
    if (!cursor) return;
    // Frames stop in a hidden tab.
    if (document.hidden) await new Promise(requestAnimationFrame);
  }
}
