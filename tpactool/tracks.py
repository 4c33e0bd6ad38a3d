"""Keys at any times to a value on every frame, for all of a clip's tracks at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from rig.arrays import Floats, Ints, dot, unit
from tpactool.formats.master import Track


@dataclass(frozen=True, eq=False)
class JoinedTracks:
    """Several tracks, one after another."""

    counts: Ints  # (tracks,), which may be 0
    times: Floats  # (keys,)
    values: Floats  # (keys, components)

    @classmethod
    def of(cls, tracks: Sequence[Track]) -> Self:
        times = np.concatenate([np.empty(0), *(track.times for track in tracks)])
        values = np.concatenate([np.empty((0, 4)), *(track.values for track in tracks)])
        return cls(np.array([len(track.times) for track in tracks], dtype=np.intp), times, values)

    def sampled(self, frames: Ints, absent: Floats, rotations: bool) -> Floats:
        """Values (frames, tracks, components), held before the first key and after the last.

        A track with no keys has its row of `absent`. Rotations blend along the shorter arc.
        """
        result = np.repeat(absent[None], len(frames), axis=0)
        keyed = np.flatnonzero(self.counts)
        counts = self.counts[keyed]
        if not len(keyed):
            return result
        if (counts == len(frames)).all() and (self.times.reshape(len(keyed), -1) == frames).all():
            values = self.values.reshape(len(keyed), len(frames), -1).swapaxes(0, 1)
        else:
            values = self._blended(counts, frames, rotations)
        result[:, keyed] = unit(values) if rotations else values
        return result

    def _blended(self, counts: Ints, frames: Ints, rotations: bool) -> Floats:
        # With each track on its own stretch of one time line, one search serves them all.
        starts = np.arange(len(counts)) * (np.ptp(self.times) + 1)
        line = self.times + np.repeat(starts, counts)
        order = line.argsort(kind="stable")
        line, values = line[order], self.values[order]
        last = np.cumsum(counts) - 1
        wanted = np.clip(frames + starts[:, None], line[last - counts + 1, None], line[last, None])
        before = np.searchsorted(line, wanted, side="right") - 1
        after = np.minimum(before + 1, last[:, None])
        share = (wanted - line[before]) / np.maximum(line[after] - line[before], 1e-9)
        start, end = values.take(before, axis=0), values.take(after, axis=0)
        end_share = np.copysign(share, dot(start, end)) if rotations else share
        return np.asarray(start * (1 - share)[..., None] + end * end_share[..., None]).swapaxes(0, 1)
