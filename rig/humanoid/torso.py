"""The frame that the trunk's bones are measured in, and the measures that the head and the spine share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rig.arrays import TINY, Floats, degrees_apart, unit
from rig.humanoid.limbs import Pair
from rig.humanoid.tree import Tree

SAME_PLACE = 0.02  # of the torso
_LOWEST_CHEST, _LOWEST_NECK, _BIPED_NECK = 0.3, 0.85, 1.08  # heights in torsos, which tell a neck from a spine
_NECK_BONE = 0.7  # of the spine's bone below it
ABOVE_HIPS, AT_SHOULDERS = 0.03, 0.97  # heights with some slack, as joints are never exactly level


@dataclass(frozen=True, eq=False)
class Torso:
    """From between the hips to between the shoulders. Its length is the unit of all that is measured on it."""

    tree: Tree
    hips: Floats
    shoulders: Floats
    legs: Pair | None
    arms: Pair | None

    @property
    def length(self) -> float:
        return max(math.dist(self.hips, self.shoulders), TINY)

    @property
    def axis(self) -> Floats:
        return unit(self.shoulders - self.hips)

    @property
    def stoop(self) -> float:
        """Degrees between the line of the legs and the line of the torso."""
        assert self.legs
        return float(degrees_apart(self.hips - self.legs.middles[2], self.shoulders - self.hips))

    def heights(self, points: Floats) -> Floats:
        """0 at the hips and 1 at the shoulders."""
        return np.asarray((points - self.hips) @ (self.shoulders - self.hips) / self.length**2)

    @property
    def pairs(self) -> list[Pair]:
        return [pair for pair in (self.legs, self.arms) if pair]

    @property
    def outside_limbs(self) -> list[int]:
        inside = {bone for pair in self.pairs for limb in pair.limbs for bone in self.tree.subtree(limb.line[0])}
        return [bone for bone in self.tree.order if bone not in inside]

    def shared_ancestors(self, pair: Pair | None) -> list[int]:
        if pair is None:
            return []
        left, right = (self.tree.lineage(limb.bones[0])[:-1] for limb in pair.limbs)
        return [a for a, b in zip(left, right, strict=False) if a == b]


def distinct_joints(torso: Torso, bones: Sequence[int], taken: Sequence[int], kept: set[int]) -> list[int]:
    """One bone for each joint, and only bones with skin where there are any."""
    tree, near = torso.tree, SAME_PLACE * torso.length
    if sum(tree.skinned[bone] for bone in bones) >= 3:
        bones = [bone for bone in bones if tree.skinned[bone] or bone in kept]
    chosen: list[int] = []
    for bone in sorted(bones, key=lambda bone: (bone not in kept, not tree.skinned[bone])):
        if bone in kept or all(math.dist(tree.points[bone], tree.points[other]) > near for other in (*taken, *chosen)):
            chosen.append(bone)
    return [bone for bone in bones if bone in chosen]


def neck_bones(torso: Torso, stations: Sequence[int], heights: Sequence[float]) -> list[int]:
    """Those above the chest. The arms hang on the chest, or on a Biped on the neck, which is above the shoulders."""
    carriers = set(torso.shared_ancestors(torso.arms))
    chest = next((bone for bone in reversed(stations) if bone in carriers), None)
    if chest is None or heights[chest] < _LOWEST_CHEST:
        return [bone for bone in stations if heights[bone] > AT_SHOULDERS]
    after = stations[stations.index(chest) + 1 :]
    is_neck = heights[chest] > AT_SHOULDERS and chest != stations[0]
    if is_neck and after:  # The bones of a neck are shorter than those of a spine.
        longest = _NECK_BONE * (heights[chest] - heights[stations[stations.index(chest) - 1]])
        is_neck = heights[chest] > _BIPED_NECK and heights[after[0]] - heights[chest] < longest
    return [chest] * is_neck + [bone for bone in after if heights[bone] > _LOWEST_NECK]
