"""Let weights spread through a solid as heat does, and read them off at its skin."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from reframe.autorig.solid import VoxelSolid
from rig.arrays import Bools, Floats, Ints, length, unit
from rig.geometry import edges_of, point_tree

_MOST_STEPS = 60
_SETTLED = 2e-3  # of a weight
_OWN = 1e-3  # how firmly an unsure point keeps its weights, against an edge as long as the body
_FAINT = 0.03  # A smaller weight is dropped, or a hand would stir the hip.


def diffused(links: Ints, labels: Floats, holds: Floats) -> Floats:
    """Solve (L + H) w = H labels, for labels (voxels, bones). H says how firmly each voxel keeps its own."""
    count = len(labels)
    near = sparse.csr_array(
        (np.ones(2 * len(links), np.float32), (links.ravel(), links[:, ::-1].ravel())), (count,) * 2
    )
    diagonal = (near.sum(axis=1) + holds).astype(np.float32)[:, None]
    # Conjugate gradients, for all the bones at once.
    weights = labels.astype(np.float32)
    rest = holds.astype(np.float32)[:, None] * weights - diagonal * weights + near @ weights
    way = rest / diagonal
    size = np.einsum("vb,vb->b", rest, way)
    for _ in range(_MOST_STEPS):
        pushed = diagonal * way - near @ way
        step = size / np.maximum(np.einsum("vb,vb->b", way, pushed), 1e-20)
        weights += step * way
        rest -= step * pushed
        eased = rest / diagonal
        if np.abs(eased).max() < _SETTLED / 10:
            break
        size, before = np.einsum("vb,vb->b", rest, eased), size
        way = eased + size / np.maximum(before, 1e-20) * way
    return np.maximum(weights, 0).astype(float)


def at_skin(solid: VoxelSolid, weights: Floats, positions: Floats, normals: Floats) -> Floats:
    """Each point's weights, read a little under the skin so that a limb that touches it has no say."""
    count = min(6, len(solid.points))
    under = positions - 0.8 * solid.size * unit(normals)
    gaps, voxels = map(np.asarray, point_tree(solid.points).query(under, k=[*range(1, count + 1)]))
    table = np.zeros((len(positions), weights.shape[1]))
    for gap, voxel in zip(gaps.T, voxels.T, strict=True):
        table += weights[voxel] / (gap[:, None] / solid.size + 0.3) ** 2
    return cleaned(table)


def along_surface(table: Floats, unsure: Bools, positions: Floats, triangles: Ints) -> Floats:
    """The unsure points take their weights from the surface round them. A piece that is all unsure gets its mean."""
    if not unsure.any():
        return table
    edges = edges_of(triangles[unsure[triangles].any(axis=1)])
    pulls = 1 / (length(np.subtract(*positions[edges.T])) + 1e-4)
    near = sparse.csr_array((pulls.repeat(2), (edges.ravel(), edges[:, ::-1].ravel())), (len(table),) * 2)[unsure]
    system = sparse.diags_array(near.sum(axis=1) + _OWN) - near[:, unsure]
    table = table.copy()
    table[unsure] = cleaned(splu(system.tocsc()).solve(near @ (table * ~unsure[:, None]) + _OWN * table[unsure]))
    return table


def cleaned(table: Floats) -> Floats:
    table = np.maximum(table - _FAINT * table.max(axis=1, keepdims=True), 0)
    return np.asarray(table / table.sum(axis=1, keepdims=True))
