"""Reading and writing users' files: a failure is one message, and output appears whole or not at all."""

import glob
import hashlib
import os
import re
import stat
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from racekit_common.errors import RacekitError, describe_os_error
from racekit_common.inputs import note_input

Content = bytes | Iterable[bytes]

# Seconds. On Windows, virus scanners and the indexer hold each new file for a moment.
_WAITS = (0.05, 0.15, 0.4, 0.9) if sys.platform == "win32" else ()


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


def resolved(path: Path) -> Path:
    """The one spelling of a path, with no link and no `..` in it. It need not exist."""
    return Path(os.path.realpath(path))  # Path.resolve() raises RuntimeError on a loop of links.


def is_same_file(first: Path, second: Path) -> bool:
    first, second = resolved(first), resolved(second)
    return first == second or (first.exists() and second.exists() and first.samefile(second))


@file_errors()
def write_file(path: Path, content: Content) -> None:
    """Put the content at `path` in one step, with no backup. A file that may be the user's needs `replace_file`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    require_writable(path)
    draft = draft_of(path, f"-{os.getpid()}-{threading.get_native_id()}")
    try:
        write_new(draft, content)
        move(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def draft_of(path: Path, writer: str = "") -> Path:
    """Where a file is written before it takes its place. The name is short, since a name's length is limited."""
    digest = hashlib.blake2s(os.fsencode(path.name), digest_size=6).hexdigest()
    return path.with_name(f".racekit-{digest}{writer}.tmp")


def write_new(path: Path, content: Content, durable: bool = False) -> None:
    """Make a file, never through a link that has its name. A durable one is on the disk when this returns."""
    path.unlink(missing_ok=True)
    with path.open("xb") as file:
        file.writelines([content] if isinstance(content, bytes) else content)
        if durable:
            file.flush()
            os.fsync(file.fileno())


def move(source: Path, target: Path) -> None:
    """Rename a file or folder, waiting a little for a program that has it open. A failure names the target."""
    for wait in (*_WAITS, None):
        try:
            source.replace(target)
            return
        except PermissionError as error:
            if wait is None:
                raise PermissionError(error.errno, error.strerror, str(target)) from error
            time.sleep(wait)


@file_errors()
def require_writable(path: Path) -> None:
    """Read-only is the user's word that a file is to stay, even where the system would let it be replaced."""
    real = resolved(path)
    if real.is_file() and not (real.stat().st_mode & stat.S_IWUSR and os.access(real, os.W_OK)):
        raise RacekitError(f"{path} is read-only, so nothing was changed.", "Make it writable and try again.")


@file_errors()
def require_replaceable(
    path: Path, force: bool, is_ours: Callable[[Path], bool] | None = None, inputs: Iterable[Path] = ()
) -> None:
    """Unless forced, a file may be replaced only if racekit wrote it and it is not an input."""
    if force or not resolved(path).exists():
        return
    if any(is_same_file(path, other) for other in inputs):
        raise RacekitError(f"{path} is an input, and would be overwritten.", "Name another output, or pass --force.")
    if not (is_ours and is_ours(resolved(path))):
        cause = "already exists, and racekit did not write it, or it was edited since" if is_ours else "exists already"
        raise RacekitError(f"{path} {cause}.", "Name another output, or pass --force to replace it.")


@file_errors()
def matching_files(path: Path, suffixes: Collection[str] = (), deep: bool = True) -> list[Path]:
    """The file, or those of these types in a folder or under a pattern.

    As on Windows, a bracket is a letter of a name and a file type matches in any case. Dot files are left out, and
    so is what racekit has built.
    """
    if path.is_file():
        return [path]
    found = (path.rglob("*") if deep else path.iterdir()) if path.is_dir() else matching_paths(path)
    wanted = (file for file in found if file.name[0] != "." and (not suffixes or file.suffix.lower() in suffixes))
    named, is_ours = {path, *path.parents}, cache(_is_our_folder)
    return sorted(file for file in wanted if file.is_file() and not any(map(is_ours, {*file.parents} - named)))


def _is_our_folder(folder: Path) -> bool:
    return folder.name.startswith(".") or (folder.name == "build" and any(folder.glob("*/racekit.json")))


def matching_paths(pattern: Path) -> list[Path]:
    """The files and folders that fit a pattern, in which only * and ? are special."""
    text = re.sub(r"[^*?/\\]+", lambda part: _any_case(part[0]), str(pattern.relative_to(pattern.anchor)))
    return sorted(map(Path, glob.glob(pattern.anchor + text, recursive=True)))  # noqa: PTH207


_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


_LONGEST_STEM = 100


def file_stem(name: str) -> str:
    """The name as a file on Windows may have it."""
    stem = re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", name).strip(" .").encode()[:_LONGEST_STEM].decode(errors="ignore")
    return f"_{stem}" if not stem or _RESERVED.fullmatch(stem) else stem


def _any_case(text: str) -> str:
    stem, dot, suffix = glob.escape(text).rpartition(".")
    return stem + dot + (re.sub("[a-zA-Z]", lambda c: f"[{c[0].lower()}{c[0].upper()}]", suffix) if dot else suffix)
