"""Checks that a skeleton from elsewhere is a biped in the engine's space, and that a skin lies on it."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from racekit_common import RacekitError, listed
from rig import Body, Skeleton
from rig.arrays import FORWARD, RIGHT, TINY, UP, Floats, Ints, length, unit
from rig.human import SIDES, TRUNK, arm, leg
from rig.rotations import IDENTITY, degrees_between, nearest_rotation, to_quaternion

_NUMBERED = re.compile(r"bip01_(.+?)(?:_\d+)?")
CHAINS = (TRUNK, *(leg(side)[:3] for side in SIDES), *((f"{side}_clavicle", *arm(side)) for side in SIDES))
"""The bones that physics can't do without, in runs from parent to child."""

_NEEDED = tuple(name for chain in CHAINS for name in chain)
_COMPARED = _NEEDED[1:]  # `racekit reframe` moves the pelvis and not the skin.
_MOST_YAW, _MOST_LEAN = 30, 70  # degrees; a troll leans a long way
_JOINT_TOLERANCE = 0.005  # of the skeleton's size
_SKIN_TOLERANCE = 0.25  # likewise, from a joint to the middle of its skin
_MOST_ASTRAY = 0.25  # of the bones; a big head or a tail lies far from its joint
_EXPORT = "Export the rig with `racekit reframe`, and import that file into the Kit."


def plain_name(bone: str) -> str:
    """A bone's name as `human_skeleton` spells it. TaleWorlds' FBX of that skeleton calls l_calf bip01_l_calf_2."""
    numbered = _NUMBERED.fullmatch(bone.lower())
    return numbered[1] if numbered else bone.lower()


def bones_by_plain_name(skeleton: Skeleton) -> dict[str, int]:
    """Where two bones have one plain name, the earlier wins."""
    return {plain_name(name): bone for bone, name in reversed(list(enumerate(skeleton.names)))}


def inherited(skeleton: Skeleton, numbers: Mapping[int, int]) -> Ints:
    """For each bone, its own number, else that of the nearest bone above it that has one, else -1."""
    lines = ([bone, *skeleton.ancestors(bone)] for bone in range(len(skeleton)))
    return np.array([next((numbers[up] for up in line if up in numbers), -1) for line in lines])


def require_human_bones(skeleton: Skeleton, subject: str) -> None:
    present = bones_by_plain_name(skeleton)
    if missing := [name for name in _NEEDED if name not in present]:
        raise RacekitError(f"{subject} lacks these bones of the human: {listed(missing, 4)}.", _EXPORT)


def require_upright(skeleton: Skeleton, subject: str) -> None:
    """Physics carried onto a skeleton that faces another way would bend its knees backwards."""
    joints = dict(zip(_NEEDED, _joints(skeleton, _NEEDED), strict=True))
    hips, ankles = ((joints[f"l_{name}"] + joints[f"r_{name}"]) / 2 for name in ("thigh", "foot"))
    right = unit(sum(joints[f"r_{name}"] - joints[f"l_{name}"] for name in ("thigh", "upperarm_twist")) * np.ones(3))
    if unit(unit(joints["head"] - hips) + unit(hips - ankles)) @ UP < np.cos(np.radians(_MOST_LEAN)):
        raise RacekitError(f"{subject} does not stand upright: its head must be towards +Z.", _EXPORT)
    if right @ RIGHT < np.cos(np.radians(_MOST_YAW)):
        yaw = abs(np.degrees(np.arctan2(right @ FORWARD, right @ RIGHT)))
        raise RacekitError(f"{subject} faces the wrong way: it is turned {yaw:.0f}° from +Y.", _EXPORT)
    bones = bones_by_plain_name(skeleton)
    if {"l_toe0", "r_toe0"} <= bones.keys():
        to_toes = _joints(skeleton, ("l_toe0", "r_toe0")).mean(axis=0) - ankles
        if unit(to_toes) @ FORWARD < -0.5:
            raise RacekitError(
                f"{subject} faces the wrong way: its toes point to -Y, with left and right swapped.", _EXPORT
            )


def on_skeleton(body: Body, skeleton: Skeleton, subject: str) -> Body:
    """The body's skin on another copy of its skeleton, whose bones may have other axes and another order.

    Skin on a bone that the other lacks goes to the nearest ancestor that it has.
    """
    own, other = bones_by_plain_name(body.skeleton), bones_by_plain_name(skeleton)
    remedy = "Name the file that the package was imported from, or import this one into the Kit again."
    if missing := [name for name in _COMPARED if name not in own]:
        raise RacekitError(f"{subject} is not on the package's skeleton: it has no bone {missing[0]}.", remedy)
    if fault := _mismatch(_joints(body.skeleton, _COMPARED), _joints(skeleton, _COMPARED)):
        raise RacekitError(f"{subject} does not lie on the package's skeleton: {fault}.", remedy)
    places = inherited(body.skeleton, {own[name]: other[name] for name in own.keys() & other.keys()})
    meshes = (
        replace(mesh, bones=np.maximum(places[mesh.bones], 0), weights=mesh.weights * (places[mesh.bones] >= 0))
        for mesh in body.meshes
    )
    return Body(skeleton, tuple(meshes))


def lies_on_its_bones(body: Body) -> bool:
    """False for a skin that was made for another rig, or in other units or axes."""
    points, weights = body.positions, body.weights
    amounts = weights.sum(axis=0)
    skinned = np.flatnonzero(amounts > 1)
    if not len(skinned):
        return False
    middles = weights[:, skinned].T @ points / amounts[skinned, None]
    size = np.ptp(_joints(body.skeleton, _NEEDED), axis=0).max()
    astray = length(middles - body.skeleton.rest.positions[skinned]) > _SKIN_TOLERANCE * size
    return bool(astray.mean() <= _MOST_ASTRAY)


def _joints(skeleton: Skeleton, names: tuple[str, ...]) -> Floats:
    bones = bones_by_plain_name(skeleton)
    return skeleton.rest.positions[[bones[name] for name in names]]


def _mismatch(joints: Floats, wanted: Floats) -> str:
    """How one set of joints differs from another, in words, or nothing."""
    tolerance = _JOINT_TOLERANCE * np.ptp(wanted, axis=0).max()
    errors = length(joints - wanted)
    if errors.max() <= tolerance:
        return ""
    ours, theirs = joints - joints.mean(axis=0), wanted - wanted.mean(axis=0)
    size = float((np.linalg.norm(ours) + TINY) / (np.linalg.norm(theirs) + TINY))
    turn = nearest_rotation(ours.T @ theirs)
    if length(ours @ turn / size - theirs).max() <= tolerance:
        if abs(size - 1) > _JOINT_TOLERANCE:
            return f"it is {size:.4g} times the size"
        if (degrees := float(degrees_between(IDENTITY, to_quaternion(turn)))) > 1:
            return f"it is turned by {degrees:.0f}°"
    return f"its {_COMPARED[errors.argmax()]} is {100 * errors.max():.1f} cm from the package's"
