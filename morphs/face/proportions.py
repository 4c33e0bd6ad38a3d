"""The sliders as smooth strokes, drawn on a usual human face and placed on a real one by its landmarks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from morphs.face.landmarks import USUAL_LIPS, Face
from morphs.face.surface import HeadSurface
from rig.arrays import Floats, smoothstep

Triple = tuple[float, float, float]
LEFT_ONLY, RIGHT_ONLY = (-1,), (1,)
_DEPTH, _THINNEST = 1.3, 2.5  # a stroke is deeper than wide, and than so many centimetres, as skin curves away
_THROUGH = 6  # half widths of the skull; so deep that a stroke through the head hardly fades within it
# In centimetres on the usual face.
_EAR_LEVEL, _EAR_ZONE = -1.5, 4.5  # the middle of an ear, and the radius that holds a human one
_EAR_SWEEP, _EAR_FADE = 1.2, (1.5, 0.9)  # a long ear may sweep up and back, so the zone widens outward; in zones
_EAR_ROOT, _EAR_TOP = (-0.6, 1.2), (-1, 3)  # an ear grows from nothing at the skull, and is pointed only at its top
_EAR_GROWTH, _EAR_HIDDEN = 0.2, 0.92  # a little is left of a hidden ear, so that it does not fold into the skull
_EAR_SIZE_OUT, _EAR_POINT = 0.3, (0.15, -1.5, 4)  # a larger ear stands out too; a pointed one goes out, back and up
_TEMPLE_AHEAD, _TEMPLE_HEIGHT = (2, 5), 3  # the skin just before the ears
_SKULL_SIDE = (0.9, 1.3)  # of the cheeks' half width; anything further out is ear or horn


@dataclass(frozen=True)
class Stroke:
    """A soft ball of skin that moves and swells. Lengths are centimetres on the usual face; +x is outward."""

    at: tuple[float, float]  # out from the middle, and up from the eyes
    reach: tuple[float, float]  # across and up
    move: Triple = (0, 0, 0)  # outward, forward, up
    swell: Triple = (0, 0, 0)  # the share by which it grows along each axis
    sides: tuple[int, ...] = (-1, 1)  # -1 is the left. A stroke on the middle line is drawn once
    through: bool = False  # it goes through the whole head, not only the face
    spares_eyes: bool = False  # the skin slides over the eyeballs


def draw(strokes: Sequence[Stroke], face: Face, points: Floats) -> Floats:
    """The offsets (points, 3) of these strokes together."""
    offsets = np.zeros(points.shape, dtype=np.float32)
    for stroke in strokes:
        for side in stroke.sides if stroke.at[0] else (1,):
            _add(offsets, stroke, side, face, points)
    return offsets


def _add(offsets: Floats, stroke: Stroke, side: int, face: Face, points: Floats) -> None:
    (out, level), (across, up) = stroke.at, stroke.reach
    centre = face.spot(side * out, level)
    width = (face.out(out + across, level) - face.out(out - across, level)) / 2
    height = (face.height(level + up) - face.height(level - up)) / 2
    scale = np.array([width / across, np.sqrt(width / across * height / up), height / up])
    reach = np.array([width, _DEPTH * max(width, height, _THINNEST * face.centimetre), height])
    if stroke.through:
        centre[1], reach[1] = face.core, _THROUGH * face.side_out + 2 * (face.spot(0, USUAL_LIPS)[1] - face.core)

    near = np.flatnonzero(np.abs(points[:, 2] - centre[2]) < height)
    spokes = points[near] - centre
    strength = np.maximum(1 - (spokes * spokes) @ reach**-2, 0) ** 2
    if stroke.spares_eyes:
        strength[face.in_eyes[near]] = 0
    offsets[near] += strength[:, None] * (scale * stroke.move * [side, 1, 1] + spokes * stroke.swell)


SLIDER_STROKES: dict[str, tuple[Stroke, ...]] = {
    "face_width": (Stroke((0, -4), (24, 20), swell=(0.14, 0, 0), through=True),),
    "face_depth": (Stroke((0, -4.5), (11, 12), (0, 0.9, 0)),),
    "face_ratio": (Stroke((0, 0), (24, 26), swell=(-0.04, 0, 0.12), through=True),),
    "cheeks": (Stroke((4.8, -5.8), (3.8, 4.2), (0.6, 0.45, 0)),),
    "cheekbone_height": (Stroke((5, -2.8), (3.2, 3), (0, 0, 0.55), spares_eyes=True),),
    "cheekbone_width": (Stroke((6, -2.6), (3.5, 3.4), (0.65, 0, 0)),),
    "cheekbone_depth": (Stroke((4.6, -2.9), (3, 2.7), (0, 0.6, 0)),),
    "lip_shape_top": (Stroke((0, -6.1), (2.6, 1.1), (0, 0.15, 0.22)),),
    "nose_angle": (Stroke((0, -3.9), (2.4, 2.4), (0, 0.15, 0.5)), Stroke((0, -1.5), (1.6, 2), (0, -0.15, 0))),
    "center_height": (Stroke((0, -3.5), (9, 7.5), (0, 0, 0.7)),),
    "jaw_line": (Stroke((5.2, -9), (4.5, 4.5), (0.75, 0, -0.25), through=True),),
    "face_sharpness": (
        Stroke((0, -4.5), (5, 10), (0, 0.45, 0)),
        Stroke((5.5, -6), (4, 5), (-0.4, -0.35, 0)),
    ),
    "temple_width": (Stroke((7, 3), (5, 5.5), (0.6, 0, 0), through=True),),
    "eye_depth": (Stroke((3.2, 0), (3.1, 2.8), (0, -0.45, 0)),),
    "eye_shape": (Stroke((3.2, 0), (3, 2.4), swell=(-0.1, 0, 0.3)),),
    "eye_to_eye_distance": (Stroke((3.4, 0), (3.4, 3.6), (0.4, 0, 0)),),
    "eye_size": (Stroke((3.2, 0), (3.4, 3.2), swell=(0.3, 0.1, 0.3)),),
    "eyelid_height": (Stroke((3.2, 0.7), (2, 1.1), (0, 0, 0.22), spares_eyes=True),),
    "monolid_eyes": (Stroke((3, 1), (2.2, 1.1), (0, 0.22, -0.12), spares_eyes=True),),
    "eye_outer_corner_height": (Stroke((4.7, 0), (1.9, 1.9), (0, 0, 0.3), spares_eyes=True),),
    "eye_inner_corner_height": (Stroke((1.9, 0), (1.6, 1.7), (0, 0, 0.27), spares_eyes=True),),
    "eyebrow_depth": (Stroke((2.8, 2.2), (4.2, 2.4), (0, 0.55, 0), spares_eyes=True),),
    "eye_position": (Stroke((3.2, 0.3), (3.6, 3.8), (0, 0, 0.5)),),
    "brow_outer_height": (Stroke((5, 2.2), (2.4, 2.3), (0, 0, 0.5), spares_eyes=True),),
    "brow_middle_height": (Stroke((3.3, 2.4), (2.2, 2.3), (0, 0, 0.5), spares_eyes=True),),
    "brow_inner_height": (Stroke((1.5, 2.1), (2, 2.3), (0, 0, 0.45), spares_eyes=True),),
    "nose_length": (Stroke((0, -3.8), (3, 3), (0, 0.15, -0.55)),),
    "nose_bridge": (Stroke((0, -0.5), (1.8, 2.4), (0, 0.5, 0), spares_eyes=True),),
    "nose_tip_height": (Stroke((0, -3.8), (1.6, 1.8), (0, 0, 0.4)),),
    "nose_size": (Stroke((0, -3.3), (3.2, 3.2), (0, 0.5, 0), (0.3, 0, 0.2)),),
    "nose_width": (Stroke((0, -3.9), (3.6, 2.7), swell=(0.42, 0, 0)),),
    "nostril_height": (Stroke((1.6, -4.3), (1.4, 1.6), (0, 0, 0.32)),),
    "nose_definition": (Stroke((0, -2.6), (2.2, 2.6), (0, 0.22, 0), (-0.35, 0, 0)),),
    "nostril_scale": (Stroke((1.5, -4.2), (1.5, 1.5), (0.22, 0, 0), (0.2, 0, 0.25)),),
    "mouth_width": (Stroke((0, -7), (6, 3), swell=(0.27, 0, 0)),),
    "mouth_position": (Stroke((0, -7.2), (5.5, 3.4), (0, 0, 0.5)),),
    "nose_bump": (Stroke((0, -1.9), (1.5, 1.6), (0, 0.45, 0.1), spares_eyes=True),),
    "chin_forward": (Stroke((0, -10.5), (4.5, 3.8), (0, 0.85, 0)),),
    "chin_shape": (Stroke((0, -10.8), (5.5, 3.4), swell=(0.42, 0, 0)),),
    "chin_length": (Stroke((0, -11.5), (5.5, 4.4), (0, 0.1, -0.85)),),
    "lips_frown": (Stroke((2.6, -7), (2.2, 2.2), (0, 0, -0.4)),),
    "lip_thickness": (Stroke((0, -7), (3.6, 2), (0, 0.15, 0), (0, 0, 0.45)),),
    "lips_forward": (Stroke((0, -7), (4, 2.6), (0, 0.55, 0)),),
    "lip_shape_bottom": (Stroke((0, -8), (2.6, 1.2), (0, 0.2, -0.22)),),
    "nose_asymetry": (Stroke((0, -3.5), (2.8, 3), (0.45, 0, 0)),),
    "head_scaling": (Stroke((0, 3), (30, 22), swell=(0.04, 0.04, 0.04), through=True),),
    "face_asymmetry": (Stroke((0, -9), (10, 9), (0.6, 0, 0)),),
    "eye_asymetry": (
        Stroke((3.2, 0.3), (3.2, 3.4), (0, 0, 0.28), sides=RIGHT_ONLY),
        Stroke((3.2, 0.3), (3.2, 3.4), (0, 0, -0.28), sides=LEFT_ONLY),
    ),
    "jaw_height": (Stroke((5.5, -8.5), (4.5, 4.5), (0, 0, 0.8), through=True),),
    "neck_slope": (Stroke((0, -13), (5.5, 3.5), (0, 0.45, -0.6), through=True),),
    "eye_socket_size": (Stroke((3.2, 0.2), (3.6, 3.4), (0, -0.1, 0), (0.2, 0, 0.26), spares_eyes=True),),
    "nose_shape": (Stroke((0, -3.9), (1.6, 1.6), (0, 0.4, -0.25)), Stroke((0, -2), (1.5, 1.8), (0, 0.2, 0))),
    "lip_shape_concave_convex": (
        Stroke((0, -7), (2.2, 2), (0, 0.32, 0)),
        Stroke((2.6, -7), (1.8, 2), (0, -0.28, 0)),
    ),
}

# At 1, a child of about ten; the game goes up to 1.5 for a toddler. The skull stays, so that hair and hats still fit.
CHILD_STROKES = (
    Stroke((0, -11), (16, 12), (0, -0.35, 1.25), (-0.1, 0, 0), through=True),  # a short, narrow jaw
    Stroke((0, -10.8), (5, 4), (0, -0.45, 0.3), (-0.12, 0, 0)),  # a small chin
    Stroke((0, -3.2), (3.2, 3.8), (0, -0.6, 0.25), (-0.15, -0.15, -0.1), spares_eyes=True),  # and nose
    Stroke((0, -7), (5.5, 3), swell=(-0.1, 0, 0)),
    Stroke((4.4, -4.8), (4, 4.4), (0.45, 0.5, 0), spares_eyes=True),  # round cheeks
    Stroke((3.2, 0), (3.6, 3.4), (0, 0.15, -0.25), (0.2, 0.05, 0.3)),  # large, low eyes
)


def ear_shapes(face: Face, surface: HeadSurface) -> dict[str, Floats]:
    """Each channel's offsets at the end of its range."""
    points, islands = surface.points, surface.islands
    aside = points[:, 0] - face.middle
    is_worn = ~face.skin & np.isin(islands, islands[aside < 0]) & np.isin(islands, islands[aside > 0])  # a hat, or hair
    ahead, up = (points[:, 1:] - [face.core, face.height(_EAR_LEVEL)]).T / face.centimetre
    skull = _skull_side(np.abs(aside), ahead, up, face)
    beyond = np.maximum(np.abs(aside) - skull, 0)
    zone = _EAR_ZONE + _EAR_SWEEP * beyond / face.centimetre
    strength = ~is_worn * smoothstep(*_EAR_FADE, np.hypot(ahead, up) / zone)
    standing = strength * smoothstep(*_EAR_ROOT, (np.abs(aside) - skull) / face.centimetre)
    outward = np.sign(aside) * beyond * strength
    across = _EAR_GROWTH * face.centimetre * standing
    top = across * smoothstep(*_EAR_TOP, up)
    return {
        "hide_ears": np.outer(outward, [-_EAR_HIDDEN, 0, 0]),
        "ear_size": np.column_stack([_EAR_SIZE_OUT * outward, across * ahead, across * up]),
        "ear_shape": np.column_stack([outward, top, top]) * _EAR_POINT,
    }


def _skull_side(aside: Floats, ahead: Floats, up: Floats, face: Face) -> float:
    """How far out the skull is at the ears: the skin just before them tells."""
    (near, far), (least, most) = _TEMPLE_AHEAD, np.multiply(_SKULL_SIDE, face.side_out)
    before = face.skin & (ahead > near) & (ahead < far) & (np.abs(up) < _TEMPLE_HEIGHT) & (aside < most)
    return float(aside[before].max(initial=least))
