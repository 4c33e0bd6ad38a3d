"""How hard the skin pulls on the capsules. No one weight suits all bodies, so it is steered during the fit."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rig.arrays import Bools, Floats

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
