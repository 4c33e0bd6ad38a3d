// Skeletons, and clips as the game plays them: every bone turns, and only the first one travels.

import { blob, cached, unpack } from "./data.js";
import { blend, compose, invertRigid, mix, rigid, row } from "./maths.js";

export const skeletonOf = cached((written) => {
  const skeleton = {
    ...written,
    origins: unpack(written.origins),
    rest: unpack(written.rotations),
    stance: unpack(written.stance),
    atEase: unpack(written.atEase),
  };
  skeleton.unbind = pose(skeleton, (bone) => row(skeleton.rest, bone, 4)).map(invertRigid);
  return skeleton;
});

const keysOf = cached((number) => {
  const { rotations, roots } = blob(number);
  return { rotations: unpack(rotations), roots: unpack(roots) };
});

function pose(skeleton, rotationOf, root = row(skeleton.origins, 0, 3)) {
  const frames = [];
  skeleton.parents.forEach((parent, bone) => {
    const local = rigid(rotationOf(bone), bone ? row(skeleton.origins, bone, 3) : root);
    frames.push(parent < 0 ? local : compose(frames[parent], local));
  });
  return frames;
}

/**
 * Each bone's frame in the model's space. With no clip, the skeleton takes the stance of that name.
 * With a `share` under 1, all bones but the first are only that far on their way there from rest.
 */
export function poseAt(skeleton, clip, frame, stance, share = 1) {
  const partly = (bone, turn) => (bone && share < 1 ? blend(row(skeleton.rest, bone, 4), turn, share) : turn);
  if (!clip) return pose(skeleton, (bone) => partly(bone, row(skeleton[stance], bone, 4)));
  const { rotations, roots } = keysOf(clip.blob);
  const before = Math.floor(frame);
  const after = Math.min(before + 1, clip.frames - 1);
  const key = (bone, at) => row(rotations, at * skeleton.parents.length + bone, 4);
  const root = mix(row(roots, before, 3), row(roots, after, 3), frame - before);
  return pose(skeleton, (bone) => partly(bone, blend(key(bone, before), key(bone, after), frame - before)), root);
}
