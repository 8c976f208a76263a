// Small parts that every view uses.

/**
 * @param {Create} h @param {string} label @param {(event: MouseEvent) => unknown} click
 * @param {Record<string, unknown>} [attrs]
 */
export function button(h, label, click, attrs = {}) {
  return h("button", { attrs: { type: "button", ...attrs }, on: { click } }, label);
}

/**
 * A button that looks like a link.
 * @param {Create} h @param {string} label @param {() => unknown} click
 */
export function linkTo(h, label, click) {
  return h("button", { class: "link", attrs: { type: "button" }, on: { click } }, label);
}
