"""Evaluate FBX animation curves, many at once."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rig.arrays import Bools, Floats, Ints
from rig.formats.fbx.records import FbxRecord
from rig.formats.limits import STORED_KEYS, Budget, DamageError
from rig.formats.scene import require_finite
from rig.formats.takes import find_spans, hermite

_CONSTANT, _LINEAR, _CUBIC = 0x2, 0x4, 0x8
_HOLDS_NEXT = 0x100  # on a constant key
_TCB, _USER, _TIME_INDEPENDENT, _CLAMPED, _PROGRESSIVE = 0x200, 0x400, 0x2000, 0x1000, 0x4000
_WEIGHTED_RIGHT, _WEIGHTED_NEXT_LEFT = 0x1000000, 0x2000000
_WEIGHT_UNIT = 9999

_Timing = tuple[Floats, Ints, Ints, Floats]  # a Curve after its values


class Curve(NamedTuple):
    values: Floats
    times: Floats  # seconds
    flags: Ints  # one for each run of keys
    run_lengths: Ints
    tangents: Floats  # (runs, 4): right slope, the next key's left slope, two packed weights, velocities


def constant_curve(time: float, value: float) -> Curve:
    flags, tangents = np.array([_CONSTANT]), np.zeros((1, 4), "<f4")
    return Curve(np.array([float(value)]), np.array([time]), flags, np.ones(1, int), tangents)


class CurveReader:
    """Reads one take's curves. Baked ones differ only in their values, so the rest is decoded once."""

    def __init__(self, ticks_per_second: int) -> None:
        self._ticks_per_second = ticks_per_second
        self._seen: dict[bytes, Any] = {}
        self._timings: dict[tuple[int, ...], tuple[_Timing, list[Any]]] = {}
        self._model: tuple[Callable[[FbxRecord], Floats | None], _Timing] | None = None
        self._budget = Budget(STORED_KEYS)

    def read(self, record: FbxRecord) -> Curve:
        if self._model and (values := self._model[0](record)) is not None:
            curve = Curve(values, *self._model[1])
        else:
            curve = self._decode(record)
        self._budget.spend(len(curve.times))
        return curve

    def _decode(self, record: FbxRecord) -> Curve:
        fields = record.first_values(self._seen)
        stored = [fields.get(name, ()) for name in ("KeyTime", "KeyAttrFlags", "KeyAttrRefCount", "KeyAttrDataFloat")]
        key, known = tuple(map(id, stored)), len(self._timings)
        if key not in self._timings:
            self._timings[key] = self._timing(*map(np.ravel, stored)), stored  # kept, so that its ids stay its own
        curve = Curve(np.asarray(fields.get("KeyValueFloat", ())), *self._timings[key][0])
        if curve.values.shape != curve.times.shape:
            raise DamageError("a curve's keys do not match its times")
        if len(self._timings) > known and (layout := record.float_layout("KeyValueFloat", unread="Default")):
            self._model = layout, self._timings[key][0]
        return curve

    def _timing(self, ticks: Ints, flags: Ints, runs: Ints, tangents: Floats) -> _Timing:
        if tangents.dtype != np.float32:  # ASCII files print these floats' bits as integers.
            are_bits = (tangents == np.rint(tangents)).all()
            tangents = tangents.astype(np.int64).astype("<u4").view("<f4") if are_bits else tangents.astype("<f4")
        flags, runs = flags.astype(np.intp), runs.astype(np.intp)
        lengths = runs.tolist()
        if not (
            0 < len(runs) * 4 == len(flags) * 4 == len(tangents) and sum(lengths) == len(ticks) and min(lengths) >= 0
        ):
            flags, runs, tangents = np.array([_LINEAR]), np.array([len(ticks)]), np.zeros(4, "<f4")
        return ticks / self._ticks_per_second, flags, runs, tangents.reshape(-1, 4)


