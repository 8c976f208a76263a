// The pane of the selected object, which follows it in the running game.
import { addComponent, differencesOf, put, removeComponent, setTrait } from "./changes.js";
import { offers, small } from "./controls.js";
import { Provenance } from "./provenance.js";
import { drawSlot, fieldsOf } from "./editors.js";
import { Entry, Refusable } from "./entry.js";
import { call, link, Refusal, repeat, stringify } from "./service.js";
import { attempt, session, showPrefab, tell } from "./session.js";
import { declaredTypes } from "./types.js";
import { fieldStep, refuse } from "./values.js";
import { button, linkTo } from "./widgets.js";

const POLL_MILLISECONDS = 200;
const MOST_OFFERED = 12;
const MOST_PAGES = 16;

/**
 * @typedef {import("./changes.js").Difference} Difference
 * @typedef {import("./values.js").Step} Step
 * @typedef {{name: string, active: boolean, components: Record<string, any>}} Contents
 */

/** As the option `pages` names it. @param {Step[]} path */
const placeOf = (path) =>
  path.filter((step) => step.segment !== "").map((step) => step.at).join(".");

/** @param {Difference} difference @param {string} handle the selected object's */
function describe({ kind, name, handle: subject }, handle) {
  if (kind === "object_removed") return `removed child ${name}`;
  if (kind === "object_added") return subject === handle ? "added object" : `added child ${name}`;
  return { object_moved: "move to another parent", child_order: "order of children" }[kind];
}

const Adder = Refusable.extend({
  props: { handle: { type: String, required: true }, present: { type: Object, required: true } },
  /** @returns {Drawn} */
  render(h) {
    const types = [...declaredTypes().values()].filter(({ fields }) => fields);
    const commit = (/** @type {string} */ typed) => !typed.trim() || this.run(() => {
      const wanted = typed.trim();
      const type = declaredTypes().has(wanted) ? wanted
        : types.find(({ name }) => name.toLowerCase() === wanted.toLowerCase())?.name ?? wanted;
      if (Object.hasOwn(this.present, type)) throw refuse(`The object has ${type} already.`);
      return addComponent(this.handle, type);
    });
    return h("div", { class: "adder" }, [
      h(Entry, {
        props: { text: "", commit },
        attrs: { "aria-label": "Add component", placeholder: "Add component…", list: "components" },
        on: { cancel: () => (this.refusal = "") },
      }),
      h("datalist", { attrs: { id: "components" } },
        types.filter(({ name }) => !Object.hasOwn(this.present, name)).map((type) =>
          h("option", { attrs: { value: type.name, label: type.description } }))),
      this.drawRefusal(),
    ]);
  },
});

