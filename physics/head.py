"""Where the eyes and the crown are, from the shape of a head's skin alone."""

from dataclasses import dataclass

import numpy as np

from rig.arrays import Floats

_CHIN_TO_EYE = 1.7  # in half widths of the lower face
_JOINT_TO_CHIN = 0.9  # the most, likewise; anything lower is a beard
_EYE_TO_CROWN = 1.25  # the most, in heights of the lower face; anything higher is a hat
_SNOUT = 0.3  # in half widths; what stands out further than this from the cheeks is not the bridge of a nose
_CLEARANCE = 0.04  # in half widths. Archers hold their fire while the eye is inside their own mesh (EFSDK)


@dataclass(frozen=True, eq=False)
class Head:
    eye: Floats  # (3,), between the eyes and just outside the skin
    crown: float  # the height of the skull's top, under any hat


def measure_head(points: Floats, joint: Floats) -> Head:
    """From points spread evenly over a head that is upright and faces +Y.

    Eyes lie halfway from chin to crown. Hats, horns and hair raise the crown, so the height is also worked up
    from the chin by the width of the lower face, which they leave alone, and the lower answer wins.
    """
    middle = float(np.median(points[:, 0]))
    aside, ahead, up = np.abs(points[:, 0] - middle), points[:, 1], points[:, 2]
    face = ahead > min(joint[1], np.median(ahead))  # Hair and hoods hang behind.
    first_width = _half_width(aside[face], up[face], up[face].min(), float(np.median(up[face])))
    central = aside < 0.6 * first_width
    central |= not (central & face).any()
    top = np.quantile(up[central], 0.998)
    chin = np.quantile(up[central & face], 0.005)
    if joint[2] < (chin + top) / 2:
        chin = max(chin, joint[2] - _JOINT_TO_CHIN * first_width)

    level = (chin + top) / 2
    for _ in range(3):
        width = _half_width(aside[face], up[face], chin, level)
        level = min(chin + _CHIN_TO_EYE * width, (chin + top) / 2)
    crown = min(top, level + _EYE_TO_CROWN * (level - chin))
    level, front = _clear_of_snout(aside / width, ahead / width, up / width, level / width)
    return Head(np.array([middle, (front + _CLEARANCE) * width, level * width]), float(crown))


def _half_width(aside: Floats, up: Floats, low: float, high: float) -> float:
    """The middle one of the widths of eight slices, so that ears, a brim or a snout do not count."""
    slices = np.floor((up - low) / max(high - low, 1e-6) * 8)
    widths = [np.quantile(aside[slices == index], 0.95) for index in range(8) if (slices == index).any()]
    return max(float(np.median(widths or aside)), 1e-3)


def _clear_of_snout(aside: Floats, ahead: Floats, up: Floats, level: float) -> tuple[float, float]:
    """The first level from this one up where nothing juts out between the eyes, and the skin's front there."""
    levels = level + np.linspace(0, 0.6, 13)
    slabs = np.abs(up - levels[:, None]) < 0.1
    fronts = np.where(slabs & (aside < 0.2), ahead, -np.inf).max(axis=1)
    if not np.isfinite(fronts).any():
        return level, float(np.quantile(ahead, 0.95))
    best = np.flatnonzero(np.isfinite(fronts) & (fronts <= fronts[np.isfinite(fronts)][:8].min() + 2 * _SNOUT))[0]
    return float(levels[best]), float(fronts[best])
