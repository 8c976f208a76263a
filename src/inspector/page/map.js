// The View: a map of the objects at their global positions, to pan, zoom, pick from and drag in.
import { Details } from "./details.js";
import { Move } from "./move.js";
import { Camera, colourOf, paint } from "./plot.js";
import { Batch, countByPrefab, pointsNear } from "./points.js";
import { scan } from "./scan.js";
import { call, Refusal, repeat } from "./service.js";
import { session } from "./session.js";
import { button } from "./widgets.js";

const SWEEP_MILLISECONDS = 40;
const MARK_MILLISECONDS = 100;
const REACH_PIXELS = 10;
const SLIP_PIXELS = 3; // a press that moves no further is a click
const PAN_PIXELS = 40;
const ZOOM = 1.4;
const ARROWS = new Map([
  ["ArrowLeft", [-1, 0]], ["ArrowRight", [1, 0]], ["ArrowUp", [0, -1]], ["ArrowDown", [0, 1]],
]);
const HINT = "Click to pick, again for what lies below. Drag the picked object to move it.";
const KEY_HINT = "Arrows pan, + and − zoom, F fits, Enter picks near the cross, " +
  "Shift+arrows move the picked object, C centres it.";

/** What outlasts a visit to the view. */
const kept = Vue.observable({
  camera: new Camera(),
  fitted: false,
  roots: false,
  /** The prefabs that are not shown. @type {string[]} */
  hidden: [],
});
const { camera } = kept;

/** @param {MouseEvent} event */
const pixelOf = (event) => [event.offsetX, event.offsetY];
/** @param {number[]} a @param {number[]} b */
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
/** @param {number[]} position */
const flat = (position) => [Number(position[0]), Number(position[camera.upright])];

