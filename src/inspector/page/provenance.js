// The end of a row: where its value came from, and what to do if it differs from that.
import { apply, revert } from "./changes.js";
import { small } from "./controls.js";
import { Refusable } from "./entry.js";
import { drawOrigin } from "./origins.js";
import { link } from "./service.js";

/** @typedef {import("./changes.js").Difference} Difference */

/** @type {Record<string, string>} */
const REACH = {
  own: "its own prefab",
  outer: "the outer prefab, as an override",
  base: "a base, and so its variants",
  nested: "a nested prefab, wherever it is used",
};

export const Provenance = Refusable.extend({
  props: {
    /** What the row is about, as "Motion.drag". */
    subject: { type: String, required: true },
    /** Of the prefab's value, as the method `origins` gives it. */
    origin: Object,
    difference: /** @type {import("vue").PropType<Difference | undefined>} */ (Object),
  },
  data: () => ({ choosing: false }),
  watch: {
    /** @param {Difference | undefined} difference */
    difference(difference) {
      if (!difference) Object.assign(this, { choosing: false, refusal: "" });
    },
  },
  methods: {
    /** @param {string} selector */
    async focus(selector) {
      await this.$nextTick();
      /** @type {HTMLElement | null} */ (this.$el.querySelector(selector))?.focus();
    },
    toggle() {
      this.choosing = !this.choosing;
      this.focus(this.choosing ? ".suggested" : "[aria-expanded]");
    },
    /** The buttons go with the difference, so the focus moves on. @param {() => unknown} action */
    async settle(action) {
      const next = this.$el.parentElement?.querySelector("input, textarea, select");
      if (await this.run(action) && next instanceof HTMLElement) next.focus();
    },
    /** @param {Difference} difference */
    drawFiles(difference) {
      const h = this.$createElement;
      const { subject, origin } = this;
      const written = difference.prefabs.find(({ name }) => name === origin?.prefab);
      return h("div", {
        class: "files",
        attrs: { role: "group", "aria-label": `Files for ${subject}` },
        on: { keydown: (/** @type {any} */ { key }) => key === "Escape" && this.toggle() },
      }, [
        h("div", { class: "quiet" }, `Write ${subject} to the file of:`),
        ...difference.prefabs.map((prefab) => h("button", {
          class: { suggested: prefab === (written ?? difference.prefabs[0]) },
          attrs: { type: "button" },
          on: { click: () => this.settle(() => apply(difference, subject, prefab.name)) },
        }, [
          h("b", prefab.name),
          h("span", { class: "quiet" }, ` ${REACH[prefab.role]}`),
          prefab === written && origin.kind !== "default" ? `; set here, line ${origin.line}` : "",
        ])),
        h("div", { class: "quiet" }, "Undo does not take back a change to a file."),
      ]);
    },
  },
  /** @returns {Drawn} */
  render(h) {
    const { subject, origin, difference, choosing } = this;
    const { writable } = link.status;
    return h("div", { class: "provenance" }, [
      h("div", { class: "end" }, [
        origin ? drawOrigin(h, origin) : null,
        ...(difference ? [
          small(h, "↺", `Revert ${subject}`, () => this.settle(() => revert(difference, subject))),
          small(h, "Apply", `Apply ${subject} to a file`, this.toggle, {
            "aria-expanded": String(choosing),
            disabled: !writable,
            ...(writable ? {} : { title: "The game does not let the page write files" }),
          }),
        ] : []),
      ]),
      difference && choosing ? this.drawFiles(difference) : null,
      this.drawRefusal(),
    ]);
  },
});
