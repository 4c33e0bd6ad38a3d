"""Where hair grows on a head, and what it lies on. All is in a man's metres, from the head's joint."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from blobber.knobs import HeadKnobs
from blobber.sculpt.clay import Clay, bounds_of
from blobber.sculpt.face import Features
from blobber.sculpt.mesh import compact, cut
from rig import Body
from rig.arrays import Bools, Floats, Ints, dot, unit
from rig.geometry import enclosed, face_vectors, interpolate, nearest_on, open_edges, point_tree, weld

_LIFT = 0.0008  # how far off the skin hair starts, in real metres
MIDDLE = np.array([0, -0.004, 0.135])
_CLEAR = 0.004  # A point so far above the nearest triangle's plane needs no closer look.
_ESCAPE = np.geomspace(0.001, 0.06, 24)[:, None]  # the distances at which a way out of the head is tried
_DEEPEST = 0.03  # Further behind its nearest triangle, a point is more likely past the edge of the neck.
_OVER_CLOTHES = 0.016  # Hair rests this far above the bare shoulders.
_TETRAHEDRON = np.array([(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)])
# Degrees round the head from the nose, and the height of the line there.
_HAIRLINE = (
    (0, 30, 48, 60, 70, 80, 88, 112, 130, 180),
    (0.186, 0.19, 0.182, 0.15, 0.112, 0.112, 0.14, 0.135, 0.08, 0.06),
)
_BEARDLINE = ((0, 14, 30, 50, 68, 80), (0.07, 0.069, 0.064, 0.074, 0.105, 0.125))


def bearing(points: Floats) -> Floats:
    """Degrees round the head from the nose, to either side."""
    return np.asarray(np.degrees(np.arctan2(np.abs(points[..., 0]), points[..., 1])))


@dataclass(frozen=True, eq=False)
class Scalp:
    face: Features
    knobs: HeadKnobs
    skull: Clay  # without ears or nose, which hair parts round
    shoulders: Clay
    points: Floats  # the head's skin, welded
    triangles: Ints
    lift: float
    shoulder_height: float  # of their highest point, which may be a hump

    @classmethod
    def of(cls, face: Features, knobs: HeadKnobs, clay: Clay, head: Body, scale: float) -> Self:
        first, point = weld(head.positions)
        low = face.place.at(0, 0, -0.25)[2]
        below = [m for m in clay.masses if m.part in ("trunk", "clavicle", "belly") and m.shape.bounds[1, 2] > low]
        skull = Clay([*(mass for mass in clay.masses if mass.part == "neck"), *face.skull])
        points = (head.positions[first] - face.place.origin) / face.place.stretch
        size, top = face.place.size, bounds_of(mass.shape for mass in below)[1, 2] - face.place.origin[2]
        return cls(face, knobs, skull, Clay(below), points, point[head.triangles], _LIFT / (scale * size), top / size)

    def placed(self, points: Floats) -> Floats:
        """In the body's space."""
        return np.asarray(self.face.place.origin + points * self.face.place.stretch)

    def _heights(self, clay: Clay, points: Floats) -> Floats:
        right = np.concatenate([np.abs(points[..., :1]), points[..., 1:]], axis=-1)
        return clay.distance(self.placed(right)) / self.face.place.size

    def probe(self, points: Floats) -> tuple[Floats, Floats]:
        """How far points (n, 3) are above the skull or the clothed shoulders, and which way is out."""
        around = points[:, None] + 0.003 * _TETRAHEDRON
        heights = self._heights(self.skull, around)
        if len(low := np.flatnonzero(points[:, 2] < self.shoulder_height + 2 * _OVER_CLOTHES)):
            heights[low] = np.minimum(heights[low], self._heights(self.shoulders, around[low]) - _OVER_CLOTHES)
        return heights.mean(axis=1), unit(heights @ _TETRAHEDRON + 1e-9 * (points - MIDDLE))

    def surface(self, way: Floats) -> Floats:
        """Where the skull is, that way from its middle."""
        place = self.face.place
        found = Clay(list(self.face.skull)).surface(self.placed(MIDDLE), way, 0.25 * place.size)
        return np.asarray((found - place.origin) / place.stretch)

    @cached_property
    def _facets(self) -> tuple[KDTree, Floats]:
        return point_tree(self.points[self.triangles].mean(axis=1)), unit(face_vectors(self.points, self.triangles))

    @cached_property
    def _is_stub(self) -> Bools:
        """The open end of the neck, near which inside and outside can't be told."""
        return np.isin(np.arange(len(self.points)), open_edges(self.triangles))

    def seated(self, points: Floats, is_root: Bools) -> Floats:
        """With the roots on the skin's triangles, and nothing under them."""
        tree, normals = self._facets
        _, facet = tree.query(points)
        is_low = dot(points - tree.data[facet], normals[facet]) < _CLEAR
        points, chosen = points.copy(), np.flatnonzero(is_root | is_low)
        for _ in range(3):  # Out of an ear may be into the skull.
            if len(chosen):
                nearest = nearest_on(points[chosen], self.points, self.triangles)
                moves = is_root[chosen] | ((nearest.distances < self.lift) & (nearest.distances > -_DEEPEST))
                moves &= is_root[chosen] | ~self._is_stub[nearest.corners].any(axis=1)
                on_skin = interpolate(self.points, nearest.corners, nearest.shares) + 1.5 * self.lift * nearest.normals
                points[chosen[moves]], chosen = on_skin[moves], chosen[moves & ~is_root[chosen]]
        # In a crease, a lip or the neck's stub the nearest triangle misleads. What is still inside leaves by a ray.
        inside = enclosed(points, self.points, self.triangles)
        if len(inside := inside[~is_root[inside]]):
            steps = points[inside, None] + _ESCAPE * unit(points[inside] - MIDDLE * [0, 1, 0.6])[:, None]
            is_out = ~np.isin(np.arange(steps.size // 3), enclosed(steps.reshape(-1, 3), self.points, self.triangles))
            points[inside] = steps[np.arange(len(inside)), is_out.reshape(len(inside), -1).argmax(axis=1)]
        return points

    def patch(self, name: str) -> tuple[Floats, Ints, Floats]:
        """The skin that a cut grows on: its points, its triangles, and how far each point is from its edge."""
        levels = self._outside(name, self.points)
        rows, triangles, inside = cut(np.column_stack([self.points, levels]), self.triangles, levels, snap=0)
        rows, triangles = compact(rows, triangles[inside])
        return rows[:, :3], triangles, -rows[:, 3]

    def _outside(self, name: str, points: Floats) -> Floats:
        x, y, z = np.abs(points[:, 0]), points[:, 1], points[:, 2]
        angles, height = bearing(points), self._heights(self.skull, points)
        if name in ("scalp", "crown", "ridge", "rim"):
            low = 1 - self.knobs.skull
            line = np.interp(angles, *_HAIRLINE)
            line -= 0.5 * low * np.maximum(line - 0.12, 0)
            top = 0.175 - 0.06 * low + 0.2 * np.minimum(y, 0)
            shaved = {"crown": np.maximum(top - z, x - 0.046), "ridge": x - 0.02, "rim": np.maximum(z - top, y - 0.04)}
            return np.asarray(np.max([line - z, 3 * (height - 0.005), shaved.get(name, line - z)], axis=0))
        corner, level = self.mouth[0], self.mouth[2]
        lips = 0.01 * (1 - np.hypot(x / (corner + 0.002), (z - level) / (0.005 + 0.005 * self.knobs.lips)))
        shaved = {
            "chin": x - corner - 0.008,
            "cheeks": corner + 0.012 - x,
            "lip": np.maximum(x - corner - 0.006, level - z),
        }
        limits = [z - np.interp(angles, *_BEARDLINE), 0.012 - y + 0.5 * np.maximum(0.04 - z, 0), lips, -height - 0.005]
        return np.asarray(np.max([*limits, shaved.get(name, lips)], axis=0))

    @property
    def mouth(self) -> Floats:
        """Its right corner."""
        return np.asarray((self.face.slit.corner - self.face.place.origin) / self.face.place.stretch)
