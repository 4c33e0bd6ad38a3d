"""Follow two legs up from the ground, in a solid that stands on z = 0, is 1 tall, and mirrors in x = 0."""

from dataclasses import dataclass

import numpy as np

from reframe.autorig.solid import VoxelSolid
from rig.arrays import Floats, Ints, length

_REACH = 0.11  # how far a leg's slice may lie from the centre of the one below
# The middle's thickness over a leg's, from which the two are one trunk. The second is for a skeleton or a robot.
_JOINED = (0.75, 0.1)
_HIGHEST_CROTCH = 0.58


@dataclass(frozen=True, eq=False)
class Legs:
    heights: Floats  # (slices,)
    centres: Floats  # (2, slices, 3), of the leg at -x and the leg at +x
    radii: Floats  # (slices,)
    crotch: float  # or a skirt's hem
    stance: float  # the height of the higher sole

    def at(self, height: float) -> Floats:
        """Both legs' centres (2, 3)."""
        return np.array([[np.interp(height, self.heights, axis) for axis in leg.T] for leg in self.centres])

    def radius(self, height: float) -> float:
        return float(np.interp(height, self.heights, self.radii))


def slices(solid: VoxelSolid) -> list[Ints]:
    """The voxels of each layer, from the ground up."""
    layers = np.rint((solid.points[:, 2] - solid.points[:, 2].min()) / solid.size).astype(int)
    return [one for one in np.split(np.argsort(layers), np.cumsum(np.bincount(layers))) if len(one)]


def find_legs(solid: VoxelSolid) -> Legs | None:
    layers = slices(solid)
    heights = np.array([solid.points[layer[0], 2] for layer in layers])
    tracks = [_track(solid, layers, sign) for sign in (-1, 1)]
    if tracks[0] is None or tracks[1] is None:
        return None
    centres, radii = np.array([tracks[0][0], tracks[1][0]]), (tracks[0][1] + tracks[1][1]) / 2
    middles = []
    for layer, left, right, radius in zip(layers, *centres, radii, strict=True):
        x, y, _ = solid.points[layer].T
        near = np.abs(y - (left[1] + right[1]) / 2) < 1.5 * radius + solid.size  # not a cape or a tail
        columns = np.rint((x[near] - x.min()) / solid.size).astype(int)
        thickness = np.bincount(columns, minlength=round(np.ptp(x) / solid.size) + 1)
        places = x.min() + solid.size * np.arange(len(thickness))
        middle = thickness[np.abs(places) < 1.01 * solid.size]
        middles.append(middle.min() / max(thickness.max(), 1) if len(middle) else 0)
    run = max(3, round(0.07 / solid.size))  # Knees and boots may touch for a shorter way.
    for least in _JOINED:
        joined = np.array(middles) > least
        stays = np.convolve(joined, np.ones(run), "valid") >= run
        crotch = heights[stays.argmax() if stays.any() else joined.argmax()]
        if stays.any() and crotch < _HIGHEST_CROTCH:
            break
    return Legs(heights, centres, radii, float(crotch), max(tracks[0][2], tracks[1][2]))


def _track(solid: VoxelSolid, layers: list[Ints], sign: int) -> tuple[Floats, Floats, float] | None:
    """One side's centres and radii, and the height of its sole."""
    is_own = sign * solid.points[:, 0] > 0.5 * solid.size
    if not is_own.any():
        return None
    sole = float(solid.points[is_own, 2].min())
    low = is_own & (solid.points[:, 2] < sole + 0.07)
    centre = np.average(solid.points[low], axis=0, weights=solid.depths[low] ** 4)  # not a cape's hem
    centres, radii, radius = [], [], _REACH / 2
    for layer in layers:
        own = layer[is_own[layer]]
        own = own[length(solid.points[own, :2] - centre[:2]) < max(1.8 * radius, _REACH / 2)]
        if len(own):
            centre = np.average(solid.points[own], axis=0, weights=solid.depths[own])
        radius = solid.size * float(np.sqrt(len(own) / np.pi)) if len(own) else _REACH / 2
        centres.append([*centre[:2], solid.points[layer[0], 2]])
        radii.append(radius)
    return np.array(centres), np.array(radii), sole
