// A camera that circles a target. Angles are in degrees, and screen positions in CSS pixels.

import { add, clamp, dot, mix, subtract, times } from "./maths.js";

const LENS = Math.tan((15 * Math.PI) / 180); // Half of a 30° view: little distortion, even close to a face.
const MARGIN = 1.2;

export const camera = {
  target: [0, 0, 1],
  distance: 6,
  turn: 0,
  tilt: 0,
  width: 1,
  height: 1,

  /** The picture's right, its up, and the direction toward the viewer. */
  get axes() {
    const [turn, tilt] = times([this.turn, this.tilt], Math.PI / 180);
    const [sin, cos] = [Math.sin(turn), Math.cos(turn)];
    return [
      [-cos, sin, 0],
      [-sin * Math.sin(tilt), -cos * Math.sin(tilt), Math.cos(tilt)],
      [sin * Math.cos(tilt), cos * Math.cos(tilt), Math.sin(tilt)],
    ];
  },

  get eye() {
    return add(this.target, times(this.axes[2], this.distance));
  },

  orbit(turn, tilt) {
    this.turn += turn;
    this.tilt = clamp(this.tilt + tilt, -90, 90);
  },

  /** Drag the scene by so many pixels. */
  pan(x, y) {
    const [right, up] = this.axes;
    const metres = (2 * LENS * this.distance) / this.height;
    this.target = add(this.target, add(times(right, -x * metres), times(up, y * metres)));
  },

  /** Come closer by a factor, keeping still what is under the pointer. */
  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const distance = clamp(this.distance / factor, 0.1, 300);
    const share = 1 - distance / this.distance;
    this.pan((this.width / 2 - x) * share, (this.height / 2 - y) * share);
    this.distance = distance;
  },

  frame({ low, high }) {
    this.target = mix(low, high, 0.5);
    const half = times(subtract(high, low), 0.5);
    const [wide, tall, deep] = this.axes.map((axis) => dot(axis.map(Math.abs), half));
    this.distance = (MARGIN * Math.max(tall, (wide * this.height) / this.width, 0.1)) / LENS + deep;
  },

  /** Where a point is on the screen, and how many pixels a metre covers there. Null behind the camera. */
  project(point) {
    const offset = subtract(point, this.eye);
    const [x, y, z] = this.axes.map((axis) => dot(axis, offset));
    const scale = this.height / (2 * LENS * -z);
    return z < -0.01 ? { x: this.width / 2 + x * scale, y: this.height / 2 - y * scale, scale } : null;
  },

  /** From the world to WebGL's clip space, row by row. It has no far plane. */
  get matrix() {
    const [x, y, z] = this.axes.map((axis) => [...axis, -dot(axis, this.eye)]);
    const depth = add(times(z, -1), [0, 0, 0, -this.distance / 25]);
    return [...times(x, this.height / this.width / LENS), ...times(y, 1 / LENS), ...depth, ...times(z, -1)];
  },
};
