// Moving the camera by mouse, touch, keys and buttons.

import { camera } from "./camera.js";
import { button, byId } from "./dom.js";
import { frame, redraw, resetCamera, stage } from "./stage.js";

const DEGREES_A_PIXEL = 0.4;
const SIDES = { Front: ["1", 0, 0], Side: ["3", 90, 0], Back: ["9", 180, 0], Top: ["7", 0, 90] };
const PARTS = { Body: "b", Head: "h", Hand: "g", Feet: "f" };
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOMS = { "+": 1.2, "=": 1.2, "-": 1 / 1.2 };

/** What each key does, wherever the focus is, unless the focused control has a use for it. */
export const shortcuts = new Map([["home", resetCamera]]);

function moved() {
  stage.framed = null;
  redraw();
}

function drag(x, y, pans) {
  if (pans) camera.pan(x, y);
  else camera.orbit(x * DEGREES_A_PIXEL, y * DEGREES_A_PIXEL);
  if (pans) moved();
  else redraw();
}

function listenToPointers(canvas) {
  const held = new Map();
  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    held.set(event.pointerId, [event.offsetX, event.offsetY]);
  });
  for (const end of ["pointerup", "pointercancel"])
    canvas.addEventListener(end, (event) => held.delete(event.pointerId));
  canvas.addEventListener("pointermove", (event) => {
    if (!held.has(event.pointerId)) return;
    const [[oldX, oldY], x, y] = [held.get(event.pointerId), event.offsetX, event.offsetY];
    const other = [...held].find(([id]) => id !== event.pointerId)?.[1];
    held.set(event.pointerId, [x, y]);
    if (!other) return drag(x - oldX, y - oldY, event.buttons > 1 || event.shiftKey || event.ctrlKey);
    const [before, after] = [
      [oldX, oldY],
      [x, y],
    ].map(([a, b]) => Math.hypot(a - other[0], b - other[1]) || 1);
    drag((x - oldX) / 2, (y - oldY) / 2, true);
    camera.zoom(after / before, (x + other[0]) / 2, (y + other[1]) / 2);
  });
  const wheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1); // A touchpad's pinch has Ctrl.
    camera.zoom(Math.exp(-pixels / 600), event.offsetX, event.offsetY);
    moved();
  };
  canvas.addEventListener("wheel", wheel, { passive: false });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("dblclick", resetCamera);
}

function pressed(event) {
  const { key, target } = event;
  const isOwn =
    target.matches("select, [type=search]") ||
    (target.matches("button, summary, [type=checkbox]") && key === " ") ||
    (target.matches("[type=range], [role=tab]") && (key in ARROWS || key === "Home"));
  if (isOwn || event.ctrlKey || event.metaKey || event.altKey) return;
  if (key in ARROWS) {
    drag(25 * ARROWS[key][0], 25 * ARROWS[key][1], event.shiftKey);
  } else if (key in ZOOMS) {
    camera.zoom(ZOOMS[key]);
    moved();
  } else if (shortcuts.has(key.toLowerCase())) {
    shortcuts.get(key.toLowerCase())();
  } else {
    return;
  }
  event.preventDefault();
}

export function startNavigation() {
  const offer = (group, text, key, act) => {
    shortcuts.set(key, act);
    byId(group).append(button(text, act, key.toUpperCase()));
  };
  for (const [text, [key, turn, tilt]] of Object.entries(SIDES)) {
    offer("sides", text, key, () => {
      Object.assign(camera, { turn, tilt });
      redraw();
    });
  }
  for (const [text, key] of Object.entries(PARTS)) offer("parts", text, key, () => frame(text.toLowerCase()));
  byId("reset").onclick = resetCamera;
  listenToPointers(byId("view"));
  document.addEventListener("keydown", pressed);
}
