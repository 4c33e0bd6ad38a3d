"""Rotations on any leading axes. Quaternions are w, x, y, z; matrices hold a frame's axes as columns."""

from typing import NamedTuple

import numpy as np

from rig.arrays import FORWARD, TINY, UP, Floats, apply, cross, dot, length, perpendicular, reject, unit

IDENTITY: Floats = np.array([1.0, 0.0, 0.0, 0.0])
IDENTITY.flags.writeable = False
_NEAR_FORWARD = 0.8  # the cosine of 37°, within which "forward" can't fix a bone's roll


def to_matrix(quaternions: Floats) -> Floats:
    w, x, y, z = np.moveaxis(unit(quaternions), -1, 0)
    entries = [
        *(1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)),
        *(2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)),
        *(2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)),
    ]
    return np.stack(entries, axis=-1).reshape(*quaternions.shape[:-1], 3, 3)


def to_quaternion(matrices: Floats) -> Floats:
    """The quaternions of rotation matrices, with w >= 0."""
    xx, xy, xz, yx, yy, yz, zx, zy, zz = np.ascontiguousarray(matrices.reshape(-1, 9).T)
    # Row i of the table below is 4 q[i] q. The first serves for all but half turns, where w is too small.
    ww, wx, wy, wz = scaled = np.array([1 + xx + yy + zz, zy - yz, xz - zx, yx - xy])
    if (half_turns := np.flatnonzero(ww < 0.1)).size:
        rows = np.array(
            [
                [wx, 1 + xx - yy - zz, xy + yx, xz + zx],
                [wy, xy + yx, 1 - xx + yy - zz, yz + zy],
                [wz, xz + zx, yz + zy, 1 - xx - yy + zz],
            ]
        )[..., half_turns]
        best = rows[np.diagonal(rows[:, 1:]).argmax(axis=-1), :, np.arange(len(half_turns))].T
        scaled[:, half_turns] = np.where(best[0] < 0, -best, best)
    return unit(np.ascontiguousarray(scaled.T)).reshape(*matrices.shape[:-2], 4)


def multiply(a: Floats, b: Floats) -> Floats:
    """The rotation `b`, then `a`."""
    aw, ax, ay, az = np.moveaxis(a, -1, 0)
    bw, bx, by, bz = np.moveaxis(b, -1, 0)
    parts = [
        aw * bw - ax * bx - ay * by - az * bz,
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
    ]
    return np.stack(parts, axis=-1)


def inverse(quaternions: Floats) -> Floats:
    return np.asarray(quaternions * np.array([1.0, -1.0, -1.0, -1.0]))


def rotate(quaternions: Floats, vectors: Floats) -> Floats:
    return apply(to_matrix(quaternions), vectors)


def about(axes: Floats, radians: Floats | float) -> Floats:
    """The quaternions that turn about the axes, by the right-hand rule."""
    half = np.asarray(radians)[..., None] / 2
    vector = unit(axes) * np.sin(half)
    return np.concatenate([np.broadcast_to(np.cos(half), (*vector.shape[:-1], 1)), vector], axis=-1)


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
    signs = np.cumprod(np.where(dot(keys[1:], keys[:-1]) < 0, -1.0, 1.0), axis=0)
    return np.concatenate([keys[:1], keys[1:] * signs[..., None]])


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
