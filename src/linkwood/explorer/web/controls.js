// The fields and switches around the pictures.

import { shown } from "cutter/axes.js";
import { caveat } from "cutter/cut.js";
import { byId, element } from "cutter/dom.js";
import { count } from "cutter/numbers.js";
import { data } from "cutter/payload.js";
import { restorePoints, switchMethod } from "cutter/recompute.js";
import { cutAt, select, state, update, watch } from "cutter/store.js";

const [method, k, height] = ["method", "k", "height"].map(byId);
const { n, pieces } = state.tree;

document.title = `${data.title} · Linkwood`;
byId("title").textContent = data.title;
const facts = [count(n, "row"), data.metric, pieces > 1 && count(pieces, "piece")];
byId("facts").textContent = facts.filter(Boolean).join(" · ");

method.append(...data.methods.map((name) => element("option", {}, name)));
method.value = state.tree.method;
method.onchange = () => switchMethod(method.value);
method.disabled = !data.live;
if (!data.live)
  method.title = "A saved page can't recompute the tree; serve it from Python for that.";
watch(["tree"], () => {
  if (document.body.ariaBusy !== "true") method.value = state.tree.method;
  Object.assign(k, { min: state.tree.fewest, max: n });
});

// A field that is being typed in is left alone, until the user leaves it.
let typing = null;
function showCut() {
  const { tree, cut } = state;
  if (typing !== k) k.value = cut.k;
  if (typing !== height)
    height.value = data.ceiling === null ? cut.height : +shown(cut.height).toPrecision(12);
  byId("caveat").textContent = caveat(tree, cut);
}
function typed(field, level) {
  typing = field;
  const valid = field.value !== "" && field.validity.valid;
  if (valid) cutAt(level);
}
if (data.ceiling === null) height.min = 0;
else [height.max, byId("height-name").textContent] = [data.ceiling, "Similarity"];
k.oninput = () => typed(k, { k: k.valueAsNumber });
height.oninput = () => typed(height, { height: shown(height.valueAsNumber) });
k.onblur = height.onblur = () => ((typing = null), showCut());
watch(["cut"], showCut);

for (const key of ["logarithmic", "showEdges"]) {
  byId(key).checked = state[key];
  byId(key).onchange = () => update({ [key]: byId(key).checked });
}

for (const tab of document.querySelectorAll("[data-tab]")) {
  tab.hidden = !(tab.dataset.tab === "scatter" ? data.plane : data.heatmap);
  tab.onclick = () => update({ view: tab.dataset.tab });
  watch(["view"], () => (tab.ariaPressed = state.view === tab.dataset.tab));
}
watch(["view"], () => (document.body.dataset.view = state.view));

byId("restore").onclick = restorePoints;
watch(["moved"], () => (byId("restore").hidden = !Object.keys(state.moved).length));
byId("movable").hidden = !(data.live && data.plane?.movable);

document.onkeydown = (event) => {
  if (event.target.matches("input, select") || event.ctrlKey || event.metaKey) return;
  if (event.key === "Escape") select(null);
  if (event.key === "/") (event.preventDefault(), byId("search").focus());
};
