"""How hard the skin pulls on the capsules. No one weight suits all bodies, so it is steered during the fit."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rig.arrays import Bools, Floats

# The share of the skin that may stay outside rises with the share of the surface that is loose.
_MISS_GOALS = (0.06, 0.12), (0.0003, 0.0008)
# The share of the surface that may be bloated rises a little when much of the skin is outside.
_BLOAT_LIMITS = (0.008, 0.016), (0.074, 0.085)
_FIRST_PULL, _WEAKEST_PULL, _STRONGEST_PULL = 100.0, 20.0, 3000.0
_LEAST_ON_CORE, _LEAST_ON_REST = 2.0, 0.05
_GAIN, _CEILING_GAIN, _DAMPING = 0.15, 0.3, 1.0
_SHARPNESS, _MUCH_BLOAT = 40, 0.04


@dataclass(frozen=True, eq=False)
class Slack:
    """How far the capsules' outer surface is from the skin, in shares of that surface."""

    loose: float  # beyond 3% of the body's height
    bloated: Floats  # (regions,), beyond 6%, by the region that is nearest


@dataclass(frozen=True, eq=False)
class Balance:
    """The pull rises until all but a sliver of the skin is held. A region that bloats the capsules is held back."""

    pull: float
    ceilings: Floats  # (regions,)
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

        excess = float(np.clip(_SHARPNESS * (slack.bloated.sum() - np.interp(missed.sum(), *_BLOAT_LIMITS)), -1, 2))
        by_capsule = slack.bloated.reshape(2, -1).sum(axis=0)
        blame = np.tile(np.minimum(by_capsule / _MUCH_BLOAT, 1), 2)
        change = (1 - blame) ** 4 * 0.5 - excess * blame
        least = np.repeat([_LEAST_ON_CORE, _LEAST_ON_REST], len(by_capsule))
        ceilings = np.clip(self.ceilings * np.exp(_CEILING_GAIN * change), least, pull)
        return Balance(pull, ceilings, np.clip(ceilings * np.exp(-_DAMPING * excess * blame), least, pull))
