"""The clay and the bones of each plan of body."""

from dataclasses import dataclass, replace

import numpy as np

from blobber.knobs import Knobs
from blobber.sculpt.bones import Armature, ChainJoint
from blobber.sculpt.clay import Clay, Place
from blobber.sculpt.extremities import sculpt_foot, sculpt_hand
from blobber.sculpt.face import Features, sculpt_head
from blobber.sculpt.figure import Figure, lay_out
from blobber.sculpt.growths import Bed, grow
from blobber.sculpt.limbs import sculpt_arm, sculpt_leg
from blobber.sculpt.trunk import muscle_blend, sculpt_trunk
from rig.arrays import FORWARD, UP, Floats


@dataclass(frozen=True, eq=False)
class Sculpture:
    clay: Clay  # with the head
    armature: Armature
    face: Features
    head: Place
    rump: Floats  # where a tail leaves
    figure: Figure | None  # None for a body without limbs


def sculpt(knobs: Knobs, coarseness: float) -> Sculpture:
    clay, armature = Clay(), Armature(knobs.extra_bones)
    if knobs.plan == "sack":
        figure, (head, rump, beds) = None, _sack(clay, armature, knobs)
    else:
        figure = lay_out(knobs)
        head = replace(figure.head, origin=figure.head.at(0, 0, -0.03 * knobs.head.seat))
        rump, beds = figure.pelvis.at(0, -0.03, 0.035), _limbed(clay, armature, figure, knobs)
    grow(clay, beds, knobs)
    face = sculpt_head(head, knobs.head, coarseness)
    armature.add("jaw", "head", 0, ChainJoint("jaw", face.hinge, UP, 1))
    # The head comes last, so that no fillet of the body blurs its features.
    clay.masses += face.clay.masses
    clay.dabs += face.clay.dabs
    clay.fine += face.clay.fine
    return Sculpture(clay, armature, face, head, rump, figure)


def _limbed(clay: Clay, armature: Armature, figure: Figure, knobs: Knobs) -> list[Bed]:
    sculpt_trunk(clay, armature, figure, knobs)
    sculpt_leg(clay, armature, figure, knobs)
    sculpt_foot(clay, figure.leg, knobs)
    for arm in figure.arms:
        sculpt_arm(clay, armature, arm, knobs)
        sculpt_hand(clay, armature, arm, knobs)
    arm, outward = figure.arms[0], ((0, -0.9, 0.7), (0, 0.4, 1))
    return [
        Bed("trunk", figure.chest, ((0.02, 0, -0.14), (0.02, 0, 0.08)), ((0.05, -1, -0.1), (0.8, -0.8, 0.6)), 1.0),
        Bed("clavicle", figure.chest, ((0.09, -0.02, 0.08), (0.16, -0.02, 0.08)), ((0, -1, 0.6), (0.3, -0.2, 1)), 0.9),
        Bed("arm", arm.upper, ((0, 0, 0), (0.16, 0, 0)), outward, 0.85),
        Bed("arm", arm.fore, ((0.03, 0, 0), (0.13, 0, 0)), outward, 0.6),
    ]


def _sack(clay: Clay, armature: Armature, knobs: Knobs) -> tuple[Place, Floats, list[Bed]]:
    """Slumped bundles of muscle, with a face sunk into the top."""
    body = Place(np.zeros(3), np.eye(3), np.array([knobs.girth, knobs.girth, knobs.trunk]))
    size = knobs.head.size
    head = Place(body.at(0, 0.19, 0.575) + np.array([0, 0.05 - 0.1 * size, -0.08 * size]), np.eye(3), np.full(3, size))
    fat, blend = knobs.belly, 1.2 * muscle_blend(knobs, 1)
    spine = (
        ChainJoint(name, body.at(0, 0, z), UP, 0.11) for name, z in (("hips", 0.2), ("spine", 0.28), ("chest", 0.43))
    )
    armature.add("trunk", "", 0.05, *spine, ChainJoint("head", head.origin + 0.06 * UP, UP + FORWARD, 0.14))
    armature.add("head", "head", 0.02)
    armature.add("belly", "spine", 0.05, ChainJoint("belly", body.at(0, 0.17, 0.17), FORWARD, 0.12))
    clay.add("trunk", 0.04, body.egg((0, 0, 0.215), (0.225, 0.21, 0.225)), body.egg((0, 0, 0.47), (0.17, 0.165, 0.22)))
    paunch = body.egg((0, 0.09 + 0.02 * fat, 0.19), (0.14 + 0.04 * fat, 0.13 + 0.03 * fat, 0.155), pitch=15)
    clay.add("belly", blend, paunch, body.egg((0.07, 0.135, 0.335), (0.14, 0.1, 0.068), roll=12, yaw=-25))
    clay.add(
        "trunk",
        blend,
        body.egg((0.138, 0.01, 0.198), (0.14, 0.16, 0.15), roll=-25),
        body.egg((0.068, -0.1, 0.205), (0.135, 0.14, 0.16)),
        body.egg((0.14, -0.01, 0.345), (0.115, 0.16, 0.075), roll=15, pitch=-14),
        body.egg((0.125, 0.035, 0.5), (0.095, 0.12, 0.16), roll=-22),
        body.egg((0.065, -0.1, 0.46), (0.1, 0.1, 0.19), pitch=-14, roll=-8),
        body.egg((0.07, 0.0, 0.595), (0.125, 0.14, 0.115), roll=25),
    )
    clay.dab("belly", 0.1, 0.7, replace(paunch, centre=paunch.centre + 0.07 * FORWARD))
    clay.dab("back", 0.14, 0.9, body.egg((0, 0, -0.02), (0.6, 0.6, 0.08)), body.egg((0, -0.25, 0.5), (0.2, 0.1, 0.2)))
    back = Bed("trunk", body, ((0.02, -0.03, 0.3), (0.02, -0.03, 0.56)), ((0.1, -1, 0.1), (1, -0.5, 0.8)), 1.0)
    return head, body.at(0, -0.16, 0.22), [back]
