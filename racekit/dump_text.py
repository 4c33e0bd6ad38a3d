"""A dumped asset as indented text. Lists of short records, such as bones, bodies and joints, become tables."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tpactool.dumping import AssetDump

_MOST_COLUMNS = 16
_LONGEST_ROW = 12  # values; a longer list of numbers is given by its length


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
