"""What `--clip` and `--troop` ask for."""

from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase


@dataclass(frozen=True)
class Wishes:
    """Names or patterns of what the page must have, whatever room it takes."""

    clips: tuple[str, ...] = ()
    troops: tuple[str, ...] = ()


def matches(patterns: Iterable[str], *names: str) -> bool:
    return any(name == pattern or fnmatchcase(name.lower(), pattern.lower()) for pattern in patterns for name in names)
