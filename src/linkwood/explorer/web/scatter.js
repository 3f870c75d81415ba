// The points and their spanning tree. Edges between two clusters are dashed.

import { Camera } from "cutter/camera.js";
import { ACCENT, GREY, INK, colourOf } from "cutter/colours.js";
import { byId } from "cutter/dom.js";
import { beyond, inside, paintDots, scatterPixels } from "cutter/dots.js";
import { listen } from "cutter/gestures.js";
import { clamp, tickText, ticks } from "cutter/numbers.js";
import { data, nameOf } from "cutter/payload.js";
import { movePoint } from "cutter/recompute.js";
import { emphasised, markedRows, remembered, select, state, watch } from "cutter/store.js";
import { Surface } from "cutter/surface.js";

/** Up to this many points and edges in view are drawn as smooth shapes, and more as pixels. */
const SHAPES = 3000;
const NAMES = 60;
const NO_EDGES = new Int32Array();
const movable = data.live && data.plane.movable;

const surface = new Surface(byId("scatter"));
const everything = () => new Camera(state.points, state.tree.order, movable ? 0.15 : 0.04);
let whole = everything();
let camera = whole;
let frame, scene;

/** What is in view, and where. This doesn't depend on the cut. */
const layOut = remembered((camera, points, edges, columns, rows) => {
  const places = camera.project(frame, points, surface.ratio);
  const visible = [];
  for (let row = 0; row < points.length / 2; row++) {
    if (!beyond(places, row, row, columns, rows)) visible.push(row);
  }
  const links = [];
  for (let i = 0; i < edges.length && visible.length + links.length <= SHAPES; i += 2) {
    if (edges[i] >= 0 && visiblePart(places, edges[i], edges[i + 1]))
      links.push([edges[i], edges[i + 1]]);
  }
  const radius = clamp(Math.sqrt((frame.width * frame.height) / (visible.length + 1)) / 7, 1, 6);
  if (visible.length + links.length <= SHAPES) return { places, visible, links, radius };
  const dots = scatterPixels(places, edges, columns, rows, radius * surface.ratio);
  return { places, visible, dots, radius };
});

const canvasPlace = (x, y) => [frame.left + x / surface.ratio, frame.top + y / surface.ratio];
const placeOf = (row) => canvasPlace(scene.places[2 * row], scene.places[2 * row + 1]);

/** The ends, on the canvas, of the part of an edge that is in view; or null. */
function visiblePart(places, a, b) {
  if (beyond(places, a, b, frame.columns, frame.rows)) return null;
  const [x, y] = [places[2 * a], places[2 * a + 1]];
  const [dx, dy] = [places[2 * b] - x, places[2 * b + 1] - y];
  const shares = inside(x, y, dx, dy, frame.columns, frame.rows);
  return shares[0] < shares[1]
    ? shares.map((share) => canvasPlace(x + share * dx, y + share * dy))
    : null;
}

function draw() {
  const { tree, cut, points, showEdges } = state;
  frame = surface.frame({ left: 60, top: 12, right: 14, bottom: 40 });
  const edges = showEdges ? (tree.edges ?? tree.pairs) : NO_EDGES;
  scene = layOut(camera, points, edges, frame.columns, frame.rows);
  const range = emphasised();
  surface.raster(
    frame,
    (pixels) => scene.dots && paintDots(pixels, scene.dots, cut.labels, tree, range),
  );
  drawAxes();
  surface.within(frame, () => {
    if (!scene.dots) drawShapes(range);
    drawMarked();
    drawNames(range);
  });
}

function drawAxes() {
  const [left, top] = camera.placeAt(frame, frame.left, frame.top);
  const [right, bottom] = camera.placeAt(frame, frame.right, frame.bottom);
  const scale = camera.scale(frame);
  for (const value of ticks(left, right, frame.width / 80)) {
    const x = frame.left + (value - left) * scale;
    surface.rule(x, frame.top, 1, frame.height);
    surface.text(tickText(value), x, frame.bottom + 11, { align: "center", room: 76 });
  }
  for (const value of ticks(bottom, top, frame.height / 80)) {
    const y = frame.bottom - (value - bottom) * scale;
    surface.rule(frame.left, y, frame.width, 1);
    surface.text(tickText(value), frame.left - 6, y, { align: "right", room: 52 });
  }
  const [across, up] = data.plane.titles;
  surface.text(across, frame.left + frame.width / 2, frame.bottom + 28, { align: "center" });
  surface.text(up, 10, frame.top + frame.height / 2, { align: "center", upright: true });
}

const strength = (row, [start, stop]) =>
  state.tree.starts[row] >= start && state.tree.starts[row] < stop ? 1 : 0.2;

const ringRadius = () => Math.max(scene.radius, 2) + 3.5;

