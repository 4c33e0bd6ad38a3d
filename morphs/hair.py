"""Hair and beards on a head: seating those from elsewhere, and their form for under a helmet."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from morphs.bald_head import BEARERS, HEAD, BaldHead
from rig import Mesh, by_mesh, joined, with_weights
from rig.arrays import UP, Floats, Ints, dot, length, smoothstep, unit
from rig.geometry import (
    Nearest,
    edges_of,
    face_vectors,
    interpolate,
    nearest_few,
    nearest_on,
    nearest_points,
    point_tree,
    scatter,
    vertex_normals,
    weld,
)

# In widths of the head:
_ROOTS = 0.2  # Hair this near the skin may be meant to lie on it.
_UNDER_HELMET = 0.25  # What stands off further, such as a bun or a braid, is tucked away.
_FOLLOWS = 0.6  # Hair further from its roots than this stays where it was drawn.
_SNUG = 0.1  # A lining this near the skin was meant to lie on it.
_EDGE = 0.1  # On the skin, a longer edge would cut through its curve by more than the gap.
_FOOT = 0.012  # Hair over spots of skin this close together is in layers.
_BURIED = 0.12  # A face this deep in the head closes the wig from below, and stays out of sight.
_BROW, _BRIDGE = 0.17, 0.2  # from between the eyes: up to the lowest fringe, and to either side of the nose
_HAIRLINE = (-1.0, -0.6, -0.3), (-0.4, -0.05, 0.1)  # from there: forward, and the height of the scalp's edge
_PRICK = 0.02  # What comes further through is an ear or a horn, which hair parts round.
_SPLITS, _SPOTS = 3, 30_000
_MOST_TRIANGLES = 12_000  # A mesh is not refined past this.
_SHIFT, _GROWTH = 0.3, (0.9, 1.5)  # at most, from the first guess. Unbounded, a thick style shrinks to a speck.
_BEARD_GROWTH = (0.65, 1.5)  # A jaw is narrower than the skull, which the first guess goes by.
_ROUNDS = 8
_LIFTS = 2  # A point that leaves one fold of the skin may enter the next.
_PROBES = np.vstack([np.full(3, 1 / 3), (1 - np.eye(3)) / 2])
_NEIGHBOURS = 6
_SEARCHED = 1500  # vertices: enough to place a style by
_INNER = 0.3  # the share of those, nearest the skin, that is its lining


def lies_on(meshes: Sequence[Mesh], scalp: BaldHead) -> bool:
    """Whether a style was drawn on this head."""
    points = _some(meshes)
    distances = nearest_points(points, scalp.head)[1]
    is_outside = scalp.nearest(points).distances > -_ROOTS * scalp.width / 2
    return bool(np.quantile(distances, _INNER / 2) < _ROOTS * scalp.width / 2 and is_outside.mean() > 1 - _INNER / 2)


def placed(meshes: Sequence[Mesh], scalp: BaldHead, is_beard: bool) -> list[Mesh]:
    """An upright style of any size, from another head: as wide as this one, on its crown or its chin."""
    points, head = _some(meshes), scalp.head
    top = points[points[:, 2] > points[:, 2].max() - np.ptp(points[:, 0]) / 2]
    scale = scalp.width / max(float(np.ptp(np.quantile(top[:, 0], [0.05, 0.95]))), 1e-9)
    chin, crown = head[:, 2].min(), scalp.crown
    level = chin + 0.4 * (crown - chin) if is_beard else crown
    beside = head[np.abs(head[:, 2] - level + scalp.width / 4) < scalp.width / 4]
    depth = np.max if is_beard else np.mean  # A beard is set on the front of the face.
    ours, theirs = (
        np.array([(each[:, 0].min() + each[:, 0].max()) / 2, depth([each[:, 1].min(), each[:, 1].max()]), z])
        for each, z in ((beside if len(beside) else head, level), (top, points[:, 2].max()))
    )
    offset = ours - scale * theirs
    middle, grown, shifted = head.mean(axis=0), 1.0, np.zeros(2)
    for _ in range(_ROUNDS):
        moved = scale * points + offset
        moved = moved[moved[:, 2] >= min(chin, np.median(moved[:, 2]))]  # What hangs may lie on the shoulders.
        near = scalp.nearest(moved)
        lining = _roots(moved, near, _ROOTS * scalp.width)
        normals = near.normals[lining]
        # A shift forward and up, and a growth about the head's middle, each held back a little.
        steps = np.column_stack([normals[:, 1:], dot(normals, moved[lining] - middle) / scalp.width])
        wanted = np.append(scalp.gap - near.distances[lining], np.zeros(3))
        found = np.linalg.lstsq(np.vstack([steps, np.eye(3)]), wanted)[0]
        shift, growth = found[:2], found[2]
        factor = np.clip(grown * (1 + growth / scalp.width), *(_BEARD_GROWTH if is_beard else _GROWTH)) / grown
        shift = np.clip(shifted + shift, -_SHIFT * scalp.width, _SHIFT * scalp.width) - shifted
        grown, shifted = grown * factor, shifted + shift
        scale, offset = factor * scale, middle + factor * (offset - middle) + np.array([0, *shift])
    return [mesh.transformed(scale * np.eye(3), offset) for mesh in meshes]


def seated(meshes: Sequence[Mesh], scalp: BaldHead, is_beard: bool) -> list[Mesh]:
    """A placed style, reshaped to this head: its roots move onto the skin, and then all of its lining."""
    points, _, twins = _welded(meshes)
    points = _rooted(points, scalp, _ROOTS * scalp.width, is_beard)
    points = points if is_beard else _off_the_eyes(points, scalp)
    meshes = _moved(meshes, _rooted(points, scalp, _ROOTS * scalp.width / 3, is_beard)[twins])
    meshes = [_refined(mesh, scalp) for mesh in meshes]
    points, triangles, twins = _welded(meshes)
    points = points if is_beard else _off_the_eyes(points, scalp)  # The new vertices may be lower.
    return _moved(meshes, _snug(points, triangles, scalp, is_beard)[twins])


def _off_the_eyes(points: Floats, scalp: BaldHead) -> Floats:
    """With the fringe drawn up to the brows. A thick style with no lining is placed too low."""
    near = scalp.nearest(points)
    points = points - np.minimum(near.distances, 0)[:, None] * near.normals
    x, y, z = ((points - scalp.eyes) / scalp.width).T
    fringe = z[(np.abs(x) < _BRIDGE) & (y > -2 * _BRIDGE) & (z > -2 * _BROW)].min(initial=_BROW)
    shares = smoothstep(-0.6, -0.1, y) * smoothstep(-4 * _BROW, -2 * _BROW, z) * smoothstep(0.8, fringe, z)
    return np.asarray(points + ((_BROW - fringe) * scalp.width * shares)[:, None] * UP)


def _grows_at(feet: Floats, scalp: BaldHead, is_beard: bool) -> Floats:
    """From 0 to 1, whether a style may cling to these spots of skin. Hair hangs free of the face, ears and neck."""
    x, y, z = ((feet - scalp.eyes) / scalp.width).T
    line = np.interp(y, *_HAIRLINE)
    on_ear = smoothstep(0.5, 0.6, np.abs(x)) * smoothstep(2 * _BROW, _BROW, z)
    return np.asarray(np.ones(len(feet)) if is_beard else smoothstep(-_BROW / 2, 0, z - line) * (1 - on_ear))


def fitted(meshes: Sequence[Mesh], scalp: BaldHead) -> list[Mesh]:
    """The style with nothing under the skin. It follows the head, and lower down the trunk."""
    points, triangles, twins = _welded(meshes)
    points, width = _lifted(points, triangles, scalp), scalp.width
    near = scalp.nearest(points)
    table = np.zeros((len(points), len(scalp.body.skeleton)))
    table[:, BEARERS] = np.einsum("nc,ncb->nb", near.shares, scalp.body.weights[:, BEARERS][near.corners])
    hangs = smoothstep(0, width / 2, scalp.head[:, 2].min() - points[:, 2])
    table *= hangs[:, None]
    table[:, HEAD] += 1 - table.sum(axis=1)
    return [
        with_weights(replace(mesh, positions=points[rows], morphs=()), table[rows])
        for mesh, rows in zip(meshes, by_mesh(twins, meshes), strict=True)
    ]


def under_helmet(meshes: Sequence[Mesh], scalp: BaldHead) -> list[Mesh]:
    """The hair pressed onto the skin, its layers in their order. It may be nothing at all."""
    pressed = []
    for whole in (mesh for mesh in meshes if mesh not in scalp.skull):
        is_close = nearest_points(whole.positions, scalp.head)[1] < 2 * _UNDER_HELMET * scalp.width
        if not len((mesh := whole.part(np.flatnonzero(is_close[whole.triangles].all(axis=1)))).triangles):
            continue
        near, gap = scalp.nearest(mesh.positions), scalp.gap
        height = np.maximum(near.distances, 0)
        on_skin = np.einsum("nc,nck->nk", near.shares, scalp.body.positions[near.corners])
        positions = on_skin + (gap * (1 + height / (height + 10 * gap)))[:, None] * near.normals
        stays = (height < _UNDER_HELMET * scalp.width) & (scalp.body.weights[near.corners[:, 0], HEAD] > 0.5)
        stays &= np.abs(on_skin[:, 0] - np.median(scalp.head[:, 0])) < scalp.width / 2  # not on an ear
        kept = np.flatnonzero(stays[mesh.triangles].all(axis=1))
        if len(kept):  # A face whose corners went to either side of a hollow would stand off.
            kept = kept[scalp.nearest(positions[mesh.triangles[kept]].mean(axis=1)).distances < 2 * gap]
        if len(kept):
            normals = vertex_normals(scalp.body.positions, scalp.triangles)[near.corners[:, 0]]
            pressed.append(replace(mesh, positions=positions, normals=normals).part(kept))
    return [*pressed, *scalp.skull]


def _welded(meshes: Sequence[Mesh]) -> tuple[Floats, Ints, Ints]:
    """Their points, their triangles, and each vertex's point."""
    whole = joined([replace(mesh, morphs=()) for mesh in meshes])
    firsts, twins = weld(whole.positions)
    return whole.positions[firsts], twins[whole.triangles], twins


