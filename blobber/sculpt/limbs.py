"""Arms and legs, down to the wrist and the ankle."""

from dataclasses import replace

import numpy as np

from blobber.knobs import Knobs
from blobber.sculpt.bones import Armature, ChainJoint
from blobber.sculpt.clay import Clay, Place, turned
from blobber.sculpt.figure import FOREARM, SHIN, THIGH, UPPER_ARM, Arm, Figure
from blobber.sculpt.shapes import Band, Rod
from blobber.sculpt.trunk import muscle_blend
from rig.arrays import FORWARD, length


def sculpt_arm(clay: Clay, armature: Armature, arm: Arm, knobs: Knobs) -> None:
    upper, fore, part = arm.upper, arm.fore, f"arm{arm.tag}"
    girth, hand = float(upper.stretch[1]), arm.hand.size
    bulk, blend = 1.0 + 0.2 * knobs.muscle, muscle_blend(knobs, girth) * 0.65
    armature.add(
        part,
        "chest" if arm.tag else "clavicle_r",
        0.03,
        ChainJoint(f"upper_arm{arm.tag}_r", upper.origin, upper.toward(1, 0, 0.25), 0.05 * girth),
        ChainJoint(f"forearm{arm.tag}_r", fore.origin, fore.toward(1, 0, 0), 0.04 * girth),
        ChainJoint(f"hand{arm.tag}_r", arm.hand.origin, arm.hand.toward(1, 0, 0), 0.022 * hand),
    )
    clay.add(part, 0.02, Rod(upper.origin, fore.origin, (0.047 - 0.007 * knobs.muscle) * girth, 0.035 * girth))
    clay.add(part, 0.012, Rod(fore.origin, fore.at(FOREARM, 0, 0), 0.036 * girth, 0.021 * hand))
    clay.add(
        part,
        blend,
        upper.egg((0.165, 0.019, -0.004), (0.098, 0.031 * bulk, 0.029 * bulk)),  # biceps
        upper.egg((0.125, -0.022, -0.008), (0.12, 0.032 * bulk, 0.033 * bulk)),  # triceps, the long head
        upper.egg((0.145, -0.016, 0.018), (0.075, 0.023 * bulk, 0.021 * bulk)),  # and the outer
        upper.egg((0.052, 0, 0.018), (0.115, 0.037 * bulk, 0.036 * bulk), roll=4),  # deltoid
    )
    clay.add(
        part,
        blend * 0.8,
        upper.egg((0.022, 0.025, 0.005), (0.09, 0.026 * bulk, 0.032 * bulk), yaw=-13),
        upper.egg((0.018, -0.026, 0.005), (0.09, 0.026 * bulk, 0.032 * bulk), yaw=15),
    )
    elbow = upper.egg((UPPER_ARM, -0.024, 0), (0.02, 0.015, 0.018))
    clay.add(
        part,
        blend,
        fore.egg((0.04, 0.019, 0.011), (0.105, 0.024 * bulk, 0.023 * bulk), roll=3),  # brachioradialis
        fore.egg((0.085, -0.004, -0.013), (0.125, 0.037 * bulk, 0.028 * bulk)),  # flexors
        fore.egg((0.1, -0.008, 0.014), (0.12, 0.029 * bulk, 0.022 * bulk)),  # extensors
        elbow,
    )
    wrist = (girth + hand) / 2 / girth
    clay.add(part, 0.014, fore.egg((0.215, 0, 0), (0.095, 0.031 * wrist, 0.023 * wrist)))
    clay.dab("flush", 0.03, 0.35, elbow)
    mottle = knobs.coat.mottle
    clay.dab("back", 0.07, 0.7 * mottle, upper.egg((0.03, -0.01, 0.06), (0.13, 0.06, 0.04)))
    clay.dab("back", 0.06, 0.7 * mottle, fore.egg((0.17, -0.01, 0.035), (0.17, 0.04, 0.03)))
    clay.dab("belly", 0.04, 0.45, fore.egg((0, 0.015, -0.04), (0.24, 0.03, 0.025)))
    if knobs.wraps and knobs.clothes.sleeves < 0.75:
        _wrap(clay, part, fore, 0.17, 0.24)


