"""A mesh as the graphics card takes it: indices, a table, and fourteen arrays with one element for each vertex."""

import io
from dataclasses import dataclass
from typing import Any

import construct as c
import numpy as np

from rig.arrays import Floats, Ints
from tpactool import kinds
from tpactool.formats.record import Record, count_bytes, custom, take, take_count

MAX_VERTICES = 65_534
"""With more, indices are said to be 32 bits wide. No real file shows it, so we write none."""

_ARRAYS = {
    "colours": np.dtype(("u1", 4)),
    "second_colours": np.dtype(("u1", 4)),
    "uvs": np.dtype(("<f4", 2)),
    "second_uvs": np.dtype(("<f4", 2)),
    "positions": np.dtype(("<f4", 3)),
    "positions_again": np.dtype(("<f4", 3)),
    "normals": np.dtype(("<f4", 3)),
    "tangents": np.dtype(("<f4", 4)),
    "weights": np.dtype(("u1", 4)),
    "bones": np.dtype(("u1", 4)),
    "packed_normals": np.dtype("<u4"),
    "half_positions": np.dtype(("<f2", 4)),
    "packed_tangents": np.dtype("<u4"),
    "q_tangents": np.dtype(("<i2", 4)),
}
_ROW = np.dtype(("<u8", 2))  # an array's offset from the start of the table, and its size
_TABLE_SIZE = len(_ARRAYS) * _ROW.itemsize


@dataclass(frozen=True, eq=False)
class VertexStream(Record):
    DATA = kinds.VERTEX_STREAM

    indices: Ints  # (3 x triangles,), of 16 or 32 bits
    colours: Ints
    second_colours: Ints
    uvs: Floats  # v = 0 at the top of the image
    second_uvs: Floats
    positions: Floats
    positions_again: Floats
    normals: Floats
    tangents: Floats  # the fourth value is the handedness
    weights: Ints  # in 255ths. The shader ignores the fourth, and gives the fourth bone what is left
    bones: Ints
    packed_normals: Ints
    half_positions: Floats
    packed_tangents: Ints
    q_tangents: Ints

    @classmethod
    def layout(cls) -> Any:
        return _LAYOUT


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