def _moved(meshes: Sequence[Mesh], positions: Floats) -> list[Mesh]:
    return [replace(m, positions=own, morphs=()) for m, own in zip(meshes, by_mesh(positions, meshes), strict=True)]


def _refined(mesh: Mesh, scalp: BaldHead) -> Mesh:
    """With its long edges halved where they lie on the skin, so that it can follow the skull's curve."""
    for _ in range(_SPLITS):
        edges = np.unique(np.sort(edges_of(mesh.triangles), axis=1), axis=0)
        edges = edges[length(np.subtract(*mesh.positions[edges.T])) > _EDGE * scalp.width]
        if len(edges):
            heights = scalp.nearest(mesh.positions[edges].mean(axis=1)).distances / scalp.width
            edges = edges[(heights > -_BURIED) & (heights < _SNUG / 2)]
        if not len(edges) or len(mesh.triangles) + 2 * len(edges) > _MOST_TRIANGLES:
            break
        mesh = _halved(mesh, edges)
    return mesh


def _halved(mesh: Mesh, edges: Ints) -> Mesh:
    """`edges` (n, 2) are sorted, each with its lower vertex first."""
    count, triangles = len(mesh.positions), mesh.triangles
    step = count + len(edges)
    keys = edges @ [step, 1]
    for _ in range(3):  # One edge of each triangle at a time.
        ends = np.roll(triangles, -1, axis=1)
        own = np.minimum(triangles, ends) * step + np.maximum(triangles, ends)
        chosen = np.isin(own, keys)
        rows = np.flatnonzero(chosen.any(axis=1))
        first = chosen[rows].argmax(axis=1)
        a, b, c = np.take_along_axis(triangles[rows], (first[:, None] + [0, 1, 2]) % 3, 1).T
        new = count + np.searchsorted(keys, own[rows, first])
        triangles = np.vstack([np.delete(triangles, rows, 0), np.c_[a, new, c], np.c_[new, b, c]])
    one, other = (mesh.with_vertices(np.r_[:count, end], triangles) for end in edges.T)
    return replace(
        one,
        positions=(one.positions + other.positions) / 2,
        normals=unit(one.normals + other.normals),
        uvs=(one.uvs + other.uvs) / 2,
        colours=None if one.colours is None or other.colours is None else (one.colours + other.colours) / 2,
    )


