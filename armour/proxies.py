"""Move a garment's cloth proxy as the garment was moved."""

from dataclasses import replace

import numpy as np

from rig import Body, Mesh, with_weights
from rig.arrays import unit
from rig.geometry import interpolate, nearest_on, vertex_normals


def following(proxy: Mesh, before: Body, after: Body) -> Mesh:
    """Each vertex goes, and is weighted, as the garment's nearest point. The garment's own fit is then the same with
    a proxy as without, and the two can't drift apart."""
    near = nearest_on(proxy.positions, before.positions, before.triangles)
    positions = proxy.positions + interpolate(after.positions - before.positions, near.corners, near.shares)
    turns = vertex_normals(positions, proxy.triangles) - vertex_normals(proxy.positions, proxy.triangles)
    moved = replace(proxy, positions=positions, normals=unit(proxy.normals + turns), morphs=())
    return with_weights(moved, np.maximum(interpolate(after.weights, near.corners, near.shares), 0))
