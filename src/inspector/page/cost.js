// Cost: objects and bytes by prefab and by type, now and over time.
import { List } from "./list.js";
import { scan } from "./scan.js";
import { link, repeat } from "./service.js";
import { showPrefab } from "./session.js";
import { button, linkTo } from "./widgets.js";

const SAMPLE_MILLISECONDS = 1000;
const MOST_SAMPLES = 120;

/** @typedef {{name: string, objects: number, bytes: number}} Share */
/** @typedef {"prefabs" | "types"} Table */
/** @typedef {"objects" | "bytes"} Measure */
/** @typedef {Record<Table, Map<string, Share>> & Record<Measure, number>} Sample */

/** What outlasts a visit to the view. */
const kept = Vue.observable({
  run: "",
  /** Oldest first. @type {readonly Sample[]} */
  samples: Object.freeze([]),
  /** @type {Record<Table, {by: keyof Share, rising: boolean}>} */
  orders: { prefabs: { by: "bytes", rising: false }, types: { by: "bytes", rising: false } },
});

/** @type {Record<Measure, (value: number) => string>} */
const words = {
  objects: (count) => count.toLocaleString(),
  bytes(bytes) {
    const power = [999.5, 999_950, 999_950_000].filter((least) => bytes >= least).length;
    return `${(bytes / 1000 ** power).toFixed(power && 1)} ${["B", "kB", "MB", "GB"][power]}`;
  },
};
const measures = /** @type {Measure[]} */ (Object.keys(words));

/** @param {Map<string, Share>} sums @param {Share[]} shares */
function addUp(sums, shares) {
  for (const share of shares) {
    const sum = sums.get(share.name);
    if (sum) for (const measure of measures) sum[measure] += share[measure];
    else sums.set(share.name, share);
  }
}

/** From zero to the highest value. @param {Create} h @param {Measure} measure
 * @param {(sample: Sample) => number} read */
function drawChart(h, measure, read) {
  const values = kept.samples.map(read);
  if (values.length === 1) values.push(values[0]);
  const least = Math.min(...values), most = Math.max(...values);
  const line = values.map((value, at) => `${at},${(100 - (95 * value) / (most || 1)).toFixed(1)}`);
  const label = `Between ${words[measure](least)} and ${words[measure](most)}`;
  const last = values.length - 1;
  return h("svg", {
    class: ["chart", measure],
    attrs: { role: "img", viewBox: `0 0 ${last} 100`, preserveAspectRatio: "none" },
  }, [
    h("title", label),
    h("polygon", { attrs: { points: `0,100 ${line.join(" ")} ${last},100` } }),
    h("polyline", { attrs: { points: line.join(" ") } }),
  ]);
}

/** @param {Create} h @param {Table} table @param {keyof Share} by @param {string} title */
function drawHeading(h, table, by, title) {
  const order = kept.orders[table];
  const sorted = order.by === by && (order.rising ? "ascending" : "descending");
  const sort = () => (kept.orders[table] = { by, rising: sorted ? !order.rising : by === "name" });
  return h("div", { class: by, attrs: { role: "columnheader", "aria-sort": sorted } },
    [button(h, title, sort)]);
}

/** @param {Create} h @param {Table} table @param {Share} share @param {number} index */
function drawRow(h, table, share, index) {
  const { name } = share;
  const attrs = { role: "row", "aria-rowindex": index + 2 };
  // Vue cannot take "__proto__" as a key.
  return h("div", { key: `:${name}`, class: "list-row", attrs }, [
    h("div", { class: "name", attrs: { role: "cell", title: name } }, [
      table === "prefabs" && name ? linkTo(h, name, () => showPrefab(name)) : name || "no prefab",
    ]),
    ...measures.map((measure) => h("div", { class: measure, attrs: { role: "cell" } }, [
      h("span", words[measure](share[measure])),
      drawChart(h, measure, (sample) => sample[table].get(name)?.[measure] ?? 0),
    ])),
  ]);
}

/** @param {Create} h @param {Table} table @param {string} title @param {string} note */
function drawTable(h, table, title, note) {
  const { by, rising } = kept.orders[table];
  // What has gone keeps its row for as long as its chart shows it.
  const names = new Set(kept.samples.flatMap((sample) => [...sample[table].keys()]));
  const rows = [...names].map((name) =>
    kept.samples.at(-1)?.[table].get(name) ?? { name, objects: 0, bytes: 0 });
  rows.sort((a, b) => (rising ? 1 : -1) *
    (by === "name" ? a.name.localeCompare(b.name) : a[by] - b[by]) || a.name.localeCompare(b.name));
  const label = `By ${title.toLowerCase()}`;
  return h("section", { class: "stack" }, [
    h("div", { class: "row tools" }, [h("h2", label), h("span", { class: "quiet" }, note)]),
    h("div", {
      class: "stack usage",
      attrs: { role: "table", "aria-label": label, "aria-rowcount": rows.length + 1 },
    }, [
      h("div", { class: "list-row headings", attrs: { role: "row", "aria-rowindex": 1 } }, [
        drawHeading(h, table, "name", title),
        drawHeading(h, table, "objects", "Objects"),
        drawHeading(h, table, "bytes", "Bytes"),
      ]),
      !rows.length && h("p", { class: "vacant" }, "Nothing yet. Spawn something from Prefabs."),
      h(List, {
        attrs: { role: "rowgroup" },
        props: {
          count: rows.length,
          row: (/** @type {number} */ index) => drawRow(h, table, rows[index], index),
        },
      }),
    ]),
  ]);
}

export const Cost = Vue.extend({
  created() {
    if (kept.run !== link.status.run) Object.assign(kept, { run: link.status.run, samples: [] });
  },
  mounted() {
    this.$once("hook:destroyed", repeat(SAMPLE_MILLISECONDS, this.sample).stop);
  },
  methods: {
    async sample() {
      /** @type {Sample} */
      const sample = { prefabs: new Map(), types: new Map(), objects: 0, bytes: 0 };
      for await (const { prefabs, types, cursor } of scan(this, "usage", [], {})) {
        for (const share of prefabs)
          for (const measure of measures) sample[measure] += share[measure];
        addUp(sample.prefabs, prefabs);
        addUp(sample.types, types);
        if (!cursor)
          kept.samples = Object.freeze([...kept.samples.slice(1 - MOST_SAMPLES), sample]);
      }
    },
  },
  /** @returns {Drawn} */
  render(h) {
    const now = kept.samples.at(-1);
    return h("div", { class: "stack" }, now && [
      h("div", { class: "panes totals" }, measures.map((measure) => {
        const most = Math.max(...kept.samples.map((sample) => sample[measure]));
        return h("section", { attrs: { "aria-label": `All ${measure}` } }, [
          h("div", { class: "row" }, [
            h("strong", words[measure](now[measure])),
            measure === "objects" ? "objects" : "held for objects",
            h("span", { class: "quiet last" },
              `peak ${words[measure](most)} in ${kept.samples.length} samples, one a second`),
          ]),
          drawChart(h, measure, (sample) => sample[measure]),
        ]);
      })),
      h("div", { class: "panes halves" }, [
        drawTable(h, "prefabs", "Prefab", "with nested instances, edits and spare room"),
        drawTable(h, "types", "Type", "the live components alone"),
      ]),
    ]);
  },
});
