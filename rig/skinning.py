"""Linear blend skinning, batched over frames."""

import numpy as np

from rig.arrays import Floats, apply
from rig.body import Body
from rig.mesh import Mesh
from rig.skeleton import Pose, Skeleton

_CHUNK = 8192  # vertices at a time, which bounds the memory


def bone_transforms(rest: Pose, pose: Pose) -> Floats:
    """The maps [linear | offset] (..., bones, 3, 4) that take each bone's skin from rest to the pose."""
    turns = pose.axes @ rest.axes.mT
    return np.concatenate([turns, (pose.positions - apply(turns, rest.positions))[..., None]], axis=-1)


def skin(points: Floats, weights: Floats, rest: Pose, pose: Pose) -> Floats:
    """Where points (n, 3) with a weight table (n, bones) go in a pose: (..., n, 3)."""
    used = np.flatnonzero(weights.any(axis=0))
    transforms = bone_transforms(rest, pose)[..., used, :, :]
    stacked = transforms.mT.reshape(*transforms.shape[:-3], 4 * len(used), 3)
    homogeneous = np.column_stack([points, np.ones(len(points))])
    posed = np.empty((*stacked.shape[:-2], len(points), 3))
    for start in range(0, len(points), _CHUNK):
        rows = slice(start, start + _CHUNK)
        spread = weights[rows, used, None] * homogeneous[rows, None, :]
        posed[..., rows, :] = spread.reshape(len(spread), 4 * len(used)) @ stacked
    return posed


def deform(mesh: Mesh, transforms: Floats) -> Mesh:
    """The mesh, with its normals and morphs, under one map (bones, 3, 4) a bone. Unweighted vertices stay."""
    blended = (1 - mesh.weights.sum(axis=1))[:, None, None] * np.eye(3, 4)
    for bones, weights in zip(mesh.bones.T, mesh.weights.T, strict=True):
        blended += weights[:, None, None] * transforms[bones]
    return mesh.transformed(blended[..., :3], blended[..., 3])


def posed(body: Body, pose: Pose) -> Body:
    """The body with one pose as its new rest."""
    skeleton = body.skeleton
    transforms = bone_transforms(skeleton.rest, pose)
    meshes = tuple(deform(mesh, transforms) for mesh in body.meshes)
    return Body(Skeleton.from_pose(skeleton.names, skeleton.parents, pose), meshes)
