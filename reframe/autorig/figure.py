"""A biped's joints, in a solid that stands on z = 0, is 1 tall, and mirrors in x = 0. It may face either way."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reframe.autorig.arms import TracedArm, find_arm
from reframe.autorig.legs import Legs, find_legs, slices
from reframe.autorig.solid import VoxelSolid
from rig.arrays import UP, Floats, degrees_apart, length
from rig.human import HUMAN, HUMAN_HEIGHT, SIDES, arm, leg

_FLIP = np.array([-1, 1, 1])
_HUMAN_ARMS, _HUMAN_LEGS = (
    np.array([[HUMAN.position(name) for name in limb(side)[:3]] for side in SIDES]) / HUMAN_HEIGHT
    for limb in (arm, leg)
)


@dataclass(frozen=True, eq=False)
class FoundFigure:
    """The limb at -x comes first. One that was not found lies where the human's does, and has a doubt."""

    legs: Floats  # (2, 3, 3): hip, knee, ankle
    arms: Floats  # (2, 3, 3): shoulder, elbow, wrist
    head: Floats
    doubts: dict[str, str]  # by "legs" and "arms"
    oddness: float  # how far its proportions are from the usual


def find_figure(solid: VoxelSolid, thorough: bool = True) -> FoundFigure:
    """Unless it is to be thorough, it gives up when there are no legs."""
    legs = find_legs(solid)
    doubts = {"legs": why} if (why := _leg_doubt(legs)) else {}
    found, why = _arms(solid, legs) if legs and (thorough or not doubts) else (None, "no arms were found")
    if why:
        doubts["arms"] = why
    arms = _evened(np.array([one.joints for one in found])) if found else _HUMAN_ARMS
    shoulders = arms[:, 0].mean(axis=0)
    head = _head(solid, shoulders)
    if not legs:
        return FoundFigure(_HUMAN_LEGS, arms, head, doubts, np.inf)
    joints = _evened(_leg_joints(solid, legs, shoulders[2], abs(arms[0, 0, 0])))
    if "legs" not in doubts and found and (why := _trunk_doubt(legs, joints, shoulders)):
        doubts["legs"] = why
    oddness = abs(shoulders[2] - 0.75) + abs(legs.crotch / max(shoulders[2], 0.1) - 0.5) / 2
    return FoundFigure(joints, arms, head, doubts, float(oddness))


def _evened(pair: Floats) -> Floats:
    """Limbs that nearly mirror each other are made to."""
    mean = (pair[0] * _FLIP + pair[1]) / 2
    return np.array([mean * _FLIP, mean]) if length(pair[1] - mean).max() < 0.025 else pair


_SHORTEST_LEG = 0.035  # what shows of it, under a belly or a robe
_WIDEST_STANCE = 0.3


def _leg_doubt(legs: Legs | None) -> str | None:
    if not legs or legs.crotch < _SHORTEST_LEG:
        return "no gap between two legs was found"
    left, right = legs.at(legs.crotch / 2)
    if legs.stance > 0.05 or length(left * _FLIP - right) > 0.12 or right[0] > _WIDEST_STANCE:
        return "it does not stand on two feet, side by side"
    return None


_MOST_LEAN = 32  # degrees, from the hips to the shoulders


def _trunk_doubt(legs: Legs, joints: Floats, shoulders: Floats) -> str | None:
    if legs.crotch > 0.8 * shoulders[2]:
        return "its legs part too near its shoulders"
    if (lean := float(degrees_apart(shoulders - joints[:, 0].mean(axis=0), UP))) > _MOST_LEAN:
        return f"its trunk leans {lean:.0f} degrees"
    return None


_SHORTEST_ARM = 0.15  # clear of the trunk
_SHOULDER_HEIGHTS = (0.36, 0.92)
_FLATTEST = 2.6  # Arms have up to 2.
_STEEPEST = 68  # degrees below the level; a lower arm can't be told from the trunk
_MOST_RAISED = 25


