"""Euler angles in degrees, as FBX and BVH store rotations."""

import numpy as np

from rig.arrays import Floats


def euler_matrices(degrees: Floats, order: str = "xyz") -> Floats:
    """The rotations (..., 3, 3) of angles about X, Y and Z. The first axis in `order` acts first."""
    i, j, k = ("xyz".index(axis) for axis in order)
    # Any order is XYZ with the axes renamed, and an odd renaming reverses the angles.
    radians = np.moveaxis(degrees, -1, 0)[[i, j, k]] * (np.pi / 180 if (j - i) % 3 == 1 else -np.pi / 180)
    (sa, sb, sc), (ca, cb, cc) = np.sin(radians), np.cos(radians)
    m = np.empty((*degrees.shape, 3))
    m[..., i, i], m[..., i, j], m[..., i, k] = cb * cc, sa * sb * cc - ca * sc, ca * sb * cc + sa * sc
    m[..., j, i], m[..., j, j], m[..., j, k] = cb * sc, sa * sb * sc + ca * cc, ca * sb * sc - sa * cc
    m[..., k, i], m[..., k, j], m[..., k, k] = -sb, sa * cb, ca * cb
    return m


def euler_angles(quaternions: Floats) -> Floats:
    """The XYZ angles (..., 3) of quaternions. Going by half angles keeps them exact at gimbal lock."""
    w, x, y, z = np.moveaxis(quaternions, -1, 0)
    half_sum, half_difference = np.arctan2(x + z, w - y), np.arctan2(x - z, w + y)
    pitch = 2 * np.arctan2(np.hypot(w + y, x - z), np.hypot(w - y, x + z)) - np.pi / 2
    return _wrapped(np.degrees(np.stack([half_sum + half_difference, pitch, half_sum - half_difference], axis=-1)))


def euler_keys(quaternions: Floats) -> Floats:
    """XYZ angles for keys (frames, ..., 4), each the nearest to the one before, since curves blend axis by axis."""
    plain = euler_angles(quaternions)
    other = plain * [1, -1, 1] + 180
    stay, swap = (np.abs(_wrapped(angles[1:] - plain[:-1])).sum(axis=-1, keepdims=True) for angles in (plain, other))
    angles = np.concatenate([plain[:1], np.where(np.cumsum(swap < stay, axis=0) % 2, other[1:], plain[1:])])
    angles[1:] -= 360 * np.cumsum(np.rint(np.diff(angles, axis=0) / 360), axis=0)
    return angles


def _wrapped(degrees: Floats) -> Floats:
    return np.asarray(degrees - 360 * np.rint(degrees / 360))
