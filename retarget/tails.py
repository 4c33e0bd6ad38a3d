"""A tail on extra bones: it lags, sways with the gait, and stays out of the ground and the body."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from retarget.cycles import Frames
from retarget.rigs import RetargetRig
from retarget.soles import Sole
from rig import Pose, Skeleton
from rig.arrays import TINY, Floats, Ints, apply, compose, cross, dot, gathered, length, smoothstep, unit
from rig.human import HUMAN, SIDES, leg
from rig.humanoid import Appendage
from rig.rotations import IDENTITY, continuous, inverse, multiply, slerp, to_matrix

_LAG = 7.0  # frames by which the tip follows the hips
_DRAG = 1.2  # how far the tip is left behind, for each metre that the hips have moved in that time
_GAIT_SWAY, _IDLE_SWAY = 0.3, 0.08  # radians, at the tip
_SWAY_DELAY = 2.5  # radians of the cycle, from the root to the tip
_ASIDE = 0.6  # how far it goes out to the side of a body that sits or lies, against 1 along it
_ON_TAIL = 0.4  # a vertex with this much weight on a tail must stay over the ground
_STEEPEST_RISE = 0.7  # the sine, for a link that starts in the ground
_SHARPEST_BEND = np.radians(70)  # at one joint
_ROOT_BEND = np.radians(35)  # With more, it folds into the buttocks.
_GIRTH = 0.85  # the share of a limb's vertices that its capsule contains
_PUSHES = 3
_FLESH = [("pelvis", "spine2"), *(leg(side)[place : place + 2] for side in SIDES for place in range(3))]


@dataclass(frozen=True, eq=False)
class Flesh:
    """Capsules round the back, the legs and the feet, at rest."""

    bones: Ints
    ends: Floats  # (capsules, 2, 3)
    radii: Floats

    @classmethod
    def of(cls, rig: RetargetRig) -> Self:
        ends, radii = [], []
        for start, end in _FLESH:
            bones = [bone for bone in rig.skeleton.ancestors(rig.roles[end]) if bone >= rig.roles[start]]
            line = np.array([rig.joints[start], rig.joints[end]])
            is_foot = start.endswith("foot")
            points = rig.skin[rig.body.weights[:, bones + [rig.roles[end]] * is_foot].sum(axis=1) > 0.5]
            if is_foot and len(points):  # from the heel to the tip of the toes
                line = (points.min(axis=0) + points.max(axis=0)) / 2 + np.outer(
                    [-0.4, 0.4], [0, np.ptp(points[:, 1]), 0]
                )
            ends.append(line)
            radii.append(np.quantile(_from_lines(points, line[None]), _GIRTH) if len(points) else 0.0)
        return cls(HUMAN.indices([start for start, _ in _FLESH]), np.array(ends), np.array(radii))

    def posed(self, skeleton: Skeleton, pose: Pose) -> Floats:
        """Each capsule's start, and the way to its end: (frames, capsules, 2, 3)."""
        rest, lines = skeleton.rest, np.empty((len(pose.axes), len(self.bones), 2, 3), np.float32, order="F")
        for place, (bone, (start, end)) in enumerate(zip(self.bones.tolist(), self.ends, strict=True)):
            axes = pose.axes[:, bone]
            lines[:, place, 0] = pose.positions[:, bone] + apply(axes, (start - rest.positions[bone]) @ rest.axes[bone])
            lines[:, place, 1] = apply(axes, (end - start) @ rest.axes[bone])
        return lines


