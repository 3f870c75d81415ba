// The page's state. Changes are gathered, and each view redraws at most once in a frame.

import { cutTree } from "cutter/cut.js";
import { Hierarchy } from "cutter/hierarchy.js";
import { clamp } from "cutter/numbers.js";
import { data } from "cutter/payload.js";

const FEWEST_LEAVES = 4;
const tree = new Hierarchy(data.tree);

export const state = {
  tree,
  cut: cutTree(tree, data.level),
  /** The positions that the dendrogram shows. */
  span: [0, tree.n],
  /** null, `{row}`, `{merge}`, or `{clusterOf: row}`, which follows that row through new cuts. */
  selection: null,
  /** The positions that the scatter plot was last asked to bring into view. */
  focus: null,
  points: data.plane?.points,
  /** The new places of the rows that were dragged. */
  moved: {},
  view: data.view,
  /** A few far rows would flatten all other merges on a linear axis. */
  logarithmic: data.ceiling === null && tree.tallest(0, tree.n) > 20 * tree.typical,
  showEdges: data.plane?.showEdges,
};

const watchers = [];
const changed = new Set();

/** Call `react` now, and in each frame in which one of the state's `keys` has changed. */
export function watch(keys, react) {
  watchers.push({ keys, react });
  react();
}

export function update(patch) {
  if (!changed.size) requestAnimationFrame(flush);
  Object.assign(state, patch);
  for (const key in patch) changed.add(key);
}

function flush() {
  const due = watchers.filter(({ keys }) => keys.some((key) => changed.has(key)));
  changed.clear();
  for (const { react } of due) react();
}

/** `compute`, run again only when it is given other arguments than last time. */
export function remembered(compute) {
  let last, result;
  return (...given) => {
    if (!last?.every((each, i) => each === given[i])) result = compute(...given);
    last = given;
    return result;
  };
}

export const cutAt = (level) => update({ cut: cutTree(state.tree, level) });

export const select = (selection) => update({ selection });

/** Show `width` leaves from position `start`, as far as the tree allows. */
export function showLeaves(start, width) {
  const { n } = state.tree;
  width = clamp(width, Math.min(n, FEWEST_LEAVES), n);
  start = clamp(start, 0, n - width);
  update({ span: [start, start + width] });
}

/** Bring positions into view in both pictures, with at least `least` leaves. */
export function zoomTo([start, stop], least = 0) {
  const width = Math.max(least, 1.1 * (stop - start));
  showLeaves((start + stop - width) / 2, width);
  update({ focus: [start, stop] });
}

/** The positions of the selected merge or cluster; failing that, those in the dendrogram. */
export function emphasised() {
  const { tree, cut, selection, span } = state;
  if (selection?.merge >= 0) return tree.rangeOf(tree.n + selection.merge);
  if (!(selection?.clusterOf >= 0)) return [Math.floor(span[0]), Math.ceil(span[1])];
  const label = cut.labels[selection.clusterOf];
  return [cut.firsts[label], cut.firsts[label] + cut.sizes[label]];
}

/** The rows to point out: the selected one, or the pair behind the selected merge. */
export function markedRows() {
  const { tree, selection } = state;
  return selection?.row >= 0 ? [selection.row] : (tree.pairOf(selection?.merge) ?? []);
}
