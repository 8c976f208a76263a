// What `prefab check` finds in the store's files, as they change.
import { call, link, repeat } from "./service.js";
import { showPrefab } from "./session.js";
import { nameOfPlace, source } from "./source.js";
import { linkTo } from "./widgets.js";

const POLL_MILLISECONDS = 400;

/** @typedef {import("./source.js").Place & {severity: string, message: string}} Problem */

export const checked = Vue.observable({
  checking: true, errors: 0, warnings: 0, problems: /** @type {readonly Problem[]} */ ([]),
});

/** @param {number} count @param {string} noun */
export const counted = (count, noun) =>
  `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

export const Problems = Vue.extend({
  props: { isLoaded: { type: Function, required: true } },
  created() {
    let last = "";
    const polling = repeat(POLL_MILLISECONDS, async () => {
      const report = await call("problems");
      const text = JSON.stringify(report);
      if (text !== last) Object.assign(checked, report);
      last = text;
    });
    this.$watch(() => link.status.store, polling.now);
    this.$once("hook:destroyed", polling.stop);
  },
  /** @returns {Drawn} */
  render(h) {
    const { checking, errors, warnings, problems } = checked;
    const unlisted = errors + warnings - problems.length;
    const summary = [errors && counted(errors, "error"), warnings && counted(warnings, "warning")]
      .filter(Boolean).join(", ");
    const open = (/** @type {Problem} */ problem) => {
      showPrefab(problem.prefab);
      source.place = problem;
    };
    return h("section", { class: "problems", attrs: { "aria-label": "Problems" } }, [
      h("div", { class: "row bar", attrs: { "aria-live": "polite" } }, [
        h("b", { class: errors ? "error" : warnings ? "warning" : "good" },
          summary || (checking ? "" : "No problems")),
        h("span", { class: "quiet" }, checking ? "Checking the files…" : ""),
      ]),
      problems.length ? h("ul", { attrs: { tabindex: 0, "aria-label": "Found" } }, [
        ...problems.map((problem) => h("li", [
          h("span", { class: problem.severity }, problem.severity),
          h("span", { attrs: { title: problem.file } }, [this.isLoaded(problem.prefab)
            ? linkTo(h, nameOfPlace(problem), () => open(problem)) : nameOfPlace(problem)]),
          h("bdi", problem.message),
        ])),
        unlisted > 0 ? h("li", [h("span"), `and ${unlisted.toLocaleString()} more`]) : null,
      ]) : null,
    ]);
  },
});
