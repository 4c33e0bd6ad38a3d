"""Keep feet out of the ground. A foot that is long for its leg digs in when it tips as far as the source's."""

import numpy as np

from retarget.plan import RetargetPlan
from retarget.rigs import RetargetRig
from retarget.soles import Sole, least_clearing
from retarget.spans import Spans
from rig import Pose
from rig.arrays import RIGHT, TINY, UP, Floats, Ints, length
from rig.human import SIDES, leg
from rig.rotations import about, to_matrix

_ALLOWED_DEPTH = 0.009  # metres, beyond the scaled source's
_MOST_TURN = np.radians(75)
_OVERTURNED = np.radians(105)  # a foot tilted further, as in kneeling, is laid on its instep and not on its sole
_TRIES = np.linspace(0, 1, 7)
_LIFT_SPEED = 1.0  # leg lengths a second
_HEADINGS = np.radians(np.arange(0, 360, 22.5))
_AXES = np.stack([np.cos(_HEADINGS), np.sin(_HEADINGS), np.zeros_like(_HEADINGS)], axis=-1)
_ANGLES = np.radians([0, 1, 3, 6, 10, 15, 22, 30, 40, 50, 62, 75])
# The vector that each axis and angle turns to point straight up, and a 1: (axes, 4, angles).
_UPS = np.insert(to_matrix(about(_AXES[:, None], _ANGLES))[..., 2, :], 3, 1, axis=-1).mT.astype(np.float32, order="C")
_PRICES = 0.02 * _ANGLES  # the metres that a turn must raise a sole by, or the foot would be wrenched for nothing
_TURN_STEP = np.radians(10)  # in a frame
_NEAR = 8  # frames; the widest turn takes as long to come and go


def level_foot(plan: RetargetPlan, pose: Pose, spans: Spans, side: str, floor: Floats) -> None:
    """Change the pose: turn a foot about its ankle, toward level, until it clears the floor (frames,)."""
    rig = plan.target
    sole = rig.soles[SIDES.index(side)].outline
    floor = floor - allowed_depth(rig) / 3
    sunk = np.flatnonzero(sole.lowest(pose) < floor)
    if not len(sunk) or f"{side}_foot" not in rig.roles:
        return
    foot = _Foot(plan, pose, side)
    angles = np.zeros(len(floor))
    angles[sunk] = foot.least_turn(sole, sunk, floor[sunk])
    # The turn changes direction where the foot overturns, so it must be nothing there.
    switches = np.diff(foot.is_overturned, prepend=False)
    switches[spans.firsts] = False
    room = -spans.ceiling(np.where(switches, 0, -np.pi), _TURN_STEP)
    angles = np.minimum(spans.ceiling(np.minimum(angles, room), _TURN_STEP), foot.most)
    frames = np.flatnonzero(angles)
    levelled = foot.levelled(frames, angles[frames])
    pose.axes[frames[:, None], foot.bones] = levelled.axes
    pose.positions[frames[:, None], foot.bones] = levelled.positions


def needed_lift(rig: RetargetRig, pose: Pose, spans: Spans, side: str, floor: Floats) -> Floats:
    """How far (frames,) an ankle must leave its path, where no turn of the foot is enough."""
    depths = floor - rig.soles[SIDES.index(side)].outline.lowest(pose) - allowed_depth(rig)
    return spans.ceiling(np.maximum(depths, 0), spans.per_second(_LIFT_SPEED * rig.leg_length))


def allowed_depth(rig: RetargetRig) -> float:
    return min(_ALLOWED_DEPTH, 0.02 * rig.leg_length)


class _Foot:
    """A foot and its toes over all frames, and the turns about the ankle that bring them toward level."""

    def __init__(self, plan: RetargetPlan, pose: Pose, side: str) -> None:
        rig = plan.target
        ankle, ball = (rig.bearer(role) for role in leg(side)[2:])
        self.pose = pose
        self.bones = plan.hierarchy.carried_by(ankle)
        self.toes = [self.bones.index(bone) for bone in plan.hierarchy.carried_by(ball)] if ball != ankle else []
        ups, toe_ups = (rig.turn(pose, bone)[:, :, 2] for bone in (ankle, ball))
        self.is_overturned = ups[:, 2] < np.cos(_OVERTURNED)
        level = np.where(self.is_overturned[:, None], -UP, UP)
        (self.axis, self.tilt), (self.toe_axis, self.toe_tilt) = _tilt(ups, level), _tilt(toe_ups, level)
        self.most = np.minimum(self.tilt, _MOST_TURN)

    def levelled(self, frames: Ints, angles: Floats) -> Pose:
        """The foot's bones on these frames. Toes lose the same share of their own tilt, so flat ones stay flat."""
        rows = frames[:, None], self.bones
        axes, before = self.pose.axes[rows], self.pose.positions[rows]
        turn = to_matrix(about(self.axis[frames], angles))
        turns = np.repeat(turn[:, None], len(self.bones), axis=1)
        positions = before[:, :1] + (before - before[:, :1]) @ turn.mT
        if self.toes:
            ball = self.toes[:1]
            shares = np.minimum(self.toe_tilt[frames] / np.maximum(self.tilt[frames], TINY), 1)
            toe_turn = to_matrix(about(self.toe_axis[frames], shares * angles))
            turns[:, self.toes] = toe_turn[:, None]
            positions[:, self.toes] = positions[:, ball] + (before[:, self.toes] - before[:, ball]) @ toe_turn.mT
        return Pose(turns @ axes, positions)

    def least_turn(self, sole: Sole, frames: Ints, floor: Floats) -> Floats:
        """The least angle at which the sole clears the floor or, if none does, the one that comes nearest."""
        tried = np.repeat(frames, len(_TRIES))
        angles = np.multiply.outer(self.most[frames], _TRIES)
        foot = self.levelled(tried, angles.ravel())
        rows = np.ix_(tried, sole.bones)
        rises, heights = self.pose.axes[:, :, 2][rows], self.pose.positions[:, :, 2][rows]
        for column, bone in enumerate(sole.bones.tolist()):
            if bone in self.bones:
                place = self.bones.index(bone)
                rises[:, column], heights[:, column] = foot.axes[:, place, 2], foot.positions[:, place, 2]
        clearances = sole.lowest_on(rises, heights).reshape(angles.shape) - floor[:, None]
        return least_clearing(clearances, angles)


def _tilt(ups: Floats, level: Floats) -> tuple[Floats, Floats]:
    """The axis and the angle of the turn that would bring each foot's own up to `level`."""
    axes = np.cross(ups, level)
    return np.where(length(axes)[:, None] > TINY, axes, RIGHT), np.arctan2(length(axes), ups[:, 2] * level[:, 2])


def dodge_ground(plan: RetargetPlan, pose: Pose, spans: Spans, side: str, floor: Floats) -> bool:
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
