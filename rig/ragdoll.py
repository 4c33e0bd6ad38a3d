"""A skeleton's physics, as the game stores it: capsules on bones, and joints between them."""

from dataclasses import dataclass
from typing import Literal

from rig.arrays import Floats


@dataclass(frozen=True, eq=False)
class Capsule:
    ends: Floats  # (2, 3), in the bone's frame
    radius: float


@dataclass(frozen=True, eq=False)
class BonePhysics:
    bone: str
    bone_type: str = ""  # such as biped_thigh_l; holsters find bones by it
    body_part: str = "none"  # the hit zone
    lower_body: bool = False
    mass: float = 0.0
    ragdoll: Capsule | None = None  # moves the corpse
    hit: Capsule | None = None  # what weapons strike
    max_hit_radius: float = 0.0


@dataclass(frozen=True, eq=False)
class Joint:
    kind: Literal["d6", "ik", "hinge"]
    name: str
    child: str
    parent: str
    rotation: Floats  # (4,), the joint's axes in the child's frame; twist is about its X
    position: Floats  # (3,), in the child's frame
    twist: tuple[float, float]  # least and greatest, in radians; a hinge's whole range
    swing: tuple[float, float] = (0.0, 0.0)  # the cone's two half angles
    motions: tuple[str, ...] = ()  # d6 only: locked, limited or free, for X, Y, Z, twist and the two swings
    linear_limit: float = 0.0  # d6 only


@dataclass(frozen=True, eq=False)
class Physics:
    bones: tuple[BonePhysics, ...]  # one a bone, in the skeleton's order
    joints: tuple[Joint, ...]
    usage: str = "human"
    bounds_padding: float = 0.2
