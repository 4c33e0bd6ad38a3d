"""Mend normals that an exporter got wrong. Both faults would shade the body dark in patches."""

from dataclasses import replace

import numpy as np

from rig import Mesh, Morph
from rig.arrays import Floats, Ints, dot, unit
from rig.geometry import face_vectors

_SAMPLE = 500  # triangles
_FEWEST = 12  # triangles; fewer enclose nothing, and say too little
_OPPOSED = -0.7
_CLEARLY_BETTER = 0.02


def _sample(mesh: Mesh) -> Ints:
    return mesh.triangles[:: 1 + len(mesh.triangles) // _SAMPLE]


def _agreement(mesh: Mesh, triangles: Ints, corner_normals: Floats) -> float:
    """The mean cosine between faces and their corners' normals."""
    return float(dot(unit(face_vectors(mesh.positions, triangles)), corner_normals.mean(axis=1)).mean())


def facing_out(mesh: Mesh) -> Mesh:
    """Where normals and winding are opposed throughout, turn whichever of them points inward."""
    sample = _sample(mesh)
    if len(sample) < _FEWEST or _agreement(mesh, sample, mesh.normals[sample]) > _OPPOSED:
        return mesh
    outward = mesh.positions[mesh.triangles[:, 0]] - mesh.positions.mean(axis=0)
    if dot(face_vectors(mesh.positions, mesh.triangles), outward).sum() < 0:
        return replace(mesh, triangles=mesh.triangles[:, ::-1])
    morphs = (Morph(m.name, m.offsets, None if m.normal_offsets is None else -m.normal_offsets) for m in mesh.morphs)
    return replace(mesh, normals=-mesh.normals, morphs=tuple(morphs))


def unposed(mesh: Mesh, turns: Floats) -> Mesh:
    """Maya writes a posed skin's normals as they are in that pose. Undo each joint's turn (joints, 3, 3) if it did."""

    def undone(vertices: Ints) -> Floats:
        normals, total = mesh.normals[vertices], np.zeros((*vertices.shape, 3))
        for slot in range(mesh.weights.shape[1]):
            turned = np.einsum("...i,...ij->...j", normals, turns[mesh.bones[vertices, slot]])
            total += mesh.weights[vertices, slot, None] * turned
        return np.where(total.any(axis=-1, keepdims=True), unit(total), normals)

    sample = _sample(mesh)
    gain = _agreement(mesh, sample, undone(sample)) - _agreement(mesh, sample, mesh.normals[sample])
    return replace(mesh, normals=undone(np.arange(len(mesh.normals)))) if gain > _CLEARLY_BETTER else mesh
