"""Warts and spikes, strewn over whatever faces away from the body."""

from dataclasses import dataclass

import numpy as np

from blobber.knobs import Knobs
from blobber.sculpt.clay import Clay, Horn, Place, Triple
from blobber.sculpt.shapes import Crag, Egg
from rig.arrays import FORWARD, UP, Floats, length, unit
from rig.rotations import frame


@dataclass(frozen=True, eq=False)
class Bed:
    """Where growths may stand: the skin that rays reach from a line inside, within a fan of directions."""

    part: str
    place: Place
    line: tuple[Triple, Triple]
    fan: tuple[Triple, Triple]
    size: float  # of its growths, and its share of them


def grow(clay: Clay, beds: list[Bed], knobs: Knobs) -> None:
    """The first bed is the back: a spike without a twin stands on its middle."""
    pairs, warts = knobs.spikes // 2, round(56 * knobs.warts)
    if not knobs.spikes + warts:
        return
    random = np.random.default_rng(knobs.seed)
    chosen = [beds[n] for n in random.choice(len(beds), 4 * (pairs + warts), p=_shares([bed.size for bed in beds]))]
    starts = np.array([bed.place.at(*_between(bed.line, random.random())) for bed in [*chosen, beds[0]]])
    ways = np.array([bed.place.toward(*_between(bed.fan, random.random(3))) for bed in [*chosen, beds[0]]])
    starts[-1, 0] = ways[-1, 0] = 0
    seats = clay.surface(starts, ways, 0.32)
    step = 0.004 * np.eye(3)
    normals = unit(clay.distance(seats[:, None] + step) - clay.distance(seats[:, None] - step))
    normals[-1] = unit(normals[-1] * [0, 1, 1])
    order = _spread(seats[:-1], pairs + warts)
    for n in order[:pairs] + [-1] * (knobs.spikes % 2):
        reach = 0.13 * knobs.spike_length * random.uniform(0.55, 1) * (chosen[n].size if n >= 0 else 1)
        root, out = seats[n] - 0.12 * reach * normals[n], normals[n] * reach
        clay.horns.append(Horn("spikes", root, root + 0.6 * out, root + out + 0.3 * reach * UP, 0.2 * reach))
        clay.dab("flush", 0.2 * reach, 0.7, Egg(seats[n], np.eye(3), np.full(3, 0.25 * reach)))
    for n in order[pairs:]:
        radius = (0.014 + 0.03 * random.random() ** 2) * chosen[n].size
        radii = radius * np.array([0.72, random.uniform(0.85, 1.3), 1])
        wart = Crag(seats[n] - 0.05 * radius * normals[n], frame(normals[n], FORWARD + random.normal(size=3)), radii)
        clay.add(chosen[n].part, 0.003, wart)
        clay.dab("stone", 0.007, 0.9, Crag(wart.centre, wart.axes, radii + 0.002))


def _shares(values: list[float]) -> Floats:
    return np.asarray(np.array(values) / sum(values))


def _between(ends: tuple[Triple, Triple], share: float | Floats) -> Floats:
    return np.asarray(np.array(ends[0]) + share * (np.array(ends[1]) - ends[0]))


def _spread(points: Floats, count: int) -> list[int]:
    """Some of the points, each as far as can be from those before it and from the middle line."""
    room, order = 2 * points[:, 0], list[int]()
    for _ in range(count):
        order.append(int(room.argmax()))
        room = np.minimum(room, length(points - points[order[-1]]))
    return order
