"""Read the heights of a face's features off its profiles. A flat profile gives the usual proportions."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rig.arrays import TINY, Bools, Floats, Ints
from rig.geometry import rasterise

_PIXELS = 128


@dataclass(frozen=True, eq=False)
class FrontView:
    xs: Floats  # (columns,)
    zs: Floats  # (rows,), rising
    depths: Floats  # (rows, columns), the foremost y; -inf where there is nothing
    shown: Ints  # (rows, columns), the nearest corner of the foremost triangle; -1 where there is nothing

    def column(self, x: Floats | float) -> Ints:
        return _pixel(self.xs, x)

    def row(self, z: Floats | float) -> Ints:
        return _pixel(self.zs, z)

    def hides(self, points: Floats, by: float) -> Bools:
        return np.asarray(points[:, 1] < self.depths[self.row(points[:, 2]), self.column(points[:, 0])] - by)

    def depth_near(self, x: float, z: float, reach: float = 0.0) -> float:
        """The foremost depth within reach of a place, or else that of the nearest filled pixel."""
        rows = slice(int(self.row(z - reach)), int(self.row(z + reach)) + 1)
        depth = self.depths[rows, int(self.column(x - reach)) : int(self.column(x + reach)) + 1].max()
        if not np.isfinite(depth):
            gaps = (self.zs[:, None] - z) ** 2 + (self.xs - x) ** 2
            depth = self.depths.flat[np.where(self.shown < 0, np.inf, gaps).argmin()]
        return float(depth)


def front_view(points: Floats, triangles: Ints, framed: Floats) -> FrontView:
    """The part of a surface that lies in the box around the points `framed`."""
    low = framed.min(axis=0)[::2]
    step = np.maximum(framed.max(axis=0)[::2] - low, TINY) / _PIXELS
    fragments = rasterise((points[:, ::2] - low) / step, triangles, _PIXELS, _PIXELS)
    ahead = (points[fragments.corners, 1] * fragments.shares).sum(axis=1)
    depths, shown = np.full(_PIXELS**2, -np.inf), np.full(_PIXELS**2, -1)
    np.maximum.at(depths, fragments.pixels, ahead)
    seen = fragments[np.flatnonzero(ahead == depths[fragments.pixels])]
    shown[seen.pixels] = np.take_along_axis(seen.corners, seen.shares.argmax(axis=1)[:, None], axis=1)[:, 0]
    xs, zs = low[:, None] + step[:, None] * (np.arange(_PIXELS) + 0.5)
    return FrontView(xs, zs, depths.reshape(_PIXELS, -1), shown.reshape(_PIXELS, -1))


def _pixel(middles: Floats, place: Floats | float) -> Ints:
    return np.asarray(np.rint(np.interp(place, middles, np.arange(len(middles)))).astype(np.intp))


class _Feature(NamedTuple):
    """Where human faces have it, in shares of the stretch of face that it is sought in."""

    below: float  # that stretch's top
    leeway: float
    reach: float  # half the height of its bulge
    cost: float  # of straying by the whole leeway, so that a flat profile gives the usual place


_SOCKET = _Feature(0, 0.35, 0.17, 0.03)
_NOSE = _Feature(0.35, 0.18, 0.15, 0.02)  # from the eyes to the chin
_NOSE_BY_LIPS = _Feature(0.52, 0.2, 0.25, 0.01)  # from the eyes to lips that the jaw's weights show
_MOUTH, _GROOVE = _Feature(0.42, 0.16, 0.22, 0.01), 0.06  # from the nose to the chin; the reach of the lips' parting
_MIDDLE_STRIP = (0.45, 0.55)  # quantiles across the head, which hold the nose even if it is a little askew
_THROAT_DEPTH, _NECK_RUNS = 0.35, 12  # a neck lies this much of the head's depth back, for a twelfth of its height
_SOCKET_OUT, _SOCKET_WIDTH = 0.8, 0.3  # of the way to a pupil: the strip that misses both nose and temple
_LEAST_DROP = 0.3  # in spans; a chin that seems nearer to the eyes is a cheek or a snout
_HIGHEST_JAW = 0.15  # of the way from the eyes to the chin; weights above it are strays
_CHIN_BY_LIPS = (1.25, 2)  # how far down a chin can be, where the lips are at 1
_CHIN_AHEAD, _CHIN_SLOPE = 0.4, 0.7  # a chin has this much of the face's depth, and down counts this much of forward
_CHIN_BACK, _CHIN_UNDER = 0.15, 0.1  # of its drop: it ends where the profile is so far back, or so far below its tip


@dataclass(frozen=True, eq=False)
class _Profile:
    zs: Floats
    ys: Floats

    def bulge(self, reach: float) -> Floats:
        """How far each level stands before the two that are `reach` above and below it."""
        below, above = (np.interp(self.zs + step, self.zs, self.ys) for step in (-reach, reach))
        return np.asarray(self.ys - (below + above) / 2)

    def find(self, feature: _Feature, top: float, size: float, face: float, scores: Floats | None = None) -> float:
        """The level near a feature's usual one that scores best. Unless told otherwise, a bulge scores."""
        scores = self.bulge(feature.reach * size) if scores is None else scores
        usual = top - feature.below * size
        strayed = ((self.zs - usual) / (feature.leeway * size)) ** 2
        scores = np.where(strayed < 1, scores - feature.cost * face * strayed, -np.inf)
        return float(self.zs[scores.argmax()]) if np.isfinite(scores.max()) else usual


