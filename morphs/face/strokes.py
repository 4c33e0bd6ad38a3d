"""Smooth strokes drawn on a usual human face, and carried to a real one by its landmarks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from morphs.face.landmarks import Face
from rig.arrays import Floats

Triple = tuple[float, float, float]


@dataclass(frozen=True)
class Stroke:
    """A soft ball of skin that moves and swells. Lengths are centimetres on the usual face; +x is outward."""

    at: tuple[float, float]  # out from the middle, and up from the eyes
    reach: tuple[float, float]  # across and up
    move: Triple = (0, 0, 0)  # outward, forward, up
    swell: Triple = (0, 0, 0)  # the share by which it grows along each axis
    sides: tuple[int, ...] = (-1, 1)  # -1 is the left. A stroke on the middle line is drawn once
    through: bool = False  # it goes through the whole head, not only the face
    spares_eyes: bool = False  # the skin slides over the eyeballs


def draw(strokes: Sequence[Stroke], face: Face, points: Floats) -> Floats:
    """The offsets (points, 3) of these strokes together."""
    offsets = np.zeros(points.shape, dtype=np.float32)
    for stroke in strokes:
        for side in stroke.sides if stroke.at[0] else (1,):
            _add(offsets, stroke, side, face, points)
    return offsets


def _add(offsets: Floats, stroke: Stroke, side: int, face: Face, points: Floats) -> None:
    (out, level), (across, up) = stroke.at, stroke.reach
    centre = face.spot(side * out, level)
    width = (face.out(out + across, level) - face.out(out - across, level)) / 2
    height = (face.height(level + up) - face.height(level - up)) / 2
    scale = np.array([width / across, np.sqrt(width / across * height / up), height / up])
    reach = np.array([width, 1.3 * max(width, height, 2.5 * face.centimetre), height])
    if stroke.through:
        centre[1], reach[1] = face.core, 6 * face.side_out + 2 * (face.spot(0, -7)[1] - face.core)

    near = np.flatnonzero(np.abs(points[:, 2] - centre[2]) < height)
    spokes = points[near] - centre
    strength = np.maximum(1 - (spokes * spokes) @ reach**-2, 0) ** 2
    if stroke.spares_eyes:
        strength[face.in_eyes[near]] = 0
    offsets[near] += strength[:, None] * (scale * stroke.move * [side, 1, 1] + spokes * stroke.swell)
