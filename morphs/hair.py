"""Hair and beards on a head: seating those from elsewhere, and their form for under a helmet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rig import Body, Mesh, by_mesh, with_weights
from rig.arrays import Floats, Ints, dot, length, smoothstep
from rig.geometry import Nearest, nearest_few, nearest_on, nearest_points, point_tree, vertex_normals, weld
from rig.human import HUMAN

_HEAD = HUMAN.index("head")
_BEARERS = HUMAN.indices(["spine1", "spine2", "neck", "head"])  # Arms must not pull at hair that lies on a shoulder.
# In widths of the head:
_GAP = 0.006  # left between skin and hair: 1 mm on a man
_ROOTS = 0.2  # Hair this near the skin may be meant to lie on it.
_UNDER_HELMET = 0.25  # What stands off further, such as a bun or a braid, is tucked away.
_FOLLOWS = 0.6  # Hair further from its roots than this stays where it was drawn.
_ROUNDS = 8
_LIFTS = 2  # A point that leaves one fold of the skin may enter the next.
_PROBES = np.vstack([np.full(3, 1 / 3), (1 - np.eye(3)) / 2])
_NEIGHBOURS = 6
_SEARCHED = 1500  # vertices: enough to place a style by
_INNER = 0.3  # the share of those, nearest the skin, that is its lining


@dataclass(frozen=True, eq=False)
class BaldHead:
    """A body with no hair on it."""

    body: Body

    @cached_property
    def triangles(self) -> Ints:
        """Those of the head and what hair may hang against."""
        shares = self.body.weights[:, _BEARERS].sum(axis=1)
        return np.asarray(self.body.triangles[shares[self.body.triangles].mean(axis=1) > 0.5])

    @cached_property
    def head(self) -> Floats:
        weights = self.body.weights[:, _HEAD]
        return np.asarray(self.body.positions[weights >= min(0.5, weights.max())])

    @cached_property
    def width(self) -> float:
        """Without the ears."""
        return float(np.ptp(np.quantile(self.head[:, 0], [0.05, 0.95])))

    def nearest(self, points: Floats) -> Nearest:
        return nearest_on(points, self.body.positions, self.triangles)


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
    chin, crown = head[:, 2].min(), head[:, 2].max()
    level = chin + 0.4 * (crown - chin) if is_beard else crown
    beside = head[np.abs(head[:, 2] - level + scalp.width / 4) < scalp.width / 4]
    depth = np.max if is_beard else np.mean  # A beard is set on the front of the face.
    ours, theirs = (
        np.array([(each[:, 0].min() + each[:, 0].max()) / 2, depth([each[:, 1].min(), each[:, 1].max()]), z])
        for each, z in ((beside if len(beside) else head, level), (top, points[:, 2].max()))
    )
    offset = ours - scale * theirs
    middle = head.mean(axis=0)
    for _ in range(_ROUNDS):
        moved = scale * points + offset
        moved = moved[moved[:, 2] >= min(chin, np.median(moved[:, 2]))]  # What hangs may lie on the shoulders.
        near = scalp.nearest(moved)
        lining = _roots(moved, near, _ROOTS * scalp.width)
        normals = near.normals[lining]
        # A shift forward and up, and a growth about the head's middle, each held back a little.
        steps = np.column_stack([normals[:, 1:], dot(normals, moved[lining] - middle) / scalp.width])
        wanted = np.append(_GAP * scalp.width - near.distances[lining], np.zeros(3))
        *shift, growth = np.linalg.lstsq(np.vstack([steps, np.eye(3)]), wanted)[0]
        factor = 1 + growth / scalp.width
        scale, offset = factor * scale, middle + factor * (offset - middle) + np.array([0, *shift])
    return [mesh.transformed(scale * np.eye(3), offset) for mesh in meshes]


def fitted(meshes: Sequence[Mesh], scalp: BaldHead) -> list[Mesh]:
    """The style with its roots on the skin and nothing under it. It follows the head, and lower down the trunk."""
    positions = np.concatenate([mesh.positions for mesh in meshes])
    firsts, twins = weld(positions)
    points, width = positions[firsts], scalp.width
    triangles = twins[Body(scalp.body.skeleton, tuple(meshes)).triangles]
    for reach in (_ROOTS * width, _ROOTS * width / 3):  # The whole style, and then its lining.
        points = _rooted(points, scalp, reach)
    points = _lifted(points, triangles, scalp)
    near = scalp.nearest(points)
    table = np.zeros((len(points), len(scalp.body.skeleton)))
    table[:, _BEARERS] = np.einsum("nc,ncb->nb", near.shares, scalp.body.weights[:, _BEARERS][near.corners])
    hangs = smoothstep(0, width / 2, scalp.head[:, 2].min() - points[:, 2])
    table *= hangs[:, None]
    table[:, _HEAD] += 1 - table.sum(axis=1)
    return [
        with_weights(replace(mesh, positions=points[rows], morphs=()), table[rows])
        for mesh, rows in zip(meshes, by_mesh(twins, meshes), strict=True)
    ]


def under_helmet(meshes: Sequence[Mesh], scalp: BaldHead) -> list[Mesh]:
    """The hair pressed onto the skin, its layers in their order. It may be nothing at all."""
    pressed = []
    for whole in meshes:
        is_close = nearest_points(whole.positions, scalp.head)[1] < 2 * _UNDER_HELMET * scalp.width
        if not len((mesh := whole.part(np.flatnonzero(is_close[whole.triangles].all(axis=1)))).triangles):
            continue
        near, gap = scalp.nearest(mesh.positions), _GAP * scalp.width
        height = np.maximum(near.distances, 0)
        on_skin = np.einsum("nc,nck->nk", near.shares, scalp.body.positions[near.corners])
        positions = on_skin + (gap * (1 + height / (height + 10 * gap)))[:, None] * near.normals
        stays = (height < _UNDER_HELMET * scalp.width) & (scalp.body.weights[near.corners[:, 0], _HEAD] > 0.5)
        stays &= np.abs(on_skin[:, 0] - np.median(scalp.head[:, 0])) < scalp.width / 2  # not on an ear
        kept = np.flatnonzero(stays[mesh.triangles].all(axis=1))
        if len(kept):  # A face whose corners went to either side of a hollow would stand off.
            kept = kept[scalp.nearest(positions[mesh.triangles[kept]].mean(axis=1)).distances < 2 * gap]
        if len(kept):
            normals = vertex_normals(scalp.body.positions, scalp.triangles)[near.corners[:, 0]]
            pressed.append(replace(mesh, positions=positions, normals=normals).part(kept))
    return pressed


def _lifted(points: Floats, triangles: Ints, scalp: BaldHead) -> Floats:
    """Out of the skin, and so far that it shows through no triangle's middle or edge."""
    gap = _GAP * scalp.width
    for _ in range(_LIFTS):
        near = scalp.nearest(points)
        lifts = np.maximum(gap - near.distances, 0)
        corners = (points + lifts[:, None] * near.normals)[triangles]
        sag = length(corners - corners.mean(axis=1, keepdims=True)).max(axis=1) ** 2 / scalp.width
        at_risk = np.flatnonzero((near.distances + lifts)[triangles].min(axis=1) < gap + 2 * sag)
        if len(at_risk):
            probes = (_PROBES @ corners[at_risk]).reshape(-1, 3)
            depths = (gap / 2 - scalp.nearest(probes).distances).reshape(len(at_risk), -1).max(axis=1)
            more = np.zeros(len(points))
            np.maximum.at(more, triangles[at_risk], np.minimum(depths, sag[at_risk] + gap)[:, None])
            lifts += more
        points = points + lifts[:, None] * near.normals
    return points


def _rooted(points: Floats, scalp: BaldHead, reach: float) -> Floats:
    """Each root moves onto the skin, and takes the hair around it along."""
    near, gap = scalp.nearest(points), _GAP * scalp.width
    if not len(roots := _roots(points, near, reach)):
        return points
    found = nearest_few(point_tree(points[roots]), points, _NEIGHBOURS)
    distances = length(points[roots][found] - points[:, None])
    shares = 1 / (distances + gap) ** 2
    moves = ((gap - near.distances)[:, None] * near.normals)[roots][found]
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
