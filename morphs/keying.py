"""Put channels on meshes as shape keys."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from rig.arrays import Bools, Floats, Ints
from rig.mesh import Mesh, Morph
from rig.rotations import between, rotate
from rig.surface import vertex_normals, weld


def keyed(pieces: Iterable[tuple[Mesh, Ints]], movable: Bools, offsets: Floats, names: Sequence[str]) -> list[Mesh]:
    """The pieces of a body, with channels (channels, movable vertices, 3) in place of their own keys."""
    places = np.cumsum(movable) - 1
    return [_with_keys(mesh, movable[rows], offsets[:, places[rows][movable[rows]]], names) for mesh, rows in pieces]


def still_keys(mesh: Mesh, names: Sequence[str]) -> Mesh:
    still = np.zeros_like(mesh.positions)
    return replace(mesh, morphs=tuple(Morph(name, still) for name in names))


def _with_keys(mesh: Mesh, movable: Bools, offsets: Floats, names: Sequence[str]) -> Mesh:
    first_copies, points = weld(mesh.positions)
    triangles = points[mesh.triangles]
    before = vertex_normals(mesh.positions[first_copies], triangles)
    morphs = list(still_keys(mesh, names).morphs)
    for channel in np.flatnonzero(offsets.any(axis=(1, 2))).tolist():
        moves, turns = np.zeros((2, *mesh.positions.shape), dtype=np.float32)
        moves[movable] = offsets[channel]
        # The artist's normals turn as the surface does. Those on a seam stay, to match the other side.
        after = vertex_normals((mesh.positions + moves)[first_copies], triangles)
        turned = movable & (np.abs(after - before).max(axis=1) > 1e-4)[points]
        normals = mesh.normals[turned]
        turns[turned] = rotate(between(before[points[turned]], after[points[turned]]), normals) - normals
        morphs[channel] = Morph(names[channel], moves, turns)
    return replace(mesh, morphs=tuple(morphs))
