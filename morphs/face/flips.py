"""Keep a slider from turning triangles inside out."""

import numpy as np

from rig.arrays import Floats, Ints, dot
from rig.surface import face_vectors

MOST_FLIPPED = 0.003
"""The share of a head's triangles that may flip at a slider's end. A few slivers always do."""
_MOST_TRIED = 12_000
_STEP = 0.8


class FlipGuard:
    def __init__(self, points: Floats, triangles: Ints) -> None:
        self._triangles = triangles[:: len(triangles) // _MOST_TRIED + 1]
        self._points = points
        self._normals = face_vectors(points, self._triangles)

    def safe_share(self, offsets: Floats, ends: tuple[float, float]) -> float:
        """How much of a shape can be used at these two weights: 1 when all of it."""
        moved = np.flatnonzero(offsets.any(axis=1)[self._triangles].any(axis=1))
        triangles, normals = self._triangles[moved], self._normals[moved]
        # Along its old normal, a triangle's area is a quadratic in the weight.
        still = dot(normals, normals)
        square = dot(face_vectors(offsets, triangles), normals)
        linear = dot(face_vectors(self._points + offsets, triangles), normals) - still - square
        weights, share = np.array(ends)[:, None], 1.0
        while (still + share * weights * (linear + share * weights * square) < 0).sum(
            axis=1
        ).max() > MOST_FLIPPED * len(self._triangles):
            share *= _STEP
        return share
