// A list of any length, of which only the rows in sight are drawn.

/** As .list-row in shell.css. */
export const ROW_HEIGHT = 22;
const SPARE_ROWS = 4;
// Browsers cut off an element that is much taller. A longer list scrolls in bigger steps.
const MOST_PIXELS = 8_000_000;

/**
 * `row(index)` draws one row, with a key and the class "list-row". The row at `current` is brought
 * into sight when that changes. The event "range" gives the first row drawn, and the one after the
 * last. A role, a label, a tabindex and `nativeOn` go to the element that scrolls.
 */
export const List = Vue.extend({
  props: {
    count: { type: Number, required: true },
    row: { type: Function, required: true },
    current: { type: Number, default: -1 },
  },
  data: () => ({ top: 0, height: 0 }),
  computed: {
    /** Pixels of rows for each pixel that is scrolled. @returns {number} */
    gearing() {
      return Math.max(1, (this.count * ROW_HEIGHT - this.height) / (MOST_PIXELS - this.height));
    },
    /** @returns {number} */
    first() {
      const first = Math.floor((this.top * this.gearing) / ROW_HEIGHT) - SPARE_ROWS;
      return Math.max(0, Math.min(first, this.count - this.room));
    },
    /** @returns {number} */
    room() {
      return Math.ceil(this.height / ROW_HEIGHT) + 2 * SPARE_ROWS;
    },
  },
  mounted() {
    const observer = new ResizeObserver(() => (this.height = this.$el.clientHeight));
    observer.observe(this.$el);
    this.$once("hook:destroyed", () => observer.disconnect());
    this.height = this.$el.clientHeight;
    this.$watch(() => [this.first, Math.min(this.count, this.first + this.room)],
      (range) => this.$emit("range", ...range), { immediate: true });
    this.$watch("current", () => this.$nextTick(() => this.show(this.current)),
      { immediate: true });
  },
  methods: {
    /** Scrolls no further than it takes to see the row. @param {number} index */
    show(index) {
      const top = this.top * this.gearing;
      const start = index * ROW_HEIGHT;
      const wanted = Math.min(start, Math.max(top, start + ROW_HEIGHT - this.height));
      if (index >= 0) this.shift((wanted - top) / ROW_HEIGHT);
    },
    /**
     * It takes effect along with a new count, so rows that stay keep their elements.
     * @param {number} rows
     */
    shift(rows) {
      if (!rows) return;
      const top = (this.top = Math.max(0, this.top + (rows * ROW_HEIGHT) / this.gearing));
      this.$nextTick(() => {
        this.$el.scrollTop = top;
        this.top = this.$el.scrollTop;
      });
    },
  },
  /** @returns {Drawn} */
  render(h) {
    const length = Math.min(this.room, this.count - this.first);
    const offset = this.first * ROW_HEIGHT - this.top * (this.gearing - 1);
    const height = Math.min(this.count * ROW_HEIGHT, MOST_PIXELS);
    const scroll = () => (this.top = this.$el.scrollTop);
    return h("div", { class: "list", on: { scroll } }, [
      h("div", { attrs: { role: "none" }, style: { height: `${height}px` } }, [
        h("div", { attrs: { role: "none" }, style: { translate: `0 ${offset}px` } },
          Array.from({ length }, (_, index) => this.row(this.first + index))),
      ]),
    ]);
  },
});

/**
 * The row that a key leads to, or -1 if it is no key for moving through a list.
 * @param {KeyboardEvent} event on the List @param {number} current @param {number} count
 */
export function rowAfterKey(event, current, count) {
  const list = /** @type {HTMLElement} */ (event.currentTarget);
  const page = Math.max(1, Math.floor(list.clientHeight / ROW_HEIGHT) - 1);
  const step = new Map([
    ["ArrowUp", -1], ["ArrowDown", 1], ["PageUp", -page], ["PageDown", page],
    ["Home", -Infinity], ["End", Infinity],
  ]).get(event.key);
  return step ? Math.min(count - 1, Math.max(0, current + step)) : -1;
}
