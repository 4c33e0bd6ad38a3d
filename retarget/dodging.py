"""Turn a foot whichever way clears the ground, where turning it toward level does not.

A long foot that goes from its sole onto its instep must swing out to one side on the way. A thick one that lies on
its edge must roll.
"""

import numpy as np

from retarget.feet import allowed_depth
from retarget.plan import Plan
from retarget.soles import least_clearing
from retarget.spans import Spans
from rig.arrays import Floats
from rig.human import SIDES
from rig.rotations import about, to_matrix
from rig.skeleton import Pose

_HEADINGS = np.radians(np.arange(0, 360, 22.5))
_AXES = np.stack([np.cos(_HEADINGS), np.sin(_HEADINGS), np.zeros_like(_HEADINGS)], axis=-1)
_ANGLES = np.radians([0, 1, 3, 6, 10, 15, 22, 30, 40, 50, 62, 75])
# What each try, an axis and an angle, turns to point straight up.
_UPS = to_matrix(about(_AXES[:, None], _ANGLES))[..., 2, :]
_TURN_STEP = np.radians(10)  # in a frame
_NEAR = 8  # frames; the widest turn takes as long to come and go
_WORTH = 0.02  # metres that a radian must raise a sole by, or the foot would be wrenched for nothing
_CHUNK = 256  # frames at a time, which bounds the memory


def dodge_ground(plan: Plan, pose: Pose, spans: Spans, side: str, floor: Floats) -> bool:
    """Change the pose, around the frames on which the sole is too far under the floor (frames,). False if none is."""
    ankle, sole = plan.target.roles.get(f"{side}_foot"), plan.target.soles[SIDES.index(side)].outline
    slack = allowed_depth(plan.target) / 3
    floor = floor - 2 * slack
    sunk = sole.lowest(pose) < floor - slack
    if ankle is None or not sunk.any():
        return False
    frames = np.flatnonzero(spans.ceiling(sunk * (_NEAR + 1.0), 1))
    bones = plan.hierarchy.carried_by(ankle)
    pieces = np.array_split(frames, 1 + len(frames) // _CHUNK)
    heights = np.concatenate([sole.lowest_if_turned(pose[piece], bones, _UPS.reshape(-1, 3)) for piece in pieces])
    clearances = (heights - floor[frames, None]).reshape(len(frames), *_UPS.shape[:2])

    # One axis serves a whole stretch of frames, so the foot does not wobble.
    stretches = Spans.of_runs(frames, spans)
    price = _WORTH * _ANGLES
    costs = (np.maximum(-clearances, 0) + price).min(axis=-1) ** 2
    axes = stretches.mean(costs).argmin(axis=1)
    clearances = clearances[np.arange(len(frames)), axes]

    wanted, room = np.zeros(len(floor)), np.zeros(len(floor))
    wanted[frames] = least_clearing(clearances, _ANGLES, price)
    # It may start early and end late only as far as that does not dig it in.
    harms = (clearances < np.minimum(clearances[:, :1], 0) - slack) & (wanted[frames, None] < _ANGLES)
    room[frames] = np.maximum(np.where(np.cumsum(harms, axis=1) == 0, _ANGLES, 0).max(axis=1), wanted[frames])
    angles = spans.ceiling(np.minimum(wanted, -spans.ceiling(-room, _TURN_STEP)), _TURN_STEP)[frames]
    plan.hierarchy.turn(pose, ankle, frames, to_matrix(about(_AXES[axes], angles)))
    return True
