"""Near misses among the game's names."""

from collections.abc import Iterable
from difflib import get_close_matches

_LONGEST_NAME = 200


def near_miss(name: str, known: Iterable[str], likeness: float = 0.8) -> str | None:
    """The known name that this is a slip for. The game's names share long stems, so the bar is high."""
    by_lower_case = {other.lower(): other for other in sorted(known) if other != name}
    matches = get_close_matches(name.strip().lower()[:_LONGEST_NAME], by_lower_case, n=1, cutoff=likeness)
    return by_lower_case[matches[0]] if matches else None


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence to start a remedy with, or nothing."""
    match = near_miss(name, known)
    return f'Did you mean "{match}"? ' if match else ""
