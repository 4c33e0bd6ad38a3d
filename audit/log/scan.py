"""Find texts in a log of any size. A large one often repeats a few lines millions of times."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, islice
from pathlib import Path

from audit.fixes.editor import encoding_of
from audit.log.sieve import Sieve

_TIME = r"\[\d\d:\d\d:\d\d\.\d\d\d\] ?"
_ENTRY_START = re.compile(f"\n{_TIME}")
_LINE = re.compile(f"(?:{_TIME})?(.*)")
_LINES = re.compile(f"(?:{_TIME})?(.*(?:\n(?!{_TIME}).+){{0,4}})")  # with a few below it that have no time
_BLOCK = 1 << 20  # characters
_LONGEST_TEXT = 600
_MOST_TAKEN_SINGLY = 1000  # lines of a block; with more, it is quicker to find its distinct ones first
_MOST_DISTINCT = 2000  # lines for one text, which bounds time and memory; the rest are counted


@dataclass
class Hit:
    line: int  # its first
    count: int


@dataclass
class LogScan:
    hits: dict[str, dict[str, Hit]]  # by the text that was sought, then by the line without its time
    unlisted: Counter[str] = field(default_factory=Counter)  # how often a text stood in other lines
    lines: int = 0
    last: str = ""  # the last line that holds anything
    has_times: bool = False


def scan_log(path: Path, texts: Collection[str], going_on: Collection[str]) -> LogScan:
    """A line that holds one of `going_on` comes with the lines below it that have no time."""
    scan = LogScan({text: {} for text in texts})
    sieve = Sieve(texts)
    with path.open("rb") as start:
        encoding = encoding_of(start.read(4))
    with path.open(encoding=encoding, errors="replace", newline="\n") as file:
        while block := file.read(_BLOCK) + file.readline(_BLOCK):
            block = "\n" + block.removeprefix("\ufeff")
            _scan_block(scan, block, sieve, going_on)
            scan.lines += block.count("\n", 0, -1)
            if last := block.rstrip("\0\r\n\t ").rpartition("\n")[2]:  # A crash may leave zeros at the end.
                scan.last = re.sub(f"^{_TIME}", "", last)[:_LONGEST_TEXT]
    return scan


def _scan_block(scan: LogScan, block: str, sieve: Sieve, going_on: Collection[str]) -> None:
    scan.has_times = scan.has_times or bool(_ENTRY_START.search(block))
    totals = {text: count for text in sieve.may_stand_in(block) if (count := block.count(text))}
    scan.unlisted.update(totals)
    sought = [text for text in totals if len(scan.hits[text]) < _MOST_DISTINCT]
    is_crowded = sum(totals[text] for text in sought) > _MOST_TAKEN_SINGLY
    entries = Counter(_ENTRY_START.split(block) if is_crowded else [block])
    joined = "\n\n".join(entries)
    ends, counts = [*accumulate(len(entry) + 2 for entry in entries)], [*entries.values()]
    for text in sought:
        hits, at, number = scan.hits[text], 0, scan.lines
        for start in islice(_lines_with(text, joined), _MOST_DISTINCT):
            line = (_LINES if text in going_on else _LINE).match(joined, start, start + _LONGEST_TEXT)
            assert line
            found = line[1].replace("\r", "").strip()
            if found not in hits:  # Entries keep the order in which they first came.
                before, at = at, block.find(line[1], at) if is_crowded else start
                number += block.count("\n", before, at)
                hits[found] = Hit(number, 0)
            count = counts[bisect_right(ends, start)]
            hits[found].count += count
            scan.unlisted[text] -= count


def _lines_with(text: str, lines: str) -> Iterator[int]:
    """Where each begins."""
    end = 0
    while end >= 0 and (at := lines.find(text, end)) >= 0:
        end = lines.find("\n", at)
        yield lines.rfind("\n", 0, at) + 1
