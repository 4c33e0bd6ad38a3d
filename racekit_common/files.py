"""Reading and writing users' files: a failure is one message, and output appears whole or not at all."""

import glob
import itertools
import os
import re
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator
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
def write_file(path: Path, content: bytes | Iterable[bytes], check: Callable[[Path], None] | None = None) -> None:
    """Put the content at `path` in one step, making its folder if needed. `check` may refuse the draft."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("wb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
        if check:
            check(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def keep_backup(path: Path) -> Path:
    """Copy a file to the first free name of `NAME.bak`, `NAME.bak2` and so on, which the game does not load."""
    names = (path.with_name(f"{path.name}.bak{number if number > 1 else ''}") for number in itertools.count(1))
    backup = next(name for name in names if not name.exists())
    with file_errors():
        shutil.copy2(path, backup)
    return backup


@file_errors()
def require_replaceable(
    path: Path, force: bool, is_ours: Callable[[Path], bool] | None = None, inputs: Iterable[Path] = ()
) -> None:
    """Unless forced, a file may be replaced only if racekit wrote it and it is not an input."""
    if force or not path.exists():
        return
    if any(other.exists() and path.samefile(other) for other in inputs):
        raise RacekitError(f"{path} is an input, and would be overwritten.", "Name another output, or pass --force.")
    if not (is_ours and is_ours(path)):
        cause = "already exists, and racekit did not write it, or it was edited since" if is_ours else "exists already"
        raise RacekitError(f"{path} {cause}.", "Name another output, or pass --force to replace it.")


@file_errors()
def matching_files(path: Path, suffixes: Collection[str] = (), deep: bool = True) -> list[Path]:
    """The file, or those of these types in a folder or under a pattern.

    As on Windows, a bracket is a letter of a name and a file type matches in any case. Dot files are left out.
    """
    if path.is_file():
        return [path]
    if path.is_dir():
        found = path.rglob("*") if deep else path.iterdir()
    else:
        pattern = re.sub(r"[^*?/\\]+", lambda text: _any_case(text[0]), str(path.relative_to(path.anchor)))
        found = (Path(name) for name in glob.glob(path.anchor + pattern, recursive=True))  # noqa: PTH207
    wanted = (file for file in found if file.name[0] != "." and (not suffixes or file.suffix.lower() in suffixes))
    return sorted(filter(Path.is_file, wanted))


_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


_LONGEST_STEM = 100


def file_stem(name: str) -> str:
    """The name as a file on Windows may have it."""
    stem = re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", name).strip(" .").encode()[:_LONGEST_STEM].decode(errors="ignore")
    return f"_{stem}" if not stem or _RESERVED.fullmatch(stem) else stem


def _any_case(text: str) -> str:
    stem, dot, suffix = glob.escape(text).rpartition(".")
    return stem + dot + (re.sub("[a-zA-Z]", lambda c: f"[{c[0].lower()}{c[0].upper()}]", suffix) if dot else suffix)
