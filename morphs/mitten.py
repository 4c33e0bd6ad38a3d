"""Curl a hand that has no finger bones."""

import numpy as np

from rig.arrays import Floats
from rig.hand import Hand

_FULL_CURL = np.radians(200)
_TIGHTEST = 0.75  # curvature times the palm's distance from the middle; at 1 the palm would fold through itself


def mitten_poses(points: Floats, hand: Hand, amounts: Floats) -> Floats:
    """The points (amounts, n, 3) with all beyond the grip bent toward the palm, in an arc that keeps its length."""
    along, inward, across = ((points - hand.wrist) @ hand.axes).T
    start = min(float((hand.grip - hand.wrist) @ hand.axes[:, 0]), 0.6 * along.max())
    beyond = np.maximum(along - start, 0)
    if not beyond.any():
        return np.repeat(points[None], len(amounts), axis=0)
    back, palm = inward[beyond > 0].min(), inward[beyond > 0].max()
    middle = (back + palm) / 2
    curvature = min(_FULL_CURL / beyond.max(), _TIGHTEST / max(palm - middle, 1e-9))
    angles = curvature * amounts[:, None] * beyond
    # sinc keeps the arc finite where nothing is bent.
    arc_along, arc_inward = beyond * np.sinc(angles / np.pi), beyond * np.sin(angles / 2) * np.sinc(angles / 2 / np.pi)
    bent_along = along - beyond + arc_along - (inward - middle) * np.sin(angles)
    bent_inward = middle + arc_inward + (inward - middle) * np.cos(angles)
    return np.asarray(
        np.stack(np.broadcast_arrays(bent_along, bent_inward, across), axis=-1) @ hand.axes.T + hand.wrist
    )
