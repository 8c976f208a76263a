// Shows or edits a value of any type, as rows of a label and a control.
import { choice, drawControl, small } from "./controls.js";
import { Refusable } from "./entry.js";
import { stringify } from "./service.js";
import { ANY_KINDS, blank, kindOfAny, typeNamed } from "./types.js";
import { entryStep, fieldStep, pairsOf, refuse, withChange } from "./values.js";
import { linkTo } from "./widgets.js";

/** As many elements as the method `details` gives at once. */
const PAGE = 16;

/**
 * @typedef {import("./values.js").Step} Step
 *
 * @typedef {object} Host Where the value lives.
 * @property {((path: Step[], value: any) => unknown) | null} put
 *   removes what is there, for undefined
 * @property {(path: Step[], first: number) => void} [turn] fetches a page of a value that was cut
 * @property {(path: Step[]) => Mark} [mark]
 *
 * @typedef {{changed?: boolean, beside?: Drawn | null}} Mark
 *
 * @typedef {object} Slot A value in its place.
 * @property {Host} host
 * @property {Step[]} path
 * @property {string} type
 * @property {any} value
 * @property {string} label its accessible name, as "Pilot.items.0"
 * @property {string} caption as "0"
 * @property {Partial<import("./types.js").Field>} field the nearest one, whose range holds
 * @property {boolean} [removable]
 */

/** @param {any} key @returns {string} */
function captionOf(key) {
  if (typeof key !== "object") return key === "" ? '""' : String(key);
  const inner = key?.$ref ?? key?.$float;
  if (inner !== undefined) return captionOf(inner);
  if (key === null) return "(gone)";
  return key.name ?? (key.ref >= 0 ? `object ${key.ref}` : stringify(key));
}

/** What an `any` holds, as a slot of that type. @param {Slot} slot @returns {Slot} */
function unwrap(slot) {
  const { type, tag } = ANY_KINDS[kindOfAny(slot.value)];
  if (!tag) return { ...slot, type };
  const value = typeof slot.value === "object" && tag in slot.value ? slot.value[tag] : slot.value;
  return { ...slot, type, value, path: [...slot.path, { at: tag, segment: "" }] };
}

/** @param {Slot} slot @returns {Slot[]} */
export function fieldsOf({ host, path, type, value, label }) {
  return (typeNamed(type).declared?.fields ?? [])
    .filter(({ name }) => Object.hasOwn(value ?? {}, name))
    .map((field) => ({
      host, field, path: [...path, fieldStep(field.name)], type: field.type,
      value: value[field.name], label: `${label}.${field.name}`, caption: field.name,
    }));
}

/** @param {Slot} slot @param {any[]} items @param {number} first @returns {Slot[]} */
function elementsOf({ host, path, type, label, field }, items, first) {
  const { kind, parts } = typeNamed(type);
  return items.map((item, index) => {
    const at = first + index;
    const step = kind === "map" ? entryStep(item[0], at, parts[0]) : { at, segment: String(at) };
    const caption = kind === "map" ? captionOf(item[0]) : String(at);
    return {
      host, field, caption, path: [...path, step], label: `${label}.${caption}`,
      type: parts[kind === "map" ? 1 : 0], value: kind === "map" ? item[1] : item,
      removable: kind !== "array",
    };
  });
}

/** @param {Create} h @param {Slot} slot @returns {Drawn} */
export function drawSlot(h, slot) {
  const step = slot.path.at(-1);
  const key = (step?.key ?? null) === null ? step?.at : stringify(step?.key);
  // Vue keeps its keys in a plain object, where "constructor" is taken.
  return h(Member, { key: `at ${key}`, props: { place: slot } });
}

/** @param {Slot} slot */
function hintOf({ type, field, path }) {
  const range = [["min", field.min], ["max", field.max]]
    .filter(([, bound]) => (bound ?? null) !== null).map((pair) => pair.join(" "));
  const own = path.length === 0 || path.at(-1)?.at === field.name;
  return [[type, ...range, ...(field.transient ? ["transient"] : [])].join(", "),
    own && field.description].filter(Boolean).join("\n");
}

