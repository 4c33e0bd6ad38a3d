"""Checks that a skeleton from elsewhere is a biped in the engine's space, and that a skin lies on it."""

import numpy as np

from racekit_common import RacekitError, listed
from rig import Body, Skeleton, rebound, stray_bones
from rig.arrays import FORWARD, RIGHT, UP, Floats, length, unit
from rig.human import SIDES, TRUNK, arm, leg
from rig.rotations import IDENTITY, degrees_between, fit_similarity, to_quaternion

CHAINS = (TRUNK, *(leg(side)[:3] for side in SIDES), *((f"{side}_clavicle", *arm(side)) for side in SIDES))
"""The bones that physics can't do without, in runs from parent to child."""

_NEEDED = tuple(name for chain in CHAINS for name in chain)
_COMPARED = _NEEDED[1:]  # `racekit reframe` moves the pelvis and not the skin.
_MOST_YAW, _MOST_LEAN = 30, 70  # degrees; a troll leans a long way
_BACKWARD = -0.5  # the cosine of 120°: splayed toes may point sideways
_JOINT_TOLERANCE = 0.005  # of the skeleton's size
_MOST_ASTRAY = 0.25  # of the bones; a big head or a tail lies far from its joint
_EXPORT = "Export the rig with `racekit reframe`, and import that file into the Kit."


def require_human_bones(skeleton: Skeleton, subject: str) -> None:
    if missing := [name for name in _NEEDED if name not in skeleton.by_plain_name]:
        raise RacekitError(f"{subject} lacks these bones of the human: {listed(missing, 4)}.", _EXPORT)


def require_upright(skeleton: Skeleton, subject: str) -> None:
    """Physics transferred onto a skeleton that faces another way would bend its knees backwards."""
    joints = dict(zip(_NEEDED, _joints(skeleton, _NEEDED), strict=True))
    hips, ankles = ((joints[f"l_{name}"] + joints[f"r_{name}"]) / 2 for name in ("thigh", "foot"))
    right = unit(sum(joints[f"r_{name}"] - joints[f"l_{name}"] for name in ("thigh", "upperarm_twist")) * np.ones(3))
    if unit(unit(joints["head"] - hips) + unit(hips - ankles)) @ UP < np.cos(np.radians(_MOST_LEAN)):
        raise RacekitError(f"{subject} does not stand upright: its head must be towards +Z.", _EXPORT)
    if right @ RIGHT < np.cos(np.radians(_MOST_YAW)):
        yaw = abs(np.degrees(np.arctan2(right @ FORWARD, right @ RIGHT)))
        raise RacekitError(f"{subject} faces the wrong way: it is turned {yaw:.0f}° from +Y.", _EXPORT)
    if {"l_toe0", "r_toe0"} <= skeleton.by_plain_name.keys():
        to_toes = _joints(skeleton, ("l_toe0", "r_toe0")).mean(axis=0) - ankles
        if unit(to_toes) @ FORWARD < _BACKWARD:
            raise RacekitError(
                f"{subject} faces the wrong way: its toes point to -Y, with left and right swapped.", _EXPORT
            )


def on_skeleton(body: Body, skeleton: Skeleton, subject: str) -> Body:
    """The body's skin on another copy of its skeleton, whose bones may have other axes and another order.

    Skin on a bone that the other lacks goes to the nearest ancestor that it has.
    """
    remedy = "Name the file that the package was imported from, or import this one into the Kit again."
    if missing := [name for name in _COMPARED if name not in body.skeleton.by_plain_name]:
        raise RacekitError(f"{subject} is not on the package's skeleton: it has no bone {missing[0]}.", remedy)
    if fault := _mismatch(_joints(body.skeleton, _COMPARED), _joints(skeleton, _COMPARED)):
        raise RacekitError(f"{subject} does not fit the package's skeleton: {fault}.", remedy)
    return rebound(body, skeleton)


def lies_on_its_bones(body: Body) -> bool:
    """False for a skin that was made for another rig, or in other units or axes."""
    stray, skinned = stray_bones(body)
    return skinned > 0 and len(stray) <= _MOST_ASTRAY * skinned


def _joints(skeleton: Skeleton, names: tuple[str, ...]) -> Floats:
    return skeleton.rest.positions[[skeleton.by_plain_name[name] for name in names]]


def _mismatch(joints: Floats, wanted: Floats) -> str:
    """How one set of joints differs from another, in words, or nothing."""
    tolerance = _JOINT_TOLERANCE * np.ptp(wanted, axis=0).max()
    errors = length(joints - wanted)
    if errors.max() <= tolerance:
        return ""
    fit = fit_similarity(joints, wanted)
    if length(fit.points(joints) - wanted).max() <= tolerance:
        if abs(1 / fit.scale - 1) > _JOINT_TOLERANCE:
            return f"it is {1 / fit.scale:.4g} times the size"
        if (degrees := float(degrees_between(IDENTITY, to_quaternion(fit.turn)))) > 1:
            return f"it is turned by {degrees:.0f}°"
    return f"its {_COMPARED[errors.argmax()]} is {100 * errors.max():.1f} cm from the package's"
