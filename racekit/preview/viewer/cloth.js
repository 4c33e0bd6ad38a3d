// A simple simulation of cooked cloth, with the steps of physics/cloth_motion.py. It runs at the written size.

import { cached, scene, unpack } from "./data.js";
import { compose } from "./maths.js";
import { poseAt } from "./pose.js";

/** Frames. After a longer jump in a clip, the cloth is hung again. */
const LONGEST_STEP = 8;
/** Metres. A body that moves further has jumped back to the start of a clip that is no loop. */
const LONGEST_MOVE = 0.8;

const clothOf = cached((written) => {
  const kinds = { bones: Uint8Array, pairs: Uint32Array, anchors: Uint32Array, corners: Uint32Array };
  return Object.fromEntries(Object.entries(written).map(([name, text]) => [name, unpack(text, kinds[name])]));
});

/** Points under `skinning`. Normals take no offset. */
function skinned(points, bones, weights, skinning, offset = 1) {
  const moved = new Float32Array(points.length);
  for (let v = 0, i = 0; v < bones.length; v += 4, i += 3) {
    for (let k = v; k < v + 4; k++) {
      const m = skinning[bones[k]];
      for (let r = 0; r < 3 && weights[k]; r++) {
        const turned = m[4 * r] * points[i] + m[4 * r + 1] * points[i + 1] + m[4 * r + 2] * points[i + 2];
        moved[i + r] += weights[k] * (turned + offset * m[4 * r + 3]);
      }
    }
  }
  return moved;
}

/** Pull point `i` back to within a radius of point `c` of `centres`. */
function within(points, i, centres, c, radius) {
  const x = points[i] - centres[c];
  const y = points[i + 1] - centres[c + 1];
  const z = points[i + 2] - centres[c + 2];
  const excess = 1 - radius / Math.sqrt(x * x + y * y + z * z);
  if (excess > 0) move(points, i, -excess, x, y, z);
}

function move(points, i, share, x, y, z) {
  points[i] += share * x;
  points[i + 1] += share * y;
  points[i + 2] += share * z;
}

function surfaceNormals(p, triangles) {
  const sums = new Float32Array(p.length);
  for (let t = 0; t < triangles.length; t += 3) {
    const [a, b, c] = [3 * triangles[t], 3 * triangles[t + 1], 3 * triangles[t + 2]];
    const [ux, uy, uz] = [p[b] - p[a], p[b + 1] - p[a + 1], p[b + 2] - p[a + 2]];
    const [vx, vy, vz] = [p[c] - p[a], p[c + 1] - p[a + 1], p[c + 2] - p[a + 2]];
    for (const i of [a, b, c]) move(sums, i, 1, uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx);
  }
  for (let i = 0; i < sums.length; i += 3) {
    const size = Math.hypot(sums[i], sums[i + 1], sums[i + 2]) || 1;
    for (let r = i; r < i + 3; r++) sums[r] /= size;
  }
  return sums;
}

const inStances = cached(() => ({}));

/** All who wear one mesh are at the same frame, so they share its simulation. */
export function hanging(written, skeleton, stance) {
  inStances(written)[stance] ??= new HangingCloth(written, skeleton, stance);
  return inStances(written)[stance];
}

class HangingCloth {
  constructor(written, skeleton, stance) {
    Object.assign(this, { cloth: clothOf(written), skeleton, stance });
    this.size = 3 * this.cloth.freedom.length;
  }

  /** Where the bones put the particles, and then the capsules' ends. */
  carried(clip, frame, share = 1) {
    const { cloth, skeleton } = this;
    const frames = poseAt(skeleton, clip, frame, this.stance, share);
    const skinning = frames.map((bone, i) => compose(bone, skeleton.unbind[i]));
    return skinned(cloth.carried, cloth.bones, cloth.weights, skinning);
  }

  /** Go on to this frame. A clip that has come round to its start goes on too, if it ends as it begins. */
  advance(clip, frame) {
    if (this.home && clip === this.clip && frame === this.frame) return;
    const home = this.carried(clip, frame);
    const frames = clip && clip === this.clip ? (frame - this.frame + clip.frames - 1) % (clip.frames - 1) : 0;
    const isNear = this.home?.every((value, i) => Math.abs(value - home[i]) < LONGEST_MOVE);
    if (frames > 0 && frames <= LONGEST_STEP && isNear) {
      for (; this.calming > 0; this.calming--) {
        this.step(this.home, 1 / scene.cloth.rate, scene.cloth.passes);
        this.speed.fill(0);
      }
      const seconds = frames / clip.fps;
      const steps = Math.ceil(seconds * scene.cloth.rate);
      for (let step = 1; step <= steps; step++) {
        this.step(
          this.home.map((value, i) => value + (step / steps) * (home[i] - value)),
          seconds / steps,
          scene.cloth.passes,
        );
      }
    } else this.settle(clip, frame, home);
    Object.assign(this, { clip, frame, home });
  }

