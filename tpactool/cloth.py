"""Cook a mesh into cloth. A vertex's alpha is its freedom to move, and 0 pins it."""

from collections import defaultdict
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from racekit_common import RacekitError
from rig.arrays import Floats, unit
from rig.geometry import islands, nearest_few, point_tree
from tpactool.formats.cloth import ANCHOR, CONSTRAINT_SET, TRIANGLE_SET, ClothCook
from tpactool.formats.edit_data import EditData

_STEPS = 1 << 16  # particles and anchor distances are stored in 16 bits
_REACH = 100.0  # metres from the origin that a packed position can hold
_LEAST_AREA = 1e-8  # square metres; keeps the inverse mass of a flat triangle's corner finite
_STITCHES = 3  # for each point of a loose piece: enough to fix its place


def cook_cloth(data: EditData, name: str, sew: bool = False) -> ClothCook:
    """Each position is a particle. Edges resist stretching, and the far corners of neighbours resist bending.

    `sew` ties each piece that has no pin, such as an emblem, to the cloth beside it.
    """
    count, owners = len(data.positions), data.vertices["position"]
    if count > _STEPS or np.abs(data.positions[:, :3]).max(initial=0) > _REACH:
        raise RacekitError(f'The mesh "{name}" is too large for cloth.', "Simplify it, and check its scale.")
    alpha = np.zeros(count)
    alpha[owners] = data.vertices["colour"][:, 3]
    faces = owners[data.triangles].astype(np.int64)
    moved = faces[(alpha[faces] > 0).any(axis=1)]
    rank = (alpha > 0).astype(int) + np.isin(np.arange(count), moved)
    rank[alpha > 0] = 2  # still particles, then pins that border on the cloth, then the cloth
    order = np.argsort(rank, kind="stable")
    particle = np.argsort(order)
    first_moving = int((rank < 2).sum())
    points, triangles = data.positions[order, :3].astype(float), particle[moved]

    stretch, bend = _constraints(triangles, first_moving)
    if sew:
        stretch = np.vstack([stretch, _stitches(points, stretch, first_moving)])
    pins, distances = _anchors(points, stretch, first_moving, name)
    scale = float(distances.max()) / _STEPS
    anchors = np.zeros(count, ANCHOR)
    anchors["particle"], anchors["distance"] = pins, np.minimum(distances / (scale or 1), _STEPS - 1)
    pairs, constraint_sets = _constraint_sets(stretch, bend)
    colours = _colours(triangles)
    sizes = np.bincount(colours)
    triangle_sets = np.zeros(len(sizes), TRIANGLE_SET)
    triangle_sets["count"], triangle_sets["start"] = sizes, np.cumsum(sizes) - sizes

    a, b, c = points[particle[faces]].transpose(1, 0, 2)
    face_areas = np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2
    areas = np.bincount(particle[faces].ravel(), face_areas.repeat(3), count)
    normals = np.zeros((count, 3))
    np.add.at(normals, particle[owners], data.vertices["normal"][:, :3])
    skin = data.skin[order] if len(data.skin) else data.skin
    return ClothCook(
        anchor_scale=scale,
        constraint_count=len(pairs),
        particle_count=count,
        first_moving=first_moving,
        first_updated_normal=int((rank == 0).sum()),
        corner_count=triangles.size,
        box_minimum=(*points.min(axis=0), 1.0),
        box_maximum=(*points.max(axis=0), 1.0),
        rest_lengths=_lengths(points, pairs).astype(np.float32),
        pairs=pairs.astype(np.uint16),
        constraint_sets=constraint_sets,
        triangle_sets=triangle_sets,
        positions=_packed_positions(points),
        normals=_packed_normals(normals),
        vertex_particles=particle[owners].astype(np.uint32),
        corners=triangles[np.argsort(colours, kind="stable")].ravel().astype(np.uint32),
        freedom=(alpha[order] / 255).astype(np.float32),
        inverse_masses=(1 / np.maximum(areas, _LEAST_AREA)).astype(np.float32),
        bones=skin["bones"].ravel(),
        weights=skin["weights"].ravel(),
        anchors=anchors,
    )