def _arms(solid: VoxelSolid, legs: Legs) -> tuple[list[TracedArm] | None, str | None]:
    x, _, z = solid.points.T
    graph = solid.graph(
        1 + 0.06 * np.maximum(z - np.abs(x), -2)
    )  # Of equal ways, the one along an arm's underside wins.
    ankles = legs.at(0.03)
    taken = np.zeros(len(solid.points), dtype=bool)
    pairs = []
    for attempt in range(3):  # The widest pair may be wings or a hat's brim.
        left, right = (find_arm(solid, graph, sign, at, taken) for sign, at in zip((-1, 1), ankles, strict=True))
        if not left or not right:
            break
        pairs.append(([left, right], next(_arm_doubts(left, right), None)))
        taken = taken | left.voxels | right.voxels
        if attempt:  # A brim goes all the way round.
            taken |= z > z[right.voxels].min() - 0.02
        if np.abs(x[~taken & (z > 0.25)]).max(initial=0) < 0.55 * right.tip[0]:
            break
    sound = [pair for pair, why in pairs if not why]
    if len(sound) > 1 and sound[1][0].free > 0.6 * sound[0][0].free:
        return sound[0], "two pairs of limbs could be its arms"
    if sound:
        return sound[0], None
    return pairs[0] if pairs else (None, "no arms stand clear of its trunk")


def _arm_doubts(left: TracedArm, right: TracedArm) -> Iterator[str]:
    for one in (left, right):
        shoulder, elbow, wrist = one.joints
        drop = float(degrees_apart(wrist - shoulder, UP)) - 90
        if one.free < max(_SHORTEST_ARM, 2.5 * one.radius) or drop > _STEEPEST:
            yield "no arms stand clear of its trunk"
        if one.flatness > _FLATTEST:
            yield "its widest limbs are flat, like wings"
        if not _SHOULDER_HEIGHTS[0] < shoulder[2] < _SHOULDER_HEIGHTS[1] or drop < -_MOST_RAISED:
            yield "its widest limbs do not hang from shoulders"
        if degrees_apart(elbow - shoulder, wrist - elbow) > 60 or abs(wrist[1] - shoulder[1]) > abs(wrist[0]):
            yield "its arms are bent, or reach forward"
        if one.free < 0.55 * length(one.tip - shoulder) or abs(shoulder[0]) > abs(one.armpit[0]) + 0.04:
            yield "its arms are joined to its trunk for much of their length"
    if length(left.joints * _FLIP - right.joints).max() > 0.08:
        yield "its two arms are not alike"


# The hips' height over the shoulders': a slender body's, and how it falls as the trunk gets stouter.
_SLENDER_HIPS, _STOUTNESS, _LOWEST_HIPS = 0.66, 0.75, 0.42
_ABOVE_CROTCH, _CROTCH_TRUST = 0.85, 0.55  # in thigh radii; and how much that counts, against the usual
_KNEE = 0.51  # of the way from the ankle to the hip
_ANKLE = 0.105  # of the hips' height


def _leg_joints(solid: VoxelSolid, legs: Legs, shoulders: float, half_width: float) -> Floats:
    belly = np.abs(solid.points[:, 2] / shoulders - 0.72) < 0.1
    girth = solid.depths[belly].max(initial=0) / shoulders
    usual = shoulders * max(_SLENDER_HIPS - _STOUTNESS * max(girth - 0.09, 0), _LOWEST_HIPS)
    seen = legs.crotch + _ABOVE_CROTCH * legs.radius(0.85 * legs.crotch)
    # A crotch far below the usual is a skirt's hem.
    trust = _CROTCH_TRUST * np.clip(1 - (usual - seen) / shoulders / 0.35, 0, 1)
    hip = usual + trust * (seen - usual)
    ankle = _ANKLE * hip
    knee = ankle + _KNEE * (hip - ankle)
    clear = 0.9 * legs.crotch
    hips, knees, ankles = legs.at(min(hip, clear)), legs.at(min(knee, clear)), legs.at(min(ankle + 0.035, clear))
    hips[:, 1] = (hips[:, 1] + legs.at(hip)[:, 1].mean()) / 2
    hips[:, 0] = np.clip(hips[:, 0], -half_width, half_width)
    hips[:, 2], knees[:, 2], ankles[:, 2] = hip, knee, ankle
    return np.stack([hips, knees, ankles], axis=1)


_NECK, _NECK_SPREAD = 0.06, 0.03  # above the shoulders


def _head(solid: VoxelSolid, shoulders: Floats) -> Floats:
    """Just above the narrowest of the neck."""
    best, place = np.inf, shoulders + _NECK * UP
    for layer in slices(solid):
        above = solid.points[layer[0], 2] - shoulders[2]
        own = layer[np.abs(solid.points[layer, 0]) < 0.2]
        if 0 < above < 0.6 * (1 - shoulders[2]) and len(own):
            cost = np.log(len(own)) + 0.25 * ((above - _NECK) / _NECK_SPREAD) ** 2
            if cost < best:
                best, place = cost, np.average(solid.points[own], axis=0, weights=solid.depths[own] ** 2)
    return np.array([0, place[1], place[2] + 0.02])
