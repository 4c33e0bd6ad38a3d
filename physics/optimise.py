"""Gradient descent on all the hit capsules together: skin left outside pulls, and surface far from the skin pushes.

It steers to the published targets: `Balance` aims at 98% of the skin held and 90% of the surface near it, at the
distances that `Coverage` reports. So those scores show that it arrived, and are no independent test of the fit.

Lengths are in units of the body's height. A capsule is seven numbers: two ends and a radius.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from physics.capsules import Capsules, sphere_directions
from physics.coverage import FAIRLY_NEAR, NEAR
from physics.regions import Regions, thinned
from physics.skin import SkinSamples
from rig.arrays import TINY, Bools, Floats, Ints, length, smoothstep, unit
from rig.geometry import sum_by

# Both goals are set just inside the published targets.
# The share of the skin that may stay outside rises with the share of the surface that is loose.
_MISS_GOALS = (0.06, 0.12), (0.0003, 0.0008)
# The share of the surface that may be bloated rises a little if that may yet keep 98% of the skin inside.
_BLOAT_LIMITS = (0.008, 0.016, 0.02, 0.03), (0.074, 0.082, 0.082, 0.062)
_CORE_MISS_LIMIT = 0.008  # Ears and tails may be given up for a tight fit, but never the body itself.
_FIRST_PULL, _WEAKEST_PULL, _STRONGEST_PULL = 100.0, 20.0, 3000.0
_LEAST_ON_CORE, _LEAST_ON_REST = 2.0, 0.05  # the pull that is left to a region when it is held back
_GAIN, _CEILING_GAIN = 0.15, 0.3  # how far a logarithm moves in a step
_FULL_EXCESS = 0.025  # Bloat this far from its limit moves the ceilings at full speed.
_FULL_BLAME = 0.04  # A bone whose skin causes this much bloat takes all of that move.
_STEPS = 160
_FIRST_STRIDE, _LAST_STRIDE = 0.008, 0.0002
_MOMENTUM, _MEMORY = 0.8, 0.95  # Adam's two rates
_RECHECK = 8  # steps between looks at all of the skin; in between, only what lies near the surface is watched
_SHELL_DIRECTIONS, _SHELL_TURNS = 48, 5  # so many sets of directions take turns
_THINNEST = 0.006

_SOFTNESS, _SOFT_STRIDES = 0.002, 3  # A force fades in over this depth. One that came within a stride would ring.
_REACH = 0.03  # Skin further out than this pulls less and less, so that a tail is let go.
_OWN_PULL, _OWN_SOFTNESS = 1.0, 0.005
_HEAD_PULL = 0.2  # of the skin's pull, as it matters most that a blow to the head counts as one

# Pressure on the outer surface by its distance from the skin. It peaks where a point would pass the reported 3% and 6%.
_PRESSURES = (0.019, 0.029, 0.036, 0.046, 0.06, 0.07), (0.08, 1.7, 1.1, 1.1, 2.7, 2.1)
_HIDDEN_PRESSURE = 0.02  # inside other capsules too, since motion brings that surface out


@dataclass(frozen=True, eq=False)
class Slack:
    """How far the capsules' outer surface is from the skin, in shares of that surface."""

    loose: float  # beyond 3% of the body's height
    bloated: Floats  # (regions,), beyond 6%, by the region that is nearest


