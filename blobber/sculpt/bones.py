"""Chains of bones, the skeleton that they make, and the skin's weights on it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from blobber.sculpt.clay import Clay, distance_to
from rig import Skeleton
from rig.arrays import Floats, Ints, length, smoothstep, unit
from rig.geometry import sum_by
from rig.rotations import IDENTITY

MIRROR = np.array([-1.0, 1.0, 1.0])


@dataclass(frozen=True, eq=False)
class ChainJoint:
    """A bone takes over the skin from the one before it, across a plane through its joint."""

    bone: str  # a bone of the right side ends in _r, and has a twin
    position: Floats
    onward: Floats  # the plane's normal
    spread: float  # half the width of the hand-over
    early: float = 0.0  # how far before the joint the plane lies
    extra: bool = False  # beyond the contract's bones


@dataclass(frozen=True, eq=False)
class BoneChain:
    base: str  # the bone that it hangs from; "" for the root
    joints: tuple[ChainJoint, ...]
    softness: float  # how far its hold reaches beyond its own masses


@dataclass(eq=False)
class Armature:
    """The chain of each part of the clay, parents first."""

    extra_bones: bool
    chains: dict[str, BoneChain] = field(default_factory=dict)

    def add(self, part: str, base: str, softness: float, *joints: ChainJoint) -> None:
        kept = tuple(joint for joint in joints if self.extra_bones or not joint.extra)
        self.chains[part] = BoneChain(base, kept, softness)

    def skeleton(self) -> Skeleton:
        bones: dict[str, tuple[str, Floats]] = {}
        for chain in self.chains.values():
            parents = [chain.base, *(joint.bone for joint in chain.joints)]
            for side, flip in ((str, 1.0), (twin, MIRROR)):
                for parent, joint in zip(parents, chain.joints, strict=False):
                    bones.setdefault(side(joint.bone), (side(parent), joint.position * flip))
        return upright_skeleton(bones)


def twin(bone: str) -> str:
    """The bone's mirror image, which for one of the middle is itself."""
    return bone[:-1] + {"_r": "l", "_l": "r"}.get(bone[-2:], bone[-1:])


def upright_skeleton(bones: Mapping[str, tuple[str, Floats]]) -> Skeleton:
    """A skeleton from each bone's parent and position. Every bone has the model's own axes."""
    names = tuple(bones)
    parents = np.array([names.index(parent) if parent else -1 for parent, _ in bones.values()])
    positions = np.array([position for _, position in bones.values()])
    origins = positions - np.where(parents[:, None] < 0, 0, positions[parents])
    return Skeleton(names, parents, np.tile(IDENTITY, (len(names), 1)), origins)


def weigh(points: Floats, triangles: Ints, clay: Clay, armature: Armature, skeleton: Skeleton) -> Floats:
    """A weight table for the right half: the masses that hold a point choose its chain, and the joints share it out."""
    parts = {part: [mass for mass in clay.masses if mass.part == part] for part in armature.chains}
    gaps = {part: distance_to(masses, points) for part, masses in parts.items() if masses}
    nearest = np.min(list(gaps.values()), axis=0)
    table: Floats = np.zeros((len(points), len(skeleton)))
    for part, gap in gaps.items():
        chain = armature.chains[part]
        hold = smoothstep(chain.softness, 0, gap - nearest)
        bone = chain.base or chain.joints[0].bone
        for joint in chain.joints:
            passed = hold * smoothstep(
                -joint.spread, joint.spread, (points - joint.position) @ unit(joint.onward) + joint.early
            )
            table[:, skeleton.index(bone)] += hold - passed
            bone, hold = joint.bone, passed
        table[:, skeleton.index(bone)] += hold
    table = _smoothed(table / table.sum(axis=1, keepdims=True), points, triangles)
    own_side = 0.5 + 0.5 * smoothstep(0, 0.015, points[:, :1])
    return np.asarray(own_side * table + (1 - own_side) * table[:, twins(skeleton)])


def twins(skeleton: Skeleton) -> Ints:
    return skeleton.indices([twin(name) for name in skeleton.names])


def _smoothed(table: Floats, points: Floats, triangles: Ints) -> Floats:
    starts, ends = triangles[:, [0, 1, 2, 1, 2, 0]].ravel(), triangles[:, [1, 2, 0, 0, 1, 2]].ravel()
    # Far neighbours count for little, so a coarse mesh is blurred no wider than a fine one.
    pull = 0.12 * np.exp(-((length(points[starts] - points[ends]) / 0.04) ** 2))[:, None]
    for _ in range(2):
        table = table + sum_by(starts, pull * table[ends], len(points))
        table /= table.sum(axis=1, keepdims=True)
    return table
