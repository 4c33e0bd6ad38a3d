"""The head. Its origin is the head's joint, level with a man's chin; his crown is 0.238 above it.

No knob of a `Face` adds or drops a mass, so the landmarks of two faces pair up and one mesh serves both.
"""

from dataclasses import dataclass, replace

import numpy as np

from blobber.knobs import HeadKnobs
from blobber.sculpt.axial import curve
from blobber.sculpt.clay import Clay, Horn, Mass, Place, spindle, turned
from blobber.sculpt.mouth import sculpt_mouth
from blobber.sculpt.shapes import Rod, Slit, TaperedLine, coordinates
from rig.arrays import FORWARD, UP, Floats, smoothstep

FACE_STEP = 0.0022
"""The grid's step across a man's head."""
_EYE = 0.122


@dataclass(frozen=True, eq=False)
class Features:
    clay: Clay  # the head alone
    skull: tuple[Mass, ...]  # of its masses, those of the cranium and the jaws
    place: Place
    eye: Place  # Y is the gaze; the stretch is the ball's radius
    slit: Slit
    hinge: Floats

    def jaw_weights(self, points: Floats) -> Floats:
        """The jaw has all below the lips' parting, and shares the cheeks with the skull."""
        at, size = coordinates(points), self.place.size
        spread = self.slit.gap / 4 + 0.7 * self.slit.beyond(at)
        rise = 0.35 * np.maximum(self.slit.corner[1] - at[1], 0)
        below = smoothstep(1, -1, (self.slit.height_above(at) - rise) / spread)
        return np.asarray(below * smoothstep(-0.025 * size, 0.025 * size, at[1] - self.hinge[1]))


def sculpt_head(joint: Place, head: HeadKnobs, coarseness: float) -> Features:
    clay = Clay()
    place = replace(joint, stretch=joint.stretch * [head.width, 1, 1])
    _skull(clay, place, head)
    _jaws(clay, place, head)
    skull = tuple(clay.masses)
    eye = _eye(clay, place, head)
    slit = sculpt_mouth(clay, place, head, 1.5 * FACE_STEP * place.size * coarseness)
    _nose(clay, place, head)
    _wrinkles(clay, place, head)
    _ear(clay, place, head)
    clay.refine(
        [place.egg((0, 0.04 + 0.04 * head.snout, 0.1), (0.09, 0.09 + 0.04 * head.snout, 0.08))], FACE_STEP * place.size
    )
    clay.refine((mass.shape for mass in clay.masses), 1.6 * FACE_STEP * place.size)
    return Features(clay, skull, place, eye, slit, place.at(0, 0.002, 0.085))


def _ball(centre: Floats, radius: float) -> Rod:
    return Rod(centre, centre, radius, radius)


def _skull(clay: Clay, place: Place, head: HeadKnobs) -> None:
    size, low = place.size, 1 - head.skull
    clay.add(
        "head",
        0.016 * size,
        place.egg((0, -0.004, 0.153 - 0.045 * low), (0.072 - 0.022 * low, 0.093 - 0.02 * low, 0.08 - 0.045 * low)),
        place.egg(
            (0, 0.041 - 0.008 * low, 0.16 - 0.05 * low), (0.056 - 0.01 * low, 0.05, 0.048 - 0.025 * low)
        ),  # forehead
        place.egg((0, 0.028, 0.093), (0.061, 0.059, 0.062)),
        place.rod((0, -0.02, 0.09), (0, -0.014, 0.035), 0.047, 0.042),  # the stub of the neck
    )
    cheek = head.cheeks**0.8
    clay.add(
        "head",
        0.014 * size,
        place.egg((0.039 + 0.005 * cheek, 0.054, 0.1), (0.016 * cheek, 0.02 * cheek, 0.011 * cheek), roll=-18),
        place.rod((0.052, 0.044, 0.104), (0.058, 0.005, 0.108), 0.007 * cheek, 0.005),
    )
    plump = place.egg((0.028, 0.049, 0.08), np.array([0.027, 0.036, 0.033]) * (0.4 + 0.6 * head.soft**0.3))
    clay.add("head", (0.004 + 0.012 * head.soft) * size, plump)
    clay.dab("flush", 0.03 * size, 0.22 + 0.1 * head.soft, place.egg((0.045, 0.075, 0.088), (0.014, 0.02, 0.012)))
    if not head.hair:
        clay.dab("back", 0.06 * size, 0.6, place.egg((0, -0.04, 0.22 - 0.09 * low), (0.07, 0.1, 0.05)))
    if head.horns:
        root = clay.surface(place.at(0.025, 0.03, 0.12), np.array([0.4, 0.1, 1]), 0.2 * size) - 0.008 * size * UP
        reach = 0.085 * head.horns * size
        bend, tip = root + reach * np.array([0.45, -0.2, 0.55]), root + reach * np.array([0.4, -0.95, 0.8])
        clay.horns.append(Horn("horns", root, bend, tip, 0.015 * size * head.horns**0.5))


