"""Array types, and vector helpers that work on any leading axes.

numpy is about five times as fast on small vectors and matrices when the long first axis is the one that lies together
in memory, which is Fortran's order. The helpers keep that order where they are given it.
"""

from collections.abc import Sequence
from typing import Any, Literal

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


def order_of(*arrays: Floats) -> Literal["C", "F"]:
    """Fortran's, if any of them has a long first axis that lies together in memory."""
    for array in arrays:
        if array.ndim > 1 and array.strides[0] == array.itemsize and len(array) > 4:
            return "F"
    return "C"


def along(amounts: Floats, direction: Floats) -> Floats:
    """The vectors (n, 3) that are these amounts (n,) of one direction."""
    return (direction[:, None] * amounts).T


def stacked(parts: Sequence[Floats], order: Literal["C", "F"]) -> Floats:
    """The parts on a new last axis."""
    result = np.empty((*parts[0].shape, len(parts)), parts[0].dtype, order)
    for place, part in enumerate(parts):
        result[..., place] = part
    return result


def dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("...i,...i->...", a, b))


def cross(a: Floats, b: Floats) -> Floats:
    """Like `np.cross`, but quicker, and it keeps the layout that `gathered` gives."""
    ax, ay, az, bx, by, bz = a[..., 0], a[..., 1], a[..., 2], b[..., 0], b[..., 1], b[..., 2]
    return stacked([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx], order_of(a, b))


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
    order = order_of(matrices, vectors)
    if matrices.ndim == 2:
        return (matrices @ vectors.T).T if order == "F" and vectors.ndim == 2 else vectors @ matrices.T
    return np.asarray(np.einsum("...ij,...j->...i", matrices, vectors, order="F" if order == "F" else "K"))


def compose(a: Floats, b: Floats) -> Floats:
    """`a @ b`, for matrices (..., 3, 3)."""
    return np.einsum("...ij,...jk->...ik", a, b, order="F") if order_of(a, b) == "F" else a @ b


def smoothstep(start: float, end: float, values: Floats) -> Floats:
    """0 at `start`, 1 at `end`, and flat at both."""
    t = np.clip((values - start) / (end - start), 0, 1)
    return np.asarray(t * t * (3 - 2 * t))


def degrees_apart(a: Floats, b: Floats) -> Floats:
    """The angle between vectors."""
    return np.asarray(np.degrees(np.arctan2(length(cross(a, b)), dot(a, b))))


def expand_ranges(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """For ranges of whole numbers: which range each member is of, and the member."""
    ranges = np.repeat(np.arange(len(counts)), counts)
    return ranges, np.arange(len(ranges)) + (starts - np.cumsum(counts) + counts)[ranges]