def _snug(points: Floats, triangles: Ints, scalp: BaldHead, is_beard: bool) -> Floats:
    """The lowest layer over each spot of skin comes down onto it, and takes the layers over it along."""
    near, reach = scalp.nearest(points), _SNUG * scalp.width
    rows = np.column_stack([interpolate(scalp.body.positions, near.corners, near.shares), near.distances])
    close = triangles[(near.distances[triangles] < reach).any(axis=1)]
    if not face_vectors(points, close).any():
        return points
    spots = interpolate(rows, *scatter(points, close, _SPOTS))
    found = nearest_few(point_tree(spots[:, :3]), rows[:, :3], _NEIGHBOURS)
    is_under = length(spots[found, :3] - rows[:, None, :3]) < _FOOT * scalp.width
    floors = np.minimum(np.where(is_under, spots[found, 3], np.inf).min(axis=1), near.distances)
    drops = (
        np.maximum(floors - scalp.gap, 0)
        * smoothstep(reach, reach / 2, floors)
        * _grows_at(rows[:, :3], scalp, is_beard)
    )
    return np.asarray(points - (drops * smoothstep(3 * reach, reach, near.distances))[:, None] * near.normals)


def _lifted(points: Floats, triangles: Ints, scalp: BaldHead) -> Floats:
    """Out of the skin, and so far that it shows through no triangle's middle or edge."""
    gap = scalp.gap
    for _ in range(_LIFTS):
        near = scalp.nearest(points)
        lifts = np.maximum(gap - near.distances, 0)
        corners = (points + lifts[:, None] * near.normals)[triangles]
        sag = length(corners - corners.mean(axis=1, keepdims=True)).max(axis=1) ** 2 / scalp.width
        at_risk = np.flatnonzero((near.distances + lifts)[triangles].min(axis=1) < gap + 2 * sag)
        if len(at_risk):
            probes = (_PROBES @ corners[at_risk]).reshape(-1, 3)
            depths = (gap / 2 - scalp.nearest(probes).distances).reshape(len(at_risk), -1).max(axis=1)
            depths[depths > _BURIED * scalp.width] = 0
            more = np.zeros(len(points))
            np.maximum.at(more, triangles[at_risk], np.minimum(depths, sag[at_risk] + gap)[:, None])
            lifts += more
        points = points + lifts[:, None] * near.normals
    return points + _over_peaks(points, triangles, scalp)[:, None] * near.normals


