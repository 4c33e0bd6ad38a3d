"""Split a mesh's long edges without changing its shape."""

from dataclasses import replace

import numpy as np

from rig import GAME_INFLUENCES, Mesh, weight_table, with_weights
from rig.arrays import Floats, Ints, length, unit
from rig.geometry.surface import edges_of, unique_rows, weld

_MOST_ROUNDS = 12
_ALIKE = 0.02  # weights that differ by less open a crack of about a millimetre


def refined_cloth(mesh: Mesh, longest: float, most_triangles: int) -> Mesh:
    """Halve edges until none is longer, or there are enough triangles.

    A mesh that is not cloth may share an edge between two pins. If the bones can bend it, it stays whole, or a crack
    would open. The edges beside it then stay as long, or their triangles would be slivers.
    """
    for _ in range(_MOST_ROUNDS):
        assert mesh.freedom is not None
        sides, weights = edges_of(mesh.triangles), _weights(mesh)
        sizes = length(mesh.positions[sides[:, 0]] - mesh.positions[sides[:, 1]])
        whole = np.flatnonzero(~mesh.freedom[sides].any(axis=1))
        whole = whole[length(weights[sides[whole, 0]] - weights[sides[whole, 1]]) > _ALIKE]
        first, points = weld(mesh.positions)
        least = np.zeros(len(first))
        np.maximum.at(least, points[sides[whole]], sizes[whole, None])
        sizes[sizes <= least[points[sides]].max(axis=1)] = 0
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
    return with_weights(finer, longer(_weights(mesh)))


def _weights(mesh: Mesh) -> Floats:
    return weight_table(mesh.bones, mesh.weights, max(int(mesh.bones.max()) + 1, GAME_INFLUENCES))
