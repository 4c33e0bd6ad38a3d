"""The vertex stream that the Kit would compute from a mesh's edit data, and the way back."""

from dataclasses import replace

import numpy as np

from rig import Mesh
from rig.arrays import TINY, Floats, Ints, cross, dot, gathered, length, perpendicular, reject, unit
from rig.geometry import sum_by
from rig.rotations import multiply, to_quaternion
from tpactool.formats.edit_data import SKIN, VERTEX, EditData, padded
from tpactool.formats.metamesh import MeshRecord
from tpactool.formats.vertex_stream import MAX_VERTICES, VertexStream

_HALF_LARGEST = float(np.finfo(np.float16).max)
_HALF_TURNS = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]], dtype=np.float32)  # none; about x, y, z


def vertex_stream(data: EditData) -> VertexStream:
    """All arithmetic is in single precision, as the Kit's is."""
    vertices = data.vertices
    points = data.positions[vertices["position"], :3]
    normals, tangents = vertices["normal"][:, :3], vertices["tangent"][:, :3]
    sides = cross(normals, tangents)
    mirrored = dot(sides, vertices["bitangent"][:, :3]) >= 0
    handedness = np.where(mirrored, np.float32(1), np.float32(-1))
    skin = data.skin[vertices["position"]] if len(data.skin) else np.zeros(len(vertices), SKIN)
    return VertexStream(
        indices=data.triangles.ravel().astype("<u2" if len(vertices) <= MAX_VERTICES else "<u4"),
        colours=vertices["colour"],
        second_colours=vertices["second_colour"],
        uvs=flipped(vertices["uv"]),
        second_uvs=flipped(vertices["second_uv"]),
        positions=points,
        positions_again=points,
        normals=normals,
        tangents=np.column_stack([tangents, handedness]),
        weights=_weight_bytes(skin["weights"]),
        bones=skin["bones"],
        packed_normals=_packed(normals, x_steps=2047),
        half_positions=padded(np.clip(points, -_HALF_LARGEST, _HALF_LARGEST)).astype(np.float16),
        packed_tangents=_packed(tangents, x_steps=1023) | (~mirrored).astype(np.uint32) << 31,
        q_tangents=_q_tangents(np.stack([normals, tangents, sides], axis=-1), handedness),
    )


