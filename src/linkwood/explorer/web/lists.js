// The entries of the side panel, each a button that selects what it names.

import { colourOf } from "cutter/colours.js";
import { button, element, swatch } from "cutter/dom.js";
import { short } from "cutter/numbers.js";
import { nameOf } from "cutter/payload.js";
import { select, state, zoomTo } from "cutter/store.js";

const LEAVES_AROUND = 30;

export const entry = (onclick, mark, name, note = "") =>
  button(
    "entry",
    onclick,
    mark,
    element("span", { className: "name" }, name),
    element("small", {}, note),
  );

/** Select a row, and zoom until its name shows. */
export function goToRow(row) {
  select({ row });
  zoomTo(state.tree.rangeOf(row), LEAVES_AROUND);
}

export const rowEntry = (row) =>
  entry(() => goToRow(row), swatch(colourOf(state.cut.labels[row])), nameOf(row));

export function clusterEntry(label) {
  const { tree, cut } = state;
  const clusterOf = tree.order[cut.firsts[label]];
  const size = short(cut.sizes[label], 15);
  return entry(() => select({ clusterOf }), swatch(colourOf(label)), `Cluster ${label}`, size);
}

/** A list of `total` entries from `entryAt(i)` that shows `page` at first, and more on request. */
export function pagedList(total, page, entryAt) {
  const list = element("div", { className: "list" });
  const more = button("more", () => extend().focus());
  let length = 0;
  function extend() {
    const added = Array.from({ length: Math.min(page, total - length) }, () => entryAt(length++));
    more.textContent = `Show more (${short(total - length, 15)} left)`;
    more.remove();
    list.append(...added, ...(length < total ? [more] : []));
    page = Math.max(page, 200);
    return added[0];
  }
  extend();
  return list;
}
