// The dendrogram: its branches, a band of cluster colours, and the leaves' names where they fit.

import { heightAxis, leafAxis, margins, shown } from "cutter/axes.js";
import { mergeNear, paint, trace } from "cutter/branches.js";
import { ACCENT, INK, colourOf } from "cutter/colours.js";
import { passClicks, placeCutLine } from "cutter/cutline.js";
import { byId } from "cutter/dom.js";
import { listen } from "cutter/gestures.js";
import { clamp, count, short, tickText } from "cutter/numbers.js";
import { data, nameOf } from "cutter/payload.js";
import { emphasised, markedRows, remembered, select, state } from "cutter/store.js";
import { Surface } from "cutter/surface.js";

const BAND = 10;
const NAME_PITCH = 11;

const surface = new Surface(byId("dendrogram"));
const traced = remembered(trace);
const leaves = leafAxis(() => frame);
let frame, lines, axis;

const yOf = (height) => frame.bottom - axis.share(height) * frame.height;

function draw() {
  const { tree, cut, span, selection, logarithmic } = state;
  const sides = margins(surface.width);
  frame = surface.frame({ ...sides, top: 0, bottom: 0 });
  const names = leaves.pitch() >= NAME_PITCH ? visibleNames() : [];
  const widest = Math.max(0, ...names.map(([name]) => surface.context.measureText(name).width));
  const upright = widest > leaves.pitch() - 6;
  const room = upright ? Math.min(Math.ceil(widest), Math.round(surface.height / 3)) : 11;
  frame = surface.frame({ ...sides, top: 12, bottom: BAND + 8 + (names.length ? room + 6 : 0) });
  axis = heightAxis(tree, span, logarithmic);
  lines = traced(tree, span, axis, frame.columns, frame.rows);

  const style = {
    tree,
    cut,
    range: selection && !("row" in selection) ? emphasised() : null,
    level: surface.device(yOf(cut.height) - frame.top),
    thickness: Math.max(1, surface.device(leaves.pitch() >= 7 ? 2 : 1)),
  };
  surface.raster(frame, (pixels) => paint(pixels, frame, lines, style));
  drawHeights();
  drawBand();
  const marked = markedRows();
  for (const [name, position] of names) {
    const colour = marked.includes(tree.order[position]) ? ACCENT : INK;
    const look = upright ? { upright, room, align: "right" } : { align: "center" };
    const y = frame.bottom + BAND + (upright ? 8 : 14);
    surface.text(name, leaves.xOf(position + 0.5), y, { colour, ...look });
  }
  surface.within({ ...frame, height: frame.height + BAND + 4 }, drawSelection);
  placeCutLine(frame, axis);
  const [first, last] = span.map(Math.round);
  const all = count(tree.n, "row");
  byId("extent").textContent = last - first < tree.n ? `${short(last - first, 15)} of ${all}` : "";
}

function visibleNames() {
  const { tree, span } = state;
  const first = Math.round(span[0]);
  const rows = tree.order.subarray(first, Math.round(span[1]));
  return Array.from(rows, (row, i) => [nameOf(row), first + i]);
}

function drawHeights() {
  let lowest = Infinity;
  for (const height of axis.ticks(Math.ceil(frame.height / 50)).sort((a, b) => a - b)) {
    if (yOf(height) > lowest - 14 || yOf(height) < frame.top) continue;
    lowest = yOf(height);
    surface.rule(frame.left, lowest, frame.width, 1);
    surface.text(tickText(shown(height)), frame.left - 6, lowest, {
      align: "right",
      room: frame.left - 18,
    });
  }
  const middle = frame.top + frame.height / 2;
  surface.text(data.heightTitle, 10, middle, {
    align: "center",
    upright: true,
    room: frame.height,
  });
}

/** One box for each run of pixel columns that show the same cluster. */
function drawBand() {
  const { cut, span } = state;
  const labelAt = (column) =>
    cut.along[Math.floor(span[0] + ((column + 0.5) / frame.columns) * (span[1] - span[0]))];
  for (let column = 1, first = 0; column <= frame.columns; column++) {
    if (column < frame.columns && labelAt(column) === labelAt(first)) continue;
    const [left, width] = [first / surface.ratio, (column - first) / surface.ratio];
    const gap = width > 6 ? 1 : 0;
    surface.box(colourOf(labelAt(first)), frame.left + left, frame.bottom + 3, width - gap, BAND);
    first = column;
  }
}

function drawSelection() {
  const { tree, selection } = state;
  const xOf = (node) => clamp(leaves.xOf(tree.across[node]), -10, surface.width + 10);
  if (tree.heights[selection?.merge] < Infinity) {
    const y = yOf(tree.heights[selection.merge]);
    const ends = tree.children.subarray(2 * selection.merge, 2 * selection.merge + 2);
    surface.line(
      ACCENT,
      3,
      Array.from(ends, (child) => [xOf(child), y]),
    );
  }
  for (const row of markedRows()) {
    const marker = [
      [-5, BAND + 3],
      [0, 1],
      [5, BAND + 3],
      [-5, BAND + 3],
    ];
    surface.line(
      "#fff",
      2,
      marker.map(([dx, dy]) => [xOf(row) + dx, frame.bottom + dy]),
    );
    surface.context.fillStyle = ACCENT;
    surface.context.fill();
  }
  if (tree.heights[tree.parents[selection?.row] - tree.n] < Infinity) {
    const top = Math.max(yOf(tree.levels[tree.parents[selection.row]]), 0);
    surface.line(
      ACCENT,
      3,
      [frame.bottom, top].map((y) => [xOf(selection.row), y]),
    );
  }
}

/** What a click would select. Amid crowded branches, that is the cluster. */
function pick(x, y) {
  if (x < frame.left || x > frame.right) return null;
  const row = leaves.rowAt(x);
  if (y > frame.bottom + BAND + 4) return { row };
  if (y > frame.bottom + 2) return { clusterOf: row };
  const [column, line] = [surface.device(x - frame.left), surface.device(y - frame.top)];
  const merge = mergeNear(lines, column, line, surface.device(6));
  const crowded = state.cut.kept[merge] && state.tree.sizes[merge] * leaves.pitch() < 8;
  if (merge >= 0 && !crowded) return { merge };
  return y > yOf(state.cut.height) ? { clusterOf: row } : null;
}

const click = (x, y) => select(pick(x, y));

function describe(x, y) {
  const { tree, cut } = state;
  const { row, merge, clusterOf } = pick(x, y) ?? {};
  if (row >= 0) return nameOf(row);
  if (merge >= 0)
    return `${count(tree.sizes[merge], "row")} merge at ${short(shown(tree.heights[merge]))}`;
  const label = cut.labels[clusterOf];
  return label >= 0 ? `Cluster ${label}: ${count(cut.sizes[label], "row")}` : "";
}

surface.drawOn(["tree", "cut", "span", "selection", "logarithmic", "view"], draw);
listen(surface.canvas, { ...leaves, describe, click });
passClicks(click);
