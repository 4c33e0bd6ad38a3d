"""Skeletons, and forward kinematics batched over frames."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from rig.arrays import Floats, Ints, apply, compose, gathered, unit
from rig.names import plain_bone_name
from rig.rotations import to_matrix, to_quaternion


@dataclass(frozen=True, eq=False)
class Pose:
    """Every bone's frame in the model's space. Leading axes, if any, are frames of a clip."""

    axes: Floats  # (..., bones, 3, 3), rotation matrices
    positions: Floats  # (..., bones, 3)

    def __getitem__(self, frames: Any) -> "Pose":
        return Pose(self.axes[frames], self.positions[frames])

    def on(self, frames: Ints) -> "Pose":
        """A copy of these frames, stored in the order that is quickest to work on."""
        return Pose(gathered(self.axes, frames), gathered(self.positions, frames))

    def local(self, parents: Ints) -> tuple[Floats, Floats]:
        """Each bone's rotation (..., bones, 4) and origin (..., bones, 3) in its parent's frame."""
        above, starts = self.axes.take(parents, axis=-3), self.positions.take(parents, axis=-2)
        above[..., parents < 0, :, :], starts[..., parents < 0, :] = np.eye(3), 0
        to_parent = np.ascontiguousarray(above.mT)
        return to_quaternion(to_parent @ self.axes), apply(to_parent, self.positions - starts)


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Bones at rest, which is the pose that the skin is bound in. Parents come first, and nothing is scaled."""

    names: tuple[str, ...]  # unique
    parents: Ints  # (bones,), -1 for a root
    rotations: Floats  # (bones, 4), in the parent's frame
    origins: Floats  # (bones, 3), in the parent's frame

    @classmethod
    def from_pose(cls, names: Sequence[str], parents: Ints, rest: Pose) -> Self:
        return cls(tuple(names), parents, *rest.local(parents))

    def __len__(self) -> int:
        return len(self.names)

    def index(self, name: str) -> int:
        return self.names.index(name)

    def indices(self, names: Sequence[str]) -> Ints:
        return np.array([self.index(name) for name in names], dtype=np.intp)

    @cached_property
    def by_plain_name(self) -> dict[str, int]:
        """Where two bones have one plain name, the earlier wins."""
        return {plain_bone_name(name): bone for bone, name in reversed(list(enumerate(self.names)))}

    def position(self, name: str) -> Floats:
        """Where a joint is at rest, in the model's space."""
        return np.asarray(self.rest.positions[self.index(name)])

    @cached_property
    def rest(self) -> Pose:
        return self.pose(self.rotations)

    @cached_property
    def children(self) -> tuple[tuple[int, ...], ...]:
        found: list[list[int]] = [[] for _ in self.names]
        for bone, parent in enumerate(self.parents.tolist()):
            if parent >= 0:
                found[parent].append(bone)
        return tuple(map(tuple, found))

    def ancestors(self, bone: int) -> list[int]:
        """The bones above this one, nearest first."""
        chain = []
        while (bone := int(self.parents[bone])) >= 0:
            chain.append(bone)
        return chain

    def inherited(self, numbers: Mapping[int, int]) -> Ints:
        """For each bone, its own number, else that of the nearest bone above it that has one, else -1."""
        lines = ([bone, *self.ancestors(bone)] for bone in range(len(self)))
        return np.array([next((numbers[up] for up in line if up in numbers), -1) for line in lines])

    def subtree(self, bone: int) -> list[int]:
        """This bone and all below it, parents first."""
        found = [bone]
        for member in found:
            found.extend(self.children[member])
        return found

    def pose(self, rotations: Floats, origins: Floats | None = None) -> Pose:
        """Forward kinematics. Rotations (..., bones, 4) and origins (..., bones, 3) replace the rest's."""
        axes = to_matrix(rotations)
        positions = np.array(np.broadcast_to(self.origins if origins is None else origins, axes.shape[:-1]), float)
        for bone, parent in enumerate(self.parents.tolist()):
            if parent >= 0:
                above = axes[..., parent, :, :]
                positions[..., bone, :] = positions[..., parent, :] + apply(above, positions[..., bone, :])
                axes[..., bone, :, :] = compose(above, axes[..., bone, :, :])
        return Pose(axes, positions)


def aimed_children(skeleton: Skeleton) -> Ints:
    """For each bone, the child that lies most along its X axis, or itself when it has none."""
    along = unit(skeleton.origins)[:, 0]
    return np.array([max(below, key=along.item, default=bone) for bone, below in enumerate(skeleton.children)])
