"""Read the heights of a face's features off its profiles. A flat profile gives the usual proportions."""

from dataclasses import dataclass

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


@dataclass(frozen=True, eq=False)
class _Profile:
    zs: Floats
    ys: Floats

    def bulge(self, reach: float) -> Floats:
        """How far each level stands before the two that are `reach` above and below it."""
        below, above = (np.interp(self.zs + step, self.zs, self.ys) for step in (-reach, reach))
        return np.asarray(self.ys - (below + above) / 2)

    def best(self, scores: Floats, usual: float, leeway: float, cost: float) -> float:
        """The level that scores best within `leeway` of the usual one. Straying that far has this cost."""
        strayed = ((self.zs - usual) / leeway) ** 2
        scores = np.where(strayed < 1, scores - cost * strayed, -np.inf)
        return float(self.zs[scores.argmax()]) if np.isfinite(scores.max()) else usual


def throat_level(view: FrontView, samples: Floats) -> float:
    """Where the profile first falls well back below the nose. Any chest further down is no part of the face."""
    first, last = view.column(np.quantile(samples[:, 0], [0.45, 0.55]))
    fronts = view.depths[:, first : last + 1].max(axis=1, initial=samples[:, 1].min())
    bottom = len(fronts) // 3
    nose = bottom + int(fronts[bottom : 5 * len(fronts) // 6].argmax())
    back = samples[samples[:, 2] >= min(view.zs[nose], samples[:, 2].max()), 1].min()
    is_back = fronts < fronts[nose] - 0.35 * (fronts[nose] - back)
    # An open mouth falls back too, but not for as long as a neck does.
    run = len(fronts) // 12
    gaps = np.convolve(~is_back, np.ones(run))[:nose]
    return min(float(view.zs[np.flatnonzero(gaps == 0).max(initial=0)]), float(np.median(samples[:, 2])))


def socket_level(view: FrontView, middle: float, eye_out: float, guess: float, span: float) -> float:
    """The hollow between brow and cheek, for a face with no eyeballs of its own."""
    beside = view.depths[:, np.abs(np.abs(view.xs - middle) - 0.8 * eye_out) < 0.3 * eye_out]
    rows = np.isfinite(beside).all(axis=1)
    if not beside.size or not rows.any():
        return guess
    profile = _Profile(view.zs[rows], beside[rows].mean(axis=1))
    return profile.best(-profile.bulge(0.17 * span), guess, 0.35 * span, 0.03 * span)


def lower_levels(
    view: FrontView, middle: float, eye_level: float, core: float, longest: float, span: float, on_jaw: Floats | None
) -> tuple[float, float, float]:
    """The chin, the mouth and the tip of the nose. Any further than `longest` below the eyes is beard or dewlap."""
    column = int(view.column(middle))
    profile = _Profile(view.zs, np.maximum(view.depths[:, max(column - 1, 0) : column + 2].max(axis=1), core))
    drop = float(np.clip(eye_level - _chin(profile, eye_level, core, longest), 0.3 * span, longest))
    lips = None if on_jaw is None else _top_of_jaw(view, column, on_jaw, eye_level - 0.15 * drop)
    if lips is not None:
        to_lips = eye_level - lips
        nose = profile.best(profile.bulge(0.25 * to_lips), eye_level - 0.52 * to_lips, 0.2 * to_lips, 0.01 * drop)
        return eye_level - float(np.clip(drop, 1.25 * to_lips, 2 * to_lips)), lips, nose
    nose = profile.best(profile.bulge(0.15 * drop), eye_level - 0.35 * drop, 0.18 * drop, 0.02 * drop)
    rest = nose - eye_level + drop
    # The mouth is a fine groove in a broad swelling.
    groove = 0.5 * profile.bulge(0.22 * rest) - profile.bulge(0.06 * rest)
    return eye_level - drop, profile.best(groove, nose - 0.42 * rest, 0.16 * rest, 0.01 * drop), nose


def _chin(profile: _Profile, eye_level: float, core: float, longest: float) -> float:
    """The underside of the point that reaches furthest forward and down."""
    zs, ys = profile.zs, profile.ys
    in_face = (zs < eye_level) & (zs > eye_level - longest) & (ys > core + 0.4 * (np.interp(eye_level, zs, ys) - core))
    if not in_face.any():
        return eye_level
    tip = int(np.where(in_face, ys - 0.7 * zs, -np.inf).argmax())
    under = np.flatnonzero(ys[:tip] < ys[tip] - 0.15 * (eye_level - zs[tip]))
    return float(max(zs[under.max(initial=0)], zs[tip] - 0.1 * (eye_level - zs[tip])))


def _top_of_jaw(view: FrontView, column: int, on_jaw: Floats, highest: float) -> float | None:
    shown = view.shown[:, column]
    follows = np.where((shown >= 0) & (view.zs < highest), on_jaw[shown] - 0.5, 0)
    if not (follows > 0).any():
        return None
    run = np.cumsum(follows)
    return float(view.zs[(run - np.minimum.accumulate(run)).argmax()] + (view.zs[1] - view.zs[0]) / 2)
