// Lines and names over the picture: bones, capsules, grips and the soles' marks.

import { camera } from "./camera.js";
import { bonesNamed } from "./contact.js";
import { apply, clamp, originOf } from "./maths.js";

const COLOURS = { bones: "#d63c28", hit: "#0078d7", ragdoll: "#8a2bb8", grips: "#f07800", chosen: "#ffd000" };
const STATES = { planted: "#1b9150", raised: "#d98a00", sunk: "#c62828" };
const HANDLE = [
  [0, 0, -0.12],
  [0, 0, 0.55],
];
const REACH = 12; // Pixels from the pointer, within which a bone is picked.

/** Everything of the shown layers as a capsule on the screen. A bone or a handle is a thin one. */
export function outlines(actor, layers) {
  const { frames, skeleton } = actor;
  const found = [];
  const add = (layer, bone, ends, metres) => {
    const [start, end] = ends.map((point) => camera.project(point));
    if (layers.has(layer) && start && end) found.push({ layer, bone, start, end, radius: metres * start.scale });
  };
  for (const { layer, bone, ends, radius, unscaled } of skeleton.capsules) {
    add(
      layer,
      bone,
      ends.map((point) => apply(frames[bone], point)),
      radius * (unscaled ? 1 : actor.scale),
    );
  }
  for (const bone of bonesNamed(actor, ["l_finger0", "r_finger0"]).filter((bone) => bone >= 0)) {
    add(
      "grips",
      bone,
      HANDLE.map((point) => apply(frames[bone], point)),
      0.015 * actor.scale,
    );
  }
  skeleton.parents.forEach((parent, bone) => {
    add("bones", bone, [frames[bone], frames[bone]].map(originOf), 0);
    if (parent >= 0) add("bones", parent, [frames[parent], frames[bone]].map(originOf), 0);
  });
  return found;
}

/** The bone whose outline's axis is nearest to a point of the screen, or null. A joint wins over a line. */
export function boneAt(shapes, x, y) {
  let best = { bone: null, gap: Infinity };
  for (const { bone, start, end, radius } of shapes) {
    const [dx, dy] = [end.x - start.x, end.y - start.y];
    const share = clamp(((x - start.x) * dx + (y - start.y) * dy) / (dx * dx + dy * dy || 1), 0, 1);
    const gap = Math.hypot(start.x + share * dx - x, start.y + share * dy - y) - (dx || dy ? 0 : 4);
    if (gap < Math.max(radius, REACH) && gap < best.gap) best = { bone, gap };
  }
  return best.bone;
}

function trace(pen, { start, end, radius }) {
  const angle = Math.atan2(end.y - start.y, end.x - start.x) + Math.PI / 2;
  const size = radius || (start.x === end.x && start.y === end.y ? 3 : 0.3);
  pen.beginPath();
  pen.arc(start.x, start.y, size, angle, angle + Math.PI);
  pen.arc(end.x, end.y, size, angle + Math.PI, angle);
  pen.closePath();
}

export function label(pen, lines, point, align = "left") {
  const at = camera.project(point);
  if (!at) return;
  Object.assign(pen, { font: "600 12px system-ui, sans-serif", textAlign: align, lineJoin: "round", lineWidth: 4 });
  Object.assign(pen, { strokeStyle: "#fff", fillStyle: "#23272e" });
  const x = at.x + (align === "left" ? 9 : 0);
  lines.toReversed().forEach((text, line) => {
    pen.strokeText(text, x, at.y - 6 - 14 * line);
    pen.fillText(text, x, at.y - 6 - 14 * line);
  });
}

export function drawOutlines(pen, shapes, chosen) {
  for (const shape of shapes) {
    trace(pen, shape);
    Object.assign(pen, { strokeStyle: COLOURS[shape.layer], lineWidth: 1.5, globalAlpha: chosen === null ? 0.9 : 0.3 });
    pen.stroke();
  }
  pen.globalAlpha = 1;
  for (const shape of shapes.filter(({ bone }) => bone === chosen)) {
    trace(pen, shape);
    Object.assign(pen, { strokeStyle: COLOURS[shape.layer], fillStyle: `${COLOURS.chosen}80`, lineWidth: 3 });
    pen.fill();
    pen.stroke();
  }
}

/** A ring on the floor under each point, and a line from there to the point. */
export function drawContacts(pen, contacts) {
  for (const { point, state } of contacts) {
    const [x, y] = point;
    const ring = Array.from({ length: 17 }, (_, i) => (i * Math.PI) / 8).map((angle) => [
      x + 0.04 * Math.cos(angle),
      y + 0.04 * Math.sin(angle),
      0,
    ]);
    Object.assign(pen, { strokeStyle: STATES[state], lineWidth: 2 });
    for (const line of [ring, [point, [x, y, 0]]]) {
      pen.beginPath();
      for (const at of line.map((each) => camera.project(each))) if (at) pen.lineTo(at.x, at.y);
      pen.stroke();
    }
  }
}
