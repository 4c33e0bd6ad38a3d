"""Decode binary FBX."""

import struct
import zlib
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from racekit_common import RacekitError
from rig.arrays import Floats
from rig.formats.fbx.records import FbxRecord, Fields, require_version
from rig.formats.limits import UNPACKED_BYTES, Budget, DamageError

MAGIC = b"Kaydara FBX Binary  \0\x1a\0"
SCALARS = {ord(c): struct.Struct(f"<{f}") for c, f in zip("CBZYILFD", "BBbhiqfd", strict=True)}
ARRAYS = {ord(c): np.dtype(f) for c, f in zip("bcilfd", ("u1", "u1", "<i4", "<i8", "<f4", "<f8"), strict=True)}
ARRAY_HEADER = struct.Struct("<III")
NARROW_HEADER, _WIDE_HEADER = struct.Struct("<IIIB"), struct.Struct("<QQQB")
_LENGTH = struct.Struct("<I")
_ID = struct.Struct("<xq")
_SLOT_START = 30  # in a connection's values: after its kind, two ids and the length
_OVERRUN = "a record overruns the one that contains it"
_TEXT, _RAW, _FLOATS = b"SRf"
_DEFLATE_RATIO = 1032  # no zlib stream unpacks to more than this many times its size


def parse_binary(data: bytes) -> Fields:
    if data[len(MAGIC) - 1] == 1:
        raise RacekitError("it is a big-endian FBX file, which racekit does not read.", "Export it again on a PC.")
    (version,) = _LENGTH.unpack_from(data, len(MAGIC))
    require_version(version)
    source = _Source(data, record_header(version))
    records, end = source.records(len(MAGIC) + _LENGTH.size, len(data))
    if end + source.header.size > len(data):
        raise DamageError("it is cut short")
    return Fields({record.name: record for record in records})


def record_header(version: int) -> struct.Struct:
    """A record's end, its number of values, their length and its name's length."""
    return _WIDE_HEADER if version >= 7500 else NARROW_HEADER


class _Source:
    def __init__(self, data: bytes, header: struct.Struct) -> None:
        self.data = data
        self.header = header
        self._unpacked = Budget(UNPACKED_BYTES)
        self._counted: set[int] = set()

    def records(self, at: int, stop: int) -> tuple[list[FbxRecord], int]:
        """The records from here to the null record or `stop`, and where they end."""
        data, unpack, size = self.data, self.header.unpack_from, self.header.size
        found: list[FbxRecord] = []
        while at + size <= stop:
            end, _, value_bytes, name_bytes = unpack(data, at)
            if not end:
                break
            values = at + size + name_bytes
            if not values + value_bytes <= end <= stop:
                raise DamageError("it is cut short" if end > len(data) else _OVERRUN)
            found.append(
                _BinaryRecord(data[at + size : values].decode("latin-1"), self, values, values + value_bytes, end)
            )
            at = end
        return found, at

    def values(self, at: int, stop: int) -> list[Any]:
        data = self.data
        found: list[Any] = []
        while at < stop:
            kind = data[at]
            if kind in (_TEXT, _RAW):
                start = at + 5
                at = start + _LENGTH.unpack_from(data, at + 1)[0]
                found.append(data[start:at].decode(errors="replace") if kind == _TEXT else data[start:at])
            elif scalar := SCALARS.get(kind):
                found.append(scalar.unpack_from(data, at + 1)[0])
                at += 1 + scalar.size
            else:
                count, packed, size = ARRAY_HEADER.unpack_from(data, at + 1)
                at += 1 + ARRAY_HEADER.size + size
                found.append(self._array(ARRAYS[kind], count, packed, at - size, min(at, stop)))
        if at > stop:
            raise DamageError("a value overruns its record")
        return found

    def _array(self, kind: np.dtype[Any], count: int, packed: int, start: int, stop: int) -> NDArray[Any]:
        size = count * kind.itemsize
        if size > (stop - start) * (_DEFLATE_RATIO if packed else 1):
            raise DamageError("an array is shorter than it claims")
        if not packed or not count:
            return np.frombuffer(self.data, kind, count, start)
        if start not in self._counted:  # A take may be loaded many times.
            self._unpacked.spend(size)
            self._counted.add(start)
        return np.frombuffer(zlib.decompressobj().decompress(self.data[start:stop], size + 1), kind, count)


