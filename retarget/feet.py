"""Keep feet out of the ground. A foot that is long for its leg digs in when it tips as far as the source's."""

from collections.abc import Callable

import numpy as np

from retarget.hierarchy import turn_bones
from retarget.plan import RetargetPlan
from retarget.rigs import RetargetRig
from retarget.soles import Sole, Tilt, least_clearing
from retarget.spans import Spans
from rig import Pose
from rig.arrays import RIGHT, TINY, UP, Floats, Ints, along, apply, cross, gathered, length, unit
from rig.human import SIDES, leg
from rig.rotations import about, to_matrix

_ALLOWED_DEPTH = 0.009  # metres, beyond the scaled source's
_MOST_TURN = np.radians(75)
_OVERTURNED = np.radians(105)  # a foot tilted further, as in kneeling, is laid on its instep and not on its sole
_TRIES = np.linspace(0, 1, 7)
_LIFT_SPEED = 1.0  # leg lengths a second
_HEADINGS = np.radians(np.arange(0, 360, 22.5))
_AXES = np.stack([np.cos(_HEADINGS), np.sin(_HEADINGS), np.zeros_like(_HEADINGS)]).T
_ANGLES = np.radians([0, 1, 3, 6, 10, 15, 22, 30, 40, 50, 62, 75])[:, None]
_UPS = to_matrix(about(_AXES, _ANGLES))[..., 2, :].transpose(2, 0, 1).astype(np.float32)  # (3, angles, axes)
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
    foot.level(frames, angles[frames])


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
        self.toes = plan.hierarchy.carried_by(ball) if ball != ankle else []
        ups, toe_ups = (apply(pose.axes[:, bone], rig.rest.axes[bone, 2]) for bone in (ankle, ball))
        self.is_overturned = ups[:, 2] < np.cos(_OVERTURNED)
        level = along(np.where(self.is_overturned, -1.0, 1.0), UP)
        (self.axis, tilt), (self.toe_axis, toe_tilt) = _tilt(ups, level), _tilt(toe_ups, level)
        self.most = np.minimum(tilt, _MOST_TURN)
        # Toes lose the same share of their own tilt, so flat ones stay flat.
        self.toe_share = np.minimum(toe_tilt / np.maximum(tilt, TINY), 1)

    def level(self, frames: Ints, angles: Floats) -> None:
        """Change the pose, on these frames."""
        pose, turn = self.pose, to_matrix(about(gathered(self.axis, frames), angles))
        ankle = gathered(pose.positions[:, self.bones[0]], frames)
        turn_bones(pose, [bone for bone in self.bones if bone not in self.toes], frames, turn, ankle, ankle)
        if self.toes:
            ball = gathered(pose.positions[:, self.toes[0]], frames)
            toe_turn = to_matrix(about(gathered(self.toe_axis, frames), self.toe_share[frames] * angles))
            turn_bones(pose, self.toes, frames, toe_turn, ball, ankle + apply(turn, ball - ankle))

    def least_turn(self, sole: Sole, frames: Ints, floor: Floats) -> Floats:
        """The least angle at which the sole clears the floor or, if none does, the one that comes nearest."""
        angles = np.outer(_TRIES, self.most[frames])
        tilts = [Tilt.toward(self.bones, cross(UP, gathered(self.axis, frames)), angles)]
        if self.toes:
            tilts.append(
                Tilt.toward(self.toes, cross(UP, gathered(self.toe_axis, frames)), self.toe_share[frames] * angles)
            )
        return least_clearing(sole.lowest_tilted(self.pose, frames, *tilts) - floor, angles)


def _tilt(ups: Floats, level: Floats) -> tuple[Floats, Floats]:
    """The axis and the angle of the turn that would bring each foot's own up to `level`."""
    axes = cross(ups, level)
    return np.where(length(axes)[:, None] > TINY, unit(axes), RIGHT), np.arctan2(length(axes), ups[:, 2] * level[:, 2])


def dodge_ground(plan: RetargetPlan, pose: Pose, spans: Spans, side: str, floor: Floats) -> bool:
    """Change the pose, around the frames on which the sole is too far under the floor (frames,). False if none is."""
    ankle, sole = plan.target.roles.get(f"{side}_foot"), plan.target.soles[SIDES.index(side)].outline
    slack = allowed_depth(plan.target) / 3
    floor = floor - 2 * slack
    depths = floor - sole.lowest(pose)
    if ankle is None or depths.max() < slack:
        return False
    frames, bones = (
        np.flatnonzero(spans.ceiling((depths >= slack) * (_NEAR + 1.0), 1)),
        plan.hierarchy.carried_by(ankle),
    )

    def tried(some: Ints, ups: Floats) -> Floats:
        return sole.lowest_tilted(pose, frames[some], Tilt(bones, ups)) - floor[frames[some]]

    axes = _best_axes(tried, depths[frames], _stretches(frames, spans))
    clearances = tried(np.arange(len(frames)), _UPS.take(axes, axis=2))

    wanted, room = np.zeros(len(floor)), np.zeros(len(floor))
    wanted[frames] = least_clearing(clearances, _ANGLES, _PRICES)
    # It may start early and end late only as far as that does not dig it in.
    harms = (clearances < np.minimum(clearances[0], 0) - slack) & (wanted[frames] < _ANGLES)
    harmless = np.where(harms.any(axis=0), harms.argmax(axis=0), len(_ANGLES)) - 1
    room[frames] = np.maximum(_ANGLES[harmless, 0], wanted[frames])
    angles = spans.ceiling(np.minimum(wanted, -spans.ceiling(-room, _TURN_STEP)), _TURN_STEP)[frames]
    turned = angles > 0
    plan.hierarchy.turn(pose, ankle, frames[turned], to_matrix(about(gathered(_AXES, axes[turned]), angles[turned])))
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


def _best_axes(tried: Callable[[Ints, Floats], Floats], depths: Floats, stretches: Ints) -> Ints:
    """One axis for each stretch of frames, so the foot does not wobble. A few frames stand for the rest."""
    deepest = np.full(stretches.max() + 1, -np.inf)
    np.maximum.at(deepest, stretches, depths)
    places = np.arange(len(depths))
    since_start = places - np.maximum.accumulate(places * (np.diff(stretches, prepend=-1) != 0))
    probes = np.flatnonzero(((since_start % _NEAR == 0) & (depths > 0)) | (depths == deepest[stretches]))
    clearances = tried(probes, _UPS.reshape(3, -1, 1)).reshape(-1, len(_AXES), len(probes))
    costs = np.zeros((len(deepest), len(_AXES)))
    np.add.at(costs, stretches[probes], (np.maximum(-clearances, 0) + _PRICES[..., None]).min(axis=0).T ** 2)
    return np.asarray(costs.argmin(axis=1)[stretches])
