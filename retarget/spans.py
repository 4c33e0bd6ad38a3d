"""Several clips laid end to end, so that one array operation serves them all."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from rig import Clip, Pose
from rig.arrays import Bools, Floats, Ints, dot

_SAME_POSE = np.cos(np.radians(0.5) / 2)


@dataclass(frozen=True, eq=False)
class Spans:
    """Nothing here lets one clip's values reach another's."""

    lengths: Ints  # (clips,), in frames
    fps: Floats  # (clips,)
    loops: Bools  # (clips,): its last pose repeats its first

    @classmethod
    def of(cls, clips: Sequence[Clip]) -> Self:
        firsts, lasts = (np.array([clip.rotations[end] for clip in clips]) for end in (0, -1))
        loops = np.abs(dot(firsts, lasts)).min(axis=1) > _SAME_POSE
        return cls(np.array([len(clip) for clip in clips]), np.array([clip.fps for clip in clips]), loops)

    @cached_property
    def firsts(self) -> Ints:
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def lasts(self) -> Ints:
        return np.cumsum(self.lengths) - 1

    def around(self, flags: Bools) -> tuple[Ints, "Spans"]:
        """The frames of the clips that have any of these flags (frames,), and those clips alone."""
        kept = np.logical_or.reduceat(flags, self.firsts)
        return np.flatnonzero(np.repeat(kept, self.lengths)), Spans(
            self.lengths[kept], self.fps[kept], self.loops[kept]
        )

    @contextmanager
    def changing(self, pose: Pose, flags: Bools) -> Iterator[tuple[Ints, "Spans", Pose]]:
        """As `around`, with those clips' part of the pose. What is changed in the part is changed in the pose."""
        frames, spans = self.around(flags)
        if len(frames) == len(flags):
            yield frames, spans, pose
            return
        part = pose.on(frames)
        yield frames, spans, part
        breaks = (np.flatnonzero(np.diff(frames) > 1) + 1).tolist()
        for start, end in zip([0, *breaks], [*breaks, len(frames)], strict=True):
            run = slice(frames[start], frames[start] + end - start)
            pose.axes[run], pose.positions[run] = part.axes[start:end], part.positions[start:end]

    def split(self, values: Floats) -> list[Floats]:
        return np.split(values, self.firsts[1:])

    def spread(self, values: Floats) -> Floats:
        """One value a clip, repeated on each of its frames."""
        return np.repeat(values.T, self.lengths, axis=-1).T

    def lowest(self, values: Floats) -> Floats:
        """On every frame, the least of its clip's values."""
        return self.spread(np.minimum.reduceat(values, self.firsts))

    def highest(self, values: Floats) -> Floats:
        return -self.lowest(-values)

    def mean(self, vectors: Floats) -> Floats:
        """On every frame, the mean of its clip's vectors (frames, n)."""
        return self.spread(np.add.reduceat(vectors, self.firsts) / self.lengths[:, None])

    def ceiling(self, values: Floats, slope: Floats | float) -> Floats:
        """The lowest curve on or above the values that changes by at most `slope` into each frame.

        A correction that is raised to this starts early and ends late, in place of snapping.
        A clip that loops still does.
        """
        allowed = np.array(np.broadcast_to(slope, values.shape))
        allowed[self.firsts] = np.ptp(values) + 1

        def spread_out(curve: Floats) -> Floats:
            if (np.abs(curve[1:] - curve[:-1]) <= allowed[1:]).all():
                return curve.astype(float)
            climb = np.cumsum(allowed)
            forward = np.maximum.accumulate(curve + climb) - climb
            backward = np.maximum.accumulate((curve - climb)[::-1])[::-1] + climb
            raised = np.maximum(forward, backward)
            return np.where(raised > curve + 1e-9, raised, curve)  # no rounding noise where nothing changes

        curve = spread_out(values)
        firsts, lasts = self.firsts[self.loops], self.lasts[self.loops]
        if (curve[firsts] == curve[lasts]).all():
            return curve
        curve[firsts] = curve[lasts] = np.maximum(curve[firsts], curve[lasts])
        return spread_out(curve)

    def per_second(self, rate: float) -> Floats:
        """A rate, as the change that it allows in each frame."""
        return self.spread(rate / self.fps)
