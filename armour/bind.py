"""Put a model's meshes on the human's bones, or say why they are not human armour."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from racekit_common import RacekitError
from rig import Body, Mesh, by_mesh, rebound, strongest
from rig.arrays import length
from rig.geometry import nearest_points
from rig.human import HUMAN
from rig.names import plain_bone_name
from rig.rotations import fit_similarity

_SAME_JOINT = 0.04  # metres
_NEAR_ITS_BONE, _FURTHEST = 0.7, 4.0  # metres from a vertex to its joint, typically and at most: a cape hangs far
_RIG_IT = "Weight it to human_skeleton in that skeleton's rest pose. A rigid piece can go on a Blobber slot instead."


def on_human_bones(body: Body) -> tuple[Mesh, ...]:
    """The meshes where the human stands. Bones that the human lacks hand their weights up to one that it has."""
    names = [plain_bone_name(name) for name in body.skeleton.names]
    shared = {bone: HUMAN.index(name) for bone, name in enumerate(names) if name in HUMAN.names}
    if not body.weights.any():
        raise RacekitError("It is not skinned: no vertex follows a bone.", _RIG_IT)
    strange = body.weights.sum(axis=0) * ~np.isin(np.arange(len(names)), list(shared))
    # Many rigs have a "head" and a "spine", so a few shared names prove nothing.
    if strange.any() and len(shared) < len(HUMAN) / 2:
        stranger = body.skeleton.names[strange.argmax()]
        raise RacekitError(
            f'It is skinned to another skeleton than the human\'s, with bones like "{stranger}".', _RIG_IT
        )
    return rebound(_where_the_human_stands(body, shared), HUMAN).meshes


def _where_the_human_stands(body: Body, shared: dict[int, int]) -> Body:
    """An export may be turned or scaled as a whole. It may not be posed, or be of another race."""
    joints, human = body.skeleton.rest.positions[list(shared)], HUMAN.rest.positions[list(shared.values())]
    if length(joints - human).max() < _SAME_JOINT:
        return body
    fit = fit_similarity(joints, human)
    if len(shared) > 3 and length(fit.points(joints) - human).max() < _SAME_JOINT:
        return body.moved(*fit)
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

    nearest = sound[nearest_points(np.nan_to_num(piece.positions).clip(-1e6, 1e6), piece.positions[sound])[0]]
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
