// Starts each part of the page. The parts meet only in the store.

import "cutter/controls.js";
import "cutter/dendrogram.js";
import "cutter/details.js";
import "cutter/results.js";
import "cutter/search.js";
import { data } from "cutter/payload.js";

if (data.plane) await import("cutter/scatter.js");
if (data.heatmap) await import("cutter/heatmap.js");
document.body.ariaBusy = false;
