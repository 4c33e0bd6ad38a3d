"""Which bone moves with which, on rigs whose parents don't say so."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from retarget.rigs import RetargetRig
from rig import Pose
from rig.arrays import Floats, Ints, apply, compose, gathered
from rig.human import HUMAN


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """A bone's carrier is its parent, except that a foot which hangs on the root is carried by its calf."""

    hub: int  # the pelvis
    carriers: dict[int, int]  # for each bone that moves with the hub
    moving: list[int]  # the hub, then those bones, carriers first. Roots above the hub stay at rest.
    loose: list[int]  # the bones that need position keys
    trailing: list[int]  # roots on the floor that hold some skin. They go along under the hips, and stay level.

    @classmethod
    def of(cls, rig: RetargetRig) -> Self:
        skeleton, hub = rig.skeleton, rig.bearer("pelvis")
        parents = dict(enumerate(skeleton.parents.tolist()))
        anchors = _anchors(rig)
        trailing = [bone for bone in _floor_roots(rig, hub) if anchors.pop(bone, None) is not None]
        carriers = parents | {
            bone: anchor for bone, anchor in anchors.items() if anchor not in [bone, *skeleton.ancestors(bone)]
        }
        del carriers[hub]
        moving = _carried(_inverted(carriers), hub)
        loose = [bone for bone in moving if carriers.get(bone) != parents[bone]]
        loose += [bone for bone, parent in parents.items() if bone in trailing or parent in trailing]
        return cls(hub, {bone: carriers[bone] for bone in moving[1:]}, moving, loose, trailing)

    def carried_by(self, bone: int) -> list[int]:
        """This bone and all that move with it."""
        return _carried(self._below, bone)

    @cached_property
    def _below(self) -> dict[int, list[int]]:
        return _inverted(self.carriers)

    def turn(self, pose: Pose, bone: int, frames: Ints, turns: Floats) -> None:
        """Change the pose: on these frames, turn a bone about its joint with all that it carries."""
        pivot = gathered(pose.positions[:, bone], frames)
        turn_bones(pose, self.carried_by(bone), frames, turns, pivot, pivot)


def turn_bones(pose: Pose, bones: list[int], frames: Ints | None, turns: Floats, pivot: Floats, onto: Floats) -> None:
    """Change the pose, on these frames or on all: turn the bones about a pivot, which then moves."""
    turns = np.asfortranarray(turns)
    for bone in bones:
        axes, positions = pose.axes[:, bone], pose.positions[:, bone]
        if frames is None:
            axes[:], positions[:] = compose(turns, axes), onto + apply(turns, positions - pivot)
        else:
            axes.T[..., frames] = compose(turns, gathered(axes, frames)).T
            positions.T[:, frames] = (onto + apply(turns, gathered(positions, frames) - pivot)).T


def _floor_roots(rig: RetargetRig, hub: int) -> list[int]:
    """Automatic weights leak from the heels onto such a bone. If it crouched with the hips, it would bury them."""
    knees = rig.joints.get("l_calf", [-np.inf] * 3)[2]
    above = (bone for bone in rig.skeleton.ancestors(hub) if bone not in rig.roles.values())
    return [bone for bone in above if rig.rest.positions[bone, 2] < knees]


def _anchors(rig: RetargetRig) -> dict[int, int]:
    """The bone that each role, and each other bone with skin, must stay with."""
    skinned = np.zeros(len(rig.skeleton), dtype=bool)
    for mesh in rig.body.meshes:
        skinned[mesh.bones[mesh.weights > 0]] = True
    owners = rig.humanoid.owners
    anchors = {bone: rig.bearer(owner) for bone, owner in enumerate(owners) if owner and skinned[bone]}
    for role, bone in rig.roles.items():
        above = [HUMAN.names[ancestor] for ancestor in HUMAN.ancestors(HUMAN.index(role))]
        # A twist bone is often a leaf beside the chain.
        above = [name for name in above if not name.endswith("twist1")]
        anchors[bone] = next((rig.roles[name] for name in above if name in rig.roles), rig.bearer("pelvis"))
    return anchors


def _inverted(carriers: dict[int, int]) -> dict[int, list[int]]:
    below: dict[int, list[int]] = {}
    for bone, carrier in carriers.items():
        below.setdefault(carrier, []).append(bone)
    return below


def _carried(below: dict[int, list[int]], top: int) -> list[int]:
    found = [top]
    for bone in found:
        found += below.get(bone, [])
    return found
