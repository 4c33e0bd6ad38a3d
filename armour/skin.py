"""A body's outer skin as a cloud of points, made once and asked for distances many times."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from armour.cubes import CubeTable
from rig import Body
from rig.arrays import UP, Bools, Floats, Ints, dot, gathered, length, reject, unit
from rig.geometry import Volume, face_vectors, scatter, solid_faces
from rig.human import HUMAN

_SAMPLES = 40_000  # 7 mm apart on a man, so that a finger has several round it
_FLESH = 0.009  # metres of thickness, under which a part is a fin or a tooth and armour may cut it
_DRAPE_REACH = 0.15  # metres off the skin. Cloth further out is a cape or a train.
_HIPS = HUMAN.indices(["pelvis", "spine", "l_thigh", "r_thigh"])
_NEIGHBOURS = 3  # so that the side of a point is never read from one sample beside an edge
_NEARLY = 0.05  # A sample this share further than the nearest will do, which halves the search.
_CUBE = 0.008  # metres across, within which the skin counts as flat: an error of 0.2 mm on a forearm


@dataclass(frozen=True, eq=False)
class Clearance:
    distances: Floats  # (n,), negative inside
    outward: Floats  # (n, 3), the way in which the distance grows
    nearest: Ints  # (n,), a sample of the skin


@dataclass(frozen=True, eq=False)
class OuterSkin:
    points: Floats  # (n, 3), spread evenly and in no order
    normals: Floats
    weights: Floats  # (n, bones)
    spacing: float
    volume: Volume

    @classmethod
    def of(cls, body: Body) -> "OuterSkin":
        """Only skin with flesh behind it counts: no loincloth, fin or tooth."""
        triangles = body.triangles[solid_faces(body.positions, body.triangles)]
        every = cls._sampled(body, triangles, _SAMPLES)
        return every.part(every.volume.bounded_at(every.points, every.normals, _FLESH))

    @classmethod
    def of_drapes(cls, body: Body, under: "OuterSkin") -> "OuterSkin | None":
        """The outer side of the sheets that hang from a body's hips, if it has any."""
        on_hips = body.weights[:, _HIPS].sum(axis=1) > 0.5
        triangles = body.triangles[~solid_faces(body.positions, body.triangles) & on_hips[body.triangles].all(axis=1)]
        if not length(face_vectors(body.positions, triangles)).any():
            return None
        every = cls._sampled(body, triangles, _SAMPLES // 10)
        outer = dot(every.normals, (every.points - body.skeleton.position("pelvis")) * (1 - UP)) > 0
        near = outer & (under.clearance(every.points).distances < _DRAPE_REACH)
        return every.part(near) if near.sum() > _NEIGHBOURS else None

    @classmethod
    def _sampled(cls, body: Body, triangles: Ints, count: int) -> Self:
        order = np.random.default_rng(0).permutation(count)
        corners, shares = scatter(body.positions, triangles, count)
        corners, shares = corners.take(order, axis=0), shares.take(order, axis=0)
        blend = csr_array((shares.ravel(), corners.ravel(), 3 * np.arange(count + 1)), (count, len(body.positions)))
        return cls(
            points=np.asarray(blend @ body.positions),
            normals=unit(face_vectors(body.positions, corners)),
            weights=blend.astype(np.float32) @ body.weights.astype(np.float32),
            spacing=float(np.sqrt(length(face_vectors(body.positions, triangles)).sum() / count)),
            volume=Volume(body.positions, triangles),
        )

    def part(self, kept: Bools) -> "OuterSkin":
        return OuterSkin(self.points[kept], self.normals[kept], self.weights[kept], self.spacing, self.volume)

    @cached_property
    def _columns(self) -> tuple[Floats, Floats]:
        return np.asfortranarray(self.points), np.asfortranarray(self.normals)

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.points, leafsize=32, balanced_tree=False, compact_nodes=False)

    @cached_property
    def _cubes(self) -> CubeTable:
        return CubeTable(_CUBE, 5)

    def clearance(self, points: Floats) -> Clearance:
        """Measured once at the middle of each small cube, since a wardrobe asks about the same places many times."""

        def at_middles(middles: Floats) -> Floats:
            found = self.exact_clearance(middles)
            return np.column_stack([found.outward, found.distances, found.nearest])

        values, offsets = self._cubes.look_up(points, at_middles)
        return Clearance(values[:, 3] + dot(values[:, :3], offsets), values[:, :3], values[:, 4].astype(np.intp))

    def exact_clearance(self, points: Floats) -> Clearance:
        found = np.asarray(self._tree.query(points, _NEIGHBOURS, eps=_NEARLY)[1])
        offsets = np.asfortranarray(points)[:, None] - gathered(self._columns[0], found)
        normals = gathered(self._columns[1], found)
        heights, normal = dot(offsets, normals).mean(axis=1), unit(normals.sum(axis=1))
        # Each sample stands for a small disc. Only what lies beyond its rim counts as distance.
        aside = reject(offsets.mean(axis=1), normal)
        aside = unit(aside) * np.maximum(length(aside) - self.spacing, 0)[:, None]
        sides = np.where(heights < 0, -1.0, 1.0)
        outward = unit((np.abs(heights) + 1e-6)[:, None] * normal + sides[:, None] * aside)
        return Clearance(sides * np.hypot(heights, length(aside)), outward, found[:, 0])
