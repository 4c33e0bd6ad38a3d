// How far an actor's soles are from the floor.

import { SUNK } from "./renderer.js";

const FEET = { "Left sole": ["l_foot", "l_toe0"], "Right sole": ["r_foot", "r_toe0"] };

export const bonesNamed = (actor, names) => names.map((name) => actor.skeleton.names.indexOf(name));

/** The lowest point of each foot, and of the whole body where that is lower still. */
export function contacts(actor) {
  const lowest = actor.frames.map(() => [0, 0, Infinity]);
  actor.eachVertex((x, y, z, bone) => {
    if (z < lowest[bone][2]) lowest[bone] = [x, y, z];
  });
  const least = (bones) => bones.reduce((a, b) => (lowest[b]?.[2] < lowest[a][2] ? b : a), Math.max(bones[0], 0));
  const found = Object.entries(FEET)
    .map(([name, bones]) => ({ name, point: lowest[least(bonesNamed(actor, bones))] }))
    .filter(({ point }) => point[2] < Infinity);
  const bone = least([...lowest.keys()]);
  if (lowest[bone][2] < Math.min(...found.map(({ point }) => point[2]))) {
    found.push({ name: `Lowest (${actor.skeleton.names[bone]})`, point: lowest[bone] });
  }
  return found.map((contact) => ({ ...contact, state: stateOf(contact.point[2]) }));
}

function stateOf(height) {
  if (Math.abs(height) <= SUNK) return "planted";
  return height > 0 ? "raised" : "sunk";
}

export function describe({ name, point }) {
  const centimetres = Math.round(100 * point[2]);
  if (!centimetres) return `${name} on the floor`;
  return `${name} ${Math.abs(centimetres)} cm ${centimetres > 0 ? "up" : "under"}`;
}
