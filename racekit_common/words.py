"""Counts and lists, as messages word them."""

from collections.abc import Iterable


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Iterable[str], most: int = 3) -> str:
    """As in "a, b, c and 12 more"."""
    parts = list(names)
    if len(parts) > most + 1:
        parts[most:] = [f"{len(parts) - most:,} more"]
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def quoted(names: Iterable[str], most: int = 3) -> str:
    return listed((f'"{name}"' for name in names), most)