class _BinaryRecord(FbxRecord):
    __slots__ = ("_children", "_end", "_source", "_values")

    def __init__(self, name: str, source: _Source, values: int, children: int, end: int) -> None:
        self.name = name
        self._source, self._values, self._children, self._end = source, values, children, end

    def values(self) -> list[Any]:
        return self._source.values(self._values, self._children)

    def children(self) -> list[FbxRecord]:
        return self._source.records(self._children, self._end)[0]

    def span(self) -> tuple[int, int]:
        return self._values - len(self.name) - self._source.header.size, self._end

    # Takes have tens of thousands of curves and connections, so these skip making a record for each part.

    def first_values(self, seen: dict[bytes, Any]) -> dict[str, Any]:
        source, at = self._source, self._children
        data, unpack, size = source.data, source.header.unpack_from, source.header.size
        found = {}
        while at + size < self._end:
            end, count, value_bytes, name_bytes = unpack(data, at)
            start = at + size + name_bytes
            if not start + value_bytes <= end <= self._end:
                raise DamageError(_OVERRUN)
            if count:
                stored = data[at + size : start + value_bytes]
                if stored not in seen:
                    seen[stored] = stored[:name_bytes].decode("latin-1"), source.values(start, start + value_bytes)[0]
                name, value = seen[stored]
                found[name] = value
            at = end
        return found

    def float_layout(self, name: str, unread: str) -> Callable[[FbxRecord], Floats | None] | None:
        data, size = self._source.data, self._end - self._children
        offset_bytes = (self._source.header.size - 1) // 3
        pattern, at, place = "", self._children, None
        for child in cast(list[_BinaryRecord], self.children()):
            shared = child._values if child.name == unread else child._end
            if child.name == name and data[child._values] == _FLOATS:
                count, packed, stored_bytes = ARRAY_HEADER.unpack_from(data, child._values + 1)
                shared = child._values + 1 + ARRAY_HEADER.size
                if not packed and 4 * count == stored_bytes <= child._end - shared:
                    place = count, shared - self._children
            # A child begins with where it ends in the file, which no two share.
            pattern += f"{offset_bytes}x{shared - at - offset_bytes}s{child._end - shared}x"
            at = child._end
        if place is None:
            return None
        (count, start), unpack = place, struct.Struct(pattern).unpack_from
        stored = unpack(data, self._children)

        def read(other: Any) -> Floats | None:
            if other._end - other._children != size or unpack(data, other._children) != stored:
                return None
            return np.frombuffer(data, ARRAYS[_FLOATS], count, other._children + start)

        return read

    def links(self) -> list[list[Any]]:
        source, at = self._source, self._children
        data, size = source.data, source.header.size
        unpack = struct.Struct(f"{source.header.format}x8sqxq").unpack_from  # the name, the kind and two ids
        found = []
        while at + size < self._end:
            end, _, value_bytes, name_bytes, kind, one, other = unpack(data, at)
            start = at + size + name_bytes
            if not start + value_bytes <= end <= self._end:
                raise DamageError(_OVERRUN)
            if kind == b"S\2\0\0\0OOL":
                found.append(["OO", one, other])
            elif kind == b"S\2\0\0\0OPL":
                found.append(
                    ["OP", one, other, data[start + _SLOT_START : start + value_bytes].decode(errors="replace")]
                )
            at = end
        return found

    def identity(self) -> Any:
        return _ID.unpack_from(self._source.data, self._values)[0]