def _over_peaks(points: Floats, triangles: Ints, scalp: BaldHead) -> Floats:
    """How far each point must rise so that no vertex of the skin pricks through a triangle."""
    used = np.unique(scalp.triangles)
    peaks, ways = scalp.body.positions[used], vertex_normals(scalp.body.positions, scalp.triangles)[used]
    hair = nearest_on(peaks, points, triangles)
    depths = dot(peaks - interpolate(points, hair.corners, hair.shares), ways) + scalp.gap / 2
    pricks = (np.abs(hair.distances) < _PRICK * scalp.width) & (depths > np.abs(hair.distances) / 2)
    rises = np.zeros(len(points))
    np.maximum.at(rises, hair.corners[pricks], depths[pricks, None] * (hair.shares[pricks] > 0))
    return rises


def _rooted(points: Floats, scalp: BaldHead, reach: float, is_beard: bool) -> Floats:
    """Each root moves onto the skin, and takes the hair around it along."""
    near, gap = scalp.nearest(points), scalp.gap
    if not len(roots := _roots(points, near, reach)):
        return points
    found = nearest_few(point_tree(points[roots]), points, _NEIGHBOURS)
    distances = length(points[roots][found] - points[:, None])
    shares = 1 / (distances + gap) ** 2
    clings = _grows_at(points - near.distances[:, None] * near.normals, scalp, is_beard)
    moves = (np.maximum(gap - near.distances, clings * (gap - near.distances))[:, None] * near.normals)[roots][found]
    fade = smoothstep(_FOLLOWS * scalp.width, 0, distances[:, 0]) / shares.sum(axis=1)
    return np.asarray(points + fade[:, None] * np.einsum("nk,nki->ni", shares, moves))


def _roots(points: Floats, near: Nearest, reach: float) -> Ints:
    """The points that are nearer the skin than any other around them."""
    close = np.flatnonzero(near.distances < reach)
    if not len(close):
        return close
    feet = (points - near.distances[:, None] * near.normals)[close]
    cells = weld(feet, reach)[1]
    order = np.lexsort((near.distances[close], cells))
    return np.asarray(close[order[np.unique(cells[order], return_index=True)[1]]])


def _some(meshes: Sequence[Mesh]) -> Floats:
    points = np.concatenate([mesh.positions for mesh in meshes])
    return points[:: len(points) // _SEARCHED + 1]
