// The objects on the map, as the method `positions` packs them.

const POINT_BYTES = 21;
const HANDLE_AT = 12;
const PREFAB_AT = 20;

/** @typedef {{handle: string, prefab: string, position: number[]}} Point */

/** The points of one reply. */
export class Batch {
  /** @param {{points: string, prefix: string, prefabs: string[]}} reply */
  constructor({ points, prefix, prefabs }) {
    const text = atob(points);
    this.bytes = new DataView(new ArrayBuffer(text.length));
    for (let at = 0; at < text.length; at++) this.bytes.setUint8(at, text.charCodeAt(at));
    this.count = text.length / POINT_BYTES;
    this.prefix = prefix;
    this.prefabs = prefabs;
    Object.freeze(this); // so that Vue does not watch its insides
  }

  /** @param {number} index @param {number} axis */
  along(index, axis) {
    return this.bytes.getFloat32(index * POINT_BYTES + 4 * axis);
  }

  /** @param {number} index */
  prefab(index) {
    return this.prefabs[this.bytes.getUint8(index * POINT_BYTES + PREFAB_AT)];
  }

  /** @param {number} index @returns {Point} */
  point(index) {
    const id = this.bytes.getBigUint64(index * POINT_BYTES + HANDLE_AT);
    return {
      handle: this.prefix + id.toString(16).padStart(16, "0"),
      prefab: this.prefab(index),
      position: [0, 1, 2].map((axis) => this.along(index, axis)),
    };
  }
}

/** @typedef {{batches: readonly Batch[], hidden: string[], upright: number}} Scene */

/**
 * Visits the points that are shown. `y` is along the scene's upright axis.
 * @param {Scene} scene
 * @param {(x: number, y: number, prefab: string, batch: Batch, index: number) => void} visit
 */
export function eachPoint({ batches, hidden, upright }, visit) {
  const unwanted = new Set(hidden);
  for (const batch of batches) {
    for (let index = 0; index < batch.count; index++) {
      const x = batch.along(index, 0), y = batch.along(index, upright);
      const prefab = batch.prefab(index);
      if (Number.isFinite(x + y) && !unwanted.has(prefab)) visit(x, y, prefab, batch, index);
    }
  }
}

/** Nearest first. @param {Scene} scene @param {number[]} place @param {number} reach */
export function pointsNear(scene, [placeX, placeY], reach) {
  /** @type {[number, Batch, number][]} */
  const found = [];
  eachPoint(scene, (x, y, _, batch, index) => {
    const squared = (x - placeX) ** 2 + (y - placeY) ** 2;
    if (squared <= reach ** 2) found.push([squared, batch, index]);
  });
  return found.sort((a, b) => a[0] - b[0]).slice(0, 100).map(([, batch, at]) => batch.point(at));
}

/** @param {readonly Batch[]} batches */
export function countByPrefab(batches) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  eachPoint({ batches, hidden: [], upright: 1 },
    (_x, _y, prefab) => counts.set(prefab, (counts.get(prefab) ?? 0) + 1));
  return counts;
}
