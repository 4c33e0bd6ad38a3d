"""A mesh's loose pieces, and which of them must not bend."""

from dataclasses import dataclass

import numpy as np

from rig import Body
from rig.arrays import TINY, Floats, Ints, length, unit
from rig.geometry import islands, open_edges, sum_by, vertex_normals, weld

_SMALL = 0.09  # of the height: a buckle, a tooth, an eye
_MOSTLY = 0.8  # A closed piece with this much on one bone is a plate, a helmet or a robot's limb.


@dataclass(frozen=True, eq=False)
class Welded:
    """A body's surface with its seams closed, so that both sides of one get the same weights."""

    positions: Floats
    normals: Floats
    triangles: Ints
    pieces: Ints  # each point's island, numbered from 0
    points: Ints  # each of the body's vertices' point

    @classmethod
    def of(cls, body: Body) -> "Welded":
        first, points = weld(body.positions, 1e-5 * max(float(np.ptp(body.positions, axis=0).max()), TINY))
        positions, triangles = body.positions[first], points[body.triangles]
        pieces = np.unique(islands(triangles, len(first)), return_inverse=True)[1]
        # The file's normals say which side is outside, and the faces' are smooth.
        stored = unit(sum_by(points, np.vstack([mesh.normals for mesh in body.meshes]), len(first)))
        normals = vertex_normals(positions, triangles)
        return cls(positions, normals * np.sign((normals * stored).sum(axis=1))[:, None], triangles, pieces, points)


def with_rigid_pieces(table: Floats, skin: Welded, height: float) -> Floats:
    """A small piece gets the same weights all over, and a closed one that is mostly on one bone goes wholly to it."""
    pieces, count = skin.pieces, int(skin.pieces.max()) + 1
    sizes = np.bincount(pieces)[:, None]
    means, centres = sum_by(pieces, table, count) / sizes, sum_by(pieces, skin.positions, count) / sizes
    spans, least = np.zeros(count), np.ones(count)
    np.maximum.at(spans, pieces, 2 * length(skin.positions - centres[pieces]))
    np.minimum.at(least, pieces, table[np.arange(len(table)), means.argmax(axis=1)[pieces]])
    is_closed = ~np.isin(np.arange(count), pieces[open_edges(skin.triangles)])
    is_plate = is_closed & (means.max(axis=1) > _MOSTLY) & (least > 0.1)
    means[is_plate] = np.eye(table.shape[1])[means[is_plate].argmax(axis=1)]
    return np.where((is_plate | (spans < _SMALL * height))[pieces, None], means[pieces], table)
