"""What the writers share: a body as the objects that a file holds, and the shape keys that an edit gives one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rig import Body, Clip, Mesh, Morph, Skeleton, Texture, decode_texture, encode_texture
from rig.arrays import Floats, Ints
from rig.formats.images import image_suffix
from rig.formats.scene import Y_UP_TO_ENGINE, affine
from rig.rotations import multiply, to_quaternion

GENERATOR = "racekit"
MARK = "racekit_shape_keys"
"""An edited file keeps its maker's name, and holds this word until another program saves it."""


@dataclass(frozen=True, eq=False)
class MeshObject:
    """The meshes of one name. All have the same shape keys, in the same order."""

    name: str
    meshes: tuple[Mesh, ...]
    bone: int | None  # the one that it hangs on, if it is not skinned
    skinned: bool


def mesh_objects(body: Body) -> list[MeshObject]:
    groups: dict[tuple[str, int | None, bool], list[Mesh]] = {}
    for mesh in body.meshes:
        if len(mesh.triangles):
            bone = _parent_bone(mesh)
            groups.setdefault((mesh.name, bone, bone is None and bool(mesh.weights.any())), []).append(mesh)
    return [MeshObject(name, _share_morphs(meshes), bone, skinned) for (name, bone, skinned), meshes in groups.items()]


def _parent_bone(mesh: Mesh) -> int | None:
    if not mesh.parented or not mesh.weights.any():
        return None
    bone = int(mesh.bones[0, mesh.weights[0].argmax()])
    return bone if mesh.weight_on(np.array([bone])).min() > 1 - 1e-6 else None


def _share_morphs(meshes: list[Mesh]) -> tuple[Mesh, ...]:
    owned = [_by_name(mesh.morphs) for mesh in meshes]
    keys = dict.fromkeys(key for morphs in owned for key in morphs)
    shared = []
    for mesh, morphs in zip(meshes, owned, strict=True):
        still = np.zeros_like(mesh.positions)
        shared.append(replace(mesh, morphs=tuple(morphs.get(key) or Morph(key[0], still) for key in keys)))
    return tuple(shared)


def _by_name(morphs: tuple[Morph, ...]) -> dict[tuple[str, int], Morph]:
    seen: Counter[str] = Counter()
    found = {}
    for morph in morphs:
        found[morph.name, seen[morph.name]] = morph
        seen[morph.name] += 1
    return found


def bone_matrices(skeleton: Skeleton) -> Floats:
    """Each bone's rest frame (bones, 4, 4) in engine space."""
    return affine(skeleton.rest.axes, skeleton.rest.positions)


def y_up_keys(skeleton: Skeleton, rotations: Floats, origins: Floats) -> tuple[Floats, Floats]:
    """Local rotations (..., bones, 4) and origins (..., bones, 3), with the roots' turned to Y up."""
    roots = skeleton.parents < 0
    rotations, origins = np.array(rotations, float), np.array(origins, float)
    rotations[..., roots, :] = multiply(to_quaternion(Y_UP_TO_ENGINE), rotations[..., roots, :])
    origins[..., roots, :] = origins[..., roots, :] @ Y_UP_TO_ENGINE
    return rotations, origins


def travelling_bones(clips: Sequence[Clip], skeleton: Skeleton) -> list[int]:
    """The bones whose origins need keys: the roots, and any that leave their rest origin in any clip.

    All clips key the same bones, because Blender leaves an unkeyed one where the last clip put it.
    """
    moves = [np.abs(clip.origins - skeleton.origins).max(axis=0).max(axis=1) > 1e-6 for clip in clips]
    return np.flatnonzero(np.any([skeleton.parents < 0, *moves], axis=0)).tolist()


def image_file(texture: Texture, suffixes: tuple[str, ...]) -> tuple[bytes, str]:
    """The texture's bytes and suffix: as it is, if it has one of these formats, and otherwise as PNG."""
    suffix = image_suffix(texture.data)
    if suffix and suffix in suffixes:
        return texture.data, suffix
    return encode_texture(texture.name, np.asarray(decode_texture(texture))).data, ".png"


@dataclass(frozen=True, eq=False)
class NewKey:
    name: str
    points: Ints  # those that move, in rising order, numbered as `Shape.points` numbers them
    offsets: Floats  # (points, 3), in the space of the shape's meshes


KeyList = Sequence[int | NewKey]
"""A geometry's keys in their new order. A number stands for one that it has; any that is not listed is left out."""
