// Many points and edges as pixels. Each pixel remembers what covers it, so a new cut only recolours.

import { FAINT, GREY, STRONG, pixel, shades } from "cutter/colours.js";

const EDGE = shades(0.5);
const [BROKEN, BACKDROP] = [pixel(GREY), pixel("#e2e4e8")];
const DASH = 4;

/**
 * `places` holds each row's device pixel. The result lists the covered pixels and, for each, the
 * row on top and the far end of its edge; a dot is its own far end. `gaps` marks dashes' gaps.
 */
export function scatterPixels(places, edges, columns, rows, radius) {
  const near = new Int32Array(columns * rows).fill(-1);
  const far = new Int32Array(columns * rows);
  const gaps = new Uint8Array(columns * rows);
  for (let edge = 0; edge < edges.length; edge += 2) {
    const a = edges[edge];
    const b = edges[edge + 1];
    if (a < 0 || beyond(places, a, b, columns, rows)) continue;
    const x = places[2 * a];
    const y = places[2 * a + 1];
    const dx = places[2 * b] - x;
    const dy = places[2 * b + 1] - y;
    const steps = Math.max(Math.abs(dx), Math.abs(dy));
    if (steps < 2 * radius) continue;
    const [from, to] = inside(x, y, dx, dy, columns, rows);
    for (let step = Math.ceil(from * steps); step < to * steps; step++) {
      const at =
        Math.floor(y + (dy * step) / steps) * columns + Math.floor(x + (dx * step) / steps);
      near[at] = a;
      far[at] = b;
      gaps[at] = step % (2 * DASH) >= DASH;
    }
  }
  const dots = { near, far, gaps, places, columns, rows, radius };
  const tops = new Int32Array(columns * rows).fill(-1);
  for (let row = 0; row < places.length / 2; row++) stamp(dots, row, tops, row);
  const covered = [];
  for (let at = 0; at < tops.length; at++) {
    if (tops[at] >= 0) near[at] = far[at] = tops[at];
    if (near[at] >= 0) covered.push(at);
  }
  return { ...dots, covered: Int32Array.from(covered) };
}

/** Write `value` into `cells` wherever a row's dot lies. */
function stamp({ places, columns, rows, radius }, row, cells, value) {
  const reach = Math.floor(radius);
  const x = Math.floor(places[2 * row]);
  const y = Math.floor(places[2 * row + 1]);
  if (x < reach || y < reach || x >= columns - reach || y >= rows - reach) return;
  for (let dy = -reach; dy <= reach; dy++) {
    for (let dx = -reach; dx <= reach; dx++) {
      if (dx * dx + dy * dy <= radius * radius) cells[(y + dy) * columns + x + dx] = value;
    }
  }
}

/** Whether an edge has both ends beyond one side of the canvas. */
export function beyond(places, a, b, columns, rows) {
  return (
    Math.max(places[2 * a], places[2 * b]) < 0 ||
    Math.min(places[2 * a], places[2 * b]) > columns ||
    Math.max(places[2 * a + 1], places[2 * b + 1]) < 0 ||
    Math.min(places[2 * a + 1], places[2 * b + 1]) > rows
  );
}

/** The shares of the way from (x, y) along (dx, dy) between which it lies on the canvas. */
export function inside(x, y, dx, dy, columns, rows) {
  const [left, right] = [(0.5 - x) / dx, (columns - 0.5 - x) / dx];
  const [top, bottom] = [(0.5 - y) / dy, (rows - 0.5 - y) / dy];
  return [
    Math.max(0, Math.min(left, right), Math.min(top, bottom)),
    Math.min(1, Math.max(left, right), Math.max(top, bottom)),
  ];
}

/** Colour the pixels by `labels`. Rows whose position is outside the range fade, and lie behind. */
export function paintDots(pixels, dots, labels, { order, starts }, [start, stop]) {
  const { covered, near, far, gaps } = dots;
  for (let i = 0; i < covered.length; i++) {
    const at = covered[i];
    const row = near[at];
    const shade = labels[row] % STRONG.length;
    const strong = starts[row] >= start && starts[row] < stop;
    if (far[at] === row) pixels[at] = strong ? STRONG[shade] : FAINT[shade];
    else if (labels[far[at]] === labels[row]) pixels[at] = strong ? EDGE[shade] : BACKDROP;
    else if (!gaps[at]) pixels[at] = strong ? BROKEN : BACKDROP;
  }
  if (stop - start === order.length) return;
  for (const row of order.subarray(start, stop)) {
    stamp(dots, row, pixels, STRONG[labels[row] % STRONG.length]);
  }
}
