// The store's types, and what a type's name says.
import { call, link } from "./service.js";

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {string} type
 * @property {string} [description]
 * @property {number | bigint} [min]
 * @property {number | bigint} [max]
 * @property {boolean} [transient]
 *
 * @typedef {{name: string, description?: string, fields?: Field[], enum?: string[]}} Declared
 *
 * @typedef {object} Type
 * @property {string} kind "integer", "float", "vector", "struct", "enum", or the name up to a "<"
 * @property {string[]} parts what the name has in its angle brackets
 * @property {Declared} [declared]
 */

const known = Vue.observable({ /** @type {Map<string, Declared>} */ types: new Map() });
let loaded = "";

/** It is empty at first. What is drawn with it is drawn again once it has come, or changed. */
export function declaredTypes() {
  const version = `${link.status.run} ${link.status.store}`;
  if (version !== loaded && link.state === "live") {
    loaded = version;
    call("types").then(
      (/** @type {Declared[]} */ all) => (known.types = new Map(all.map((is) => [is.name, is]))),
      () => (loaded = ""));
  }
  return known.types;
}

/** Splits at the commas that are in no brackets. @param {string} text */
function splitParts(text) {
  const parts = [""];
  let depth = 0;
  for (const letter of text) {
    depth += Number(letter === "<") - Number(letter === ">");
    if (letter === "," && depth === 0) parts.push("");
    else parts[parts.length - 1] += letter;
  }
  return parts.map((part) => part.trim());
}

/** @param {string} name @returns {Type} */
export function typeNamed(name) {
  const declared = declaredTypes().get(name);
  if (declared) return { kind: declared.enum ? "enum" : "struct", parts: [], declared };
  if (/^[iu](8|16|32|64)$/.test(name)) return { kind: "integer", parts: [] };
  if (/^f(32|64)$/.test(name)) return { kind: "float", parts: [] };
  if (/^(vec[234]|quat)$/.test(name)) return { kind: "vector", parts: [] };
  const [, kind, inside] = /^(\w+)<(.*)>$/.exec(name) ?? ["", name, ""];
  return { kind, parts: splitParts(inside) };
}

/** @param {string} type @param {string} name its field's */
export const isColour = (type, name) =>
  /^vec[34]$/.test(type) && /colou?r|tint|albedo|emissi|diffuse|rgb/i.test(name);

/** A value to start a new element with. @param {string} name @param {Partial<Field>} field */
export function blank(name, { min = 0, max = 0 } = {}) {
  const { kind, declared } = typeNamed(name);
  if (kind === "integer" || kind === "float") return min > 0 ? min : max < 0 ? max : 0;
  if (kind === "enum") return declared?.enum?.[0];
  if (kind === "bool") return false;
  if (kind === "vector") return name === "quat" ? [0, 0, 0, 1] : Array(Number(name[3])).fill(0);
  if (kind === "list" || kind === "map") return [];
  if (kind === "struct" || kind === "array") return {};
  return ["string", "prefab", "shared"].includes(kind) ? "" : null;
}

/** Each kind that an `any` can hold: the type to edit it as, its tag, and a first value. */
export const ANY_KINDS = {
  nothing: { type: "", tag: "", start: null },
  flag: { type: "bool", tag: "", start: false },
  integer: { type: "i64", tag: "", start: 0 },
  float: { type: "f64", tag: "$float", start: { $float: 0 } },
  text: { type: "string", tag: "", start: "" },
  reference: { type: "ref", tag: "$ref", start: { $ref: "." } },
  list: { type: "list<any>", tag: "", start: [] },
  map: { type: "map<any, any>", tag: "$map", start: { $map: [] } },
};

/** Of an exact value, or of one in a tree. @param {any} value @returns {keyof typeof ANY_KINDS} */
export function kindOfAny(value) {
  if (value === null || value === undefined) return "nothing";
  if (typeof value === "boolean") return "flag";
  if (typeof value === "string" || value.$bytes) return "text";
  if (typeof value === "bigint" || Number.isInteger(value)) return "integer";
  if (typeof value === "number" || "$float" in value) return "float";
  if (Array.isArray(value) || "$count" in value) return "list";
  return "$ref" in value || "ref" in value ? "reference" : "map";
}
