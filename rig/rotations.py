"""Rotations on any leading axes. Quaternions are w, x, y, z; matrices hold a frame's axes as columns."""

from typing import NamedTuple

import numpy as np

from rig.arrays import (
    FORWARD,
    TINY,
    UP,
    Floats,
    apply,
    cross,
    dot,
    length,
    order_of,
    perpendicular,
    reject,
    stacked,
    unit,
)

IDENTITY: Floats = np.array([1.0, 0.0, 0.0, 0.0])
IDENTITY.flags.writeable = False
_NEAR_FORWARD = 0.8  # the cosine of 37°, within which "forward" can't fix a bone's roll


def _parts(quaternions: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    return quaternions[..., 0], quaternions[..., 1], quaternions[..., 2], quaternions[..., 3]


def to_matrix(quaternions: Floats) -> Floats:
    w, x, y, z = _parts(unit(quaternions))
    x2, y2, z2 = 2 * x, 2 * y, 2 * z
    xx, yy, zz, xy, xz, yz, wx, wy, wz = x * x2, y * y2, z * z2, x * y2, x * z2, y * z2, w * x2, w * y2, w * z2
    result = np.empty((*w.shape, 3, 3), w.dtype, order_of(quaternions))
    result[..., 0, 0], result[..., 0, 1], result[..., 0, 2] = 1 - (yy + zz), xy - wz, xz + wy
    result[..., 1, 0], result[..., 1, 1], result[..., 1, 2] = xy + wz, 1 - (xx + zz), yz - wx
    result[..., 2, 0], result[..., 2, 1], result[..., 2, 2] = xz - wy, yz + wx, 1 - (xx + yy)
    return result


def to_quaternion(matrices: Floats) -> Floats:
    """The quaternions of rotation matrices, with w >= 0."""
    order = order_of(matrices)
    entries = matrices.reshape(-1, 3, 3, order=order).T
    (xx, yx, zx), (xy, yy, zy), (xz, yz, zz) = entries if order == "F" else np.ascontiguousarray(entries)
    # Row i of this table is 4 q[i] q. The first serves for all but half turns, where w is too small.
    ww, wx, wy, wz = scaled = np.array([1 + xx + yy + zz, zy - yz, xz - zx, yx - xy])
    if (half_turns := np.flatnonzero(ww < 0.1)).size:
        xx, xy, xz, yx, yy, yz, zx, zy, zz, wx, wy, wz = (
            entry[half_turns] for entry in (xx, xy, xz, yx, yy, yz, zx, zy, zz, wx, wy, wz)
        )
        of_x = np.array([wx, 1 + xx - yy - zz, xy + yx, xz + zx])
        of_y = np.array([wy, xy + yx, 1 - xx + yy - zz, yz + zy])
        of_z = np.array([wz, xz + zx, yz + zy, 1 - xx - yy + zz])
        best = np.where(of_x[1] >= np.maximum(of_y[2], of_z[3]), of_x, np.where(of_y[2] >= of_z[3], of_y, of_z))
        scaled[:, half_turns] = np.where(best[0] < 0, -best, best)
    return np.asarray(unit(scaled.T), order=order).reshape(*matrices.shape[:-2], 4, order=order)


def multiply(a: Floats, b: Floats) -> Floats:
    """The rotation `b`, then `a`."""
    (aw, ax, ay, az), (bw, bx, by, bz) = _parts(a), _parts(b)
    parts = [
        aw * bw - ax * bx - ay * by - az * bz,
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
    ]
    return stacked(parts, order_of(a, b))


def inverse(quaternions: Floats) -> Floats:
    return np.asarray(quaternions * np.array([1.0, -1.0, -1.0, -1.0]))


def rotate(quaternions: Floats, vectors: Floats) -> Floats:
    return apply(to_matrix(quaternions), vectors)


def about(axes: Floats, radians: Floats | float) -> Floats:
    """The quaternions that turn about the axes, by the right-hand rule."""
    half, axes = np.asarray(radians) / 2, unit(axes)
    sine = np.sin(half)
    x, y, z = (axes[..., place] * sine for place in range(3))
    return stacked([np.broadcast_to(np.cos(half), x.shape), x, y, z], order_of(axes))


def between(start: Floats, end: Floats) -> Floats:
    """The quaternions of the shortest turns from one direction to another."""
    start, end = np.broadcast_arrays(unit(start), unit(end))
    axes = cross(start, end)
    sines = length(axes)
    if (in_line := sines <= TINY).any():
        axes[in_line] = perpendicular(start[in_line])
    return about(axes, np.arctan2(sines, dot(start, end)))


def degrees_between(a: Floats, b: Floats) -> Floats:
    """The angle of the turn from one quaternion to another."""
    turn = multiply(inverse(a), b)
    return np.asarray(np.degrees(2 * np.arctan2(length(turn[..., 1:]), np.abs(turn[..., 0]))))


def slerp(a: Floats, b: Floats, fractions: Floats | float) -> Floats:
    """Blend quaternions along the shorter arc."""
    t = np.asarray(fractions)[..., None]
    cosine = dot(a, b)[..., None]
    arc = np.arccos(np.minimum(np.abs(cosine), 1)) / np.pi
    # sinc stays finite where the two are equal.
    return unit((1 - t) * np.sinc((1 - t) * arc) * a + t * np.sinc(t * arc) * np.where(cosine < 0, -b, b))


def continuous(keys: Floats) -> Floats:
    """Quaternion keys (frames, ..., 4), with signs chosen so that neighbours blend the short way."""
    flips, keys = dot(keys[1:], keys[:-1]) < 0, keys.astype(float)
    if flips.any():
        keys[1:] *= np.where(np.logical_xor.accumulate(flips, axis=0), -1.0, 1.0)[..., None]
    return keys


def frame(direction: Floats, reference: Floats) -> Floats:
    """The matrices whose X is `direction`, and whose Y is as near to `reference` as it can be."""
    x = unit(direction)
    y = reject(reference, x)
    y = np.where((length(y) > TINY)[..., None], unit(y), perpendicular(x))
    return np.stack(np.broadcast_arrays(x, y, np.cross(x, y)), axis=-1)


def nearest_rotation(matrices: Floats) -> Floats:
    """The rotation matrices nearest to any 3 x 3 matrices: scale, shear and mirroring removed."""
    left, _, right = np.linalg.svd(matrices)
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[..., None]
    return np.asarray(left @ right)


def aiming_turns(start: Floats, end: Floats) -> Floats:
    """The matrices (..., 3, 3) that take each direction onto another, and keep its front to the front."""
    end = np.where((length(end) > TINY)[..., None], end, start)
    start, end = np.broadcast_arrays(unit(start), unit(end))
    points_forward = np.maximum(np.abs(start @ FORWARD), np.abs(end @ FORWARD)) > _NEAR_FORWARD
    reference = np.where(points_forward[..., None], UP, FORWARD)
    return frame(end, reference) @ frame(start, reference).mT


class Similarity(NamedTuple):
    """A turn (3, 3), then a scale, then a shift."""

    turn: Floats
    scale: float
    offset: Floats

    def points(self, points: Floats) -> Floats:
        return self.scale * points @ self.turn.T + self.offset


def fit_similarity(points: Floats, onto: Floats, may_turn: bool = True) -> Similarity:
    """What takes points (n, 3) nearest to their counterparts, with the same middle and spread."""
    start, end = points.mean(axis=0), onto.mean(axis=0)
    turn = nearest_rotation((onto - end).T @ (points - start)) if may_turn else np.eye(3)
    scale = float(np.sqrt(max(onto.var(axis=0).sum(), TINY) / max(points.var(axis=0).sum(), TINY)))
    return Similarity(turn, scale, end - scale * turn @ start)
