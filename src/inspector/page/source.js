// A prefab's file, opened at a line.
import { follow } from "./following.js";
import { List } from "./list.js";
import { call } from "./service.js";
import { session, showPrefab } from "./session.js";
import { button } from "./widgets.js";

/** Shown below the line that was asked for. */
const CONTEXT_LINES = 2;

/** @typedef {{prefab: string, file: string, line: number}} Place */

export const source = Vue.observable({ place: /** @type {Place | null} */ (null) });

/** @param {Place} place */
export function nameOfPlace({ file, line }) {
  return file.slice(file.lastIndexOf("/") + 1) + (line ? `:${line}` : "");
}

/** A link to the line, from any view. @param {Create} h @param {Place} place */
export function drawPlace(h, place) {
  const open = () => {
    if (session.view !== "Prefabs" || !session.prefab) showPrefab(place.prefab);
    source.place = place;
  };
  return h("button", {
    class: "link place", attrs: { type: "button", title: place.file }, on: { click: open },
  }, nameOfPlace(place));
}

export const Source = Vue.extend({
  props: { place: { type: /** @type {import("vue").PropType<Place>} */ (Object), required: true } },
  data: () => ({ lines: /** @type {readonly string[]} */ ([]), refusal: "" }),
  created() {
    follow(this, () => [this.place], async (current) => {
      const text = await call("get_prefab", this.place.prefab, { yaml: true });
      if (!current()) return;
      this.lines = Object.freeze(text.trimEnd().split(/\r\n|\r|\n/));
      this.refusal = "";
    }, ({ message }) => Object.assign(this, { lines: [], refusal: message }));
  },
  /** @returns {Drawn} */
  render(h) {
    const { place, lines } = this;
    const row = (/** @type {number} */ index) => h("div", {
      key: index, class: "list-row", attrs: { "aria-current": index + 1 === place.line },
    }, [h("span", { class: "quiet" }, String(index + 1)), h("span", lines[index])]);
    return h("section", { class: "source", attrs: { "aria-label": "Source" } }, [
      h("div", { class: "row bar" }, [
        h("bdi", { class: "mono fill" }, place.file),
        place.prefab === session.prefab ? null
          : button(h, "Open this prefab", () => showPrefab(place.prefab)),
        button(h, "Close", () => (source.place = null)),
      ]),
      this.refusal ? h("p", { class: "error pane" }, this.refusal) : h(List, {
        key: `${place.line} ${lines.length}`,
        class: "mono",
        attrs: { tabindex: 0, role: "group", "aria-label": "Lines" },
        props: {
          row, count: lines.length,
          current: Math.min(place.line + CONTEXT_LINES, lines.length) - 1,
        },
      }),
    ]);
  },
});
