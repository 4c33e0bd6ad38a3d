"""The archive that mod sites expect: the module's folder, to be unpacked into Modules."""

import io
import re
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path

from racekit.module.listing import entries_in, game_files, is_clutter
from racekit.module.record import RECORD_FILE, read_record
from racekit_common import (
    backup_notes,
    file_errors,
    file_hash,
    keep_backup,
    listed,
    require_replaceable,
    resolved,
    write_file,
)

_MARK = b"racekit"
_DATE = zipfile.ZipInfo("").date_time  # fixed, so that the bytes repeat
# What an author makes a race from. The game reads none of it, and a bought model may not be passed on.
_WORK_FILES = re.compile(
    r"assetsources/.*|(.*/)?race\.toml|"
    r".*\.(fbx|glb|gltf|vrm|obj|mtl|dae|stl|ply|bvh|blend|max|ma|mb|ztl|zpr|spp|psd|psb|kra|xcf|log)",
    re.IGNORECASE | re.DOTALL,
)


def archive_of(module: Path) -> Path:
    return module.with_name(f"{module.name}.zip")


def files_for_players(module: Path) -> dict[str, Path]:
    """No clutter, no work files, and nothing of the user's from outside the module.

    No racekit.json either, or a player's own race of this id would be installed over it.
    """
    home, record = resolved(module), read_record(module)

    def belongs(name: str, real: Path) -> bool:
        if real.is_relative_to(home):
            return not is_clutter(str(real.relative_to(home)))
        return record is not None and name in record.files and record.files[name] == file_hash(real)

    files = {name: path for name, path in game_files(module).items() if belongs(name, resolved(path))}
    # In the editor's form, AssetSources is what makes the game read Assets.
    needed = ("assetsources/",) if any(name.lower().startswith("assets/") for name in files) else ()
    return {n: path for n, path in files.items() if n.lower().startswith(needed) or not _WORK_FILES.fullmatch(n)}


def left_out_notes(module: Path, files: Mapping[str, Path]) -> list[str]:
    folders = {parent.as_posix() for name in files for parent in Path(name).parents}
    left = (name for name in entries_in(module) if name != RECORD_FILE and name not in files and name not in folders)
    tops = [*dict.fromkeys(name.partition("/")[0] if name[0] == "." else name for name in left)]
    kinds = "hidden files, backups, work files and links to elsewhere"
    return [f"The zip leaves out {kinds}: {listed(tops, 5)}."] if tops else []


@file_errors()
def write_archive(module: Path, files: Mapping[str, Path], force: bool) -> list[str]:
    """Returns a note of the backup, if one was needed."""
    path = archive_of(module)
    require_replaceable(path, force, _is_ours)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.comment = _MARK
        for name, file in files.items():
            entry = zipfile.ZipInfo(f"{module.name}/{name}", _DATE)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, file.read_bytes(), zipfile.ZIP_DEFLATED)
    backup = keep_backup(path) if path.exists() and not _is_ours(path) else None
    write_file(path, content.getvalue())
    return backup_notes([backup])


@file_errors()
def remove_stale_archive(module: Path, is_abandoned: bool = False) -> list[str]:
    """Remove our zip unless it holds just what a new one would. Returns notes."""
    path = archive_of(module)
    entries = _entries(path)
    if entries is None:
        return []
    if not is_abandoned:
        now = {f"{module.name}/{name}": zlib.crc32(f.read_bytes()) for name, f in files_for_players(module).items()}
        if now == {entry.filename: entry.CRC for entry in entries}:
            return []
    backup = None if _is_ours(path) else keep_backup(path)
    path.unlink()
    return [f"{path} was out of date, and is removed. `racekit build --zip` writes a new one.", *backup_notes([backup])]


def _entries(path: Path) -> list[zipfile.ZipInfo] | None:
    """Those of a zip that racekit wrote, even if it was changed since."""
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.infolist() if archive.comment == _MARK else None
    except (FileNotFoundError, IsADirectoryError, zipfile.BadZipFile):
        return None


def _is_ours(path: Path) -> bool:
    """What a person puts into a zip has a date."""
    entries = _entries(path)
    return entries is not None and all(entry.date_time == _DATE for entry in entries)
