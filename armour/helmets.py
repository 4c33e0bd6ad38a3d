"""A helmet keeps its shape: it gets one scale and one shift."""

from dataclasses import dataclass

import numpy as np

from armour.skin import Skin
from armour.wrap import Wrap
from rig.arrays import Floats, length
from rig.human import HUMAN

HEAD = HUMAN.index("head")

_PROBES = 500
_ROUNDS = 14
_GAP = 0.003
_SNUG = 0.01  # how much keeping its old distance counts, against staying out of the skin
_GROWTH = (0.8, 1.5)  # of the skull's own scale


@dataclass(frozen=True, eq=False)
class Seat:
    scale: float
    offset: Floats

    def points(self, points: Floats) -> Floats:
        return self.scale * points + self.offset


def skull_seat(wrap: Wrap) -> Seat:
    """The scale and shift that best take the human's head onto the other."""
    skull = wrap.nodes[wrap.node_weights[:, HEAD] >= 0.9 * wrap.node_weights[:, HEAD].max()]
    there, _ = wrap.points(skull, np.eye(len(HUMAN))[np.full(len(skull), HEAD)])
    scale = float(np.sqrt(there.var(axis=0).sum() / skull.var(axis=0).sum()))
    return Seat(scale, there.mean(axis=0) - scale * skull.mean(axis=0))


def seated(shell: Floats, clearances: Floats, skull: Seat, skin: Skin) -> Seat:
    """The seat near the skull's in which a shell's points stay out of the skin, and no further off than need be."""
    some = slice(None, None, len(shell) // _PROBES + 1)
    shell, clearances = shell[some], clearances[some]
    middle = shell.mean(axis=0)
    spokes, scale, centre = shell - middle, skull.scale, skull.points(middle)
    radius = float(length(spokes).mean()) + 1e-6
    for _ in range(_ROUNDS):
        found = skin.clearance(centre + scale * spokes)
        sunk = found.distances < _GAP
        wanted = np.where(sunk, _GAP, scale * np.maximum(clearances, _GAP))
        stress = np.where(sunk, 1, _SNUG)
        effects = np.column_stack([found.outward, (found.outward * spokes).sum(axis=1) / radius])
        stiffness = effects.T * stress @ effects + 0.004 * len(shell) * np.eye(4)
        step = np.linalg.solve(stiffness, effects.T @ (stress * (wanted - found.distances)))
        centre = centre + step[:3]
        scale = float(np.clip(scale + step[3] / radius, *(skull.scale * np.array(_GROWTH))))
    return Seat(scale, centre - scale * middle)
