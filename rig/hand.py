"""A hand, measured."""

from dataclasses import dataclass

from rig.arrays import Floats
from rig.human import HUMAN, grip
from rig.rotations import to_matrix

HUMAN_HAND_LENGTH = 0.19


@dataclass(frozen=True, eq=False)
class Hand:
    """In the model's space."""

    side: str
    wrist: Floats  # (3,)
    axes: Floats  # (3, 3), as the human's: X toward the fingers, Y out of the palm
    grip: Floats  # (3,), the middle of a held handle
    length: float  # from the wrist to the fingertips

    @property
    def palm(self) -> Floats:
        return self.axes[:, 1]

    @property
    def grip_axes(self) -> Floats:
        """The grip bone's frame. A handle lies along its Z."""
        return self.axes @ to_matrix(HUMAN.rotations[HUMAN.index(grip(self.side))])
