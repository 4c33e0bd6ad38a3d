"""Whether a mesh's edit data and vertex stream are sound, and are what its record states."""

from dataclasses import replace

import numpy as np

from tpactool.formats.edit_data import EditData
from tpactool.formats.metamesh import MeshRecord
from tpactool.formats.vertex_stream import VertexStream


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
