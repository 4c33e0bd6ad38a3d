"""Replace or remove a folder in one step, so that a failure or a kill leaves the old one or the new one."""

import ctypes
import os
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from racekit.module.listing import entries_in, is_link
from racekit_common import locked, move, resolved

_THIS_FOLDER, _RENAME_EXCHANGE = -100, 2
_OLD = "old"


@contextmanager
def holding(*folders: Path) -> Iterator[None]:
    """Wait until no other racekit works on the folders, and finish what a killed one left."""
    with locked(*folders):
        for folder in folders:
            _finish(resolved(folder))
        yield


def finish_interrupted(folder: Path) -> None:
    if _work_folder(resolved(folder)).exists():
        with holding(folder):
            pass


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """Yield a path beside the held folder, to fill and give to `swap_in`. Whatever is left there is cleared away."""
    work = _work_folder(folder)
    try:
        work.mkdir(parents=True, exist_ok=True)
        yield _unused(work)
    finally:
        _finish(folder)


def swap_in(new: Path, folder: Path) -> None:
    """If nothing was put at `new`, the folder is removed."""
    if not new.exists():
        move(folder, new)
    elif not folder.exists():
        move(new, folder)
    elif not _exchange(new, folder):
        move(folder, new.with_name(_OLD))
        move(new, folder)


def _finish(folder: Path) -> None:
    """Put the old folder back if the new one never arrived, and clear away the rest."""
    work = _work_folder(folder)
    if (work / _OLD).exists():  # It is renamed before it is deleted, so that half of it is never put back.
        move(work / _OLD, _unused(work) if folder.exists() else folder)
    # The work is done by now. A file that some program holds open is out of the game's sight, and goes next time.
    with suppress(OSError):
        for path in entries_in(work).values():
            if not is_link(path) and not os.access(path, os.W_OK):
                path.chmod(stat.S_IRWXU)  # Windows won't delete a read-only file.
    shutil.rmtree(work, ignore_errors=True)


def _unused(work: Path) -> Path:
    return next(path for number in count() if not (path := work / str(number)).exists())


def _work_folder(folder: Path) -> Path:
    """What it holds is one level deeper than the game looks for modules."""
    return folder.with_name(f".racekit-{folder.name}")


def _exchange(a: Path, b: Path) -> bool:
    """Swap two folders atomically, where the system can. Windows can't."""
    swap = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    return swap is not None and swap(_THIS_FOLDER, os.fsencode(a), _THIS_FOLDER, os.fsencode(b), _RENAME_EXCHANGE) == 0
