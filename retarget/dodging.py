"""Turn a foot whichever way clears the ground, where turning it toward level does not.

A long foot that goes from its sole onto its instep must swing out to one side on the way. A thick one that lies on
its edge must roll.
"""

import numpy as np

from retarget.feet import allowed_depth
from retarget.plan import Plan
from retarget.soles import least_clearing
from retarget.spans import Spans
from rig.arrays import Floats, Ints
from rig.human import SIDES
from rig.rotations import about, to_matrix
from rig.skeleton import Pose

_HEADINGS = np.radians(np.arange(0, 360, 22.5))
_AXES = np.stack([np.cos(_HEADINGS), np.sin(_HEADINGS), np.zeros_like(_HEADINGS)], axis=-1)
_ANGLES = np.radians([0, 1, 3, 6, 10, 15, 22, 30, 40, 50, 62, 75])
# The vector that each axis and angle turns to point straight up, and a 1: (axes, 4, angles).
_UPS = np.insert(to_matrix(about(_AXES[:, None], _ANGLES))[..., 2, :], 3, 1, axis=-1).mT.astype(np.float32, order="C")
_PRICES = 0.02 * _ANGLES  # the metres that a turn must raise a sole by, or the foot would be wrenched for nothing
_TURN_STEP = np.radians(10)  # in a frame
_NEAR = 8  # frames; the widest turn takes as long to come and go


def dodge_ground(plan: Plan, pose: Pose, spans: Spans, side: str, floor: Floats) -> bool:
    """Change the pose, around the frames on which the sole is too far under the floor (frames,). False if none is."""
    ankle, sole = plan.target.roles.get(f"{side}_foot"), plan.target.soles[SIDES.index(side)].outline
    slack = allowed_depth(plan.target) / 3
    floor = floor - 2 * slack
    depths = floor - sole.lowest(pose)
    if ankle is None or depths.max() < slack:
        return False
    frames = np.flatnonzero(spans.ceiling((depths >= slack) * (_NEAR + 1.0), 1))
    levers = sole.levers(pose, frames, plan.hierarchy.carried_by(ankle))
    levers[..., 3] -= floor[frames, None]
    axes = _best_axes(levers, depths[frames], Spans.of_runs(frames, spans))
    clearances = (_UPS[axes].mT @ levers.mT).min(axis=2)

    wanted, room = np.zeros(len(floor)), np.zeros(len(floor))
    wanted[frames] = least_clearing(clearances, _ANGLES, _PRICES)
    # It may start early and end late only as far as that does not dig it in.
    harms = (clearances < np.minimum(clearances[:, :1], 0) - slack) & (wanted[frames, None] < _ANGLES)
    room[frames] = np.maximum(np.where(np.cumsum(harms, axis=1) == 0, _ANGLES, 0).max(axis=1), wanted[frames])
    angles = spans.ceiling(np.minimum(wanted, -spans.ceiling(-room, _TURN_STEP)), _TURN_STEP)[frames]
    plan.hierarchy.turn(pose, ankle, frames, to_matrix(about(_AXES[axes], angles)))
    return True


def _best_axes(levers: Floats, depths: Floats, stretches: Spans) -> Ints:
    """One axis for each stretch of frames, so the foot does not wobble. A few frames stand for the rest."""
    is_probe = (np.arange(len(depths)) - stretches.spread(stretches.firsts.astype(float))) % _NEAR == 0
    probes = np.flatnonzero((is_probe & (depths > 0)) | (depths == stretches.highest(depths)))
    costs = np.zeros((len(depths), len(_AXES)))
    arms = levers[probes].swapaxes(0, 1).reshape(-1, 4)
    for axis, ups in enumerate(_UPS):
        clearances = (arms @ ups).reshape(-1, len(probes), len(_ANGLES)).min(axis=0)
        costs[probes, axis] = (np.maximum(-clearances, 0) + _PRICES).min(axis=-1) ** 2
    return np.asarray(stretches.mean(costs).argmin(axis=1))
