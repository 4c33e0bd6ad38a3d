"""`racekit.json`: which of a module's files racekit wrote, so that it never harms the others."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import msgspec
import xxhash

from racekit_common import check_format

RECORD_FILE = "racekit.json"
FORMAT = 1


class ModuleRecord(msgspec.Struct, frozen=True):
    format: int = FORMAT
    races: tuple[str, ...] = ()  # in the order that the game numbers them
    files: dict[str, str] = {}  # path in the module -> the XXH3 hash of what racekit wrote there


@dataclass(frozen=True)
class Contents:
    """A folder's files, by their paths in it."""

    untouched: dict[str, str]  # with their hashes
    edited: tuple[str, ...]
    added: tuple[str, ...]


def read_record(folder: Path) -> ModuleRecord | None:
    file = folder / RECORD_FILE
    try:
        record = msgspec.json.decode(file.read_text("utf-8-sig"), type=ModuleRecord)
    except (FileNotFoundError, NotADirectoryError, UnicodeDecodeError, msgspec.DecodeError):
        return None
    check_format(record.format, FORMAT, str(file))
    return record


def record_bytes(record: ModuleRecord) -> bytes:
    return msgspec.json.format(msgspec.json.encode(record, order="deterministic")) + b"\n"


def files_in(folder: Path) -> dict[str, Path]:
    """Every file and link but the record."""
    found = (path for path in sorted(folder.rglob("*")) if path.is_symlink() or not path.is_dir())
    return {name: path for path in found if (name := path.relative_to(folder).as_posix()) != RECORD_FILE}


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()


def sort_contents(folder: Path, record: ModuleRecord) -> Contents:
    found = files_in(folder)
    ours = {name: file_hash(path) for name, path in found.items() if name in record.files and path.is_file()}
    return Contents(
        untouched={name: digest for name, digest in ours.items() if digest == record.files[name]},
        edited=tuple(name for name, digest in ours.items() if digest != record.files[name]),
        added=tuple(name for name in found if name not in ours),
    )
