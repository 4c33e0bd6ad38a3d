// One person on the stage: a figure of the scene, with whatever the user has changed about it.

import { hanging } from "./cloth.js";
import { scene } from "./data.js";
import { compose, lerp, scaling, UNMOVED } from "./maths.js";
import { following, nearestOf, partsOf, shaped } from "./meshes.js";
import { poseAt, skeletonOf } from "./pose.js";

const WHITE = [1, 1, 1];

export class Actor {
  constructor(figure, stance = "stance") {
    this.stance = stance;
    this.figure = figure;
    this.skin = scene.skins[figure.skin];
    this.skeleton = skeletonOf(scene.skeletons[this.skin.skeleton]);
    this.worn = new Set(figure.worn.filter((item) => item.on).map((item) => item.slot));
    this.place = [0, 0, 0];
    this.hands = 0;
    this.resetLook();
  }

  resetLook() {
    this.look = { ...structuredClone(this.figure.look), expression: 0, amount: 1, grip: 0 };
    this.dress();
  }

  get scale() {
    return this.look.scale * lerp(...scene.heightRange, this.look.height);
  }

  /** Work out what is drawn. Call it after a change to `look` or `worn`. */
  dress() {
    const { look, skin, worn } = this;
    const face = new Map([[look.expression, look.amount]]);
    const hidesEars = this.figure.worn.some((item) => item.hidesEars && worn.has(item.slot));
    for (const { id, channel, low, high, hidesEars: automatic } of skin.sliders) {
      face.set(channel, lerp(low, high, automatic && hidesEars ? 1 : look.sliders[id]));
    }
    const channels = { face, hands: new Map([[this.hands, 1]]) };
    const tints = { skin: skin.tones[look.tone], hair: skin.hairColours[look.hairColour] };
    const head = skin.face && partsOf(skin.face.mesh)[skin.face.part];
    const shapedHead = head && shaped(head, face);
    this.drawn = this.figure.pieces.flatMap((piece) => {
      if ((piece.slot && !worn.has(piece.slot)) || piece.hiddenBy.some((slot) => worn.has(slot))) return [];
      const mesh = piece.style ? skin.styles[piece.style][look.styles[piece.style]]?.[piece.cover] : piece.mesh;
      if (mesh === undefined || mesh === null) return [];
      return partsOf(mesh).map((part, number) => {
        const nearest = piece.style && skin.face && nearestOf(skin.face.followers[mesh])[number];
        const shape = nearest ? following(part, nearest, head, shapedHead) : shaped(part, channels[piece.role] ?? []);
        return { part, shape, piece, tint: tints[piece.tint] ?? WHITE };
      });
    });
  }

  /** Take a clip's pose. `frames` are the bones in the world, and `skinning` takes the skin there from rest. */
  pose(clip, frame) {
    const hands = this.look.grip || clip?.hands || scene.grip;
    if (hands !== this.hands) {
      this.hands = hands;
      this.dress();
    }
    const placed = scaling(Array(3).fill(this.scale), this.place);
    const girths = this.skeleton.parents.map(() => [1, 1, 1]);
    for (const { key, bone, axis, low, high } of this.skin.girths)
      girths[bone][axis] *= lerp(low, high, this.look[key]);
    this.frames = poseAt(this.skeleton, clip, frame, this.stance).map((bone) => compose(placed, bone));
    this.skinning = this.frames.map((bone, i) => compose(compose(bone, scaling(girths[i])), this.skeleton.unbind[i]));
    for (const drawn of this.drawn) {
      if (!drawn.part.cloth || drawn.piece.bone !== null) continue;
      const cloth = hanging(drawn.part.cloth, this.skeleton, this.stance);
      cloth.advance(clip, frame);
      drawn.draped = cloth.draped(drawn.shape, this.skinning, this.scale);
    }
  }

  /** The transform of a held item, which is modelled in its bone's frame. */
  holding(piece) {
    return compose(this.frames[piece.bone], scaling(Array(3).fill(piece.scale)));
  }

  /** Call `visit(x, y, z, strongest bone)` for each posed vertex of the body and what it wears. */
  eachVertex(visit) {
    for (const { shape, piece, draped } of this.drawn) {
      if (piece.bone !== null || shape.unseen) continue;
      const { positions: p, bones, weights } = draped ?? shape;
      for (let v = 0, i = 0; v < bones.length; v += 4, i += 3) {
        let [x, y, z] = [0, 0, 0];
        for (let k = v; k < v + 4 && weights[k]; k++) {
          const m = draped ? UNMOVED : this.skinning[bones[k]];
          x += weights[k] * (m[0] * p[i] + m[1] * p[i + 1] + m[2] * p[i + 2] + m[3]);
          y += weights[k] * (m[4] * p[i] + m[5] * p[i + 1] + m[6] * p[i + 2] + m[7]);
          z += weights[k] * (m[8] * p[i] + m[9] * p[i + 1] + m[10] * p[i + 2] + m[11]);
        }
        visit(x, y, z, bones[v]);
      }
    }
  }

  /** The box round the skin of these bones, or of all. Where they have none, round the joints. */
  box(bones) {
    const low = [Infinity, Infinity, Infinity];
    const high = [-Infinity, -Infinity, -Infinity];
    const grow = (x, y, z, bone) => {
      if (bones && !bones.includes(bone)) return;
      [x, y, z].forEach((value, axis) => {
        low[axis] = Math.min(low[axis], value);
        high[axis] = Math.max(high[axis], value);
      });
    };
    this.eachVertex(grow);
    if (low[0] === Infinity) for (const [bone, m] of this.frames.entries()) grow(m[3], m[7], m[11], bone);
    return { low, high };
  }
}
