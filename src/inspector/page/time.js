// Time: taking snapshots, going back to one, and what has changed since.
import { scan } from "./scan.js";
import { call, link, refreshStatus, repeat } from "./service.js";
import { attempt, forgetEdits, session, showObject, tell } from "./session.js";
import { button, linkTo } from "./widgets.js";

const REFRESH_MILLISECONDS = 1000;
const LEAST_ROWS = 50; // on a page that is not the last
const KINDS = { All: undefined, Changed: "changed", Added: "added", Removed: "removed" };

/** @typedef {{id: string, number: number, step: number, objects: number}} Snapshot */
/**
 * @typedef {object} Difference
 * @property {string} kind
 * @property {string} handle
 * @property {string} name
 * @property {string} [field] missing from the row that ends an object with too many
 * @property {string} [before]
 * @property {string} [after]
 */

/** What outlasts a visit to the view. `cursors` lead to the pages after the first. */
const kept = Vue.observable({
  id: "",
  kind: /** @type {string | undefined} */ (undefined),
  cursors: /** @type {string[]} */ ([]),
});

/** @param {Create} h @param {Difference} row @param {boolean} first of its object's rows */
function drawDifference(h, { kind, handle, name, field, before, after }, first) {
  const label = name || "(no name)";
  const object = kind === "removed" ? label : linkTo(h, label, () => showObject(handle));
  return h("tr", { key: `${handle} ${field}`, class: { continued: !first } }, [
    h("td", { class: kind }, first ? kind : ""),
    h("td", { attrs: { title: name } }, first ? [object] : []),
    ...[field ?? (kind === "changed" ? "and more" : ""), before, after].map((text) =>
      h("td", { class: "mono", attrs: { title: text } }, text)),
  ]);
}

