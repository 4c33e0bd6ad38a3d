"""Cut polygons into triangles."""

import numpy as np

from rig.arrays import Floats, Ints, dot
from rig.geometry import sum_by

_MOST_CLIPPING_WORK = 30_000_000  # corners cubed, over all concave polygons; past it they are cut as fans


def triangulate(points: Floats, corner_points: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Triangles, as indices of corners, and each one's polygon. `ends` holds each polygon's last corner."""
    sizes = np.diff(ends, prepend=-1)
    if (sizes == 3).all():
        return np.arange(3 * len(ends)).reshape(-1, 3), np.arange(len(ends))
    starts, counts = ends - sizes + 1, np.maximum(sizes - 2, 0)
    firsts = np.cumsum(counts) - counts
    polygons = np.repeat(np.arange(len(ends)), counts)
    hubs = starts[polygons]
    spokes = hubs + np.arange(len(polygons)) - firsts[polygons]
    triangles = np.stack([hubs, spokes + 1, spokes + 2], axis=1)

    # A fan fails where one of its triangles faces against the whole.
    a, b, c = (points.take(corner_points[column], axis=0) for column in triangles.T)
    facing = np.cross(b - a, c - a)
    folds = dot(facing, sum_by(polygons, facing, len(ends)).take(polygons, axis=0)) < 0
    concave = np.flatnonzero(np.bincount(polygons[folds]))
    work = 0
    for size in sorted(set(sizes[concave].tolist())):
        chosen = concave[sizes[concave] == size]
        if (work := work + len(chosen) * size**3) > _MOST_CLIPPING_WORK:
            break
        corners = starts[chosen, None] + np.arange(size)
        triangles[firsts[chosen, None] + np.arange(size - 2)] = _clip_ears(points[corner_points[corners]], corners)
    return triangles, polygons


def _clip_ears(outlines: Floats, corners: Ints) -> Ints:
    """Triangles (polygons, size - 2, 3) of polygons of one size, given as points (polygons, size, 3)."""
    outlines = outlines - outlines[:, :1]
    normals = np.cross(outlines, np.roll(outlines, -1, axis=1)).sum(axis=1, keepdims=True)
    rows = np.arange(len(corners))[:, None]
    triangles = []
    for size in range(corners.shape[1], 3, -1):
        a, b, c = np.roll(outlines, 1, axis=1), outlines, np.roll(outlines, -1, axis=1)
        depths = [
            np.einsum("pek,peqk->peq", np.cross(normals, end - start), outlines[:, None] - start[:, :, None])
            for start, end in ((a, b), (b, c), (c, a))
        ]
        # Corner q blocks ear e if it lies in the ear, the cut included, and is not one of the ear's own.
        own = (np.arange(size) - np.arange(size)[:, None] + 1) % size < 3
        blocked = ((depths[0] > 0) & (depths[1] > 0) & (depths[2] >= 0) & ~own).any(axis=2)
        convex = dot(np.cross(b - a, c - b), normals) > 0
        ears = (convex * (2 - blocked)).argmax(axis=1)[:, None]
        triangles.append(corners[rows, (ears + np.arange(-1, 2)) % size])
        kept = (ears + np.arange(1, size)) % size
        outlines, corners = outlines[rows, kept], corners[rows, kept]
    return np.stack([*triangles, corners], axis=1)