function drawShapes(range) {
  const { context } = surface;
  const { labels } = state.cut;
  for (const [a, b] of scene.links) {
    const joined = labels[a] === labels[b];
    const width = joined ? clamp(scene.radius / 3, 1, 2) : 1.2;
    context.globalAlpha = Math.min(strength(a, range), strength(b, range)) * (joined ? 0.65 : 1);
    surface.line(
      joined ? colourOf(labels[a]) : GREY,
      width,
      visiblePart(scene.places, a, b),
      joined ? [] : [4, 4],
    );
  }
  for (const row of scene.visible) {
    context.globalAlpha = strength(row, range);
    context.fillStyle = colourOf(labels[row]);
    context.beginPath();
    context.arc(...placeOf(row), Math.max(scene.radius, 1.8), 0, 2 * Math.PI);
    context.fill();
  }
  context.globalAlpha = 1;
}

/** The marked rows' names, then those of a few rows in view, where there is room. */
function drawNames(range) {
  const marked = markedRows();
  const taken = [];
  for (const row of marked) drawName(row, ringRadius(), ACCENT, taken);
  if (scene.visible.length > NAMES) return;
  taken.push(...scene.visible.map(placeOf).map(([x, y]) => boxAt(x - 5, y - 5, 10, 10)));
  for (const row of scene.visible) {
    surface.context.globalAlpha = strength(row, range);
    if (!marked.includes(row)) drawName(row, scene.radius, INK, taken);
  }
}

const boxAt = (left, top, width, height) => ({
  left,
  top,
  right: left + width,
  bottom: top + height,
});

const overlap = (a, b) =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** Write a row's name at the first corner of its dot where it covers none of the `taken` boxes. */
function drawName(row, radius, colour, taken) {
  const [x, y] = placeOf(row);
  const width = Math.min(surface.context.measureText(nameOf(row)).width, 140);
  const box = [x + radius, x - radius - width]
    .flatMap((left) => [y - radius - 10, y + radius - 1].map((top) => boxAt(left, top, width, 11)))
    .filter(({ left, right }) => left >= frame.left && right <= frame.right)
    .find((corner) => !taken.some((other) => overlap(corner, other)));
  if (!box) return;
  taken.push(boxAt(box.left - 2, box.top, width + 4, 11));
  surface.text(nameOf(row), box.left, box.top + 6, { colour, room: 140, halo: true });
}

function drawMarked() {
  const rows = markedRows();
  const link = rows.length === 2 && visiblePart(scene.places, ...rows);
  if (link) surface.line(ACCENT, 2.5, link);
  for (const row of rows) {
    Object.assign(surface.context, { strokeStyle: ACCENT, lineWidth: 2 });
    surface.context.beginPath();
    surface.context.arc(...placeOf(row), ringRadius(), 0, 2 * Math.PI);
    surface.context.stroke();
  }
}

/** The row under a pixel of the canvas, or −1. */
function rowAt(x, y) {
  const [column, line] = [(x - frame.left) * surface.ratio, (y - frame.top) * surface.ratio];
  let [nearest, reach] = [-1, ((scene.radius + 6) * surface.ratio) ** 2];
  for (const row of scene.visible) {
    const distance =
      (scene.places[2 * row] - column) ** 2 + (scene.places[2 * row + 1] - line) ** 2;
    if (distance <= reach) [nearest, reach] = [row, distance];
  }
  return nearest;
}

let due = false;
function look(newCamera) {
  camera = newCamera;
  if (due) return;
  due = true;
  requestAnimationFrame(() => ((due = false), surface.redraw()));
}

watch(["focus"], () => {
  if (!state.focus) return;
  const close = new Camera(state.points, state.tree.order.subarray(...state.focus), 0.15);
  if (Math.max(...close.extent) > 0) look(close);
  else if (camera !== whole) look(camera.with({ centre: close.centre }));
});
surface.drawOn(["tree", "cut", "span", "selection", "points", "showEdges"], draw);
listen(surface.canvas, {
  zoom: (factor, x, y) => look(camera.zoomed(frame, factor, x, y, whole)),
  pan: (dx, dy) => look(camera.panned(frame, dx, dy)),
  reset: () => look((whole = everything())),
  click(x, y) {
    const row = rowAt(x, y);
    select(row < 0 ? null : { row });
  },
  describe(x, y) {
    const row = rowAt(x, y);
    return row < 0 ? "" : `${nameOf(row)} · cluster ${state.cut.labels[row]}`;
  },
  grab(x, y) {
    const row = movable ? rowAt(x, y) : -1;
    return row >= 0 && ((x, y) => movePoint(row, camera.placeAt(frame, x, y)));
  },
  nudge(dx, dy) {
    const row = state.selection?.row;
    if (!movable || !(row >= 0)) return;
    const step = 10 / camera.scale(frame);
    movePoint(row, [state.points[2 * row] + step * dx, state.points[2 * row + 1] - step * dy]);
  },
});
