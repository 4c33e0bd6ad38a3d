"""UVs for a mesh that has none: patches that face one way, laid flat and packed into a square."""

from dataclasses import replace

import numpy as np

from rig import Mesh
from rig.arrays import TINY, Floats, Ints, dot, unit
from rig.geometry.surface import face_vectors, islands, unique_rows, vertex_normals, weld

_WAYS = np.vstack([np.eye(3), -np.eye(3)])
_LEAST_FACING = 0.3  # A triangle that faces its neighbours' way less than this would be a sliver there.


def unwrapped_mesh(mesh: Mesh, margin: float) -> Mesh:
    """The mesh, cut along the patches' borders. `margin` is the room round each, as a share of the square."""
    first, points = weld(mesh.positions)
    triangles = points[mesh.triangles]
    own = unit(face_vectors(mesh.positions, mesh.triangles))
    smooth = (vertex_normals(mesh.positions[first], triangles)[triangles].sum(axis=1) @ _WAYS.T).argmax(axis=1)
    ways = np.where(dot(own, _WAYS[smooth]) > _LEAST_FACING, smooth, (own @ _WAYS.T).argmax(axis=1))
    nodes = triangles * len(_WAYS) + ways[:, None]
    patches = np.unique(islands(nodes, len(first) * len(_WAYS))[nodes[:, 0]], return_inverse=True)[1]
    corners, vertices = unique_rows(np.column_stack([mesh.triangles.ravel(), np.repeat(patches, 3)]))
    cut = mesh.with_vertices(mesh.triangles.ravel()[corners], vertices.reshape(-1, 3))
    flat = np.take_along_axis(cut.positions, (ways[corners // 3, None] + [1, 2]) % 3, axis=1)
    return replace(cut, uvs=_packed(flat, patches[corners // 3], margin))


def _packed(flat: Floats, patches: Ints, margin: float) -> Floats:
    """On shelves, the tallest first, at the largest scale that fits."""
    count = int(patches.max()) + 1
    lows, highs = np.full((count, 2), np.inf), np.full((count, 2), -np.inf)
    np.minimum.at(lows, patches, flat)
    np.maximum.at(highs, patches, flat)
    sizes, flat = highs - lows, flat - lows[patches]
    is_tall = sizes[:, 1] > sizes[:, 0]
    sizes[is_tall], flat[is_tall[patches]] = sizes[is_tall, ::-1], flat[is_tall[patches], ::-1]
    margin = min(margin, 0.25 / np.sqrt(count))
    scale = min(1 / max(np.sqrt(sizes.prod(axis=1).sum()), TINY), (1 - 2 * margin) / max(sizes.max(), TINY))
    order, places = np.argsort(-sizes[:, 1], kind="stable"), np.empty((count, 2))
    while True:
        x = y = bottom = 0.0
        for patch, (width, height) in zip(order, (scale * sizes[order] + 2 * margin).tolist(), strict=True):
            if x + width > 1:
                x, y = 0.0, bottom
            places[patch] = x, y
            x, bottom = x + width, max(bottom, y + height)
        if bottom <= 1:
            return np.asarray(scale * flat + places[patches] + margin)
        scale *= 0.96
