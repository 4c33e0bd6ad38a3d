"""When feet are on the ground, and how fast the ground passes under them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from retarget.rigs import RetargetRig
from rig import Pose
from rig.arrays import Bools, Floats, length
from rig.human import SIDES

# In leg lengths.
_TOUCHING = 0.03  # a sole, over the clip's floor
_BEARING = 0.05  # an ankle, over its usual height when it bears the body
_AIRBORNE = 0.15  # a clip whose soles never come lower has no floor
_JITTER = 0.002  # in a frame
_PLANTED_SPEED = 0.25  # in a second, against the ground

_PLANTED_SHARE = 0.15  # or this share of the ground's own speed
_EVEN = 0.02  # steps that differ by less than this share are at one pace
_ENOUGH_EVEN = 0.3  # of the bearing steps
_TRAVELS = 0.3  # feet that seem to drift by less than this share of the hips' travel are only rolling
_MOST_COMPARED = 100


@dataclass(frozen=True, eq=False)
class Footwork:
    """Both feet through one clip, left first."""

    ankles: Floats  # (frames, 2, 3)
    soles: Floats  # (frames, 2): the height of each one's lowest point
    hips: Floats  # (frames, 2, 3)

    @classmethod
    def of(cls, rig: RetargetRig, pose: Pose) -> Self:
        ankles, hips = (
            np.stack([rig.path(pose, f"{side}_{joint}") for side in SIDES], axis=1) for joint in ("foot", "thigh")
        )
        # Legs that were made up for a legless body never touch the ground.
        soles = [sole.lowest(pose) for sole in rig.soles] or [np.full(len(ankles), np.inf)] * 2
        return cls(ankles, np.stack(soles, axis=1), hips)

    def __getitem__(self, frames: slice) -> "Footwork":
        return Footwork(self.ankles[frames], self.soles[frames], self.hips[frames])

    @property
    def steps(self) -> Floats:
        """How far each ankle moves over the ground from one frame to the next: (frames - 1, 2, 2)."""
        return np.diff(self.ankles[..., :2], axis=0)

    @property
    def travel(self) -> Floats:
        """How far the hips get from the first frame to the last: (2,)."""
        return np.asarray((self.hips[-1] - self.hips[0]).mean(axis=0)[:2])


@dataclass(frozen=True, eq=False)
class Contacts:
    """Masks are (frames - 1, 2): from one frame to the next, for each foot."""

    drift: Floats  # (2,): how far the ground moves in a frame, which is backward under a gait that stays in place
    is_even: bool  # the feet agree on that. Under a gait keyed by eye they speed up and slow down.
    bearing: Bools  # it carries the body, and goes the way of the ground
    planted: Bools  # it touches the ground and is still on it


def find_contacts(feet: Footwork, leg_length: float, ground: float, fps: float) -> Contacts:
    """Ankles tell which foot bears the body, since a swinging toe often dips lower than a standing sole."""
    steps = feet.steps
    soles, ankles = (np.maximum(heights[1:], heights[:-1]) for heights in (feet.soles, feet.ankles[..., 2]))
    near_ground = soles < ground + _AIRBORNE * leg_length
    low = near_ground & (ankles < _floor(ankles) + _BEARING * leg_length)
    if not low.any():
        return Contacts(np.zeros(2), True, low, low)
    even = _even_pace(steps[low], leg_length)
    drift = steps[low & (~low[:, ::-1] | (ankles <= ankles[:, ::-1]))].mean(axis=0) if even is None else even
    if even is None and length(drift) * len(steps) < _TRAVELS * length(feet.travel):
        drift = np.zeros(2)  # the hips' travel is all of it
    bearing = low & (steps @ drift >= drift @ drift / 3)
    if even is None and drift.any() and bearing.any():
        drift = _median(steps[bearing])
    limit = max(_PLANTED_SPEED * leg_length / fps, _PLANTED_SHARE * float(length(drift)))
    touching = near_ground & (soles < _floor(soles) + _TOUCHING * leg_length)
    return Contacts(drift, even is not None, bearing, touching & (length(steps - drift) < limit))


def _median(values: Floats) -> Floats:
    """numpy's own imports its masked arrays, which takes as long as measuring fifty clips."""
    return np.asarray(np.sort(values, axis=0)[[(len(values) - 1) // 2, len(values) // 2]].mean(axis=0))


def _floor(heights: Floats) -> float:
    """How low the lower foot usually comes. A runner's is down for only a third of the time."""
    return float(np.sort(heights.min(axis=1))[len(heights) // 6])


def _even_pace(steps: Floats, leg_length: float) -> Floats | None:
    """The step that many share: that of a flat foot, before its heel rises."""
    steps = steps[:: 1 + len(steps) // _MOST_COMPARED]
    tolerances = np.maximum(_EVEN * length(steps), _JITTER * leg_length - length(steps) / 2)
    x, y = steps.T
    alike = (x[:, None] - x) ** 2 + (y[:, None] - y) ** 2 <= tolerances[:, None] ** 2
    commonest = alike[alike.sum(axis=1).argmax()]
    return (
        steps[commonest].mean(axis=0) if commonest.sum() >= max(_ENOUGH_EVEN * len(steps), min(5, len(steps))) else None
    )


def stride(feet: Footwork, contacts: Contacts) -> Floats:
    """How far the body gets over the ground in the clip, in place or not: (2,)."""
    return np.asarray(feet.travel - contacts.drift * len(feet.steps))
