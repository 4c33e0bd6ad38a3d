"""Made-up weapons and sounds."""

import io
from dataclasses import replace

import numpy as np
import soundfile

from rig.mesh import joined
from tests.support.garments import tube


def _rod(heights, radii, thickness=1.0, shift=0.0):
    mesh = tube("weapon", "pelvis", np.array(heights), np.array(radii), middle=(shift, 0), columns=12)
    loose = replace(mesh, bones=mesh.bones[:, :0], weights=mesh.weights[:, :0])
    return loose.transformed(np.diag([1, thickness, 1]), np.zeros(3))


def axe():
    """As the game wants it, but with its butt at the origin. All are 1 m long."""
    return joined([_rod([0, 1], [0.02, 0.02]), _rod([0.75, 0.76, 0.97, 0.98], [0, 0.12, 0.12, 0], 0.1, -0.1)])


def sword():
    """Its handle runs from 0.04 to 0.2."""
    hilt = _rod([0, 0.02, 0.04, 0.2, 0.201, 0.23, 0.231], [0, 0.03, 0.014, 0.014, 0.09, 0.09, 0])
    return joined([hilt, _rod([0.23, 0.9, 1], [0.03, 0.025, 0], 0.15)])


def club():
    return _rod([0, 0.4, 0.95, 1], [0.02, 0.025, 0.08, 0])


def kite_shield():
    """It faces +Z, with its point toward +Y."""
    disc = _rod(np.linspace(0, 0.08, 6), np.linspace(0.3, 0, 6))
    return replace(disc, positions=disc.positions * np.where(disc.positions[:, 1:2] > 0, (1, 2.3, 1), 1))


def sound(seconds=0.2, format="WAV", subtype=None):
    data = io.BytesIO()
    soundfile.write(data, np.sin(np.arange(int(8000 * seconds)) / 3) / 2, 8000, subtype, format=format)
    return data.getvalue()
