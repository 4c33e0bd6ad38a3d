"""Find the bind pose from a scene's skins, and move meshes into it."""

from dataclasses import replace

import numpy as np

from rig import Mesh
from rig.arrays import TINY, Bools, Floats, Ints
from rig.formats.scene import Scene, SkinBinding, invert, is_flat

_SAME = 1e-4  # matrices this close, relative to their size, differ by rounding
_SAME_SCALE = 0.2  # as a logarithm: a pose may squash a root this much, and a change of units does far more


def bind_pose(scene: Scene) -> tuple[Floats, dict[SkinBinding, Floats]]:
    """Every node's world matrix in the bind pose, and where each skin's mesh stands in it.

    Skins may disagree. The largest decides its joints, and each later one is fitted to those.
    """
    sizes: dict[SkinBinding, int] = {}
    for shape in scene.shapes:
        if shape.skin:
            sizes[shape.skin] = sizes.get(shape.skin, 0) + sum(len(mesh.positions) for mesh in shape.meshes)
    skins = sorted(sizes, key=lambda skin: (-len(skin.joints), -sizes[skin]))
    local = invert(scene.worlds)[scene.parents] @ scene.worlds
    local[scene.parents < 0] = scene.worlds[scene.parents < 0]
    rest = scene.worlds.copy()
    bound = np.zeros(len(rest), dtype=bool)
    carried = bound.copy()
    spaces = {}
    for skin in (*skins, *scene.bind_poses):
        usable = ~is_flat(skin.inverse_binds) & ~_placeholders(skin, scene)
        joints, inverse_binds = skin.joints[usable], skin.inverse_binds[usable]
        shown = rest[joints] @ inverse_binds
        spaces[skin] = _space(skin, joints, shown, bound, carried, local)
        new = ~bound[joints]
        if new.any():
            rest[joints[new]] = spaces[skin] @ invert(inverse_binds[new])
            bound[joints] = True
            carried = _follow(rest, local, scene.parents, bound)
    return rest, spaces


def _placeholders(skin: SkinBinding, scene: Scene) -> Bools:
    """Sketchfab binds each joint that moves no skin with the identity, which would put it at the origin."""
    meshes = [mesh for shape in scene.shapes if shape.skin is skin for mesh in shape.meshes]
    blank: Bools = np.asarray((skin.inverse_binds == np.eye(4)).all(axis=(1, 2))) & bool(meshes)
    if blank.any():
        blank[skin.joints.argmin()] = False  # A root may well be there.
        for mesh in meshes:
            blank[mesh.bones[mesh.weights > 0]] = False
    return blank


def _follow(rest: Floats, local: Floats, parents: Ints, bound: Bools) -> Bools:
    """Move the nodes that no skin binds along with their parents. Returns all that are bound or moved."""
    carried = bound.copy()
    for node, parent in enumerate(parents.tolist()):
        if parent >= 0 and carried[parent] and not bound[node]:
            rest[node] = rest[parent] @ local[node]
            carried[node] = True
    return carried


def _space(skin: SkinBinding, joints: Ints, shown: Floats, bound: Bools, carried: Bools, local: Floats) -> Floats:
    """The mesh's world matrix at bind time. `shown` is where each joint puts the mesh as things stand."""
    if not len(joints):
        return np.asarray(skin.spaces[0])
    for settled in (bound[joints], carried[joints]):
        if settled.any():
            return _commonest(shown[settled][np.argsort(joints[settled])])
    top = shown[joints.argmin()]
    if is_flat(top):
        return np.asarray(skin.spaces[0])
    if _agree(shown, top).all():
        # Saved in the bind pose. Prefer a stated matrix, which has no rounding from the chain of joints.
        return np.asarray(next(iter(skin.spaces[_agree(skin.spaces, top, _SAME * 10)]), top))
    # Saved in another pose, so the top joint shows only roughly which of the stated spaces is meant.
    change = (top @ invert(skin.spaces))[:, :3, :3]
    scales = np.cbrt(np.linalg.det(change))
    fits = np.abs(np.log(scales)) < _SAME_SCALE
    if not fits.any():
        return np.asarray(top)
    best = np.flatnonzero(fits)[(np.trace(change, axis1=1, axis2=2) / scales)[fits].round(3).argmax()]
    space, scale = np.array(skin.spaces[best]), scales[best]
    if abs(scale - 1) > _SAME * 10 and abs(np.linalg.det(local[joints.min()]) - 1) < _SAME * 10:
        # The pose does not scale the top joint, so the scale is the mesh's own: quantising puts one in the binds.
        joint = invert(skin.inverse_binds[skin.joints == joints.min()])[0, :, 3]
        space[:3, :3] *= scale
        space[:, 3] += (top - space) @ joint
    return space


def _agree(matrices: Floats, other: Floats, tolerance: float = _SAME) -> Bools:
    size = max(np.abs(other[:3]).max(), TINY)
    linear_size = max(np.abs(other[:3, :3]).max(), TINY)
    gaps = np.abs(matrices - other)[:, :3]
    return np.asarray(
        (gaps[..., :3].max(axis=(1, 2)) < tolerance * linear_size) & (gaps[..., 3].max(axis=1) < tolerance * size)
    )


def _commonest(matrices: Floats) -> Floats:
    """The matrix that most others agree with; the first, among equals."""
    tried = matrices[:: 1 + len(matrices) // 8]
    return np.asarray(max(tried, key=lambda matrix: int(_agree(matrices, matrix).sum())))


def placed(mesh: Mesh, matrix: Floats) -> Mesh:
    return mesh.transformed(matrix[:3, :3], matrix[:3, 3])


def skinned_into(mesh: Mesh, transforms: Floats, space: Floats) -> Mesh:
    """The mesh under one matrix a joint. `space` places the vertices that have no weights."""
    totals = mesh.weights.sum(axis=1, keepdims=True)
    mesh = replace(mesh, weights=mesh.weights / np.maximum(totals, TINY))
    used = np.bincount(mesh.bones.ravel(), mesh.weights.ravel(), len(transforms)) > 0
    if _agree(transforms[used], space).all():
        return placed(mesh, space)
    blended = (totals <= TINY)[..., None] * space[:3]
    for joints, weights in zip(mesh.bones.T, mesh.weights.T, strict=True):
        blended += weights[:, None, None] * transforms[joints, :3]
    return mesh.transformed(blended[..., :3], blended[..., 3])
