"""Items and their records as plain data for JSON, and as indented text with tables."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tpactool import kinds
from tpactool.cache import CacheEntry
from tpactool.errors import UnknownLayoutError
from tpactool.formats.clip import USAGE_FIELDS, Usage
from tpactool.formats.known import ITEM_RECORDS, SEGMENT_RECORDS
from tpactool.formats.record import Record
from tpactool.formats.skeleton import BoneRecord
from tpactool.guids import NO_GUID, guid_text
from tpactool.index import AssetIndex
from tpactool.items import Item, Segment, readable
from tpactool.package import Entry, read_item

_BULKY = (kinds.EDIT_DATA, kinds.VERTEX_STREAM, kinds.KEYS, kinds.OPTIMIZED, kinds.CLOTH_COOK, kinds.CLOTH_MAP)
_MOST_COLUMNS = 16
_LONGEST_ROW = 12  # values; a longer list of numbers is given by its length


@dataclass(frozen=True)
class SegmentDump:
    type: str
    owner: str
    version: int
    size: int
    stored_size: int
    cached: bool
    record: dict[str, Any] | None  # None when it is opaque, or bulky and not asked for


@dataclass(frozen=True)
class AssetDump:
    type: str
    name: str
    guid: str
    package: Path | None
    record: dict[str, Any]  # for a type or version that we don't know, why it is opaque and its bytes
    segments: tuple[SegmentDump, ...]
    dependencies: tuple[str, ...]
    references: dict[str, str]  # the names of the items that its record points to, by GUID, where they were found


def dump_item(entry: Entry, index: AssetIndex, full: bool) -> AssetDump:
    """`full` adds vertices and keys."""
    item, inline_segments = index.load(entry), len(read_item(entry).segments)
    record = {"opaque": "a type that racekit does not decode", "bytes": item.metadata.hex()}
    if item.kind in ITEM_RECORDS:
        record = _decoded(lambda: ITEM_RECORDS[item.kind].of(item))
        record |= {"bytes": item.metadata.hex()} if "opaque" in record else {}
    segments = (_dump_segment(item, s, place >= inline_segments, full) for place, s in enumerate(item.segments))
    needs = tuple(guid_text(dependency.item) for dependency in item.dependencies)
    # A record holds each GUID that it refers to as 16 plain bytes.
    windows = (item.metadata[start : start + len(NO_GUID)] for start in range(len(item.metadata)))
    references = {guid_text(found.guid): readable(found.name) for found in filter(None, map(index.by_guid, windows))}
    kind, name = kinds.kind_name(item.kind), readable(item.name)
    return AssetDump(kind, name, guid_text(item.guid), item.path, record, (*segments,), needs, references)


def dump_cached(path: Path, entry: CacheEntry, full: bool) -> AssetDump:
    """An entry of a cache whose package is not at hand."""
    owner = guid_text(entry.item)
    segment = _dump_segment(Item(NO_GUID, entry.item, owner, b"", path=path), entry.segment, True, full)
    return AssetDump(segment.type, owner, owner, path, {"input_hashes": list(entry.inputs)}, (segment,), (), {})


def _dump_segment(item: Item, segment: Segment, cached: bool, full: bool) -> SegmentDump:
    layout = SEGMENT_RECORDS.get(segment.kind)
    record = (
        _decoded(lambda: layout.of_segment(item, segment)) if layout and (full or segment.kind not in _BULKY) else None
    )
    kind, owner = kinds.kind_name(segment.kind), guid_text(segment.owner)
    return SegmentDump(kind, owner, segment.version, segment.size, segment.stored_size, cached, record)


def _decoded(read: Callable[[], Record]) -> dict[str, Any]:
    try:
        return dict(_plain(read()))
    except UnknownLayoutError as error:
        return {"opaque": error.variant}


def _plain(value: Any) -> Any:
    if isinstance(value, BoneRecord):
        frame = dict(zip(("x_axis", "y_axis", "z_axis", "origin"), value.frame[:, :3].tolist(), strict=True))
        return {"name": readable(value.name), "parent": value.parent, **frame}
    if isinstance(value, Usage):
        return {"kind": value.kind, **dict(zip(USAGE_FIELDS[value.kind], value.values, strict=True))}
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, np.ndarray):
        return {name: value[name].tolist() for name in value.dtype.names} if value.dtype.names else value.tolist()
    if isinstance(value, tuple):
        members = list(map(_plain, value))
        return dict(zip(value._fields, members, strict=True)) if hasattr(value, "_fields") else members
    if isinstance(value, bytes):
        return (None if value == NO_GUID else guid_text(value)) if len(value) == len(NO_GUID) else value.hex()
    return readable(value) if isinstance(value, str) else value


def dump_lines(asset: AssetDump) -> Iterator[str]:
    yield f'{asset.type} "{asset.name}"  {asset.guid}  in {asset.package}'
    for line in _record_lines(asset.record, "  "):
        yield line + "".join(f" ({name})" for guid, name in asset.references.items() if guid in line)
    if asset.dependencies:
        yield f"  depends on: {', '.join(asset.dependencies)}"
    for segment in asset.segments:
        place = ", in the cache" if segment.cached else ""
        owner = "" if segment.owner == asset.guid else f" of {segment.owner}"
        yield f"  [{segment.type}]{owner}: version {segment.version}, {segment.size} bytes{place}"
        yield from _record_lines(segment.record or {}, "    ")
    yield ""


def _record_lines(record: Mapping[str, Any], indent: str) -> Iterator[str]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield f"{indent}{key}:"
            yield from _record_lines(value, f"{indent}  ")
        elif not (isinstance(value, list) and value and isinstance(value[0], dict)):
            yield f"{indent}{key}: {_cell(value)}"
        elif len(value[0]) <= _MOST_COLUMNS:
            yield f"{indent}{key}:"
            yield from _table_lines(value, f"{indent}  ")
        else:
            yield from _record_lines({f"{key}[{number}]": member for number, member in enumerate(value)}, indent)


def _table_lines(records: Sequence[Mapping[str, Any]], indent: str) -> Iterator[str]:
    rows = [{"#": number, **_flat(record)} for number, record in enumerate(records)]
    headers = list(dict.fromkeys(key for row in rows for key in row))
    lines = [headers, *([_cell(row.get(key)) for key in headers] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return (indent + "  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def _flat(record: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in record.items():
        flat |= {f"{key}.{inner}": cell for inner, cell in value.items()} if isinstance(value, dict) else {key: value}
    return flat


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{round(value, 4) + 0:.5g}"
    if isinstance(value, list):
        if len(value) > _LONGEST_ROW and not isinstance(value[0], str):
            return f"({len(value)} values)"
        return " ".join(map(_cell, value)) or "-"
    text = "-" if value in (None, "") else str(value)
    return f"({len(text) // 2} bytes)" if re.fullmatch("[0-9a-f]{64,}", text) else text
