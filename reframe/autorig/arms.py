"""Follow an arm in from its fingertips, in a solid that stands on z = 0, is 1 tall, and mirrors in x = 0."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse import csgraph

from reframe.autorig.solid import VoxelSolid
from rig.arrays import Bools, Floats, length, unit
from rig.geometry import point_tree, sum_by

_LOWEST_HAND = 0.1
# A shoulder lies over its armpit, but further in on a stout trunk, and where a lowered arm rests against it.
_SLIM, _STOUT_IN, _LOWERED_IN = 0.05, 0.3, 0.7
_HAND, _HAND_SPREAD = 0.28, 0.06  # of the arm's length, from the fingertips to the wrist
_USUAL_HAND = 0.1  # how much that counts, against where the arm is thinnest
_TO_CHEST = 0.8  # how far a shoulder moves to the middle of the chest's depth
_FROM_FRONT = np.array([1.0, 0.0, 1.0])
_ELBOW = 0.49  # of the way from the wrist to the shoulder


@dataclass(frozen=True, eq=False)
class TracedArm:
    joints: Floats  # (3, 3): shoulder, elbow, wrist
    tip: Floats
    armpit: Floats
    free: float  # the length that is clear of the trunk
    radius: float
    flatness: float  # its width over its thickness: a wing's is great
    voxels: Bools


def find_arm(solid: VoxelSolid, graph: sparse.csr_array, sign: int, ankle: Floats, taken: Bools) -> TracedArm | None:
    """The limb that reaches furthest to this side, apart from the voxels that are taken."""
    points = solid.points
    reach = np.where(taken | (points[:, 2] < _LOWEST_HAND), -np.inf, sign * points[:, 0])
    foot = solid.nearest(ankle)
    tip = int(reach.argmax())
    for _ in range(2):  # The outermost point of a lowered arm is not its end.
        distances, before, _ = csgraph.dijkstra(
            graph, directed=False, indices=[tip], return_predecessors=True, min_only=True
        )
        path = [foot]
        while before[path[-1]] >= 0:
            path.append(before[path[-1]])
        # The shortest way from a hand to its foot turns round the armpit.
        pit = path[int((points[path] @ [-0.8 * sign, 0, 1]).argmax())]
        hand = np.flatnonzero(distances < 0.6 * distances[pit])
        if not len(hand):
            return None
        end = int(hand[length(points[hand] - points[pit]).argmax()])
        if distances[end] < 0.03:
            break
        tip = end
    step = 1.5 * solid.size
    count = int(distances[pit] / step)
    if count < 5:
        return None
    voxels = distances < count * step
    _, shells = np.unique((distances[voxels] / step).astype(int), return_inverse=True)
    sizes = np.bincount(shells)
    if len(sizes) < 5:
        return None
    centres = sum_by(shells, points[voxels], len(sizes)) / sizes[:, None]
    offsets = points[voxels] - centres[shells]
    radii = np.sqrt(2 * np.bincount(shells, length(offsets) ** 2) / sizes)
    upper = slice(int(0.45 * len(sizes)), max(int(0.88 * len(sizes)), int(0.45 * len(sizes)) + 2))
    radius = float(np.median(radii[upper]))
    girth = solid.depths[np.abs(points[:, 2] - points[pit, 2] + 0.04) < 0.03].max(initial=0)
    inward = (_STOUT_IN + _LOWERED_IN * max(unit(centres[-1] - centres[0])[2], 0)) * max(girth - _SLIM, 0)
    shoulder = _shoulder(solid, centres, upper, max(abs(points[pit, 0]) - inward, 0.6 * abs(points[pit, 0])), radius)
    line = np.vstack([ndimage.gaussian_filter1d(centres[: upper.stop], 1, axis=0, mode="nearest"), shoulder])
    line[0] = centres[0]
    along = np.append(0, np.cumsum(length(np.diff(line, axis=0))))
    along /= along[-1]
    thinness = np.log(ndimage.gaussian_filter1d(radii + solid.size, 1)[: upper.stop])
    wrist = along[int((thinness + _USUAL_HAND * ((along[:-1] - _HAND) / _HAND_SPREAD) ** 2).argmin())]
    places = np.array([1, wrist + _ELBOW * (1 - wrist), wrist])
    joints = np.column_stack([np.interp(places, along, axis) for axis in line.T])
    middle = (shells > 0.3 * len(sizes)) & (shells < 0.8 * len(sizes))
    flatness = float(np.median(radii[shells[middle]]) / (np.quantile(solid.depths[voxels][middle], 0.95) + solid.size))
    return TracedArm(joints, centres[0], points[pit], float(distances[pit]), radius, flatness, voxels)


def _shoulder(solid: VoxelSolid, centres: Floats, upper: slice, goal: float, radius: float) -> Floats:
    """On along the upper arm until it is `goal` from the middle, or is about to leave the body."""
    own = centres[upper]
    half = len(own) // 2
    whole = unit(np.median(own[half:], axis=0) - centres[len(centres) // 5])
    way = unit(unit(np.median(own[half:], axis=0) - np.median(own[:half], axis=0)) + whole)
    start = np.median(own[half:], axis=0)
    line = start + np.arange(0, 0.35, solid.size / 2)[:, None] * way
    line = line[: max(1, int(np.append(np.abs(line[:, 0]) <= goal, True).argmax()) + 1)]
    deep = solid.points[solid.depths >= min(0.35 * radius, solid.depths.max())]
    inside = line[point_tree(deep * _FROM_FRONT).query(line * _FROM_FRONT)[0] < solid.size]
    shoulder = np.array(inside[-1] if len(inside) and way[2] > 0.5 else line[-1])
    # A bent arm points before or behind the chest.
    column = length((solid.points - shoulder) * [1, 0.15, 1]) < 0.035
    if column.any():
        shoulder[1] += _TO_CHEST * (
            np.average(solid.points[column, 1], weights=solid.depths[column] ** 2) - shoulder[1]
        )
    return shoulder
