"""Replace some records of an FBX file, in either encoding, and copy all the others as they are."""

import json
import struct
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rig.formats.fbx.binary import MAGIC, record_header
from rig.formats.fbx.binary_writer import Value, array, long, node
from rig.formats.fbx.records import FbxRecord
from rig.formats.fbx.text import decode_text

_NARROW_COUNTS = struct.Struct("<IIB")  # how `node` starts a record
_FOOTER_ID_BYTES, _FOOTER_END_BYTES = 16, 144
_NUMBERS_A_LINE = 48

Plain = int | float | str | np.int64 | NDArray[Any]
"""An object's id is an np.int64. Its name is in the binary form: the name, 00 01, the class."""


class Fresh(NamedTuple):
    """A record that the file does not have yet."""

    name: str
    values: Sequence[Plain]
    children: "Sequence[Fresh]" = ()


Splices = Mapping[tuple[int, int], Sequence[FbxRecord | Fresh]]
"""A record's span -> what takes its place, which may include that record and others of the file."""


def spliced(data: bytes, splices: Splices) -> bytes:
    if data.startswith(MAGIC[:-3]):
        return _Binary(data, splices).rewritten()
    text = decode_text(data)
    return _Text(text, splices).between(0, len(text)).encode(json.detect_encoding(data), errors="surrogateescape")


class _Binary:
    """Each record states where it ends in the file, so every one is visited."""

    def __init__(self, data: bytes, splices: Splices) -> None:
        self._data, self._splices = data, splices
        self._start = len(MAGIC) + 4
        self._header = record_header(int.from_bytes(data[len(MAGIC) : self._start], "little"))
        self._out = bytearray(data[: self._start])

    def rewritten(self) -> bytes:
        data, out = self._data, self._out
        end = self._copy_list(self._start, len(data))
        padding = end + self._header.size + _FOOTER_ID_BYTES
        if len(data) - padding <= _FOOTER_END_BYTES:
            return bytes(out + data[end:])
        out += data[end:padding]
        return bytes(out + bytes(16 - len(out) % 16) + data[-_FOOTER_END_BYTES:])

    def _copy_list(self, at: int, stop: int) -> int:
        """Returns where the list's null record starts."""
        while at + self._header.size <= stop and (end := self._header.unpack_from(self._data, at)[0]):
            if not at < end <= stop:
                raise ValueError("a record overruns the one that contains it")
            if (at, end) not in self._splices:
                self._copy(at)
            for record in self._splices.get((at, end), ()):
                if isinstance(record, Fresh):
                    self._add(record)
                else:
                    self._copy(record.span()[0])
            at = end
        return at

    def _copy(self, at: int) -> None:
        out, start = self._out, len(self._out)
        end, count, value_bytes, name_bytes = self._header.unpack_from(self._data, at)
        children = at + self._header.size + name_bytes + value_bytes
        out += self._data[at:children]
        if children < end:
            rest = self._copy_list(children, end)
            out += self._data[rest:end]
        self._header.pack_into(out, start, len(out), count, value_bytes, name_bytes)

    def _add(self, record: Fresh) -> None:
        out, start = self._out, len(self._out)
        made = node(record.name, *map(_typed, record.values))
        head = made.head + made.bulk
        out += bytes(self._header.size) + head[_NARROW_COUNTS.size :]
        for child in record.children:
            self._add(child)
        if record.children:
            out += bytes(self._header.size)
        self._header.pack_into(out, start, len(out), *_NARROW_COUNTS.unpack_from(head))


def _typed(value: Plain) -> Value:
    if isinstance(value, np.ndarray):
        return array("d" if value.dtype.kind == "f" else "i", value)
    return long(int(value)) if isinstance(value, np.integer) else value


class _Text:
    def __init__(self, text: str, splices: Splices) -> None:
        self._text, self._splices, self._spans = text, splices, sorted(splices)
        self._newline = "\r\n" if "\r\n" in text[:4096] else "\n"

    def between(self, at: int, stop: int) -> str:
        parts = []
        for start, end in self._spans[bisect_left(self._spans, (at + 1,)) : bisect_left(self._spans, (stop,))]:
            if start >= at:  # else it lies in one that is already done
                before = self._text[at:start]
                break_line = self._newline + before[len(before.rstrip("\t ")) :]
                records = (
                    _printed(record, break_line) if isinstance(record, Fresh) else self.between(*record.span())
                    for record in self._splices[start, end]
                )
                parts += [before, break_line.join(records)]
                at = end
        return "".join(parts) + self._text[at:stop]


def _printed(record: Fresh, break_line: str) -> str:
    inner = break_line + "\t"
    head = f"{record.name}: " + ", ".join(_word(value, break_line) for value in record.values)
    body = "".join(inner + _printed(child, inner) for child in record.children)
    return f"{head} {{{body}{break_line}}}" if body else head


def _word(value: Plain, break_line: str) -> str:
    if isinstance(value, np.ndarray):
        words = list(map(str, value.ravel().tolist()))
        lines = (",".join(words[n : n + _NUMBERS_A_LINE]) for n in range(0, len(words), _NUMBERS_A_LINE))
        return f"*{value.size} {{{break_line}\ta: {(',' + break_line).join(lines)}{break_line}}}"
    if isinstance(value, str):
        return '"' + "::".join(reversed(value.split("\0\1"))).replace('"', "&quot;") + '"'
    return str(value)
