"""Hands and feet."""

from itertools import pairwise

import numpy as np

from blobber.knobs import Knobs
from blobber.sculpt.bones import Armature, ChainJoint
from blobber.sculpt.clay import Clay, Horn, Place, spindle
from blobber.sculpt.figure import Arm, Leg
from blobber.sculpt.shapes import Rod
from rig.arrays import UP, Floats, unit

# By the number of fingers beside the thumb: their names, and their lengths on a man.
_FINGERS = {
    2: {"index": 0.092, "ring": 0.088},
    3: {"index": 0.087, "middle": 0.093, "ring": 0.082},
    4: {"index": 0.089, "middle": 0.097, "ring": 0.091, "pinky": 0.074},
}
_PHALANGES = np.array([0.45, 0.3, 0.25])
_KNUCKLES = 0.086  # the width of the row


def grip_of(hand: Place) -> Floats:
    """The middle of a held handle, 3 cm thick, where it lies against the palm."""
    return hand.at(0.07, 0, -0.016 - 0.015 / hand.size)


def sculpt_hand(clay: Clay, armature: Armature, arm: Arm, knobs: Knobs) -> None:
    hand, size, part = arm.hand, arm.hand.size, f"arm{arm.tag}"
    first = len(clay.masses)
    fingers = _FINGERS[knobs.fingers - 1]
    pitch = _KNUCKLES / len(fingers)
    radius = min(0.46 * pitch, 0.0145)
    clay.add(part, 0.014 * size, hand.egg((0.05, 0, -0.001), (0.06, 0.042, 0.014 + 0.005 * knobs.muscle + 0.1 * pitch)))
    clay.add(part, 0.008 * size, hand.egg((0.042, -0.023, -0.009), (0.04, 0.017, 0.014)))  # the heel
    clay.dab("belly", 0.012 * size, 0.8, hand.egg((0.085, 0.005, -0.026), (0.08, 0.045, 0.02)))
    for number, (name, reach) in enumerate(fingers.items()):
        across = ((len(fingers) - 1) / 2 - number) * pitch
        knuckle = hand.at(0.096 - 7 * (across - 0.01) ** 2, across, 0.001)
        clay.add(
            part, 0.008 * size, Rod(hand.at(0.015, 0.45 * across, 0.003), knuckle, 0.011 * size, radius * size * 1.15)
        )
        ways = np.array([hand.toward(1, 4.5 * across, -curl) for curl in (0.12, 0.36, 0.6)])
        points = knuckle + np.cumsum([np.zeros(3), *(ways * _PHALANGES[:, None] * reach * size)], axis=0)
        _digit(clay, armature, arm, name, points, radius * size * (reach / 0.095) ** 0.5, hand.toward(0.4, 0, 1), knobs)
    thumb = [(0.016, 0.018, -0.006), (0.046, 0.048, -0.018), (0.072, 0.066, -0.027), (0.097, 0.075, -0.035)]
    points = np.array([hand.at(*point) for point in thumb])
    clay.add(part, 0.01 * size, hand.egg((0.04, 0.025, -0.011), (0.034, 0.02, 0.016), yaw=30))  # the ball of the thumb
    _digit(clay, armature, arm, "thumb", points, 1.17 * radius * size, hand.toward(-0.2, 0.8, 0.7), knobs)
    clay.refine((mass.shape for mass in clay.masses[first:]), 0.003 * size)


