"""Gradient descent on all the hit capsules together: skin left outside pulls, and surface far from the skin pushes.

Lengths are in units of the body's height. A capsule is seven numbers: two ends and a radius.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from physics.capsules import Capsules, sphere_directions
from physics.skin import Skin
from rig.arrays import TINY, Bools, Floats, Ints, length, smoothstep, unit
from rig.surface import sum_by

_STEPS = 160
_FIRST_STRIDE, _LAST_STRIDE = 0.008, 0.0002
_MOMENTUM, _MEMORY = 0.8, 0.95  # Adam's two rates
_THINNEST = 0.006
_SHELL_DIRECTIONS, _SHELL_TURNS = 48, 5
_RECHECK = 8  # steps between looks at all of the skin; in between, only what lies near the surface is watched

_MISS_GOAL = 0.0008  # of the skin
_MISS_LIMIT = 0.012  # when that goal would bloat the capsules
_BLOAT_LIMIT = 0.06  # of the outer surface, further from the skin than 6% of the height
_FIRST_PULL, _PULL_RANGE, _PULL_GAIN = 100.0, (5.0, 3000.0), 0.15
_OWN_PULL = 0.5
_SOFTNESS = 0.002
_REACH = 0.03  # Skin further out than this pulls less and less, so that a tail is let go.
_BASE, _HIDDEN, _STEP, _BUMP, _FAR = 0.08, 0.02, 1.0, 1.0, 1.0


@dataclass(frozen=True, eq=False)
class _Watched:
    """The points of the skin that are outside the capsules, or soon may be."""

    points: Floats  # (n, 3)
    penalties: Floats  # (capsules, n), added to the gap: large where that capsule may not hold that point
    share: float  # of the skin, for each point

    @classmethod
    def of(cls, capsules: Capsules, points: Floats, penalties: Floats, depth: float) -> Self:
        chosen = np.flatnonzero((capsules.gaps(points) + penalties).min(axis=0) > -depth)
        return cls(points[chosen], penalties.take(chosen, axis=1), 1 / len(points))


@dataclass(frozen=True, eq=False)
class _Owned:
    """A few points of each capsule's own skin. They keep it on its bone, so that hit zones stay true."""

    capsules: Ints
    points: Floats
    shares: Floats

    @classmethod
    def of(cls, skin: Skin, members: Sequence[Ints]) -> Self:
        few = [own[:: len(own) // 100 + 1] for own in members]
        counts = np.array([len(own) for own in few])
        shares = np.array([len(own) for own in members]) / counts / len(skin.points)
        return cls(np.repeat(np.arange(len(few)), counts), skin.points[np.concatenate(few)], np.repeat(shares, counts))


def tighten(start: Capsules, skin: Skin, members: Sequence[Ints], may_hold: Bools) -> Capsules:
    """Capsules that hold nearly all of the skin and lie close to it.

    `members` lists each capsule's own points, and `may_hold` (capsules, points) those that it may also answer for.
    """
    values = np.column_stack([start.ends.reshape(-1, 6), start.radii])
    penalties = (~may_hold).astype(np.float32)
    owned = _Owned.of(skin, members)
    directions = sphere_directions(_SHELL_DIRECTIONS * _SHELL_TURNS)
    mean, square = np.zeros_like(values), np.zeros((len(values), 1))
    pull = _FIRST_PULL
    for step in range(_STEPS):
        progress = step / (_STEPS - 1)
        stride = _FIRST_STRIDE * (_LAST_STRIDE / _FIRST_STRIDE) ** progress**1.5
        capsules = _unpack(values)
        if step % _RECHECK == 0:
            some = slice(step // _RECHECK % 4, None, 4) if progress < 0.5 else slice(None)
            watched = _Watched.of(capsules, skin.points[some], penalties[:, some], 4 * stride + _SOFTNESS)
        outward, missed = _pull_of_skin(capsules, watched, max(_SOFTNESS, stride))
        inward, bloat = _push_on_surface(capsules, skin, directions[step % _SHELL_TURNS :: _SHELL_TURNS])
        own = _pull(capsules, owned.capsules, owned.points, owned.shares, 0.005)
        gradient = inward - pull * outward - _OWN_PULL * own
        pull = _steered(pull, missed, bloat)

        mean += (1 - _MOMENTUM) * (gradient - mean)
        square += (1 - _MEMORY) * ((gradient**2).mean(axis=1, keepdims=True) - square)
        values -= stride * mean / (np.sqrt(square / (1 - _MEMORY ** (step + 1))) + TINY)
        values[:, 6] = np.maximum(values[:, 6], _THINNEST)
    return _unpack(values)


def _unpack(values: Floats) -> Capsules:
    return Capsules(values[:, :6].reshape(-1, 2, 3), values[:, 6])


def _steered(pull: float, missed: float, bloat: float) -> float:
    """The skin pulls harder until the goal is met, unless that bloats the capsules."""
    error = np.log((missed + 1e-4) / (_MISS_GOAL + 1e-4))
    if missed < _MISS_LIMIT:
        error = min(error, 30 * (_BLOAT_LIMIT - bloat))
    return float(np.clip(pull * np.exp(_PULL_GAIN * np.clip(error, -1, 1)), *_PULL_RANGE))


def _pull_of_skin(capsules: Capsules, watched: _Watched, softness: float) -> tuple[Floats, float]:
    """The pull of each loose point on the capsule nearest to it, and the share of the skin that is outside."""
    table = capsules.gaps(watched.points) + watched.penalties
    gaps = table.min(axis=0)
    loose = np.flatnonzero(gaps > -softness)
    nearest = table.take(loose, axis=1).argmin(axis=0)
    pull = _pull(capsules, nearest, watched.points[loose], watched.share, softness)
    return pull, np.count_nonzero(gaps > 0) * watched.share


def _pull(capsules: Capsules, pulled: Ints, points: Floats, shares: Floats | float, softness: float) -> Floats:
    along, outward = capsules.from_axis(pulled, points)
    gaps = length(outward) - capsules.radii[pulled]
    forces = shares * smoothstep(-softness, softness, gaps) / (1 + (np.maximum(gaps, 0) / _REACH) ** 2)
    return _on_values(len(capsules), pulled, along, unit(outward), forces)


def _push_on_surface(capsules: Capsules, skin: Skin, directions: Floats) -> tuple[Floats, float]:
    """A pressure on the outer surface that rises with its distance from the skin, and the share that is far out."""
    shell = capsules.shell(directions)
    outer = smoothstep(-_SOFTNESS, _SOFTNESS, capsules.clearance(shell)).ravel()
    distances = length(skin.field.offsets(shell.points.reshape(-1, 3)))
    areas = shell.areas.ravel() * skin.height**2 / skin.area
    past_3, past_6 = smoothstep(0.018, 0.036, distances), smoothstep(0.045, 0.07, distances)
    pressure = _BASE + past_3 * (_STEP + 4 * _BUMP * (1 - past_3)) + _FAR * past_6 * (5 - 4 * past_6)
    pushed = np.repeat(np.arange(len(capsules)), shell.areas.shape[1])
    forces = areas * (outer * pressure + _HIDDEN)
    push = _on_values(len(capsules), pushed, shell.along.ravel(), shell.normals.reshape(-1, 3), forces)
    return push, float(np.average(distances > 0.06, weights=areas * outer + TINY))


def _on_values(count: int, capsules: Ints, along: Floats, normals: Floats, forces: Floats) -> Floats:
    """Outward forces at points of the capsules' surfaces, as forces on each capsule's seven numbers."""
    vectors = normals * forces[:, None]
    on_second = vectors * along[:, None]
    return sum_by(capsules, np.column_stack([vectors - on_second, on_second, forces]), count)