def _lengths(points: NDArray[Any], pairs: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(np.linalg.norm(points[pairs[:, 0]] - points[pairs[:, 1]], axis=1))


def _constraints(triangles: NDArray[Any], first_moving: int) -> tuple[NDArray[Any], NDArray[Any]]:
    opposite: dict[tuple[int, int], set[int]] = defaultdict(set)
    for a, b, c in np.sort(triangles).tolist():
        for edge, corner in (((a, b), c), ((a, c), b), ((b, c), a)):
            opposite[edge].add(corner)
    across = {pair for corners in opposite.values() for pair in combinations(sorted(corners), 2)}
    stretch, bend = (
        np.array(sorted((a, b) for a, b in pairs if a != b and b >= first_moving), int).reshape(-1, 2)
        for pairs in (set(opposite), across - set(opposite))
    )
    return stretch, bend


def _stitches(points: NDArray[Any], edges: NDArray[Any], pinned: int) -> NDArray[Any]:
    is_held = islands(edges[:, [0, 1, 1]], len(points)) < pinned
    held, loose = np.flatnonzero(is_held), np.flatnonzero(~is_held)
    if not (len(held) and len(loose)):
        return edges[:0]
    hosts = held[nearest_few(point_tree(points[held]), points[loose], _STITCHES)]
    return np.column_stack([hosts.ravel(), loose.repeat(hosts.shape[1])])


def _anchors(points: NDArray[Any], edges: NDArray[Any], pinned: int, name: str) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each particle's nearest pin, and how far that is along the cloth."""
    from scipy.sparse import coo_array  # slow to load
    from scipy.sparse.csgraph import dijkstra

    if not 0 < pinned < len(points):
        raise RacekitError(
            f'The cloth "{name}" has nothing {"that can move" if pinned else "to pin"}.',
            "Paint its vertex alpha 0 where it is attached, and above 0 where it hangs free.",
        )
    graph = coo_array((_lengths(points, edges), tuple(edges.T.astype(np.int32))), shape=(len(points),) * 2).tocsr()
    distances, _, pins = dijkstra(graph, False, np.arange(pinned), return_predecessors=True, min_only=True)
    for loose in np.flatnonzero(pins < 0):  # a piece that no edge joins to a pin hangs from the nearest one
        gaps = np.linalg.norm(points[:pinned] - points[loose], axis=1)
        pins[loose], distances[loose] = gaps.argmin(), gaps.min()
    return pins, distances


def _colours(rows: NDArray[Any]) -> NDArray[Any]:
    """A number for each row, such that rows with one number share no particle."""
    taken: dict[int, set[int]] = defaultdict(set)
    colours = []
    for row in rows.tolist():
        used = set[int]().union(*(taken[particle] for particle in row))
        colours.append(min(set(range(len(used) + 1)) - used))
        for particle in row:
            taken[particle].add(colours[-1])
    return np.array(colours, int)


def _constraint_sets(stretch: NDArray[Any], bend: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    pairs = np.concatenate([stretch, bend])
    colours = _colours(pairs)
    ranges = 3 * colours + (np.arange(len(pairs)) >= len(stretch))  # a set's third range, shear, stays empty
    sizes = np.bincount(ranges, minlength=3 * (colours.max(initial=-1) + 1))
    table = np.column_stack([np.cumsum(sizes) - sizes, sizes]).astype("<u4")
    return pairs[np.argsort(ranges, kind="stable")], table.ravel().view(CONSTRAINT_SET)


def _packed_positions(points: NDArray[Any]) -> NDArray[np.uint32]:
    x, y, z = ((points + _REACH) / (2 * _REACH) * ((1 << 21) - 1)).astype(np.int64).T
    return np.column_stack([x << 11 | y >> 10, (y & 0x3FF) << 22 | z << 1]).ravel().astype(np.uint32)


def particle_positions(cook: ClothCook) -> Floats:
    high, low = cook.positions.reshape(-1, 2).astype(np.int64).T
    steps = np.column_stack([high >> 11, (high & 0x7FF) << 10 | low >> 22, low >> 1 & 0x1FFFFF])
    return np.asarray((steps + 0.5) / ((1 << 21) - 1) * 2 * _REACH - _REACH)


def particle_normals(cook: ClothCook) -> Floats:
    steps = np.column_stack([cook.normals >> 21, cook.normals >> 10 & 0x7FF, cook.normals & 0x3FF])
    return unit((steps + 0.5) / (2047, 2047, 1023) * 2 - 1)


def _packed_normals(normals: NDArray[Any]) -> NDArray[np.uint32]:
    lengths = np.linalg.norm(normals, axis=1, keepdims=True)
    x, y, z = ((normals / np.where(lengths > 0, lengths, 1) + 1) / 2 * (2047, 2047, 1023)).astype(np.int64).T
    return np.asarray(x << 21 | y << 10 | z, np.uint32)