def throat_level(view: FrontView, samples: Floats) -> float:
    """Where the profile first falls well back below the nose. Any chest further down is no part of the face."""
    first, last = view.column(np.quantile(samples[:, 0], _MIDDLE_STRIP))
    fronts = view.depths[:, first : last + 1].max(axis=1, initial=samples[:, 1].min())
    bottom = len(fronts) // 3
    nose = bottom + int(fronts[bottom : 5 * len(fronts) // 6].argmax())
    back = samples[samples[:, 2] >= min(view.zs[nose], samples[:, 2].max()), 1].min()
    is_back = fronts < fronts[nose] - _THROAT_DEPTH * (fronts[nose] - back)
    # An open mouth falls back too, but not for as long as a neck does.
    run = len(fronts) // _NECK_RUNS
    gaps = np.convolve(~is_back, np.ones(run))[:nose]
    return min(float(view.zs[np.flatnonzero(gaps == 0).max(initial=0)]), float(np.median(samples[:, 2])))


def socket_level(view: FrontView, middle: float, eye_out: float, guess: float, span: float) -> float:
    """The hollow between brow and cheek, for a face with no eyeballs of its own."""
    beside = view.depths[:, np.abs(np.abs(view.xs - middle) - _SOCKET_OUT * eye_out) < _SOCKET_WIDTH * eye_out]
    rows = np.isfinite(beside).all(axis=1)
    if not beside.size or not rows.any():
        return guess
    profile = _Profile(view.zs[rows], beside[rows].mean(axis=1))
    return profile.find(_SOCKET, guess, span, span, -profile.bulge(_SOCKET.reach * span))


def lower_levels(
    view: FrontView, middle: float, eye_level: float, core: float, longest: float, span: float, on_jaw: Floats | None
) -> tuple[float, float, float]:
    """The chin, the mouth and the tip of the nose. Any further than `longest` below the eyes is beard or dewlap."""
    column = int(view.column(middle))
    profile = _Profile(view.zs, np.maximum(view.depths[:, max(column - 1, 0) : column + 2].max(axis=1), core))
    drop = float(np.clip(eye_level - _chin(profile, eye_level, core, longest), _LEAST_DROP * span, longest))
    lips = None if on_jaw is None else _top_of_jaw(view, column, on_jaw, eye_level - _HIGHEST_JAW * drop)
    if lips is not None:
        to_lips = eye_level - lips
        nose = profile.find(_NOSE_BY_LIPS, eye_level, to_lips, drop)
        return eye_level - float(np.clip(drop, *np.multiply(_CHIN_BY_LIPS, to_lips))), lips, nose
    nose = profile.find(_NOSE, eye_level, drop, drop)
    rest = nose - eye_level + drop
    # The mouth is a fine groove in a broad swelling.
    groove = profile.bulge(_MOUTH.reach * rest) / 2 - profile.bulge(_GROOVE * rest)
    return eye_level - drop, profile.find(_MOUTH, nose, rest, drop, groove), nose


def _chin(profile: _Profile, eye_level: float, core: float, longest: float) -> float:
    """The underside of the point that reaches furthest forward and down."""
    zs, ys = profile.zs, profile.ys
    is_ahead = ys > core + _CHIN_AHEAD * (np.interp(eye_level, zs, ys) - core)
    in_face = (zs < eye_level) & (zs > eye_level - longest) & is_ahead
    if not in_face.any():
        return eye_level
    tip = int(np.where(in_face, ys - _CHIN_SLOPE * zs, -np.inf).argmax())
    under = np.flatnonzero(ys[:tip] < ys[tip] - _CHIN_BACK * (eye_level - zs[tip]))
    return float(max(zs[under.max(initial=0)], zs[tip] - _CHIN_UNDER * (eye_level - zs[tip])))


def _top_of_jaw(view: FrontView, column: int, on_jaw: Floats, highest: float) -> float | None:
    shown = view.shown[:, column]
    follows = np.where((shown >= 0) & (view.zs < highest), on_jaw[shown] - 0.5, 0)
    if not (follows > 0).any():
        return None
    run = np.cumsum(follows)
    return float(view.zs[(run - np.minimum.accumulate(run)).argmax()] + (view.zs[1] - view.zs[0]) / 2)
