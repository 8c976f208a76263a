// The controls for a value that fits on one line.
import { Entry } from "./entry.js";
import { call, link, stringify } from "./service.js";
import { attempt, showObject, showPrefab } from "./session.js";
import { isColour, typeNamed } from "./types.js";
import { degreesOf, quaternionOf, readNumber, refuse } from "./values.js";
import { linkTo } from "./widgets.js";

/**
 * @typedef {object} Control
 * @property {string} type
 * @property {any} value
 * @property {string} label its accessible name
 * @property {Partial<import("./types.js").Field>} field
 * @property {boolean} fixed it is only shown
 * @property {(make: () => any, axis?: number) => Promise<boolean>} put `make` may refuse
 * @property {() => void} cancel
 */

const AXES = "xyzw";

/** What completes a reference or a name. */
export const offers = Vue.observable({
  /** The last to be selected. @type {{handle: string, name: string}[]} */
  objects: [],
  /** @type {readonly {name: string, type?: string}[]} */
  prefabs: [],
  version: "",
});

function fetchNames() {
  const version = `${link.status.run} ${link.status.store}`;
  return version !== offers.version && attempt(async () => {
    offers.prefabs = Object.freeze(await call("list", { data: true, compile: false }));
    offers.version = version;
  });
}

/**
 * @param {Create} h @param {Control} control @param {string} text
 * @param {(text: string) => any} read
 * @param {{axis?: number, attrs?: any, lines?: boolean, focus?: () => unknown}} more
 */
function entry(h, control, text, read, { axis, attrs, lines, focus = () => {} } = {}) {
  const commit = (/** @type {string} */ typed) => control.put(() => read(typed), axis);
  return h(Entry, {
    key: `${control.type} ${attrs?.["aria-label"]}`,
    props: { text, commit, lines },
    attrs: { "aria-label": control.label, readonly: control.fixed, ...attrs },
    on: { cancel: control.cancel, focus },
  });
}

/** @param {Create} h @param {Control} control @param {any} value @param {number} [axis] */
function number(h, control, value, axis) {
  const whole = typeNamed(control.type).kind === "integer";
  const label = axis === undefined ? control.label : `${control.label}.${AXES[axis]}`;
  return entry(h, control, String(value), (text) => readNumber(text, whole, control.field),
    { axis, attrs: { "aria-label": label, title: String(value), "data-number": "" } });
}

/** @param {Create} h @param {Control} control */
function colour(h, control) {
  /** @type {number[]} */
  const parts = control.value;
  const hex = parts.slice(0, 3).map((part) =>
    Math.round(255 * Math.min(1, Math.max(0, part)) || 0).toString(16).padStart(2, "0"));
  /** @param {string} text */
  const read = (text) => parts.map((part, axis) => {
    const digits = text.slice(1 + 2 * axis, 3 + 2 * axis);
    if (axis > 2 || digits === hex[axis]) return part;
    return Number((parseInt(digits, 16) / 255).toFixed(3));
  });
  const attrs = { type: "color", disabled: control.fixed, "aria-label": `${control.label} picker` };
  return entry(h, control, `#${hex.join("")}`, read, { attrs });
}

/** @param {Create} h @param {Control} control */
function angles(h, control) {
  const degrees = degreesOf(control.value);
  return h("div", { class: "line" }, [...degrees.map((angle, axis) =>
    entry(h, control, String(angle), (text) => {
      const typed = readNumber(text, false);
      if (typeof typed !== "number") throw refuse("Expected an angle in degrees.");
      return quaternionOf(degrees.with(axis, typed));
    }, { attrs: { "aria-label": `${control.label} degrees ${AXES[axis]}`, "data-number": "" } })),
  h("span", { class: "quiet unit" }, "degrees")]);
}

/** @param {Create} h @param {Control} control */
function vector(h, control) {
  const { type, value, field } = control;
  return [
    .../** @type {any[]} */ (value).map((part, axis) => number(h, control, part, axis)),
    isColour(type, field.name ?? control.label) ? colour(h, control) : null,
    type === "quat" ? angles(h, control) : null,
  ];
}

/**
 * @param {Create} h @param {string} label @param {string[]} names @param {string} chosen
 * @param {((name: string) => unknown) | null} choose
 */
export function choice(h, label, names, chosen, choose) {
  return h("select", {
    attrs: { "aria-label": label, disabled: !choose },
    on: { change: (/** @type {any} */ { target }) => choose?.(target.value) },
    domProps: { value: chosen },
  }, (names.includes(chosen) ? names : [chosen, ...names]).map((name) =>
    h("option", { attrs: { value: name, selected: name === chosen } }, name)));
}

/** @param {Create} h @param {Control} control */
function name(h, control) {
  const { type, value } = control;
  const [held] = typeNamed(type).parts;
  const list = held ? `${held}-data-names` : "prefab-names";
  const offered = offers.prefabs.filter((each) => (each.type ?? "") === held);
  return [
    entry(h, control, value ?? "", (text) => text.trim(),
      { attrs: { list }, focus: fetchNames }),
    h("datalist", { attrs: { id: list } },
      offered.map((each) => h("option", { attrs: { value: each.name } }))),
    value ? linkTo(h, "open", () => showPrefab(value)) : null,
  ];
}

/** @param {Create} h @param {Control} control */
function reference(h, control) {
  const { type, value, label, fixed } = control;
  const suffix = value?.type ? `:${value.type}` : "";
  const target = value?.handle
    ? linkTo(h, `${value.name || "(no name)"}${suffix}`, () => showObject(value.handle))
    : h("span", { class: "quiet" }, [
      typeof value === "string" ? value : value ? `object ${value.ref}${suffix}` : "none"]);
  if (fixed) return [target];
  const list = `objects ${label}`.replace(/\s/g, "-");
  const placeholder = type === "ref" ? "path or handle" : "path:Type";
  const clear = () => control.put(() => null);
  return [
    target,
    entry(h, control, "", (text) => (text && !text.includes(":") ? text + suffix : text || null),
      { attrs: { list, placeholder } }),
    h("datalist", { attrs: { id: list } }, offers.objects.map((each) =>
      h("option", { attrs: { value: each.handle, label: each.name } }))),
    value ? small(h, "×", `Clear ${label}`, clear) : null,
  ];
}

/**
 * A button for the end of a line.
 * @param {Create} h @param {string} text @param {string} label @param {() => unknown} click
 */
export function small(h, text, label, click, attrs = {}) {
  return h("button", {
    class: "small",
    attrs: { type: "button", "aria-label": label, title: label, ...attrs },
    on: { click },
  }, text);
}

/** @param {Create} h @param {Control} control @returns {(Drawn | null)[]} */
export function drawControl(h, control) {
  const { type, value, label, fixed, put } = control;
  const { kind, declared } = typeNamed(type);
  switch (kind) {
  case "bool":
    return [h("input", {
      attrs: { type: "checkbox", "aria-label": label, disabled: fixed },
      domProps: { checked: value },
      on: { change: () => put(() => !value) },
    })];
  case "integer":
  case "float":
    return [number(h, control, value)];
  case "vector":
    return vector(h, control);
  case "enum":
    return [choice(h, label, declared?.enum ?? [], String(value),
      fixed ? null : (chosen) => put(() => chosen))];
  case "string":
    return [entry(h, control, value ?? "", (text) => text,
      { lines: true, attrs: { rows: 1, dir: "auto" } })];
  case "prefab":
  case "shared":
    return name(h, control);
  case "ref":
  case "component_ref":
    return reference(h, control);
  default:
    return type ? [h("span", { class: "quiet" }, stringify(value))] : [];
  }
}
