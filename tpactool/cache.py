"""The .rdc cache, which holds the cooked data of one package under `Assets`."""

import os
import struct
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from racekit_common import file_errors
from tpactool.errors import DamagedError, UnknownLayoutError
from tpactool.folders import CACHES, editable_module, tree
from tpactool.guids import Guid, guid_text
from tpactool.items import Item, Segment, Span
from tpactool.package import checked_span

_MAGIC = b"RDC0"
_HEADER = struct.Struct("<4sIIQ")  # magic, version, entry count, table size
_ENTRY = struct.Struct("<16s16s16sQQQI8Q4sB")  # item, owner, type, offset, size, stored size, version, inputs...
_INPUT_SLOTS = 8


@dataclass(frozen=True)
class CacheEntry:
    item: Guid
    segment: Segment  # its hash is 0: nothing hashes the cached bytes
    inputs: tuple[int, ...]  # hashes of what it was computed from, by which the Kit tells that it is stale
    filler: bytes = b"\xfa" * 4

    @property
    def key(self) -> bytes:
        """What the game looks it up by, and the Kit sorts by."""
        return self.item + self.segment.owner + self.segment.kind


def cache_name(package: Guid) -> str:
    return f"{guid_text(package).upper()}.rdc"


@file_errors()
def cache_path(package: Path, guid: Guid) -> Path | None:
    """The cache of a package under `Assets`, if it has one."""
    module = editable_module(package)
    folder = module and tree(module, CACHES)
    if folder is None:
        return None
    name = cache_name(guid)
    return next(
        (path for path in (folder / name, folder / name.lower(), folder / name.upper()) if path.is_file()), None
    )


@file_errors()
def read_cache(path: Path) -> tuple[CacheEntry, ...]:
    """Every entry, with its data left in the file."""
    with path.open("rb") as file:
        file_size = os.fstat(file.fileno()).st_size
        if file_size < _HEADER.size:
            raise DamagedError(str(path), file_size, "it ends before the header does")
        magic, version, count, table_size = _HEADER.unpack(file.read(_HEADER.size))
        if magic != _MAGIC:
            raise DamagedError(str(path), 0, "it does not begin with RDC0, so it is not a cache")
        if version:
            raise UnknownLayoutError(str(path), f"cache version {version} at offset 4")
        table_end = _HEADER.size + table_size
        if table_size != count * _ENTRY.size or table_end > file_size:
            raise DamagedError(str(path), 8, f"{count} entries in {table_size} bytes do not fit the file")
        table = file.read(table_size)
    entries = []
    for item, owner, kind, offset, size, length, version, *inputs, filler, storage in _ENTRY.iter_unpack(table):
        span = Span(path, offset, length, f"{path}: item {guid_text(item)}")
        span = checked_span(span, kind, storage, table_end, file_size)
        entries.append(
            CacheEntry(item, Segment(owner, kind, version, size, 0, bool(storage), span), (*inputs,), filler)
        )
    return tuple(entries)


def cache_of(package: Path, guid: Guid) -> tuple[CacheEntry, ...]:
    """The entries of a package's cache; none when it has no cache."""
    path = cache_path(package, guid)
    return read_cache(path) if path else ()


def cache_chunks(entries: Sequence[CacheEntry]) -> Iterator[bytes]:
    table_size = len(entries) * _ENTRY.size
    yield _HEADER.pack(_MAGIC, 0, len(entries), table_size)
    offset = _HEADER.size + table_size
    for entry in entries:
        data = entry.segment
        inputs = (*entry.inputs, *[0] * _INPUT_SLOTS)[:_INPUT_SLOTS]
        place = (offset, data.size, data.stored_size)
        yield _ENTRY.pack(
            entry.item, data.owner, data.kind, *place, data.version, *inputs, entry.filler, data.compressed
        )
        offset += data.stored_size
    yield from (entry.segment.stored_bytes() for entry in entries)


def with_cached(item: Item, entries: Iterable[CacheEntry]) -> Item:
    """The item with its cached data as segments. As in the game, data in the package comes first."""
    cached = [e.segment for e in entries if e.item == item.guid and not item.segment(e.segment.kind, e.segment.owner)]
    return replace(item, segments=(*item.segments, *cached)) if cached else item