const Member = Refusable.extend({
  props: { place: { type: /** @type {import("vue").PropType<Slot>} */ (Object), required: true } },
  data: () => ({
    closed: false,
    first: 0,
    /** The key of the entry that is being added. @type {{value: any} | null} */
    fresh: null,
  }),
  methods: {
    /** @param {Slot} slot */
    drawLeaf(slot) {
      const { host, path, value } = slot;
      const h = this.$createElement;
      const show = () => host.turn?.(path, 0);
      if (value?.$bytes) return [linkTo(h, `Show ${value.$bytes} bytes`, show)];
      return drawControl(h, {
        ...slot,
        fixed: !host.put,
        cancel: () => (this.refusal = ""),
        put: (make, axis) => this.run(() => host.put?.(
          axis === undefined ? path : [...path, { at: axis, segment: "xyzw"[axis] }], make())),
      });
    },

    /** A list, map or array: its head's controls, and its rows. @param {Slot} slot */
    drawContainer(slot) {
      const { host, path, type, value, label, field } = slot;
      const h = this.$createElement;
      const { kind, parts } = typeNamed(type);
      const cut = value?.$items && "$count" in value;
      const all = cut ? value.$items : kind === "map" ? pairsOf(value) : Object.values(value ?? []);
      const count = cut ? value.$count : all.length;
      const first = cut ? value.$first : this.first < count ? this.first : 0;
      const items = cut ? all : all.slice(first, first + PAGE);
      const turn = (/** @type {number} */ to) => (host.turn ?? (() => (this.first = to)))(path, to);
      const last = (/** @type {number} */ of) => Math.floor((of - 1) / PAGE) * PAGE;
      /** @param {Step} step @param {string} element */
      const add = (step, element) => this.run(async () => {
        if ("key" in step && (step.key ?? null) === null) throw refuse("Give the entry a key.");
        await host.put?.([...path, { ...step, fresh: true }], blank(element, field));
        Object.assign(this, { fresh: null, closed: false });
        turn(last(count + 1));
      });
      const start = () => kind === "list" ? add({ at: count, segment: String(count) }, parts[0])
        : (this.fresh = this.fresh ? null : { value: parts[0] === "any" ? "" : blank(parts[0]) });
      const head = [
        h("span", { class: "quiet fill" }, count > PAGE && items.length
          ? `${first}–${first + items.length - 1} of ${count}`
          : `${count} ${count === 1 ? "item" : "items"}`),
        count && !items.length ? linkTo(h, "Show", () => turn(0)) : null,
        ...(count > PAGE && items.length ? [
          small(h, "‹", `Previous page of ${label}`,
            () => turn(first ? first - PAGE : last(count))),
          small(h, "›", `Next page of ${label}`,
            () => turn(first < last(count) ? first + PAGE : 0)),
        ] : []),
        host.put && kind !== "array" ? small(h, "+", `Add to ${label}`, start) : null,
      ];
      const rows = elementsOf(slot, items, first).map((each) => drawSlot(h, each));
      const { fresh } = this;
      if (fresh) {
        const change = (/** @type {any} */ key) => (fresh.value = key);
        rows.push(h("div", { key: "", class: "fresh" }, [
          h(ValueEditor, {
            props: { type: parts[0], value: fresh.value, label: `New key of ${label}`, change,
              caption: "new key" },
          }),
          small(h, "Add", `Add the key to ${label}`,
            () => add(entryStep(fresh.value, count, parts[0]), parts[1])),
        ]));
      }
      return { head, rows };
    },
  },

  /** @returns {Drawn} */
  render(h) {
    const { host, path, type, value, label, caption, removable, field } = this.place;
    const put = (/** @type {any} */ next) => this.run(() => host.put?.(path, next));
    const slot = type === "any" ? unwrap(this.place) : this.place;
    const { kind } = typeNamed(slot.type);
    const { head, rows } = ["list", "map", "array"].includes(kind) ? this.drawContainer(slot)
      : kind === "struct" ? { head: [], rows: fieldsOf(slot).map((each) => drawSlot(h, each)) }
        : { head: this.drawLeaf(slot), rows: [] };
    const { changed, beside } = host.mark?.(path) ?? {};
    const attrs = { title: `${caption}: ${hintOf(this.place)}` };
    const described = path.length === 0 || path.at(-1)?.at === field.name;
    return h("div", { class: ["member", { changed, transient: field.transient }] }, [
      h("div", { class: "field", attrs: { role: "group", "aria-label": label } }, [
        rows.length ? h("button", {
          class: "caption",
          attrs: { ...attrs, type: "button", "aria-expanded": String(!this.closed) },
          on: { click: () => (this.closed = !this.closed) },
        }, caption) : h("span", { class: "caption", attrs }, caption),
        h("div", { class: "control" }, [
          type === "any" && host.put ? choice(h, `Kind of ${label}`, Object.keys(ANY_KINDS),
            kindOfAny(value),
            (name) => put(ANY_KINDS[/** @type {keyof typeof ANY_KINDS} */ (name)].start)) : null,
          ...head,
          removable && host.put ? small(h, "−", `Remove ${label}`, () => put(undefined)) : null,
        ]),
        beside ?? null,
        this.drawRefusal(),
        described && field.description ? h("div", { class: "hint" }, field.description) : null,
      ]),
      rows.length && !this.closed ? h("div", { class: "members" }, rows) : null,
    ]);
  },
});

/**
 * A value of a type, in the form that trees have. With `change`, which gets the whole new value
 * and may throw a Refusal, it can be edited. `field` may have a description, a min and a max.
 */
export const ValueEditor = Vue.extend({
  props: {
    type: { type: String, required: true },
    value: { default: null },
    label: { type: String, required: true },
    caption: String,
    field: Object,
    change: Function,
  },
  /** @returns {Drawn} */
  render(h) {
    const { type, value, label, change } = this;
    /** @type {Host} */
    const host = { put: change ? (path, next) => change(withChange(value, path, next)) : null };
    const caption = this.caption ?? label;
    return drawSlot(h, { host, path: [], type, value, label, caption, field: this.field ?? {} });
  },
});