def _jaws(clay: Clay, place: Place, head: HeadKnobs) -> None:
    size, snout, jaw = place.size, head.snout, head.jaw
    out = 0.085 * snout
    jut, deep, wide = out + 0.014 * head.underbite, 0.02 * (jaw - 1), 0.6 + 0.4 * head.mouth
    angle = (0.028 + 0.017 * jaw, 0.012, 0.048 - deep)
    chin = np.array([0, 0.078 + jut - 0.014 * snout, 0.02 - deep + 0.012 * snout])
    clay.add(
        "head",
        0.013 * size,
        place.egg((0, 0.036 + jut / 2, 0.048 - deep / 2), (0.033 + 0.016 * jaw, 0.05 + jut / 2, 0.038 + deep / 2)),
        place.egg(
            (0.03 + 0.013 * jaw, 0.024, 0.07 - deep / 2), (0.014 * jaw, 0.027, 0.034 + deep / 2)
        ),  # the chewing muscle
        place.rod(angle, chin + np.array([0.013 * jaw**1.5, -0.008, 0]), 0.01 * jaw, 0.011 * jaw**0.6),
        place.egg(chin, (0.019 * jaw**1.3, 0.015, 0.015 * jaw**0.5)),
        place.egg((0, 0.064 + out / 2, 0.066 + 0.004 * snout), (0.03 * wide, 0.031 + out * 0.55, 0.028)),
        place.egg((0, 0.062 + jut / 2, 0.041), (0.029 * wide, 0.03 + jut / 2, 0.021)),
        place.rod((0, 0.055, 0.105), (0, 0.068 + out, 0.07), 0.012 + 0.02 * snout, 0.012 + 0.008 * snout),
    )
    clay.dab("belly", 0.03 * size, 0.5, place.egg((0, 0.06 + jut / 2, 0.005 - deep), (0.04, 0.05 + jut, 0.025)))


