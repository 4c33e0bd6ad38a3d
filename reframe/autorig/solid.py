"""The inside of a surface as a graph of voxels, which holes, overlaps and loose pieces do not break."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse import csgraph

from rig.arrays import Bools, Floats, Ints, length
from rig.geometry import face_vectors, interpolate, point_tree, scatter

_ACROSS = 150  # voxels along the longest side, which parts a man's calves
_MOST_VOXELS = 55_000  # A stout body gets larger ones, for speed.
_SAMPLES_A_FACE = 7  # of a voxel, which leaves few pinholes
_MOST_SAMPLES = 700_000
_WALLS = 5  # of six directions in which the surface must lie: a neck or a hem may be open
_STEPS = np.array([step for step in product((-1, 0, 1), repeat=3) if step > (0, 0, 0)])


@dataclass(frozen=True, eq=False)
class VoxelSolid:
    points: Floats  # (n, 3), the voxels' centres
    size: float  # of a voxel
    depths: Floats  # (n,), under the surface
    links: Ints  # (m, 2): each voxel's 26 neighbours, and bridges that make all one piece
    is_face: Bools  # (m,), the links through a voxel's face, and the bridges

    def turned(self, turn: Floats, offset: Floats | float = 0.0) -> "VoxelSolid":
        return replace(self, points=self.points @ turn.T + offset)

    def graph(self, tolls: Floats | None = None) -> sparse.csr_array:
        """The links' lengths both ways, each times the toll of its voxel."""
        starts, ends = np.vstack([self.links, self.links[:, ::-1]]).T
        spans = np.tile(length(np.subtract(*self.points[self.links.T])), 2) * (1 if tolls is None else tolls[starts])
        return sparse.csr_array((spans, (starts, ends)), shape=(len(self.points),) * 2)

    def nearest(self, point: Floats) -> int:
        return int(length(self.points - point).argmin())


def solid_of(positions: Floats, triangles: Ints) -> VoxelSolid:
    area, size = length(face_vectors(positions, triangles)).sum(), np.ptp(positions[triangles.ravel()], axis=0).max()
    size /= _ACROSS
    count = int(np.clip(_SAMPLES_A_FACE * area / size**2, 1000, _MOST_SAMPLES))
    skin = np.vstack([interpolate(positions, *scatter(positions, triangles, count)), positions[np.unique(triangles)]])
    grid, corner = _filled(skin, size)
    if grid.sum() > _MOST_VOXELS:
        size *= (grid.sum() / _MOST_VOXELS) ** (1 / 3)
        grid, corner = _filled(skin, size)
    cells = np.argwhere(grid)
    numbers = np.full(grid.shape, -1, dtype=np.int32)
    numbers[grid] = np.arange(len(cells))
    others = np.stack([numbers[tuple((cells + step).T)] for step in _STEPS])
    steps, starts = np.nonzero(others >= 0)
    links, is_face = np.column_stack([starts, others[steps, starts]]), (np.abs(_STEPS).sum(axis=1) == 1)[steps]
    points = corner + (cells + 0.5) * size
    bridges = _bridges(points, links[is_face])
    depths = (np.asarray(ndimage.distance_transform_edt(grid))[grid] - 0.5) * size
    return VoxelSolid(
        points, size, depths, np.vstack([links, bridges]), np.append(is_face, np.ones(len(bridges), bool))
    )


def _filled(skin: Floats, size: float) -> tuple[Bools, Floats]:
    """The grid, with an empty border, and its corner. One layer of voxels lies on the middle of each axis."""
    halves = np.ceil(np.ptp(skin, axis=0) / 2 / size).astype(int) + 2
    corner = (skin.min(axis=0) + skin.max(axis=0)) / 2 - (halves + 0.5) * size
    shell = np.zeros(2 * halves + 1, dtype=bool)
    shell[tuple(((skin - corner) / size).astype(int).T)] = True
    walls = np.zeros(shell.shape, dtype=np.uint8)
    for axis in range(3):
        walls += np.logical_or.accumulate(shell, axis)
        walls += np.flip(np.logical_or.accumulate(np.flip(shell, axis), axis), axis)
    return walls >= _WALLS, corner


def _bridges(points: Floats, links: Ints) -> Ints:
    """The shortest links that join each loose piece to another, until all are one."""
    bridges = np.empty((0, 2), dtype=np.intp)
    while True:
        ends = np.vstack([links, bridges]).T
        graph = sparse.coo_array((np.ones(ends.shape[1]), tuple(ends)), shape=(len(points),) * 2)
        count, pieces = csgraph.connected_components(graph, directed=False)
        if count == 1:
            return bridges
        is_main = pieces == np.bincount(pieces).argmax()
        main, loose = np.flatnonzero(is_main), np.flatnonzero(~is_main)
        gaps, nearest = map(np.asarray, point_tree(points[main]).query(points[loose]))
        order = np.lexsort((gaps, pieces[loose]))
        best = order[np.unique(pieces[loose][order], return_index=True)[1]]
        best = best[gaps[best] <= 2 * gaps.min()]  # A far piece may be nearer to one that joins now.
        bridges = np.vstack([bridges, np.column_stack([loose[best], main[nearest[best]]])])
