"""`racekit.json`: which of a module's files racekit wrote, so that it never harms the others."""

from dataclasses import dataclass
from pathlib import Path

import msgspec

from racekit.module.listing import entries_in
from racekit_common import check_format, file_hash

RECORD_FILE = "racekit.json"
FORMAT = 1


class ModuleRecord(msgspec.Struct, frozen=True):
    format: int = FORMAT
    races: tuple[str, ...] = ()  # in the order that the game numbers them
    files: dict[str, str] = {}  # path in the module -> the XXH3 hash of what racekit wrote there
    game: str | None = None  # the version that it was built against, or "" for none
    project: str | None = None  # in the game: the folder that it was installed from
    carried: tuple[str, ...] = ()  # in the game: the files that the user had added or edited in the build

    @property
    def is_early(self) -> bool:
        """The first release kept edits beside newer files, and did not say which files came from the user."""
        return self.game is None


@dataclass(frozen=True)
class Contents:
    """A folder's files, by their paths in it."""

    edited: tuple[str, ...]
    deleted: tuple[str, ...]
    added: tuple[str, ...]  # with links and empty folders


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


def sort_contents(folder: Path, record: ModuleRecord) -> Contents:
    ours = [name for name in record.files if (folder / name).is_file()]
    emptied = {folder / parent for name in record.files for parent in Path(name).parents}
    return Contents(
        edited=tuple(name for name in ours if file_hash(folder / name) != record.files[name]),
        deleted=tuple(name for name in record.files if name not in ours),
        added=tuple(
            name
            for name, path in entries_in(folder).items()
            if name not in (RECORD_FILE, *ours) and (path not in emptied or path.is_file() or path.is_symlink())
        ),
    )
