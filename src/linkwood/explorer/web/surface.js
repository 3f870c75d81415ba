// A canvas that follows its element's size. Vectors are in CSS pixels, rasters in device pixels.

import { GRID, MUTED } from "cutter/colours.js";
import { watch } from "cutter/store.js";

export class Surface {
  constructor(canvas) {
    this.canvas = canvas;
    this.context = canvas.getContext("2d", { willReadFrequently: true });
  }

  /** Call `draw` on a blank canvas whenever its size or one of the state's `keys` changes. */
  drawOn(keys, draw) {
    this.redraw = () => this.#reset() && draw();
    watch(keys, this.redraw);
    new ResizeObserver(this.redraw).observe(this.canvas);
  }

  #reset() {
    const { canvas, context } = this;
    [this.width, this.height] = [canvas.clientWidth, canvas.clientHeight];
    this.ratio = devicePixelRatio;
    const [width, height] = [this.device(this.width), this.device(this.height)];
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    context.reset();
    context.scale(this.ratio, this.ratio);
    context.font = "11px system-ui, sans-serif";
    context.textBaseline = "middle";
    return this.width > 0 && this.height > 0;
  }

  device(length) {
    return Math.round(length * this.ratio);
  }

  /** The part of the canvas inside the given margins, with its size in device pixels too. */
  frame({ left, top, right, bottom }) {
    const width = Math.max(1, this.width - left - right);
    const height = Math.max(1, this.height - top - bottom);
    const [columns, rows] = [this.device(width) || 1, this.device(height) || 1];
    return { left, top, width, height, right: left + width, bottom: top + height, columns, rows };
  }

  /** Replace `frame` with white pixels that `paint(pixels)` has changed. */
  raster({ left, top, columns, rows }, paint) {
    if (this.image?.width !== columns || this.image?.height !== rows) {
      this.image = new ImageData(columns, rows);
    }
    paint(new Uint32Array(this.image.data.buffer).fill(0xffffffff));
    this.context.putImageData(this.image, this.device(left), this.device(top));
  }

  /** Run `draw` with everything outside `frame` protected. */
  within({ left, top, width, height }, draw) {
    this.context.save();
    this.context.beginPath();
    this.context.rect(left, top, width, height);
    this.context.clip();
    draw();
    this.context.restore();
  }

  box(colour, left, top, width, height) {
    this.context.fillStyle = colour;
    this.context.fillRect(left, top, width, height);
  }

  /** A one-pixel grid line that leaves darker things under it as they are. */
  rule(left, top, width, height) {
    this.context.globalCompositeOperation = "darken";
    this.box(GRID, Math.round(left), Math.round(top), width, height);
    this.context.globalCompositeOperation = "source-over";
  }

  line(colour, width, points, dashes = []) {
    const { context } = this;
    Object.assign(context, { strokeStyle: colour, lineWidth: width });
    context.setLineDash(dashes);
    context.beginPath();
    for (const [x, y] of points) context.lineTo(x, y);
    context.stroke();
    context.setLineDash([]);
  }

  /** Write `text`, shortened to `room` pixels; `upright` turns it to read upwards. */
  text(text, x, y, { align = "left", colour = MUTED, room = 400, upright, halo } = {}) {
    const { context } = this;
    let length = Math.min(text.length, 80);
    const cut = () => (length < text.length ? `${text.slice(0, length)}…` : text);
    while (length > 1 && context.measureText(cut()).width > room) length--;
    context.save();
    context.translate(x, y);
    if (upright) context.rotate(-Math.PI / 2);
    Object.assign(context, { textAlign: align, fillStyle: colour, strokeStyle: "#fff" });
    Object.assign(context, { lineWidth: 3, lineJoin: "round" });
    if (halo) context.strokeText(cut(), 0, 0);
    context.fillText(cut(), 0, 0);
    context.restore();
  }
}
