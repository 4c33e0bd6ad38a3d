"""What a cache entry was computed from, by which the Kit tells a true entry from a stale one."""

from collections.abc import Callable, Iterable

from tpactool import kinds
from tpactool.cache import CacheEntry
from tpactool.formats.clip import ClipRecord
from tpactool.formats.texture import TextureRecord
from tpactool.guids import Guid
from tpactool.items import Item, Segment

FindItem = Callable[[Guid], Item | None]


def input_hashes(item: Item, cooked: Segment, find: FindItem) -> tuple[int | None, int | None]:
    """The first two hashes of a true entry. One is None where we can't know it."""
    if cooked.kind in (kinds.VERTEX_STREAM, kinds.CLOTH_COOK, kinds.CLOTH_MAP):
        return _hash(item, kinds.EDIT_DATA, cooked.owner), None if cooked.kind == kinds.CLOTH_MAP else 0
    if cooked.kind == kinds.PIXELS and item.kind == kinds.TEXTURE:
        return TextureRecord.of(item).source_hash, _hash(item, kinds.TEXTURE_SETTINGS)
    if cooked.kind == kinds.OPTIMIZED and item.kind == kinds.CLIP:
        return _hash(find(ClipRecord.of(item).master), kinds.KEYS), item.checksum
    return None, None


def cache_entries(items: Iterable[Item], find: FindItem) -> list[CacheEntry]:
    """The items' cooked segments as a cache holds them."""
    entries = [
        CacheEntry(item.guid, segment, tuple(known or 0 for known in input_hashes(item, segment, find)))
        for item in items
        for segment in item.segments
        if segment.kind in kinds.COOKED
    ]
    return sorted(entries, key=lambda entry: entry.key)


def _hash(item: Item | None, kind: Guid, owner: Guid | None = None) -> int | None:
    segment = item.segment(kind, owner) if item else None
    return segment.hash if segment else None
