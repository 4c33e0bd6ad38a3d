"""One `Mesh` to and from its edit data."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rig import GAME_INFLUENCES, Material, Mesh, Morph, strongest, weight_table
from rig.arrays import Floats, Ints, length, unit
from rig.geometry import unique_rows, vertex_normals
from tpactool.formats.edit_data import SKIN, VERTEX, EditData, MorphFrame, padded
from tpactool.vertex_data import flipped, tangent_frames


def to_edit_data(mesh: Mesh, shared: Ints | None = None) -> EditData:
    """The same vertices in the same order. Morph i becomes frame i.

    Vertices with one number in `shared` get one position. Without it, those that are alike do.
    """
    points = padded(mesh.positions)
    skin = _skin(mesh)
    first, places = _shared_positions(points, skin, mesh.morphs) if shared is None else unique_rows(shared[:, None])
    normals = unit(mesh.normals)
    if (missing := length(normals) < 0.5).any():
        normals[missing] = vertex_normals(mesh.positions, mesh.triangles)[missing]
    vertices = np.zeros(len(points), VERTEX)
    vertices["position"] = places
    vertices["normal"] = vertices["normal_again"] = padded(normals)
    vertices["tangent"], vertices["bitangent"] = map(padded, tangent_frames(replace(mesh, normals=normals)))
    vertices["uv"] = flipped(mesh.uvs)
    vertices["colour"] = vertices["second_colour"] = 255
    if mesh.colours is not None:
        vertices["colour"] = np.rint(255 * np.clip(mesh.colours, 0, 1))
    return EditData(
        positions=points[first],
        vertices=vertices,
        triangles=mesh.triangles,
        frame_times=np.arange(len(mesh.morphs), dtype=np.float32),
        frames=_frames(mesh, normals, first, places),
        skin=skin[first] if len(skin) else skin,
    )


def from_edit_data(name: str, data: EditData, material: Material) -> Mesh:
    vertices = data.vertices
    places = vertices["position"]
    positions, normals = (
        data.positions[places, :3].astype(float),
        np.nan_to_num(vertices["normal"][:, :3]).astype(float),
    )
    skin = data.skin[places] if len(data.skin) else None
    morphs = (
        Morph(
            f"frame_{number:03}", frame.positions[places, :3] - positions, np.nan_to_num(frame.normals[:, :3]) - normals
        )
        for number, frame in enumerate(data.frames)
    )
    return Mesh(
        name,
        positions,
        normals,
        flipped(np.nan_to_num(vertices["uv"]).astype(float)),
        data.triangles.astype(np.intp),
        bones=np.empty((len(places), 0), np.intp) if skin is None else skin["bones"].astype(np.intp),
        weights=np.empty((len(places), 0)) if skin is None else skin["weights"].astype(float),
        material=material,
        colours=None if (vertices["colour"] == 255).all() else vertices["colour"] / 255,
        morphs=tuple(morphs),
    )


def _skin(mesh: Mesh) -> NDArray[Any]:
    """An entry for each vertex, with the Kit's order: by bone, and unused slots last."""
    if not mesh.bones.size:
        return np.empty(0, SKIN)
    bone_count = max(int(mesh.bones.max()) + 1, GAME_INFLUENCES)
    bones, weights = strongest(weight_table(mesh.bones, mesh.weights, bone_count))
    order = np.where(weights > 0, bones, bone_count).argsort(axis=1, kind="stable")
    skin = np.empty(len(bones), SKIN)
    skin["weights"], skin["bones"] = np.take_along_axis(weights, order, 1), np.take_along_axis(bones, order, 1)
    return skin


def _shared_positions(points: Floats, skin: NDArray[Any], morphs: tuple[Morph, ...]) -> tuple[Ints, Ints]:
    """Vertices share a position when they lie, are weighted and are morphed alike."""
    columns = [points[:, :3].view(np.uint32)]
    if len(skin):
        columns.append(skin.view(np.uint32).reshape(len(skin), -1))
    if morphs:
        # One sum tells the vertices apart, where hundreds of columns would each need a sort.
        signature = np.zeros(len(points), np.uint64)
        for column in (axis for morph in morphs if morph.offsets.any() for axis in morph.offsets.T):
            signature = signature * np.uint64(0x9E3779B97F4A7C15) + (column.astype(np.float32) + 0).view(np.uint32)
        columns.append(signature.view(np.uint32).reshape(-1, 2))
    return unique_rows(np.concatenate(columns, axis=1))


def _frames(mesh: Mesh, normals: Floats, first: Ints, places: Ints) -> tuple[MorphFrame, ...]:
    if not mesh.morphs:
        return ()
    base, triangles = mesh.positions[first], places[mesh.triangles]
    still = MorphFrame(padded(base), padded(normals))
    smooth = vertex_normals(base, triangles)

    def frame(morph: Morph) -> MorphFrame:
        turned = morph.normal_offsets
        if turned is None and not morph.offsets.any():
            return still
        points = base + morph.offsets[first]
        if turned is None:  # The artist's normals turn as the surface does.
            turned = (vertex_normals(points, triangles) - smooth)[places]
        return MorphFrame(padded(points), padded(unit(normals + turned)))

    return tuple(map(frame, mesh.morphs))
