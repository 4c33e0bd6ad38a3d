// Meshes as arrays, and their shapes under face and hand channels.

import { blob, cached, unpack } from "./data.js";

export const partsOf = cached((number) =>
  blob(number).map((part) => ({
    ...part,
    positions: unpack(part.positions),
    normals: unpack(part.normals),
    uvs: unpack(part.uvs),
    bones: unpack(part.bones, Uint8Array),
    weights: unpack(part.weights),
    triangles: unpack(part.triangles, Uint32Array),
  })),
);

const channelOf = cached((channel) => ({
  vertices: unpack(channel.vertices, Uint32Array),
  offsets: unpack(channel.offsets, Int16Array),
  turns: unpack(channel.turns, Int8Array),
}));

/** The part with its channels applied. `amounts` maps a channel's number to its weight. */
export function shaped(part, amounts) {
  const moving = [...amounts].filter(([number, amount]) => amount && part.channels[number]);
  if (!moving.length) return part;
  const positions = part.positions.slice();
  const normals = part.normals.slice();
  for (const [number, amount] of moving) {
    const { step, turnStep } = part.channels[number];
    const { vertices, offsets, turns } = channelOf(part.channels[number]);
    for (let i = 0; i < offsets.length; i++) {
      const place = 3 * vertices[Math.floor(i / 3)] + (i % 3);
      positions[place] += amount * step * offsets[i];
      normals[place] += amount * turnStep * turns[i];
    }
  }
  return { ...part, positions, normals };
}

/** For each part of a mesh, the vertex of the face that each of its vertices follows. */
export const nearestOf = cached((number) => blob(number).map((text) => unpack(text, Uint32Array)));

/** Hair, a beard or brows, with each vertex moved as far as its own vertex of the face was. */
export function following(part, sources, face, shapedFace) {
  const positions = part.positions.map((value, i) => {
    const place = 3 * sources[Math.floor(i / 3)] + (i % 3);
    return value + shapedFace.positions[place] - face.positions[place];
  });
  return { ...part, positions };
}
