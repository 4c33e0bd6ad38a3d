"""A body's outer skin as a cloud of points, made once and asked for distances many times."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from armour.volume import Volume
from rig.arrays import Floats, Ints, dot, length, reject, unit
from rig.body import Body
from rig.surface import face_vectors, interpolate, scatter

_SAMPLES = 40_000
_NEIGHBOURS = 3  # so that the side of a point is never read from one sample beside an edge


@dataclass(frozen=True, eq=False)
class Clearance:
    distances: Floats  # (n,), negative inside
    outward: Floats  # (n, 3), the way in which the distance grows
    nearest: Ints  # (n,), a sample of the skin


@dataclass(frozen=True, eq=False)
class Skin:
    points: Floats  # (n, 3), spread evenly and in no order
    normals: Floats
    weights: Floats  # (n, bones)
    spacing: float

    @classmethod
    def of(cls, body: Body) -> Self:
        corners, shares = scatter(body.positions, body.triangles, _SAMPLES)
        points, normals = interpolate(body.positions, corners, shares), unit(face_vectors(body.positions, corners))
        outer = np.flatnonzero(Volume(body.positions, body.triangles).bounded_at(points, normals))
        kept = np.random.default_rng(0).permutation(outer)
        area = length(face_vectors(body.positions, body.triangles)).sum()
        weights = interpolate(body.weights.astype(np.float32), corners[kept], shares[kept].astype(np.float32))
        return cls(points[kept], normals[kept], weights, float(np.sqrt(area / _SAMPLES)))

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.points, leafsize=32, balanced_tree=False, compact_nodes=False)

    def clearance(self, points: Floats) -> Clearance:
        found = np.asarray(self._tree.query(points, _NEIGHBOURS, eps=0.05)[1])
        offsets, normals = points[:, None] - self.points[found], self.normals[found]
        heights, normal = dot(offsets, normals).mean(axis=1), unit(normals.sum(axis=1))
        # Each sample stands for a small disc. Only what lies beyond its rim counts as distance.
        aside = reject(offsets.mean(axis=1), normal)
        aside = unit(aside) * np.maximum(length(aside) - self.spacing, 0)[:, None]
        sides = np.where(heights < 0, -1.0, 1.0)
        outward = unit((np.abs(heights) + 1e-6)[:, None] * normal + sides[:, None] * aside)
        return Clearance(sides * np.hypot(heights, length(aside)), outward, found[:, 0])
