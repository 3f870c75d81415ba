// The dendrogram's lines. They are traced once for each zoom, and only recoloured for each cut.

import { FAINT, INK, STRONG, pixel } from "cutter/colours.js";
import { clamp } from "cutter/numbers.js";

/** A subtree narrower than this many device pixels is drawn as one line. */
const FINE = 1.5;
const ACROSS = 1;
const DOWN = 2;
const [DARK, PALE] = [pixel(INK), pixel(INK, "#ffffff", 0.75)];

/**
 * The lines in view, in device pixels: each merge's bar, and a drop to each of its children.
 *
 * A line whose ends both lie on earlier lines of its direction is left out, so their number
 * depends on the canvas and not on the tree, even for a chain of a million merges.
 */
export function trace(tree, [start, stop], axis, columns, rows) {
  const { n, children, heights, sizes, starts, across, levels } = tree;
  const pitch = columns / (stop - start);
  const xOf = (node) => Math.floor((across[node] - start) * pitch);
  const yOf = (node) => Math.floor((1 - axis.share(levels[node])) * (rows - 1));
  const covered = new Uint8Array(columns * rows);
  const lines = [];

  function add(direction, left, top, right, bottom, merge, child, solid) {
    if (right < 0 || left >= columns || bottom < 0) return;
    left = Math.max(left, 0);
    top = Math.max(top, 0);
    right = Math.min(right, columns - 1);
    const first = top * columns + left;
    const last = bottom * columns + right;
    if (covered[first] & covered[last] & direction) return;
    const stride = direction === DOWN ? columns : 1;
    for (let at = first; at <= last; at += stride) covered[at] |= direction;
    lines.push({ left, top, right, bottom, merge, child, solid });
  }

  for (let merge = n - 2; merge >= 0; merge--) {
    const node = n + merge;
    if (sizes[merge] * pitch < FINE) continue;
    if (starts[node] >= stop || starts[node] + sizes[merge] <= start) continue;
    const y = yOf(node);
    const real = heights[merge] < Infinity;
    if (real)
      add(ACROSS, xOf(children[2 * merge]), y, xOf(children[2 * merge + 1]), y, merge, -1, false);
    for (let side = 0; side < 2; side++) {
      const child = children[2 * merge + side];
      const solid = child < n || sizes[child - n] * pitch < FINE;
      if (!real && !solid) continue;
      const x = xOf(child);
      const from = real ? y : Math.min(yOf(child), rows - 4);
      const to = solid ? rows - 1 : yOf(child);
      add(DOWN, x, Math.min(from, to), x, Math.max(from, to), merge, child, solid);
    }
  }
  return lines.reverse();
}

/** Colour what lies within a cluster, and each cluster's stem up to pixel row `level`. */
export function paint(pixels, { columns, rows }, lines, { tree, cut, range, level, thickness }) {
  const { n, starts } = tree;
  const before = thickness >> 1;
  const fill = (colour, left, top, right, bottom) => {
    const from = Math.max(left - before, 0);
    const to = Math.min(right - before + thickness, columns);
    const end = Math.min(bottom - before + thickness, rows);
    for (let y = Math.max(top - before, 0); y < end; y++) {
      for (let x = from; x < to; x++) pixels[y * columns + x] = colour;
    }
  };
  for (const { left, top, right, bottom, merge, child, solid } of lines) {
    const node = child < 0 ? n + merge : child;
    const strong =
      !range || (starts[node] >= range[0] && starts[node] + tree.sizeOf(node) <= range[1]);
    const colour = (strong ? STRONG : FAINT)[cut.along[starts[node]] % STRONG.length];
    let turn = bottom + 1;
    const whole = child >= 0 && (child < n || cut.kept[child - n]);
    if (cut.kept[merge] || (whole && tree.heights[merge] === Infinity)) turn = top;
    else if (whole || solid) turn = clamp(level, top + thickness, bottom);
    if (turn > top) fill(strong ? DARK : PALE, left, top, right, turn - 1);
    if (turn <= bottom) fill(colour, left, turn, right, bottom);
  }
}

/** The merge whose bar is nearest to a device pixel and within `reach` of it, or −1. */
export function mergeNear(lines, x, y, reach) {
  let nearest = -1;
  for (const { left, top, right, merge, child } of lines) {
    if (child >= 0) continue;
    const distance = Math.hypot(x - clamp(x, left, right), y - top);
    if (distance <= reach) [nearest, reach] = [merge, distance];
  }
  return nearest;
}
