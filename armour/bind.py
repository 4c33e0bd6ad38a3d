"""Put a model's meshes on the human's bones, or say why they are not human armour."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from racekit_common import RacekitError
from rig import Body, Mesh, Skeleton, by_mesh, strongest
from rig.arrays import length
from rig.human import HUMAN
from rig.rotations import nearest_rotation

_DECORATION = re.compile(r"^(.*[:|])?(bip0?1_)?|_\d+$", re.IGNORECASE)  # around a bone's name, in older exports
_SAME_JOINT = 0.04  # metres
_NEAR_ITS_BONE = 0.7
_FURTHEST = 4.0
_RIG_IT = "Skin it to human_skeleton in that skeleton's rest pose. A rigid piece can go on a Blobber slot instead."


def on_human_bones(body: Body) -> tuple[Mesh, ...]:
    """The meshes where the human stands. Bones that the human lacks hand their weights up to one that it has."""
    names = [_DECORATION.sub("", name).lower() for name in body.skeleton.names]
    shared = {bone: HUMAN.index(name) for bone, name in enumerate(names) if name in HUMAN.names}
    if not body.weights.any():
        raise RacekitError("It is not skinned: no vertex follows a bone.", _RIG_IT)
    lines = ([bone, *body.skeleton.ancestors(bone)] for bone in range(len(names)))
    owners = np.array([next((shared[bone] for bone in line if bone in shared), -1) for line in lines])
    strange = body.weights.sum(axis=0) * ~np.isin(np.arange(len(names)), list(shared))
    # Many rigs have a "head" and a "spine", so a few shared names prove nothing.
    if strange.any() and len(shared) < len(HUMAN) / 2:
        stranger = body.skeleton.names[strange.argmax()]
        raise RacekitError(
            f'It is skinned to another skeleton than the human\'s, with bones like "{stranger}".', _RIG_IT
        )
    return tuple(
        replace(mesh, bones=np.maximum(owners, 0)[mesh.bones], weights=mesh.weights * (owners[mesh.bones] >= 0))
        for mesh in _where_the_human_stands(body, shared).meshes
    )


def _where_the_human_stands(body: Body, shared: dict[int, int]) -> Body:
    """An export may be turned or scaled as a whole. It may not be posed, or be of another race."""
    skeleton: Skeleton = body.skeleton
    joints, human = skeleton.rest.positions[list(shared)], HUMAN.rest.positions[list(shared.values())]
    if length(joints - human).max() < _SAME_JOINT:
        return body
    if len(shared) > 3 and (spread := joints.var(axis=0).sum()) > 0:
        turn = nearest_rotation((human - human.mean(axis=0)).T @ (joints - joints.mean(axis=0)))
        scale = float(np.sqrt(human.var(axis=0).sum() / spread))
        offset = human.mean(axis=0) - scale * turn @ joints.mean(axis=0)
        if length(scale * joints @ turn.T + offset - human).max() < _SAME_JOINT:
            return body.moved(turn, scale, offset)
    raise RacekitError("Its bones have the human's names, but not the human's places.", _RIG_IT)


def repaired(meshes: Sequence[Mesh]) -> tuple[tuple[Mesh, ...], list[str]]:
    """The meshes with every vertex weighted and on the piece, and a note for each kind that was not."""
    if any((mesh.bones[mesh.weights > 0] >= len(HUMAN)).any() for mesh in meshes):
        raise RacekitError(f"It is skinned to a skeleton with more than the human's {len(HUMAN)} bones.", _RIG_IT)
    piece = Body(HUMAN, tuple(meshes))
    loose = np.bincount(piece.triangles.ravel(), minlength=len(piece.positions)) == 0
    bare = ~piece.weights.any(axis=1) & ~loose
    sound = np.flatnonzero(~loose & ~bare)
    if not len(sound):
        raise RacekitError("It is not skinned: no vertex follows a bone.", _RIG_IT)
    reaches = length(piece.positions[~loose] - HUMAN.rest.positions[piece.weights[~loose].argmax(axis=1)])
    if not (np.median(reaches) < _NEAR_ITS_BONE and reaches.max() < _FURTHEST):
        raise RacekitError("It does not lie on the human's body, but far from the bones that it follows.", _RIG_IT)
    if len(sound) == len(loose):
        return tuple(meshes), []

    nearest = sound[KDTree(piece.positions[sound]).query(np.nan_to_num(piece.positions).clip(-1e6, 1e6))[1]]
    positions = np.where(loose[:, None], piece.positions[nearest], piece.positions)
    bones, weights = strongest(np.where((loose | bare)[:, None], piece.weights[nearest], piece.weights))
    rows = by_mesh(np.arange(len(positions)), meshes)
    fallbacks = {
        "Vertices on no face were moved onto the nearest that is on one": loose.sum(),
        "Vertices with no weights now follow the nearest that has some": bare.sum(),
    }
    return (
        tuple(
            replace(m, positions=positions[r], bones=bones[r], weights=weights[r])
            for m, r in zip(meshes, rows, strict=True)
        ),
        [f"{what} ({count:,})." for what, count in fallbacks.items() if count],
    )
