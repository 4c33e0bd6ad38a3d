"""The ears: what stands out from the sides of the skull."""

import numpy as np

from morphs.face.landmarks import Face
from morphs.face.surface import HeadSurface
from rig.arrays import Floats, smoothstep


def ear_shapes(face: Face, surface: HeadSurface) -> dict[str, Floats]:
    """Each channel's offsets at the end of its range."""
    points, islands = surface.points, surface.islands
    aside = points[:, 0] - face.middle
    is_worn = ~face.skin & np.isin(islands, islands[aside < 0]) & np.isin(islands, islands[aside > 0])  # a hat, or hair
    ahead, up = (points[:, 1] - face.core) / face.centimetre, (points[:, 2] - face.height(-1.5)) / face.centimetre
    skull = _skull_side(np.abs(aside), ahead, up, face)
    beyond = np.maximum(np.abs(aside) - skull, 0)
    # A long ear may sweep up and back, so the zone widens with the distance from the skull.
    zone = 4.5 + 1.2 * beyond / face.centimetre
    strength = ~is_worn * smoothstep(1.5, 0.9, np.hypot(ahead, up) / zone)
    standing = strength * smoothstep(-0.6, 1.2, (np.abs(aside) - skull) / face.centimetre)
    outward = np.sign(aside) * beyond * strength
    across = 0.2 * face.centimetre * standing
    none = np.zeros(len(points))
    return {
        "hide_ears": np.column_stack([-0.92 * outward, none, none]),
        "ear_size": np.column_stack([0.3 * outward, across * ahead, across * up]),
        "ear_shape": np.column_stack(
            [0.15 * outward, -1.5 * across * smoothstep(-1, 3, up), 4 * across * smoothstep(-1, 3, up)]
        ),
    }


def _skull_side(aside: Floats, ahead: Floats, up: Floats, face: Face) -> float:
    """How far out the skull is at the ears: the skin just before them tells."""
    before = face.skin & (ahead > 2) & (ahead < 5) & (np.abs(up) < 3) & (aside < 1.3 * face.side_out)
    return float(aside[before].max(initial=0.9 * face.side_out))
