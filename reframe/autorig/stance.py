"""How a bare mesh stands: its up, its forward, and the figure that fits it so."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from reframe.autorig.facing import facing_votes
from reframe.autorig.figure import FoundFigure, find_figure
from reframe.autorig.mirror import Mirror, ScatteredSkin
from reframe.autorig.solid import VoxelSolid, solid_of
from rig import aiming_turns
from rig.arrays import FORWARD, UP, Bools, Floats, Ints

_LEAST_MIRRORED = 0.45  # Real bodies have over 0.6.
_FILE_UP = 0.2  # Most files stand as their format says, so another way must be this much less odd.
_DOUBTED = {"legs": 0.4, "arms": 0.12}  # what each adds to the oddness
_CLEARLY_LESS_ODD = 0.08
_SURE, _SURE_WITH_FILE = 0.7, 0.35  # votes on the facing; fewer do when it faces as its format says
_ABOUT_FACE = np.diag([-1.0, -1.0, 1.0])


@dataclass(frozen=True, eq=False)
class Stance:
    """The solid and the figure stand on z = 0, are 1 tall, and face +y."""

    turn: Floats  # (3, 3)
    origin: Floats  # the point between the soles, in the mesh's space
    height: float
    solid: VoxelSolid
    figure: FoundFigure
    held: Bools  # the vertices of pieces that are no part of the solid
    doubts: dict[str, str]  # the figure's, and by "up" and "forward"

    def standing(self, points: Floats) -> Floats:
        return np.asarray((points - self.origin) @ self.turn.T / self.height)

    def in_mesh(self, points: Floats) -> Floats:
        return np.asarray(points * self.height @ self.turn + self.origin)


def find_stance(
    positions: Floats, triangles: Ints, pieces: Ints, held: Bools, up: Floats | None, forward: Floats | None
) -> Stance:
    """`pieces` numbers each vertex's island, and `held` marks those that are known to be props."""
    surface = ScatteredSkin(positions, triangles[~held[triangles[:, 0]]])
    stances: list[Stance] = []
    for mirror in _mirrors(surface, up, forward):
        apart = held | surface.lone_pieces(mirror, pieces)
        stances += _stances(positions, triangles[~apart[triangles[:, 0]]], apart, mirror, up, forward)

    # Doubts only add to the oddness: a body whose arms hang down may pass every check when it is on its head.
    best, *others = sorted(stances, key=_oddness)
    rivals = [_oddness(other) for other in others if not other.doubts]
    if not best.doubts and min(rivals, default=np.inf) < _oddness(best) + _CLEARLY_LESS_ODD:
        best = replace(best, doubts={"up": "it could stand in more than one way"})
    return _facing_forward(best, surface, positions[~best.held], pieces[~best.held], forward)


def _oddness(stance: Stance) -> float:
    doubted = sum(_DOUBTED[part] for part in stance.doubts)
    return stance.figure.oddness + doubted - _FILE_UP * float(stance.turn[2] @ UP > 0.9)


def _mirrors(surface: ScatteredSkin, up: Floats | None, forward: Floats | None) -> list[Mirror]:
    told = [axis for axis in (up, forward) if axis is not None]
    if found := [one for one in surface.mirrors() if all(abs(one.normal @ axis) < 0.72 for axis in told)]:
        return found
    across = [axis for axis in np.eye(3) if all(abs(axis @ other) < 0.5 for other in told)]
    return [surface.fitted(axis, may_turn=False) for axis in across]


def _stances(
    positions: Floats, triangles: Ints, held: Bools, mirror: Mirror, up: Floats | None, forward: Floats | None
) -> Iterator[Stance]:
    """One for each way up that lies in the mirror."""
    across = np.eye(3)[np.abs(mirror.normal).argmax()]
    square = aiming_turns(mirror.normal[None] * np.sign(mirror.normal @ across), across[None])[0]
    solid, used = solid_of(positions @ square.T, triangles), positions[np.unique(triangles)]
    for way in (*np.eye(3), *-np.eye(3)):
        if way @ across or (up is not None and way @ up < 0.5) or (forward is not None and abs(way @ forward) > 0.5):
            continue
        axes = np.array([across, np.cross(way, across), way])
        turn = axes @ square
        low, high = (used @ turn.T).min(axis=0), (used @ turn.T).max(axis=0)
        origin = np.array([mirror.offset * (mirror.normal @ turn[0]), (low[1] + high[1]) / 2, low[2]])
        height = max(float(high[2] - low[2]), solid.size)
        upright = solid.turned(axes / height, -origin / height)
        upright = replace(upright, size=solid.size / height, depths=solid.depths / height)
        figure = find_figure(upright, thorough=up is not None or way @ UP > 0)
        doubts = dict(figure.doubts)
        if mirror.share < _LEAST_MIRRORED:
            doubts = dict.fromkeys(("arms", "legs"), "its two sides are not alike")
        yield Stance(turn, origin @ turn, height, upright, figure, held, doubts)


def _facing_forward(
    stance: Stance, surface: ScatteredSkin, vertices: Floats, pieces: Ints, forward: Floats | None
) -> Stance:
    figure, doubts = stance.figure, stance.doubts
    if forward is None:
        own = ~stance.held[surface.corners[:, 0]]
        points, normals = stance.standing(surface.points[own]), surface.normals[own]
        votes = sum(facing_votes(figure, points, normals, stance.standing(vertices), pieces).values())
        is_files = np.sign(votes) * stance.turn[1] @ FORWARD > 0.9 and stance.turn[2] @ UP > 0.9
        if abs(votes) < (_SURE_WITH_FILE if is_files else _SURE):
            doubts = {**doubts, "forward": "neither its feet nor its face show clearly which way it faces"}
    else:
        votes = float(stance.turn[1] @ forward)
    if votes >= 0:
        return replace(stance, doubts=doubts)
    legs, arms = (limbs[::-1] @ _ABOUT_FACE for limbs in (figure.legs, figure.arms))
    figure = replace(figure, legs=legs, arms=arms, head=figure.head @ _ABOUT_FACE)
    turn, solid = _ABOUT_FACE @ stance.turn, stance.solid.turned(_ABOUT_FACE)
    return replace(stance, turn=turn, solid=solid, figure=figure, doubts=doubts)
