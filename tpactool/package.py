"""The .tpac container: a header, a table of items, then their segments back to back."""

import mmap
import os
import struct
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

from racekit_common import RacekitError, file_errors, once_if_large
from tpactool import kinds
from tpactool.errors import DamagedError, UnknownLayoutError
from tpactool.guids import Guid
from tpactool.items import Item, ItemDependency, Segment, Span, describe

# Plain structs: listing an install walks tens of thousands of entries, and must start quickly.
_MAGIC = b"TPAC"
_HEADER = struct.Struct("<4sI16sIQ")  # magic, version, GUID, item count, table size
_ITEM_HEADS = {  # by the container's version: type, GUID, item version, size of the name
    1: struct.Struct("<16s16s0sI"),
    2: struct.Struct("<16s16s4sI"),
}
_SEGMENT = struct.Struct("<QQQ16s16sQIB")  # offset, size, stored size, owner, type, hash, version, compressed
_DEPENDENCY = struct.Struct("<16s16s16s")
_U32 = struct.Struct("<I")
_U64 = struct.Struct("<Q")
_LONGEST_NAME = 4096
_MOST_ITEMS, _LARGEST_TABLE = 200_000, 50_000_000  # An edit holds every item, several times over.


class Entry(NamedTuple):
    """What the table of contents says of an item at a glance, and where the rest is."""

    kind: Guid
    guid: Guid
    name: str
    path: Path
    offset: int


@dataclass(frozen=True)
class Package:
    guid: Guid
    items: tuple[Item, ...]
    version: int = 2

    @classmethod
    def of(cls, guid: Guid, items: Iterable[Item]) -> Self:
        """A new package, in the Kit's order."""
        ordered = sorted(items, key=lambda item: item.guid)
        for first, second in pairwise(ordered):
            if first.guid == second.guid:
                raise RacekitError(
                    f"{first} and {second} have one GUID, so the game would drop one of them.",
                    "Remove the copy, or give it another name and import it again.",
                )
        return cls(guid, tuple(ordered))

    def with_items(self, changed: Iterable[Item]) -> Self:
        """The package with these in the places of the items that have their GUIDs."""
        by_guid = {item.guid: item for item in changed}
        return replace(self, items=tuple(by_guid.get(item.guid, item) for item in self.items))


class _MappedPackage:
    """An open package's table. It is mapped, so only the pages that are asked for are read."""

    def __init__(self, path: Path, view: mmap.mmap, file_size: int) -> None:
        self.path, self.view, self.file_size = path, view, file_size
        magic, self.version, self.guid, self.count, table_size = _HEADER.unpack_from(view)
        self.table_end: int = _HEADER.size + table_size
        if magic != _MAGIC:
            raise DamagedError(str(path), 0, "it does not begin with TPAC, so it is not a package")
        if self.version not in _ITEM_HEADS:
            raise UnknownLayoutError(str(path), f"container version {self.version} at offset 4")
        if self.table_end <= file_size and (table_size > _LARGEST_TABLE or self.count > _MOST_ITEMS):
            limit = f"{_MOST_ITEMS:,} items in {_LARGEST_TABLE // 1_000_000} MB, the most that racekit reads"
            raise DamagedError(str(path), 24, f"its table has more than {limit}")
        self.head = _ITEM_HEADS[self.version]

    def entries(self) -> list[Entry]:
        view, path, end = self.view, self.path, min(self.table_end, len(self.view))
        head, head_size, u32, u64 = self.head.unpack_from, self.head.size, _U32.unpack_from, _U64.unpack_from
        entries: list[Entry] = []
        start = _HEADER.size
        for _ in range(self.count):
            try:
                kind, guid, _, name_size = head(view, start)
                name_end = start + head_size + name_size
                at = name_end + 16 + u64(view, name_end)[0]
                at += 4 + _SEGMENT.size * u32(view, at)[0]
                at += 4 + _DEPENDENCY.size * u32(view, at)[0]
            except (struct.error, OverflowError):
                raise self._overrun(len(entries), start) from None
            if at > end or name_size > _LONGEST_NAME:
                raise self._overrun(len(entries), start)
            name = view[start + head_size : name_end].decode(errors="surrogateescape")
            entries.append(tuple.__new__(Entry, (kind, guid, name, path, start)))  # Twice as fast as Entry().
            start = at
        if start != self.table_end:
            last = describe(path, entries[-1].kind, entries[-1].name) if entries else str(path)
            raise DamagedError(last, start, f"the table ends here, but the header says {self.table_end}")
        return entries

    def _overrun(self, number: int, start: int) -> DamagedError:
        subject = f"{self.path}: item {number + 1} of {self.count}"
        if (name_start := start + self.head.size) <= len(self.view):
            kind, _, _, name_size = self.head.unpack_from(self.view, start)
            if 0 < name_size <= min(_LONGEST_NAME, len(self.view) - name_start):
                name = self.view[name_start : name_start + name_size].decode(errors="replace")
                subject += f", {describe(None, kind, name)}," if name.isprintable() else ""
        return DamagedError(subject, start, "its entry runs past the end of the table")

    def item(self, entry: Entry) -> Item:
        view = self.view
        subject = describe(self.path, entry.kind, entry.name)
        _, _, version, name_size = self.head.unpack_from(view, entry.offset)
        start = entry.offset + self.head.size + name_size + _U64.size
        end = start + _U64.unpack_from(view, start - _U64.size)[0]
        rows, at = self._rows(_SEGMENT, end + _U64.size)
        segments = []
        for offset, size, length, owner, kind, hash_, data_version, storage in _SEGMENT.iter_unpack(rows):
            span = checked_span(Span(self.path, offset, length, subject), kind, storage, self.table_end, self.file_size)
            segments.append(Segment(owner, kind, data_version, size, hash_, bool(storage), span))
        return Item(
            entry.kind,
            entry.guid,
            entry.name,
            view[start:end],
            tuple(segments),
            tuple(map(ItemDependency._make, _DEPENDENCY.iter_unpack(self._rows(_DEPENDENCY, at)[0]))),
            int.from_bytes(version, "little"),
            _U64.unpack_from(view, end)[0],
            self.path,
        )

    def _rows(self, row: struct.Struct, start: int) -> tuple[bytes, int]:
        """A counted list's bytes, and where it ends."""
        end = start + _U32.size + row.size * _U32.unpack_from(self.view, start)[0]
        return self.view[start + _U32.size : end], end


