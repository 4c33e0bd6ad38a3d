"""A skeleton with its skin, and a model file's body with its clips."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from rig.arrays import Floats, Ints
from rig.clip import Clip
from rig.mesh import Material, Mesh, weight_table
from rig.skeleton import Pose, Skeleton


@dataclass(frozen=True, eq=False)
class Body:
    """A file of clips has no meshes, and a file of props may have no bones."""

    skeleton: Skeleton
    meshes: tuple[Mesh, ...]

    @cached_property
    def positions(self) -> Floats:
        """All the meshes' vertices, one mesh after another: (vertices, 3)."""
        return np.concatenate([np.empty((0, 3)), *(mesh.positions for mesh in self.meshes)])

    @cached_property
    def triangles(self) -> Ints:
        """All the meshes' triangles, as indices into `positions`."""
        starts = np.cumsum([0, *(len(mesh.positions) for mesh in self.meshes)])
        shifted = (mesh.triangles + start for mesh, start in zip(self.meshes, starts, strict=False))
        return np.concatenate([np.empty((0, 3), dtype=np.intp), *shifted])

    @cached_property
    def weights(self) -> Floats:
        """Every bone's weight on each of `positions`: (vertices, bones)."""
        count = len(self.skeleton)
        tables = (weight_table(mesh.bones, mesh.weights, count) for mesh in self.meshes)
        return np.concatenate([np.empty((0, count)), *tables])

    @cached_property
    def untextured(self) -> "Body":
        """Without materials and shape keys, for work that should not be done again when only those change."""
        return Body(self.skeleton, tuple(replace(mesh, material=Material(""), morphs=()) for mesh in self.meshes))

    def moved(self, turn: Floats | None = None, scale: float = 1.0, offset: Floats | None = None) -> "Body":
        """Skeleton and skin together, turned by a rotation matrix, then scaled, then shifted."""
        turn = np.eye(3) if turn is None else turn
        offset = np.zeros(3) if offset is None else offset
        rest = self.skeleton.rest
        moved = Pose(turn @ rest.axes, scale * rest.positions @ turn.T + offset)
        return Body(
            Skeleton.from_pose(self.skeleton.names, self.skeleton.parents, moved),
            tuple(mesh.transformed(scale * turn, offset) for mesh in self.meshes),
        )


@dataclass(frozen=True)
class Take:
    """A clip that is sampled on request, since most jobs need none and one bad clip must not spoil the rest."""

    name: str
    load: Callable[[], Clip]


@dataclass(frozen=True, eq=False)
class Model:
    body: Body
    takes: tuple[Take, ...] = ()
    declared_roles: Mapping[str, str] = field(default_factory=dict)  # a VRM's own map: its role -> bone name
    notes: tuple[str, ...] = ()  # what the user should know about the reading, such as a texture not found
    springs: Mapping[str, float] = field(default_factory=dict)  # a VRM's spring bones, with their stiffness