export const Time = Vue.extend({
  data: () => ({
    snapshots: /** @type {Snapshot[] | null} */ (null),
    /** `next` is the cursor of the following page. */
    page: /** @type {{wanted: string, rows: Difference[], next?: string} | null} */ (null),
    refresh() {},
  }),
  computed: {
    /** @returns {Snapshot | undefined} */
    chosen() {
      return this.snapshots?.find(({ id }) => id === kept.id);
    },
    /** Tells a page that is asked for from any other. @returns {string} */
    wanted: () => `${kept.id} ${kept.kind} ${kept.cursors.at(-1)}`,
  },
  mounted() {
    const polling = repeat(REFRESH_MILLISECONDS, this.fetch);
    this.refresh = polling.now;
    this.$watch(() => [this.wanted, session.edits, link.status.paused && link.status.steps].join(),
      polling.now);
    this.$once("hook:destroyed", polling.stop);
  },
  methods: {
    async fetch() {
      const asked = kept.id;
      this.snapshots = await call("snapshots", { details: true });
      if (!this.chosen && asked === kept.id) this.choose(this.snapshots?.at(-1)?.id ?? "");
      if (!this.chosen) return;
      const { wanted } = this;
      const rows = [];
      let cursor = kept.cursors.at(-1);
      for await (const reply of scan(this, "compare", [kept.id], { cursor, kind: kept.kind })) {
        if (wanted !== this.wanted) return;
        if (rows.length >= LEAST_ROWS && reply.differences.length) break;
        rows.push(...reply.differences);
        cursor = reply.cursor;
      }
      this.page = Object.freeze({ wanted, rows, next: cursor });
    },
    /** @param {string} id */
    choose(id) {
      Object.assign(kept, { id, cursors: [] });
    },
    async take() {
      this.choose(await call("snapshot"));
    },
    /** It pauses first, so that the world stays as it was. @param {Snapshot} snapshot */
    async goBack({ id, number }) {
      await call("pause");
      await call("restore", id);
      // Later objects' handles will be given out again, to other objects.
      session.object = "";
      forgetEdits();
      this.choose(id);
      tell(`Back at snapshot ${number}, and paused.`);
      await refreshStatus();
    },
    /** @param {Snapshot} snapshot */
    async drop({ id, number }) {
      await call("drop_snapshot", id);
      tell(`Dropped snapshot ${number}.`);
      /** @type {HTMLElement | undefined} */ (this.$refs.take)?.focus();
      this.refresh();
    },
    /** @param {Create} h @returns {Drawn} */
    drawSnapshots(h) {
      return h("section", { class: "stack snapshots", attrs: { "aria-label": "Snapshots" } }, [
        h("div", { class: "row tools" }, [
          h("h2", "Snapshots"),
          h("button", {
            ref: "take",
            class: "last",
            attrs: { type: "button" },
            on: { click: () => attempt(this.take) },
          }, "Take snapshot"),
        ]),
        h("div", { class: "scroller" }, this.snapshots?.toReversed().map((snapshot) =>
          h("button", {
            key: snapshot.id,
            attrs: { type: "button", "aria-pressed": String(snapshot.id === kept.id) },
            on: { click: () => this.choose(snapshot.id) },
          }, [
            h("strong", `Snapshot ${snapshot.number}`),
            h("span", { class: "quiet" }, [
              `${snapshot.objects.toLocaleString()} objects`,
              link.status.may_pause ? `, step ${snapshot.step.toLocaleString()}` : "",
            ]),
          ]))),
      ]);
    },
    /** @param {Create} h @param {Snapshot} chosen @returns {Drawn[]} */
    drawChanges(h, chosen) {
      const { may_pause } = link.status;
      const { rows, next } = this.page?.wanted === this.wanted ? this.page
        : { rows: undefined, next: undefined };
      const nothing = kept.cursors.length ? "Nothing more differs."
        : kept.kind ? `No object has been ${kept.kind}.` : "Nothing has changed.";
      return [
        h("div", { class: "row tools" }, [
          h("h2", `Since snapshot ${chosen.number}`),
          h("div", { class: "choice", attrs: { role: "group", "aria-label": "Kind of change" } },
            Object.entries(KINDS).map(([label, kind]) =>
              button(h, label, () => Object.assign(kept, { kind, cursors: [] }),
                { "aria-pressed": String(kind === kept.kind) }))),
          button(h, "Go back", () => attempt(() => this.goBack(chosen)), {
            class: "last",
            disabled: !may_pause,
            title: may_pause ? "Pauses the game, and makes its world as it was then"
              : "The game does not let the page pause or rewind it",
          }),
          button(h, "Drop", () => attempt(() => this.drop(chosen))),
        ]),
        h("div", { key: this.wanted, class: "scroller" }, [
          h("table", { class: "changes", attrs: { "aria-label": "Changes" } }, [
            h("thead", [h("tr", ["Change", "Object", "Field", "Then", "Now"].map((title) =>
              h("th", title)))]),
            h("tbody", rows?.map((row, index) =>
              drawDifference(h, row, row.handle !== rows[index - 1]?.handle))),
          ]),
          !rows?.length && h("p", { class: "vacant" }, rows ? nothing : "Comparing…"),
        ]),
        // These stay enabled to the browser, which would otherwise drop the focus.
        h("div", { class: "row tools foot" }, [
          button(h, "Previous", () => kept.cursors.pop(),
            { "aria-disabled": String(!kept.cursors.length) }),
          button(h, "Next", () => next && kept.cursors.push(next),
            { "aria-disabled": String(!next) }),
          h("span", { class: "quiet" }, `Page ${kept.cursors.length + 1}`),
        ]),
      ];
    },
  },
  /** @returns {Drawn} */
  render(h) {
    const advice = "Take a snapshot, let the game go on, and see here what has changed since.";
    return h("div", { class: "panes" }, [
      this.drawSnapshots(h),
      h("section", { class: "stack" }, this.chosen ? this.drawChanges(h, this.chosen)
        : [h("p", { class: "vacant" }, this.snapshots?.length === 0 ? advice : "")]),
    ]);
  },
});
