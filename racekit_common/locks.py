"""One lock for every command that reads, changes and writes a file or a module."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from racekit_common.files import file_errors, resolved

_MANIFEST = "SubModule.xml"


@contextmanager
def locked(*paths: Path) -> Iterator[None]:
    """Wait until no other racekit works on these files or folders, which need not exist.

    A module and all that is in it share one lock. The thread that holds a lock may take it again; its workers may not.
    """
    from filelock import FileLock

    with ExitStack() as held:
        with file_errors():
            for name in sorted(set(map(_lock_name, paths))):  # In one order, so that two never wait for each other.
                # The lock is no file in the game, which must be left as it was. It is freed when its holder dies.
                held.enter_context(FileLock(Path(tempfile.gettempdir(), name), is_singleton=True))
        yield


def enclosing_module(path: Path) -> Path | None:
    """The module that a resolved path is, or is in."""
    return next((folder for folder in (path, *path.parents) if os.path.isfile(folder / _MANIFEST)), None)  # noqa: PTH113


def _lock_name(path: Path) -> str:
    import xxhash

    real = resolved(path)
    key = f"{Path.home()} {enclosing_module(real) or real}".lower()
    return f"racekit-{xxhash.xxh3_64_hexdigest(os.fsencode(key))}.lock"
