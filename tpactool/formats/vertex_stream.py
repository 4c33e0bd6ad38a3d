"""A mesh as the graphics card takes it: indices, a table, and fourteen arrays with one element for each vertex."""

import io
from dataclasses import dataclass, fields
from typing import Annotated, Any, get_args

import construct as c
import numpy as np

from rig.arrays import Floats, Ints
from tpactool import kinds
from tpactool.formats.record import Record, count_bytes, custom, take, take_count

MAX_MESH_BONES = 38
"""TAOM reports a crash at spawn on a mesh that is weighted to over about 40."""

MAX_VERTICES = 65_534
"""With more, indices are said to be 32 bits wide. No real file shows it, so we write none."""

_ROW = np.dtype(("<u8", 2))  # an array's offset from the start of the table, and its size


@dataclass(frozen=True, eq=False)
class VertexStream(Record):
    DATA = kinds.VERTEX_STREAM

    indices: Ints  # (3 x triangles,), of 16 or 32 bits
    colours: Annotated[Ints, np.dtype(("u1", 4))]
    second_colours: Annotated[Ints, np.dtype(("u1", 4))]
    uvs: Annotated[Floats, np.dtype(("<f4", 2))]  # v = 0 at the top of the image
    second_uvs: Annotated[Floats, np.dtype(("<f4", 2))]
    positions: Annotated[Floats, np.dtype(("<f4", 3))]
    positions_again: Annotated[Floats, np.dtype(("<f4", 3))]
    normals: Annotated[Floats, np.dtype(("<f4", 3))]
    tangents: Annotated[Floats, np.dtype(("<f4", 4))]  # the fourth value is the handedness
    # In 255ths. The shader ignores the fourth, and gives the fourth bone what is left.
    weights: Annotated[Ints, np.dtype(("u1", 4))]
    bones: Annotated[Ints, np.dtype(("u1", 4))]
    packed_normals: Annotated[Ints, np.dtype("<u4")]
    half_positions: Annotated[Floats, np.dtype(("<f2", 4))]
    packed_tangents: Annotated[Ints, np.dtype("<u4")]
    q_tangents: Annotated[Ints, np.dtype(("<i2", 4))]

    @classmethod
    def layout(cls) -> Any:
        return _LAYOUT


_ARRAYS = {field.name: get_args(field.type)[1] for field in fields(VertexStream)[1:]}
_TABLE_SIZE = len(_ARRAYS) * _ROW.itemsize


def _read(stream: io.BytesIO) -> VertexStream:
    count = take_count(stream)
    # Nothing states the width of an index, but the table that follows begins with its own size.
    narrow = stream.getvalue().startswith(_TABLE_SIZE.to_bytes(8, "little"), stream.tell() + 2 * count)
    width = 2 if narrow else 4
    indices = np.frombuffer(take(stream, count * width), f"<u{width}")
    start = stream.tell()
    table = np.frombuffer(take(stream, _TABLE_SIZE), _ROW).tolist()
    arrays: dict[str, Any] = {}
    for (name, dtype), (offset, size) in zip(_ARRAYS.items(), table, strict=True):
        if (size and start + offset != stream.tell()) or size % dtype.itemsize:
            raise c.ValidationError(f"its table gives {name} the offset {offset} and the size {size}")
        arrays[name] = np.frombuffer(take(stream, size), dtype)
    return VertexStream(indices, **arrays)


def _write(record: VertexStream) -> bytes:
    arrays = [getattr(record, name).astype(dtype.base, copy=False).tobytes() for name, dtype in _ARRAYS.items()]
    sizes = np.array([len(array) for array in arrays])
    table = np.column_stack([_TABLE_SIZE + np.cumsum(sizes) - sizes, sizes]).astype("<u8")
    return b"".join([count_bytes(len(record.indices)), record.indices.tobytes(), table.tobytes(), *arrays])


_LAYOUT = custom(_read, _write)
