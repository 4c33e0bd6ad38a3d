"""Coarser copies of a group of meshes, for the game to draw at a distance."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rig import Mesh, joined
from rig.arrays import Floats, Ints, length
from rig.geometry.surface import edges_of, has_three_corners, islands, unique_rows, weld

# The game changes level at 15, 22.5, 30 and 50 m, where a man is some 120, 80, 60 and 35 pixels tall.
_BUDGETS = (12_000, 6_000, 3_000, 1_500)
_SEAM_GAP = 1e-4  # UVs further apart than this, on one point, are on two sides of a seam.
_LEAST_SAVING = 0.75  # A level with a greater share of the last one's triangles is not worth its memory.
_LIBRARY = threading.Lock()  # It keeps its one mesh in globals, between several calls.


def lod_chain(meshes: Sequence[Mesh]) -> Iterator[list[Mesh]]:
    """The meshes at LOD 1, 2 and so on, for as long as a level saves something. A mesh may shrink to nothing."""
    level = [replace(mesh, morphs=()) for mesh in meshes]
    for budget in _BUDGETS:
        count = sum(len(mesh.triangles) for mesh in level)
        target = min(budget, max(count // 2, _BUDGETS[-1]))
        if target > _LEAST_SAVING * count:
            return
        level = simplified(level, target)
        if sum(len(mesh.triangles) for mesh in level) > _LEAST_SAVING * count:
            return
        yield level


def simplified(meshes: Sequence[Mesh], triangle_count: int) -> list[Mesh]:
    """The meshes with about this many triangles in all. They are welded first, so no seam or border opens."""
    whole = joined([replace(mesh, morphs=()) for mesh in meshes])
    starts = np.cumsum([0, *(len(mesh.positions) for mesh in meshes)])
    first, points = weld(whole.positions)
    triangles = points[whole.triangles]
    groups, centres = _collapsed(whole.positions[first], triangles[has_three_corners(triangles)], triangle_count)
    groups = groups[points]
    # Each group moves onto one of its own vertices, whose UV and weights are true there. One on a seam is best,
    # since it is true for both sides, and the border between two colours stays where it was.
    owners = np.repeat(np.arange(len(meshes)), np.diff(starts))
    charts, _ = unique_rows(np.column_stack([points, owners, np.rint(whole.uvs / _SEAM_GAP)]))
    rank = length(whole.positions - centres[groups]) / np.ptp(centres) - np.bincount(points[charts])[points]
    leaders = _best_of(groups, rank)
    misses = length(whole.positions - whole.positions[leaders])
    coarse = []
    for mesh, own in zip(meshes, map(slice, starts, starts[1:]), strict=True):
        moved = replace(mesh, positions=whole.positions[leaders[own]])
        if mesh.bones.size:
            lenders = np.where(whole.weights[leaders[own]].any(axis=1), leaders[own], np.arange(own.start, own.stop))
            moved = replace(moved, bones=whole.bones[lenders], weights=whole.weights[lenders])
        if mesh.freedom is not None and whole.freedom is not None:  # What merges with a pin is pinned.
            moved = replace(moved, freedom=whole.freedom[_best_of(groups, whole.freedom)[own]])
        coarse.append(_merged(moved, groups[own], misses[own]))
    return coarse


def decimated(points: Floats, triangles: Ints, triangle_count: int) -> tuple[Floats, Ints, Ints]:
    """The points and triangles that are left, and the pairs of points that were merged. Threads may call it."""
    import fast_simplification

    with _LIBRARY:
        points, triangles, collapses = fast_simplification.simplify(
            points, triangles, target_count=triangle_count, agg=5, return_collapses=True
        )
    return points, triangles, collapses


def _collapsed(points: Floats, triangles: Ints, triangle_count: int) -> tuple[Ints, Floats]:
    """The point that each one was merged into, and where each of those now lies."""
    groups = np.arange(len(points))
    if len(triangles) <= triangle_count:
        return groups, points
    scale = 1 / np.ptp(points, axis=0).max()  # The library's thresholds are absolute.
    moved, _, collapses = decimated(points * scale, triangles, triangle_count)
    groups[collapses[:, 1]] = collapses[:, 0]
    while (groups != (jumped := groups[groups])).any():
        groups = jumped
    left = groups[triangles]
    centres = points.copy()
    centres[np.unique(left[has_three_corners(left)])] = moved / scale  # It returns the points still in use, in order.
    return groups, centres


def _best_of(groups: Ints, misses: Floats) -> Ints:
    """For each member, the member of its group with the least miss."""
    order = np.lexsort((misses, groups))
    return order[np.searchsorted(groups[order], groups)]


def _merged(mesh: Mesh, groups: Ints, misses: Floats) -> Mesh:
    """Vertices of a group become one only where edges joined them, so each side of a UV seam keeps its own UV."""
    edges = edges_of(mesh.triangles)
    inner = edges[groups[edges[:, 0]] == groups[edges[:, 1]]]
    survivors = _best_of(islands(inner[:, [0, 1, 1]], len(groups)), misses)
    return replace(mesh, triangles=survivors[mesh.triangles]).part(has_three_corners(groups[mesh.triangles]))
