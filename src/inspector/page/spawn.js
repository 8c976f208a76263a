// Spawning a prefab, and the time that it took.
import { ValueEditor } from "./editors.js";
import { call, Refusal } from "./service.js";
import { record, renewed, showObject } from "./session.js";
import { declaredTypes } from "./types.js";
import { button, linkTo } from "./widgets.js";

const STRATEGIES = ["compiled", "handwritten", "reflected", "serialized"];
const MOST_RESULTS = 4;

/**
 * @typedef {{name: string, type: string, description: string, field: string, default: any}} Input
 * @typedef {{count: number, strategy: string, nanoseconds: number, first: string}} Spawned
 */

/** They stay from one prefab to the next, for comparing. */
const chosen = Vue.observable({ count: "1", strategy: STRATEGIES[0] });

/** @param {number} nanoseconds */
function duration(nanoseconds) {
  const [unit, size] =
    nanoseconds >= 1e6 ? ["ms", 1e6] : nanoseconds >= 1e3 ? ["µs", 1e3] : ["ns", 1];
  return `${Number((nanoseconds / size).toPrecision(3))} ${unit}`;
}

/** A blueprint's references mean nothing in a world. @param {any} value @returns {any} */
function withoutReferences(value) {
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map(withoutReferences);
  if (typeof value.ref === "number" && typeof value.name === "string") return null;
  return Object.fromEntries(Object.entries(value).map(([key, is]) => [key, withoutReferences(is)]));
}

/** The range of the field that a parameter sets. @param {Input} input */
function boundsOf({ field }) {
  const [type, name, ...rest] = field.split(".");
  /** @type {import("./types.js").Field[]} */
  const fields = declaredTypes().get(type)?.fields ?? [];
  const found = fields.find((each) => each.name === name);
  return rest.length ? {} : { min: found?.min, max: found?.max };
}

export const Spawn = Vue.extend({
  props: {
    prefab: { type: String, required: true },
    parameters: { type: /** @type {import("vue").PropType<Input[]>} */ (Array), required: true },
  },
  data: () => ({
    /** Only what was edited is sent. @type {Map<string, any>} */
    given: new Map(),
    /** The newest first. @type {Spawned[]} */
    results: [],
    refusal: "",
  }),
  methods: {
    async spawn() {
      const { prefab, given } = this;
      const { strategy } = chosen;
      const count = Number(chosen.count);
      /** @type {Input[]} */
      const edited = this.parameters.filter((/** @type {Input} */ { name }) => given.has(name));
      try {
        if (!Number.isSafeInteger(count) || count < 1) {
          throw new Refusal("invalid_argument", "The count must be a whole number, from 1.");
        }
        const { handles, nanoseconds } = await call("instantiate", prefab, {
          count, strategy, timed: true,
          arguments: Object.fromEntries(edited.map(({ name }) => [name, given.get(name)])),
        });
        const result = { count, strategy, nanoseconds, first: handles[0] };
        record(`spawn ${count.toLocaleString()} × ${prefab}`, async (send) => {
          await send("destroy", handles, { skip_dead: true });
          result.first = "";
        });
        this.results = [result, ...this.results].slice(0, MOST_RESULTS);
        this.refusal = "";
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        this.refusal = error.message;
      }
    },

    /** @param {Input} input */
    drawParameter(input) {
      const { name, type, description } = input;
      const value = this.given.has(name) ? this.given.get(name) : withoutReferences(input.default);
      const change = (/** @type {any} */ to) => (this.given = new Map(this.given).set(name, to));
      const field = { description, ...boundsOf(input) };
      return this.$createElement(ValueEditor,
        { key: `${name} ${type}`, props: { type, value, label: name, field, change } });
    },
  },
  /** @returns {Drawn} */
  render(h) {
    /** @param {"count" | "strategy"} key */
    const keep = (key) => (/** @type {{target: HTMLInputElement}} */ { target }) =>
      (chosen[key] = target.value);
    /** @type {Spawned[]} */
    const results = this.results;
    const enter = (/** @type {KeyboardEvent} */ { key }) => key === "Enter" && this.spawn();
    return h("section", { class: "spawn", attrs: { "aria-label": "Spawning" } }, [
      h("div", { class: "row" }, [
        h("h3", { class: "fill" }, "Spawn"),
        this.given.size ? linkTo(h, "Reset parameters", () => (this.given = new Map())) : null,
      ]),
      h("div", this.parameters.map(this.drawParameter)),
      h("div", { class: "row" }, [
        h("input", {
          attrs: { "aria-label": "Count", title: "Count", inputmode: "numeric" },
          domProps: { value: chosen.count },
          on: { input: keep("count"), keydown: enter },
        }),
        h("select", {
          attrs: { "aria-label": "Strategy", title: "Strategy" },
          domProps: { value: chosen.strategy },
          on: { change: keep("strategy") },
        }, STRATEGIES.map((name) => h("option", name))),
        button(h, "Spawn", this.spawn, { class: "main" }),
      ]),
      h("div", { class: "error", attrs: { role: "alert" } }, this.refusal),
      h("div", { attrs: { role: "log", "aria-label": "Spawned" } },
        results.map(({ count, strategy, nanoseconds, first }, index) =>
          h("div", { class: ["row", { quiet: index }] }, [
            h("span", { class: "fill", attrs: { title: `${duration(nanoseconds / count)} each` } },
              [`${count.toLocaleString()} by ${strategy} in `, h("b", duration(nanoseconds))]),
            first ? linkTo(h, "Show", () => showObject(renewed(first))) : "undone",
          ]))),
    ]);
  },
});