def edit_data(stream: VertexStream) -> EditData:
    """For a mesh that was published without its edit data. Arrays that the stream leaves out get their defaults."""
    count = len(stream.positions) or len(stream.half_positions)
    vertices = np.zeros(count, VERTEX)
    vertices["position"] = np.arange(count)
    vertices["colour"] = vertices["second_colour"] = 255
    given = {
        "normal": padded(stream.normals if len(stream.normals) else _unpacked(stream.packed_normals)),
        "uv": flipped(stream.uvs),
        "second_uv": flipped(stream.second_uvs),
        "colour": stream.colours,
        "second_colour": stream.second_colours,
    }
    for field, values in given.items():
        if len(values) == count:
            vertices[field] = values
    skin = np.zeros(count if len(stream.weights) == len(stream.bones) == count else 0, SKIN)
    if len(skin):
        three = stream.weights[:, :3] / 255
        skin["weights"] = np.column_stack([three, np.maximum(1 - three.sum(axis=1), 0).round(6)])
        skin["bones"] = stream.bones
    points = stream.positions if len(stream.positions) else stream.half_positions[:, :3]
    triangles = stream.indices[: len(stream.indices) // 3 * 3].reshape(-1, 3)
    return EditData(positions=padded(points), vertices=vertices, triangles=triangles, skin=skin)


def flipped(uvs: Floats) -> Floats:
    """Between v = 0 at the top of the image and v = 0 at the bottom."""
    return np.column_stack([uvs[:, 0], 1 - uvs[:, 1]])


def _weight_bytes(weights: Floats) -> Ints:
    """Rounded down, as by the Kit. The shader gives what is left to the fourth bone, which is bone 0 when the slot
    is unused, so there the strongest bone takes it instead."""
    steps = np.floor(weights * np.float32(255)).astype(np.int16)
    steps[:, 3] = 0
    rows = np.flatnonzero((weights[:, 3] == 0) & weights.any(axis=1))
    steps[rows, weights[rows].argmax(axis=1)] += 255 - steps[rows].sum(axis=1, dtype=np.int16)
    return np.asarray(steps, dtype=np.uint8)


def _packed(vectors: Floats, x_steps: int) -> Ints:
    steps = np.array([x_steps, 2047, 1023], dtype=np.float32)
    x, y, z = ((0.5 * np.clip(vectors, -1, 1) + 0.5) * steps).astype(np.uint32).T
    return np.asarray(x << 21 | y << 10 | z)


def _unpacked(normals: Ints) -> Floats:
    steps = np.column_stack([normals >> 21, normals >> 10 & 2047, normals & 1023])
    return np.asarray(steps / np.array([2047, 2047, 1023]) * 2 - 1)


def _q_tangents(frames: Floats, handedness: Floats) -> Ints:
    # A stored frame is slightly skewed, so the way of converting it shows. The Kit's starts from the largest component.
    largest = (np.diagonal(frames, axis1=1, axis2=2) @ _HALF_TURNS.T).argmax(axis=1)
    turns = multiply(to_quaternion(frames * _HALF_TURNS[largest, None]), np.eye(4, dtype=np.float32)[largest])
    turns = np.roll(np.where(turns[:, :1] < 0, -turns, turns), -1, axis=1) * np.float32(32767)  # x, y, z, w
    turns[:, 3] = np.maximum(turns[:, 3], 1)  # Its sign is the handedness, so it may not be 0.
    return (turns * -handedness[:, None]).astype(np.int16)


def _uv_edges(mesh: Mesh) -> tuple[Floats, Floats]:
    """Each triangle's two edges from its first corner (triangles, 2, 2), and its handedness: 0 with no area."""
    corners = gathered(mesh.uvs, mesh.triangles)
    edges = corners[:, 1:] - corners[:, :1]
    return edges, np.sign(edges[:, 0, 0] * edges[:, 1, 1] - edges[:, 0, 1] * edges[:, 1, 0])


def split_mirrored(mesh: Mesh) -> Mesh:
    """The mesh with each vertex on a UV mirror line doubled, since the tangents of its two sides would cancel."""
    _, signs = _uv_edges(mesh)
    count = len(mesh.positions)
    mirrored, plain = (
        np.bincount(mesh.triangles[side].ravel(), minlength=count) > 0 for side in (signs > 0, signs < 0)
    )
    shared = np.flatnonzero(mirrored & plain)
    if not len(shared):
        return mesh
    twin = np.arange(count)
    twin[shared] = count + np.arange(len(shared))
    triangles = np.where(signs[:, None] > 0, twin[mesh.triangles], mesh.triangles)
    return mesh.with_vertices(np.r_[:count, shared], triangles)


def tangent_frames(mesh: Mesh) -> tuple[Floats, Floats]:
    """Unit tangents and bitangents (vertices, 3): the triangles' directions of growing u, weighted by corner angle."""
    uv, signs = _uv_edges(mesh)
    corners, normals = gathered(mesh.positions, mesh.triangles), gathered(mesh.normals, mesh.triangles)
    ahead = np.roll(corners, -1, axis=1) - corners
    behind = -np.roll(ahead, 1, axis=1)
    along_u = signs[:, None] * (ahead[:, 0] * uv[:, 1, 1:] - behind[:, 0] * uv[:, 0, 1:])
    angles = np.arccos(np.clip(dot(unit(reject(ahead, normals)), unit(reject(behind, normals))), -1, 1))
    directions = unit(reject(unit(along_u)[:, None], normals))
    votes = np.concatenate([directions.T * angles.T, [signs * angles.T]])
    sums = sum_by(mesh.triangles.T.ravel(), votes.reshape(4, -1).T, len(mesh.positions))
    tangents = unit(reject(sums[:, :3], mesh.normals))
    undefined = length(sums[:, :3]) < np.sqrt(TINY)
    tangents[undefined] = perpendicular(mesh.normals[undefined])
    return tangents, np.where(sums[:, 3:] > 0, 1.0, -1.0) * cross(mesh.normals, tangents)


def geometry_fault(record: MeshRecord, data: EditData | None, stream: VertexStream | None) -> str | None:
    if data:
        stated = record.position_count, record.vertex_count, record.triangle_count
        found = len(data.positions), len(data.vertices), len(data.triangles)
        if stated != found:
            return f"it has {found} positions, vertices and triangles, and its record says {stated}"
        if fault := replace(data, frames=()).fault():
            return fault
    if stream and len(stream.positions):
        if (len(stream.positions), len(stream.indices)) != (record.vertex_count, 3 * record.triangle_count):
            return f"its vertex stream does not have the {record.vertex_count} vertices or the triangles of its record"
        if (stream.indices >= record.vertex_count).any():
            return "a triangle of its vertex stream uses a vertex that is not there"
        if not np.isfinite(stream.positions).all():
            return "a position in its vertex stream is not a finite number"
    return None


def frames_fault(record: MeshRecord, data: EditData) -> str | None:
    if len(data.frames) != record.frame_count:
        return f"it has {len(data.frames)} morph frames, and its record says {record.frame_count}"
    return data.fault()