def evaluate(curves: Sequence[Curve], times: Floats) -> Floats:
    """The values (frames, curves) of curves that each have a key."""
    values = require_finite(np.concatenate([curve.values for curve in curves], dtype=float), "its keys")
    if all(curve.times is curves[0].times for curve in curves):
        spans = find_spans([curves[0].times], times)
        if not spans.fractions.any():  # Baked at the rate that is asked for.
            return values.reshape(len(curves), -1).T[spans.before[:, 0]]
    spans = find_spans([curve.times for curve in curves], times)
    run_flags = np.concatenate([curve.flags for curve in curves])
    runs = np.repeat(np.arange(len(run_flags)), np.concatenate([curve.run_lengths for curve in curves]))
    flags = run_flags[runs]
    start, end, t, kinds = values[spans.before], values[spans.after], spans.fractions, flags[spans.before]
    held = (kinds & _HOLDS_NEXT != 0) & (t > 1e-4)
    result = start + np.where(kinds & _CONSTANT, held, t) * (end - start)
    cubic = (kinds & _CUBIC != 0) & (t > 0)
    if cubic.any():
        tangents = np.concatenate([curve.tangents for curve in curves])[runs]
        leaving, arriving = _slopes(curves, values, flags, tangents)
        keys, seconds = spans.before[cubic], spans.seconds[cubic]
        packed = np.ascontiguousarray(tangents[keys, 2]).view("<u4")
        out = np.where(flags[keys] & _WEIGHTED_RIGHT, (packed & 0xFFFF) / _WEIGHT_UNIT, 1 / 3)
        into = np.where(flags[keys] & _WEIGHTED_NEXT_LEFT, (packed >> 16) / _WEIGHT_UNIT, 1 / 3)
        slopes = 3 * out * seconds * leaving[keys], 3 * into * seconds * arriving[keys]
        result[cubic] = hermite(start[cubic], *slopes, end[cubic], _bezier_parameter(t[cubic], out, into))
    return np.asarray(result)


def _bezier_parameter(t: Floats, out: Floats, into: Floats) -> Floats:
    """Where along a span these fractions of its time fall. Weighted tangents bend time as well as value."""
    bent = np.flatnonzero((out != 1 / 3) | (into != 1 / 3))
    if not len(bent):
        return t
    zero, one, guess = np.zeros(len(bent)), np.ones(len(bent)), np.full(len(bent), 0.5)
    for step in 0.5 ** np.arange(2, 26):
        guess += step * np.sign(t[bent] - hermite(zero, 3 * out[bent], 3 * into[bent], one, guess))
    t = t.copy()
    t[bent] = guess
    return t


def _slopes(curves: Sequence[Curve], values: Floats, flags: Ints, tangents: Floats) -> tuple[Floats, Floats]:
    """The slopes at both ends of the span after each key. Only those set by hand are stored."""
    times = np.concatenate([curve.times for curve in curves])
    is_last = np.zeros(len(times), dtype=bool)
    is_last[np.cumsum([len(curve.times) for curve in curves]) - 1] = True
    own, following = (_automatic_slopes(times, values, is_last, np.roll(flags, shift)) for shift in (0, 1))
    stored = (flags & (_USER | _TCB)) == _USER
    return np.where(stored, tangents[:, 0], own), np.where(stored, tangents[:, 1], np.roll(following, -1))


def _automatic_slopes(times: Floats, values: Floats, is_last: Bools, flags: Ints) -> Floats:
    """The slope through each key, from its neighbours."""
    after = np.where(is_last, 0, np.roll(times, -1) - times)
    right = (np.roll(values, -1) - values) / np.where(after > 0, after, np.inf)
    before, left = np.roll(after, 1), np.roll(right, 1)
    share = before / np.maximum(before + after, 1e-12)
    slopes = left * share + right * (1 - share)
    uneven = (before > 0) & (after > 0) & (flags & (_TIME_INDEPENDENT | _TCB) == 0)
    slopes = np.where(uneven, (left + right) / 2, slopes)
    slopes = np.where((flags & _CLAMPED != 0) & (left * right == 0), 0, slopes)
    # A progressive key never overshoots its neighbours, and is flat at a peak or an end.
    most = np.where(left * right > 0, 3 * np.minimum(np.abs(left), np.abs(right)), 0)
    return np.where(flags & _PROGRESSIVE, np.clip(slopes, -most, most), slopes)
