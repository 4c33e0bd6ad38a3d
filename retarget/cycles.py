"""How clips are played, for the motion that is added to them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from retarget.spans import Spans
from rig import Clip
from rig.arrays import Bools, Floats, Ints, gathered

_SHORT = 28  # frames; in a shorter clip, what lags does so by less


@dataclass(frozen=True)
class Cycle:
    """How a clip is played."""

    loops: bool = False
    stride: float = 0.0  # metres a cycle, for a gait; negative when it goes backward


@dataclass(frozen=True, eq=False)
class Frames:
    """For each frame of some clips that are laid end to end."""

    spans: Spans
    first: Ints
    steps: Ints  # from its clip's first frame to its last
    loops: Bools
    strides: Floats

    @classmethod
    def of(cls, clips: Sequence[Clip], cycles: Sequence[Cycle]) -> Self:
        spans = Spans.of(clips)
        spans = Spans(spans.lengths, spans.fps, spans.loops | [cycle.loops for cycle in cycles])
        columns = spans.firsts, spans.lengths - 1, spans.loops, [cycle.stride for cycle in cycles]
        return cls(spans, *(np.repeat(column, spans.lengths) for column in columns))

    @cached_property
    def numbers(self) -> Floats:
        return np.arange(len(self.first), dtype=float) - self.first

    @cached_property
    def progress(self) -> Floats:
        return np.asarray(self.numbers / np.maximum(self.steps, 1))

    @cached_property
    def _lags(self) -> tuple[Floats, Floats]:
        """The share of a lag that counts, and the most: a clip that is no loop catches up by its end."""
        most = np.where(self.loops, np.inf, np.minimum(self.numbers, (self.steps - self.numbers) / 2))
        return np.minimum(self.steps / _SHORT, 1), most

    def earlier(self, values: Floats, frames: float) -> Floats:
        """The values (frames, n) of that many frames before. A loop goes round."""
        share, most = self._lags
        places = self.numbers - np.minimum(frames * share, most)
        places += self.first + (places < 0) * self.steps
        low = places.astype(np.intp)
        before, after = gathered(values, low), gathered(values, np.minimum(low + 1, len(low) - 1))
        return np.asarray(before + (places - low).astype(values.dtype)[:, None] * (after - before))

    def gaps(self, values: Floats) -> Floats:
        """What brings each loop's end to its start (frames, n), spread over its frames."""
        ends = values[self.spans.firsts] - values[self.spans.lasts]
        return np.asarray((self.progress * self.loops)[:, None] * self.spans.spread(ends))

    def smoothed(self, values: Floats, rounds: int) -> Floats:
        """The values (frames, n), each blended with its neighbours'. A loop that was closed stays so."""
        firsts, lasts, loops = self.spans.firsts, self.spans.lasts, self.spans.loops
        second, last_but_one = np.minimum(firsts + 1, lasts), np.maximum(lasts - 1, firsts)
        for _ in range(rounds):
            sums = values.copy("K")
            sums[1:-1] += values[:-2] + values[2:]
            sums[firsts] = values[firsts] + values[second] + values[np.where(loops, last_but_one, firsts)]
            sums[lasts] = values[lasts] + values[last_but_one] + values[np.where(loops, second, lasts)]
            values = sums / 3
        return values
