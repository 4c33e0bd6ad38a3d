"""The points of a foot that can touch the ground."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from rig import Pose
from rig.arrays import FORWARD, TINY, UP, Floats, Ints, apply, unit

_GRID = np.stack(np.meshgrid(*[np.arange(-3.0, 4.0)] * 3), axis=-1).reshape(-1, 3)
_DIRECTIONS = unit(_GRID[np.abs(_GRID).max(axis=1) == 3])
_HEEL = 0.3  # behind the ankle, as a share of the way from there to the ball
_TOES = 0.4  # beyond the ball, likewise
_CHUNK = 1 << 22  # heights at a time, which bounds the memory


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

    def lowest(self, pose: Pose) -> Floats:
        """The height (frames,) of its lowest point."""
        return self.lowest_on(pose.axes[:, self.bones, 2], pose.positions[:, self.bones, 2])

    def lowest_on(self, rises: Floats, heights: Floats) -> Floats:
        """The same from its own bones alone: how much each one's axes rise (frames, bones, 3), and its height."""
        state = np.concatenate([rises, heights[..., None]], axis=-1).reshape(len(rises), -1)
        pieces = np.array_split(state, 1 + len(state) * len(self.points) // _CHUNK)
        return np.concatenate([(piece @ self._skin).min(axis=1) for piece in pieces])

    def levers(self, pose: Pose, frames: Ints, bones: Sequence[int]) -> Floats:
        """For each point (frames, points, 4): the arm by which these bones turn it about the first, and a height.

        Once they are turned so that a vector points up, the point is as high as that plus its arm along the vector.
        """
        rows, pivot = np.ix_(frames, self.bones), pose.positions[frames, bones[0], None]
        state = np.concatenate([pose.axes[rows].mT, (pose.positions[rows] - pivot)[:, :, None]], axis=2)
        state = state.reshape(len(state), -1, 3)
        turns = np.repeat([bone in bones for bone in self.bones.tolist()], 4)
        fixed = state[:, ~turns, 2] @ self._skin[~turns] + pivot[..., 2]
        return np.concatenate([self._skin[turns].T @ state[:, turns], fixed[..., None]], axis=-1, dtype=np.float32)

    @cached_property
    def _skin(self) -> Floats:
        """What each bone's three axes and its position add to each point: (4 * bones, points)."""
        local = apply(self.rest.axes.mT, self.points[:, None] - self.rest.positions)
        skin = self.weights[..., None] * np.concatenate([local, np.ones((*local.shape[:2], 1))], axis=-1)
        return np.asarray(skin.reshape(len(skin), -1).T)


def least_clearing(clearances: Floats, angles: Floats, price: Floats | float = 0.0) -> Floats:
    """From tries (frames, tries): the least angle at which a sole clears, or else comes nearest for its price."""
    best = np.maximum.accumulate(clearances, axis=1)
    worthwhile = (np.minimum(best, 0) - price).argmax(axis=1)[:, None]
    enough = np.minimum(np.take_along_axis(best, worthwhile, axis=1), 0)
    # The share of each step between two tries that is still short of enough.
    short = np.clip((enough - best[:, :-1]) / np.maximum(np.diff(best, axis=1), TINY), 0, 1)
    return np.asarray((short * np.diff(angles, axis=-1)).sum(axis=1))


def guessed_ball(ankle: Floats, leg_length: float) -> Floats:
    """Where the human's would be, for a foot with no toe bone."""
    return np.asarray(ankle + leg_length * (0.15 * FORWARD - 0.1 * UP))
