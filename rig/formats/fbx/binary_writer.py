"""Encode binary FBX 7400, laid out as the Autodesk SDK writes it."""

import struct
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rig.arrays import Ints
from rig.formats.fbx.binary import ARRAY_HEADER, ARRAYS, MAGIC, NARROW_HEADER

VERSION = 7400
# The SDK derives both ids from the creation time and refuses a file where they disagree.
CREATION_TIME = "1970-01-01 10:00:00:000"
FILE_ID = bytes.fromhex("28b32aebb624ccc2bfc8b02aa92bfcf1")
_FOOTER_ID = bytes.fromhex("fabcab09d0c8d466b176fb831cf7267e")
_FOOTER_END = bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b")
_NULL_RECORD = bytes(NARROW_HEADER.size)
_FIRST_ID = 1_000_000
_ALWAYS_CLOSED = ("AnimationStack", "AnimationLayer")

_Chunks = list[bytes | memoryview]


class Encoded(bytes):
    """A value with its type letter."""


def long(value: int) -> Encoded:
    return Encoded(struct.pack("<cq", b"L", value))


class Bulk(NamedTuple):
    """An array or a file's content. It is not copied until the whole file is put together."""

    head: bytes
    data: bytes | memoryview


def array(letter: str, values: NDArray[Any]) -> Bulk:
    """Arrays are stored raw, since even the quickest compression would take longer than all else."""
    data = np.ascontiguousarray(values, ARRAYS[ord(letter)]).reshape(-1).view(np.uint8).data
    return Bulk(letter.encode() + ARRAY_HEADER.pack(values.size, 0, len(data)), data)


def _raw(data: bytes) -> Bulk:
    return Bulk(struct.pack("<cI", b"R", len(data)), data)


Value = Encoded | Bulk | bool | int | float | str | bytes


def _encode(value: Value) -> bytes:
    if isinstance(value, Encoded):
        return value
    if isinstance(value, Bulk):
        return b"".join(value)
    if isinstance(value, str):
        data = value.encode(errors="replace")
        return struct.pack("<cI", b"S", len(data)) + data
    if isinstance(value, float):
        return struct.pack("<cd", b"D", value)
    if isinstance(value, bytes):
        return _encode(_raw(value))
    return struct.pack("<c?", b"C", value) if isinstance(value, bool) else struct.pack("<ci", b"I", value)


class Column(Encoded):
    """A value that differs between the copies of a record: in each it ends in one of the rows."""

    rows: NDArray[np.uint8]


def column(sample: Value, values: NDArray[Any]) -> Column:
    made = Column(_encode(sample))
    made.rows = np.ascontiguousarray(values).reshape(len(values), -1).view(np.uint8)
    return made


class Node(NamedTuple):
    """An encoded record, all but its end offset, so that one can be used in many places."""

    head: bytes
    bulk: bytes | memoryview  # the data of its last value
    children: "Sequence[Node]"
    closed: bool  # by a null record
    columns: Sequence[tuple[int, NDArray[np.uint8]]]  # where in the record each ends, and its rows
    copies: int  # 0 for a plain record


def node(name: str, *values: Value, children: Sequence[Node] = (), copies: int = 0) -> Node:
    last = _raw(values[-1]) if values and type(values[-1]) is bytes else values and values[-1]
    if isinstance(last, Bulk):
        parts, bulk = [*map(_encode, values[:-1]), last.head], last.data
    else:
        parts, bulk = [*map(_encode, values)], b""
    data = b"".join(parts)
    head = struct.pack("<IIB", len(values), len(data) + len(bulk), len(name)) + name.encode() + data
    start = NARROW_HEADER.size + len(name)
    columns = [(start + sum(map(len, parts[: n + 1])), v.rows) for n, v in enumerate(values) if isinstance(v, Column)]
    return Node(head, bulk, children, bool(children) or not values or name in _ALWAYS_CLOSED, columns, copies)


