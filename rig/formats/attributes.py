"""Repair the vertex data that an exporter got wrong, and make up what a file lacks."""

from dataclasses import replace

import numpy as np

from rig import Mesh, Morph
from rig.arrays import TINY, Floats, Ints, dot, length, unit
from rig.geometry import face_vectors, vertex_normals, weld

_SAMPLE = 500  # triangles
_FEWEST = 12  # triangles; fewer enclose nothing, and say too little
_OPPOSED = -0.7
_CLEARLY_BETTER = 0.02


def sound_normals(normals: Floats | None, positions: Floats, triangles: Ints) -> Floats:
    """Unit normals. Where the file has none, or one of no length, the surface's smooth normal stands in."""
    if normals is None:
        normals = np.zeros_like(positions)
    lengths = length(normals)[:, None]
    sound = (lengths > TINY) & np.isfinite(lengths)
    if sound.all():
        return normals / lengths
    first, points = weld(positions, 1e-6 * max(float(np.ptp(positions)), TINY))
    return np.where(
        sound, normals / np.where(sound, lengths, 1), vertex_normals(positions[first], points[triangles])[points]
    )


def sound_uvs(uvs: Floats | None, positions: Floats) -> Floats:
    """The file's UVs, or else a flat projection, which at least gives every face a tangent."""
    if uvs is not None:
        return np.where(np.abs(uvs) < 1e30, uvs, 0)
    # Slanted, so that no face of a box is seen edge on.
    flat = positions @ np.array([[1.0, 0.13], [0.21, -0.83], [0.37, -0.59]])
    return np.asarray((flat - flat.min(axis=0)) / np.maximum(np.ptp(flat, axis=0), TINY))


def sound_colours(colours: Floats) -> Floats:
    """RGBA from 0 to 1, given RGB or RGBA."""
    rgba = np.ones((len(colours), 4))
    rgba[:, : colours.shape[1]] = np.fmax(np.fmin(colours, 1), 0)
    return rgba


def fraction(value: float) -> float:
    """A material's factor, held between 0 and 1."""
    return min(1.0, max(0.0, float(value)))


def to_linear(colours: Floats) -> Floats:
    """RGBA in sRGB, as linear light."""
    rgb = colours[:, :3]
    return np.hstack([np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4), colours[:, 3:]])


def to_srgb(colours: Floats) -> Floats:
    rgb = np.maximum(colours[:, :3], 0)
    return np.hstack([np.where(rgb <= 0.0031308, rgb * 12.92, 1.055 * rgb ** (1 / 2.4) - 0.055), colours[:, 3:]])


def row_marks(rows: Ints) -> Ints:
    """A 64-bit hash of each row of integers, which is far quicker to compare and sort than the row."""
    marks = np.zeros(len(rows), dtype=np.uint64)
    for column in rows.astype(np.int64, copy=False).view(np.uint64).T:
        marks += column
        marks *= 0x5851F42D4C957F2D
        marks ^= marks >> 29
    return marks.view(np.int64)


def _sample(mesh: Mesh) -> Ints:
    return mesh.triangles[:: 1 + len(mesh.triangles) // _SAMPLE]


def _agreement(mesh: Mesh, triangles: Ints, corner_normals: Floats) -> float:
    """The mean cosine between faces and their corners' normals."""
    return float(dot(unit(face_vectors(mesh.positions, triangles)), corner_normals.mean(axis=1)).mean())


def facing_out(mesh: Mesh) -> Mesh:
    """Where normals and winding are opposed throughout, turn whichever points inward, or the body is shaded dark."""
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
