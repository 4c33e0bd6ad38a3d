"""Plain bone scaling: each part of the body by its own length, width and depth."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from armour.skin import Skin
from rig.arrays import Floats, apply
from rig.human import HUMAN, SIDES, TRUNK, arm, arm_twists, grip, leg

_ENOUGH_SKIN = 8  # samples
_WHOLE = np.ones(3, dtype=bool)
_ACROSS = np.array([False, True, True])  # A bone's X runs along it, and lengths come from the joints.

# The bones that are measured together, and along which of their first one's axes.
_PARTS = (
    *(((bone,), _ACROSS) for bone in ("pelvis", "spine", "spine1", "neck")),
    (("spine2", "l_clavicle", "r_clavicle"), _ACROSS),
    (("head",), _WHOLE),
    *(((bone,), _ACROSS) for side in SIDES for bone in leg(side)[:2]),
    *((leg(side)[:1:-1], _WHOLE) for side in SIDES),
    *((pair, _ACROSS) for side in SIDES for pair in zip(arm(side), arm_twists(side), strict=False)),
    *(((arm(side)[2], grip(side)), _WHOLE) for side in SIDES),
)
_TORSO = (*TRUNK[:4], "l_thigh", "r_thigh", "l_clavicle", "r_clavicle")
_AROUND = dict.fromkeys(TRUNK[:4], _TORSO) | {leg(side)[0]: leg(side)[:2] for side in SIDES}


@dataclass(frozen=True, eq=False)
class Girths:
    """For each bone, the map that gives skin of the right length the right girth. All is in the human's stance."""

    linear: Floats  # (28, 3, 3)
    offsets: Floats  # (28, 3)

    @classmethod
    def between(cls, points: Floats, weights: Floats, target: Skin) -> Self:
        """`points` are the human's skin, carried to the target's joints. A part with no skin stays as it is."""
        linear, offsets = np.tile(np.eye(3), (len(HUMAN), 1, 1)), np.zeros((len(HUMAN), 3))
        for names, scaled in _PARTS:
            bones = HUMAN.indices(names)
            axes = HUMAN.rest.axes[bones[0]]
            shares = [table[:, bones].sum(axis=1) ** 2 for table in (weights, target.weights)]
            if names[0] in _AROUND and shares[0].any():
                # Riggers part the trunk and the thighs where they please, so these are cut at one height in both.
                level, thickness = _middle_and_spread(points[:, 2], shares[0])
                around = HUMAN.indices(_AROUND[names[0]])
                shares = [
                    table[:, around].sum(axis=1) ** 2 * np.exp(-(((cloud[:, 2] - level) / (0.7 * thickness)) ** 2))
                    for cloud, table in ((points, weights), (target.points, target.weights))
                ]
            if min(share.sum() for share in shares) < _ENOUGH_SKIN:
                continue
            (start, before), (end, after) = map(_middle_and_spread, (points @ axes, target.points @ axes), shares)
            scales = np.where(scaled, after / before, 1)
            linear[bones] = axes * scales @ axes.T
            offsets[bones] = axes @ np.where(scaled, end - scales * start, 0)
        return cls(linear, offsets)

    def blended(self, weights: Floats) -> Floats:
        """The linear maps (n, 3, 3) of points with this weight table."""
        return (weights @ self.linear.reshape(-1, 9)).reshape(-1, 3, 3)

    def scaled(self, points: Floats, weights: Floats) -> Floats:
        return apply(self.blended(weights), points) + weights @ self.offsets


def _middle_and_spread(points: Floats, shares: Floats) -> tuple[Floats, Floats]:
    middle = np.average(points, axis=0, weights=shares)
    return middle, np.sqrt(np.average((points - middle) ** 2, axis=0, weights=shares)) + 1e-6
