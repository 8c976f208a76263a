// Calls to the game's service, and staying connected to it. The game sends nothing unasked.

const STATUS_MILLISECONDS = 250;
// A game that is this long without polling its server is stopped in a debugger, or hangs.
const SILENCE_MILLISECONDS = 3000;

/**
 * @typedef {object} Status The result of the method of that name.
 * @property {string} run changes when the game is started again, and then all handles are stale
 * @property {number} store changes with each load, good or bad
 * @property {boolean} writable
 * @property {number} objects
 * @property {boolean} may_pause
 * @property {boolean} paused
 * @property {number} steps
 * @property {number} steps_due
 */

export const link = Vue.observable({
  /** @type {"connecting" | "live" | "silent" | "gone" | "denied"} */
  state: "connecting",
  /** @type {Status} */
  status: {
    run: "", store: 0, writable: false, objects: 0, may_pause: false, paused: false, steps: 0,
    steps_due: 0,
  },
});

/** The service's error, or one with the code "gone" where it gave no answer. */
export class Refusal extends Error {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** An integer that a double cannot hold becomes a bigint. @param {string} text @returns {any} */
export function parse(text) {
  return JSON.parse(text, (_, value, context) =>
    typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(context.source)
      ? BigInt(context.source)
      : value);
}

/** @param {unknown} whole */
export function stringify(whole) {
  return JSON.stringify(whole, (_, value) => {
    if (Object.is(value, -0)) return JSON.rawJSON("-0.0");
    return typeof value === "bigint" ? JSON.rawJSON(String(value)) : value;
  });
}

/** @param {string} path @param {string} secret @param {string} [body] @returns {Promise<any>} */
async function post(path, secret, body) {
  let text;
  try {
    const headers = { Authorization: `Bearer ${secret}` };
    text = await (await fetch(path, { method: "POST", headers, body })).text();
  } catch {
    throw new Refusal("gone", "The game has gone.");
  }
  // Looking at each number is slow, and few replies have one that needs it.
  const { result, error } = /[[ -]\d{16}/.test(text) ? parse(text) : JSON.parse(text);
  if (error) throw new Refusal(error[0], error[1]);
  return result;
}

const secret = () => location.hash.slice(1);

/** Gives the method's result, or throws a Refusal. @param {string} method @param {any[]} values */
export function call(method, ...values) {
  return post(`call/${method}`, secret(), stringify(values));
}

/** @param {number} milliseconds */
const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

/** Animation frames stop in a tab that is hidden, so it then asks the game for nothing. */
const shown = () => new Promise(requestAnimationFrame);

/**
 * Runs `work` now, and again that long after each run has ended, while the game is live and the
 * tab is seen. A Refusal skips one run. It gives functions to run it early, and to stop.
 * @param {number} milliseconds @param {() => Promise<unknown>} work
 */
export function repeat(milliseconds, work) {
  let stopped = false;
  let hurry = () => {};
  (async () => {
    while (!stopped) {
      const hurried = new Promise((wake) => (hurry = () => wake(null)));
      try {
        if (link.state === "live") await work();
      } catch (error) {
        if (!(error instanceof Refusal)) reportError(error);
      }
      await Promise.race([sleep(milliseconds), hurried]);
      await shown();
    }
  })();
  return { now: () => hurry(), stop: () => void (stopped = true) };
}

/** The proof that the game's next run will show, and the key that it will take. */
let returnKeys = ["", ""];

/** Takes the secret of the game's next run, if that is who answers. */
async function comeBack() {
  const [proof, key] = returnKeys;
  if (!proof || (await post("proof", "")) !== proof) return false;
  history.replaceState(null, "", `#${await post("return", key)}`);
  return true;
}

/** Asks for the status at once, as after a call that has changed it. */
export async function refreshStatus() {
  /** @type {Status} */
  const status = await call("status");
  if (status.run !== link.status.run) returnKeys = await post("keys", secret());
  Object.assign(link.status, status);
  link.state = "live";
}

export async function stayConnected() {
  for (;;) {
    const alarm = setTimeout(() => (link.state = "silent"), SILENCE_MILLISECONDS);
    try {
      await refreshStatus();
    } catch (error) {
      const denied = error instanceof Refusal && error.code === "denied";
      if (!denied) link.state = "gone";
      else if (!(await comeBack().catch(() => false))) link.state = "denied";
    }
    clearTimeout(alarm);
    await sleep(STATUS_MILLISECONDS);
    await shown();
  }
}