def sculpt_leg(clay: Clay, armature: Armature, figure: Figure, knobs: Knobs) -> None:
    leg, pelvis, girth = figure.leg, figure.pelvis, knobs.leg_girth
    thigh, shin = leg.thigh, leg.shin
    bulk, blend = 1.04 + 0.14 * knobs.muscle, muscle_blend(knobs, girth) * 0.85
    armature.add(
        "leg",
        "hips",
        0.03,
        ChainJoint("thigh_r", thigh.origin, np.array([0.45, 0.25, -1]), 0.075 * girth),
        ChainJoint("shin_r", shin.origin, thigh.toward(1, 0, 0) + shin.toward(1, 0, 0), 0.05 * girth),
        ChainJoint("foot_r", leg.ankle, np.array([0, 0.35, -1]), 0.035 * knobs.feet),
        ChainJoint("toe_r", leg.foot.at(0, 0.125, 0.018), leg.foot.toward(0.15, 1, 0), 0.022 * knobs.feet, extra=True),
    )
    clay.add("leg", 0.03, Rod(thigh.origin, shin.origin, (0.088 - 0.008 * knobs.muscle) * girth, 0.049 * girth))
    clay.add("leg", 0.02, pelvis.egg((0.068, -0.046, -0.008), (0.078, 0.074, 0.095), roll=-12))  # buttock
    clay.add("leg", 0.025, pelvis.egg((0.112, -0.004, 0.035), (0.044, 0.064, 0.078)))
    clay.add(
        "leg",
        blend,
        thigh.egg((0.14, -0.004, -0.034), (0.17, 0.062, 0.048), roll=-6),  # adductors
        thigh.egg((0.21, -0.034, 0), (0.19, 0.045 * bulk, 0.05 * bulk)),  # hamstrings
        thigh.egg((0.21, 0.008, 0.031), (0.175, 0.053 * bulk, 0.041 * bulk), roll=3),  # the outer thigh
        thigh.egg((0.18, 0.042, 0.003), (0.185, 0.04 * bulk, 0.037 * bulk), yaw=-2),  # its front
        thigh.egg((0.315, 0.021, -0.024), (0.085, 0.035 * bulk, 0.031 * bulk)),  # the teardrop above the knee
    )
    kneecap = thigh.egg((THIGH - 0.004, 0.038, 0), (0.03 / knobs.legs, 0.017, 0.024))
    ankle = 0.03 * (girth + knobs.feet) / 2 + 0.012 * max(girth - 1, 0)
    clay.add("leg", 0.015, Rod(shin.origin, leg.ankle, 0.047 * girth, ankle), kneecap)
    clay.add(
        "leg",
        blend,
        shin.egg((0.135, -0.034, -0.017), (0.11, 0.038 * bulk, 0.033 * bulk)),  # the calf's two heads
        shin.egg((0.115, -0.031, 0.019), (0.1, 0.034 * bulk, 0.03 * bulk)),
        shin.egg((0.21, -0.018, 0), (0.15, 0.032, 0.04)),
        shin.egg((0.15, 0.017, 0.016), (0.14, 0.027 * bulk, 0.025 * bulk)),  # beside the shin bone
    )
    tendon = Rod(shin.at(SHIN - 0.15, -0.028, 0), leg.foot.at(0, -0.04, 0.05), 0.016 * girth, 0.012 * knobs.feet)
    clay.add("leg", 0.014, tendon)
    clay.dab("flush", 0.035, 0.35, kneecap)
    clay.dab("back", 0.08, 0.6 * knobs.coat.mottle, thigh.egg((0.2, 0, 0.08), (0.2, 0.06, 0.04)))
    clay.dab("back", 0.2, 0.75 * knobs.coat.mottle, Rod(leg.ankle, leg.ankle + 0.15 * FORWARD, 0.11, 0.1))
    if knobs.wraps and not knobs.clothes.boots and knobs.clothes.trousers < 0.8:
        _wrap(clay, "leg", shin, 0.275, 0.36)


def _wrap(clay: Clay, part: str, limb: Place, start: float, end: float) -> None:
    """A strap wound about a limb, each turn a little askew."""
    turns = np.linspace(start, end, 4)
    half = 0.7 * float(limb.stretch[0] * (turns[1] - turns[0]))
    spokes = np.concatenate([limb.axes.T[1:], -limb.axes.T[1:]])
    seats = [clay.surface(np.tile(limb.at(along, 0, 0), (4, 1)), spokes, 0.06 * limb.size) for along in turns]
    edges = []
    for number, around in enumerate(seats):
        radii = length(around[:2] - around[2:]) / 2 + 0.005 + 0.003 * (number % 2)
        band = Band(around.mean(axis=0), limb.axes @ turned(roll=5 * (-1) ** number), np.append(half, radii))
        clay.add(part, 0.002, band)
        clay.dab("cloth", 0.003, 1, replace(band, radii=band.radii + np.array([0.001, 0.02, 0.02])))
        edges.append(Band(band.centre + half * band.axes[:, 0], band.axes, np.append(0.002, radii + 0.02)))
    clay.dab("shadow", 0.005, 0.7, *edges)
