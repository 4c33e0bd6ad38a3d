"""Keep a slider from turning triangles inside out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rig.arrays import Floats, Ints, dot, length
from rig.geometry import face_vectors, sum_by

_MOST_FLIPPED = 0.003  # the share of a head's triangles that may flip at a slider's end; a few slivers always do
_MOST_TRIED = 12_000  # triangles; a sample of so many shows the share
_EASING_ROUNDS = 8  # each spreads a shape by one ring of triangles
_STEP = 0.8  # what is kept of a shape each time that it is weakened
_THINNEST = 1e-4  # area over the longest side squared; below it a normal is rounding noise


@dataclass(frozen=True, eq=False)
class FlipGuard:
    points: Floats
    triangles: Ints

    def eased(self, offsets: Floats, ends: tuple[float, float]) -> Floats:
        """The shape, evened out across the triangles that flip at these two weights, and weakened if that fails."""
        if self._holds(offsets, ends):
            return offsets
        offsets, is_free = offsets.copy(), offsets.any(axis=1)
        for _ in range(_EASING_ROUNDS):
            flipped = self.triangles[self._flipped(offsets, ends, 1)]
            if len(flipped) <= _MOST_FLIPPED * len(self.triangles) / 2:
                break
            counts = np.bincount(flipped.ravel(), minlength=len(offsets))
            sums = sum_by(flipped.ravel(), np.repeat(offsets[flipped].mean(axis=1), 3, axis=0), len(offsets))
            chosen = is_free & (counts > 0)
            offsets[chosen] = sums[chosen] / counts[chosen, None]
        return offsets * self.safe_share(offsets, ends)

    def safe_share(self, offsets: Floats, ends: tuple[float, float]) -> float:
        """How much of a shape can be used at these two weights: 1 when all of it."""
        share = 1.0
        while not self._holds(share * offsets, ends):
            share *= _STEP
        return share

    @cached_property
    def _normals(self) -> Floats:
        """Zero for a triangle that is only a line: it has no side to flip to."""
        normals = face_vectors(self.points, self.triangles)
        sides = self.points[self.triangles[:, 1:]] - self.points[self.triangles[:, :1]]
        return np.asarray(normals * (length(normals) > _THINNEST * dot(sides, sides).max(axis=1))[:, None])

    def _holds(self, offsets: Floats, ends: tuple[float, float]) -> bool:
        stride = len(self.triangles) // _MOST_TRIED + 1
        return stride * len(self._flipped(offsets, ends, stride)) <= _MOST_FLIPPED * len(self.triangles)

    def _flipped(self, offsets: Floats, ends: tuple[float, float], stride: int) -> Ints:
        moves = np.abs(offsets) @ np.ones(3) > 0
        a, b, c = self.triangles[::stride].T
        tried = stride * np.flatnonzero(moves[a] | moves[b] | moves[c])
        facing = (
            dot(face_vectors(self.points + end * offsets, self.triangles[tried]), self._normals[tried]) for end in ends
        )
        return np.asarray(tried[np.minimum(*facing) < 0])
