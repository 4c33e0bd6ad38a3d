"""A file's content as it stores it: the form that every reader gives, before it becomes a Model.

Matrices are 4 x 4, act on column vectors, and may scale, shear and mirror.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rig import Mesh
from rig.arrays import Bools, Floats, Ints
from rig.formats.limits import NODES, DamageError

Y_UP_TO_ENGINE: Floats = np.array([[-1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, 1.0, 0.0]])
"""From Y up, facing +Z. It is its own inverse."""


@dataclass(frozen=True, eq=False)
class SkinBinding:
    joints: Ints  # nodes
    inverse_binds: Floats  # (joints, 4, 4), from the mesh's space to each joint's
    spaces: Floats  # (n, 4, 4), where the mesh may have stood when it was bound, the likeliest first


@dataclass(frozen=True, eq=False)
class Shape:
    """One object's meshes, in their own space. Their bones index the skin's joints."""

    node: int
    meshes: tuple[Mesh, ...]
    skin: SkinBinding | None = None
    hidden: bool = False
    morph_values: tuple[float, ...] = ()  # how far the file has each shape key turned on
    geometry: int = 0  # the file's id of its vertex data, which objects may share
    points: tuple[Ints, ...] = ()  # for each mesh, the place of each vertex in that data


class Steps(NamedTuple):
    """Each node in its parent's frame, on every frame: it is scaled, turned, then moved."""

    rotations: Floats  # (frames, nodes, 4), of any length
    offsets: Floats  # (frames, nodes, 3)
    scales: Floats  # (frames, nodes, 3), or (nodes, 3)


@dataclass(frozen=True, eq=False)
class Keys:
    start: float  # seconds
    stop: float
    worlds: Callable[[Floats], Floats]  # times (frames,) -> (frames, nodes, 4, 4)
    steps: Callable[[Floats], Steps] | None = None  # the same motion, where the file's transforms are that plain


@dataclass(frozen=True)
class Motion:
    name: str
    keys: Callable[[], Keys | None]  # None when it moves no node


@dataclass(frozen=True, eq=False)
class Scene:
    names: Sequence[str]  # of the nodes, depth first
    parents: Ints  # -1 for a top node
    worlds: Floats  # (nodes, 4, 4), in the pose that the file was saved in
    to_engine: Floats  # (3, 3), the change of axes and units
    joints: Collection[int]
    helpers: Collection[int] = ()  # cameras, lights and the like
    shapes: Sequence[Shape] = ()
    bind_poses: Sequence[SkinBinding] = ()  # bind matrices that no mesh uses
    motions: Sequence[Motion] = ()
    animated: Callable[[], Iterable[int]] = tuple  # the nodes that have keys; asked only of a file with no joints
    roles: Mapping[str, int] = field(default_factory=dict)
    notes: Sequence[str] = ()
    springs: Mapping[int, float] = field(default_factory=dict)  # the stiffness of each node that swings


def depth_first(roots: list[int], children: Callable[[int], list[int]], count: int) -> tuple[dict[int, int], Ints]:
    """The place of each of the file's `count` node ids in depth-first order, and the parents in that order."""
    places: dict[int, int] = {}
    parents: list[int] = []
    waiting = [(root, -1) for root in reversed(roots)]
    while waiting:
        node, parent = waiting.pop()
        if node not in places:
            places[node] = len(parents)
            parents.append(parent)
            NODES.check(len(parents))
            waiting.extend((child, places[node]) for child in reversed(children(node)))
    if len(places) < count:
        raise DamageError("a node is its own ancestor")
    return places, np.array(parents, dtype=np.intp)


def node_mask(nodes: Iterable[int], count: int) -> Bools:
    mask = np.zeros(count, dtype=bool)
    mask[list(nodes)] = True
    return mask


def at_or_below(marked: Bools, parents: Ints) -> Bools:
    return owners_of(parents, marked) >= 0


def at_or_above(marked: Bools, parents: Ints) -> Bools:
    found = [*marked.tolist(), False]
    for node, parent in reversed(list(enumerate(parents.tolist()))):
        found[parent] |= found[node]
    return np.array(found[:-1], dtype=bool)


def owners_of(parents: Ints, is_bone: Bools) -> Ints:
    """For each node, the number of the nearest bone at or above it, or -1."""
    owners = [*np.where(is_bone, np.cumsum(is_bone) - 1, -1).tolist(), -1]
    for node, parent in enumerate(parents.tolist()):
        if owners[node] < 0:
            owners[node] = owners[parent]
    return np.array(owners[:-1], dtype=np.intp)


def affine(linear: Floats, offset: Floats | float = 0.0) -> Floats:
    """The 4 x 4 matrices of p -> linear p + offset."""
    matrices = np.zeros((*linear.shape[:-2], 4, 4))
    matrices[..., :3, :3] = linear
    matrices[..., :3, 3] = offset
    matrices[..., 3, 3] = 1
    return matrices


def chain(matrices: Floats, parents: Ints) -> Floats:
    """Turn local matrices (..., nodes, 4, 4) into world matrices, in place."""
    for node, parent in enumerate(parents.tolist()):
        if parent >= 0:
            matrices[..., node, :, :] = matrices[..., parent, :, :] @ matrices[..., node, :, :]
    return matrices


def is_flat(matrices: Floats) -> Bools:
    """Which matrices have no inverse, as when a node is hidden by scaling it to nothing."""
    linear = matrices[..., :3, :3]
    return np.asarray(~(np.abs(np.linalg.det(linear)) > 1e-12 * np.abs(linear).max(axis=(-2, -1)) ** 3))


def invert(matrices: Floats) -> Floats:
    """The inverses. A flat matrix counts as its translation alone."""
    linear = np.linalg.inv(np.where(is_flat(matrices)[..., None, None], np.eye(3), matrices[..., :3, :3]))
    return affine(linear, -(linear @ matrices[..., :3, 3:])[..., 0])


def require_finite(values: Floats, what: str) -> Floats:
    """The values, if all are numbers that single precision can hold."""
    if not np.abs(values).max(initial=0) < 1e30:
        raise DamageError(f"{what} contain values that are infinite or not numbers (NaN)")
    return values
