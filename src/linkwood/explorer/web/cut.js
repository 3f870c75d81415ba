// Flat clusters from a tree, by the rules of `Tree.cut`.

import { clamp, roundBetween } from "cutter/numbers.js";

/**
 * Cut at `{k}` or `{height}`. Every cluster is a run of positions between two undone merges, so
 * this takes one pass over the positions and one over the rows.
 */
export function cutTree(tree, level) {
  const { n, seams, starts, tops } = tree;
  const byCount = "k" in level;
  if (byCount) level = { k: clamp(level.k, tree.fewest, n) };
  const kept = new Uint8Array(n - 1);
  if (byCount) kept.fill(1, 0, n - level.k);
  else for (let m = 0; m < n - 1; m++) kept[m] = tops[m] <= level.height && tops[m] < Infinity;

  const along = new Int32Array(n);
  let k = 1;
  for (let position = 1; position < n; position++) {
    k += 1 - kept[seams[position]];
    along[position] = k - 1;
  }
  const numbers = new Int32Array(k).fill(-1);
  const labels = new Int32Array(n);
  for (let row = 0, next = 0; row < n; row++) {
    const run = along[starts[row]];
    if (numbers[run] < 0) numbers[run] = next++;
    labels[row] = numbers[run];
  }
  const firsts = new Int32Array(k);
  const sizes = new Int32Array(k);
  for (let position = 0; position < n; position++) {
    const label = (along[position] = numbers[along[position]]);
    if (sizes[label]++ === 0) firsts[label] = position;
  }
  const height = byCount ? heightBetween(tree, k) : level.height;
  // `labels` goes by row, `along` by position, `firsts` and `sizes` by label.
  return { level, k, height, kept, labels, along, firsts, sizes };
}

/** Where to draw the line for `k` clusters: over the merges that stay, under the next one. */
function heightBetween({ n, tops }, k) {
  let below = 0;
  for (let m = 0; m < n - k; m++) if (tops[m] < Infinity) below = Math.max(below, tops[m]);
  const above = k > 1 && tops[n - k] < Infinity ? tops[n - k] : 1.08 * below;
  const margin = (above - below) / 4;
  return roundBetween(below + margin, above - margin);
}

/** What `Tree.cut` would warn of, or "". */
export function caveat({ n, heights, pieces }, { level, k }) {
  if (!("k" in level) || k === n) return "";
  if (heights[n - k - 1] === Infinity)
    return `The nearest of ${pieces} separate pieces were joined.`;
  if (k > 1 && heights[n - k - 1] === heights[n - k]) {
    return "A tie decided this cut; another order of the rows may cut otherwise.";
  }
  return "";
}
