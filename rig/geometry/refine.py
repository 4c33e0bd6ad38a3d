"""Split a mesh's long edges without changing its shape."""

from dataclasses import replace

import numpy as np

from rig import Mesh, weight_table, with_weights
from rig.arrays import Floats, Ints, length, unit
from rig.geometry.surface import edges_of, unique_rows

_MOST_ROUNDS = 12


def refined_cloth(mesh: Mesh, longest: float, most_triangles: int) -> Mesh:
    """Halve edges until none is longer, or there are enough triangles. An edge between two pins stays whole, since a
    mesh that is not cloth may share it."""
    for _ in range(_MOST_ROUNDS):
        assert mesh.freedom is not None
        sides = edges_of(mesh.triangles)
        sizes = length(mesh.positions[sides[:, 0]] - mesh.positions[sides[:, 1]]) * mesh.freedom[sides].any(axis=1)
        limit = max(longest, 0.7 * sizes.max(initial=0))  # The longest go first, which keeps triangles stout.
        if sizes.max(initial=0) <= limit or len(mesh.triangles) >= most_triangles:
            break
        mesh = _split(mesh, sides, np.flatnonzero(sizes > limit))
    return mesh


def _split(mesh: Mesh, sides: Ints, chosen: Ints) -> Mesh:
    edges = np.sort(sides[chosen], axis=1)
    first, places = unique_rows(edges)
    middles: Ints = np.full(len(sides), -1)
    middles[chosen] = len(mesh.positions) + places
    triangles, middles = mesh.triangles, middles.reshape(-1, 3)
    while (middles >= 0).any():
        cut = (middles >= 0).any(axis=1)
        turn = ((middles[cut] >= 0).argmax(axis=1)[:, None] + np.arange(3)) % 3
        (a, b, c), (ab, bc, ca) = (np.take_along_axis(rows[cut], turn, axis=1).T for rows in (triangles, middles))
        none = np.full(len(a), -1)
        triangles = np.vstack([triangles[~cut], np.column_stack([a, ab, c]), np.column_stack([ab, b, c])])
        middles = np.vstack([middles[~cut], np.column_stack([none, none, ca]), np.column_stack([none, bc, none])])

    def longer(values: Floats) -> Floats:
        return np.concatenate([values, values[edges[first]].mean(axis=1)])

    assert mesh.freedom is not None
    finer = replace(
        mesh,
        positions=longer(mesh.positions),
        normals=unit(longer(mesh.normals)),
        uvs=longer(mesh.uvs),
        triangles=triangles,
        colours=None if mesh.colours is None else longer(mesh.colours),
        freedom=longer(mesh.freedom),
        morphs=(),
    )
    return with_weights(finer, longer(weight_table(mesh.bones, mesh.weights, max(int(mesh.bones.max()) + 1, 4))))
