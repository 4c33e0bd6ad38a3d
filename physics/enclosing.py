"""A first guess at one bone's capsule."""

import numpy as np

from physics.capsules import sphere_directions
from rig.arrays import Floats, dot
from rig.ragdoll import Capsule

_ENCLOSED = 0.95  # The rest may be an ear or a tail, which would set the size of the whole.


def enclosing_capsule(points: Floats) -> Capsule:
    """The capsule of least volume around most of the points, of those along 30 axes through their middle."""
    points = points.astype(float)
    middle = points.mean(axis=0)
    offsets = points - middle
    axes = sphere_directions(60)[:30]
    along = axes @ offsets.T
    across = dot(offsets, offsets) - along**2  # squared
    rank = int(_ENCLOSED * (len(points) - 1))
    squares = np.maximum(np.sort(across, axis=1)[:, rank], 1e-6)
    caps = np.sqrt(np.maximum(squares[:, None] - across, 0))
    low, high = -np.sort(-along - caps, axis=1)[:, rank], np.sort(along - caps, axis=1)[:, rank]
    lengths = np.maximum(high - low, 1e-3)
    best = (squares * (lengths + 4 / 3 * np.sqrt(squares))).argmin()
    reach = (low[best] + high[best] + np.array([-1, 1]) * lengths[best]) / 2
    return Capsule(middle + reach[:, None] * axes[best], float(np.sqrt(squares[best])))
