"""Motion for what a clip's own rig lacks: tails and second arms on extra bones, and a tail that a body lies on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from retarget.rigs import RetargetRig
from retarget.soles import Sole
from rig import Clip, Pose, Skeleton
from rig.arrays import TINY, UP, Bools, Floats, Ints, apply, dot, length, smoothstep, unit
from rig.human import HUMAN, SIDES, arm, leg, played_on
from rig.humanoid import TAIL_LEG, Appendage, chain_from, find_second_arms, find_tails
from rig.rotations import IDENTITY, about, continuous, inverse, multiply, slerp, to_matrix, to_quaternion

_LAG = 7.0  # frames by which the tip follows the hips
_DRAG = 1.2  # how far the tip is left behind, for each metre that the hips have moved in that time
_GAIT_SWAY, _IDLE_SWAY = 0.3, 0.08  # radians, at the tip
_SWAY_DELAY = 2.5  # radians of the cycle, from the root to the tip
_SLITHER = np.radians(32)
_SAME_POSE = np.cos(np.radians(0.5) / 2)
_ON_TAIL = 0.4  # a vertex with this much weight on a tail must stay over the ground
_ARM_ECHO = 0.6  # of the real arm's turns, so that the two don't cross
_FLESH = [("pelvis", "spine2"), *(leg(side)[place : place + 2] for side in SIDES for place in (0, 1))]
_LOWER = HUMAN.index("spine2") + 1  # the bones of the legs and the back come first


@dataclass(frozen=True)
class Cycle:
    """How a clip is played."""

    loops: bool = False
    stride: float = 0.0  # metres a cycle, for a gait; negative when it goes backward


@dataclass(frozen=True, eq=False)
class _Frames:
    """For each frame of some clips that are laid end to end."""

    first: Ints
    steps: Ints  # from its clip's first frame to its last
    loops: Bools
    strides: Floats

    @classmethod
    def of(cls, clips: Sequence[Clip], cycles: Sequence[Cycle]) -> Self:
        counts = np.array([len(clip) for clip in clips])
        ends = np.array([clip.rotations[[0, -1], : len(HUMAN)] for clip in clips])
        loops = (np.abs(dot(ends[:, 0], ends[:, 1])).min(axis=1) > _SAME_POSE) | [cycle.loops for cycle in cycles]
        columns = counts.cumsum() - counts, counts - 1, loops, [cycle.stride for cycle in cycles]
        return cls(*(np.repeat(column, counts) for column in columns))

    @cached_property
    def numbers(self) -> Ints:
        return np.arange(len(self.first)) - self.first

    @cached_property
    def progress(self) -> Floats:
        return np.asarray(self.numbers / np.maximum(self.steps, 1))

    def earlier(self, values: Floats, frames: float) -> Floats:
        """A loop goes round. Another clip catches up by its end, where it may be held."""
        lag = frames * np.minimum(self.steps / (4 * _LAG), 1)
        held = np.maximum(self.numbers - np.minimum(lag, (self.steps - self.numbers) / 2), 0)
        places = np.where(self.loops, (self.numbers - lag) % np.maximum(self.steps, 1), held)
        low = places.astype(int)
        before, after = values[self.first + low], values[self.first + np.minimum(low + 1, self.steps)]
        return np.asarray(before + (places - low)[:, None] * (after - before))

    def gaps(self, values: Floats) -> Floats:
        """What brings each loop's end to its start, spread over its frames."""
        shares = (self.progress * self.loops).reshape(-1, *[1] * (values.ndim - 1))
        return np.asarray(shares * (values[self.first] - values[self.first + self.steps]))


