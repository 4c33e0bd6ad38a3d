"""Reading items for the rules. What can't be read is noted once, and the audit goes on."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from racekit_common import RacekitError
from tpactool import AssetIndex, Entry, Guid, Item, Segment, Span, data_hash

if TYPE_CHECKING:
    from tpactool.formats import ClipRecord, Record

_Value = TypeVar("_Value")
_Record = TypeVar("_Record", bound="Record")


@dataclass(frozen=True)
class ReadFailure:
    entry: Entry
    data: Guid | None  # The type of segment. None for the item's own record.
    error: RacekitError


class Reader:
    def __init__(self, index: AssetIndex) -> None:
        self.index = index
        self._entries: dict[Guid, Entry] = {}
        self._clip_records: dict[Entry, ClipRecord | None] = {}
        self.items: dict[Entry, Item | None] = {}
        self.failures: list[ReadFailure] = []
        self.stale: dict[Entry, int] = {}  # The hash that the table states, where it is not the true one.

    def item(self, entry: Entry) -> Item | None:
        if entry not in self.items:
            self._entries[entry.guid] = entry
            self.items[entry] = item = self._attempt(entry, None, lambda: self.index.load(entry))
            if item and item.stored_checksum not in (None, item.checksum):
                self.stale[entry] = item.stored_checksum or 0
        return self.items[entry]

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