def _digit(
    clay: Clay, armature: Armature, arm: Arm, name: str, points: Floats, radius: float, back: Floats, knobs: Knobs
) -> None:
    part, ways = name + arm.tag, unit(np.diff(points, axis=0))
    joints = (ChainJoint(f"{name}_{n + 1}{arm.tag}_r", points[n], ways[n], 0.9 * radius, extra=True) for n in range(3))
    armature.add(part, f"hand{arm.tag}_r", 0.35 * radius, *joints)
    radii = radius * np.array([1.03, 1.0, 0.93, 0.82])
    ends = np.vstack([points[:3], points[3] - ways[2] * radii[3] * 0.6])
    for number, (start, end) in enumerate(pairwise(ends)):
        blend = radius * (0.12 if number else 0.4)
        clay.add(part, blend, Rod(start, end, radii[number], radii[number + 1] * 0.96))
        knuckle = start + back * radius * 0.3
        clay.add(part, blend, Rod(knuckle, knuckle, radii[number] * 0.82, radii[number] * 0.82))
        clay.dab("flush", radius, 0.35, Rod(knuckle + back * radius, knuckle + back * radius, radius / 2, radius / 2))
    _nail(clay, ends[3], ways[2], back, float(radii[3]), knobs.claws)


def _nail(clay: Clay, tip: Floats, way: Floats, back: Floats, radius: float, claws: float) -> None:
    seat = tip + 0.7 * radius * back
    plate = spindle(seat - radius * way, seat + 1.1 * radius * way, back, 0.6 * radius, 0.72 * radius)
    clay.dab("shadow", 0.5 * radius, 0.45, plate)
    clay.dab("nail", 0.15 * radius, 0.9, plate)
    if claws:
        reach = radius * (1.2 + 2.2 * claws)
        root = tip + radius * (0.15 * back - 0.5 * way)
        bend = tip + 0.55 * reach * way + 0.6 * radius * back
        clay.horns.append(Horn("claws", root, bend, tip + reach * (way - 0.25 * claws * back), 0.8 * radius))


def sculpt_foot(clay: Clay, leg: Leg, knobs: Knobs) -> None:
    foot, size = leg.foot, knobs.feet
    clay.add(
        "leg",
        0.02 * size,
        foot.egg((0, -0.024, 0.028), (0.031, 0.04, 0.036)),  # heel
        foot.egg((-0.002, 0.045, 0.046), (0.034, 0.085, 0.033), pitch=-24),  # instep
        foot.egg((0.019, 0.06, 0.013), (0.021, 0.08, 0.018)),  # the outer edge
        foot.egg((0.002, 0.115, 0.016), (0.047, 0.036, 0.023), yaw=-14),  # ball
    )
    bones = (foot.egg((x, -0.003, z), (0.012, 0.015, 0.016)) for x, z in ((-0.021, 0.092), (0.022, 0.08)))
    clay.add("leg", 0.01 * size, *bones)
    if knobs.clothes.boots:  # The toes are one, as a last's are.
        clay.add("leg", 0.02 * size, foot.egg((-0.005, 0.125, 0.014), (0.046, 0.068, 0.022)))
        return
    first = len(clay.masses)
    _toes(clay, foot, knobs)
    clay.refine((mass.shape for mass in clay.masses[first + 1 :: 2]), 0.004 * size)


def _toes(clay: Clay, foot: Place, knobs: Knobs) -> None:
    widths = np.linspace(1.15, 0.85, knobs.toes)
    widths[0] *= 1 + 0.08 * (knobs.toes - 2)
    widths *= 0.096 / widths.sum()
    for width, across in zip(widths, np.cumsum(widths) - widths / 2 - 0.046, strict=True):
        radius = min(0.47 * width, 0.016) * float(foot.stretch[0])
        height = 0.85 * radius / knobs.feet
        behind = 0.3 * max(across + 0.02, 0) + 3 * max(across, 0) ** 2
        base = foot.at(across * 0.92, 0.136 - behind, height + 0.008)
        tip = foot.at(across * (1.35 - 0.05 * knobs.toes), 0.182 - 1.25 * behind, height)
        clay.add("leg", 0.008, Rod(foot.at(0.4 * across, 0.06, 0.036), base, 0.8 * radius, radius))
        clay.add("leg", 0.002, Rod(base, tip, radius, 0.95 * radius))
        _nail(clay, tip, unit((tip - base) * [1, 1, 0]), UP, 0.95 * radius, 0.6 * knobs.claws)
