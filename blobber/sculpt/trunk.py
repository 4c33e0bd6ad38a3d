"""The trunk and neck: bone first, then the muscles that lie on it."""

import numpy as np

from blobber.knobs import Knobs
from blobber.sculpt.bones import Armature, ChainJoint
from blobber.sculpt.clay import Clay, spindle
from blobber.sculpt.figure import Figure
from blobber.sculpt.shapes import Band, Egg, Rod
from rig.arrays import FORWARD, RIGHT, UP


def muscle_blend(knobs: Knobs, girth: float) -> float:
    """The fillet between muscles: the leaner the body, the sharper the furrow."""
    return float((0.026 - 0.016 * knobs.muscle) * girth**0.5)


def sculpt_trunk(clay: Clay, armature: Armature, figure: Figure, knobs: Knobs) -> None:
    _rig(armature, figure, knobs)
    pelvis, waist, ribs, chest = figure.pelvis, figure.waist, figure.ribs, figure.chest
    clay.add(
        "trunk",
        0.04,
        pelvis.egg((0, 0.002, 0.03), (0.152, 0.106, 0.112)),
        waist.egg((0, 0.008, 0.09), (0.139, 0.104, 0.15)),
        ribs.egg((0, 0.008, 0.075), (0.15, 0.113, 0.15)),
        chest.egg((0, -0.008, 0.04), (0.158, 0.105, 0.135)),
    )
    clay.add("trunk", 0.02, pelvis.egg((0, 0.02, -0.04), (0.04, 0.06, 0.05)))
    _belly(clay, figure, knobs)
    _back(clay, figure, knobs)
    _breast(clay, figure, knobs)
    _neck(clay, figure, knobs)
    clay.dab("belly", 0.09, 0.85, waist.egg((0, 0.13 + 0.08 * knobs.belly, 0.1), (0.1, 0.11, 0.19)))
    clay.dab("belly", 0.08, 0.55, chest.egg((0, 0.12, 0.03), (0.11, 0.07, 0.12)))
    clay.dab("back", 0.16, knobs.coat.mottle, chest.egg((0, -0.13, 0.05), (0.2, 0.1, 0.27)))
    if knobs.sex == "female" or knobs.youth:  # A shift is painted on, for when armour hides their clothes.
        shift = Band(
            waist.at(0, 0, 0.06), waist.axes[:, [2, 0, 1]], np.array([0.29 * knobs.trunk, *[0.25 * knobs.girth] * 2])
        )
        clay.dab("cloth", 0.006, 1, shift)
    elif knobs.loincloth or knobs.clothes.trousers or knobs.clothes.skirt:
        clay.dab("cloth", 0.006, 1, pelvis.egg((0, 0, -0.045), (0.075, 0.2, 0.075)))


def _rig(armature: Armature, figure: Figure, knobs: Knobs) -> None:
    neck_way = figure.neck.toward(0, 0, 1)
    armature.add(
        "trunk",
        "",
        0.035,
        ChainJoint("hips", figure.pelvis.origin, UP, 1),
        ChainJoint("spine", figure.waist.origin, UP, 0.08 * knobs.trunk),
        ChainJoint(
            "chest", figure.chest.origin, figure.ribs.toward(0, 0, 1), 0.11 * knobs.trunk, early=0.08 * knobs.trunk
        ),
    )
    armature.add(
        "neck",
        "chest",
        0.03,
        ChainJoint("neck", figure.neck.origin, neck_way + 0.3 * FORWARD, 0.045, extra=True),
        ChainJoint("head", figure.head.origin, neck_way, 0.05),
    )
    armature.add("head", "head", 0.01)
    armature.add(
        "belly", "spine", 0.03, ChainJoint("belly", figure.waist.at(0, 0.08, 0.07), FORWARD, 0.08 * knobs.girth)
    )
    armature.add(
        "clavicle", "chest", 0.035, ChainJoint("clavicle_r", figure.chest.at(0.047, -0.026, 0.109), RIGHT, 0.09)
    )


def _belly(clay: Clay, figure: Figure, knobs: Knobs) -> None:
    waist, fat, blend = figure.waist, knobs.belly, muscle_blend(knobs, knobs.girth)
    paunch = np.array([0.095 + 0.06 * fat, 0.07 + 0.06 * fat, 0.12 + 0.03 * fat])
    clay.add("belly", 0.03 + 0.035 * fat, waist.egg((0, 0.03 + 0.02 * fat, 0.065 + 0.004 * fat), paunch))
    flank = waist.egg((0.098 + 0.012 * fat, 0.008, 0.06), (0.044 + 0.01 * fat, 0.074, 0.075), roll=-10)
    clay.add("trunk", blend * 1.3 + 0.02 * fat, flank)
    # The stomach's muscles show as far as the fat lets them.
    relief = (0.009 * knobs.muscle - 0.015 * fat) * knobs.girth
    rows = [waist.at(0.032, 0, 0.095), waist.at(0.034, 0, 0.153), figure.ribs.at(0.036, 0, 0.052)]
    radii = np.array([0.036 * knobs.girth, 0.02 * knobs.girth, 0.035 * knobs.trunk])
    front = waist.toward(0, 1, 0)
    seats = clay.surface(np.array([*rows, waist.at(0, 0, 0.055)]), front)
    clay.add("belly", blend * 0.6, *(Egg(at + (relief - radii[1]) * front, waist.axes, radii) for at in seats[:3]))
    navel = Egg(seats[3], waist.axes, np.array([0.007, 0.008, 0.007]) * knobs.girth)
    clay.carve(0.012, navel)
    clay.dab("shadow", 0.012, 0.5, navel)


