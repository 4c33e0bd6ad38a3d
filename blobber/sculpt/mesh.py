"""From the field to a game mesh of the right half, and from that to both halves."""

from dataclasses import dataclass, replace

import numpy as np
from skimage.measure import marching_cubes

from blobber.sculpt.bones import MIRROR, twins
from blobber.sculpt.field import Field
from rig import Material, Mesh, Skeleton, joined, strongest
from rig.arrays import Bools, Floats, Ints, length, unit
from rig.geometry import decimated, islands, open_edges, unique_rows, vertex_normals

_MIDDLE_SEAM = 0.03  # An open edge further out is a pinhole left by culling, and must not be drawn to the middle.


@dataclass(frozen=True, eq=False)
class Lens:
    """Magnifies a region while triangles are culled, so that it keeps more of them."""

    centre: Floats
    radius: float
    power: float

    def _magnified(self, distances: Floats) -> Floats:
        return np.asarray(distances + (self.power - 1) * self.radius * np.tanh(distances / self.radius))

    def enlarge(self, points: Floats) -> Floats:
        return self.centre + unit(points - self.centre) * self._magnified(length(points - self.centre))[:, None]

    def restore(self, points: Floats) -> Floats:
        true = np.linspace(0, 8, 16_000)
        distances = np.interp(length(points - self.centre), self._magnified(true), true)
        return np.asarray(self.centre + unit(points - self.centre) * distances[:, None])


def skin_of(field: Field, count: int, lens: Lens) -> tuple[Floats, Ints]:
    """The field's surface in about `count` triangles."""
    cells, triangles, _, _ = marching_cubes(field.distances, 0.0)  # type: ignore[no-untyped-call]
    points, triangles = compact(field.points(cells), triangles[largest_island(triangles, len(cells))])
    points, triangles, _ = decimated(lens.enlarge(points), triangles, count)
    points, triangles = compact(lens.restore(points), _without_fins(triangles))
    edge = open_edges(triangles).ravel()
    points[edge[points[edge, 0] < _MIDDLE_SEAM], 0] = 0
    return np.maximum(points, [0, -np.inf, 0]), triangles


def _without_fins(triangles: Ints) -> Ints:
    """Culling can fold a thin spot into two triangles back to back."""
    _, copy_of = unique_rows(np.sort(triangles, axis=1))
    return np.asarray(triangles[np.bincount(copy_of)[copy_of] == 1])


def largest_island(triangles: Ints, vertex_count: int) -> Bools:
    labels = islands(triangles, vertex_count)[triangles[:, 0]]
    return np.asarray(labels == np.bincount(labels).argmax())


def compact(points: Floats, triangles: Ints) -> tuple[Floats, Ints]:
    used = np.bincount(triangles.ravel(), minlength=len(points)) > 0
    return points[used], (np.cumsum(used) - 1)[triangles]


def cut(points: Floats, triangles: Ints, levels: Floats, snap: float = 0.3) -> tuple[Floats, Ints, Bools]:
    """The surface with edges along the line where the level is 0, and which of its triangles lie below."""
    levels = levels.copy()
    starts, ends = triangles.ravel(), triangles[:, [1, 2, 0]].ravel()
    is_near = (levels[starts] * levels[ends] < 0) & (np.abs(levels[starts]) < snap * np.abs(levels[ends]))
    levels[starts[is_near]] = 0  # The line takes in a vertex that it would pass closely, and leaves no sliver.
    # Each round splits one crossed edge of a triangle, and none has more than two.
    edges = np.column_stack([starts, ends])[levels[starts] * levels[ends] < 0]
    edges = np.unique(np.sort(edges, axis=1), axis=0)
    share = (levels[edges[:, 0]] / (levels[edges[:, 0]] - levels[edges[:, 1]]))[:, None]
    keys, count = edges[:, 0] * len(points) + edges[:, 1], len(points)
    points = np.concatenate([points, (1 - share) * points[edges[:, 0]] + share * points[edges[:, 1]]])
    levels = np.concatenate([levels, np.zeros(len(edges))])
    for _ in range(2):
        crossed = levels[triangles] * levels[triangles[:, [1, 2, 0]]] < 0
        split = crossed.any(axis=1)
        a, b, c = np.take_along_axis(triangles[split], (crossed[split].argmax(axis=1)[:, None] + [0, 1, 2]) % 3, 1).T
        new = count + np.searchsorted(keys, np.minimum(a, b) * count + np.maximum(a, b))
        triangles = np.concatenate([triangles[~split], np.column_stack([a, new, c]), np.column_stack([new, b, c])])
    return points, triangles, levels[triangles].sum(axis=1) < 0


def half_normals(points: Floats, triangles: Ints) -> Floats:
    """Smooth normals that match their mirror images along the middle."""
    normals = vertex_normals(points, triangles)
    normals[points[:, 0] == 0, 0] = 0
    return unit(normals)


def skinned(name: str, surface: tuple[Floats, Floats, Floats, Ints], table: Floats, material: Material) -> Mesh:
    """A mesh from its positions, normals, UVs and triangles, and a weight table."""
    mesh = Mesh(name, *surface, *strongest(np.where(table > 0.015, table, 0)), material)
    return mesh.part(np.arange(len(mesh.triangles)))  # without the points that a closed tip leaves unused


def with_twin(mesh: Mesh, skeleton: Skeleton) -> Mesh:
    """The mesh and its mirror image, which shares its texels."""
    other = mesh.transformed(np.diag(MIRROR), np.zeros(3))
    bones = np.where(mesh.positions[:, :1] == 0, mesh.bones, twins(skeleton)[mesh.bones])
    return joined([mesh, replace(other, bones=bones)])