def _eye(clay: Clay, place: Place, head: HeadKnobs) -> Place:
    size, radius = place.size, 0.0125 * place.size * head.eyes
    gaze = turned(yaw=-32 * head.snout**2)
    centre = place.at(0.0315 + 0.013 * head.snout**2, 0.0705 - 0.008 * head.snout**2, _EYE)
    eye = Place(centre, gaze, np.full(3, radius))
    lids = replace(eye, axes=gaze @ turned(roll=-4 - 14 * head.scowl, yaw=-8))
    socket = lids.egg((0, 1.9 + 0.3 * head.soft, 0.1), (1.55, 1.2, 1.0 - 0.15 * head.soft))
    clay.carve(0.009 * size, socket)

    heavy, knit = head.brow, 0.007 * head.scowl
    around = replace(place, origin=centre, axes=gaze)
    brow = [
        around.at(-0.026, 0.011 + 0.002 * heavy, 0.015 + 0.001 * heavy - knit),
        around.at(0.002, 0.006 + 0.003 * heavy, 0.017 + 0.002 * heavy),
        around.at(0.021, -0.012 + 0.002 * heavy, 0.012 + 0.002 * heavy + knit / 3),
    ]
    thick = size * (0.0035 + 0.0036 * heavy)
    clay.add("head", 0.012 * size, Rod(brow[0], brow[1], thick, thick), Rod(brow[1], brow[2], thick, 0.75 * thick))
    clay.add("head", 0.004 * size, lids.egg((0, 0, 0), (1.35, 1.2, 1.2)))
    clay.add(
        "head", 0.003 * size, lids.egg((0.1, 0.5 - 0.4 * head.soft, -0.85), (1.15, 0.35 + 0.16 * heavy, 0.42))
    )  # the bag below
    opening = lids.egg((0, 1.0, -0.06 - 0.07 * head.lids), (1.15 - 0.12 * head.lids, 0.85, 0.4 - 0.16 * head.lids))
    clay.carve(0.0015 * size, opening)
    clay.dab("shadow", 0.014 * size, 0.16 * heavy, lids.egg((0, 0.8, 0), (1.5, 1.0, 0.95)))
    clay.dab(
        "shadow",
        0.002 * size,
        0.8,
        lids.egg((0, 0.8, 0.02 - 0.06 * head.lids), (1.22 - 0.1 * head.lids, 1.0, 0.52 - 0.14 * head.lids)),
    )
    clay.dab(
        "lash",
        0.0012 * size,
        min(1.5 * head.lids, 0.9),
        lids.egg((0.08, 0.8, 0.08 - 0.08 * head.lids), (1.18, 1.0, 0.44 - 0.1 * head.lids)),
    )
    if (head.hair or head.beard) and head.snout < 0.6:
        line = clay.surface(
            np.array(brow) + size * np.array([[0.008, 0, 0], [0, 0, 0], [0, 0, 0.002]]),
            np.array([[0, 1, 0], [0.2, 1, 0.1], [0.6, 1, 0]]),
            0.04 * size,
        )
        clay.dab("hair", 0.003 * size, 0.9, TaperedLine(_arched(line), size * (0.003 + 0.0013 * heavy)))
    return eye


def _arched(points: Floats) -> Floats:
    """A curve through three points."""
    start, middle, end = points
    return curve(np.array([start, 2 * middle - (start + end) / 2, end]), np.linspace(0, 1, 7))


def _wrinkles(clay: Clay, place: Place, head: HeadKnobs) -> None:
    """Lines that are too fine for the grid, and so are painted in."""
    top = 0.148 + 0.005 * head.brow
    lines = [
        [(0.004, 0.13), (0.005, 0.142), (0.008, top + 0.004)],
        [(0, 0.119), (0.005, 0.12), (0.011, 0.115)],
        [(0.018, 0.107), (0.031, 0.1), (0.046, 0.105)],
        *([(0, z - 0.003), (0.016, z), (0.03, z + 0.001), (0.042, z - 0.004)] for z in (top + 0.006, top + 0.014)),
    ]
    for line in lines:
        points = clay.surface(np.array([place.at(x, 0.01, z) for x, z in line]), FORWARD, 0.15 * place.size)
        clay.dab(
            "crease", 0.0045 * place.size, 0.62 * head.scowl * (1 - head.soft), TaperedLine(points, 0.0008 * place.size)
        )