@dataclass(frozen=True, eq=False)
class Balance:
    """The pull rises until all but a sliver of the skin is held. A region that bloats the capsules is held back."""

    pull: float
    ceilings: Floats  # (regions,), the most that each may pull
    pulls: Floats  # (regions,), as they act

    @classmethod
    def first(cls, heads: Bools) -> Self:
        """Hair and ears hardly pull at first, so that the head's capsule grows from the skull outwards."""
        ceilings = np.where([*np.zeros_like(heads), *heads], 1.0, _FIRST_PULL)
        return cls(_FIRST_PULL, ceilings, ceilings)

    def steered(self, missed: Floats, slack: Slack) -> "Balance":
        """`missed` (regions,) is the share of the whole skin that lies outside."""
        goal = np.interp(slack.loose, *_MISS_GOALS)
        shortfall = np.log((missed @ (self.pulls / self.pull) ** 2 + 1e-4) / (goal + 1e-4))
        pull = float(np.clip(self.pull * np.exp(_GAIN * np.clip(shortfall, -1, 1)), _WEAKEST_PULL, _STRONGEST_PULL))

        excess = float(np.clip((slack.bloated.sum() - np.interp(missed.sum(), *_BLOAT_LIMITS)) / _FULL_EXCESS, -0.5, 2))
        by_capsule = slack.bloated.reshape(2, -1).sum(axis=0)
        blame = np.tile(np.minimum(by_capsule / _FULL_BLAME, 1), 2)
        change = (1 - blame) ** 4 * 0.5 - excess * blame  # The blameless recover, whatever the others do.
        cores = slice(len(by_capsule))
        change[cores] = np.maximum(change[cores], np.clip(4 * (missed[cores].sum() / _CORE_MISS_LIMIT - 1), -2, 1))
        least = np.repeat([_LEAST_ON_CORE, _LEAST_ON_REST], len(by_capsule))
        ceilings = np.clip(self.ceilings * np.exp(_CEILING_GAIN * change), least, pull)
        # The change also acts at once. Through the ceilings alone it would come late, and overshoot.
        return Balance(pull, ceilings, np.clip(ceilings * np.exp(change), least, pull))


@dataclass(frozen=True, eq=False)
class _Watched:
    """The points of the skin that are outside the capsules, or soon may be."""

    points: Floats  # (n, 3)
    regions: Ints  # (n,)
    penalties: Floats  # (capsules, n), added to the gap: large where that capsule may not hold that point
    share: float  # of the skin, for each point

    @classmethod
    def of(cls, capsules: Capsules, points: Floats, regions: Ints, penalties: Floats, depth: float) -> Self:
        chosen = np.flatnonzero((capsules.gaps(points) + penalties).min(axis=0) > -depth)
        return cls(points[chosen], regions[chosen], penalties.take(chosen, axis=1), 1 / len(points))


@dataclass(frozen=True, eq=False)
class _Owned:
    """A few points of each capsule's own skin. They keep it on its bone, so that hit zones stay true."""

    capsules: Ints
    points: Floats
    shares: Floats

    @classmethod
    def of(cls, skin: SkinSamples, regions: Regions) -> Self:
        few = [thinned(own, 64) for own in regions.cores]
        counts = np.array([len(own) for own in few])
        shares = np.array([len(own) for own in regions.cores]) / counts / len(skin.points)
        return cls(np.repeat(np.arange(len(few)), counts), skin.points[np.concatenate(few)], np.repeat(shares, counts))


