"""A donor's bodies and joints, transferred through the rest pose onto another skeleton."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from physics.placement import CHAINS, require_human_bones
from rig import BonePhysics, Capsule, Joint, Physics, Skeleton, aiming_turns
from rig.arrays import TINY, Floats, length, unit
from rig.human import HUMAN, SIDES, TRUNK, arm, arm_twists, grip, leg
from rig.names import plain_bone_name
from rig.rotations import multiply, to_quaternion

LEAST_RADIUS = 0.006
"""Capsules under 5 mm give NaN poses (EFSDK)."""

_ALIKE = 0.9  # The cosine between two axes that point the same way.

_SPANS = {start: (start, end) for chain in CHAINS for start, end in pairwise(chain)}
"""The two joints that give a bone its direction and length. A head or a foot has none, and stays upright."""
# Many rigs put the pelvis on top of the first spine joint, or even above it.
_SPANS["pelvis"] = ("pelvis", "spine2")
for _side in SIDES:
    _shoulder, _elbow, _wrist = arm(_side)
    _SPANS |= zip(arm_twists(_side), (_SPANS[_shoulder], _SPANS[_elbow]), strict=True)
    _SPANS |= dict.fromkeys((_wrist, grip(_side)), _SPANS[_elbow])


@dataclass(frozen=True, eq=False)
class Donor:
    skeleton: Skeleton
    physics: Physics
    source: str  # completes "physics from ..."


@dataclass(frozen=True, eq=False)
class _Transfer:
    """From a donor bone's frame to its counterpart's."""

    turn: Floats  # (3, 3), of its joints' frames
    linear: Floats  # (3, 3), of its points, with the stretch
    offset: Floats  # (3,)

    def points(self, points: Floats) -> Floats:
        return np.asarray(points @ self.linear.T + self.offset)


def transfer_physics(donor: Donor, skeleton: Skeleton) -> Physics:
    """The donor's physics on a skeleton that stands along +Z and faces +Y.

    Capsules stretch with their bone's length, and with the body's size across it. Masses, zones and limits are
    copied. Bones that the donor lacks get empty bodies.
    """
    theirs, ours = donor.skeleton.by_plain_name, skeleton.by_plain_name
    source, target = _landmarks(donor.skeleton, "The donor"), _landmarks(skeleton, "The skeleton")
    size = _stature(target) / _stature(source)
    bodies = [BonePhysics(name) for name in skeleton.names]
    transfers = {}
    for name in theirs.keys() & ours.keys():
        turn, linear = _world_maps(name, source, target, size)
        old, new = donor.skeleton.rest[theirs[name]], skeleton.rest[ours[name]]
        offset = target[name] + linear @ (old.positions - source[name]) - new.positions
        if name in TRUNK and has_human_axes(skeleton, name):
            # A cone that followed the hunch, and not the bone's own axes, would leave the bone resting outside it.
            turn = new.axes @ HUMAN.rest.axes[HUMAN.index(name)].T
        transfer = _Transfer(new.axes.T @ turn @ old.axes, new.axes.T @ linear @ old.axes, new.axes.T @ offset)
        body = donor.physics.bones[theirs[name]]
        bodies[ours[name]] = _transferred_body(body, skeleton.names[ours[name]], transfer, size)
        transfers[name] = transfer

    def transfer_joint(joint: Joint) -> Joint:
        child, parent = plain_bone_name(joint.child), plain_bone_name(joint.parent)
        transfer = transfers[child]
        return replace(
            joint,
            child=skeleton.names[ours[child]],
            parent=skeleton.names[ours[parent]],
            rotation=multiply(to_quaternion(transfer.turn), joint.rotation),
            position=transfer.linear @ joint.position,
        )

    joints = (j for j in donor.physics.joints if {*map(plain_bone_name, (j.child, j.parent))} <= transfers.keys())
    return replace(donor.physics, bones=tuple(bodies), joints=tuple(map(transfer_joint, joints)), usage="human")


def with_tails_low(physics: Physics, skeleton: Skeleton) -> Physics:
    """Extra bones on the hips or the legs count as the lower body, so a tail keeps the gait's sway in a swing."""
    hangs_on = skeleton.inherited({bone: bone for bone in range(len(HUMAN))})
    extra = zip(physics.bones[len(HUMAN) :], hangs_on[len(HUMAN) :].tolist(), strict=True)
    bodies = (replace(body, lower_body=above <= HUMAN.index("spine")) for body, above in extra)
    return replace(physics, bones=(*physics.bones[: len(HUMAN)], *bodies))


def has_human_axes(skeleton: Skeleton, bone: str) -> bool:
    """Whether the skeleton's bones run along X, and this bone of its trunk has Z to the side, as the human's do."""
    bones, rest = skeleton.by_plain_name, skeleton.rest
    hip, knee = (bones.get(name) for name in leg("l")[:2])
    if hip is None or knee is None:
        return False
    along = unit(rest.positions[knee] - rest.positions[hip]) @ rest.axes[hip][:, 0]
    return bool(min(along, rest.axes[bones[bone]][:, 2] @ HUMAN.rest.axes[HUMAN.index(bone)][:, 2]) > _ALIKE)


def _landmarks(skeleton: Skeleton, subject: str) -> dict[str, Floats]:
    """Joint positions by plain name. The pelvis counts as midway between the hips, wherever the rig has it."""
    require_human_bones(skeleton, subject)
    joints = {name: skeleton.rest.positions[bone] for name, bone in skeleton.by_plain_name.items()}
    return joints | {"pelvis": (joints["l_thigh"] + joints["r_thigh"]) / 2}


def _stature(joints: Mapping[str, Floats]) -> float:
    """From ankle to head along the bones, which bent knees and a hunch do not shorten."""
    paths = [leg(side)[:3] for side in SIDES] + [("pelvis", "spine2", "head")] * len(SIDES)
    total = length(np.diff([[joints[name] for name in path] for path in paths], axis=1)).sum()
    return max(float(total) / len(SIDES), TINY)


def _world_maps(
    name: str, source: Mapping[str, Floats], target: Mapping[str, Floats], size: float
) -> tuple[Floats, Floats]:
    """The turn that takes the donor's bone and its front onto ours, and that turn with the stretch."""
    start, end = _SPANS.get(name, (name, name))
    old, new = source[end] - source[start], target[end] - target[start]
    if min(length(old), length(new)) < 1e-4:
        return np.eye(3), size * np.eye(3)
    along = np.outer(unit(old), unit(old))
    turn = aiming_turns(old, new)
    return turn, turn @ (length(new) / length(old) * along + size * (np.eye(3) - along))


def _transferred_body(body: BonePhysics, name: str, transfer: _Transfer, size: float) -> BonePhysics:
    def moved(capsule: Capsule | None) -> Capsule | None:
        return capsule and Capsule(transfer.points(capsule.ends), max(capsule.radius * size, LEAST_RADIUS))

    reach = max(body.max_hit_radius * size, LEAST_RADIUS) if body.hit else body.max_hit_radius
    return replace(body, bone=name, ragdoll=moved(body.ragdoll), hit=moved(body.hit), max_hit_radius=reach)
