// Finds rows by name: exact matches first, then names that start with the text, then the rest.

import { byId, element } from "cutter/dom.js";
import { goToRow, pagedList, rowEntry } from "cutter/lists.js";
import { nameOf } from "cutter/payload.js";
import { state, watch } from "cutter/store.js";

const [field, results] = [byId("search"), byId("matches")];
let lowered;
let matches = [];

function find(text) {
  lowered ??= Array.from({ length: state.tree.n }, (_, row) => nameOf(row).toLowerCase());
  const ranks = [[], [], []];
  lowered.forEach((name, row) => {
    const at = name.indexOf(text);
    if (at >= 0) ranks[name === text ? 0 : at === 0 ? 1 : 2].push(row);
  });
  return ranks.flat();
}

function show() {
  results.hidden = !field.value.trim();
  const list = pagedList(matches.length, 6, (i) => rowEntry(matches[i]));
  results.replaceChildren(matches.length ? list : element("p", {}, "No row has such a name."));
}

field.oninput = () => {
  const text = field.value.trim().toLowerCase();
  matches = text ? find(text) : [];
  show();
};
field.onkeydown = (event) => {
  if (event.key === "Enter" && matches.length) goToRow(matches[0]);
};
watch(["cut"], show);
