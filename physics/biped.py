"""racekit's own physics for the human's skeleton: the donor when the game's is not at hand.

It is our invention. It has the human's counts, bone types and hit zones, the few values that TAOM and EFSDK
published, and textbook segment masses (for 80 kg) and joint ranges.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from physics.transfer import Donor
from rig import BonePhysics, Capsule, Joint, Physics
from rig.human import HUMAN
from rig.rotations import about

_Point = tuple[float, float, float]
_D6_MOTIONS = ("locked",) * 3 + ("limited",) * 3
_D6_LINEAR_LIMIT = 0.01


@dataclass(frozen=True)
class _Range:
    """A joint's freedom, in degrees. Both swings are alike, since nobody knows which axis the game takes first."""

    twist: float
    swing: float
    lean: float = 0.0  # of the cone's centre towards the bone's Y, which is forward on a leg and backward on an arm


@dataclass(frozen=True)
class _Segment:
    """A bone's body. Limbs are given for the left side, and `*` stands for the side."""

    bone_type: str
    body_part: str
    mass: float = 0.0
    ends: tuple[_Point, _Point] | None = None
    hit_radius: float = 0.0
    ragdoll_radius: float = 0.0
    joint: _Range | None = None


def _along(start: float, end: float, ahead: float = 0.0) -> tuple[_Point, _Point]:
    return (start, ahead, 0.0), (end, ahead, 0.0)


def _across(up: float, half_length: float) -> tuple[_Point, _Point]:
    return (up, 0.0, -half_length), (up, 0.0, half_length)


_SEGMENTS = {
    "pelvis": _Segment("abdomen", "abdomen", 11.0, _across(0.0, 0.06), 0.135, 0.08),
    "*_thigh": _Segment("thigh_*", "legs", 8.0, _along(0.07, 0.36), 0.1, 0.07, _Range(25, 50, 25)),
    "*_calf": _Segment("calf_*", "legs", 4.8, _along(0.04, 0.4), 0.075, 0.055, _Range(5, 55, -55)),
    "*_foot": _Segment("foot_*", "legs", 0, ((0.05, -0.02, 0.0), (0.07, 0.15, 0.0)), 0.06, 0, _Range(15, 30)),
    "*_toe0": _Segment("toe_*", "none"),
    "spine": _Segment("spine_1", "abdomen", 7.0, _across(0.07, 0.045), 0.125, 0.08, _Range(25, 20)),
    "spine1": _Segment("spine_2", "chest", 8.0, _across(0.07, 0.05), 0.13, 0.08, _Range(25, 20)),
    "spine2": _Segment("thorax", "chest", 9.0, _across(0.05, 0.06), 0.135, 0.085, _Range(25, 20)),
    "neck": _Segment("neck", "neck", 1.6, _along(0.02, 0.09), 0.07, 0.045, _Range(30, 25)),
    "head": _Segment("head", "head", 5.0, _along(0.07, 0.14, 0.015), 0.11, 0.085, _Range(40, 30)),
    "*_clavicle": _Segment("shoulder_*", "shoulder_*", 2.2, _along(0.03, 0.12), 0.08, 0.045, _Range(10, 15)),
    "*_upperarm_twist": _Segment("upperarm_*", "arm_*", 2.4, _along(0.03, 0.26), 0.07, 0.05, _Range(45, 75)),
    "*_upperarm_twist1": _Segment("upperarm_twist1_*", "arm_*"),
    "*_foretwist": _Segment("forearm_*", "arm_*", 1.8, _along(0.03, 0.27), 0.055, 0.04, _Range(20, 65, -65)),
    "*_foretwist1": _Segment("forearm1_*", "arm_*"),
    "*_hand": _Segment("hand_*", "arm_*", 0, _along(0.04, 0.13), 0.055, 0, _Range(30, 45)),
    "*_finger0": _Segment("item_*", "none"),
}


def _side_and_segment(name: str) -> tuple[str, _Segment]:
    return ("", _SEGMENTS[name]) if name in _SEGMENTS else (name[0], _SEGMENTS["*" + name[1:]])


def _body(name: str) -> BonePhysics:
    side, segment = _side_and_segment(name)

    def capsule(radius: float) -> Capsule | None:
        return Capsule(np.array(segment.ends), radius) if radius else None

    return BonePhysics(
        bone=name,
        bone_type="biped_" + segment.bone_type.replace("*", side),
        body_part=segment.body_part.replace("*", "left" if side == "l" else "right"),
        lower_body=HUMAN.index(name) < HUMAN.index("spine"),
        mass=segment.mass,
        ragdoll=capsule(segment.ragdoll_radius),
        hit=capsule(segment.hit_radius),
        max_hit_radius=segment.hit_radius,
    )


def _joints(kind: Literal["d6", "ik"]) -> Iterator[Joint]:
    """A d6 joins two ragdoll capsules, passing over the twist bones. An ik joins a bone to its parent."""
    segments = [_side_and_segment(name)[1] for name in HUMAN.names]
    is_d6 = kind == "d6"
    for bone, (name, segment) in enumerate(zip(HUMAN.names, segments, strict=True)):
        if segment.joint is None or (is_d6 and not segment.ragdoll_radius):
            continue
        parent = next(HUMAN.names[up] for up in HUMAN.ancestors(bone) if segments[up].ragdoll_radius or not is_d6)
        twist, swing, lean = np.radians([segment.joint.twist, segment.joint.swing, segment.joint.lean]).tolist()
        yield Joint(
            kind=kind,
            name=f"joint_{parent}_{name}",
            child=name,
            parent=parent,
            rotation=about(np.array([0.0, 0.0, 1.0]), lean),
            position=np.zeros(3),
            twist=(-twist, twist),
            swing=(swing, swing),
            motions=_D6_MOTIONS if is_d6 else (),
            linear_limit=_D6_LINEAR_LIMIT if is_d6 else 0.0,
        )


BIPED = Donor(HUMAN, Physics(tuple(map(_body, HUMAN.names)), (*_joints("d6"), *_joints("ik"))), "racekit's own biped")
