"""Array types, and vector helpers that work on any leading axes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Pixels = NDArray[np.uint8]

_AXES = np.eye(3)
_AXES.flags.writeable = False
RIGHT: Floats = _AXES[0]
FORWARD: Floats = _AXES[1]
UP: Floats = _AXES[2]

TINY = 1e-12
"""A length below which a vector has no direction."""


def dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("...i,...i->...", a, b))


def cross(a: Floats, b: Floats) -> Floats:
    """Like `np.cross`, but quicker, and it keeps the layout that `gathered` gives."""
    ax, ay, az, bx, by, bz = (vectors[..., axis] for vectors in (a, b) for axis in range(3))
    first = ay * bz - az * by
    result = np.empty((*first.shape, 3), first.dtype, "F" if a.flags.f_contiguous else "C")
    result[..., 0], result[..., 1], result[..., 2] = first, az * bx - ax * bz, ax * by - ay * bx
    return result


def gathered(values: Floats, rows: Ints) -> Floats:
    """`values[rows]`, stored column by column: numpy is several times slower along a short last axis."""
    return values.T.take(rows.T, axis=-1).T


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Floats) -> Floats:
    """The vectors at length 1. A zero vector stays zero."""
    return vectors / np.maximum(length(vectors), TINY)[..., None]


def reject(vectors: Floats, axes: Floats) -> Floats:
    """The part of each vector that is square to a unit axis."""
    return vectors - dot(vectors, axes)[..., None] * axes


def perpendicular(vectors: Floats) -> Floats:
    """Some unit vector square to each vector."""
    return unit(np.cross(vectors, _AXES[np.abs(vectors).argmin(axis=-1)]))


def apply(matrices: Floats, vectors: Floats) -> Floats:
    """Matrices (..., 3, 3) times column vectors (..., 3)."""
    if matrices.ndim == 2:
        return vectors @ matrices.T
    return np.asarray(np.einsum("...ij,...j->...i", matrices, vectors))


def smoothstep(start: float, end: float, values: Floats) -> Floats:
    """0 at `start`, 1 at `end`, and flat at both."""
    t = np.clip((values - start) / (end - start), 0, 1)
    return np.asarray(t * t * (3 - 2 * t))


def degrees_apart(a: Floats, b: Floats) -> Floats:
    """The angle between vectors."""
    return np.asarray(np.degrees(np.arctan2(length(np.cross(a, b)), dot(a, b))))


def expand_ranges(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """For ranges of whole numbers: which range each member is of, and the member."""
    ranges = np.repeat(np.arange(len(counts)), counts)
    return ranges, np.arange(len(ranges)) + (starts - np.cumsum(counts) + counts)[ranges]
