"""Publishing as the Kit does it: the editor's packages and caches become one package with all data inline."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tpactool import kinds
from tpactool.cache import cache_of, with_cached
from tpactool.cooked import FindItem, cook, is_stale, missing_data
from tpactool.errors import UnknownLayoutError
from tpactool.formats.metamesh import MetameshRecord
from tpactool.items import Item, Segment, data_hash
from tpactool.package import read_package

_ORDER = {kinds.NAME_TABLE: 0, kinds.EDIT_DATA: 1, kinds.VERTEX_STREAM: 2}


def published_items(path: Path, find: FindItem) -> Iterator[tuple[Item, int]]:
    """Each item of an editor package as it is published, and how many of its segments had to be cooked here."""
    package = read_package(path)
    entries = cache_of(path, package.guid)
    for item in package.items:
        if item.kind == kinds.SOURCE:
            continue
        own = [entry for entry in entries if entry.item == item.guid]
        try:
            if item.kind == kinds.METAMESH:  # The cache may still hold data for meshes that an earlier import had.
                owners = {item.guid, *(mesh.guid for mesh in MetameshRecord.of(item).meshes)}
                own = [entry for entry in own if entry.segment.owner in owners]
            stale = [entry for entry in own if is_stale(entry, item, find)]
            whole = with_cached(item, (entry for entry in own if entry not in stale))
            lacking = dict.fromkeys([*missing_data(whole), *((e.segment.kind, e.segment.owner) for e in stale)])
        except UnknownLayoutError:
            whole, lacking = with_cached(item, own), {}
        segments = [
            *(segment for segment in item.segments if segment.kind not in kinds.EDITOR_ONLY),
            *map(_inline, whole.segments[len(item.segments) :]),
            *(cook(item, kind, owner, find) for kind, owner in lacking),
        ]
        segments.sort(key=lambda segment: _ORDER.get(segment.kind, len(_ORDER)))
        yield replace(item, segments=tuple(segments)), len(lacking)


def _inline(cached: Segment) -> Segment:
    payload = cached.read()
    if cached.compressed:
        return replace(cached, hash=data_hash(payload))
    return Segment.of(cached.owner, cached.kind, payload, version=cached.version)
