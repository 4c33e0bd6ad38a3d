"""What is worked out once for a body, before any armour goes onto it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from armour.carry import Carry, stance_pose
from armour.helmets import HEAD, Seat, skull_seat
from armour.skin import Skin
from armour.wrap import Wrap
from rig.body import Body
from rig.human import HUMAN, SIDES, arm, leg, leg_length
from rig.skinning import posed

_FEET = HUMAN.indices([name for side in SIDES for name in leg(side)[2:]])
_HANDS = HUMAN.indices([arm(side)[2] for side in SIDES])
_SAME_JOINT = 0.005
_SAME_SKIN = 0.006


@dataclass(frozen=True, eq=False)
class Fitting:
    """Everything here is at human size, which is the wearer's divided by `size`."""

    size: float
    wearer: Body
    human: Skin
    standing: Skin  # the wearer's, in the human's stance
    resting: Skin  # in its bind pose
    wrap: Wrap
    skull: Seat
    is_human: bool  # It has the human's joints and shape, so armour fits it as it is.

    @classmethod
    def of(cls, human: Body, wearer: Body) -> Self:
        size = body_size(wearer)
        wearer = wearer.moved(scale=1 / size)
        upright = posed(wearer, stance_pose(wearer.skeleton))
        before, standing = Skin.of(human), Skin.of(upright)
        resting = standing if np.allclose(upright.positions, wearer.positions, atol=1e-4) else Skin.of(wearer)
        wrap = Wrap.between(before, standing, Carry(HUMAN, upright.skeleton, sole_height(human), sole_height(upright)))
        is_human = size == 1 and _is_alike(before, resting, wearer)
        return cls(size, wearer, before, standing, resting, wrap, skull_seat(wrap), is_human)


def body_size(body: Body) -> float:
    """How much larger than the human a body is as a whole. Long legs alone, or a long trunk, don't make it so."""
    height = stance_pose(body.skeleton).positions[HEAD, 2] / HUMAN.rest.positions[HEAD, 2]
    size = float(np.median([1, height, leg_length(body.skeleton) / leg_length(HUMAN)]))
    return size if abs(size - 1) > 0.02 else 1.0


def sole_height(body: Body) -> float:
    """The lowest point of the feet, or of a body that has none."""
    on_feet = body.weights[:, _FEET].sum(axis=1) > 0.5
    return float(body.positions[on_feet if on_feet.any() else slice(None), 2].min())


def _is_alike(human: Skin, other: Skin, wearer: Body) -> bool:
    """Hands are left out, since the same ones may be open or closed."""
    joints = np.delete(wearer.skeleton.rest.positions - HUMAN.rest.positions, _HANDS + 1, axis=0)
    if np.abs(joints).max() > _SAME_JOINT:
        return False
    points = other.points[other.weights[:, _HANDS].sum(axis=1) < 0.5][:3000]
    return bool(np.quantile(np.abs(human.clearance(points).distances), 0.98) < _SAME_SKIN)
