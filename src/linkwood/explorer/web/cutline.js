// The cut line: a slider that lies over the dendrogram.

import { shown } from "cutter/axes.js";
import { byId } from "cutter/dom.js";
import { clamp, count, roundBetween, short } from "cutter/numbers.js";
import { cutAt, state } from "cutter/store.js";

const STEPS = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: 10,
  PageUp: -10,
  End: Infinity,
  Home: -Infinity,
};

const line = byId("cutline");
let frame, axis, grip, pressed;

/** A click that drags nothing is meant for what lies under the line. */
export function passClicks(click) {
  line.onclick = (event) => {
    const { left, top } = line.parentElement.getBoundingClientRect();
    if (pressed !== null && event.clientX - left <= frame.right)
      click(event.clientX - left, event.clientY - top);
  };
}

/** Stand the line on the dendrogram as it was just drawn. */
export function placeCutLine(newFrame, newAxis) {
  [frame, axis] = [newFrame, newAxis];
  const { cut, tree } = state;
  const share = axis.share(cut.height);
  const y = frame.bottom - Math.min(share, 1) * frame.height;
  Object.assign(line.style, { left: `${frame.left}px`, width: `${frame.width}px`, top: `${y}px` });
  line.classList.toggle("beyond", share > 1);
  const text = `${count(cut.k, "cluster")} at ${short(shown(cut.height))}`;
  line.firstElementChild.textContent = share > 1 ? `${text}, above this view` : text;
  Object.assign(line, { ariaValueMax: tree.n, ariaValueNow: cut.k, ariaValueText: text });
}

line.onpointerdown = (event) => {
  if (event.button) return;
  line.setPointerCapture(event.pointerId);
  pressed = event.pageY;
  grip = event.pageY - parseFloat(line.style.top);
};

// The height is the roundest one within half a pixel, so that the copied command reads well.
line.onpointermove = (event) => {
  if (!line.hasPointerCapture(event.pointerId)) return;
  if (pressed !== null && Math.abs(event.pageY - pressed) < 2) return;
  pressed = null;
  const share = clamp((frame.bottom - (event.pageY - grip)) / frame.height, 0, 1);
  const [low, high] = [-0.5, 0.5].map((pixels) => axis.heightAt(share + pixels / frame.height));
  cutAt({ height: low > 0 ? roundBetween(low, high) : 0 });
};

line.onkeydown = (event) => {
  if (!(event.key in STEPS)) return;
  event.preventDefault();
  cutAt({ k: state.cut.k + STEPS[event.key] });
};
