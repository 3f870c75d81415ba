// Asks Python for a new tree. One request is under way at a time, and the newest wish goes next.

import { cutTree } from "cutter/cut.js";
import { announce } from "cutter/dom.js";
import { Hierarchy } from "cutter/hierarchy.js";
import { data, unpack } from "cutter/payload.js";
import { state, update } from "cutter/store.js";

/** The newest request, and the one that made the tree on show. */
let wish = { method: state.tree.method, moved: {} };
let granted = wish;
let busy = false;
let underWay;

/** Python stops working on a request that is withdrawn, so a slow linkage can be left again. */
export function switchMethod(method) {
  underWay?.abort();
  ask({ method });
}

export const movePoint = (row, place) => ask({ moved: { ...wish.moved, [row]: place } });

export const restorePoints = () => ask({ moved: {} });

async function ask(changes) {
  wish = { ...wish, ...changes };
  if (changes.moved) update({ points: pointsWith(wish.moved) });
  if (busy) return;
  document.body.ariaBusy = busy = true;
  try {
    while (granted !== wish) {
      const request = wish;
      underWay = new AbortController();
      try {
        adopt(await fetchTree(request, underWay.signal), request);
        granted = request;
      } catch (error) {
        if (request === wish) throw error;
      }
    }
  } catch (error) {
    wish = granted;
    update({ tree: state.tree, points: pointsWith(wish.moved) });
    announce(error.message, true);
  }
  document.body.ariaBusy = busy = false;
}

async function fetchTree(request, signal) {
  const body = JSON.stringify(request);
  const response = await fetch("tree", { method: "POST", body, signal }).catch(() => {
    throw new Error("Python has stopped, so the tree can't be recomputed. All else still works.");
  });
  if (!response.ok) throw new Error(await response.text());
  return new Hierarchy(unpack(await response.json()));
}

/** Heights mean something else under another linkage, so there the cut keeps its k. */
function adopt(tree, { moved }) {
  const { cut, selection, span } = state;
  const switched = tree.method !== state.tree.method;
  announce("");
  update({
    tree,
    moved,
    cut: cutTree(tree, switched ? { k: cut.k } : cut.level),
    span: switched ? [0, tree.n] : span,
    selection: selection?.merge >= 0 ? null : selection,
  });
}

function pointsWith(moved) {
  if (!data.plane?.movable) return state.points;
  const points = data.plane.points.slice();
  for (const [row, place] of Object.entries(moved)) points.set(place, 2 * row);
  return points;
}
