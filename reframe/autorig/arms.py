"""Follow an arm in from its fingertips, in a solid that stands on z = 0, is 1 tall, and mirrors in x = 0."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse import csgraph

from reframe.autorig.solid import VoxelSolid
from rig.arrays import Bools, Floats, length, unit
from rig.geometry import sum_by

# A shoulder lies over its armpit, but further in on a stout trunk, and where a lowered arm rests against it.
_SLIM, _STOUT_IN, _LOWERED_IN = 0.05, 0.28, 0.12
_UNDER_TOP = 0.9  # of the arm's radius, from the top of a shoulder to its joint
_STUBBY = 4.5  # An arm with fewer radii than this clear of the trunk is too short to show its own direction.
_HAND, _HAND_SPREAD = 0.28, 0.06  # of the arm's length, from the fingertips to the wrist
_USUAL_HAND = 0.1  # how much that counts, against where the arm is thinnest
_HANGING = 0.88  # the sine of its slope
_PALM = 0.35  # how much a swelling toward the fingertips counts for a wrist
_TO_CHEST = 0.8  # how far a shoulder moves to the middle of the chest's depth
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

    @property
    def is_stubby(self) -> bool:
        return self.free < _STUBBY * self.radius

    @property
    def is_long(self) -> bool:
        """A shorter one may be only a bulge of the head or the hips."""
        return self.free > max(0.15, 2.5 * self.radius)


def find_arm(solid: VoxelSolid, graph: sparse.csr_array, sign: int, ankle: Floats, tip: int) -> TracedArm | None:
    """The limb on this side whose outermost voxel is `tip`."""
    points = solid.points
    distances, pit = _to_armpit(solid, graph, sign, ankle, tip)
    step = 1.5 * solid.size
    voxels = distances < int(distances[pit] / step) * step
    _, shells = np.unique((distances[voxels] / step).astype(int), return_inverse=True)
    sizes = np.bincount(shells)
    if len(sizes) < 4:
        return None
    centres = sum_by(shells, points[voxels], len(sizes)) / sizes[:, None]
    radii = np.sqrt(2 * np.bincount(shells, length(points[voxels] - centres[shells]) ** 2) / sizes)
    upper = slice(int(0.45 * len(sizes)), max(int(0.88 * len(sizes)), int(0.45 * len(sizes)) + 2))
    radius, own = float(np.median(radii[upper])), centres[upper]
    start = np.median(own[len(own) // 2 :], axis=0)
    outline = _Outline(solid, start[1], radius)
    if distances[pit] < _STUBBY * radius:
        hand = distances < 0.65 * distances[pit]
        start = np.average(points[hand], axis=0, weights=solid.depths[hand] ** 2)
        way = outline.way_along_top(start, sign, float(distances[pit]))
        line = start + np.linspace(((points[hand] - start) @ way).min(), 0, upper.stop)[:, None] * way
    else:
        near, whole = unit(start - np.median(own[: len(own) // 2], axis=0)), unit(start - centres[len(sizes) // 5])
        # The whole arm gives a steadier direction, unless its forearm hangs down.
        way = unit(near + whole) if whole[2] < _HANGING else unit(own[-1] - own[-min(4, len(own))] - whole * step)
        line = np.vstack([centres[0], ndimage.gaussian_filter1d(centres[: upper.stop], 1, axis=0, mode="nearest")[1:]])
    line = np.vstack([line, _shoulder(solid, outline, start, way, points[pit], radius)])
    along = np.append(0, np.cumsum(length(np.diff(line, axis=0))))
    along /= along[-1]
    wrist = _HAND
    if distances[pit] >= _STUBBY * radius:
        thinness = np.log(ndimage.gaussian_filter1d(radii + solid.size, 1)[: upper.stop])
        thinness -= _PALM * np.maximum.accumulate(thinness)  # Fingers are thin too, but no palm comes before them.
        wrist = along[int((thinness + _USUAL_HAND * ((along[:-1] - _HAND) / _HAND_SPREAD) ** 2).argmin())]
    places = np.array([1, wrist + _ELBOW * (1 - wrist), wrist])
    joints = np.column_stack([np.interp(places, along, axis) for axis in line.T])
    middle = (shells > 0.3 * len(sizes)) & (shells < 0.8 * len(sizes))
    flatness = float(np.median(radii[shells[middle]]) / (np.quantile(solid.depths[voxels][middle], 0.95) + solid.size))
    return TracedArm(joints, centres[0], points[pit], float(distances[pit]), radius, flatness, voxels)


def _to_armpit(solid: VoxelSolid, graph: sparse.csr_array, sign: int, ankle: Floats, tip: int) -> tuple[Floats, int]:
    """Each voxel's distance from the limb's end, and the armpit's voxel."""
    points = solid.points
    from_foot, before, _ = csgraph.dijkstra(
        graph, indices=[solid.nearest(ankle)], return_predecessors=True, min_only=True
    )
    for is_last in (False, False, True):
        path = [tip]
        while before[path[-1]] >= 0:
            path.append(before[path[-1]])
        # The shortest way from a hand to its foot turns round the armpit.
        pit = path[int((points[path] @ [-0.8 * sign, 0, 1]).argmax())]
        distances = csgraph.dijkstra(
            graph, indices=[tip], min_only=True, limit=2 * (from_foot[tip] - from_foot[pit]) + 0.1
        )
        # The outermost point of a lowered arm is not its end, and may be its elbow.
        beyond = np.isfinite(distances) & (points[:, 2] < points[tip, 2] + 0.04)
        end = int(np.where(beyond & (sign * points[:, 0] >= sign * points[pit, 0]), from_foot, -1).argmax())
        if is_last or from_foot[end] < from_foot[tip] + 0.02:
            break
        tip = end
    return distances, pit


