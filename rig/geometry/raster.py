"""Which triangle each pixel shows, on whole arrays."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from rig.arrays import Floats, Ints, expand_ranges

_BATCH = 500_000  # fragments, each of which takes some 300 bytes to shade


@dataclass(frozen=True, eq=False)
class Fragments:
    """The pixels that triangles cover, hidden ones included."""

    pixels: Ints  # (n,), row * width + column
    corners: Ints  # (n, 3), the triangle's vertices
    shares: Floats  # (n, 3), how much of each corner

    def __getitem__(self, chosen: Ints | slice) -> "Fragments":
        return Fragments(self.pixels[chosen], self.corners[chosen], self.shares[chosen])


def rasterise(points: Floats, triangles: Ints, width: int, height: int) -> Fragments:
    """Scan-convert triangles whose points (vertices, 2) are in pixels, with y down."""
    (ax, ay), (bx, by), (cx, cy) = (points[triangles[:, corner]].T - 0.5 for corner in range(3))
    area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
    has_area = np.abs(area) > 1e-9
    # Each corner's share is slope * x + rise * y + base.
    scale = 1 / np.where(has_area, area, 1)[:, None]
    slope = np.column_stack([by - cy, cy - ay, ay - by]) * scale
    rise = np.column_stack([cx - bx, ax - cx, bx - ax]) * scale
    base = np.column_stack([bx * cy - by * cx, cx * ay - cy * ax, ax * by - ay * bx]) * scale

    top, bottom = np.minimum(ay, np.minimum(by, cy)), np.maximum(ay, np.maximum(by, cy))
    row_triangles, rows = _whole_numbers_between(top, np.where(has_area, bottom, -1), height)
    slope, rise, base, corners = (each.take(row_triangles, axis=0) for each in (slope, rise, base, triangles))
    at_left_edge = rise * rows[:, None] + base
    crossings = -(at_left_edge + 1e-7) / np.where(slope == 0, 1, slope)
    left = reduce(np.maximum, np.where(slope > 0, crossings, -np.inf).T)
    right = reduce(np.minimum, np.where(slope < 0, crossings, np.inf).T)
    spans, columns = _whole_numbers_between(left, right, width)

    shares = at_left_edge.take(spans, axis=0) + slope.take(spans, axis=0) * columns[:, None]
    return Fragments(rows[spans] * width + columns, corners.take(spans, axis=0), shares)


def rasterise_in_batches(points: Floats, triangles: Ints, width: int, height: int) -> Iterator[Fragments]:
    """The same fragments, a few at a time, so that memory does not grow with how many layers overlap."""
    corners = np.clip(points, 0, [width, height]).astype(np.float32)[triangles]
    most = np.cumsum((np.ptp(corners, axis=1) + 1).prod(axis=1), dtype=float)  # by each one's bounding box
    for batch in np.split(triangles, np.flatnonzero(np.diff(most // _BATCH)) + 1):
        yield rasterise(points, batch, width, height)


def _whole_numbers_between(lows: Floats, highs: Floats, limit: int) -> tuple[Ints, Ints]:
    """For every integer from 0 to below `limit` in each range: the range's index, and the integer."""
    firsts = np.ceil(np.clip(lows, 0, limit)).astype(np.intp)
    counts = np.maximum(np.floor(np.clip(highs, -1, limit - 1)).astype(np.intp) - firsts + 1, 0)
    return expand_ranges(firsts, counts)
