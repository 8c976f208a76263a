// Loads game.wasm and the pack, passes on clicks, and draws. The game itself is game.c.
const PIXELS_PER_UNIT = 16;

/**
 * What game.c exports. A pointer is an offset into `memory`, and a bool is 0 or 1.
 * @typedef {object} Game
 * @property {WebAssembly.Memory} memory
 * @property {() => void} _initialize
 * @property {(pack: number, size: number) => number} start
 * @property {(name: number, x: number, y: number) => number} spawn
 * @property {(seconds: number) => number} step
 * @property {() => number} draw
 * @property {() => number} last_error
 * @property {(size: number) => number} allocate
 * @property {(block: number) => void} release
 */

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const form = /** @type {HTMLFormElement} */ (document.querySelector("form"));
const count = /** @type {HTMLElement} */ (document.querySelector("#count"));
const problem = /** @type {HTMLElement} */ (document.querySelector("#problem"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
addEventListener("error", (event) => { problem.textContent = event.error.message; });

/** @param {string} name */
async function download(name) {
  const response = await fetch(name);
  if (!response.ok) throw new Error(`cannot load ${name}: status ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

/** @type {(matrix: number, color: number, radius: number, points: number, n: number) => void} */
function drawShape(matrix, color, radius, points, pointCount) {
  // A view of the memory lasts only until that grows, so none is kept.
  const m = new Float32Array(game.memory.buffer, matrix, 16);
  const [red, green, blue, alpha] = new Float32Array(game.memory.buffer, color, 4);
  const corners = new Float32Array(game.memory.buffer, points, 2 * pointCount);
  pen.setTransform(PIXELS_PER_UNIT, 0, 0, -PIXELS_PER_UNIT, canvas.width / 2, canvas.height / 2);
  pen.transform(m[0], m[1], m[4], m[5], m[12], m[13]);
  pen.beginPath();
  if (pointCount === 0) pen.arc(0, 0, radius, 0, 2 * Math.PI);
  for (let i = 0; i < corners.length; i += 2) pen.lineTo(corners[i], corners[i + 1]);
  pen.fillStyle = `rgb(${255 * red} ${255 * green} ${255 * blue} / ${alpha})`;
  pen.fill();
}

/** @param {number} succeeded */
function check(succeeded) {
  if (succeeded) return;
  const start = game.last_error(), bytes = new Uint8Array(game.memory.buffer, start);
  throw new Error(new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0))));
}

/** Lends the game a copy. @param {Uint8Array} bytes @param {(copy: number) => number} call */
function callWith(bytes, call) {
  const copy = game.allocate(bytes.length);
  if (!copy) throw new Error("out of memory");
  new Uint8Array(game.memory.buffer).set(bytes, copy);
  const succeeded = call(copy);
  game.release(copy);
  check(succeeded);
}

/** @param {string} name @param {number} x @param {number} y */
function spawn(name, x, y) {
  problem.textContent = "";
  callWith(new TextEncoder().encode(`${name}\0`), (text) => game.spawn(text, x, y));
}

const [code, pack] = await Promise.all([download("game.wasm"), download("game.pfpack")]);
// The C library's snprintf brings these three imports, which the runtime never calls.
const noSuchFile = () => 8;
const { instance } = await WebAssembly.instantiate(code, {
  page: { draw_shape: drawShape },
  wasi_snapshot_preview1: { fd_close: noSuchFile, fd_seek: noSuchFile, fd_write: noSuchFile },
});
const game = /** @type {Game} */ (instance.exports);
game._initialize();
callWith(pack, (bytes) => game.start(bytes, pack.length));
spawn("ships/carrier", 0, 4);

form.addEventListener("submit", (event) => {
  event.preventDefault();
  spawn(form.prefab.value.trim(), 50 * Math.random() - 25, 28 * Math.random() - 14);
});
canvas.addEventListener("click", ({ offsetX, offsetY }) => {
  const unit = PIXELS_PER_UNIT * canvas.clientWidth / canvas.width;
  spawn(form.prefab.value.trim(), (offsetX - canvas.clientWidth / 2) / unit,
    (canvas.clientHeight / 2 - offsetY) / unit);
});

/** @param {number} before @param {number} now In milliseconds. */
function frame(before, now) {
  check(game.step(Math.min((now - before) / 1000, 0.05)));
  pen.reset();
  count.textContent = `${game.draw()} objects`;
  requestAnimationFrame((next) => frame(now, next));
}
frame(0, 0);
