// The table under the dendrogram: one column of cells for each leaf.

import { leafAxis, margins, shown } from "cutter/axes.js";
import { ACCENT, INK, pixel } from "cutter/colours.js";
import { byId } from "cutter/dom.js";
import { listen } from "cutter/gestures.js";
import { clamp, short } from "cutter/numbers.js";
import { data, nameOf } from "cutter/payload.js";
import { emphasised, markedRows, remembered, select, state } from "cutter/store.js";
import { Surface } from "cutter/surface.js";

/** Cells run from 0 to TOP; a missing one is TOP + 1. */
const TOP = 254;
/** A pixel that covers many leaves shows the mean of at most this many, evenly spaced. */
const SAMPLES = 16;

const { cells, features, stops, low, high, title } = data.heatmap;
const printed = features ? Number : shown;
const incomplete = cells.includes(TOP + 1);
const depth = cells.length / state.tree.n;
const SCALE = Uint32Array.from({ length: TOP + 2 }, (_, cell) => {
  const place = (cell / TOP) * (stops.length - 1);
  const stop = Math.min(Math.floor(place), stops.length - 2);
  return cell > TOP
    ? pixel(data.colours.missing)
    : pixel(stops[stop], stops[stop + 1], place - stop);
});

const surface = new Surface(byId("heatmap"));
const leaves = leafAxis(() => frame);
let frame;

/** The feature on each line. Distances have none: their lines are the leaves in view. */
const linesOf = remembered((tree, span) =>
  features
    ? Int32Array.from(features.keys())
    : tree.order.subarray(Math.floor(span[0]), Math.ceil(span[1])),
);
const lineName = (line) => (features ? features[line] : nameOf(line));

const picture = remembered((tree, [start, stop], columns, rows) => {
  const lines = linesOf(tree, state.span);
  const pixels = new Uint32Array(columns * rows);
  const [sums, counts] = [new Uint32Array(depth), new Uint32Array(depth)];
  const each = (stop - start) / columns;
  const samples = clamp(Math.round(each), 1, SAMPLES);
  for (let column = 0; column < columns; column++) {
    sums.fill(0);
    counts.fill(0);
    for (let sample = 0; sample < samples; sample++) {
      const first =
        depth * tree.order[Math.floor(start + each * (column + (sample + 0.5) / samples))];
      for (let line = 0; line < depth; line++) {
        if (cells[first + line] > TOP) continue;
        sums[line] += cells[first + line];
        counts[line]++;
      }
    }
    for (let y = 0; y < rows; y++) {
      const line = lines[Math.floor(((y + 0.5) / rows) * lines.length)];
      pixels[y * columns + column] =
        SCALE[counts[line] ? Math.round(sums[line] / counts[line]) : TOP + 1];
    }
  }
  return pixels;
});

function draw() {
  const { tree, span } = state;
  frame = surface.frame({ ...margins(surface.width), top: 8, bottom: 34 });
  surface.raster(frame, (pixels) => pixels.set(picture(tree, span, frame.columns, frame.rows)));
  const lines = linesOf(tree, span);
  const pitch = frame.height / lines.length;
  for (let i = 0; pitch >= 10 && i < lines.length; i++) {
    const look = { align: "right", colour: INK, room: frame.left - 12 };
    surface.text(lineName(lines[i]), frame.left - 6, frame.top + (i + 0.5) * pitch, look);
  }
  surface.within(frame, drawClusters);
  drawLegend();
}

/** Gaps beside the clusters that are wide enough, and a veil over what isn't selected. */
function drawClusters() {
  const { tree, cut, span } = state;
  const xOf = (position) => clamp(leaves.xOf(position), 0, surface.width);
  const least = 8 / leaves.pitch();
  for (let label = 0; label < cut.k; label++) {
    if (cut.sizes[label] < least) continue;
    for (const end of [cut.firsts[label], cut.firsts[label] + cut.sizes[label]]) {
      if (end > span[0] && end < span[1])
        surface.box("#fff", Math.round(xOf(end)) - 1, frame.top, 2, frame.height);
    }
  }
  const [left, right] = emphasised().map(xOf);
  surface.box("#fffb", 0, frame.top, left, frame.height);
  surface.box("#fffb", right, frame.top, surface.width, frame.height);
  for (const row of markedRows()) {
    const [from, to] = [xOf(tree.starts[row]), xOf(tree.starts[row] + 1)];
    Object.assign(surface.context, { strokeStyle: ACCENT, lineWidth: 1.5 });
    surface.context.strokeRect(from, frame.top + 1, to - from, frame.height - 2);
  }
}

function drawLegend() {
  const width = Math.min(120, frame.width / 4);
  const [left, y] = [frame.right - width - 44, frame.bottom + 18];
  const gradient = surface.context.createLinearGradient(left, 0, left + width, 0);
  stops.forEach((stop, i) => gradient.addColorStop(i / (stops.length - 1), stop));
  surface.box(gradient, left, y - 4, width, 8);
  surface.text(short(printed(low), 3), left - 5, y, { align: "right" });
  surface.text(short(printed(high), 3), left + width + 5, y);
  if (incomplete) surface.box(data.colours.missing, frame.left, y - 4, 8, 8);
  const caption = incomplete ? `${features ? "No z-score" : "No edge"} · ${title}` : title;
  const indent = incomplete ? 12 : 0;
  surface.text(caption, frame.left + indent, y, { room: left - frame.left - indent - 40 });
}

const within = (x, y) => x >= frame.left && x < frame.right && y >= frame.top && y < frame.bottom;

function describe(x, y) {
  if (!within(x, y)) return "";
  const lines = linesOf(state.tree, state.span);
  const [row, line] = [
    leaves.rowAt(x),
    lines[Math.floor(((y - frame.top) / frame.height) * lines.length)],
  ];
  const cell = cells[row * depth + line];
  const sign = (features && { 0: "≤", [TOP]: "≥" }[cell]) || "≈";
  const value =
    cell > TOP ? "missing" : `${sign} ${short(printed(low + ((high - low) * cell) / TOP), 2)}`;
  return `${nameOf(row)} · ${lineName(line)}: ${value}`;
}

surface.drawOn(["tree", "cut", "span", "selection"], draw);
listen(surface.canvas, {
  ...leaves,
  describe,
  click: (x, y) => select(within(x, y) ? { row: leaves.rowAt(x) } : null),
});