const Followed = Vue.extend({
  props: { handle: { type: String, required: true } },
  data: () => ({
    contents: /** @type {Contents | null} */ (null),
    differences: /** @type {readonly Difference[]} */ ([]),
    /** What the method of that name gave. */
    origins: /** @type {any} */ (null),
    pages: /** @type {[string, number][]} */ ([]),
    closed: /** @type {string[]} */ ([]),
    trouble: "",
    poll: { now: () => {}, stop: () => {} },
  }),
  computed: {
    /** @returns {import("./editors.js").Host} */
    host() {
      return {
        put: (path, value) => put(this.handle, path, value),
        turn: (path, first) => {
          const others = this.pages.filter(([place]) => place !== placeOf(path));
          this.pages.splice(0, Infinity, ...others.slice(1 - MOST_PAGES), [placeOf(path), first]);
          this.poll.now();
        },
        mark: (path) => {
          const key = path.map((step) => step.segment).join(".");
          const origin = this.originOf(placeOf(path));
          const difference = this.differences.find(({ field }) => field === key);
          const beside = origin || difference ? this.drawProvenance(key, origin, difference) : null;
          return { changed: Boolean(difference), beside };
        },
      };
    },
  },
  created() {
    let shown = "", traced = "";
    this.poll = repeat(POLL_MILLISECONDS, async () => {
      try {
        const pages = Object.fromEntries(this.pages);
        const contents = await call("details", this.handle, { pages });
        const differences = await differencesOf(this.handle);
        const text = stringify([contents, differences]);
        if (!shown) this.offer(contents.name);
        if (text !== shown) this.contents = Object.freeze(contents);
        if (text !== shown) this.differences = Object.freeze(differences);
        shown = text;
        this.trouble = "";
        // A game merges a load only some time after it, so the origins are asked for twice.
        const { store } = link.status;
        if (traced === `${store} twice`) return;
        this.origins = Object.freeze(await call("origins", this.handle));
        traced = traced === `${store}` ? `${store} twice` : `${store}`;
      } catch (error) {
        if (!(error instanceof Refusal) || error.code === "gone") throw error;
        const died = error.code === "stale_handle";
        this.trouble = died ? "This object has been destroyed." : error.message;
      }
    });
    this.$watch(() => [session.edits, link.status.store, link.status.steps_due], this.poll.now);
  },
  destroyed() {
    this.poll.stop();
  },
  methods: {
    /** @param {string} name */
    offer(name) {
      const others = offers.objects.filter(({ handle }) => handle !== this.handle);
      offers.objects = [{ handle: this.handle, name }, ...others].slice(0, MOST_OFFERED);
    },
    /**
     * @param {string} subject @param {any} origin @param {Difference} [difference]
     * @returns {Drawn}
     */
    drawProvenance(subject, origin, difference) {
      return this.$createElement(Provenance, { props: { subject, origin, difference } });
    },
    /** @param {string} key @returns {any} */
    originOf(key) {
      return this.origins?.fields.find((/** @type {any} */ each) => each.key === key);
    },
    /** @param {"name" | "active"} trait @param {any} value @returns {Drawn} */
    drawTrait(trait, value) {
      const difference = this.differences.find(({ kind }) => kind === trait);
      /** @type {import("./editors.js").Host} */
      const host = {
        put: (_, next) => setTrait(this.handle, trait, value, next),
        mark: () => ({
          changed: Boolean(difference),
          beside: this.drawProvenance(trait, this.origins?.[trait], difference),
        }),
      };
      const type = trait === "name" ? "string" : "bool";
      return drawSlot(this.$createElement,
        { host, path: [], type, value, label: trait, caption: trait, field: {} });
    },
    /** @param {string} type @param {any} value undefined if it was removed @returns {Drawn} */
    drawComponent(type, value) {
      const h = this.$createElement;
      const difference = this.differences.find(({ component, field }) =>
        component === type && !field);
      const open = !this.closed.includes(type);
      const toggle = () =>
        open ? this.closed.push(type) : this.closed.splice(this.closed.indexOf(type), 1);
      const slot = { host: this.host, path: [fieldStep(type)], type, value, label: type };
      const title = declaredTypes().get(type)?.description;
      return h("section", { key: `type ${type}`, attrs: { "aria-label": type } }, [
        h("div", { class: ["field", "heading", { changed: difference }] }, [
          h("div", { class: "row" }, [
            h("h3", [value ? h("button", {
              class: "caption",
              attrs: { type: "button", title, "aria-expanded": String(open) },
              on: { click: toggle },
            }, type) : h("s", { class: "caption" }, type)]),
            difference ? h("span", value ? "added" : "removed") : null,
            value ? small(h, "−", `Remove ${type}`,
              () => attempt(() => removeComponent(this.handle, type))) : null,
          ]),
          this.drawProvenance(type, this.originOf(type), difference),
        ]),
        open ? fieldsOf({ ...slot, caption: type, field: {} }).map((is) => drawSlot(h, is)) : null,
      ]);
    },
    /** @returns {Drawn | null} */
    drawStructure() {
      const h = this.$createElement;
      const rows = this.differences.flatMap((difference) => {
        const subject = describe(difference, this.handle);
        const key = `${difference.kind} ${difference.handle ?? difference.position}`;
        return subject ? [h("div", { key, class: "field heading changed" }, [
          h("span", { class: "caption" }, subject),
          this.drawProvenance(subject, undefined, difference),
        ])] : [];
      });
      return rows.length ? h("section", { attrs: { "aria-label": "Structure" } }, rows) : null;
    },
  },
  /** @returns {Drawn} */
  render(h) {
    const { contents, origins, trouble, handle } = this;
    const notice = trouble ? h("p", { class: "error", attrs: { role: "alert" } }, trouble) : null;
    if (!contents) return h("div", [notice]);
    const { name, active, components } = contents;
    const removed = this.differences.filter(({ kind }) => kind === "component_removed");
    const copy = () => navigator.clipboard.writeText(handle).then(
      () => tell("Copied the handle."), () => tell(handle));
    return h("div", [
      h("div", { class: "row title" }, [
        h("h2", { attrs: { dir: "auto" } }, name || "(no name)"),
        origins ? h("span", { class: "quiet" }, origins.position ? "in" : "of") : null,
        origins ? linkTo(h, origins.prefab, () => showPrefab(origins.prefab)) : null,
        button(h, "Copy handle", copy, { title: handle }),
      ]),
      notice,
      h("div", { class: { stale: trouble } }, [
        this.drawTrait("name", name),
        this.drawTrait("active", active),
        h("div", [
          ...Object.keys(components).sort().map((is) => this.drawComponent(is, components[is])),
          ...removed.filter(({ component = "" }) => !Object.hasOwn(components, component))
            .map(({ component = "" }) => this.drawComponent(component, undefined)),
        ]),
        h(Adder, { props: { handle, present: components } }),
        this.drawStructure(),
      ]),
    ]);
  },
});

export const Details = Vue.extend({
  render: (h) => h("aside", { class: "pane details", attrs: { "aria-label": "Details" } }, [
    session.object ? h(Followed, { key: session.object, props: { handle: session.object } })
      : h("p", { class: "quiet" }, "Select an object to see and edit its components."),
  ]),
});
