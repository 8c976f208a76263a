// Values as the service gives and takes them: reading what is typed, and paths into them.
import { Refusal, stringify } from "./service.js";

/**
 * One step into a value: a field's name, an index, an axis, a map's key, or an any's tag.
 * @typedef {object} Step
 * @property {string | number} at the property of the value; of a map, the entry's position
 * @property {string | null} segment in a key; "" if it has none, and null if no key can name it
 * @property {any} [key] of a map's entry
 * @property {boolean} [fresh] the element is to be added
 */

/** @param {string} message */
export const refuse = (message) => new Refusal("wrong_type", message);

/** @param {string} name */
export const escapeSegment = (name) => name.replace(/[/:.$=\\]/g, "\\$&");

/** @param {string} name @returns {Step} */
export const fieldStep = (name) => ({ at: name, segment: escapeSegment(name) });

/** @param {any} key @param {number} position @param {string} type the key's @returns {Step} */
export function entryStep(key, position, type) {
  const text = String(key);
  // In an `any`, the text "1" and the number 1 are two keys with one spelling.
  const plain = typeof key !== "object" && text.length < 100 && !/^(remove|)$/.test(text) &&
    (type !== "any" || typeof key === "string");
  return { at: position, key, segment: plain ? escapeSegment(text) : null };
}

/** The key for as many steps as one can name, and the rest. @param {Step[]} path */
export function splitPath(path) {
  const end = path.findIndex((step) => !step.segment && step.at !== "$map");
  const named = end < 0 ? path : path.slice(0, end);
  const kept = named.at(-1)?.at === "$map" ? named.slice(0, -1) : named;
  const key = kept.map((step) => step.segment).filter(Boolean).join(".");
  return { key, rest: path.slice(kept.length) };
}

/** A map's entries, whichever form it has. @param {any} map @returns {any[][]} */
export const pairsOf = (map) => (Array.isArray(map) ? map : Object.entries(map ?? {}));

/** @param {any} a @param {any} b */
const sameKey = (a, b) => stringify(a?.handle ?? a) === stringify(b?.handle ?? b);

/** Undefined if it is not there. @param {any} whole @param {Step[]} path @returns {any} */
export function valueAt(whole, [step, ...rest]) {
  if (!step) return whole;
  const entry = "key" in step && pairsOf(whole).find(([key]) => sameKey(key, step.key));
  return valueAt("key" in step ? (entry || [])[1] : whole?.[step.at], rest);
}

/**
 * A copy of `whole` with `value` at the path's end; or with nothing there, for undefined.
 * @param {any} whole @param {Step[]} path @param {any} value @returns {any}
 */
export function withChange(whole, [step, ...rest], value) {
  if (!step) return value;
  const keyed = "key" in step;
  if (!keyed && typeof step.at === "string") {
    const tag = step.segment === "";
    const inner = tag && !Object.hasOwn(Object(whole), step.at) ? whole : whole[step.at];
    return { ...(tag ? {} : whole), [step.at]: withChange(inner, rest, value) };
  }
  const items = keyed ? pairsOf(whole) : whole;
  const found = keyed ? items.findIndex((/** @type {any[]} */ [key]) => sameKey(key, step.key))
    : Number(step.at);
  if (step.fresh && keyed && found >= 0) throw refuse("The map has that key already.");
  if (step.fresh) return items.toSpliced(Number(step.at), 0, keyed ? [step.key, value] : value);
  const at = found < 0 ? items.length : found;
  if (at >= items.length && rest.length) throw refuse("That element has gone.");
  const changed = withChange(keyed ? items[at]?.[1] : items[at], rest, value);
  if (changed === undefined) return items.toSpliced(at, 1);
  return items.toSpliced(at, 1, keyed ? [step.key, changed] : changed);
}

/** @param {string} text @param {boolean} whole */
function parseNumber(text, whole) {
  const [, sign, digits] = /^([+-]?)(\d+|0x[\da-f]+)$/.exec(text) ?? [];
  if (whole && digits) return sign === "-" ? -BigInt(digits) : BigInt(digits);
  if (whole) throw refuse("Expected a whole number.");
  if (/^[+-]?\.?inf(inity)?$/.test(text)) return text[0] === "-" ? -Infinity : Infinity;
  if (/^\.?nan$/.test(text)) return NaN;
  if (text && Number.isFinite(Number(text))) return Number(text);
  throw refuse("Expected a number such as 1.5, or inf or nan.");
}

/**
 * The service lets a game pass a range, but no file could take such a value.
 * @param {string} text @param {boolean} whole
 * @param {{min?: number | bigint, max?: number | bigint}} range
 */
export function readNumber(text, whole, { min, max } = {}) {
  const number = parseNumber(text.trim().toLowerCase(), whole);
  if (!(number >= (min ?? number)) && (min ?? null) !== null) throw refuse(`The least is ${min}.`);
  if (!(number <= (max ?? number)) && (max ?? null) !== null) throw refuse(`The most is ${max}.`);
  if (typeof number === "bigint") {
    return Number.isSafeInteger(Number(number)) ? Number(number) : number;
  }
  if (Number.isNaN(number)) return "nan";
  return Number.isFinite(number) ? number : number > 0 ? "inf" : "-inf";
}

const RADIANS = Math.PI / 180;

/** Turns about x, then y, then z. @param {number[]} quaternion */
export function degreesOf(quaternion) {
  const [x, y, z, w] = quaternion.map((part) => part / Math.hypot(...quaternion));
  const sine = 2 * (w * y - z * x);
  // With y at a right angle, x and z turn about the same axis.
  const angles = Math.abs(sine) > 1 - 1e-9
    ? [0, Math.sign(sine) * Math.PI / 2, 2 * Math.atan2(z, w)]
    : [Math.atan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y)), Math.asin(sine),
      Math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))];
  return angles.map((angle) => Number((angle / RADIANS).toFixed(2)) || 0);
}

/** @param {number[]} degrees */
export function quaternionOf(degrees) {
  const [sx, sy, sz] = degrees.map((angle) => Math.sin(angle * RADIANS / 2));
  const [cx, cy, cz] = degrees.map((angle) => Math.cos(angle * RADIANS / 2));
  return [sx * cy * cz - cx * sy * sz, cx * sy * cz + sx * cy * sz, cx * cy * sz - sx * sy * cz,
    cx * cy * cz + sx * sy * sz].map((part) => Number(part.toFixed(7)) || 0);
}
