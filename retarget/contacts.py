"""When feet are on the ground, and how fast the ground passes under them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from retarget.figure import Figure
from rig.arrays import Bools, Floats, length
from rig.human import SIDES
from rig.skeleton import Pose

_TOUCHING = 0.03  # leg lengths over the clip's floor
_AIRBORNE = 0.15  # leg lengths; a clip whose soles never come lower has no floor
_PLANTED_SPEED = 0.25  # leg lengths a second, against the ground
_PLANTED_SHARE = 0.15  # or this share of the ground's own speed


@dataclass(frozen=True, eq=False)
class Footwork:
    """Both feet through one clip, left first."""

    ankles: Floats  # (frames, 2, 3)
    soles: Floats  # (frames, 2): the height of each one's lowest point
    hips: Floats  # (frames, 2, 3)

    @classmethod
    def of(cls, figure: Figure, pose: Pose) -> Self:
        ankles, hips = (
            np.stack([figure.path(pose, f"{side}_{joint}") for side in SIDES], axis=1) for joint in ("foot", "thigh")
        )
        return cls(ankles, np.stack([sole.lowest(pose) for sole in figure.soles], axis=1), hips)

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
    touching: Bools  # (frames, 2)
    planted: Bools  # (frames - 1, 2): touching and still, from one frame to the next
    drift: Floats  # (2,): how far the ground moves in a frame, which is backward under a gait that stays in place


def find_contacts(feet: Footwork, leg_length: float, ground: float, fps: float) -> Contacts:
    floor = float(np.sort(feet.soles.min(axis=1))[len(feet.soles) // 6])
    touching = feet.soles < min(floor + _TOUCHING * leg_length, ground + _AIRBORNE * leg_length)
    stays = touching[1:] & touching[:-1]
    steps = feet.steps
    if not stays.any():
        return Contacts(touching, stays, np.zeros(2))
    drift = np.median(steps[stays], axis=0)
    limit = max(_PLANTED_SPEED * leg_length / fps, _PLANTED_SHARE * float(length(drift)))
    return Contacts(touching, stays & (length(steps - drift) < limit), drift)


def stride(feet: Footwork, contacts: Contacts) -> Floats:
    """How far the body gets over the ground in the clip, in place or not: (2,)."""
    return np.asarray(feet.travel - contacts.drift * len(feet.steps))
