"""The points of a foot that can touch the ground."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from rig import Pose
from rig.arrays import FORWARD, TINY, UP, Floats, Ints, apply, gathered, unit

_GRID = np.stack(np.meshgrid(*[np.arange(-3.0, 4.0)] * 3), axis=-1).reshape(-1, 3)
_DIRECTIONS = unit(_GRID[np.abs(_GRID).max(axis=1) == 3])
_HEEL = 0.3  # behind the ankle, as a share of the way from there to the ball
_TOES = 0.4  # beyond the ball, likewise
_CHUNK = 1 << 16  # heights at a time, which stay in the processor's cache


class Tilt(NamedTuple):
    """Some ways to turn bones about the first one's joint."""

    bones: Sequence[int]
    ups: Floats  # (3, tries, frames or 1): the vector that each turn brings to point straight up

    @classmethod
    def toward(cls, bones: Sequence[int], headings: Floats, angles: Floats) -> Self:
        """Turns by angles (tries, frames) that raise what points along the level unit headings (frames, 3)."""
        angles = angles.astype(np.float32)
        (x, y), sines = headings.T[:2].astype(np.float32), np.sin(angles)
        return cls(bones, np.array(np.broadcast_arrays(sines * x, sines * y, np.cos(angles))))


@dataclass(frozen=True, eq=False)
class Sole:
    """Points (n, 3) at rest, with their weights (n, bones)."""

    points: Floats
    bones: Ints
    weights: Floats
    rest: Pose  # of `bones`

    @classmethod
    def of(cls, points: Floats, table: Floats, rest: Pose) -> Self:
        """From a table of weights with a column for every bone."""
        bones = np.flatnonzero(table.any(axis=0))
        return cls(points, bones, table[:, bones] / table.sum(axis=1, keepdims=True), rest[bones])

    @classmethod
    def bare(cls, ankle: Floats, ball: Floats, level: float, foot: int, toe: int, rest: Pose) -> Self:
        """A heel, a ball and a toe tip, for a skeleton with no skin."""
        along = np.array([-_HEEL, 1, 1 + _TOES])[:, None]
        points = (ankle + along * (ball - ankle)) * (1 - UP) + level * UP
        return cls.of(points, np.eye(len(rest.positions))[[foot, foot, toe]], rest)

    @cached_property
    def outline(self) -> "Sole":
        """Only the points that stick out: a few dozen stand for thousands."""
        # Points that follow other bones part company in a pose, so each mix of bones has its own outline.
        mixes = np.rint(2 * self.weights + 0.49 * (self.weights > 0)) @ 3.0 ** np.arange(len(self.bones))
        groups = (np.flatnonzero(mixes == mix) for mix in set(mixes.tolist()))
        kept = np.zeros(len(self.points), dtype=bool)
        for group in groups:
            centred = self.points[group] - self.points[group].mean(axis=0)
            kept[group[(centred / (np.ptp(centred, axis=0) + 1e-9) @ _DIRECTIONS.T).argmax(axis=0)]] = True
        return Sole(self.points[kept], self.bones, self.weights[kept], self.rest)

    @property
    def level(self) -> float:
        """How high its lowest point is at rest."""
        return float(self.points[:, 2].min())

    def lowest(self, pose: Pose, frames: Ints | None = None) -> Floats:
        """The height (frames,) of its lowest point."""
        state = np.empty((len(self.bones), 4, len(pose.axes)), np.float32)
        for rises, bone in zip(state, self.bones.tolist(), strict=True):
            rises[:3], rises[3] = pose.axes[:, bone, 2].T, pose.positions[:, bone, 2]
        return self._lowest(state if frames is None else state.take(frames, axis=-1))

    def lowest_tilted(self, pose: Pose, frames: Ints, *tilts: Tilt) -> Floats:
        """The same (tries, frames) for each try. A later tilt's bones are among the one's before, and turn its way."""
        state = np.empty((len(self.bones), 4, tilts[0].ups.shape[1], len(frames)), np.float32)

        def place(bone: int) -> Floats:
            return np.asarray(gathered(pose.positions[:, bone], frames).T)

        def height(bone: int, among: Sequence[Tilt]) -> Floats:
            if not among:
                return np.asarray(place(bone)[2], np.float32)
            pivot = among[-1].bones[0]
            arm = (place(bone) - place(pivot)).astype(np.float32)
            return np.asarray(height(pivot, among[:-1]) + np.einsum("xtf,xf->tf", among[-1].ups, arm))

        for rises, bone in zip(state, self.bones.tolist(), strict=True):
            among = [tilt for tilt in tilts if bone in tilt.bones]
            axes = gathered(pose.axes[:, bone], frames).T.astype(np.float32)
            rises[:3] = np.einsum("xtf,axf->atf", among[-1].ups, axes) if among else axes[:, 2, None]
            rises[3] = height(bone, among)
        return self._lowest(state).reshape(state.shape[2:])

    def _lowest(self, state: Floats) -> Floats:
        """From (bones, 4, ...): how much each bone's three axes rise, and its height."""
        state, step = state.reshape(4 * len(self.bones), -1), max(_CHUNK // len(self.points), 64)
        lowest = np.empty(state.shape[1])
        for start in range(0, len(lowest), step):
            lowest[start : start + step] = (self._skin @ state[:, start : start + step]).min(axis=0)
        return lowest

    @cached_property
    def _skin(self) -> Floats:
        """What each bone's three axes and its position add to each point: (points, 4 * bones)."""
        local = apply(self.rest.axes.mT, self.points[:, None] - self.rest.positions)
        skin = self.weights[..., None] * np.concatenate([local, np.ones((*local.shape[:2], 1))], axis=-1)
        return np.asarray(skin.reshape(len(skin), -1), np.float32)


def least_clearing(clearances: Floats, angles: Floats, prices: Floats | None = None) -> Floats:
    """From tries (tries, frames): the least angle at which a sole clears, or else comes nearest for its price."""
    best = clearances.copy()
    for place in range(1, len(best)):
        np.maximum(best[place - 1], best[place], out=best[place])
    worthwhile = len(best) - 1 if prices is None else (np.minimum(best, 0) - prices).argmax(axis=0)
    enough = np.minimum(best[worthwhile, np.arange(best.shape[1])], 0)
    # The share of each step between two tries that is still short of enough.
    short = np.clip((enough - best[:-1]) / np.maximum(np.diff(best, axis=0), TINY), 0, 1)
    return np.asarray((short * np.diff(angles, axis=0)).sum(axis=0))


def guessed_ball(ankle: Floats, leg_length: float) -> Floats:
    """Where the human's would be, for a foot with no toe bone."""
    return np.asarray(ankle + leg_length * (0.15 * FORWARD - 0.1 * UP))
