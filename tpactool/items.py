"""Items and their segments. A segment stays in its file until it is read."""

import struct
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

import lz4.block
import xxhash

from racekit_common import file_errors
from tpactool import kinds
from tpactool.errors import DamagedError, MissingDataError
from tpactool.guids import Guid

_LZ4_BEST_RATIO = 255
_LARGEST_UNPACKED = 400_000_000  # An 8192 x 8192 texture of raw pixels has 358 MB.


def data_hash(payload: bytes) -> int:
    return xxhash.xxh64_intdigest(payload)


def readable(name: str) -> str:
    """A name with its control characters, and any bytes that are not UTF-8, spelled out."""
    return name if name.isprintable() else repr(name)[1:-1]


def describe(path: Path | None, kind: Guid, name: str) -> str:
    """How messages name an item."""
    return f'{f"{path}: " if path else ""}{kinds.kind_name(kind)} "{readable(name)}"'


class Span(NamedTuple):
    """Where a segment's bytes lie. Its range has been checked against the file's size."""

    path: Path
    offset: int
    length: int
    subject: str

    @file_errors()
    def read(self) -> bytes:
        with self.path.open("rb") as file:
            file.seek(self.offset)
            stored = file.read(self.length)
        if len(stored) < self.length:
            raise DamagedError(self.subject, self.offset, "the file was cut short while it was being read")
        return stored


@dataclass(frozen=True, slots=True)
class Segment:
    owner: Guid  # the item, or one mesh of a metamesh
    kind: Guid
    version: int
    size: int  # of the payload
    hash: int  # of the payload, as the file states it
    compressed: bool
    stored: bytes | Span

    @classmethod
    def of(cls, owner: Guid, kind: Guid, payload: bytes, compressed: bool = True, version: int | None = None) -> Self:
        stored = lz4.block.compress(payload, store_size=False) if compressed else payload
        version = kinds.DATA_VERSIONS.get(kind, 0) if version is None else version
        return cls(owner, kind, version, len(payload), data_hash(payload), compressed, stored)

    @property
    def stored_size(self) -> int:
        return self.stored.length if isinstance(self.stored, Span) else len(self.stored)

    def stored_bytes(self) -> bytes:
        return self.stored.read() if isinstance(self.stored, Span) else self.stored

    def read(self) -> bytes:
        """The payload. Its hash is not checked, since the game loads data with a stale one."""
        if self.compressed and self.size > _LZ4_BEST_RATIO * self.stored_size:
            raise self._damaged(f"{self.stored_size} compressed bytes can't contain {self.size}")
        if max(self.size, self.stored_size) > _LARGEST_UNPACKED:
            raise self._damaged(f"it unpacks to more than {_LARGEST_UNPACKED:,} bytes, the most that racekit reads")
        payload = self._unpacked() if self.compressed else self.stored_bytes()
        if len(payload) != self.size:
            raise self._damaged(f"{len(payload)} bytes where the table says {self.size}")
        return payload

    def _unpacked(self) -> bytes:
        try:
            return bytes(lz4.block.decompress(self.stored_bytes(), uncompressed_size=self.size))
        except lz4.block.LZ4BlockError:
            raise self._damaged("it does not decompress") from None

    def _damaged(self, fault: str) -> DamagedError:
        subject, offset = (self.stored.subject, self.stored.offset) if isinstance(self.stored, Span) else ("Data", 0)
        return DamagedError(f"{subject} ({kinds.kind_name(self.kind)})", offset, fault)


class ItemDependency(NamedTuple):
    item: Guid
    owner: Guid  # with `kind`, one piece of that item's data; or both zero
    kind: Guid


@dataclass(frozen=True, slots=True)
class Item:
    kind: Guid
    guid: Guid
    name: str
    metadata: bytes  # the record; `tpactool.formats` decodes it
    segments: tuple[Segment, ...] = ()
    dependencies: tuple[ItemDependency, ...] = ()
    version: int = 0
    stored_checksum: int | None = None  # as read; None writes the true one
    path: Path | None = None  # the package that it came from

    def __str__(self) -> str:
        return describe(self.path, self.kind, self.name)

    @property
    def checksum(self) -> int:
        return data_hash(struct.pack("<Q", len(self.metadata)) + self.metadata)

    def segment(self, kind: Guid, owner: Guid | None = None) -> Segment | None:
        """The first segment of this type, of any owner unless one is given."""
        return next((s for s in self.segments if s.kind == kind and owner in (None, s.owner)), None)

    def required_segment(self, kind: Guid, owner: Guid | None = None) -> Segment:
        segment = self.segment(kind, owner)
        if segment is None:
            raise MissingDataError(str(self), kinds.kind_name(kind))
        return segment

    def data(self, kind: Guid, owner: Guid | None = None) -> bytes:
        return self.required_segment(kind, owner).read()

    def with_metadata(self, metadata: bytes) -> Self:
        return self if metadata == self.metadata else replace(self, metadata=metadata, stored_checksum=None)

    def with_segment(self, segment: Segment) -> Self:
        """The item with this segment in the place of the one with its owner and type, or added."""
        old = self.segment(segment.kind, segment.owner)
        if old is None:
            return replace(self, segments=(*self.segments, segment))
        return replace(self, segments=tuple(segment if s is old else s for s in self.segments))
