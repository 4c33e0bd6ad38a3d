"""Movements of the jaw, by its bone's weights."""

import numpy as np

from morphs.face.landmarks import Face
from rig.arrays import RIGHT, Floats, length
from rig.rotations import about, rotate

_GAPE = 2.4  # centimetres between the lips, on the usual face
_LEAST_TURN, _MOST_TURN = np.radians([10, 22])
_SLIDE = 0.8


def jaw_moves(face: Face, points: Floats, hinge: Floats, weights: Floats) -> dict[str, Floats]:
    lever = float(length(face.spot(0, -7) - hinge))
    turn = float(np.clip(_GAPE * face.centimetre / max(lever, face.centimetre), _LEAST_TURN, _MOST_TURN))
    spokes, share = points - hinge, weights[:, None]
    slide = _SLIDE * face.centimetre * share
    return {
        "jaw_open": share * (rotate(about(RIGHT, -turn), spokes) - spokes),
        "jaw_aside": slide * np.clip(spokes[:, [1]] / max(lever, face.centimetre), 0, 1.2) * [1, 0, 0],
        "jaw_ahead": slide * [0, 1, 0],
    }
