"""The edges of a triangle surface."""

import numpy as np

from rig.arrays import Ints


def edges_of(triangles: Ints) -> Ints:
    """Each triangle's three edges (n, 2), as it winds them."""
    return triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)


def open_edges(triangles: Ints) -> Ints:
    """The edges (n, 2) that only one triangle has, as it winds them. Weld the seams first."""
    edges = edges_of(triangles).astype(np.int64)
    _, which, counts = np.unique(edges.min(axis=1) << 32 | edges.max(axis=1), return_inverse=True, return_counts=True)
    return np.asarray(edges[counts[which] == 1])