@dataclass(frozen=True, eq=False)
class _Tail:
    chain: Appendage
    radii: Floats  # (bones,), of the skin round each link
    skin: Sole  # on the whole skeleton

    @classmethod
    def of(cls, rig: RetargetRig, chain: Appendage) -> Self:
        weights = rig.body.weights
        chosen = weights[:, rig.skeleton.subtree(chain.bones[0])].sum(axis=1)
        chosen = chosen >= min(_ON_TAIL, chosen.max())
        points, links = rig.skin[chosen], np.diff(chain.joints, axis=0)
        offsets = points[:, None] - chain.joints[:-1]
        shares = np.clip(dot(offsets, links) / np.maximum(dot(links, links), TINY), 0, 1)
        gaps = length(offsets - shares[..., None] * links)
        nearest = gaps.argmin(axis=1)[:, None] == np.arange(len(links))
        radii = gaps.max(axis=0, where=nearest, initial=0)
        return cls(
            chain, np.maximum(radii, np.append(radii[1:], 0)), Sole.of(points, weights[chosen], rig.rest).outline
        )


@dataclass(frozen=True, eq=False)
class Sway:
    """What is worked out once for a race's body."""

    skeleton: Skeleton
    tails: tuple[_Tail, ...]
    arms: tuple[Appendage, ...]
    girths: Floats  # of `_FLESH`
    lying: Appendage | None  # the tail on the leg bones

    @classmethod
    def of(cls, rig: RetargetRig) -> Self | None:
        """None for a body that the human's 28 tracks move whole."""
        body, humanoid = rig.body, rig.humanoid
        if len(rig.skeleton) == len(HUMAN) and not rig.lies_on_tail:
            return None
        tails = tuple(_Tail.of(rig, chain) for chain in find_tails(body, humanoid))
        lying = chain_from(body, humanoid, int(TAIL_LEG[0])) if rig.lies_on_tail else None
        girths = np.array([_girth(rig, *ends) for ends in _FLESH])
        return cls(rig.skeleton, tails, tuple(find_second_arms(body, humanoid)), girths, lying)

    def baked(self, clips: Sequence[Clip], cycles: Sequence[Cycle], driven: Sequence[int] = ()) -> list[Clip]:
        """The clips with a track for every bone. What hangs from the `driven` bones keeps its own keys."""
        if not clips:
            return []
        frames = _Frames.of(clips, cycles)
        keys = np.concatenate([clip.rotations for clip in clips])
        keys = keys if keys.shape[1] == len(self.skeleton) else played_on(self.skeleton, keys)
        roots = np.concatenate([clip.origins[:, 0] for clip in clips])
        if self.lying and self.lying.bones[0] not in driven:
            self._slither(self.lying, keys, frames)
        for chain in self.arms:
            if chain.bones[0] not in driven:
                self._echo(chain, keys)
        for tail in self.tails:
            pose = self._posed(keys, roots, range(_LOWER), self.skeleton.ancestors(tail.chain.bones[0]))
            # A swimmer has no ground.
            floor = np.where(np.minimum.reduceat(pose.positions[:, 0, 2], np.unique(frames.first)) < 0, -np.inf, 0.0)
            floor = np.repeat(floor, [len(clip) for clip in clips])
            self._swing(tail, keys, pose, frames, floor, tail.chain.bones[0] in driven)
            self._pose_bones(pose, keys, self.skeleton.subtree(tail.chain.bones[0]) + tail.skin.bones.tolist())
            # No turn raises a tail's root, so a body that falls on it lies on it.
            roots[:, 2] += np.maximum(floor - tail.skin.lowest(pose), 0)
        ends, offsets = np.cumsum([len(clip) for clip in clips])[:-1], roots - self.skeleton.origins[0]
        parts = zip(clips, np.split(continuous(keys), ends), np.split(offsets, ends), strict=True)
        return [
            replace(Clip.from_root_motion(clip.name, self.skeleton, turns, moves), fps=clip.fps)
            for clip, turns, moves in parts
        ]

    def _posed(self, keys: Floats, roots: Floats, *bones: Sequence[int]) -> Pose:
        """Only these bones, and those above them. The rest are zeros."""
        pose = Pose(np.zeros((*keys.shape[:2], 3, 3)), np.zeros((*keys.shape[:2], 3)))
        pose.axes[:, 0], pose.positions[:, 0] = to_matrix(keys[:, 0]), roots
        self._pose_bones(pose, keys, [bone for some in bones for bone in some])
        return pose

    def _pose_bones(self, pose: Pose, keys: Floats, bones: Sequence[int]) -> None:
        wanted = {above for bone in bones for above in (bone, *self.skeleton.ancestors(bone))}
        lacking = [bone for bone in sorted(wanted) if not pose.axes[0, bone].any()]
        for bone, turns in zip(lacking, to_matrix(keys[:, lacking]).swapaxes(0, 1), strict=True):
            above = pose[:, self.skeleton.parents[bone]]
            pose.axes[:, bone] = above.axes @ turns
            pose.positions[:, bone] = above.positions + above.axes @ self.skeleton.origins[bone]

    def _swing(self, tail: _Tail, keys: Floats, pose: Pose, frames: _Frames, floor: Floats, is_driven: bool) -> None:
        """Aim each link in turn, from the root out. A tail with keys of its own is only kept out of the ground."""
        rest, chain, parents = self.skeleton.rest, tail.chain, self.skeleton.parents
        bones, links = list(chain.bones), np.diff(chain.joints, axis=0)
        wanted = self._keyed_ways(chain, keys, pose) if is_driven else self._free_ways(chain, pose, frames)
        joints = pose.positions[:, HUMAN.indices([name for ends in _FLESH for name in ends])]
        starts, spans = joints[:, ::2], joints[:, 1::2] - joints[:, ::2]
        scaled = spans / np.maximum(dot(spans, spans), TINY)[..., None]
        # What overlaps at rest, as a tail's root does, may stay so.
        at_rest = np.array([[self.skeleton.position(name) for name in ends] for ends in _FLESH])
        rooms = np.minimum(self.girths + tail.radii[:, None], _from_lines(chain.joints[1:], *at_rest.swapaxes(0, 1)))
        for bone, link, way, radius, room in zip(bones, links, wanted, tail.radii, rooms, strict=True):
            self._pose_bones(pose, keys, [bone])
            start, size = pose.positions[:, bone], max(float(length(link)), TINY)
            if not is_driven:
                offsets = (start + size * way)[:, None] - starts
                offsets -= np.clip(dot(offsets, scaled), 0, 1)[..., None] * spans
                gaps = length(offsets)
                # The push fades near a bone's axis, where its direction would flip.
                pushes = offsets * (np.maximum(room - gaps, 0) / np.maximum(gaps, 0.3 * room + TINY))[..., None]
                way = unit(size * way + pushes.sum(axis=1))
            rise = np.maximum(way[:, 2], np.minimum((floor + radius - start[:, 2]) / size, 0.7))
            way = unit(way * (1 - UP)) * np.sqrt(1 - np.minimum(rise**2, 1))[:, None] + rise[:, None] * UP
            axes = pose.axes[:, bone]
            now = axes @ (link @ rest.axes[bone] / size)
            turn = np.column_stack([1 + dot(now, way) + TINY, np.cross(now, way)])
            pose.axes[:, bone] = to_matrix(turn) @ axes
            keys[:, bone] = to_quaternion(pose.axes[:, parents[bone]].mT @ pose.axes[:, bone])
        turns = continuous(keys[:, bones])
        gaps = frames.gaps(turns)
        if not is_driven and np.abs(gaps).max() > 1e-4:  # a loop in which the body does not quite come round
            first, last = turns[frames.first], turns[frames.first + frames.steps]
            shares = (frames.progress * frames.loops)[:, None]
            keys[:, bones] = multiply(turns, slerp(IDENTITY, multiply(inverse(last), first), shares))
            pose.axes[:, self.skeleton.subtree(bones[0])] = 0

    def _keyed_ways(self, chain: Appendage, keys: Floats, pose: Pose) -> list[Floats]:
        own, bones = Pose(pose.axes.copy(), pose.positions.copy()), list(chain.bones)
        self._pose_bones(own, keys, bones)
        local = apply(self.skeleton.rest.axes[bones].mT, unit(np.diff(chain.joints, axis=0)))
        return list(apply(own.axes[:, bones], local).swapaxes(0, 1))

    def _free_ways(self, chain: Appendage, pose: Pose, frames: _Frames) -> list[Floats]:
        """Where each link would point with nothing in its way."""
        turn = pose.axes[:, 0] @ self.skeleton.rest.axes[0].T
        fallen, prone = smoothstep(0.8, 0.25, turn[:, 2, 2])[:, None], np.clip(-turn[:, 2, 1], 0, 1)[:, None]
        supine = np.clip(turn[:, 2, 1], 0, 1)[:, None]
        # A fallen body's tail trails toward its feet: between the legs on its back, and over one hip on its face.
        trailing = -turn[..., 2] * (0.5 + 2 * supine) - prone * turn[..., 0] - (1 - prone - supine) * turn[..., 1]
        hips = pose.positions[:, 0] + frames.gaps(pose.positions[:, 0])
        sway = np.where(frames.strides != 0, _GAIT_SWAY, _IDLE_SWAY * np.minimum(frames.steps / 60, 1) * frames.loops)
        whole, ways = max(chain.along[-1], TINY), []
        for link, along in zip(unit(np.diff(chain.joints, axis=0)), chain.along[1:] / whole, strict=True):
            way, limp = turn @ link, min(2 * along, 1)
            way[:, 2] += 0.7 * along * (link[2] - way[:, 2])  # It hangs as at rest, however the hips lean.
            way += fallen * limp * (unit(trailing) - along * UP - way)
            way += (sway * along * np.sin(2 * np.pi * frames.progress - _SWAY_DELAY * along))[:, None] * turn[..., 0]
            late = frames.earlier(np.hstack([way, hips]), _LAG * along)
            ways.append(unit(unit(late[:, :3]) + np.clip(_DRAG * (late[:, 3:] - hips) / whole, -0.5, 0.5)))
        return ways

    def _slither(self, chain: Appendage, keys: Floats, frames: _Frames) -> None:
        """A wave as long as the stride, so that it stands still on the ground. It only turns about the vertical."""
        bones, rest = list(chain.bones), self.skeleton.rest
        middles = (chain.along[1:] + chain.along[:-1]) / 2
        goes = frames.strides != 0
        waves = (
            frames.progress[:, None] * goes[:, None]
            - middles / np.where(goes, frames.strides, chain.along[-1])[:, None]
        )
        headings = _SLITHER * np.sin(2 * np.pi * waves)
        bends = np.diff(headings, axis=1, prepend=0)
        keys[:, bones] = multiply(self.skeleton.rotations[bones], about(rest.axes[bones, 2], bends))

    def _echo(self, chain: Appendage, keys: Floats) -> None:
        """A second arm's first joints turn as the real arm's on its side do."""
        skeleton = self.skeleton
        side = SIDES[int(chain.joints[:, 0].mean() > skeleton.rest.positions[0, 0])]
        bones = [bone for bone in chain.bones if not any(word in skeleton.names[bone] for word in ("clav", "should"))]
        for bone, real in zip(bones, HUMAN.indices(arm(side)), strict=False):
            turns = slerp(IDENTITY, multiply(inverse(skeleton.rotations[real]), keys[:, real]), _ARM_ECHO)
            turns[:, 1:] = turns[:, 1:] @ skeleton.rest.axes[real].T @ skeleton.rest.axes[bone]
            keys[:, bone] = multiply(skeleton.rotations[bone], turns)


def _from_lines(points: Floats, starts: Floats, ends: Floats) -> Floats:
    """Distances (points, lines)."""
    offsets, spans = points[:, None] - starts, ends - starts
    shares = np.clip(dot(offsets, spans) / np.maximum(dot(spans, spans), TINY), 0, 1)
    return length(offsets - shares[..., None] * spans)


def _girth(rig: RetargetRig, start: str, end: str) -> float:
    bones = [bone for bone in rig.skeleton.ancestors(rig.roles[end]) if bone >= rig.roles[start]]
    points = rig.skin[rig.body.weights[:, bones].sum(axis=1) > 0.5]
    return float(np.median(_from_lines(points, rig.joints[start][None], rig.joints[end][None]))) if len(points) else 0.0
