// Mouse, touch and keys on a picture, as zooming, panning, picking and carrying.

import { tooltip } from "cutter/dom.js";

const SLACK = 4;
const STEP = 40;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * `picture` has zoom(factor, x, y), pan(dx, dy), reset(), click(x, y) and describe(x, y). It may
 * have grab(x, y), which returns a function (x, y) that takes over the drag, and nudge(dx, dy).
 */
export function listen(canvas, picture) {
  const pointers = new Map();
  let pressed, carry, dragging;
  const place = (event) => [event.offsetX, event.offsetY];
  const zoomMiddle = (by) => picture.zoom(by, canvas.clientWidth / 2, canvas.clientHeight / 2);

  canvas.onpointerdown = (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, (pressed = place(event)));
    dragging = pointers.size > 1;
    carry = dragging ? null : picture.grab?.(...pressed);
  };
  canvas.onpointermove = (event) => {
    const [x, y] = place(event);
    const last = pointers.get(event.pointerId);
    const text = last ? "" : picture.describe(x, y);
    tooltip(text, event);
    if (!last) {
      canvas.style.cursor = picture.grab?.(x, y) ? "move" : text ? "pointer" : "grab";
      return;
    }
    dragging ||= Math.hypot(x - pressed[0], y - pressed[1]) > SLACK;
    if (!dragging) return;
    pointers.set(event.pointerId, [x, y]);
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    const reach = (from) => Math.hypot(from[0] - other[0], from[1] - other[1]) || 1;
    if (other) picture.zoom(reach([x, y]) / reach(last), ...other);
    else if (carry) carry(x, y);
    else picture.pan(x - last[0], y - last[1]);
  };
  canvas.onpointerup = (event) => {
    if (pointers.delete(event.pointerId) && !dragging) picture.click(...place(event));
  };
  canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
  canvas.onpointerleave = () => tooltip("");

  const wheel = (event) => {
    event.preventDefault();
    tooltip("");
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) picture.pan(-event.deltaX, 0);
    else picture.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.06 : 0.003)), ...place(event));
  };
  canvas.addEventListener("wheel", wheel, { passive: false });

  const actions = { "+": () => zoomMiddle(2), "-": () => zoomMiddle(0.5), 0: picture.reset };
  actions["="] = actions["+"];
  canvas.onkeydown = (event) => {
    const arrow = ARROWS[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || !(arrow || actions[event.key])) return;
    event.preventDefault();
    if (!arrow) actions[event.key]();
    else if (event.shiftKey) picture.nudge?.(...arrow);
    else picture.pan(-STEP * arrow[0], -STEP * arrow[1]);
  };
  for (const control of canvas.closest(".card").querySelectorAll("[data-zoom]")) {
    control.addEventListener("click", () => canvas.clientWidth && actions[control.dataset.zoom]());
  }
}
