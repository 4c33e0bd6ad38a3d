// Bones and capsules by name.

import { scene } from "./data.js";
import { byId, checkbox, make } from "./dom.js";
import { flagged, showFindings } from "./findings.js";
import { boneAt } from "./overlay.js";
import { redraw, stage } from "./stage.js";

const LAYERS = {
  bones: "Bones",
  names: "Their names",
  hit: "Hit capsules",
  ragdoll: "Ragdoll capsules",
  grips: "Grips",
};
const [skeleton] = scene.skeletons;

function describe(bone) {
  const parent = skeleton.names[skeleton.parents[bone]];
  const capsules = skeleton.capsules
    .filter((capsule) => capsule.bone === bone)
    .map(({ layer, radius, unscaled, about }) => {
      const centimetres = Math.round(100 * radius * (unscaled ? 1 : stage.actors[0].scale));
      return ` Its ${layer} capsule has a radius of ${centimetres} cm (${about}).`;
    });
  return `${skeleton.names[bone]} is bone ${bone}${parent ? `, on ${parent}` : ""}.${capsules.join("")}`;
}

export function chooseBone(bone) {
  stage.chosenBone = bone;
  byId("bone-list").value = bone ?? "";
  byId("bone-about").textContent = bone === null ? "" : describe(bone);
  showFindings(byId("bone-findings"), skeleton.findings[bone] ?? []);
  if (bone !== null && !stage.layers.size) byId("layers").querySelector("input").click();
  redraw();
}

export function startBones() {
  for (const [layer, text] of Object.entries(LAYERS)) {
    const isCapsules = layer === "hit" || layer === "ragdoll";
    if (isCapsules && !skeleton.capsules.some((capsule) => capsule.layer === layer)) continue;
    const change = (isOn) => {
      stage.layers[isOn ? "add" : "delete"](layer);
      if (!stage.layers.size) chooseBone(null);
      redraw();
    };
    byId("layers").append(checkbox(text, false, change));
  }
  const list = byId("bone-list");
  list.append(
    ...skeleton.names.map((name, value) => make("option", { value }, flagged(name, skeleton.findings[value]))),
  );
  list.onchange = () => chooseBone(Number(list.value));

  const canvas = byId("view");
  const under = (event) => boneAt(stage.outlines, event.offsetX, event.offsetY);
  const point = (bone) => {
    if (bone !== stage.pointedBone) redraw();
    stage.pointedBone = bone;
  };
  let start;
  canvas.addEventListener("pointermove", (event) => point(event.buttons ? null : under(event)));
  canvas.addEventListener("pointerleave", () => point(null));
  canvas.addEventListener("pointerdown", (event) => {
    start = event;
  });
  canvas.addEventListener("click", (event) => {
    if (stage.outlines.length && Math.hypot(event.x - start.x, event.y - start.y) < 5) chooseBone(under(event));
  });
}
