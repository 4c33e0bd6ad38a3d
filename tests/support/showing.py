"""What shows of hair and beards with armour on. Measured by rays on the triangles, as no solver does."""

import numpy as np

from rig.body import Body
from rig.geometry.surface import interpolate, scatter
from rig.human import HUMAN

SAMPLES = 800


def _together(meshes):
    return Body(HUMAN, tuple(meshes))


def _samples(meshes):
    whole = _together(meshes)
    return interpolate(whole.positions, *scatter(whole.positions, whole.triangles, SAMPLES))


def _crossings(origin, points, meshes):
    """Whether the ray from the origin through each point meets the meshes before that point, and beyond it."""
    whole = _together(meshes)
    a, b, c = (whole.positions[corner] - origin for corner in whole.triangles.T)
    u, v, w = ((points - origin) @ np.cross(*edge).T for edge in ((a, b), (b, c), (c, a)))
    rays, faces = np.nonzero((u * v > 0) & (u * w > 0))
    along = (a * np.cross(b, c)).sum(axis=1)[faces] / (u[rays, faces] + v[rays, faces] + w[rays, faces])
    return [np.isin(np.arange(len(points)), rays[chosen]) for chosen in ((along > 0) & (along < 0.999), along > 1.001)]


def hair_through(hair, helmet, bald):
    """The share of the hair's area that has the helmet between it and the middle of the head, and none over it."""
    head = bald.positions[bald.weights[:, HUMAN.index("head")] > 0.9]
    under, over = _crossings((head.min(axis=0) + head.max(axis=0)) / 2, _samples(hair), helmet)
    return float((under & ~over).mean())


def beard_sunk(beard, armour, bald):
    """The share of a beard, as seen from the front, that armour covers. 0 lies over it, and 1 is hidden."""
    points = _samples(beard)
    eye = points.mean(axis=0) + np.array([0, 3, 0])
    points = points[~_crossings(eye, points, [*beard, *bald.meshes])[0]]
    return float(_crossings(eye, points, armour)[0].mean())
