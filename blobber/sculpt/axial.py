"""The axial part: rings along a path, on a chain of bones. It makes tails and serpents, and every horn."""

from dataclasses import dataclass
from math import comb
from typing import Self

import numpy as np

from rig.arrays import RIGHT, Floats, Ints, length, perpendicular, reject, unit
from rig.geometry import face_vectors, vertex_normals, weld

Surface = tuple[Floats, Floats, Floats, Ints]
"""Positions, normals, UVs and triangles."""


def curve(controls: Floats, shares: Floats) -> Floats:
    """Points of the Bézier curve with these control points."""
    order, t = len(controls) - 1, shares[:, None]
    return np.asarray(sum(comb(order, n) * t**n * (1 - t) ** (order - n) * point for n, point in enumerate(controls)))


def profile_at(profile: tuple[float, ...], shares: Floats) -> Floats:
    return np.asarray(np.interp(shares, np.linspace(0, 1, len(profile)), profile))


def loft(rings: Floats, along: Floats | None = None) -> Surface:
    """The skin over rings (rows, columns, 3) whose last column repeats the first. U runs round, and V along."""
    rows, columns, _ = rings.shape
    positions = rings.reshape(-1, 3)
    a = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).ravel()
    triangles = np.column_stack([a, a + 1, a + columns + 1, a, a + columns + 1, a + columns]).reshape(-1, 3)
    triangles = triangles[length(face_vectors(positions, triangles)) > 1e-12]
    first, point = weld(positions)
    u, v = np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows) if along is None else along)
    normals = vertex_normals(positions[first], point[triangles])[point]
    return positions, normals, np.column_stack([u.ravel(), v.ravel()]), triangles


def rings_around(path: Floats, radii: Floats, sides: int, across: Floats = RIGHT) -> Floats:
    """Circles square to a path. Column 0 lies toward `across` × the path's way."""
    ways = unit(np.gradient(path, axis=0))
    sideways = [unit(reject(across, ways[0])) if abs(across @ ways[0]) < 0.99 else perpendicular(ways[0])]
    for way in ways[1:]:
        sideways.append(unit(reject(sideways[-1], way)))
    side = np.array(sideways)[:, None]
    angles = (np.arange(sides + 1) % sides * 2 * np.pi / sides)[:, None]
    spokes = np.cos(angles) * np.cross(side, ways[:, None]) + np.sin(angles) * side
    return np.asarray(path[:, None] + radii[:, None, None] * spokes)


@dataclass(frozen=True, eq=False)
class Axial:
    """A path from the rear to the front. Its belly is at the middle of the texture's width."""

    path: Floats  # (rows, 3)
    radii: Floats  # (rows,)

    @property
    def distances(self) -> Floats:
        return np.concatenate([[0], np.cumsum(length(np.diff(self.path, axis=0)))])

    def at(self, distance: float) -> Floats:
        return np.array([np.interp(distance, self.distances, values) for values in self.path.T])

    def closed(self, front: bool) -> Self:
        """With its rear end, and perhaps its front, rounded off."""
        path, radii = self.path, self.radii
        for _ in range(2):
            way = unit(path[0] - path[1]) * radii[0]
            if path is self.path or front:
                path = np.concatenate([path[0] + way * np.array([[1.0], [0.7]]), path])
                radii = np.concatenate([[0, 0.7 * radii[0]], radii])
            path, radii = path[::-1], radii[::-1]
        return type(self)(path, radii)

    def surface(self, sides: int) -> Surface:
        return loft(rings_around(self.path, self.radii, sides), self.distances / self.distances[-1])

    def weights(self, middles: dict[int, float], sides: int, bone_count: int) -> Floats:
        """A weight table for `surface`, given how far along the path each bone has the skin to itself."""
        bones = sorted(middles, key=middles.__getitem__)
        table = np.zeros((len(self.path), bone_count))
        for bone, only in zip(bones, np.eye(len(bones)), strict=True):
            table[:, bone] = np.interp(self.distances, sorted(middles.values()), only)
        return np.repeat(table, sides + 1, axis=0)