export const WorldMap = Vue.extend({
  data: () => ({
    batches: /** @type {readonly Batch[]} */ (Object.freeze([])),
    swept: false,
    /** The selected object's global position. */
    mark: /** @type {{handle: string, position: number[]} | null} */ (null),
    /** `grip` is from the pointer to the mark, if the press began on that. */
    press: /** @type {{pixel: number[], place: number[], grip?: number[]} | null} */ (null),
    dragging: false,
    move: /** @type {Move | null} */ (null),
    painting: 0,
  }),
  computed: {
    /** @returns {import("./points.js").Scene} */
    scene() {
      return { batches: this.batches, hidden: kept.hidden, upright: camera.upright };
    },
    /** @returns {[string, number][]} */
    legend() {
      return [...countByPrefab(this.batches)].sort((a, b) => a[0].localeCompare(b[0]));
    },
    /** @returns {number[] | null} */
    marked() {
      return this.mark?.handle === session.object ? flat(this.mark.position) : null;
    },
  },
  mounted() {
    const canvas = /** @type {HTMLCanvasElement} */ (this.$refs.canvas);
    const measure = () => (camera.size = [canvas.clientWidth, canvas.clientHeight]);
    const observer = new ResizeObserver(measure);
    const scheme = matchMedia("(prefers-color-scheme: dark)");
    const sweeps = repeat(SWEEP_MILLISECONDS, this.sweep);
    const marks = repeat(MARK_MILLISECONDS, this.follow);
    measure();
    observer.observe(canvas);
    scheme.onchange = measure;
    this.$watch(() => [session.object, session.edits], marks.now);
    this.$watch(() => [this.scene, camera.centre, camera.scale, camera.size], () => {
      this.painting ||= requestAnimationFrame(() => {
        this.painting = 0;
        paint(canvas, camera, this.scene);
      });
    }, { immediate: true });
    this.$once("hook:destroyed", () => {
      this.endMove(true);
      sweeps.stop();
      marks.stop();
      observer.disconnect();
      scheme.onchange = null;
    });
  },
  methods: {
    /** The first picture is shown as it comes, and each later one when it is whole. */
    async sweep() {
      const { roots } = kept;
      const batches = [];
      for await (const reply of scan(this, "positions", [], { roots })) {
        if (roots !== kept.roots) return;
        batches.push(new Batch(reply));
        if (reply.cursor && (this.swept || batches.length % 16 !== 1)) continue;
        this.batches = Object.freeze([...batches]);
        if (!kept.fitted) kept.fitted = camera.fit(this.scene) && !reply.cursor;
      }
      this.swept = true;
    },
    async follow() {
      const handle = session.object;
      try {
        const position = handle && (await call("global_transform", handle)).position;
        if (!this.move) this.mark = position ? { handle, position } : null;
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        this.mark = null;
      }
    },
    /** Picking again goes on to the next in reach. @param {number[]} place */
    pick(place, reach = REACH_PIXELS) {
      const near = pointsNear(this.scene, place, reach / camera.scale);
      const after = near.findIndex(({ handle }) => handle === session.object) + 1;
      this.mark = near[after % near.length] ?? null;
      session.object = this.mark?.handle ?? "";
    },
    /** @param {number[]} place */
    moveTo([x, y]) {
      if (!this.mark) return;
      const position = camera.upright === 1 ? [x, y, null] : [x, null, y];
      this.move ??= new Move(this.mark.handle);
      this.move.to(position);
      this.mark.position = this.mark.position.map((now, axis) => position[axis] ?? now);
    },
    /** @param {boolean} keep */
    endMove(keep) {
      this.move?.end(keep);
      this.move = this.press = null;
      this.dragging = false;
    },
    /** @param {PointerEvent} event */
    takePress(event) {
      /** @type {Element} */ (event.target).setPointerCapture(event.pointerId);
      const pixel = pixelOf(event), place = camera.placeOf(pixel);
      const onMark = this.marked && distance(camera.pixelOf(this.marked), pixel) <= REACH_PIXELS;
      const grip = onMark && !event.button && this.marked?.map((at, way) => at - place[way]);
      this.press = { pixel, place, grip: grip || undefined };
    },
    /** @param {PointerEvent} event */
    takeDrag(event) {
      const pixel = pixelOf(event);
      if (!this.press || (!this.dragging && distance(pixel, this.press.pixel) <= SLIP_PIXELS))
        return;
      const { place, grip } = this.press;
      this.dragging = kept.fitted = true;
      if (grip) this.moveTo(camera.placeOf(pixel).map((at, way) => at + grip[way]));
      else camera.hold(place, pixel);
    },
    /** @param {PointerEvent} event */
    takeRelease(event) {
      if (this.press && !this.dragging && !event.button) this.pick(this.press.place);
      this.endMove(true);
    },
    /** @param {WheelEvent} event */
    takeWheel(event) {
      event.preventDefault();
      kept.fitted = true;
      camera.zoom(ZOOM ** (-event.deltaY / 100), pixelOf(event));
    },
    /** @param {KeyboardEvent} event */
    takeKey(event) {
      const arrow = ARROWS.get(event.key), key = event.key.toLowerCase();
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (arrow && event.shiftKey) {
        const steps = camera.gains.map((gain, way) => Math.sign(gain) * arrow[way] / 10);
        if (this.marked) this.moveTo(this.marked.map((at, way) => at + steps[way] * camera.step));
      } else if (arrow) {
        camera.centre = camera.placeOf(camera.size.map((all, way) =>
          all / 2 + arrow[way] * PAN_PIXELS));
      } else if (key === "+" || key === "=") camera.zoom(ZOOM);
      else if (key === "-") camera.zoom(1 / ZOOM);
      else if (key === "f") camera.fit(this.scene);
      else if (key === "c") camera.centre = this.marked ?? camera.centre;
      else if (key === "enter") this.pick(camera.centre, PAN_PIXELS);
      else if (key === "escape" && this.move) this.endMove(false);
      else if (key === "escape") session.object = "";
      else return;
      kept.fitted = true;
      event.preventDefault();
    },
    /** @param {Create} h @returns {Drawn} */
    drawTools(h) {
      const total = this.legend.reduce((sum, [, count]) => sum + count, 0);
      return h("div", { class: "row tools" }, [
        h("div", { class: "choice", attrs: { role: "group", "aria-label": "Plane" } },
          [1, 2].map((upright) => button(h, `X${"XYZ"[upright]}`, () => {
            camera.upright = upright;
            camera.fit(this.scene);
          }, { "aria-pressed": String(camera.upright === upright) }))),
        button(h, "−", () => camera.zoom(1 / ZOOM), { "aria-label": "Zoom out" }),
        button(h, "+", () => camera.zoom(ZOOM), { "aria-label": "Zoom in" }),
        button(h, "Fit", () => camera.fit(this.scene)),
        h("label", { class: "row", attrs: { title: "Fewer objects are followed faster" } }, [
          h("input", {
            attrs: { type: "checkbox" },
            domProps: { checked: kept.roots },
            on: { change: () => (kept.roots = !kept.roots) },
          }),
          "Roots only",
        ]),
        h("span", { class: "quiet last" }, `${total.toLocaleString()} on the map`),
      ]);
    },
    /** @param {Create} h @returns {Drawn} */
    drawLegend(h) {
      return h("div", { class: "legend", attrs: { role: "group", "aria-label": "Prefabs shown" } },
        this.legend.map(([prefab, count]) => {
          const shown = !kept.hidden.includes(prefab);
          const others = kept.hidden.filter((name) => name !== prefab);
          return h("button", {
            key: `:${prefab}`, // Vue cannot take "__proto__"
            attrs: { type: "button", "aria-pressed": String(shown), title: prefab },
            on: { click: () => (kept.hidden = shown ? [...others, prefab] : others) },
          }, [
            h("i", { style: { background: colourOf(prefab) } }),
            h("bdi", prefab || "no prefab"),
            h("span", { class: "quiet" }, count.toLocaleString()),
          ]);
        }));
    },
  },
  /** @returns {Drawn} */
  render(h) {
    const [left, top] = this.marked ? camera.pixelOf(this.marked) : [];
    const canvas = h("canvas", {
      ref: "canvas",
      class: { dragging: this.dragging },
      attrs: { tabindex: 0, role: "application", "aria-label": "Map", "aria-describedby": "keys" },
      on: {
        pointerdown: this.takePress, pointermove: this.takeDrag, pointerup: this.takeRelease,
        pointercancel: () => this.endMove(false), blur: () => this.endMove(true),
        keydown: this.takeKey, keyup: () => this.press || this.endMove(true),
        wheel: this.takeWheel,
      },
    });
    const empty = this.swept && !this.legend.length &&
      "No active object has a Transform. Spawn one from Prefabs.";
    return h("div", { class: "panes map" }, [
      h("section", { class: "stack" }, [
        this.drawTools(h),
        h("div", { class: "sheet" }, [
          canvas,
          h("div", { class: "cross" }),
          this.marked && h("div", { class: "mark", style: { left: `${left}px`, top: `${top}px` } }),
          h("p", { class: "hint pointer" }, empty || HINT),
          h("p", { class: "hint keys", attrs: { id: "keys" } }, KEY_HINT),
        ]),
        this.drawLegend(h),
      ]),
      h(Details),
    ]);
  },
});
