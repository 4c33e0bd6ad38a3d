"""Keep feet out of the ground. A foot that is long for its leg digs in when it tips as far as the source's."""

import numpy as np

from retarget.figure import Figure
from retarget.plan import Plan
from retarget.soles import Sole, least_clearing
from retarget.spans import Spans
from rig.arrays import RIGHT, TINY, UP, Floats, Ints, length
from rig.human import SIDES, leg
from rig.rotations import about, to_matrix
from rig.skeleton import Pose

_ALLOWED_DEPTH = 0.009  # metres, beyond the scaled source's
_MOST_TURN = np.radians(75)
_TURN_STEP = np.radians(10)  # in a frame
_OVERTURNED = np.radians(105)  # a foot tilted further, as in kneeling, is laid on its instep and not on its sole
_TRIES = np.linspace(0, 1, 7)
_LIFT_SPEED = 1.0  # leg lengths a second


def level_foot(plan: Plan, pose: Pose, spans: Spans, side: str, floor: Floats) -> None:
    """Change the pose: turn a foot about its ankle, toward level, until it clears the floor (frames,)."""
    figure = plan.target
    sole = figure.soles[SIDES.index(side)].outline
    floor = floor - allowed_depth(figure) / 3
    sunk = np.flatnonzero(sole.lowest(pose) < floor)
    if not len(sunk) or f"{side}_foot" not in figure.roles:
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


def needed_lift(figure: Figure, pose: Pose, spans: Spans, side: str, floor: Floats) -> Floats:
    """How far (frames,) an ankle must leave its path, where no turn of the foot is enough."""
    depths = floor - figure.soles[SIDES.index(side)].outline.lowest(pose) - allowed_depth(figure)
    return spans.ceiling(np.maximum(depths, 0), spans.per_second(_LIFT_SPEED * figure.leg_length))


def allowed_depth(figure: Figure) -> float:
    return min(_ALLOWED_DEPTH, 0.02 * figure.leg_length)


class _Foot:
    """A foot and its toes over all frames, and the turns about the ankle that bring them toward level."""

    def __init__(self, plan: Plan, pose: Pose, side: str) -> None:
        figure = plan.target
        ankle, ball = (figure.bearer(role) for role in leg(side)[2:])
        self.pose = pose
        self.bones = plan.hierarchy.carried_by(ankle)
        self.toes = [self.bones.index(bone) for bone in plan.hierarchy.carried_by(ball)] if ball != ankle else []
        ups, toe_ups = (figure.turn(pose, bone)[:, :, 2] for bone in (ankle, ball))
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
