"""The diff of a fix. difflib alone takes ten seconds on a large action_sets.xml, whose lines repeat in every race."""

from collections.abc import Iterator
from difflib import Match, SequenceMatcher

_ANCHOR = 3  # This many equal lines end a change.
_CONTEXT = 2


def unified_diff(old: list[str], new: list[str], name: str) -> str:
    lines = []
    for hunk in _Matcher(old, new).get_grouped_opcodes(_CONTEXT):
        lines.append(f"@@ -{_range(hunk[0][1], hunk[-1][2])} +{_range(hunk[0][3], hunk[-1][4])} @@")
        for tag, old_start, old_end, new_start, new_end in hunk:
            lines += (f"{' ' if tag == 'equal' else '-'}{line}" for line in old[old_start:old_end])
            lines += (f"+{line}" for line in new[new_start:new_end] if tag != "equal")
    return "\n".join([f"--- {name}", f"+++ {name}", *lines] if lines else [])


def _range(start: int, end: int) -> str:
    return f"{end}" if end == start + 1 else f"{start + (end > start)},{end - start}"


class _Matcher(SequenceMatcher[str]):
    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__()
        self._blocks = [*_equal_runs(old, new), Match(len(old), len(new), 0)]

    def get_matching_blocks(self) -> list[Match]:
        return self._blocks


def _equal_runs(old: list[str], new: list[str]) -> Iterator[Match]:
    at_old = at_new = 0
    while at_old < len(old) and at_new < len(new):
        next_old, next_new = _next_anchor(old, new, at_old, at_new)
        between = SequenceMatcher(None, old[at_old:next_old], new[at_new:next_new]).get_matching_blocks()[:-1]
        yield from (Match(at_old + run.a, at_new + run.b, run.size) for run in between)
        at_old, at_new = next_old, next_new
        while at_old < len(old) and at_new < len(new) and old[at_old] == new[at_new]:
            at_old, at_new = at_old + 1, at_new + 1
        if at_old > next_old:
            yield Match(next_old, next_new, at_old - next_old)


def _next_anchor(old: list[str], new: list[str], at_old: int, at_new: int) -> tuple[int, int]:
    """The nearest places from which both go on alike, or their ends."""
    in_old: dict[tuple[str, ...], int] = {}
    in_new: dict[tuple[str, ...], int] = {}
    for step in range(max(len(old) - at_old, len(new) - at_new)):
        here, there = at_old + step, at_new + step
        ours, theirs = tuple(old[here : here + _ANCHOR]), tuple(new[there : there + _ANCHOR])
        in_old.setdefault(ours, here)
        in_new.setdefault(theirs, there)
        for lines in filter(None, (ours, theirs)):
            if lines in in_old and lines in in_new:
                return in_old[lines], in_new[lines]
    return len(old), len(new)
