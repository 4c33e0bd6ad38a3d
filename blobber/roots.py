"""The last word on roots: play the clips, and draw in any part of a root that comes out of the skin."""

from dataclasses import replace

import numpy as np

from blobber.checks.posed_frames import Hull, PosedFrames
from blobber.contract import is_rooted
from rig import Body, Mesh, Model, with_weights
from rig.arrays import length
from rig.geometry import islands, open_edges


def with_firm_roots(model: Model) -> Model:
    skeleton, meshes = model.body.skeleton, model.body.meshes
    film, skin = PosedFrames.of(model), Hull.skin_of(skeleton, meshes)
    firm = tuple(_drawn_in(mesh, film, skin) if is_rooted(mesh.name) else mesh for mesh in meshes)
    return replace(model, body=Body(skeleton, firm))


def _drawn_in(mesh: Mesh, film: PosedFrames, skin: Hull) -> Mesh:
    """Each point that shows is moved up to the point of its root that stays deepest, and weighted as that one is."""
    pieces = Hull.of(film.skeleton, (mesh,))
    roots = np.unique(open_edges(pieces.triangles))
    highest = skin.heights(film, pieces, roots).max(axis=0)
    if highest.max() < 0:
        return mesh
    labels = islands(pieces.triangles, len(pieces.points))[roots]
    deepest = roots[np.where(labels[:, None] == labels, highest, np.inf).argmin(axis=1)]
    loose, anchors = roots[highest >= 0], deepest[highest >= 0]
    points, table = pieces.points.copy(), pieces.weights.copy()
    points[loose], table[loose] = 0.05 * points[loose] + 0.95 * points[anchors], table[anchors]
    # A root that shows all round closes on a point of the skin itself, which it can then never leave.
    bare = roots[~np.isin(labels, labels[highest < 0])]
    pins = length(points[bare, None] - skin.points).argmin(axis=1)
    points[bare], table[bare] = 0.001 * points[bare] + 0.999 * skin.points[pins], skin.weights[pins]
    return with_weights(replace(mesh, positions=points[pieces.point_of]), table[pieces.point_of])
