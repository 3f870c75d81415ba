// The side panel: the clusters of the cut, or the selected cluster, merge or row.

import { shown } from "cutter/axes.js";
import { colourOf } from "cutter/colours.js";
import { button, byId, element, swatch } from "cutter/dom.js";
import { clusterEntry, entry, pagedList, rowEntry } from "cutter/lists.js";
import { count, short } from "cutter/numbers.js";
import { nameOf } from "cutter/payload.js";
import { emphasised, select, state, watch, zoomTo } from "cutter/store.js";

const PAGE = 30;
const MEANINGS = {
  single: "the least distance between the two sides",
  complete: "the greatest distance between the two sides",
  average: "the mean distance between the two sides",
  weighted: "the mean of the distances that their parts had",
  ward: "√(2 × the rise in the sum of squares)",
  centroid: "the distance between their centroids",
  median: "the distance between their midpoints",
};

const panel = byId("details");
const paragraph = (text) => element("p", {}, text);
const section = (title, ...entries) => [
  element("h3", {}, title),
  element("div", { className: "list" }, ...entries),
];
const heightOf = (merge) => short(shown(state.tree.heights[merge]), 6);

function heading(range, ...title) {
  return [
    element(
      "nav",
      {},
      button("quiet", () => select(null), "← All clusters"),
      button("quiet", () => zoomTo(range, 12), "Zoom to it"),
    ),
    element("h2", {}, ...title),
  ];
}

function mergeEntry(merge) {
  const { heights, sizes } = state.tree;
  const note = heights[merge] < Infinity ? `at ${heightOf(merge)}` : "in pieces";
  return entry(
    () => select({ merge }),
    element("span", { className: "fork" }),
    count(sizes[merge], "row"),
    note,
  );
}

const nodeEntry = (node) =>
  node < state.tree.n ? rowEntry(node) : mergeEntry(node - state.tree.n);

function parentOf(node) {
  const parent = state.tree.parents[node];
  return parent < 0 ? [] : section("Merges into", nodeEntry(parent));
}

/** Labels from the largest cluster down, by a counting sort, as this runs in each frame of a drag. */
function largestFirst({ k, sizes }) {
  const places = new Int32Array(state.tree.n + 2);
  for (let label = 0; label < k; label++) places[sizes[label] - 1]++;
  for (let size = places.length - 2; size >= 0; size--) places[size] += places[size + 1];
  const labels = new Int32Array(k);
  for (let label = 0; label < k; label++) labels[places[sizes[label]]++] = label;
  return labels;
}

function overview() {
  const { tree, cut } = state;
  const labels = largestFirst(cut);
  const next = cut.kept.indexOf(0);
  return [
    element("h2", {}, count(cut.k, "cluster")),
    paragraph("Click a cluster for its members, or a merge for the pair behind it."),
    pagedList(cut.k, PAGE, (i) => clusterEntry(labels[i])),
    ...(tree.heights[next] < Infinity ? section("Next merge", mergeEntry(next)) : []),
  ];
}

function clusterDetails(row) {
  const { tree, cut } = state;
  const label = cut.labels[row];
  const range = emphasised();
  let root = row;
  while (cut.kept[tree.parents[root] - tree.n]) root = tree.parents[root];
  const share = short((100 * cut.sizes[label]) / tree.n, 3);
  return [
    ...heading(range, swatch(colourOf(label)), `Cluster ${label}`),
    paragraph(`${count(cut.sizes[label], "row")}, ${share}% of all.`),
    ...(root < tree.n ? [] : section("Its last merge", nodeEntry(root))),
    ...parentOf(root),
    element("h3", {}, "Members"),
    pagedList(cut.sizes[label], PAGE, (i) => rowEntry(tree.order[range[0] + i])),
  ];
}

function mergeDetails(merge) {
  const { tree } = state;
  const real = tree.heights[merge] < Infinity;
  const pair = tree.pairOf(merge);
  const meaning =
    tree.constrained || !MEANINGS[tree.method] ? "." : `; the height is ${MEANINGS[tree.method]}.`;
  const pairTitle = tree.method === "complete" && tree.lengths ? "Farthest pair" : "Nearest pair";
  const length = pair && short(shown((tree.lengths ?? tree.heights)[merge]), 6);
  return [
    ...heading(
      tree.rangeOf(tree.n + merge),
      real ? `Merge at ${heightOf(merge)}` : "Separate pieces",
    ),
    paragraph(
      real
        ? `It joins ${count(tree.sizes[merge], "row")}${meaning}`
        : "No edge connects the two sides.",
    ),
    ...(pair ? section(`${pairTitle}: ${length}`, ...pair.map(rowEntry)) : []),
    ...section(
      "The two sides",
      ...Array.from(tree.children.subarray(2 * merge, 2 * merge + 2), nodeEntry),
    ),
    ...parentOf(tree.n + merge),
  ];
}

function rowDetails(row) {
  const { tree, cut } = state;
  return [
    ...heading(tree.rangeOf(row), nameOf(row)),
    paragraph(`Row ${row}, counting from 0.`),
    ...section("Belongs to", clusterEntry(cut.labels[row])),
    ...parentOf(row),
  ];
}

function content() {
  const { row, merge, clusterOf } = state.selection ?? {};
  if (row >= 0) return rowDetails(row);
  if (merge >= 0) return mergeDetails(merge);
  return clusterOf >= 0 ? clusterDetails(clusterOf) : overview();
}

watch(["cut", "selection"], () => {
  const focused = panel.contains(document.activeElement);
  panel.replaceChildren(...content());
  if (focused) panel.focus({ preventScroll: true });
});
watch(["selection"], () => (panel.scrollTop = 0));
