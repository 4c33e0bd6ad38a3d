"""Write or remove a module's folder, whole or not at all, losing nothing that its user put there."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from stat import S_ISREG

from msgspec.structs import replace

from racekit.module.listing import copy_link, entries_in, is_link
from racekit.module.originals import Originals
from racekit.module.record import RECORD_FILE, ModuleRecord, read_record, record_bytes
from racekit.module.review import Review, review_removal, review_update
from racekit.module.swap import holding, staging, swap_in
from racekit_common import content_hash, file_errors, file_hash, keep_backups, listed, resolved, write_file


@dataclass(frozen=True)
class KnownContent:
    """A file's chunks, which need not be made if the module has the file already."""

    digest: str
    chunks: Callable[[], Iterable[bytes]]

    def __iter__(self) -> Iterator[bytes]:
        return iter(self.chunks())


@dataclass(frozen=True)
class Outcome:
    folder: Path
    review: Review
    backup: Path | None = None

    @property
    def notes(self) -> tuple[str, ...]:
        kept, given_up = self.review.kept, self.review.given_up
        where = f"is kept in {self.backup}" if self.backup else "would get a backup"
        return (
            *([f"The module as it was, with {listed(given_up)}, {where}"] if given_up else []),
            *([f"Kept what you added or edited in {self.folder}: {listed(kept, 5)}."] if kept else []),
        )


@file_errors()
def place_module(
    files: Mapping[str, Iterable[bytes]],
    record: ModuleRecord,
    folder: Path,
    force: bool,
    originals: Originals | None = None,
) -> Outcome:
    """Write the files, and `record` with their hashes."""
    folder = resolved(folder)  # modders often link a module into the game
    with holding(folder), staging(folder) as new:
        for name, chunks in files.items():
            _put(chunks, new / name, folder / name)
        drafts = {name: new / name for name in files}
        record = replace(record, files={name: file_hash(draft) for name, draft in drafts.items()})
        review = review_update(folder, drafts, record, force, originals)
        if originals:
            originals.keep(drafts, record.files)
        if review.is_same:
            write_record(folder, record)
            return Outcome(folder, review)
        write_file(new / RECORD_FILE, record_bytes(record))
        return _commit(review, new, folder)


def _put(content: Iterable[bytes], draft: Path, old: Path) -> None:
    """A file that stays the same goes into the new folder by a hard link, and so is not written again."""
    with suppress(OSError):  # There is no such file, or the drive has no links.
        if S_ISREG((status := old.lstat()).st_mode) and status.st_nlink == 1:
            known = file_hash(old)
            content = content if isinstance(content, KnownContent) else list(content)
            if known == (content.digest if isinstance(content, KnownContent) else content_hash(content)):
                draft.parent.mkdir(parents=True, exist_ok=True)
                draft.hardlink_to(old)
                return
    write_file(draft, content)


def write_record(folder: Path, record: ModuleRecord) -> None:
    if read_record(folder) != record:
        write_file(folder / RECORD_FILE, record_bytes(record))


@file_errors()
def remove_module(folder: Path, force: bool, originals: Originals | None = None, dry_run: bool = False) -> Outcome:
    """Remove all of racekit's files or none. Those that the user added stay."""
    if is_link(folder):  # What it points to is not the game's, and stays as it is.
        if not read_record(folder):
            review_removal(folder, force)  # refuses a stranger's
        if not dry_run:
            folder.unlink()
        return Outcome(folder, Review())
    if dry_run:
        return Outcome(folder, review_removal(folder, force, originals))
    with holding(folder), staging(folder) as new:
        review = review_removal(folder, force, originals)
        if review.kept:  # An empty record stays, so that a later install knows the folder.
            write_file(new / RECORD_FILE, record_bytes(ModuleRecord(game="")))
        return _commit(review, new, folder)


def _commit(review: Review, new: Path, folder: Path) -> Outcome:
    for name in review.kept:
        _copy(folder / name, new / name)
    backup = _back_up(folder) if review.given_up else None
    swap_in(new, folder)
    return Outcome(folder, review, backup)


def _back_up(folder: Path) -> Path | None:
    """What a link points to is not touched, so it needs no copy."""
    entries = [folder] if folder.is_file() else entries_in(folder).values()
    copies = keep_backups(path for path in entries if path.is_file() and not is_link(path))
    return Path(os.path.commonpath([copy.parent for copy in copies.values()])) if copies else None


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    target.unlink(missing_ok=True)
    if is_link(source):
        copy_link(source, target)
    elif source.is_dir():
        target.mkdir()
    else:
        shutil.copy2(source, target)