@dataclass(frozen=True, eq=False)
class KeptTail:
    skeleton: Skeleton
    chain: Appendage
    radii: Floats  # (bones,), of the skin round each link
    skin: Sole  # on the whole skeleton
    flesh: Flesh
    rooms: Floats  # (bones, capsules): how far each link's end stays from each capsule's axis

    @classmethod
    def of(cls, rig: RetargetRig, chain: Appendage, flesh: Flesh) -> Self:
        weights = rig.body.weights
        chosen = weights[:, rig.skeleton.subtree(chain.bones[0])].sum(axis=1)
        chosen = chosen >= min(_ON_TAIL, chosen.max())
        points = rig.skin[chosen]
        gaps = _from_lines(points, np.stack([chain.joints[:-1], chain.joints[1:]], axis=1))
        radii = gaps.max(axis=0, where=gaps.argmin(axis=1)[:, None] == np.arange(len(chain.bones)), initial=0)
        radii = np.maximum(radii, np.append(radii[1:], 0))
        # What overlaps at rest, as a tail's root does, may stay so.
        rooms = np.minimum(flesh.radii + radii[:, None], _from_lines(chain.joints[1:], flesh.ends)) * (flesh.radii > 0)
        skin = Sole.of(points, weights[chosen], rig.rest).outline
        return cls(rig.skeleton, chain, radii, skin, flesh, rooms.astype(np.float32))

    def swing(self, keys: Floats, poser: "Poser", frames: Frames, floor: Floats, is_driven: bool) -> None:
        """Change the keys, by aiming each link in turn. A tail with keys of its own is only kept out of the ground."""
        skeleton, bones = self.skeleton, list(self.chain.bones)
        links = apply(skeleton.rest.axes[bones].mT, np.diff(self.chain.joints, axis=0))  # each in its bone's frame
        if is_driven:
            ways = iter(
                [apply(poser.pose(bones).axes[:, bone], unit(link)) for bone, link in zip(bones, links, strict=True)]
            )
        else:
            ways = self._free_ways(poser.pose([0]), frames)
            lines = self.flesh.posed(skeleton, poser.pose(self.flesh.bones.tolist()))
        for place, (bone, link, way) in enumerate(zip(bones, links, ways, strict=True)):
            poser.forget(bone)
            parent, size = skeleton.parents[bone], max(float(length(link)), TINY)
            above = poser.pose([parent])[:, parent]
            start = above.positions + apply(above.axes, skeleton.origins[bone])
            now = apply(to_matrix(keys[:, bone] if is_driven else skeleton.rotations[bone]), link / size)
            if place == 1 and not is_driven:  # The body will be lifted until it lies on the tail's root.
                floor = np.minimum(floor, start[:, 2] - self.radii[1])
            least = np.minimum((floor + self.radii[place] - start[:, 2]) / size, _STEEPEST_RISE).astype(np.float32)
            if is_driven:
                way = _risen(way, least)
            elif place == 0:  # It is in the hips, where a push would only throw it about.
                way = _within(_ROOT_BEND, _risen(way, least), apply(above.axes, now))
            else:
                way = _risen(_within(_SHARPEST_BEND, way, apply(above.axes, now)), least)
                way = _dodged(way, start.astype(np.float32), size, least, lines, self.rooms[place], frames)
            way = apply(above.axes.mT, way.astype(float))
            turn = np.empty((len(way), 4), order="F")
            turn[:, 0], turn[:, 1:] = 1 + dot(now, way) + TINY, cross(now, way)
            keys[:, bone] = continuous(multiply(unit(turn), keys[:, bone] if is_driven else skeleton.rotations[bone]))
            if not is_driven:
                _close_loops(keys[:, bone], frames)

    def _free_ways(self, pose: Pose, frames: Frames) -> Iterator[Floats]:
        """Where each link would point with nothing in its way."""
        turn = compose(pose.axes[:, 0], self.skeleton.rest.axes[0].T).astype(np.float32)
        right, ahead, up = (turn[..., axis] for axis in range(3))
        fallen = smoothstep(0.8, 0.25, up[:, 2])[:, None]
        # It goes round one side as the body tips over. Straight down, it would have to flip over as it met the ground.
        aside = _ASIDE * np.maximum(
            smoothstep(0.15, 0.6, ahead[:, 2]), smoothstep(0.6, -0.3, up[:, 2]) * length(right[:, :2])
        )
        trailing = unit(-0.5 * up - (1 - np.abs(ahead[:, 2:])) * ahead + aside[:, None] * right)
        hips = (pose.positions[:, 0] + frames.gaps(pose.positions[:, 0])).astype(np.float32)
        sway = np.where(frames.strides != 0, _GAIT_SWAY, _IDLE_SWAY * np.minimum(frames.steps / 60, 1) * frames.loops)
        sway, phase = sway.astype(np.float32), (2 * np.pi * frames.progress).astype(np.float32)
        whole = max(float(self.chain.along[-1]), TINY)
        links = unit(np.diff(self.chain.joints, axis=0)).astype(np.float32)
        for link, along in zip(links, (self.chain.along[1:] / whole).tolist(), strict=True):
            way, limp = apply(turn, link), min(2 * along, 1)
            way[:, 2] += 0.7 * along * (link[2] - way[:, 2])  # It hangs as at rest, however the hips lean.
            way += fallen * limp * (trailing - way)
            way[:, 2] -= fallen[:, 0] * limp * along
            way += (limp * aside + sway * along * np.sin(phase - _SWAY_DELAY * along))[:, None] * right
            late = frames.earlier(np.vstack([way.T, hips.T]).T, _LAG * along)
            yield unit(unit(late[:, :3]) + np.clip(_DRAG / whole * (late[:, 3:] - hips), -0.5, 0.5))