def _back(clay: Clay, figure: Figure, knobs: Knobs) -> None:
    waist, ribs, chest = figure.waist, figure.ribs, figure.chest
    girth, bulk, blend = knobs.girth, 0.8 + 0.45 * knobs.muscle, muscle_blend(knobs, knobs.girth)
    shoulder, behind = figure.arms[0].upper.origin, chest.toward(0, -1, 0)
    erector = spindle(waist.at(0.026, -0.058, -0.08), ribs.at(0.036, -0.078, 0.17), behind, 0.032 * girth, 0.03 * girth)
    armpit = shoulder + chest.axes @ np.array([-0.012, -0.022, 0.0]) * girth
    lat = spindle(waist.at(0.06, -0.03, 0.06), armpit, chest.toward(1, -0.8, 0), 0.044 * girth * bulk, 0.066 * girth)
    clay.add("trunk", blend, erector, lat)
    clay.add("clavicle", blend, chest.egg((0.098, -0.07, 0.055), (0.066, 0.036 * bulk, 0.07), roll=20, yaw=18))
    teres = spindle(
        chest.at(0.07, -0.07, 0.0), figure.arms[0].upper.at(0.05, -0.015, 0), behind, 0.036 * girth, 0.045 * girth
    )
    clay.add("clavicle", 0.02, teres)
    hump = knobs.hunch / 50
    clay.add(
        "trunk",
        blend,
        chest.egg(
            (0.02, -0.066, 0.075 + 0.03 * hump), (0.06 + 0.06 * hump, 0.04 * bulk + 0.055 * hump, 0.135 + 0.02 * hump)
        ),
    )
    nape = figure.neck.at(0.012, -0.024, 0.045 + 0.025 * knobs.muscle + 0.02 * knobs.head.seat)
    tip = shoulder + chest.axes @ np.array([-0.012, -0.003, 0.034]) * knobs.arm_girth**0.5
    clay.add("clavicle", 0.025, Rod(nape, tip, 0.034 * knobs.neck_girth, 0.028 * girth))
    yoke = spindle(chest.at(-0.03, -0.025, 0.185), tip, chest.toward(0, 0, 1), 0.042 * girth * bulk, 0.06 * girth)
    clay.add("clavicle", blend, yoke)


def _breast(clay: Clay, figure: Figure, knobs: Knobs) -> None:
    chest, girth, blend = figure.chest, knobs.girth, muscle_blend(knobs, knobs.girth)
    bulk, upper = 0.75 + 0.5 * knobs.muscle, figure.arms[0].upper
    pectoral = chest.egg((0.072, 0.074, 0.03), (0.078, 0.038 * bulk, 0.064), pitch=14, roll=-10, yaw=-14)
    clay.add("trunk", blend * 0.8, pectoral)
    strap = spindle(
        chest.at(0.02, 0.085, 0.055), upper.at(0.06, 0.018, 0), FORWARD, 0.028 * girth * bulk, 0.047 * girth
    )
    clay.add("clavicle", 0.018, strap)
    collarbone = Rod(chest.at(0.022, 0.05, 0.145), upper.at(-0.025, 0.016, 0.03), 0.011 * girth, 0.013 * girth)
    clay.add("clavicle", 0.016, chest.egg((0.1, 0.018, 0.1), (0.09, 0.052, 0.055)), collarbone)
    sides = np.array([figure.ribs.at(0, 0.0, height) for height in (0.045, 0.08, 0.115)])
    outward, slant = figure.ribs.toward(1, 0.45, 0), figure.ribs.toward(-0.5, 0.75, -0.5) * 0.04 * girth
    for seat in clay.surface(sides, outward) - outward * girth * (0.014 - 0.005 * knobs.muscle + 0.004 * knobs.belly):
        clay.add("trunk", blend * 0.6, spindle(seat - slant, seat + slant, outward, 0.012 * girth, 0.015 * girth))
    if knobs.womanhood and knobs.coat.pattern != "scales":
        clay.add("trunk", 0.03, chest.egg((0.062, 0.092, -0.005), (0.06, 0.056, 0.058)))
    if knobs.coat.pattern != "scales" and not knobs.clothes.shirt:
        nipple = clay.surface(chest.at(0.092, 0, 0.0), chest.toward(0.1, 1, 0))
        clay.dab("flush", 0.005, 0.7, Rod(nipple, nipple, 0.01 * girth, 0.01 * girth))


def _neck(clay: Clay, figure: Figure, knobs: Knobs) -> None:
    neck, head, thick = figure.neck, figure.head, knobs.neck_girth
    top = min(0.052 * thick, 0.062 * head.size)
    clay.add("neck", 0.02, Rod(neck.at(0, -0.002, -0.01), head.at(0, -0.018, 0.07), 0.057 * thick, top))
    tendon = Rod(
        head.at(0.042, -0.018, 0.075),
        figure.chest.at(0.016, 0.056 - 0.015 * knobs.head.soft, 0.135),
        0.015 * thick,
        0.01 * thick,
    )
    throat = Rod(head.at(0, 0.02, 0.02), neck.at(0, 0.03, 0), 0.021 * thick, 0.018 * thick)
    clay.add("neck", 0.012, tendon, throat)
    clay.dab("belly", 0.04, 0.6, throat)
