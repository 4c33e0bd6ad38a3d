"""The key poses of the clips. Angles are degrees; distances are shares of the hips' height."""

from collections.abc import Mapping

import numpy as np

from rig.arrays import Floats, smoothstep

Keys = Mapping[str, Mapping[float, float]]
"""For each channel, its values at shares of the clip. It starts at 0 unless it says otherwise, and holds its last.

The trunk can `lean` forward, `twist` to its left and `tilt` to its right; the head can `nod` and `turn`; the hips can
`drop`, `shift` forward and `topple`. An arm can `swing` forward, go `out`, bend its `elbow`, cock its `wrist` and
make a `fist`. `jaw` is a share of the contract's opening.
"""


def _wave(size: float, cycles: int = 1, phase: float = 0.0, middle: float = 0.0) -> dict[float, float]:
    times = np.linspace(0, 1, 289)
    return dict(
        zip(times.tolist(), (middle + size * np.sin(2 * np.pi * (cycles * times + phase))).tolist(), strict=True)
    )


def _arms(**channels: Mapping[float, float]) -> Keys:
    return {f"{name}_{side}": keys for name, keys in channels.items() for side in "lr"}


CLIPS: Mapping[str, Keys] = {
    "idle": {
        "lean": _wave(1.6),
        "tilt": _wave(1.0),
        "breath": _wave(3.0),
        "turn": {0.25: 9, 0.4: 9, 0.7: -7, 0.8: -7, 1: 0},
        "drop": {0.5: 0.006, 1: 0},
        "jaw": {0.25: 0, 0.5: 1, 0.8: 0},
        "sway": _wave(7),
        **_arms(swing=_wave(2), elbow=_wave(-3)),
    },
    "walk": {
        "lean": _wave(1.2, 2, 0.1, 4),
        "twist": _wave(-10, 1, 0.25),
        "pelvis": _wave(6, 1, 0.25),
        "tilt": _wave(2.5),
        "breath": _wave(2.5, 2),
        "swing_r": _wave(-16, 1, 0.25),
        "swing_l": _wave(16, 1, 0.25),
        "elbow_r": _wave(-8, 1, 0.2, 5),
        "elbow_l": _wave(8, 1, 0.2, 5),
        "jaw": _wave(1, 2),
        "sway": _wave(11),
    },
    "attack": {
        "lean": {0.35: -13, 0.56: 24, 0.68: 26, 1: 0},
        "twist": {0.35: -30, 0.56: 24, 0.68: 26, 1: 0},
        "pelvis": {0.35: -10, 0.56: 10, 1: 0},
        "nod": {0.35: 4, 0.56: 6, 1: 0},
        "drop": {0.35: 0.01, 0.56: 0.09, 0.7: 0.09, 1: 0},
        "shift": {0.35: -0.05, 0.56: 0.07, 0.7: 0.07, 1: 0},
        "swing_r": {0.35: 112, 0.41: 112, 0.56: 58, 0.68: 46, 1: 0},
        "out_r": {0.35: 26, 0.56: -4, 1: 0},
        "shrug_r": {0.35: 17, 0.56: 2, 1: 0},
        "elbow_r": {0.35: 68, 0.43: 68, 0.56: -4, 0.7: 0, 1: 0},
        "wrist_r": {0.35: 12, 0.56: -32, 0.7: -32, 1: 0},
        "fist_r": {0.15: 1, 0.85: 1, 1: 0},
        "swing_l": {0.35: 34, 0.56: -18, 1: 0},
        "out_l": {0.35: 12, 0.56: 14, 1: 0},
        "elbow_l": {0.35: 28, 0.56: 36, 1: 0},
        "jaw": {0.35: 1, 0.5: 1, 0.62: 0},
        "sway": {0.35: 14, 0.6: -14, 1: 0},
    },
    "hit": {
        "lean": {0.25: -15, 0.65: 4, 1: 0},
        "twist": {0.25: -9, 1: 0},
        "nod": {0.25: -18, 0.65: 5, 1: 0},
        "shift": {0.3: -0.06, 1: 0},
        "drop": {0.4: 0.04, 1: 0},
        "jaw": {0.25: 1, 0.5: 1, 1: 0},
        "sway": {0.3: 9, 1: 0},
        **_arms(swing={0.3: 4, 1: 0}, out={0.3: 12, 1: 0}, elbow={0.3: 20, 1: 0}),
    },
    "death": {
        "lean": {0.14: -15, 0.45: 14, 0.8: 0},
        "nod": {0.14: -20, 0.45: 14, 0.8: -22},
        "turn": {0.5: 0, 0.82: 48},
        "kneel": {0.14: 0, 0.46: 1, 0.56: 1, 0.82: 0.1},
        "topple": {0.46: 0, 0.8: 1},
        "jaw": {0.14: 0.7, 0.5: 0.4, 0.85: 1},
        "sway": {0.2: 0, 0.7: -13},
        "elbow_r": {0.14: 35, 0.5: 10, 0.82: -8},
        "elbow_l": {0.14: 25, 0.5: 10, 0.82: -8},
        **_arms(swing={0.14: 20, 0.45: 6, 0.62: 22, 0.82: 8}, out={0.14: 16, 0.45: 6, 0.82: 34}),
    },
}


def channel(keys: Keys, name: str, times: Floats) -> Floats:
    """A channel's value at each time, eased from key to key."""
    moments, values = np.array(sorted({0.0: 0.0, **keys.get(name, {})}.items())).T
    places = np.interp(times, moments, np.arange(len(moments)))
    return np.asarray(np.interp(np.floor(places) + smoothstep(0, 1, places % 1), np.arange(len(moments)), values))
