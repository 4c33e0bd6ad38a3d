"""Hair, manes and beards, as masses painted over."""

from dataclasses import replace

import numpy as np

from blobber.knobs import HeadKnobs
from blobber.sculpt.clay import Clay, Place, spindle
from blobber.sculpt.shapes import Egg, Rod
from rig.arrays import FORWARD, UP


def sculpt_hair(clay: Clay, place: Place, head: HeadKnobs) -> None:
    size, low = place.size, 1 - head.skull
    locks: list[Egg | Rod] = []
    if head.hair:
        locks += [
            place.egg((0, -0.008, 0.178 - 0.08 * low), (0.072, 0.096, 0.057), pitch=27),
            place.egg((0, -0.04, 0.16 - 0.04 * head.hair), (0.071, 0.066, 0.06 + 0.035 * head.hair), pitch=-8),
            place.egg((0.052, -0.008, 0.162), (0.023, 0.05, 0.036), pitch=10),
            place.rod((0.066, 0.014, 0.15), (0.062, 0.02, 0.112), 0.008, 0.005),
        ]
        clay.dab("hair", 0.003 * size, 1, place.egg((0, -0.03, 0.2 - 0.08 * low), (0.07, 0.08, 0.06)))
    if head.mane:  # Lank locks, swept back from the crown.
        for across, back in ((0, 0.035), (0.017, 0.02), (0.007, -0.005), (0.029, -0.005), (0.018, -0.03), (0, -0.04)):
            start = clay.surface(place.at(across, back, 0.12), UP, 0.15 * size)
            bend = start + size * np.array([0.25 * across, -0.035, 0.55 * back - 0.001])
            tip = bend + size * head.mane * np.array([0.4 * across, -0.045 - 0.4 * back, -0.014 + 0.4 * back])
            locks += [
                Rod(start - 0.004 * size * UP, bend, 0.007 * size, 0.011 * size),
                Rod(bend, tip, 0.011 * size, 0.004 * size),
            ]
    if head.beard:
        drop = 0.1 * head.beard
        locks += [
            place.rod((0.057, 0.022, 0.1), (0.044, 0.05, 0.032), 0.01, 0.025),
            spindle(
                place.at(0.044, 0.05, 0.06), place.at(0.012, 0.098, -0.75 * drop), FORWARD, 0.03 * size, 0.03 * size
            ),
            spindle(place.at(0, 0.078, 0.04), place.at(0, 0.11, -0.02 - drop), FORWARD, 0.027 * size, 0.04 * size),
            place.rod((0.006, 0.099, 0.064), (0.034, 0.09, 0.054), 0.0075, 0.008),
        ]
    clay.add("head", 0.006 * size, *locks)
    clay.dab("hair", 0.003 * size, 1, *(_grown(lock, 0.0048 * size) for lock in locks))


def _grown(shape: Egg | Rod, by: float) -> Egg | Rod:
    if isinstance(shape, Egg):
        return replace(shape, radii=shape.radii + by)
    return replace(shape, start_radius=shape.start_radius + by, end_radius=shape.end_radius + by)
