"""Where the joints lie. With every knob at a man's, they are those of the game's human."""

from dataclasses import dataclass, replace

import numpy as np

from blobber.knobs import Knobs
from blobber.sculpt.clay import Place, turned
from rig.arrays import FORWARD, Floats, unit
from rig.rotations import about, frame, to_matrix

UPPER_ARM, FOREARM, THIGH, SHIN = 0.289, 0.268, 0.419, 0.41
"""A man's bones, in metres."""


@dataclass(frozen=True, eq=False)
class Arm:
    """X runs down each bone, Y is forward, and Z is up and out: the back of the hand."""

    tag: str  # what its bones' names end in, before the side
    upper: Place
    fore: Place
    hand: Place


@dataclass(frozen=True, eq=False)
class Leg:
    """X runs down the thigh and the shin, Y is forward and Z is out. The foot's origin is under the ankle."""

    thigh: Place
    shin: Place
    foot: Place
    ankle: Floats


@dataclass(frozen=True, eq=False)
class Figure:
    pelvis: Place
    waist: Place
    ribs: Place
    chest: Place
    neck: Place
    head: Place
    arms: tuple[Arm, ...]
    leg: Leg


def lay_out(knobs: Knobs) -> Figure:
    leg = _leg(knobs)
    girth, hunch = knobs.girth, knobs.hunch
    broad = girth * knobs.shoulders

    def stacked(origin: Floats, lean: float, width: float, depth: float) -> Place:
        return Place(origin, turned(-lean * hunch), np.array([width, depth, knobs.trunk]))

    pelvis = stacked(leg.thigh.origin * [0, 1, 1], 0.1, _hip_width(knobs), girth**0.9)
    waist = stacked(pelvis.at(0, 0, 0.094), 0.25, girth * (1 - 0.08 * knobs.womanhood), girth)
    ribs = stacked(waist.at(0, -0.005, 0.157), 0.65, (girth + broad) / 2, girth)
    chest = stacked(ribs.at(0, -0.003, 0.139), 1.0, broad, girth)
    neck_root = chest.at(0, -0.005 + 0.0007 * hunch, 0.161 - 0.0004 * hunch)
    neck = Place(neck_root, turned(-8.5 - 1.45 * hunch), np.array([knobs.neck_girth, knobs.neck_girth, knobs.neck]))
    # A stooping head hangs before the neck's end, where an upright one sits on it.
    head_joint = neck.at(0, 0, 0.108) + knobs.head.size * hunch * np.array([0, 0.0005, -0.0015])
    head = Place(head_joint, np.eye(3), np.full(3, knobs.head.size))

    reach = 0.186 * broad + 0.02 * (knobs.arm_girth - girth)
    shoulder = chest.at(reach / broad, -0.026 + 0.0005 * hunch, 0.1554)
    shoulder[2] -= np.tan(np.radians(knobs.slope)) * reach
    if knobs.plan == "four_armed":
        arms = [_arm(knobs, "", shoulder, 22, 1), _folded(_arm(knobs, "_low", ribs.at(0.145, 0.05, 0.03), 55, 0.66))]
    else:
        arms = [_arm(knobs, "", shoulder, 33.5 + 0.25 * hunch + knobs.arm_drop, 1)]
    return Figure(pelvis, waist, ribs, chest, neck, head, tuple(arms), leg)


def _hip_width(knobs: Knobs) -> float:
    return float((knobs.girth**0.8 + knobs.leg_girth**0.8) / 2 * (1 + 0.09 * knobs.womanhood))


def _arm(knobs: Knobs, tag: str, shoulder: Floats, drop: float, size: float) -> Arm:
    def direction(degrees: float, forward: float) -> Floats:
        return unit(np.array([np.cos(np.radians(degrees)), forward, -np.sin(np.radians(degrees))]))

    girth = knobs.arm_girth * size
    elbow = shoulder + direction(drop, -0.035) * UPPER_ARM * knobs.arms * size
    wrist = elbow + direction(drop, 0.055 + 0.005 * knobs.hunch) * FOREARM * knobs.arms * size
    hand_axes = frame(direction(drop + 6, 0.055 + 0.004 * knobs.hunch), FORWARD)
    return Arm(
        tag,
        Place.along(shoulder, elbow, FORWARD, girth, UPPER_ARM),
        Place.along(elbow, wrist, FORWARD, girth, FOREARM),
        Place(wrist, hand_axes, np.full(3, knobs.hands * size)),
    )


def _folded(arm: Arm) -> Arm:
    """With the forearm drawn up before the belly. A race cannot move a second pair, so it must rest well as it is."""
    elbow, flex = arm.fore.origin, to_matrix(about(arm.upper.axes[:, 2], np.radians(100)))
    fingertips = arm.hand.at(0.22, 0.04, -0.05) - elbow
    turns = [turned(yaw=yaw) @ flex for yaw in range(34, -30, -2)]
    turn = next((turn for turn in turns if (elbow + turn @ fingertips)[0] > 0.035), turns[-1])  # short of its twin
    fore, hand = (
        Place(elbow + turn @ (part.origin - elbow), turn @ part.axes, part.stretch) for part in (arm.fore, arm.hand)
    )
    return replace(arm, fore=fore, hand=hand)


def _leg(knobs: Knobs) -> Leg:
    bend = np.tan(np.radians(knobs.crouch / 2))
    splay = 0.077 + 0.07 * max(knobs.leg_girth - 1, 0) + np.tan(np.radians(knobs.stance))
    hip = np.array([0.1 * _hip_width(knobs), 0.02, 0])
    knee = hip + unit(np.array([splay + 0.25 * bend, bend - 0.065 + 0.2 * bend, -1])) * THIGH * knobs.legs
    ankle = knee + unit(np.array([splay - 0.1 * bend, -0.7 * bend - 0.12, -1])) * SHIN * knobs.legs
    lift = np.array([0, 0, 0.09 * knobs.feet - ankle[2]])
    hip, knee, ankle = hip + lift, knee + lift, ankle + lift
    stout = knobs.feet * max(knobs.leg_girth / knobs.feet, 1) ** 0.5 * knobs.leg_girth**0.25
    return Leg(
        Place.along(hip, knee, FORWARD, knobs.leg_girth, THIGH),
        Place.along(knee, ankle, FORWARD, knobs.leg_girth, SHIN),
        Place(ankle * [1, 1, 0], turned(yaw=-7 - 0.2 * knobs.crouch), np.array([stout, knobs.feet, knobs.feet])),
        ankle,
    )
