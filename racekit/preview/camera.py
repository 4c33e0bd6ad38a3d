"""Parallel projection."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rig.arrays import FORWARD, UP, Floats, unit

_TOWARD_VIEWER = {
    "front": (0.0, 1.0, 0.0),
    "back": (0.0, -1.0, 0.0),
    "side": (1.0, 0.0, 0.0),
    "top": (0.0, 0.0, 1.0),
    "quarter": (0.6, 0.8, 0.2),
}


def view_axes(view: str) -> Floats:
    """Rows: the picture's right, its up, and the direction toward the viewer."""
    toward = unit(np.array(_TOWARD_VIEWER[view]))
    right = unit(np.cross(FORWARD if view == "top" else UP, toward))
    return np.array([right, np.cross(toward, right), toward])


@dataclass(frozen=True, eq=False)
class Camera:
    axes: Floats  # (3, 3), as `view_axes` gives them
    corner: Floats  # (2,), the picture's top left, in metres along its right and up
    pixels_per_metre: float
    width: int
    height: int

    @classmethod
    def framing(cls, points: Floats, view: str, pixels_per_metre: float, margin: int) -> Self:
        """The camera whose picture just holds the points, with a margin in pixels."""
        axes = view_axes(view)
        seen = points @ axes[:2].T
        low, high = seen.min(axis=0), seen.max(axis=0)
        width, height = (np.rint((high - low) * pixels_per_metre).astype(int) + 2 * margin).tolist()
        corner = np.array([low[0], high[1]]) + np.array([-margin, margin]) / pixels_per_metre
        return cls(axes, corner, pixels_per_metre, width, height)

    def project(self, points: Floats) -> Floats:
        """Points (..., 3) as pixel positions (..., 2), with y down."""
        return np.asarray((points @ self.axes[:2].T - self.corner) * [self.pixels_per_metre, -self.pixels_per_metre])