class Poser:
    """Forward kinematics for only the bones that are asked for. The others' frames hold nothing."""

    def __init__(self, skeleton: Skeleton, keys: Floats, hips: Floats) -> None:
        self._skeleton, self._keys, self._done = skeleton, keys, {0}
        self._pose = Pose(np.empty((*keys.shape[:2], 3, 3), order="F"), np.empty((*keys.shape[:2], 3), order="F"))
        self._pose.axes[:, 0], self._pose.positions[:, 0] = to_matrix(keys[:, 0]), hips

    def forget(self, bone: int) -> None:
        """Its keys are about to change."""
        self._done -= {*self._skeleton.subtree(bone)}

    def pose(self, bones: list[int]) -> Pose:
        skeleton, pose = self._skeleton, self._pose
        for bone in sorted({above for own in bones for above in (own, *skeleton.ancestors(own))} - self._done):
            above = pose[:, skeleton.parents[bone]]
            pose.axes[:, bone] = compose(above.axes, to_matrix(self._keys[:, bone]))
            pose.positions[:, bone] = above.positions + apply(above.axes, skeleton.origins[bone])
            self._done.add(bone)
        return pose


def _within(radians: float, ways: Floats, straight: Floats) -> Floats:
    """Unit vectors, each brought within this angle of its straight one."""
    straight = straight.astype(ways.dtype)
    ahead = dot(ways, straight)
    least = length(cross(ways, straight)) / float(np.tan(radians))
    return unit(ways + np.maximum(least - ahead, 0)[:, None] * straight)


def _risen(ways: Floats, least: Floats) -> Floats:
    """Unit vectors that keep their headings, and rise by this much at least."""
    rises = np.maximum(ways[:, 2], least)
    risen = ways * (np.sqrt(1 - np.minimum(rises**2, 1)) / np.maximum(length(ways[:, :2]), TINY))[:, None]
    risen[:, 2] = rises
    return np.asarray(risen)


def _dodged(
    ways: Floats, starts: Floats, size: float, least: Floats, lines: Floats, rooms: Floats, frames: Frames
) -> Floats:
    """The ways of one link, turned until it is out of the capsules."""
    # A link that is longer than a capsule is wide could pass through it between its ends.
    shares = (0.5, 1.0) if size > 1.5 * rooms.min(where=rooms > 0, initial=np.inf) else (1.0,)
    touches = [(length(_off_lines(starts + share * size * ways, lines)) < rooms).any(axis=1) for share in shares]
    near = np.flatnonzero(np.any(touches, axis=0))
    if not len(near):
        return ways
    starts, lines, way, rises = gathered(starts, near), gathered(lines, near), gathered(ways, near), least[near]
    for share in shares * _PUSHES:
        offsets = _off_lines(starts + share * size * way, lines)
        gaps = length(offsets)
        # The push fades near a capsule's axis, where its direction would flip.
        pushes = offsets * (np.maximum(rooms - gaps, 0) / np.maximum(gaps, 0.3 * rooms + TINY))[..., None]
        way = _risen(unit(share * size * way + pushes.sum(axis=1)), rises)
    changes = np.zeros_like(ways)
    changes[near] = way - gathered(ways, near)
    # It gives way early and comes back late, and on each frame at least as far as it must.
    eased = frames.smoothed(changes, 2)
    eased += changes * np.clip(1 - dot(eased, changes) / np.maximum(dot(changes, changes), TINY), 0, 1)[:, None]
    return _risen(unit(ways + eased), least)


def _off_lines(points: Floats, lines: Floats) -> Floats:
    """From the nearest point of each line to each frame's point: (frames, lines, 3)."""
    offsets, spans = points[:, None] - lines[:, :, 0], lines[:, :, 1]
    sizes = np.maximum(dot(spans[:1], spans[:1]), TINY)
    offsets -= (dot(offsets, spans) / sizes).clip(0, 1)[..., None] * spans
    return offsets


def _from_lines(points: Floats, ends: Floats) -> Floats:
    """Distances (points, lines) from lines with these ends (lines, 2, 3)."""
    return length(_off_lines(points, np.stack([ends[:, 0], ends[:, 1] - ends[:, 0]], axis=1)[None]))


def _close_loops(keys: Floats, frames: Frames) -> None:
    """Change one bone's keys, in loops in which the body does not quite come round."""
    spans = frames.spans
    gaps = multiply(inverse(keys[spans.lasts]), keys[spans.firsts])
    if (is_open := spans.loops & (length(gaps[:, 1:]) > 1e-4)).any():
        chosen = np.flatnonzero(np.repeat(is_open, spans.lengths))
        gaps = np.repeat(gaps[is_open], spans.lengths[is_open], axis=0)
        keys[chosen] = multiply(keys[chosen], slerp(IDENTITY, gaps, frames.progress[chosen]))