def nodes(**values: Value) -> list[Node]:
    """Records of one value each."""
    return [node(name, value) for name, value in values.items()]


_LABELS = {"int": "Integer", "double": "Number", "Vector3D": "Vector", "ColorRGB": "Color", "KTime": "Time"}


def setting(name: str, kind: str, *values: Value, flags: str = "") -> Node:
    return node("P", name, kind, _LABELS.get(kind, ""), flags, *values)


def settings(*rows: Node) -> Node:
    return node("Properties70", children=rows)


def encode_file(top: Sequence[Node]) -> bytes:
    start = MAGIC + struct.pack("<I", VERSION)
    out: _Chunks = [start]
    size = _append(out, len(start), top, []) + len(_NULL_RECORD + _FOOTER_ID)
    out += _NULL_RECORD, _FOOTER_ID, bytes(16 - size % 16), struct.pack("<4xI120x", VERSION), _FOOTER_END
    return b"".join(out)


def _append(out: _Chunks, size: int, records: Sequence[Node], written: list[tuple[int, Node]]) -> int:
    """`size` is that of the chunks, and the new one is returned. `written` collects each record with its start."""
    for record in records:
        if record.copies:
            out.append(_repeated(record, size).reshape(-1).data)
            size += len(out[-1])
            continue
        place = len(out)
        written.append((size, record))
        out += b"", record.head, record.bulk
        size += 4 + len(record.head) + len(record.bulk)
        if record.closed:
            size = _append(out, size, record.children, written) + len(_NULL_RECORD)
            out.append(_NULL_RECORD)
        out[place] = size.to_bytes(4, "little")
    return size


def _repeated(template: Node, offset: int) -> NDArray[np.uint8]:
    """All the copies of a record, which is encoded once and patched. Takes have tens of thousands of curves."""
    chunks, written = _Chunks(), list[tuple[int, Node]]()
    _append(chunks, 0, [template._replace(copies=0)], written)
    one = b"".join(chunks)
    copies = np.tile(np.frombuffer(one, np.uint8), (template.copies, 1))
    ends = np.add.outer([start for start, _ in written], np.arange(4)).ravel()
    shifts = offset + len(one) * np.arange(template.copies)[:, None]
    copies[:, ends] = (copies[0, ends].view("<u4") + shifts).astype("<u4").view(np.uint8)
    for start, record in written:
        for stop, rows in record.columns:
            copies[:, start + stop - rows.shape[1] : start + stop] = rows
    return copies.ravel()


ROOT = long(0)


class Objects:
    """The objects of a file being written, and their connections. Order carries meaning in both."""

    def __init__(self) -> None:
        self.records: list[Node] = []
        self.connections: list[Node] = []
        self.counts: Counter[str] = Counter()

    def add(self, kind: str, name: str, label: str, subtype: str, children: Sequence[Node] = ()) -> Encoded:
        """Returns the new object's id."""
        identity = long(_FIRST_ID + self.counts.total())
        self.records.append(node(kind, identity, name.replace("\0", "") + "\0\1" + label, subtype, children=children))
        self.counts[kind] += 1
        return identity

    def add_many(self, count: int, kind: str, name: str, label: str, children: Sequence[Node]) -> Ints:
        """Objects that differ only in the columns among their children. Returns their ids."""
        ids = _FIRST_ID + self.counts.total() + np.arange(count)
        self.records.append(node(kind, id_column(ids), f"{name}\0\1{label}", "", children=children, copies=count))
        self.counts[kind] += count
        return ids

    def connect(self, source: Encoded, target: Encoded, *slot: str | Column) -> None:
        copies = len(source.rows) if isinstance(source, Column) else 0
        self.connections.append(node("C", "OP" if slot else "OO", source, target, *slot, copies=copies))


def id_column(ids: Ints) -> Column:
    return column(ROOT, ids.astype("<i8"))
