"""Reading and writing users' files: a failure is one message, and output appears whole or not at all."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from racekit_common.errors import RacekitError, describe_os_error
from racekit_common.inputs import note_input


@contextmanager
def file_errors() -> Iterator[None]:
    """Report the operating system's refusals, of files or memory, as a RacekitError. Also works as a decorator."""
    try:
        yield
    except OSError as error:
        raise describe_os_error(error) from error
    except MemoryError as error:
        remedy = "Close other programs, or give it less: fewer triangles, smaller textures or fewer files at once."
        raise RacekitError("racekit ran out of memory.", remedy) from error


@file_errors()
def read_file(path: Path) -> bytes:
    note_input(path)
    return path.read_bytes()


@file_errors()
def write_file(path: Path, content: bytes | Iterable[bytes]) -> None:
    """Put the content at `path` in one step, making its folder if needed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("wb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def keep_backup(path: Path) -> Path:
    """Copy a file to the first free name of `NAME.bak`, `NAME.bak2` and so on, which the game does not load."""
    import itertools
    import shutil

    names = (path.with_name(f"{path.name}.bak{number if number > 1 else ''}") for number in itertools.count(1))
    backup = next(name for name in names if not name.exists())
    with file_errors():
        shutil.copy2(path, backup)
    return backup


def refuse_to_overwrite_input(output: Path, inputs: Iterable[Path], force: bool) -> None:
    if not force and output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise RacekitError(f"{output} is an input, and would be overwritten.", "Name another output, or pass --force.")


_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


_LONGEST_STEM = 100


def file_stem(name: str) -> str:
    """The name as a file on Windows may have it."""
    stem = re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", name).strip(" .").encode()[:_LONGEST_STEM].decode(errors="ignore")
    return f"_{stem}" if not stem or _RESERVED.fullmatch(stem) else stem
