"""Move a garment out of the skin with a smooth field, so that its layers keep their order and their thickness."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from armour.cubes import cube_numbers
from armour.skin import OuterSkin
from rig.arrays import Bools, Floats, Ints, dot
from rig.geometry import unique_rows

_STEPS = 5  # on one look at the skin
_AT_EASE = 0.03  # how much a point that is where it should be holds its neighbours back
_PULL = 0.5  # standing off too far matters less than sinking in
_HIPS = 0.92  # the height on the human below which cloth hangs
_LOOSE = 0.04  # Cloth that hangs this far off the skin goes over the body's own loincloth, and trousers under it.
_DRAPE_DEPTH = 0.06  # metres from a loincloth, within which a skirt minds it
_DRAPE_GAP = 0.015  # A loincloth swings, and so needs more room than skin.
_SQUARELY = 0.7  # the cosine within which a point is over a loincloth, and not past its edge
_PROBES_ACROSS = 2  # a lattice's cell. The field can't follow finer detail, so one probe stands for all near it.
_PRESSES = 4  # The way out of one fold may lead into the next.
_IN_DOUBT = 0.003  # metres by which the quick measure of clearance may be wrong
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

    @cached_property
    def probes(self) -> csr_array:
        """What makes the points and then the faces' middles (n + m, n) of the points."""
        count, middles = len(self.home), len(self.faces)
        shares = np.repeat(np.array([1, 1 / 3], np.float32), [count, 3 * middles])
        starts = np.append(np.arange(count), count + 3 * np.arange(middles + 1))
        return csr_array((shares, np.append(np.arange(count), self.faces), starts), shape=(count + middles, count))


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
    homes = np.asfortranarray(garment.probes @ garment.home)
    is_middle = np.arange(len(homes)) >= len(garment.home)
    for cell in cells:
        places = cube_numbers(np.floor(_PROBES_ACROSS * (homes / cell + 0.5)))
        chosen, stands_for = unique_rows((2 * places + is_middle)[:, None])
        probes, lattice = garment.probes[chosen], _lattice(garment.home, cell, garment.freedom)
        wants = _Wants.of(probes @ points, garment, chosen, homes[chosen, 2] < _HIPS, skin, drapes)
        points = points + lattice @ _field(probes @ lattice, wants, np.bincount(stands_for).astype(np.float32))
    return _pressed_out(garment, points, skin, ground)


@dataclass(frozen=True, eq=False)
class _Wants:
    """How far some probes are from where they should be, and which way they would go."""

    short: Floats  # (n,), of the least clearance; negative where there is room
    over: Floats  # (n,), past the most
    outward: Floats  # (n, 3)
    inward: Floats

    @classmethod
    def of(
        cls, probes: Floats, garment: Garment, chosen: Ints, hanging: Bools, skin: OuterSkin, drapes: OuterSkin | None
    ) -> Self:
        found, least, most = skin.clearance(probes), garment.least[chosen], garment.most[chosen]
        distances, outward = found.distances, found.outward
        if drapes and len(skirt := np.flatnonzero(hanging & (most > _LOOSE))):
            cloth = drapes.clearance(probes[skirt])
            squarely = dot(cloth.outward, drapes.normals[cloth.nearest]) > _SQUARELY
            near = squarely & (np.abs(cloth.distances) < np.minimum(distances[skirt], _DRAPE_DEPTH))
            rows = skirt[near]
            distances[rows], outward[rows], least[rows] = cloth.distances[near], cloth.outward[near], _DRAPE_GAP
        inward = -outward
        inward[hanging & (inward[:, 2] > 0), 2] = 0  # Drawn upward, a hem would climb to the crotch.
        return cls((least - distances).astype(np.float32), (distances - most).astype(np.float32), outward, inward)


def _field(shares: csr_array, wants: _Wants, votes: Floats) -> Floats:
    """The nodes' moves. At each step, a node goes where its probes wish to on average."""
    to_nodes, field = shares.T, np.zeros((shares.shape[1], 3), np.float32)
    wishes, gained = np.empty((len(votes), 4), np.float32), np.zeros(len(votes), np.float32)
    for step in range(_STEPS):
        if step:
            gained = dot(np.asfortranarray(shares @ field), wants.outward)
        short, over = np.maximum(wants.short - gained, 0), np.maximum(wants.over + gained, 0)
        stress = votes * np.maximum(short > 0, np.maximum(np.float32(_PULL) * (over > 0), _AT_EASE))
        for axis in range(3):
            wishes[:, axis] = stress * (short * wants.outward[:, axis] + over * wants.inward[:, axis])
        wishes[:, 3] = stress
        sums = to_nodes @ wishes
        field += sums[:, :3] / (sums[:, 3:] + 1e-9)
    return field


def _pressed_out(garment: Garment, points: Floats, skin: OuterSkin, ground: float) -> Floats:
    """Lay what is still sunk on the skin. The deeper it was the lower it lies, so layers do not cross.

    The rigid part of a piece is dented only where an ear or a tusk goes through it.
    """
    points = points.copy()
    points[:, 2] = np.maximum(points[:, 2], ground)
    rows = np.flatnonzero(skin.clearance(points).distances < _FILM + _IN_DOUBT)
    for _ in range(_PRESSES):
        points[:, 2] = np.maximum(points[:, 2], ground)
        found = skin.exact_clearance(points[rows])
        depths = np.maximum(_FILM - found.distances, 0) * ((garment.freedom[rows] > 0) | (found.distances < -_FILM))
        lifts = depths - _FILM * depths / (depths + _FILM)
        points[rows] += lifts[:, None] * found.outward
        if not len(rows := rows[found.distances < 0]):
            break
    # In a crease, the way out of one side leads into the other, and the nearest skin may face the wrong way.
    buried = np.flatnonzero(skin.volume.holds(points))
    around = points[buried, None] + _FILM * np.vstack([np.eye(3), -np.eye(3)])
    buried = buried[skin.volume.holds(around.reshape(-1, 3)).reshape(-1, 6).all(axis=1)]
    nearest = skin.exact_clearance(points[buried]).nearest
    points[buried] = skin.points[nearest] + _FILM / 2 * skin.normals[nearest]
    points[:, 2] = np.maximum(points[:, 2], ground)
    return points


def _lattice(points: Floats, cell: float, freedom: Floats) -> csr_array:
    """The shares (points, nodes) of the eight lattice nodes around each point."""
    places = np.ascontiguousarray(points.T) / cell + 0.5
    whole = np.floor(places)
    part = (places - whole).astype(np.float32)
    first, cell_of = unique_rows(cube_numbers(whole.T)[:, None])
    used, nodes = np.unique(cube_numbers((whole.T[first, None] + _CORNERS).reshape(-1, 3)), return_inverse=True)
    x, y, z = np.stack([1 - part, part], axis=1)
    shares = (x * freedom.astype(np.float32))[:, None, None] * y[:, None] * z
    columns = nodes.astype(np.int32).reshape(-1, len(_CORNERS)).take(cell_of, axis=0)
    starts = len(_CORNERS) * np.arange(len(points) + 1, dtype=np.int32)
    return csr_array((shares.reshape(len(_CORNERS), -1).T.ravel(), columns.ravel(), starts), (len(points), len(used)))
