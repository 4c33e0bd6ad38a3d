"""Which files a job read, so that it can be skipped until one of them changes."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

Stamps = dict[str, str]
"""Absolute path -> the file's stamp."""

_WATCHED: ContextVar[Stamps | None] = ContextVar("watched", default=None)


def stamp(path: Path) -> str:
    """Text that changes whenever the file does. It is empty when there is no file."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def note_input(path: Path) -> None:
    """Say that the running job depends on this file, or on its absence."""
    if (stamps := _WATCHED.get()) is not None:
        stamps.setdefault(str(path.absolute()), stamp(path))


@contextmanager
def watching_inputs() -> Iterator[Stamps]:
    stamps: Stamps = {}
    token = _WATCHED.set(stamps)
    try:
        yield stamps
    finally:
        _WATCHED.reset(token)
