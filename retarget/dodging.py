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
    axes = _best_axes(levers, depths[frames], _stretches(frames, spans))
    clearances = (_UPS[axes].mT @ levers.mT).min(axis=2)

    wanted, room = np.zeros(len(floor)), np.zeros(len(floor))
    wanted[frames] = least_clearing(clearances, _ANGLES, _PRICES)
    # It may start early and end late only as far as that does not dig it in.
    harms = (clearances < np.minimum(clearances[:, :1], 0) - slack) & (wanted[frames, None] < _ANGLES)
    room[frames] = np.maximum(np.where(np.cumsum(harms, axis=1) == 0, _ANGLES, 0).max(axis=1), wanted[frames])
    angles = spans.ceiling(np.minimum(wanted, -spans.ceiling(-room, _TURN_STEP)), _TURN_STEP)[frames]
    plan.hierarchy.turn(pose, ankle, frames, to_matrix(about(_AXES[axes], angles)))
    return True


def _stretches(frames: Ints, spans: Spans) -> Ints:
    """A number for each frame, which neighbours in one clip share. So do the two ends of a loop."""
    clips = np.searchsorted(spans.lasts, frames)
    numbers = np.cumsum(np.diff(frames + clips, prepend=frames[0]) > 1)
    joined = np.arange(numbers[-1] + 1)
    by_frame = np.full(spans.lasts[-1] + 1, -1)
    by_frame[frames] = numbers
    starts, ends = by_frame[spans.firsts[spans.loops]], by_frame[spans.lasts[spans.loops]]
    joined[ends[ends >= 0]] = starts[ends >= 0]
    return joined[numbers]


def _best_axes(levers: Floats, depths: Floats, stretches: Ints) -> Ints:
    """One axis for each stretch of frames, so the foot does not wobble. A few frames stand for the rest."""
    deepest = np.full(stretches.max() + 1, -np.inf)
    np.maximum.at(deepest, stretches, depths)
    places = np.arange(len(depths))
    since_start = places - np.maximum.accumulate(places * (np.diff(stretches, prepend=-1) != 0))
    probes = np.flatnonzero(((since_start % _NEAR == 0) & (depths > 0)) | (depths == deepest[stretches]))
    arms = levers[probes].swapaxes(0, 1).reshape(-1, 4)
    clearances = np.stack([(arms @ ups).reshape(-1, len(probes), len(_ANGLES)).min(axis=0) for ups in _UPS], axis=1)
    costs = np.zeros((len(deepest), len(_AXES)))
    np.add.at(costs, stretches[probes], (np.maximum(-clearances, 0) + _PRICES).min(axis=-1) ** 2)
    return np.asarray(costs.argmin(axis=1)[stretches])
