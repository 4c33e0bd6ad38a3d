"""Replace or remove a folder in one step, so that a failure or a kill leaves the old one or the new one."""

import ctypes
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import xxhash

_THIS_FOLDER, _RENAME_EXCHANGE = -100, 2


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Wait until no other racekit works on the folder, and finish what a killed one left."""
    from filelock import FileLock

    # The lock is no file in the game, which must be left as it was. The system frees it when its holder dies.
    name = xxhash.xxh3_64_hexdigest(os.fsencode(f"{Path.home()} {folder.resolve()}".lower()))
    with FileLock(Path(tempfile.gettempdir(), f"racekit-{name}.lock"), is_singleton=True):
        _finish(folder.resolve())
        yield


def finish_interrupted(folder: Path) -> None:
    with holding(folder):
        pass


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Yield a path to fill, which then takes the held folder's place. If nothing is put there, that is removed."""
    work = _work_folder(folder)
    new = work / "new"
    try:
        work.mkdir(parents=True)
        yield new
        if not new.exists():
            folder.rename(work / "removed")
        elif not folder.exists():
            new.rename(folder)
        elif not _exchange(new, folder):
            folder.rename(work / "old")
            new.rename(folder)
    finally:
        _finish(folder)


def _finish(folder: Path) -> None:
    """Put the old folder back if the new one never arrived, and clear away the rest."""
    work = _work_folder(folder)
    if (work / "old").exists():  # It is renamed before it is deleted, so that half of it is never put back.
        (work / "old").rename(work / "removed" if folder.exists() else folder)
    if work.exists():
        for path in work.rglob("*"):
            if not path.is_symlink() and not os.access(path, os.W_OK):
                path.chmod(stat.S_IRWXU)  # Windows won't delete a read-only file.
        shutil.rmtree(work)


def _work_folder(folder: Path) -> Path:
    """What it holds is one level deeper than the game looks for modules."""
    return folder.with_name(f".racekit-{folder.name}")


def _exchange(a: Path, b: Path) -> bool:
    """Swap two folders atomically, where the system can. Windows can't."""
    swap = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    return swap is not None and swap(_THIS_FOLDER, os.fsencode(a), _THIS_FOLDER, os.fsencode(b), _RENAME_EXCHANGE) == 0
