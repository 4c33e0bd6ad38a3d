"""Move a garment out of the skin with a smooth field, so that its layers keep their order and their thickness."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.sparse import csr_array

from armour.skin import OuterSkin
from rig.arrays import Floats, Ints, dot

_STEPS = 5  # on one look at the skin
_AT_EASE = 0.03  # how much a point that is where it should be holds its neighbours back
_PULL = 0.5  # standing off too far matters less than sinking in
_HIPS = 0.92  # the height on the human below which cloth hangs
_LOOSE = 0.04  # Cloth that hangs this far off the skin goes over the body's own loincloth, and trousers under it.
_DRAPE_DEPTH, _DRAPE_GAP = 0.06, 0.015
_FILM = 0.003  # metres over the skin, into which the last sunken points are pressed
_CORNERS = np.array(list(product((0, 1), repeat=3)))


@dataclass(frozen=True, eq=False)
class Garment:
    """Points, and how far from the skin each should be."""

    home: Floats  # (n, 3), on the human. The field is laid out there, where the limbs are apart.
    faces: Ints  # (m, 3), triangles so large that skin could show between their corners
    least: Floats  # (n + m,), for the points and then the faces' middles; -inf for no limit
    most: Floats  # (n + m,)
    freedom: Floats  # (n,), 0 for a point of a rigid part


def cleared(
    garment: Garment,
    points: Floats,
    skin: OuterSkin,
    cells: tuple[float, ...],
    ground: float,
    drapes: OuterSkin | None = None,
) -> Floats:
    """The points after a field on a lattice of each of these cell sizes in turn."""
    if not garment.freedom.any():
        return points
    hanging = np.append(garment.home[:, 2], garment.home[garment.faces[:, 0], 2]) < _HIPS
    skirt = np.flatnonzero(hanging & (garment.most > _LOOSE))
    for cell in cells:
        lattice = _lattice(garment.home, cell)
        lattice.data *= np.repeat(garment.freedom, len(_CORNERS))
        probes = np.vstack([points, points[garment.faces].mean(axis=1)])
        found = skin.clearance(probes)
        distances, outward, least = found.distances, found.outward, garment.least.copy()
        if drapes and len(skirt):
            over_cloth = drapes.clearance(probes[skirt])
            squarely = dot(over_cloth.outward, drapes.normals[over_cloth.nearest]) > 0.7
            near = squarely & (np.abs(over_cloth.distances) < np.minimum(distances[skirt], _DRAPE_DEPTH))
            rows = skirt[near]
            distances[rows], outward[rows], least[rows] = (
                over_cloth.distances[near],
                over_cloth.outward[near],
                _DRAPE_GAP,
            )
        inward = -outward
        inward[hanging, 2] = np.minimum(inward[hanging, 2], 0)  # Drawn upward, a hem would climb to the crotch.
        for _ in range(_STEPS):
            short, over = np.maximum(least - distances, 0), np.maximum(distances - garment.most, 0)
            stress = np.where(short > 0, 1, np.where(over > 0, _PULL, _AT_EASE))
            wishes = np.column_stack([stress[:, None] * (short[:, None] * outward + over[:, None] * inward), stress])
            own = wishes[: len(points)]
            np.add.at(own, garment.faces.T, wishes[len(points) :] / 3)
            sums = lattice.T @ own
            moves = lattice @ (sums[:, :3] / (sums[:, 3:] + 1e-9))
            points = points + moves
            distances = distances + dot(np.vstack([moves, moves[garment.faces].mean(axis=1)]), outward)
    return _pressed_out(garment, points, skin, ground)


def _pressed_out(garment: Garment, points: Floats, skin: OuterSkin, ground: float) -> Floats:
    """Lay what is still sunk on the skin. The deeper it was the lower it lies, so layers do not cross.

    The rigid part of a piece is dented only where an ear or a tusk goes through it.
    """
    points, rows = points.copy(), np.arange(len(points))
    for _ in range(4):
        points[:, 2] = np.maximum(points[:, 2], ground)
        found = skin.clearance(points[rows])
        depths = np.maximum(_FILM - found.distances, 0) * ((garment.freedom[rows] > 0) | (found.distances < -_FILM))
        lifts = depths - _FILM * depths / (depths + _FILM)
        points[rows] += lifts[:, None] * found.outward
        rows = rows[found.distances < 0]
    # In a crease, the way out of one side leads into the other, and the nearest skin may face the wrong way.
    buried = np.flatnonzero(skin.volume.holds(points))
    around = points[buried, None] + _FILM * np.vstack([np.eye(3), -np.eye(3)])
    buried = buried[skin.volume.holds(around.reshape(-1, 3)).reshape(-1, 6).all(axis=1)]
    nearest = skin.clearance(points[buried]).nearest
    points[buried] = skin.points[nearest] + _FILM / 2 * skin.normals[nearest]
    points[:, 2] = np.maximum(points[:, 2], ground)
    return points


def _lattice(points: Floats, cell: float) -> csr_array:
    """The shares (points, nodes) of the eight lattice nodes around each point."""
    whole, part = np.divmod(points / cell + 0.5, 1)
    whole = (whole - whole.min(axis=0)).astype(np.int64)
    strides = np.cumprod([1, *(whole.max(axis=0)[:2] + 2)])
    used, nodes = np.unique((whole @ strides)[:, None] + _CORNERS @ strides, return_inverse=True)
    shares = np.where(_CORNERS, part[:, None], 1 - part[:, None]).prod(axis=2)
    starts = len(_CORNERS) * np.arange(len(points) + 1)
    return csr_array((shares.ravel(), nodes.ravel(), starts), shape=(len(points), len(used)))
