// Who is shown, in which pose, and the one place that draws. It draws only after a change.

import { Actor } from "./actor.js";
import { camera } from "./camera.js";
import { bonesNamed, contacts, describe } from "./contact.js";
import { scene } from "./data.js";
import { byId } from "./dom.js";
import { add, originOf, subtract } from "./maths.js";
import { drawContacts, drawOutlines, label, outlines } from "./overlay.js";
import { Renderer } from "./renderer.js";

const PARTS = { head: ["head"], hand: ["r_hand", "r_finger0"], feet: ["l_foot", "l_toe0", "r_foot", "r_toe0"] };
const IN_A_ROW = 6;
const HOME = { turn: -20, tilt: 10 };

export const stage = {
  actors: [],
  human: new Actor(scene.human, "atEase"),
  showsHuman: true,
  clip: null,
  frame: 0,
  layers: new Set(),
  chosenBone: null,
  pointedBone: null,
  outlines: [],
  /** The part that the camera was last aimed at, until the user moves it. */
  framed: "body",
  /** Called before each drawing with the time in milliseconds. While it returns true, another follows. */
  tick: () => false,
};

let renderer;
let isDue = false;
let followed = null;

export function startStage() {
  const canvas = byId("view");
  const gl = canvas.getContext("webgl2");
  if (!gl) throw new Error("This browser has no WebGL 2.");
  renderer = new Renderer(gl, redraw);
  Object.assign(camera, HOME);
  canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
  canvas.addEventListener("webglcontextrestored", () => {
    renderer = new Renderer(gl, redraw);
    redraw();
  });
  new ResizeObserver(() => {
    measure();
    if (stage.framed) frame(stage.framed);
    redraw();
  }).observe(canvas);
  measure();
}

function measure() {
  const { clientWidth, clientHeight } = byId("view");
  Object.assign(camera, { width: clientWidth || 1, height: clientHeight || 1 });
}

/** Put figures on the stage in rows, the first at the origin and the human at its side. */
export function show(figures) {
  stage.actors = figures.map((figure) => new Actor(figure, figures.length > 1 ? "atEase" : "stance"));
  const halves = [stage.human, ...stage.actors].map((actor) => {
    actor.place = [0, 0, 0];
    actor.pose(null, 0);
    const { low, high } = actor.box();
    actor.stature = high[2] - low[2];
    return Math.max(-low[0], high[0]) + 0.05;
  });
  stage.human.place = [halves[0] + halves[1], 0, 0];
  const isCrowd = figures.length > 10;
  const pitch = 2 * Math.max(...halves.slice(1));
  stage.actors.forEach((actor, i) => {
    const rank = Math.floor(i / IN_A_ROW);
    if (isCrowd) actor.place = [-pitch * ((i % IN_A_ROW) + (rank % 2) / 2), -1.2 * pitch * rank, 0];
    else if (i) actor.place = [stage.actors[i - 1].place[0] - halves[i] - halves[i + 1], 0, 0];
  });
  if (stage.framed) frame(stage.framed);
  redraw();
}

const onStage = () => (stage.showsHuman ? [...stage.actors, stage.human] : stage.actors);

function poseAll() {
  for (const actor of stage.actors) actor.pose(stage.clip, stage.frame);
  stage.human.pose(null, 0);
}

/** Aim at everyone, or at a part of the first actor. The camera then follows a head or a hand. */
export function frame(part) {
  poseAll();
  const [first] = stage.actors;
  const bones = part in PARTS && bonesNamed(first, PARTS[part]);
  const boxes = bones ? [first.box(bones)] : onStage().map((actor) => actor.box());
  const [low, high] = [
    ["low", Math.min],
    ["high", Math.max],
  ].map(([corner, most]) => [0, 1, 2].map((axis) => most(...boxes.map((box) => box[corner][axis]))));
  const follows = (part === "head" || part === "hand") && bones[0] >= 0;
  if (!follows) [low[2], high[2]] = [Math.min(low[2], 0), Math.max(high[2], 0)];
  camera.frame({ low, high });
  followed = follows ? { bone: bones[0], at: originOf(first.frames[bones[0]]) } : null;
  stage.framed = part;
  redraw();
}

export function resetCamera() {
  Object.assign(camera, HOME);
  frame("body");
}

export function redraw() {
  byId("view").ariaBusy = "true";
  if (!isDue) requestAnimationFrame(draw);
  isDue = true;
}

function draw(now) {
  isDue = false;
  const isMoving = stage.tick(now);
  const [first] = stage.actors;
  poseAll();
  if (followed) {
    const at = originOf(first.frames[followed.bone]);
    camera.target = add(camera.target, subtract(at, followed.at));
    followed.at = at;
  }
  const [width, height] = [camera.width, camera.height].map((size) => Math.round(size * devicePixelRatio));
  for (const canvas of [byId("view"), byId("overlay")]) {
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  }
  renderer.draw(onStage());
  annotate(first);
  byId("view").ariaBusy = String(renderer.loading > 0);
  if (isMoving) redraw();
}

function annotate(first) {
  const pen = byId("overlay").getContext("2d");
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, camera.width, camera.height);
  const found = contacts(first);
  drawContacts(pen, found);
  byId("contact").textContent = found.map(describe).join(" · ");
  const bone = stage.pointedBone ?? stage.chosenBone;
  stage.outlines = outlines(first, stage.layers);
  drawOutlines(pen, stage.outlines, bone);
  first.skeleton.names.forEach((name, i) => {
    if (i === bone || stage.layers.has("names")) label(pen, [name], originOf(first.frames[i]));
  });
  if (stage.actors.length > 10) return;
  for (const actor of onStage()) {
    const isNamed = actor === stage.human || stage.actors.length > 1;
    const lines = actor.figure.label.split(", ");
    if (isNamed) label(pen, lines, add(actor.place, [0, 0, actor.stature + 0.05]), "center");
  }
}
