"""A head as seen from the front: how far forward it comes at each pixel, and which point shows there."""

from dataclasses import dataclass

import numpy as np

from rig.arrays import TINY, Bools, Floats, Ints
from rig.raster import rasterise

_PIXELS = 128


@dataclass(frozen=True, eq=False)
class FrontView:
    xs: Floats  # (columns,)
    zs: Floats  # (rows,), rising
    depths: Floats  # (rows, columns), the foremost y; -inf where there is nothing
    shown: Ints  # (rows, columns), the nearest corner of the foremost triangle; -1 where there is nothing

    def column(self, x: Floats | float) -> Ints:
        return _pixel(self.xs, x)

    def row(self, z: Floats | float) -> Ints:
        return _pixel(self.zs, z)

    def hides(self, points: Floats, by: float) -> Bools:
        return np.asarray(points[:, 1] < self.depths[self.row(points[:, 2]), self.column(points[:, 0])] - by)

    def depth_near(self, x: float, z: float, reach: float = 0.0) -> float:
        """The foremost depth within reach of a place, or else that of the nearest filled pixel."""
        rows = slice(int(self.row(z - reach)), int(self.row(z + reach)) + 1)
        depth = self.depths[rows, int(self.column(x - reach)) : int(self.column(x + reach)) + 1].max()
        if not np.isfinite(depth):
            gaps = (self.zs[:, None] - z) ** 2 + (self.xs - x) ** 2
            depth = self.depths.flat[np.where(self.shown < 0, np.inf, gaps).argmin()]
        return float(depth)


def front_view(points: Floats, triangles: Ints, framed: Floats) -> FrontView:
    """The part of a surface that lies in the box around the points `framed`."""
    low = framed.min(axis=0)[::2]
    step = np.maximum(framed.max(axis=0)[::2] - low, TINY) / _PIXELS
    fragments = rasterise((points[:, ::2] - low) / step, triangles, _PIXELS, _PIXELS)
    ahead = (points[fragments.corners, 1] * fragments.shares).sum(axis=1)
    depths, shown = np.full(_PIXELS**2, -np.inf), np.full(_PIXELS**2, -1)
    np.maximum.at(depths, fragments.pixels, ahead)
    seen = fragments[np.flatnonzero(ahead == depths[fragments.pixels])]
    shown[seen.pixels] = np.take_along_axis(seen.corners, seen.shares.argmax(axis=1)[:, None], axis=1)[:, 0]
    xs, zs = low[:, None] + step[:, None] * (np.arange(_PIXELS) + 0.5)
    return FrontView(xs, zs, depths.reshape(_PIXELS, -1), shown.reshape(_PIXELS, -1))


def _pixel(middles: Floats, place: Floats | float) -> Ints:
    return np.asarray(np.rint(np.interp(place, middles, np.arange(len(middles)))).astype(np.intp))
