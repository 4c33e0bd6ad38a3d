"""The one way to replace a user's file: resolve its path, lock it, draft the new one, keep a backup, swap."""

import filecmp
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from racekit_common.backups import keep_backups
from racekit_common.errors import RacekitError
from racekit_common.files import Content, draft_of, file_errors, move, require_writable, resolved, write_new
from racekit_common.locks import locked


@file_errors()
def replace_files(
    contents: Mapping[Path, Content], check: Callable[[Path, Path], None] | None = None
) -> dict[Path, Path]:
    """Write all of the files or none. Gives the backup of each one that was there with other content.

    `check(path, draft)` may refuse a draft. Whoever reads a file to make its content holds `locked` round both.
    """
    with locked(*contents):
        targets = {path: _target(path) for path in contents}
        drafts = {path: draft_of(target) for path, target in targets.items()}
        if len(set(drafts.values())) < len(drafts):
            twin = next(path for path in drafts if [*drafts.values()].count(drafts[path]) > 1)
            raise RacekitError(f"Two of the files to write are both {targets[twin]}.", "Name another output.")
        try:
            changed = []
            for path, target in targets.items():
                target.parent.mkdir(parents=True, exist_ok=True)
                write_new(drafts[path], contents[path], durable=True)
                if check:
                    check(path, drafts[path])
                if not _is_same(target, drafts[path]):  # The Kit imports a file again whenever it is touched.
                    require_writable(path)
                    changed.append(path)
            backups = keep_backups(path for path in changed if targets[path].exists())
            _swap([(drafts[path], targets[path], backups.get(path)) for path in changed])
        finally:
            for draft in drafts.values():
                with suppress(OSError):
                    draft.unlink()
    return backups


def replace_file(path: Path, content: Content) -> Path | None:
    """Gives the backup, unless the file is new or had this content already."""
    return replace_files({path: content}).get(path)


def _target(path: Path) -> Path:
    target = resolved(path)
    if path.is_symlink() and not target.exists():
        raise RacekitError(f"{path} is a link to {target}, which is not there.", "Delete the link and try again.")
    if target.exists() and not target.is_file():
        raise RacekitError(f"{path} is {'a folder' if target.is_dir() else 'not a file'}.", "Name another output.")
    return target


def _is_same(target: Path, draft: Path) -> bool:
    filecmp.clear_cache()  # It goes by size and time, which two drafts can share.
    return target.exists() and filecmp.cmp(target, draft, shallow=False)


def _swap(moves: list[tuple[Path, Path, Path | None]]) -> None:
    """Move each draft onto its target. If one can't be, as when Windows has it open, the others are put back."""
    done = 0
    try:
        for draft, target, backup in moves:
            if backup:
                with suppress(OSError):  # Some drives have no modes.
                    shutil.copymode(target, draft)
            move(draft, target)
            done += 1
    except BaseException:
        for draft, target, backup in moves[:done]:
            if backup:
                shutil.copy2(backup, draft)
                shutil.copymode(target, draft)
                move(draft, target)
            else:
                target.unlink()
        raise