def tighten(start: Capsules, skin: SkinSamples, regions: Regions) -> Capsules:
    """Capsules that hold nearly all of the skin and lie close to it."""
    values = np.column_stack([start.ends.reshape(-1, 6), start.radii])
    penalties = (~regions.may_hold).astype(np.float32).take(regions.of_points, axis=1)
    owned = _Owned.of(skin, regions)
    directions = sphere_directions(_SHELL_DIRECTIONS * _SHELL_TURNS)
    mean, square = np.zeros_like(values), np.zeros((len(values), 1))
    balance = Balance.first(regions.heads)
    for step in range(_STEPS):
        progress = step / (_STEPS - 1)
        stride = _FIRST_STRIDE * (_LAST_STRIDE / _FIRST_STRIDE) ** progress**1.5
        capsules = _unpack(values)
        if step % _RECHECK == 0:
            some = slice(step // _RECHECK % 4, None, 4) if progress < 0.5 else slice(None)
            depth = 2 * _SOFT_STRIDES * stride + _SOFTNESS
            watched = _Watched.of(capsules, skin.points[some], regions.of_points[some], penalties[:, some], depth)
        outward, missed = _pull_of_skin(capsules, watched, balance.pulls, max(_SOFTNESS, _SOFT_STRIDES * stride))
        inward, slack = _push_on_surface(capsules, skin, regions, directions[step % _SHELL_TURNS :: _SHELL_TURNS])
        own_pulls = np.where(regions.heads, _HEAD_PULL * balance.pulls[: len(start)], _OWN_PULL)
        own = _pull(capsules, owned.capsules, owned.points, owned.shares * own_pulls[owned.capsules], _OWN_SOFTNESS)
        gradient = inward - outward - own
        balance = balance.steered(missed, slack)

        mean += (1 - _MOMENTUM) * (gradient - mean)
        square += (1 - _MEMORY) * ((gradient**2).mean(axis=1, keepdims=True) - square)
        values -= stride * mean / (np.sqrt(square / (1 - _MEMORY ** (step + 1))) + TINY)
        values[:, 6] = np.maximum(values[:, 6], _THINNEST)
    return _unpack(values)


def _unpack(values: Floats) -> Capsules:
    return Capsules(values[:, :6].reshape(-1, 2, 3), values[:, 6])


def _pull_of_skin(capsules: Capsules, watched: _Watched, pulls: Floats, softness: float) -> tuple[Floats, Floats]:
    """The pull of each loose point on the capsule nearest to it, and the share of the skin outside, by region."""
    table = capsules.gaps(watched.points) + watched.penalties
    gaps = table.min(axis=0)
    loose = np.flatnonzero(gaps > -softness)
    nearest = table.take(loose, axis=1).argmin(axis=0)
    pull = _pull(capsules, nearest, watched.points[loose], watched.share * pulls[watched.regions[loose]], softness)
    return pull, np.bincount(watched.regions[gaps > 0], minlength=len(pulls)) * watched.share


def _pull(capsules: Capsules, pulled: Ints, points: Floats, shares: Floats | float, softness: float) -> Floats:
    along, outward = capsules.from_axis(pulled, points)
    gaps = length(outward) - capsules.radii[pulled]
    forces = shares * smoothstep(-softness, softness, gaps) / (1 + (np.maximum(gaps, 0) / _REACH) ** 2)
    return _on_values(len(capsules), pulled, along, unit(outward), forces)


def _push_on_surface(
    capsules: Capsules, skin: SkinSamples, regions: Regions, directions: Floats
) -> tuple[Floats, Slack]:
    """A pressure on the outer surface that rises with its distance from the skin, and how slack that surface is."""
    shell = capsules.shell(directions)
    outer = smoothstep(-_SOFTNESS, _SOFTNESS, capsules.clearance(shell)).ravel()
    points = shell.points.reshape(-1, 3)
    near = skin.field.near(points)
    # Surface deep inside the body is far from the skin too, but shrinking would only take it further.
    distances = length(points - skin.points.take(near, axis=0)) * ~skin.depths.holds(points)
    areas = shell.areas.ravel() * skin.height**2 / skin.area
    pushed = np.repeat(np.arange(len(capsules)), shell.areas.shape[1])
    forces = areas * (outer * np.interp(distances, *_PRESSURES) + _HIDDEN_PRESSURE)
    push = _on_values(len(capsules), pushed, shell.along.ravel(), shell.normals.reshape(-1, 3), forces)
    shares = areas * outer / (areas @ outer)
    bloated = np.bincount(regions.of_points[near], shares * (distances > FAIRLY_NEAR), 2 * len(capsules)).astype(float)
    return push, Slack(float(shares @ (distances > NEAR)), bloated)


def _on_values(count: int, capsules: Ints, along: Floats, normals: Floats, forces: Floats) -> Floats:
    """Outward forces at points of the capsules' surfaces, as forces on each capsule's seven numbers."""
    vectors = normals * forces[:, None]
    on_second = vectors * along[:, None]
    return sum_by(capsules, np.column_stack([vectors - on_second, on_second, forces]), count)
