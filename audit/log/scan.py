"""Find texts in a log of any size. A large one repeats a few lines, so each block is reduced to its distinct ones."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, islice
from pathlib import Path

from audit.fixes.editor import encoding_of

_TIME = r"\[\d\d:\d\d:\d\d\.\d\d\d\] ?"
_ENTRY_START = re.compile(f"\n{_TIME}")
_BLOCK = 1 << 20  # characters
_LONGEST_TEXT = 600
_MOST_BELOW = 4  # lines with no time that are kept with the one above
_MOST_DISTINCT = 2000  # lines for one text, which bounds time and memory; the rest are counted


@dataclass
class Hit:
    line: int  # its first
    count: int


@dataclass
class LogScan:
    hits: dict[str, dict[str, Hit]]  # by the text that was sought, then by the line without its time
    unlisted: Counter[str] = field(default_factory=Counter)
    lines: int = 0
    last: str = ""  # the last line that holds anything
    has_times: bool = False


def scan_log(path: Path, texts: Collection[str], going_on: Collection[str]) -> LogScan:
    """A line that holds one of `going_on` comes with the lines below it that have no time."""
    scan = LogScan({text: {} for text in texts})
    with path.open("rb") as start:
        encoding = encoding_of(start.read(4))
    with path.open(encoding=encoding, errors="replace") as file:
        while block := file.read(_BLOCK) + file.readline(_BLOCK):
            block = "\n" + block.removeprefix("\ufeff")
            _scan_block(scan, block, going_on)
            scan.lines += block.count("\n", 0, -1)
            if last := block.rstrip("\0\n\t ").rpartition("\n")[2]:  # A crash may leave zeros at the end.
                scan.last = re.sub(f"^{_TIME}", "", last)[:_LONGEST_TEXT]
    return scan


def _scan_block(scan: LogScan, block: str, going_on: Collection[str]) -> None:
    parts = _ENTRY_START.split(block)
    scan.has_times |= len(parts) > 1
    entries = Counter(parts)
    joined = "\n".join(entries) + "\n"
    present = [text for text in scan.hits if text in joined]
    if not present:
        return
    ends, counts = [*accumulate(len(entry) + 1 for entry in entries)], [*entries.values()]
    for text in present:
        hits, taken = scan.hits[text], 0
        at, number = 0, scan.lines
        for start, end in islice(_lines_with(text, joined), _MOST_DISTINCT if len(hits) < _MOST_DISTINCT else 0):
            entry = bisect_right(ends, start)
            end = min(ends[entry] - 1 if text in going_on else end, start + _LONGEST_TEXT)
            found = "\n".join(joined[start:end].split("\n")[: 1 + _MOST_BELOW]).strip()
            if found not in hits:  # Entries keep the order in which they first came.
                before, at = at, block.find(found, at)
                number += block.count("\n", before, at)
                hits[found] = Hit(number, 0)
            hits[found].count += counts[entry]
            taken += counts[entry]
        if not taken or taken >= _MOST_DISTINCT:
            scan.unlisted[text] += block.count(text) - taken


def _lines_with(text: str, lines: str) -> Iterator[tuple[int, int]]:
    end = 0
    while (at := lines.find(text, end)) >= 0:
        end = lines.find("\n", at)
        yield lines.rfind("\n", 0, at) + 1, end
