// The values of one of a prefab's objects, each with where it was written and what it replaces.
import { follow } from "./following.js";
import { call, stringify } from "./service.js";
import { showPrefab } from "./session.js";
import { drawPlace } from "./source.js";
import { isColour, typeNamed } from "./types.js";
import { linkTo } from "./widgets.js";

/** Of a value's text, and of its items that are drawn. */
const MOST_LETTERS = 300;
const MOST_ITEMS = 24;

/**
 * @typedef {import("./source.js").Place & {kind: string, parameter: string}} Origin
 * @typedef {Origin & {key: string, type?: string, value?: any, replaces?: Row[]}} Row
 * @typedef {{object: Origin, name: Origin, active: Origin, fields: Row[]}} Origins
 */

/** @type {Record<string, string>} */
const MEANINGS = {
  default: "No file sets it, so it has its type's default",
  own: "Written in this prefab's own file",
  base: "Inherited from a base",
  nested: "Comes with a nested prefab",
  variant: "A variant sets it over what its base has",
  override: "Set over what a nested prefab has",
  parameter: "The default of a parameter",
  argument: "Given as an argument for a parameter",
};

const shown = Vue.observable({ defaults: true });

/** @param {Create} h @param {Origin} origin */
function drawKind(h, { kind, parameter }) {
  return h("span", { class: ["origin", `from-${kind}`], attrs: { title: MEANINGS[kind] } },
    parameter ? `${kind} ${parameter}` : kind);
}

/** @param {Create} h @param {Origin} origin */
const drawWhere = (h, origin) => (origin.kind === "default" ? null : drawPlace(h, origin));

/** Its kind, and a link to its line. @param {Create} h @param {Origin} origin */
export function drawOrigin(h, origin) {
  return h("span", { class: "row" }, [drawKind(h, origin), drawWhere(h, origin)]);
}

/**
 * Much as a file would have it, with links to prefabs and to objects.
 * @param {Create} h @param {string} type @param {any} value @param {(position: number) => void} go
 * @returns {(Drawn | string)[]}
 */
function drawValue(h, type, value, go) {
  const { kind, parts, declared } = typeNamed(type);
  if (value === null) return ["none"];
  if (kind === "prefab" || kind === "shared") {
    return [value ? linkTo(h, value, () => showPrefab(value)) : "none"];
  }
  if (typeof value !== "object") {
    const text = kind === "string" || kind === "any" ? stringify(value) : String(value);
    return [text.length > MOST_LETTERS ? `${text.slice(0, MOST_LETTERS)}…` : text];
  }
  if (kind === "ref" || kind === "component_ref") {
    const label = (value.name || `object ${value.ref}`) + (value.type ? `:${value.type}` : "");
    return [linkTo(h, label, () => go(value.ref))];
  }
  const keyed = kind === "map" || !Array.isArray(value);
  /** @type {any[][]} */
  const all = kind === "map" && Array.isArray(value) ? value : Object.entries(value);
  const typeAt = (/** @type {string} */ key) => parts[kind === "map" ? 1 : 0] ||
    declared?.fields?.find(({ name }) => name === key)?.type || (kind === "any" ? "any" : "f32");
  const items = all.slice(0, MOST_ITEMS).flatMap(([key, item], index) => [
    index ? ", " : "",
    ...(keyed ? [...drawValue(h, typeof key === "string" ? "" : parts[0], key, go), ": "] : []),
    ...drawValue(h, typeAt(key), item, go),
  ]);
  const more = all.length > MOST_ITEMS ? `, … ${all.length - MOST_ITEMS} more` : "";
  return [keyed ? "{" : "[", ...items, more, keyed ? "}" : "]"];
}

/** @param {Create} h @param {Row} row */
function drawSwatch(h, { key, type = "", value }) {
  if (!isColour(type, key.slice(key.lastIndexOf(".")))) return null;
  const color = `color(srgb ${value.slice(0, 3).join(" ")} / ${value[3] ?? 1})`;
  return h("span", { class: "swatch", style: { backgroundColor: color } });
}

/**
 * The row, and one for each value that a file had given it before.
 * @param {Create} h @param {string} caption @param {Row} row @param {(position: number) => void} go
 */
function drawRows(h, caption, row, go) {
  const { key, type, replaces = [] } = row;
  return [row, ...replaces.filter(({ kind }) => kind !== "default")].map((each, index) => h("tr", {
    class: { replaced: index, quiet: each.kind === "default", head: !type },
    attrs: { "aria-label": index ? `${key}, replaced` : key },
  }, [
    h("th", { attrs: { scope: "row", title: type && `${key}: ${type}` } }, index ? "" : caption),
    h("td", { class: "mono" }, type ? [
      drawSwatch(h, { ...each, key, type }),
      h(index ? "del" : "bdi", drawValue(h, type, each.value, go)),
    ] : []),
    h("td", [drawKind(h, each)]),
    h("td", [drawWhere(h, each)]),
  ]));
}

/** The event "go" asks for the object at another position. */
export const Values = Vue.extend({
  props: {
    prefab: { type: String, required: true },
    position: { type: Number, required: true },
  },
  data: () => ({
    /** @type {{origins: Origins, name: string, active: boolean} | null} */
    node: null,
    refusal: "",
  }),
  created() {
    follow(this, () => [this.position], async (current) => {
      const origins = await call("origins", this.prefab, this.position);
      const [row] = await call("prefab_outline", this.prefab, { from: this.position, limit: 1 });
      if (current()) Object.assign(this, { node: Object.freeze({ ...row, origins }), refusal: "" });
    }, ({ message }) => Object.assign(this, { node: null, refusal: message }));
  },
  /** @returns {Drawn} */
  render(h) {
    if (!this.node) return h("div", { class: "pane values error" }, this.refusal);
    const { origins, name, active } = this.node;
    const go = (/** @type {number} */ position) => void this.$emit("go", position);
    let component = "";
    /** @type {Row[]} */
    const rows = [
      { ...origins.object, key: "Object" },
      { ...origins.name, key: "Object.name", type: "string", value: name },
      { ...origins.active, key: "Object.active", type: "bool", value: active },
      ...origins.fields,
    ];
    const drawn = rows.flatMap((row) => {
      if (!row.type) component = row.key;
      if (row.type && row.kind === "default" && !shown.defaults) return [];
      return drawRows(h, row.type ? row.key.slice(component.length + 1) : row.key, row, go);
    });
    return h("div", { class: "pane values" }, [
      h("div", { class: "row" }, [
        h("h2", { class: "fill" }, [h("bdi", name || "(no name)")]),
        h("label", { class: "row quiet" }, [h("input", {
          attrs: { type: "checkbox" },
          domProps: { checked: shown.defaults },
          on: { change: () => (shown.defaults = !shown.defaults) },
        }), "Show defaults"]),
      ]),
      h("table", { attrs: { "aria-label": "Values" } }, [
        h("thead", [h("tr", ["Field", "Value", "Origin", "Written at"].map((text) =>
          h("th", { attrs: { scope: "col" } }, text)))]),
        h("tbody", drawn),
      ]),
    ]);
  },
});
