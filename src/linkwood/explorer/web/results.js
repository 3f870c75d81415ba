// What leaves the page: the labels as CSV, and the command that gives the same labels.

import { shown } from "cutter/axes.js";
import { announce, byId, element } from "cutter/dom.js";
import { data, nameOf } from "cutter/payload.js";
import { state, watch } from "cutter/store.js";

/** The cut as an option's name and value. A similarity is rounded, so its k stands in if it can. */
function option() {
  const { level, k, kept } = state.cut;
  const sameAsCount = data.ceiling !== null && !kept.includes(1, state.tree.n - k);
  return "k" in level || sameAsCount ? ["k", k] : ["height", shown(level.height)];
}

function labelsAsCsv() {
  const { header, escaped } = data.csv;
  const lines = Array.from(
    state.cut.labels,
    (label, row) => `${escaped[row] ?? nameOf(row)},${label}\n`,
  );
  return new Blob([`${header}\n`, lines.join("")], { type: "text/csv" });
}

function command() {
  const [name, value] = option();
  const { method } = state.tree;
  const gini = method === "genie" && data.gini !== null;
  if (data.command) {
    const threshold = gini ? ` --gini-threshold ${data.gini}` : "";
    const flag = name === "k" ? "-k" : "--height";
    return `${data.command} --method ${method}${threshold} ${flag} ${value}`;
  }
  const threshold = gini ? `, gini_threshold=${data.gini}` : "";
  return `lw.cluster(data, "${method}"${data.arguments}${threshold}).cut(${name}=${value})`;
}

byId("download").onclick = () => {
  const href = URL.createObjectURL(labelsAsCsv());
  element("a", { href, download: "labels.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
};

const [copy, shownCommand] = [byId("copy"), byId("command")];
copy.onclick = async () => {
  try {
    await navigator.clipboard.writeText(command());
    copy.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(shownCommand);
    announce(
      "The browser keeps this page from the clipboard. The command is selected for you to copy.",
    );
  }
};

watch(["cut", "moved"], () => {
  copy.disabled = Object.keys(state.moved).length > 0;
  copy.textContent = "Copy";
  shownCommand.textContent = copy.disabled
    ? "Points were moved, so no command gives these labels."
    : command();
});