  settle(clip, frame, home) {
    const { stride, mostWork, fewestStrides, movingRate, stillRate, still } = scene.cloth;
    const start = this.carried(clip, frame, 0);
    let travel = 0;
    for (let i = 0; i < start.length; i += 3) {
      travel = Math.max(travel, Math.hypot(...[i, i + 1, i + 2].map((r) => home[r] - start[r])));
    }
    const most = Math.max(Math.floor(mostWork / (this.cloth.restLengths.length + 1)), fewestStrides);
    const strides = Math.min(Math.floor(travel / stride) + 1, most);
    this.now = Float64Array.from(start.subarray(0, this.size));
    this.speed = new Float64Array(this.size);
    for (let step = 1; step <= strides; step++) this.step(this.carried(clip, frame, step / strides), 1 / movingRate, 1);
    for (let step = 0; step < still; step++) this.step(home, 1 / stillRate, 1);
    this.calming = scene.cloth.calming;
    this.speed.fill(0);
  }

  step(home, seconds, passes) {
    const { freedom, anchors, anchorLengths, radii } = this.cloth;
    const { now, speed, size } = this;
    const kept = Math.exp(-scene.cloth.damping * seconds);
    const p = now.map((value, i) => value + seconds * kept * speed[i]);
    for (let i = 2; i < size; i += 3) p[i] -= scene.cloth.gravity * seconds * seconds;
    for (let k = 0; k < radii.length; k += 2) this.collide(p, home.subarray(size + 3 * k), radii[k], radii[k + 1]);
    for (let n = 0, i = 0; i < size; n++, i += 3) {
      p[i + 2] = Math.max(p[i + 2], Math.min(home[i + 2], 0));
      within(p, i, home, i, freedom[n]);
      if (freedom[n]) within(p, i, home, 3 * anchors[n], anchorLengths[n]);
    }
    for (let pass = 0; pass < passes; pass++) this.tighten(p);
    this.speed = p.map((value, i) => (value - now[i]) / seconds);
    this.now = p;
  }

  tighten(p) {
    const { pairs, restLengths, squeezes, pulls } = this.cloth;
    for (let n = 0, k = 0; k < pairs.length; n++, k += 2) {
      const a = 3 * pairs[k];
      const b = 3 * pairs[k + 1];
      const x = p[b] - p[a];
      const y = p[b + 1] - p[a + 1];
      const z = p[b + 2] - p[a + 2];
      let excess = 1 - restLengths[n] / (Math.sqrt(x * x + y * y + z * z) + 1e-12);
      if (excess < 0) excess *= squeezes[n];
      move(p, a, excess * pulls[k], x, y, z);
      move(p, b, -excess * pulls[k + 1], x, y, z);
    }
  }

  collide(p, [sx, sy, sz, ex, ey, ez], startRadius, endRadius) {
    const [ax, ay, az] = [ex - sx, ey - sy, ez - sz];
    const square = ax * ax + ay * ay + az * az + 1e-12;
    for (let i = 0; i < p.length; i += 3) {
      const along = Math.min(Math.max(((p[i] - sx) * ax + (p[i + 1] - sy) * ay + (p[i + 2] - sz) * az) / square, 0), 1);
      const x = p[i] - sx - along * ax;
      const y = p[i + 1] - sy - along * ay;
      const z = p[i + 2] - sz - along * az;
      const lack = (startRadius + along * (endRadius - startRadius)) / (Math.sqrt(x * x + y * y + z * z) + 1e-12) - 1;
      if (lack > 0) move(p, i, lack, x, y, z);
    }
  }

  /** The shape in the world, under an actor's `skinning` and `scale`, and moved with its particles. */
  draped(shape, skinning, scale) {
    const { corners, shares } = this.cloth;
    const stiff = skinned(shape.positions, shape.bones, shape.weights, skinning);
    const each = (3 * corners.length) / stiff.length;
    const positions = stiff.map((value, i) => {
      let moved = 0;
      for (let k = each * Math.floor(i / 3), end = k + each; k < end; k++) {
        const place = 3 * corners[k] + (i % 3);
        moved += shares[k] * (this.now[place] - this.home[place]);
      }
      return value + scale * moved;
    });
    const [before, after] = [stiff, positions].map((points) => surfaceNormals(points, shape.triangles));
    const normals = skinned(shape.normals, shape.bones, shape.weights, skinning, 0);
    return { ...shape, positions, normals: normals.map((value, i) => value / scale + after[i] - before[i]) };
  }
}
