"""Expressions, as mixes of a few movements of the jaw, the lids and the skin."""

from collections.abc import Mapping

import numpy as np

from morphs.face.landmarks import USUAL_LIPS, Face
from morphs.face.proportions import LEFT_ONLY, RIGHT_ONLY, Stroke
from rig.arrays import RIGHT, Floats, length
from rig.rotations import about, rotate

SKIN_MOVES: dict[str, tuple[Stroke, ...]] = {
    "brows_up": (Stroke((3, 2.8), (4.2, 3), (0, 0, 0.7), spares_eyes=True),),
    "brows_down": (Stroke((2, 2.1), (3, 2.4), (-0.25, 0.15, -0.5), spares_eyes=True),),
    "brows_sad": (
        Stroke((1.5, 2.3), (2.2, 2.4), (-0.1, 0, 0.55), spares_eyes=True),
        Stroke((5, 2), (2.2, 2.2), (0, 0, -0.3), spares_eyes=True),
    ),
    "nose_up": (Stroke((1.4, -3.6), (2.4, 2.8), (0, 0, 0.45), spares_eyes=True),),
    "left_corner_up": (Stroke((2.7, -6.7), (3, 3.2), (0.45, -0.25, 0.7), sides=LEFT_ONLY),),
    "right_corner_up": (Stroke((2.7, -6.7), (3, 3.2), (0.45, -0.25, 0.7), sides=RIGHT_ONLY),),
    "corners_down": (Stroke((2.7, -7.2), (2.5, 2.7), (0.1, 0, -0.6)),),
    "pucker": (Stroke((0, -7), (5, 2.8), (0, 0.7, 0), (-0.4, 0, 0)),),
    "press": (Stroke((0, -7), (4, 2), (0, -0.15, 0), (0, 0, -0.4)),),
    "left_snarl": (Stroke((1.5, -5.6), (2.2, 1.9), (0, 0.1, 0.45), sides=LEFT_ONLY),),
    "right_snarl": (Stroke((1.5, -5.6), (2.2, 1.9), (0, 0.1, 0.45), sides=RIGHT_ONLY),),
}

_SMILE = {"left_corner_up": 1, "right_corner_up": 1}
_SNARL = {"left_snarl": 1, "right_snarl": 1}
_GAPE = 2.4  # centimetres between the lips, on the usual face
_LEAST_TURN, _MOST_TURN = np.radians([10, 22])  # a long snout must still open, and a short jaw must not dislocate
_SLIDE, _MOST_SWING = 0.8, 1.2  # centimetres at the lips; a beard or tusk ahead of them goes only a little further


def _lids(amount: float) -> dict[str, float]:
    return {"left_lid": amount, "right_lid": amount}


EXPRESSIONS: dict[str, Mapping[str, float]] = {
    "eyes_right": {"look_right": 1},
    "eyes_left": {"look_left": 1},
    "eyes_up": {"look_up": 1},
    "eyes_down": {"look_down": 1},
    "eyebrow_raise": {"brows_up": 1},
    "frown": {"brows_down": 1},
    "scowl": {"brows_down": 1, "nose_up": 0.5, **_lids(0.2)},
    "jaw_left": {"jaw_aside": -1},
    "jaw_right": {"jaw_aside": 1},
    "jaw_back": {"jaw_ahead": -0.7},
    "jaw_forward": {"jaw_ahead": 1},
    "jaw_drop": {"jaw_open": 1},
    "jaw_down": {"jaw_open": 0.4},
    "jaw_up": {"jaw_open": -0.08},
    "wrinkle_nose": {"nose_up": 1, "brows_down": 0.3},
    "unhappy": {"corners_down": 1},
    "sip": {"pucker": 0.8, "jaw_open": 0.15},
    "displeased": {"press": 0.7, "corners_down": 0.6, "brows_down": 0.4},
    "pout": {"pucker": 0.7, "corners_down": 0.5},
    "pursed_lips": {"pucker": 0.7, "press": 0.7},
    "dislike": {"corners_down": 0.7, "nose_up": 0.6},
    "scorn": {"left_snarl": 1, "brows_down": 0.4, "corners_down": 0.3},
    "anger": {"brows_down": 1.2, "nose_up": 0.4, "corners_down": 0.5, **_SNARL},
    "quarrel": {"brows_down": 1, "jaw_open": 0.4, **_SNARL},
    "jeer": {"right_corner_up": 1, "left_snarl": 0.5, "jaw_open": 0.2},
    "sneer": {"right_snarl": 1.2, "nose_up": 0.3},
    "close_right_eye": {"right_lid": 1},
    "close_left_eye": {"left_lid": 1},
    "close_eyes": _lids(1),
    "wide_eyed": {"brows_up": 0.5, **_lids(-0.25)},
    "squint": {"brows_down": 0.3, **_lids(0.45)},
    "lips_right_up": {"right_corner_up": 1},
    "lips_left_up": {"left_corner_up": 1},
    "laugh": {"jaw_open": 0.45, **_SMILE, **_lids(0.3)},
    "sad": {"brows_sad": 1, "corners_down": 1, **_lids(0.15)},
    "smile": _SMILE,
    "worry": {"brows_sad": 1, "press": 0.5},
    "speak": {"jaw_open": 0.35, "pucker": 0.15},
    "yell": {"jaw_open": 1.1, "brows_down": 0.8, **_SNARL},
}


def jaw_moves(face: Face, points: Floats, hinge: Floats, weights: Floats) -> dict[str, Floats]:
    lever = float(length(face.spot(0, USUAL_LIPS) - hinge))
    turn = float(np.clip(_GAPE * face.centimetre / max(lever, face.centimetre), _LEAST_TURN, _MOST_TURN))
    spokes, share = points - hinge, weights[:, None]
    slide = _SLIDE * face.centimetre * share
    return {
        "jaw_open": share * (rotate(about(RIGHT, -turn), spokes) - spokes),
        "jaw_aside": slide * np.clip(spokes[:, [1]] / max(lever, face.centimetre), 0, _MOST_SWING) * [1, 0, 0],
        "jaw_ahead": slide * [0, 1, 0],
    }
