"""Where the eyes and the crown are, from the shape of a head's skin alone."""

from dataclasses import dataclass

import numpy as np

from rig.arrays import Floats

_SLICES = 64
# In half widths of the lower face:
_CHIN_TO_EYE = 2.0
_JOINT_TO_CHIN = 1.3  # the most
_JUT = 0.45  # a snout or a brim stands out further than this from the face near it
_CLEARANCE = 0.04  # Archers hold their fire while the eye is inside their own mesh (EFSDK).
_EYE_TO_CROWN = 1.25  # the most, in heights of the lower face; anything higher is a hat
_CENTRAL, _SLAB = 0.25, 1.5  # the profile's share of the points; slices overlap, so none is empty
_FRONT, _WIDTH, _SKULL_WIDTH = 0.6, 0.6, 0.8  # quantiles that pass over a snout, ears and hair
_CHEEKS, _FACE = 0.3, 0.6  # of the way from the head's middle to its front
_EYE_RANGE = 0.6  # in half widths: where eyes are sought, about the expected level
_BEARD_DIVISOR, _KEPT_DROP = 4, 1.2  # of the most that a chin drops: under a beard, and what is kept
_ABOVE_JOINT = 8  # a skull has at least one in so many points above its joint
_LEAST_FACE = 0.3  # of half the head; a pointed chin is not the whole lower face


@dataclass(frozen=True, eq=False)
class HeadShape:
    eye: Floats  # (3,), between the eyes and just outside the skin
    crown: float  # the height of the skull's top, under any hat


def measure_head(points: Floats, joint: Floats, eye: Floats | None = None) -> HeadShape:
    """From points spread evenly over a head that is upright and faces +Y.

    Eyes lie halfway from chin to crown. Hats, horns and hair raise the crown, so the height is also worked up
    from the chin by the width of the lower face, which they leave alone. The lower answer wins.
    A known `eye` is only brought forward out of the skin.
    """
    points, lowest_chin = _without_hanging(points, joint)
    middle = float(np.median(points[:, 0]))
    aside, ahead, up = np.abs(points[:, 0] - middle), points[:, 1], points[:, 2]
    central = aside <= np.quantile(aside, _CENTRAL)
    levels = np.linspace(up[central].min(), up[central].max(), _SLICES)
    slabs = np.abs(up - levels[:, None]) <= _SLAB * (levels[1] - levels[0])
    filled = (slabs & central).any(axis=1)
    levels, slabs = levels[filled], slabs[filled]
    fronts = np.where(slabs & central, ahead, -np.inf).max(axis=1)
    # The face is what lies well to the front. The throat does not, nor does hair that hangs beside it.
    centre = np.median(ahead)
    depth = max(float(np.quantile(fronts, _FRONT) - centre), 0.0)
    widths = np.where(slabs & (ahead >= centre + _CHEEKS * depth), aside, 0).max(axis=1)
    face = fronts >= min(centre + _FACE * depth, fronts.max())
    chin, top = float(levels[face][0]), float(levels[-1])
    if chin < lowest_chin:  # The face runs on into a beard.
        chin = min(float(joint[2] + (lowest_chin - joint[2]) / _BEARD_DIVISOR), top)

    above = levels >= chin
    levels, fronts, widths = levels[above], fronts[above], widths[above]
    width, level = _lower_face(levels - chin, widths, (top - chin) / 2)
    level += chin
    nearby = np.flatnonzero(np.abs(levels - level) <= max(_EYE_RANGE * width, np.abs(levels - level).min()))
    flat = nearby[fronts[nearby] <= fronts[nearby].min() + _JUT * width]
    best = flat[np.abs(levels[flat] - level).argmin()]
    if eye is None:
        eye = np.array([middle, -np.inf, levels[best]])
    front = max(fronts[np.abs(levels - eye[2]).argmin()], joint[1]) + _CLEARANCE * width
    eye = np.array([eye[0], max(eye[1], front), eye[2]])
    return HeadShape(eye, min(top, level + _EYE_TO_CROWN * (level - chin)))


def _without_hanging(points: Floats, joint: Floats) -> tuple[Floats, float]:
    """The points less long hair and the end of a beard, and the lowest that a chin can be."""
    above = points[points[:, 2] > joint[2]]
    if len(above) < len(points) / _ABOVE_JOINT:  # The joint is at the top of this head, and tells nothing.
        return points, -np.inf
    drop = _JOINT_TO_CHIN * float(np.quantile(np.abs(above[:, 0] - np.median(above[:, 0])), _SKULL_WIDTH))
    return points[points[:, 2] >= joint[2] - _KEPT_DROP * drop], float(joint[2] - drop)


def _lower_face(heights: Floats, widths: Floats, highest: float) -> tuple[float, float]:
    """Its half width and its height, found by going up from the chin until it is tall enough for its width."""
    for count in range(1, len(heights) + 1):
        width, height = float(np.quantile(widths[:count], _WIDTH)), float(heights[count - 1])
        if height >= highest or height >= max(_CHIN_TO_EYE * width, _LEAST_FACE * highest):
            break
    return width, height
