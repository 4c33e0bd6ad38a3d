"""Where replaced files are kept: in one folder of the user's, which no game loads and no zip holds."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from racekit_common.errors import RacekitError
from racekit_common.files import file_errors, file_stem, resolved, write_new
from racekit_common.locks import enclosing_module

_VARIABLE = "RACEKIT_BACKUPS"
_ELSEWHERE = f"set {_VARIABLE} to another folder"
_ORIGINS = "copied-from.txt"
_CHUNK = 1 << 20


def backups_folder() -> Path:
    return resolved(Path(os.environ.get(_VARIABLE) or Path.home() / "racekit-backups"))


@file_errors()
def keep_backups(files: Iterable[Path]) -> dict[Path, Path]:
    """Copy the files into one new, dated folder, all whole or none. Gives each one's copy."""
    sources = {file: resolved(file) for file in files}
    if not sources:
        return {}
    root = backups_folder()
    if module := enclosing_module(root):
        raise RacekitError(f"Backups would go to {root}, inside the module {module}.", f"First {_ELSEWHERE}.")
    places = _places(sources.values())
    draft = None
    try:
        root.mkdir(parents=True, exist_ok=True)
        # The folder is new, so no link lies in wait in it. It loses its dot only when it is whole.
        draft = Path(tempfile.mkdtemp(prefix=time.strftime(".%Y-%m-%d_%H-%M-%S_"), dir=root))
        for source, place in places.items():
            _copy(source, draft / place)
        origins = "".join(f"{place}\t{source}\n" for source, place in places.items())
        write_new(draft / _ORIGINS, origins.encode(errors="backslashreplace"))
        folder = draft.rename(root / draft.name[1:])
    except OSError as error:
        if error.filename and Path(error.filename) in places:
            raise
        raise RacekitError(
            f"No backup could be made in {root}, so nothing was changed: {error.strerror or error}.",
            f"Free some disk space, or {_ELSEWHERE}.",
        ) from error
    finally:
        if draft:
            shutil.rmtree(draft, ignore_errors=True)
    return {file: folder / places[source] for file, source in sources.items()}


def keep_backup(file: Path) -> Path:
    return keep_backups([file])[file]


def backup_notes(backups: Iterable[Path | None]) -> list[str]:
    """A sentence that says where these backups are, or none when there are none."""
    kept = [backup for backup in backups if backup]
    if len(kept) > 1:
        return [f"The {len(kept)} files that were replaced are kept in {os.path.commonpath(kept)}"]
    return [f"The old {backup.name} is kept as {backup}" for backup in kept]


def _places(sources: Iterable[Path]) -> dict[Path, Path]:
    """Each file under the name of its module, or else of its folder. Namesakes among those get a number."""
    names: dict[Path, str] = {}
    places = {}
    for source in sources:
        home = enclosing_module(source) or source.parent
        if home not in names:
            name = file_stem(home.name)
            is_taken = name.lower() in {_ORIGINS, *map(str.lower, names.values())}
            names[home] = f"{name} ({len(names) + 1})" if is_taken else name
        places[source] = names[home] / source.relative_to(home)
    return places


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with source.open("rb") as file:
        write_new(target, iter(lambda: file.read(_CHUNK), b""), durable=True)
    status = source.stat()
    os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))
