"""Reading items for the rules. What can't be read is noted once, and the audit goes on."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from racekit_common import RacekitError, cached, file_errors, file_hash
from tpactool import AssetIndex, Entry, Guid, Item, Segment, Span, data_hash

if TYPE_CHECKING:
    from tpactool.formats import ClipRecord, Record

_Value = TypeVar("_Value")
_Record = TypeVar("_Record", bound="Record")
_MANY, _POOLS = 50, 16  # The Kit's layout has a package for each clip. Those share a few results in the cache.


@dataclass(frozen=True)
class ReadFailure:
    entry: Entry
    data: Guid | None  # The type of segment. None for the item's own record.
    error: RacekitError


@dataclass(frozen=True)
class _Batch:
    reader: "Reader"
    items: list[Item]

    @property
    def cache_key(self) -> object:
        spans = [segment.stored for item in self.items for segment in item.segments]
        files = {item.path for item in self.items} | {span.path for span in spans if isinstance(span, Span)}
        with file_errors():
            return sorted(file_hash(path) for path in files if path), b"".join(item.guid for item in self.items)


class _FaultyError(Exception):
    """Carries summaries past the cache, which would not note the faults again."""


def _summarised(summarise: Callable[["Reader", Item], _Value], batch: _Batch) -> list[_Value]:
    reader, failures = batch.reader, len(batch.reader.failures)
    values = [summarise(reader, item) for item in batch.items]
    if reader.failures[failures:] or {e.guid for e in reader.stale} & {item.guid for item in batch.items}:
        raise _FaultyError(values)
    return values


def _clip_records(metadata: list[bytes]) -> list["ClipRecord | None"]:
    from tpactool.formats import ClipRecord

    records: list[ClipRecord | None] = []
    for data in metadata:
        try:
            records.append(ClipRecord.parse(data))
        except RacekitError:
            records.append(None)
    return records


def _batches(items: list[Item]) -> Iterable[list[Item]]:
    """The items that share a result in the cache."""
    counts = Counter(item.path for item in items)
    return _grouped(items, lambda item: item.path if counts[item.path] >= _MANY else item.guid[0] % _POOLS)


def _grouped(values: Iterable[_Value], key: Callable[[_Value], object]) -> Iterable[list[_Value]]:
    groups: dict[object, list[_Value]] = {}
    for value in values:
        groups.setdefault(key(value), []).append(value)
    return groups.values()


class Reader:
    def __init__(self, index: AssetIndex) -> None:
        self.index = index
        self._entries: dict[Guid, Entry] = {}
        self._clip_records: dict[Entry, ClipRecord | None] = {}
        self.items: dict[Entry, Item | None] = {}
        self.failures: list[ReadFailure] = []
        self.stale: dict[Entry, int] = {}  # The hash that the table states, where it is not the true one.

    def item(self, entry: Entry, index: AssetIndex | None = None) -> Item | None:
        if entry not in self.items:
            self._entries[entry.guid] = entry
            self.items[entry] = item = self._attempt(entry, None, lambda: (index or self.index).load(entry))
            if item and item.stored_checksum not in (None, item.checksum):
                self.stale[entry] = item.stored_checksum or 0
        return self.items[entry]

    def load(self, entries: Iterable[Entry]) -> list[Item]:
        """Those that can be read. Each package is opened once."""
        entries = list(dict.fromkeys(entries))
        for group in _grouped(entries, lambda entry: entry.path):
            with self.index.kept_open() as index:
                for entry in group:
                    self.item(entry, index)
        return list(filter(None, map(self.items.get, entries)))

    def load_clips(self, entries: Iterable[Entry]) -> None:
        """Have their records ready. One that can't be read is left to `clip_record`, which notes why."""
        for group in _batches(self.load(entries)):
            records = cached(_clip_records, [item.metadata for item in group])
            for item, record in zip(group, records, strict=True):
                if record:
                    self._clip_records[self._entries[item.guid]] = record

    def summaries(self, summarise: Callable[["Reader", Item], _Value], items: list[Item]) -> dict[Guid, _Value]:
        """What a function learns from each item's data. A build's cache keeps it under the content of the package."""
        found: dict[Guid, _Value] = {}
        for group in _batches(items):
            try:
                values = cached(_summarised, summarise, _Batch(self, group))
            except _FaultyError as faulty:
                values = faulty.args[0]
            found.update(zip((item.guid for item in group), values, strict=True))
        return found

    def by_guid(self, guid: Guid, kind: Guid | None = None) -> Item | None:
        entry = self.index.by_guid(guid)
        return self.item(entry) if entry and kind in (None, entry.kind) else None

    def clip_record(self, entry: Entry) -> "ClipRecord | None":
        """Kept, since many actions play one clip."""
        if entry not in self._clip_records and (item := self.item(entry)):
            from tpactool.formats import ClipRecord

            self._clip_records[entry] = self.record(ClipRecord, item)
        return self._clip_records.get(entry)

    def record(self, layout: type[_Record], item: Item, owner: Guid | None = None) -> _Record | None:
        """None if it is absent or can't be read."""
        entry = self._entries[item.guid]
        if layout.DATA is None:
            return self._attempt(entry, None, lambda: layout.of(item))
        segment = item.segment(layout.DATA, owner)
        payload = None if segment is None else self.payload(item, segment)
        if segment is None or payload is None:
            return None
        return self._attempt(entry, segment.kind, lambda: layout.parse(payload, str(item), segment.version))

    def payload(self, item: Item, segment: Segment) -> bytes | None:
        entry = self._entries[item.guid]
        payload = self._attempt(entry, segment.kind, segment.read)
        in_package = isinstance(segment.stored, Span) and segment.stored.path == item.path  # A cache holds no hashes.
        if payload is not None and in_package and segment.hash != data_hash(payload):
            self.stale[entry] = segment.hash or self.stale.get(entry, 0)
        return payload

    def _attempt(self, entry: Entry, data: Guid | None, read: Callable[[], _Value]) -> _Value | None:
        try:
            return read()
        except RacekitError as error:
            self.failures.append(ReadFailure(entry, data, error))
            return None
