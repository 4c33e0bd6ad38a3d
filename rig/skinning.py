"""Linear blend skinning, batched over frames, and how a skin is bound to its bones."""

from dataclasses import replace

import numpy as np

from rig.arrays import Floats, apply, length
from rig.body import Body
from rig.mesh import Mesh
from rig.names import plain_bone_name
from rig.skeleton import Pose, Skeleton

_OFF_BONE = 0.15  # of the skeleton's size, from a bone to the box round its skin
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


def rebound(body: Body, skeleton: Skeleton) -> Body:
    """The skin, unmoved, on the bones of the same plain names. One that is lacking hands its weights up."""
    names, others = map(plain_bone_name, body.skeleton.names), skeleton.by_plain_name
    places = body.skeleton.inherited({bone: others[name] for bone, name in enumerate(names) if name in others})
    bones, kept = np.maximum(places, 0), places >= 0
    meshes = (replace(mesh, bones=bones[mesh.bones], weights=mesh.weights * kept[mesh.bones]) for mesh in body.meshes)
    return Body(skeleton, tuple(meshes))


def stray_bones(body: Body) -> tuple[list[str], int]:
    """The bones that lie far from all the skin that they move, and how many bones move skin."""
    joints, owners = body.skeleton.rest.positions, body.weights.argmax(axis=1)
    limit = _OFF_BONE * float(np.ptp(joints, axis=0).max())
    used = np.unique(owners).tolist()
    stray = (bone for bone in used if box_gap(_along(body.skeleton, bone), body.positions[owners == bone]) > limit)
    return [body.skeleton.names[bone] for bone in stray], len(used)


def _along(skeleton: Skeleton, bone: int) -> Floats:
    """Points from a joint to each of its children's."""
    joints = skeleton.rest.positions
    return np.linspace(joints[bone], joints[[bone, *skeleton.children[bone]]], 5).reshape(-1, 3)


def box_gap(points: Floats, skin: Floats) -> float:
    """From the nearest of the points to the box round the skin."""
    return float(length(points - np.clip(points, skin.min(axis=0), skin.max(axis=0))).min())
