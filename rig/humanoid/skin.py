"""What the skin says about each bone, from a sample whose size does not grow with the meshes."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from rig import Body, Mesh
from rig.arrays import TINY, Bools, Floats, Ints, length, unit
from rig.geometry import face_vectors, sum_by

_SAMPLED_TRIANGLES = 2500
_FEWEST_OF_A_MESH = 100
_GOLDEN = (5**0.5 - 1) / 2  # steps of this size fall in with no mesh's regular order
RIGID_WEIGHT = 0.99
"""A vertex with this much weight on one bone follows that bone alone."""


@dataclass(frozen=True, eq=False)
class BoneSkin:
    points: Floats  # (n, 3), corners of sampled triangles
    normals: Floats  # (n, 3), of those triangles
    areas: Floats  # (n,), each point's share of the whole skin
    bones: Ints  # (n,), each point's strongest bone
    shares: Floats  # (bones,), how much of the whole skin each bone moves
    rigid_shares: Floats  # (bones,), how much it moves alone
    hung: Bools  # (bones,), those whose only skin is objects that the file hangs on them
    centres: Floats  # (bones, 3), of each bone's skin; its joint if it has none

    def on(self, bones: Collection[int]) -> Bools:
        """The points that follow these bones most."""
        chosen = np.zeros(len(self.shares), dtype=bool)
        chosen[list(bones)] = True
        return chosen[self.bones]

    def centre_of(self, bones: Collection[int]) -> Floats | None:
        shares = self.shares[list(bones)]
        return shares @ self.centres[list(bones)] / shares.sum() if shares.any() else None


def no_skin(joints: Floats) -> BoneSkin:
    nowhere, nothing = np.empty((0, 3)), np.zeros(len(joints))
    return BoneSkin(nowhere, nowhere, np.empty(0), np.empty(0, dtype=np.intp), nothing, nothing, nothing > 0, joints)


def sample_skin(body: Body) -> BoneSkin:
    joints = body.skeleton.rest.positions
    meshes = [mesh for mesh in body.meshes if mesh.bones.size and len(mesh.triangles)]
    if not meshes:
        return no_skin(joints)
    meshes, hung = _without_accessories(meshes, len(joints))
    rate = _SAMPLED_TRIANGLES / sum(len(mesh.triangles) for mesh in meshes)
    influences = max(mesh.bones.shape[1] for mesh in meshes)
    samples = zip(*(_sample(mesh, rate, influences) for mesh in meshes), strict=True)
    points, faces, bones, weights = (np.concatenate(parts) for parts in samples)
    areas = length(faces) * weights.any(axis=1)
    areas /= max(areas.sum(), TINY)
    rows, columns = np.nonzero(weights)
    moved = areas[rows] * weights[rows, columns]
    moments = np.column_stack([moved, moved * (weights[rows, columns] >= RIGID_WEIGHT), moved[:, None] * points[rows]])
    sums = sum_by(bones[rows, columns], moments, len(joints))
    centres = np.where(sums[:, :1] > 0, sums[:, 2:] / np.maximum(sums[:, :1], TINY), joints)
    kept = np.flatnonzero(areas)
    strongest = bones[kept, weights[kept].argmax(axis=1)]
    return BoneSkin(points[kept], unit(faces[kept]), areas[kept], strongest, sums[:, 0], sums[:, 1], hung, centres)


def _without_accessories(meshes: list[Mesh], count: int) -> tuple[list[Mesh], Bools]:
    """Less the helmets and weapons that hang on bones with skin of their own, and the bones that have only such."""
    skinned, hung = np.zeros((2, count), dtype=bool)
    for mesh in meshes:
        (hung if mesh.parented else skinned)[mesh.bones[mesh.weights > 0]] = True
    return [mesh for mesh in meshes if not (mesh.parented and skinned[mesh.bones[0, 0]])], hung & ~skinned


def _sample(mesh: Mesh, rate: float, influences: int) -> tuple[Floats, Floats, Ints, Floats]:
    """For each corner of some triangles: its position, the face vector that it stands for, its bones and weights."""
    triangles = mesh.triangles
    count = max(_FEWEST_OF_A_MESH, int(rate * len(triangles)))
    if count < len(triangles):
        triangles = triangles[(np.arange(count) * _GOLDEN % 1 * len(triangles)).astype(np.intp)]
    faces = face_vectors(mesh.positions, triangles) * (len(mesh.triangles) / len(triangles))
    corners = triangles.ravel()
    bones, weights = np.zeros((len(corners), influences), dtype=np.intp), np.zeros((len(corners), influences))
    bones[:, : mesh.bones.shape[1]] = mesh.bones[corners]
    weights[:, : mesh.bones.shape[1]] = mesh.weights[corners]
    return mesh.positions[corners], np.repeat(faces, 3, axis=0), bones, weights