def _nose(clay: Clay, place: Place, head: HeadKnobs) -> None:
    size, broad, long = place.size, head.nose_width, head.nose
    face = clay.surface(np.array([place.at(0, 0.04, 0.123), place.at(0, 0.04, 0.077)]), FORWARD, 0.2 * size)
    nose = Place(face[1], np.eye(3), np.full(3, size))
    bulb = (0.0045 + 0.0046 * broad) * min(0.65 + long, 1)
    tip = nose.at(0, 0.016 * long - 0.006, 0.009 - 0.006 * max(long - 1, 0))
    top = face[0] - 0.003 * size * FORWARD
    bridge = Rod(top, tip, size * (0.0035 + 0.002 * broad), size * bulb * 0.85)
    # The walls of the nose reach back to the face, however far its tip stands out.
    walls = [
        Rod(top + (tip - top) * t, nose.at(0, -0.008, 0.006 + 0.03 * (1 - t)), size * bulb * 0.6, size * bulb * 1.1)
        for t in (0.35, 0.7, 1)
    ]
    clay.add("head", (0.005 + 0.003 * head.soft) * size, bridge, *walls)
    wing = nose.egg(
        (0.003 + 0.0075 * broad, 0.005 * long - 0.004, 0.004), np.array([0.72, 0.9 + 0.15 * long, 0.7]) * bulb, yaw=20
    )
    clay.add("head", 0.004 * size, _ball(tip, size * bulb), wing)
    nostril = nose.egg((0.002 + 0.006 * broad, 0.006 * long, 0.004 - 0.62 * bulb), np.array([0.4, 0.55, 0.34]) * bulb)
    clay.carve(0.002 * size, nostril)
    clay.dab("flush", 0.016 * size, 0.4, _ball(tip, size * bulb * 1.2))
    clay.dab("shadow", 0.003 * size, 0.85 - 0.3 * head.soft, replace(nostril, radii=nostril.radii * 1.2))
    # The fold from the nose's wing past the corner of the mouth.
    ends = np.array([place.at(0.012 + 0.011 * broad, 0.03, 0.084), place.at(0.019 + 0.015 * head.mouth, 0.02, 0.058)])
    start, end = clay.surface(ends, np.array([0.1, 1, 0]), 0.2 * size)
    fold = size * 0.008 * head.cheeks
    sunk = (1.2 - 0.6 * head.scowl + 0.3 * head.soft) * fold * np.array([0.45, 0.9, 0])
    clay.add("head", 0.005 * size, Rod(start - sunk, end - sunk, fold, 0.95 * fold))


def _ear(clay: Clay, place: Place, head: HeadKnobs) -> None:
    size = place.size * head.ears
    root = place.at(0.066, -0.002, 0.11)
    ear = Place(root, turned(pitch=12, roll=8, yaw=14 + 55 * head.ear_flare), np.full(3, size))
    thin = 0.0055 * max(1, 1 / head.ears)
    way = ear.toward(0, -0.55 - 0.6 * head.ear_flare, 0.85 - 0.45 * head.ear_flare)
    start, out = ear.at(0.003, -0.008, -0.004), ear.toward(1, 0, 0)
    tip = start + way * size * (0.03 + 0.04 * head.ear_point)
    bowl = ear.egg((0.003, -0.012, 0.003), (thin, 0.017, 0.027))
    clay.add("head", 0.005 * size, bowl, ear.egg((0.002, -0.005, -0.021), (thin, 0.008, 0.01)))
    edges = [Rod(ear.at(0.004, y, z), tip, 0.0045 * size, 0.0034 * size) for y, z in ((-0.002, 0.02), (-0.022, -0.008))]
    clay.add("head", 0.005 * size, spindle(start, tip, out, thin * size * 0.8, 0.012 * size), *edges)
    hollow = ear.egg((0.0095, -0.012, 0.003), (0.0065, 0.0105, 0.017), pitch=10)
    clay.carve(0.003 * size, hollow)
    clay.dab("flush", 0.016 * size, 0.45, Rod(start + 0.008 * size * out, tip, 0.014 * size, 0.006 * size))
    clay.dab("shadow", 0.007 * size, 0.55, ear.egg((0.005, -0.007, -0.002), (0.006, 0.005, 0.008)))
