"""Which files a job read, and what it learnt of them, so that it can be skipped until one of them changes."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache, wraps
from pathlib import Path
from stat import S_ISDIR
from typing import Any, TypeVar

import xxhash

Fact = TypeVar("Fact")
Read = TypeVar("Read")
Stamps = dict[str, str]
"""Absolute path -> the file's stamp."""

_WATCHED: ContextVar[Stamps | None] = ContextVar("watched", default=None)
_FACTS: ContextVar[list[Any] | None] = ContextVar("facts", default=None)
_OUR_OWN = re.compile(r"\..*|build")  # A build must not make itself stale by what it writes beside its recipe.
_LARGE = 4_000_000  # bytes. A smaller file is quick to read, and can be written twice within one tick of its stamp.


def stamp(path: Path) -> str:
    """Text that changes whenever the file does, or the names in the folder. It is empty when there is neither."""
    try:
        status = path.stat()
        if S_ISDIR(status.st_mode):
            names = sorted(file.name for file in path.iterdir() if not _OUR_OWN.fullmatch(file.name))
            return xxhash.xxh3_64_hexdigest(ascii(names).encode())
    except (OSError, ValueError):
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def once_if_large(read: Callable[[Path], Read]) -> Callable[[Path], Read]:
    """Several steps of a build ask about one package. A large one is read again only when its stamp has changed."""
    known = lru_cache(500)(lambda path, _place, _stamp: read(path))

    @wraps(read)
    def read_once(path: Path) -> Read:
        with suppress(OSError):  # `read` says what is wrong.
            if path.stat().st_size > _LARGE:
                return known(path, path.absolute(), stamp(path))
        return read(path)

    return read_once


def note_input(path: Path) -> None:
    """Say that the running job depends on this file, on its absence, or on the names in a folder that it searched."""
    if (stamps := _WATCHED.get()) is not None:
        stamps.setdefault(str(path.absolute()), stamp(path))


def note_stamps(earlier: Stamps) -> None:
    """Say that the running job depends on what another one read."""
    if (stamps := _WATCHED.get()) is not None:
        for path, then in earlier.items():
            stamps.setdefault(path, then)


@contextmanager
def watching_inputs() -> Iterator[Stamps]:
    """What is noted inside counts for the job around it too."""
    stamps: Stamps = {}
    token = _WATCHED.set(stamps)
    try:
        yield stamps
    finally:
        _WATCHED.reset(token)
        note_stamps(stamps)


def note_facts(facts: Iterable[object]) -> None:
    """Tell the running job something besides a result. A result from the cache tells it again."""
    if (noted := _FACTS.get()) is not None:
        noted += facts


@contextmanager
def watching_facts(kind: type[Fact]) -> Iterator[list[Fact]]:
    """Afterwards, the list has the facts of this kind. All count for the job around it too."""
    noted: list[object] = []
    chosen: list[Fact] = []
    token = _FACTS.set(noted)
    try:
        yield chosen
    finally:
        _FACTS.reset(token)
        note_facts(noted)
        chosen += (fact for fact in noted if isinstance(fact, kind))


@contextmanager
def unwatched() -> Iterator[None]:
    """For files that the job accounts for by their content."""
    token = _WATCHED.set(None)
    try:
        yield
    finally:
        _WATCHED.reset(token)
