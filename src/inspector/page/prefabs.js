// The view of the store: searching its prefabs, beside the selected one and the problems.
import { follow } from "./following.js";
import { List, rowAfterKey } from "./list.js";
import { Prefab } from "./prefab.js";
import { checked, counted, Problems } from "./problems.js";
import { call } from "./service.js";
import { session } from "./session.js";
import { Source, source } from "./source.js";

/** The names are fetched once for each load, so many at a time, and searched here. */
const PAGE = 1000;

/** @typedef {{name: string, data?: boolean}} Listed */

/** It outlasts the view, so that coming back finds it as it was left. */
const search = Vue.observable({ text: "" });

export const Prefabs = Vue.extend({
  data: () => ({ all: /** @type {readonly Listed[]} */ ([]), listed: false }),
  computed: {
    /** Those that have each word. @returns {readonly Listed[]} */
    found() {
      const words = search.text.toLowerCase().split(/\s+/);
      return Object.freeze(this.all.filter(({ name, data }) => {
        const text = name.toLowerCase() + (data ? " data" : "");
        return words.every((word) => text.includes(word));
      }));
    },
    /** @returns {number} */
    current() {
      return this.found.findIndex(({ name }) => name === session.prefab);
    },
    /** @returns {Set<string>} */
    names() {
      return new Set(this.all.map(({ name }) => name));
    },
  },
  created() {
    follow(this, () => [], async (current) => {
      /** @type {Listed[]} */
      const all = [];
      for (let more = true; more;) {
        const options = { data: true, from: all.length, limit: PAGE, compile: false };
        const page = await call("list", options);
        if (!current()) return;
        all.push(...page);
        more = page.length === PAGE;
        if (!this.listed || !more) this.all = Object.freeze([...all]);
      }
      this.listed = true;
    });
  },
  methods: {
    /** @param {string} name */
    select(name) {
      session.prefab = name;
      source.place = null;
    },
    /** Also in the search box, which keeps Home and End. @param {KeyboardEvent} event */
    move(event) {
      const typing = event.target instanceof HTMLInputElement;
      if (typing && !["ArrowUp", "ArrowDown", "Enter"].includes(event.key)) return;
      const next = event.key === "Enter" ? Math.max(0, this.current)
        : rowAfterKey(event, this.current, this.found.length);
      if (!this.found[next]) return;
      event.preventDefault();
      this.select(this.found[next].name);
    },
    /** @param {number} index */
    drawRow(index) {
      const h = this.$createElement;
      const { name, data } = this.found[index];
      const cut = name.lastIndexOf("/") + 1;
      const problems = checked.problems.filter(({ prefab }) => prefab === name);
      const worst = problems.find(({ severity }) => severity === "error") ?? problems[0];
      return h("div", {
        // A bare name could be "__proto__", which Vue cannot take as a key.
        key: `/${name}`,
        class: "list-row",
        attrs: {
          id: `prefab-${index}`, role: "option", title: name,
          "aria-selected": String(index === this.current),
        },
        on: { click: () => this.select(name) },
      }, [
        h("bdi", [h("span", { class: "quiet" }, name.slice(0, cut)), name.slice(cut)]),
        h("span", { class: ["tag", worst?.severity] }, worst?.severity ?? (data ? "data" : "")),
      ]);
    },
  },
  /** @returns {Drawn} */
  render(h) {
    const { all, found, current, listed } = this;
    const active = { "aria-activedescendant": current >= 0 && `prefab-${current}` };
    const input = (/** @type {{target: HTMLInputElement}} */ { target }) =>
      (search.text = target.value);
    const total = counted(all.length, "prefab");
    const { place } = source;
    return h("div", { class: "catalog" }, [
      h("div", { class: "panes" }, [
        h("div", { class: "names" }, [
          h("input", {
            attrs: {
              type: "search", placeholder: "Search  /", "aria-label": "Search prefabs", ...active,
            },
            domProps: { value: search.text },
            on: { input, keydown: this.move },
          }),
          h(List, {
            key: `/${search.text}`,
            attrs: { role: "listbox", tabindex: 0, "aria-label": "Prefabs", ...active },
            props: { count: found.length, row: this.drawRow, current },
            nativeOn: { keydown: this.move },
          }),
          h("div", { class: "quiet" },
            found.length < all.length ? `${found.length.toLocaleString()} of ${total}` : total),
        ]),
        h("div", { class: "chosen" }, [
          session.prefab
            ? h(Prefab, { key: `/${session.prefab}`, props: { name: session.prefab } })
            : h("p", { class: "quiet invitation" }, listed && !all.length
              ? "The store has no prefabs. Add a NAME.prefab.yaml file to its folder."
              : "Pick a prefab to see where each of its values comes from, and to spawn it."),
          place ? h(Source, { key: `source ${place.prefab}`, props: { place } }) : null,
        ]),
      ]),
      h(Problems, { props: { isLoaded: (/** @type {string} */ name) => this.names.has(name) } }),
    ]);
  },
});