class _Outline:
    """The body from the front, at the depth of an arm, so without a cape or a belly."""

    def __init__(self, solid: VoxelSolid, y: float, radius: float) -> None:
        self._size, self._corner = solid.size, solid.points[:, ::2].min(axis=0) - solid.size
        slab = solid.points[np.abs(solid.points[:, 1] - y) < radius + solid.size]
        cells = np.rint((slab[:, ::2] - self._corner) / solid.size).astype(int)
        picture = np.zeros(cells.max(axis=0, initial=0) + 2, bool)
        picture[tuple(cells.T)] = True
        self._depths = np.asarray(ndimage.distance_transform_edt(picture)) * solid.size

    def depths(self, points: Floats) -> Floats:
        cells = np.moveaxis((points[..., ::2] - self._corner) / self._size, -1, 0)
        return np.asarray(ndimage.map_coordinates(self._depths, cells, order=1))

    def way_along_top(self, hand: Floats, sign: int, reach: float) -> Floats:
        """An arm that rests against the trunk still has an outer edge, and keeps its distance from it."""
        angles = np.radians(np.arange(-10, 86, 2))
        ways = np.column_stack([-sign * np.cos(angles), 0 * angles, np.sin(angles)])
        depths = self.depths(hand + np.linspace(0, reach, 20)[:, None, None] * ways)
        return np.asarray(ways[np.abs(depths - depths[0]).mean(axis=0).argmin()])


def _shoulder(solid: VoxelSolid, outline: _Outline, start: Floats, way: Floats, pit: Floats, radius: float) -> Floats:
    """On along the upper arm until it is over the armpit, or is about to leave the body."""
    girth = solid.depths[np.abs(solid.points[:, 2] - pit[2] + 0.04) < 0.03].max(initial=0)
    inward = (_STOUT_IN + _LOWERED_IN * max(way[2], 0)) * max(girth - _SLIM, 0)
    line = start + np.arange(0, 0.35, solid.size / 2)[:, None] * way
    count = int(np.append(np.abs(line[:, 0]) <= max(abs(pit[0]) - inward, 0.6 * abs(pit[0])), True).argmax()) + 1
    if way[2] > 0.5:  # An arm that rests on a belly goes on, under the outline, far past the armpit that shows.
        depths = outline.depths(line[count:]) / radius
        is_arm = (depths > 0.5) & (depths < 1.7) & (np.abs(line[count:, 0]) > 0.5 * abs(pit[0]))
        count += max(int(np.append(is_arm, False).argmin()) - round(3 * radius / solid.size), 0)
    line = line[:count]
    inside = line[outline.depths(line) >= 0.35 * radius]
    shoulder = np.array(inside[-1] if len(inside) and way[2] > 0.5 else line[-1])
    if way[2] > 0.2:  # A lowered arm curves over into its shoulder.
        below = shoulder - np.linspace(0, radius, 12)[:, None] * [0, 0, 1]
        shoulder = below[np.minimum(outline.depths(below), _UNDER_TOP * radius).argmax()]
    # A bent arm points before or behind the chest.
    column = length((solid.points - shoulder) * [1, 0.15, 1]) < 0.035
    if column.any():
        middle = np.average(solid.points[column, 1], weights=solid.depths[column] ** 2)
        shoulder[1] += _TO_CHEST * (middle - shoulder[1])
    return shoulder
