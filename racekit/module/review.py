"""What writing a module would do to the files of its user. An edit never stays beside files that are newer."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from racekit.module.edits import Edit
from racekit.module.listing import entries_in, is_link
from racekit.module.originals import XML_SUFFIXES, Originals
from racekit.module.record import RECORD_FILE, ModuleRecord, read_record, sort_contents
from racekit_common import RacekitError, file_hash

_MOST_FILES_SHOWN = 6
_BINARY = b"\0"  # stands for a package, which is too large to read for a message


@dataclass(frozen=True)
class Review:
    kept: tuple[str, ...] = ()  # the user's files that stay
    given_up: tuple[str, ...] = ()  # those that go, once the whole folder has a backup
    is_same: bool = False  # whether the folder is already as it would be written


def review_update(
    folder: Path, files: Mapping[str, Path], new: ModuleRecord, force: bool, originals: Originals | None = None
) -> Review:
    """Refuses a conflict, unless forced. `new` is the record of `files`."""
    old = read_record(folder)
    if old is None:
        return _of_stranger(folder, force)
    contents, changes = sort_contents(folder, old), old.files != new.files

    def differs(name: str) -> bool:
        return not (name in new.files and (folder / name).is_file() and file_hash(folder / name) == new.files[name])

    edited = [name for name in contents.edited if differs(name)]
    may_stay = not (changes or force or old.is_early)
    if not (changes or contents.deleted) and (may_stay or not edited):
        return Review((*edited, *contents.added), is_same=True)

    staying = edited if may_stay else []
    in_way = _in_the_way(contents.added, new.files)
    edits = [_edit(folder, name, old, files, originals) for name in edited if name not in staying]
    clashes = [name for name in in_way if differs(name)]
    if not force:
        lost = [edit for edit in edits if not edit.is_in_new]
        _refuse(folder, lost, clashes, "the module is written again", "Put each change into race.toml, or undo it.")
    # The game may hold the last copy of what the user once put in the build.
    from_build = old.files if old.is_early and new.project else old.carried
    dropped = [name for name in from_build if name not in (*new.carried, *contents.deleted) and differs(name)]
    return Review(
        kept=(*staying, *(name for name in contents.added if name not in in_way)),
        given_up=tuple(dict.fromkeys([*(edit.name for edit in edits), *clashes, *dropped])),
    )


def review_removal(folder: Path, force: bool, originals: Originals | None = None) -> Review:
    record = read_record(folder)
    if record is None:
        return _of_stranger(folder, force)
    contents = sort_contents(folder, record)
    if not force:
        edits = [_edit(folder, name, record, {}, originals) for name in contents.edited]
        _refuse(folder, edits, [], "it is removed", "Undo each change.")
    from_build = (
        name for name in (record.files if record.is_early else record.carried) if name not in contents.deleted
    )
    in_way = _in_the_way(contents.added, record.files)
    kept = tuple(name for name in contents.added if not (name in in_way and is_link(folder / name)))
    return Review(kept, tuple(dict.fromkeys([*contents.edited, *from_build])))


def _of_stranger(folder: Path, force: bool) -> Review:
    names = (folder.name,) if folder.is_file() else tuple(n for n, p in entries_in(folder).items() if not _is_bare(p))
    if names and not force:
        damaged = f"its {RECORD_FILE}, which tells racekit's files from yours, is damaged"
        raise RacekitError(
            f"{folder} exists, and {damaged if (folder / RECORD_FILE).exists() else 'racekit did not write it'}.",
            "Move it somewhere safe, or pass --force, which keeps a backup of it and goes on.",
        )
    return Review(given_up=names)


def _is_bare(path: Path) -> bool:
    return path.is_dir() and not is_link(path)


def _in_the_way(added: Collection[str], written: Collection[str]) -> list[str]:
    """Names match in any letter case, as they do for the game."""
    files = {Path(name.lower()) for name in written}
    folders = {parent for file in files for parent in file.parents}
    return [name for name in added if (at := Path(name.lower())) in files | folders or files.intersection(at.parents)]


def _edit(folder: Path, name: str, old: ModuleRecord, files: Mapping[str, Path], originals: Originals | None) -> Edit:
    if not name.endswith(XML_SUFFIXES):
        return Edit(name, _BINARY, _BINARY, None)
    original = originals.find(old.files[name]) if originals else None
    return Edit(name, (folder / name).read_bytes(), original, files[name].read_bytes() if name in files else None)


def _refuse(folder: Path, edits: list[Edit], clashes: list[str], event: str, remedy: str) -> None:
    faults = [[f"{edit.name} was edited:", *edit.lines()] for edit in edits[:_MOST_FILES_SHOWN]]
    faults += [[f"{edit.name} was edited."] for edit in edits[_MOST_FILES_SHOWN:]]
    faults += [[f"{name} is yours, and racekit now needs that name."] for name in clashes]
    if faults:
        raise RacekitError(
            f"{folder} has changes of yours that would be lost when {event}. Nothing there was changed."
            + "".join("\n  " + "\n    ".join(lines) for lines in faults),
            f"{remedy} Or pass --force, which keeps a backup and goes on.",
        )
