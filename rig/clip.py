"""Skeletal animation."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rig.arrays import Floats
from rig.skeleton import Pose, Skeleton

GAME_FPS = 30.0


@dataclass(frozen=True, eq=False)
class Clip:
    """A key for every bone on every frame, both ends included. Keys replace the rest values."""

    name: str
    rotations: Floats  # (frames, bones, 4), in the parent's frame
    origins: Floats  # (frames, bones, 3), in the parent's frame
    fps: float = GAME_FPS
    scaled_bones: tuple[str, ...] = ()  # the file also scales these, which a clip does not hold

    @classmethod
    def from_root_motion(cls, name: str, skeleton: Skeleton, rotations: Floats, root_offsets: Floats) -> Self:
        """A clip as the game plays one: only bone 0 travels, by offsets (frames, 3) from its rest origin."""
        origins = np.repeat(skeleton.origins[None], len(rotations), axis=0)
        origins[:, 0] += root_offsets
        return cls(name, rotations, origins)

    def __len__(self) -> int:
        return len(self.rotations)

    @property
    def seconds(self) -> float:
        return (len(self) - 1) / self.fps

    def poses(self, skeleton: Skeleton) -> Pose:
        return skeleton.pose(self.rotations, self.origins)
