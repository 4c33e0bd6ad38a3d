"""A skeleton being posed, on all of a clip's frames at once."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from blobber.contract import CLIP_FRAMES
from blobber.motion.keys import CLIPS, channel
from rig import Clip, Pose, Skeleton
from rig.arrays import Floats
from rig.rotations import about, continuous, multiply, to_quaternion


@dataclass(frozen=True, eq=False)
class Puppet:
    """The kit's bones have the model's own axes at rest, so a turn about X is a turn about the body's right."""

    name: str
    skeleton: Skeleton
    rotations: Floats  # (frames, bones, 4)
    offsets: Floats  # (frames, 3), of the root

    @classmethod
    def at_rest(cls, name: str, skeleton: Skeleton) -> Self:
        keys = CLIP_FRAMES[name] + 1
        return cls(name, skeleton, np.repeat(skeleton.rotations[None], keys, axis=0), np.zeros((keys, 3)))

    @property
    def times(self) -> Floats:
        return np.linspace(0, 1, len(self.offsets))

    def __getitem__(self, name: str) -> Floats:
        """A channel of the clip's key poses, on every frame."""
        return channel(CLIPS[self.name], name, self.times)

    def turn(self, bone: str, axis: Floats, degrees: Floats | float) -> None:
        """Turn a bone further, about an axis of its parent. A bone that the body lacks is passed over."""
        if bone in self.skeleton.names:
            keys = self.rotations[:, self.skeleton.index(bone)]
            keys[:] = multiply(about(axis, np.radians(degrees)), keys)

    def turn_side(self, bone: str, side: str, axis: Floats, degrees: Floats | float) -> None:
        """Turn the bone of one side, with the axis given for the right."""
        self.turn(f"{bone}_{side}", axis if side == "r" else axis * [1, -1, -1], degrees)

    def orient(self, bone: str, axes: Floats) -> None:
        """Give a bone these axes (frames, 3, 3) in the model's space."""
        if bone in self.skeleton.names:
            number = self.skeleton.index(bone)
            self.rotations[:, number] = to_quaternion(self.pose.axes[:, self.skeleton.parents[number]].mT @ axes)

    @property
    def pose(self) -> Pose:
        return self.clip.poses(self.skeleton)

    @property
    def clip(self) -> Clip:
        return Clip.from_root_motion(self.name, self.skeleton, continuous(self.rotations), self.offsets)
