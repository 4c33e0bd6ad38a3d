"""Lips, the hollow behind them, teeth and tusks."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from blobber.knobs import HeadKnobs
from blobber.sculpt.clay import Clay, Horn, Place
from blobber.sculpt.shapes import Egg, Rod, Slit
from rig.arrays import FORWARD, RIGHT, UP, Floats

_MOUTH = 0.049  # the height of the lips' parting, on a man


def sculpt_mouth(clay: Clay, place: Place, head: HeadKnobs, gap: float) -> Slit:
    size, droop = place.size, place.size * (0.001 + 0.006 * head.scowl - 0.0035 * head.soft) * (1 - 1.3 * head.snout**2)
    shares = np.linspace(0, 1, 5)
    sweep = np.radians(12 + 20 * head.mouth + 25 * head.snout**2) * shares ** (1 + head.snout)
    ways = np.column_stack([np.sin(sweep), np.cos(sweep), np.zeros(len(sweep))])
    middle = place.at(0, 0.05, _MOUTH) - droop * shares[:, None] ** 2 * UP
    thick = size * 0.005 * head.lips**0.85 * (1 - 0.55 * shares**2)
    rows: list[Floats] = []
    for side, pout in ((1, 0.15), (-1, 0.25 + 0.3 * head.underbite)):
        rise = side * (gap / 2 + 0.7 * thick)[:, None] * UP
        rows.append(clay.surface(middle + rise, ways, 0.2 * size) - ways * (1 - pout) * thick[:, None] * 0.8)
    for row, fullness in zip(rows, (0.9, 1.1), strict=True):
        lip = [Rod(row[n], row[n + 1], fullness * thick[n], fullness * thick[n + 1]) for n in range(len(row) - 1)]
        clay.add("head", 0.003 * size, *lip)
        clay.dab(
            "flush",
            0.0035 * size,
            0.85 - 0.3 * head.scowl,
            *(
                replace(r, start_radius=r.start_radius * (1.4 + 0.1 * head.soft), end_radius=r.end_radius * 1.25)
                for r in lip
            ),
        )

    parting = (rows[0] + rows[1]) / 2
    slit = Slit(parting[-1] - 0.003 * size * FORWARD, parting[0, 1] + 0.03 * size, droop, gap)
    back, front = parting[-1, 1] - 0.03 * size, min(rows[0][0, 1], rows[1][0, 1]) - 0.007 * size
    radii = np.array([0.74 * parting[-1, 0], (front - back) / 2, 0.0085 * size])
    cavity = Egg(np.array([0, (front + back) / 2, middle[1, 2]]), np.eye(3), radii)
    clay.carve(0.002 * size, slit)
    clay.carve(0.004 * size, cavity)
    clay.dab("gullet", 0.005 * size, 1, replace(cavity, radii=radii + 0.003 * size))
    clay.dab("gullet", 0.0015 * size, 0.85, replace(slit, gap=gap * 1.45))
    _teeth(clay, rows, ways, size, head)
    return slit


def _teeth(clay: Clay, lips: list[Floats], ways: Floats, size: float, head: HeadKnobs) -> None:
    for lip, down in zip(lips, (-UP, UP), strict=True):
        gums = lip - ways * size * (0.008 + 0.001 * head.lips)
        width = float(np.linalg.norm(np.diff(gums[:4], axis=0), axis=1).mean())
        for start, end in pairwise(gums[:4]):
            root = (start + end) / 2 - down * 0.008 * size
            tip = root + down * size * (0.0125 + 0.002 * head.lips + 0.007 * head.fangs)
            radius = min(0.62 * width, 0.0055 * size)
            clay.horns.append(Horn("teeth", root, (root + tip) / 2, tip, radius, blunt=0.9 * (1 - head.fangs)))
    if head.tusks:
        reach, out = 0.034 * size * head.tusks + 0.012 * size, ways[3]
        root = lips[1][3] - size * (0.006 * out + 0.004 * UP)
        bend, tip = root + reach * (0.5 * out + 0.4 * UP), root + reach * (0.34 * out + 0.14 * RIGHT + UP)
        clay.horns.append(Horn("teeth", root, bend, tip, size * (0.005 + 0.0042 * head.tusks)))
