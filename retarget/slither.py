"""Bend the tail that a body lies on."""

import numpy as np

from retarget.cycles import Frames
from rig import Skeleton
from rig.arrays import TINY, Floats
from rig.humanoid import Appendage
from rig.rotations import about, multiply, rotate

_STEEPEST = np.sin(np.radians(32))  # of a link against the way of travel
_WIDEST = 0.12  # of the tail's length, to each side


def slither(skeleton: Skeleton, chain: Appendage, keys: Floats, hips: Floats, frames: Frames) -> None:
    """Change the keys: a wave as long as the stride, which so stands still on the ground.

    Bones turn only about the vertical. In a gait, the tail does not follow the sway of the hips (frames, 3).
    """
    bones, links, goes = list(chain.bones), np.diff(chain.along), frames.strides != 0
    waves = np.where(goes, frames.strides, chain.along[-1])[:, None]
    across = 2 * np.sin(np.minimum(np.pi * links.mean() / np.abs(waves), np.pi / 2))  # a link's span, in widths
    width = np.minimum(_STEEPEST * links.mean() / across, _WIDEST * chain.along[-1])
    # A tail that bends covers less ground than its length.
    behind = chain.along[1:] * (1 - (width * across / links.mean()) ** 2 / 4)
    aside = width * np.sin(2 * np.pi * ((frames.progress * goes)[:, None] - behind / waves))

    right = rotate(keys[:, 0], skeleton.rest.axes[0, 0])
    usual = frames.spans.mean(right)
    yaws = goes * np.arctan2(usual[:, 0] * right[:, 1] - usual[:, 1] * right[:, 0], (usual * right).sum(axis=1))
    root = hips + rotate(keys[:, 0], skeleton.origins[bones[0]]) + frames.gaps(hips)
    swayed = goes * ((root - frames.spans.mean(root)) * usual).sum(axis=1)
    slopes = np.diff(aside, axis=1, prepend=swayed[:, None]) / np.maximum(links, TINY)
    bends = np.diff(np.arcsin(slopes.clip(-0.9, 0.9)), axis=1, prepend=yaws[:, None])
    keys[:, bones] = multiply(skeleton.rotations[bones], about(skeleton.rest.axes[bones, 2], bends))
