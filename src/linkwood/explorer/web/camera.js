// Which part of the plane the scatter plot shows. Both axes have the same scale.

import { clamp } from "cutter/numbers.js";

export class Camera {
  /** Look at the given `rows` of `points`, with `padding` times their extent as a border. */
  constructor(points, rows, padding) {
    const low = [Infinity, Infinity];
    const high = [-Infinity, -Infinity];
    for (const row of rows) {
      for (let axis = 0; axis < 2; axis++) {
        low[axis] = Math.min(low[axis], points[2 * row + axis]);
        high[axis] = Math.max(high[axis], points[2 * row + axis]);
      }
    }
    this.centre = low.map((each, axis) => each / 2 + high[axis] / 2);
    this.extent = low.map((each, axis) => (high[axis] - each) * (1 + 2 * padding));
  }

  /** Pixels for each unit of the data. */
  scale({ width, height }) {
    const scale = Math.min(width / this.extent[0], height / this.extent[1]);
    return scale < Infinity ? scale : width / (Math.max(...this.centre.map(Math.abs)) || 1);
  }

  /** The place in the data under a pixel of the canvas. */
  placeAt(frame, x, y) {
    const scale = this.scale(frame);
    return [
      this.centre[0] + (x - frame.left - frame.width / 2) / scale,
      this.centre[1] - (y - frame.top - frame.height / 2) / scale,
    ];
  }

  /** `points` as pixels from the corner of `frame`, at `ratio` pixels for each of the frame's. */
  project(frame, points, ratio = 1) {
    const scale = this.scale(frame) * ratio;
    const [x, y] = this.centre;
    const [middleX, middleY] = [(frame.width * ratio) / 2, (frame.height * ratio) / 2];
    const places = new Float64Array(points.length);
    for (let i = 0; i < points.length; i += 2) {
      places[i] = middleX + (points[i] - x) * scale;
      places[i + 1] = middleY - (points[i + 1] - y) * scale;
    }
    return places;
  }

  with(changes) {
    return Object.assign(Object.create(Camera.prototype), this, changes);
  }

  panned(frame, dx, dy) {
    const scale = this.scale(frame);
    return this.with({ centre: [this.centre[0] - dx / scale, this.centre[1] + dy / scale] });
  }

  /** Closer by `factor`, about a pixel, within limits set by the camera that shows it all. */
  zoomed(frame, factor, x, y, whole) {
    const [now, least] = [this.scale(frame), whole.scale(frame)];
    const scale = clamp(now * factor, least / 8, least * 1e9);
    const fixed = this.placeAt(frame, x, y);
    return this.with({
      centre: fixed.map((each, axis) => each + ((this.centre[axis] - each) * now) / scale),
      extent: [frame.width / scale, frame.height / scale],
    });
  }
}