def checked_span(span: Span, kind: Guid, storage: int, table_end: int, file_size: int) -> Span:
    if storage > 1:
        fault = f"its storage is {storage}, not 0 or 1"
    elif span.length and not table_end <= span.offset <= file_size - span.length:
        fault = f"its {span.length} bytes are not between the table's end, {table_end}, and the file's, {file_size}"
    else:
        return span if span.length else span._replace(offset=table_end)
    raise DamagedError(f"{span.subject} ({kinds.kind_name(kind)})", span.offset, fault)


@contextmanager
def _opened(path: Path) -> Iterator[_MappedPackage]:
    with file_errors(), path.open("rb") as file:
        if (size := os.fstat(file.fileno()).st_size) < _HEADER.size:
            raise DamagedError(str(path), size, "it ends before the header does")
        table_size = min(_HEADER.unpack(file.read(_HEADER.size))[-1], _LARGEST_TABLE)
        with mmap.mmap(file.fileno(), min(size, _HEADER.size + table_size), access=mmap.ACCESS_READ) as view:
            yield _MappedPackage(path, view, size)


@once_if_large
def read_table(path: Path) -> tuple[Entry, ...]:
    with _opened(path) as file:
        return tuple(file.entries())


def read_item(entry: Entry) -> Item:
    with _opened(entry.path) as file:
        return file.item(entry)


@contextmanager
def item_reader() -> Iterator[Callable[[Entry], Item]]:
    """`read_item` for many items. Each package is opened once, and stays open to the end of the block."""
    with ExitStack() as stack:
        opened = cache(lambda path: stack.enter_context(_opened(path)))
        yield lambda entry: opened(entry.path).item(entry)


def read_package_guid(path: Path) -> Guid:
    with _opened(path) as file:
        return bytes(file.guid)


def read_package(path: Path) -> Package:
    """Every item, with its segments left in the file."""
    with _opened(path) as file:
        return Package(file.guid, tuple(map(file.item, file.entries())), file.version)


def package_chunks(package: Package) -> Iterator[bytes]:
    """The file, piece by piece. Segments that were read from a file are copied one at a time, as they are stored."""
    head = _ITEM_HEADS[package.version]
    table_size = sum(len(_entry_bytes(item, head, 0)) for item in package.items)
    yield _HEADER.pack(_MAGIC, package.version, package.guid, len(package.items), table_size)
    offset = _HEADER.size + table_size
    for item in package.items:
        yield _entry_bytes(item, head, offset)
        offset += sum(segment.stored_size for segment in item.segments)
    for item in package.items:
        yield from (segment.stored_bytes() for segment in item.segments)


def _entry_bytes(item: Item, head: struct.Struct, offset: int) -> bytes:
    name = item.name.encode(errors="surrogateescape")
    parts = [
        *(head.pack(item.kind, item.guid, _U32.pack(item.version), len(name)), name),
        *(_U64.pack(len(item.metadata)), item.metadata),
        _U64.pack(item.checksum if item.stored_checksum is None else item.stored_checksum),
        _U32.pack(len(item.segments)),
    ]
    for s in item.segments:
        parts.append(_SEGMENT.pack(offset, s.size, s.stored_size, s.owner, s.kind, s.hash, s.version, s.compressed))
        offset += s.stored_size
    return b"".join([*parts, _U32.pack(len(item.dependencies)), *map(b"".join, item.dependencies)])
