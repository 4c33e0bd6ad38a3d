"""Replace or remove a folder in one step, so that a failure or a kill leaves the old one or the new one."""

import ctypes
import os
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_WORK = ".racekit-work"  # one level deeper than the game looks for modules
_THIS_FOLDER, _RENAME_EXCHANGE = -100, 2


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Yield a path to fill, which then takes the folder's place. If nothing is put there, the folder is removed."""
    finish_interrupted(folder)
    work = _work_folder(folder)
    new, old = work / "new", work / "old"
    try:
        work.mkdir(parents=True)
        yield new
        if not new.exists():
            folder.rename(work / "removed")
        elif not folder.exists():
            new.rename(folder)
        elif not _exchange(new, folder):
            folder.rename(old)
            new.rename(folder)
    finally:
        finish_interrupted(folder)


def finish_interrupted(folder: Path) -> None:
    """Put the old folder back if the new one never arrived, and clear away the rest."""
    work = _work_folder(folder)
    if (work / "old").exists() and not folder.exists():
        (work / "old").rename(folder)
    if (work / "old").exists():
        (work / "old").rename(work / "removed")  # so that a half-deleted copy is never put back
    if work.exists():
        for path in work.rglob("*"):
            if not path.is_symlink() and not os.access(path, os.W_OK):
                path.chmod(stat.S_IRWXU)  # Windows won't delete a read-only file.
        shutil.rmtree(work)
    with suppress(OSError):  # another build may be using it
        work.parent.rmdir()


def _work_folder(folder: Path) -> Path:
    return folder.parent / _WORK / folder.name


def _exchange(a: Path, b: Path) -> bool:
    """Swap two folders atomically, where the system can. Windows can't."""
    swap = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    return swap is not None and swap(_THIS_FOLDER, os.fsencode(a), _THIS_FOLDER, os.fsencode(b), _RENAME_EXCHANGE) == 0
