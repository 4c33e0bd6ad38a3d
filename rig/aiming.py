"""The turn that carries a bone of one body onto the same bone of another, whatever their own axes."""

import numpy as np

from rig.arrays import FORWARD, TINY, UP, Floats, Ints, length, unit
from rig.rotations import frame
from rig.skeleton import Skeleton

_NEAR_FORWARD = 0.8  # the cosine of 37°, within which "forward" can't fix a bone's roll


def aiming_turns(start: Floats, end: Floats) -> Floats:
    """The matrices (..., 3, 3) that take each direction onto another, and keep its front to the front."""
    end = np.where((length(end) > TINY)[..., None], end, start)
    start, end = np.broadcast_arrays(unit(start), unit(end))
    points_forward = np.maximum(np.abs(start @ FORWARD), np.abs(end @ FORWARD)) > _NEAR_FORWARD
    reference = np.where(points_forward[..., None], UP, FORWARD)
    return frame(end, reference) @ frame(start, reference).mT


def aimed_children(skeleton: Skeleton) -> Ints:
    """For each bone, the child that lies most along its X axis, or itself when it has none."""
    along = unit(skeleton.origins)[:, 0]
    return np.array([max(below, key=along.item, default=bone) for bone, below in enumerate(skeleton.children)])
