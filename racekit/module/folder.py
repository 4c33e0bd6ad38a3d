"""Write or remove a module's folder, whole or not at all, keeping the files that its user added or edited."""

import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from racekit.module.record import (
    RECORD_FILE,
    ModuleRecord,
    file_hash,
    files_in,
    read_record,
    record_bytes,
    sort_contents,
)
from racekit.module.swap import holding, replacing
from racekit_common import RacekitError, file_errors, listed, write_file


@file_errors()
def files_to_keep(folder: Path, force: bool) -> tuple[str, ...]:
    """The user's files in a module. `force` gives up edited ones, and all of a folder that racekit did not write."""
    record = read_record(folder)
    if record:
        contents = sort_contents(folder, record)
        return contents.added if force else (*contents.edited, *contents.added)
    if not force and (folder.is_file() or files_in(folder)):
        damaged = f"its {RECORD_FILE}, which tells racekit's files from yours, is damaged"
        raise RacekitError(
            f"{folder} exists, and {damaged if (folder / RECORD_FILE).exists() else 'racekit did not write it'}.",
            "Move it somewhere safe or, to give up all that it holds, pass --force.",
        )
    return ()


@file_errors()
def place_module(
    files: Mapping[str, Iterable[bytes]], races: Sequence[str], folder: Path, force: bool
) -> tuple[str, ...]:
    """Write the files, and return the user's files that were kept."""
    folder = folder.resolve()  # modders often link a module into the game
    with holding(folder), replacing(folder) as new:
        kept = files_to_keep(folder, force)
        if force:  # A file that the user added gives way, too, where racekit now writes one of that name.
            kept = tuple(name for name in kept if name not in files)
        for name, chunks in files.items():
            write_file(new / name, chunks)
        record = ModuleRecord(races=tuple(races), files={name: file_hash(new / name) for name in files})
        write_file(new / RECORD_FILE, record_bytes(record))
        _copy(kept, folder, new)
    return kept


@file_errors()
def remove_module(folder: Path, force: bool) -> tuple[str, ...]:
    """Remove racekit's files, and return the user's files that were kept."""
    if folder.resolve() != folder.parent.resolve() / folder.name:
        files_to_keep(folder, force)  # refuses a stranger's
        folder.unlink()  # a link: what it points to is not the game's
        return ()
    with holding(folder), replacing(folder) as new:
        kept, record = files_to_keep(folder, force), read_record(folder)
        if kept and record:  # The record stays, so that a later install knows the folder.
            _copy(kept, folder, new)
            edited = {name: digest for name, digest in record.files.items() if name in kept}
            write_file(new / RECORD_FILE, record_bytes(ModuleRecord(files=edited)))
    return kept


def kept_note(kept: Sequence[str], folder: Path) -> list[str]:
    note = f"Kept what you added or edited in {folder}: {listed(kept, 5)}. --force gives up edited files."
    return [note] if kept else []


def _copy(names: Iterable[str], source: Path, target: Path) -> None:
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (target / name).unlink(missing_ok=True)
        shutil.copy2(source / name, target / name, follow_symlinks=False)
