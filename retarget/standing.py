"""A standing rest for a clip file that has none.

A file with no skin has no bind pose. Its rest is often a frame of the motion, or a motion-capture zero pose
with splayed legs, and turns measured from that would tip every foot and twist the trunk.
"""

import itertools

import numpy as np

from retarget.figure import Figure
from retarget.hierarchy import Hierarchy
from rig.arrays import FORWARD, RIGHT, UP, Floats, length, reject, unit
from rig.clip import Clip
from rig.human import SIDES, TRUNK, arm, leg
from rig.rotations import about, between, frame, to_matrix
from rig.skeleton import Pose, Skeleton

_LOPSIDED = 0.05  # leg lengths between a joint and its twin's mirror image
_SPLAYED = np.sin(np.radians(14))
_CLEARLY_BENT = np.sin(np.radians(12))
_UPRIGHT_SHIN = np.cos(np.radians(35))
_MIRROR = np.array([-1.0, 1.0, 1.0])
_SIGNED_AXES = np.concatenate([np.eye(3), -np.eye(3)])
_SQUARE_FRAMES = np.array([frame(x, y) for x, y in itertools.product(_SIGNED_AXES, repeat=2) if x @ y == 0])


def standing_skeleton(figure: Figure, clip: Clip) -> Skeleton:
    """The figure's skeleton, stood up if it needs it. The clip shows what a flat foot is."""
    if figure.is_skinned or not all(figure.has_limb(leg(side)) for side in SIDES):
        return figure.skeleton
    lopsided = _is_lopsided(figure)
    splay = min(abs(unit(figure.joints[f"{side}_foot"] - figure.joints[f"{side}_thigh"])[0]) for side in SIDES)
    if not lopsided and splay < _SPLAYED:
        return figure.skeleton

    turns = _square_trunk(figure) if lopsided else {}
    motion = figure.poses(clip)
    heights = []
    for side, outward in zip(SIDES, (-RIGHT, RIGHT), strict=True):
        if lopsided and figure.has_limb(arm(side)):
            chest = turns.get(figure.bearer("spine2"), np.eye(3))
            turns |= _straight_limb(figure, arm(side), chest, outward, FORWARD)
        turns |= _straight_limb(figure, leg(side)[:3], turns.get(figure.bearer("pelvis"), np.eye(3)), -UP, -FORWARD)
        if (flat := _flat_frame(figure, motion, side)) is not None:
            turns |= _flat_foot(figure, motion[flat], side)
            heights.append(figure.path(motion, f"{side}_foot")[flat, 2])
    return _turned(figure, turns, float(np.mean(heights)) if heights else None)


def _is_lopsided(figure: Figure) -> bool:
    joints = figure.joints
    middle = (joints["l_thigh"] + joints["r_thigh"]) / 2
    twins = [pair for pair in zip(arm("l") + leg("l"), arm("r") + leg("r"), strict=True) if set(pair) <= set(joints)]
    gaps = [length((joints[left] - middle) * _MIRROR - (joints[right] - middle)) for left, right in twins]
    return bool(max(gaps) > _LOPSIDED * figure.leg_length)


def _square_trunk(figure: Figure) -> dict[int, Floats]:
    """Riggers lay a trunk's axes along the body's, so each bone goes to the square frame that it is nearest to."""
    joints = figure.joints
    bones = [figure.roles[role] for role in TRUNK if role in figure.roles]
    rising = figure.rest.positions[bones[-1]] - (joints["l_thigh"] + joints["r_thigh"]) / 2
    turn = frame(RIGHT, UP) @ frame(joints["r_thigh"] - joints["l_thigh"], rising).T
    turns = {}
    for bone in bones:
        axes = figure.rest.axes[bone]
        nearest = _SQUARE_FRAMES[np.einsum("nij,ij->n", _SQUARE_FRAMES, turn @ axes).argmax()]
        turn = turns[bone] = nearest @ axes.T
    return turns


def _straight_limb(
    figure: Figure, roles: tuple[str, ...], above: Floats, direction: Floats, folds_toward: Floats
) -> dict[int, Floats]:
    upper, lower = unit(np.diff([figure.joints[role] for role in roles], axis=0))
    fold = reject(lower, upper)
    if length(fold) > _CLEARLY_BENT:
        turn = frame(direction, folds_toward) @ frame(upper, fold).T
    else:
        turn = to_matrix(between(above @ upper, direction)) @ above
    return {figure.roles[roles[0]]: turn, figure.roles[roles[1]]: turn @ to_matrix(between(lower, upper))}


def _flat_frame(figure: Figure, motion: Pose, side: str) -> int | None:
    """A frame on which the foot stands flat: both its ends are low, under an upright shin."""
    _, knee, ankle, ball = leg(side)
    if ankle not in figure.roles:
        return None
    ankles = figure.path(motion, ankle)
    standing = np.flatnonzero(unit(figure.path(motion, knee) - ankles)[:, 2] > _UPRIGHT_SHIN)
    heights = (ankles + (figure.path(motion, ball) if ball in figure.roles else ankles))[standing, 2]
    return int(standing[np.argsort(heights)[len(standing) // 10]]) if len(standing) else None


def _flat_foot(figure: Figure, flat: Pose, side: str) -> dict[int, Floats]:
    """The foot and its toes as they are in that frame, but pointing forward."""
    bones = [figure.roles[role] for role in leg(side)[2:] if role in figure.roles]
    if len(bones) > 1:
        ahead = flat.positions[bones[1]] - flat.positions[bones[0]]
    else:
        ahead = np.cross(UP, flat.positions[figure.roles["r_thigh"]] - flat.positions[figure.roles["l_thigh"]])
    heading = to_matrix(about(UP, np.arctan2(ahead[0], ahead[1])))
    return {bone: heading @ flat.axes[bone] @ figure.rest.axes[bone].T for bone in bones}


def _turned(figure: Figure, turns: dict[int, Floats], ankle_height: float | None) -> Skeleton:
    rest, hierarchy = figure.rest, Hierarchy.of(figure)
    axes, positions = rest.axes.copy(), rest.positions.copy()
    turns = {hierarchy.hub: np.eye(3)} | turns
    for bone, carrier in hierarchy.carriers.items():
        turns.setdefault(bone, turns[carrier])
        positions[bone] = positions[carrier] + turns[carrier] @ (rest.positions[bone] - rest.positions[carrier])
    for bone, turn in turns.items():
        axes[bone] = turn @ axes[bone]
    if ankle_height is not None:
        ankles = figure.path(Pose(axes, positions)[None], "l_foot")
        positions[hierarchy.moving, 2] += ankle_height - ankles[0, 2]
    upright = figure.humanoid.upright
    return Skeleton.from_pose(
        figure.skeleton.names, figure.skeleton.parents, Pose(upright.T @ axes, positions @ upright)
    )
