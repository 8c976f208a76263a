// Painting the map: which part of the plane is in sight, its grid, and the points.
import { eachPoint } from "./points.js";

const LEAST_GRID_PIXELS = 70;
const MARGIN_PIXELS = 48;
// Hues that are far apart, in three lightnesses that each show on both grounds.
const GOLDEN_ANGLE = 137.508;
const LIGHTNESSES = [0.66, 0.78, 0.5];

/** @type {Map<string, string>} */
const colours = new Map([["", "#8a909c"]]);

/** A prefab keeps the colour that it got when it was first seen. @param {string} prefab */
export function colourOf(prefab) {
  const number = colours.size - 1;
  const colour = colours.get(prefab) ??
    `oklch(${LIGHTNESSES[number % 3]} 0.17 ${(255 + number * GOLDEN_ANGLE) % 360})`;
  colours.set(prefab, colour);
  return colour;
}

/** Places are in the world's units, and pixels count from the canvas's top left. */
export class Camera {
  centre = [0, 0];
  scale = 20; // pixels for a unit
  size = [1, 1];
  upright = 1; // Y points up; Z points down, as it does when seen from above

  /** Pixels for a unit, along each direction of the canvas. */
  get gains() {
    return [this.scale, this.upright === 1 ? -this.scale : this.scale];
  }

  /** The distance between grid lines: 1, 2 or 5 times a power of ten. */
  get step() {
    const least = LEAST_GRID_PIXELS / this.scale, power = 10 ** Math.floor(Math.log10(least));
    return power * ([1, 2, 5].find((times) => times * power >= least) ?? 10);
  }

  /** @param {number[]} place */
  pixelOf(place) {
    return place.map((at, way) => this.size[way] / 2 + (at - this.centre[way]) * this.gains[way]);
  }

  /** @param {number[]} pixel */
  placeOf(pixel) {
    return pixel.map((at, way) => this.centre[way] + (at - this.size[way] / 2) / this.gains[way]);
  }

  /** Pans so that the place is at the pixel. @param {number[]} place @param {number[]} pixel */
  hold(place, pixel) {
    const there = this.placeOf(pixel);
    this.centre = this.centre.map((at, way) => at + place[way] - there[way]);
  }

  /** @param {number} factor */
  zoom(factor, pixel = this.pixelOf(this.centre)) {
    const place = this.placeOf(pixel);
    this.scale = Math.min(1e6, Math.max(1e-36, this.scale * factor));
    this.hold(place, pixel);
  }

  /** False if there is nothing to fit. @param {import("./points.js").Scene} scene */
  fit(scene) {
    let left = Infinity, right = -Infinity, low = Infinity, high = -Infinity;
    eachPoint(scene, (x, y) => {
      left = Math.min(left, x);
      right = Math.max(right, x);
      low = Math.min(low, y);
      high = Math.max(high, y);
    });
    if (left > right) return false;
    const [width, height] = this.size.map((pixels) => Math.max(1, pixels - 2 * MARGIN_PIXELS));
    this.centre = [(left + right) / 2, (low + high) / 2];
    this.scale = Math.min(width / (right - left), height / (high - low), 100);
    return true;
  }
}

/** @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {CSSStyleDeclaration} css */
function paintGrid(pen, camera, css) {
  const { step, size: [width, height] } = camera;
  const corners = [camera.placeOf([0, 0]), camera.placeOf(camera.size)];
  pen.font = `11px ${css.fontFamily}`;
  for (const way of [0, 1]) {
    const first = Math.ceil(Math.min(corners[0][way], corners[1][way]) / step);
    for (let line = 0; line <= camera.size[way] / LEAST_GRID_PIXELS; line++) {
      const value = (first + line) * step;
      const at = Math.round(camera.pixelOf([value, value])[way]);
      const label = `${"xyz"[way && camera.upright]} ${Number(value.toPrecision(12))}`;
      pen.fillStyle = css.color;
      pen.globalAlpha = value ? 0.14 : 0.45;
      if (way) pen.fillRect(0, at, width, 1);
      else pen.fillRect(at, 0, 1, height);
      pen.globalAlpha = 1;
      if (!way) pen.fillText(label, at + 4, height - 5);
      else if (at < height - 20) pen.fillText(label, 4, at - 4);
    }
  }
}

/**
 * @param {HTMLCanvasElement} canvas @param {Camera} camera
 * @param {import("./points.js").Scene} scene
 */
export function paint(canvas, camera, scene) {
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const [width, height] = camera.size;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  paintGrid(pen, camera, getComputedStyle(canvas));

  const [gainX, gainY] = camera.gains, [centreX, centreY] = camera.centre;
  // Only the first point on a pixel is painted, which is also the one that a click picks.
  const taken = new Uint8Array(width * height);
  /** @type {Map<string, number[]>} */
  const pixels = new Map();
  let count = 0;
  eachPoint(scene, (x, y, prefab) => {
    const left = Math.round(width / 2 + (x - centreX) * gainX);
    const top = Math.round(height / 2 + (y - centreY) * gainY);
    if (left < 0 || top < 0 || left >= width || top >= height || taken[top * width + left]) return;
    taken[top * width + left] = 1;
    if (!pixels.get(prefab)?.push(left, top)) pixels.set(prefab, [left, top]);
    count++;
  });
  const radius = count > 5000 ? 1 : count > 500 ? 2 : 3;
  // The rarest come last, so that a swarm does not cover them.
  for (const [prefab, own] of [...pixels].sort((a, b) => b[1].length - a[1].length)) {
    pen.fillStyle = colourOf(prefab);
    for (let at = 0; at < own.length; at += 2)
      pen.fillRect(own[at] - radius, own[at + 1] - radius, 2 * radius, 2 * radius);
  }
}
