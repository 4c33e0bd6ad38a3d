"""Generate, load and check bodies of the Blobber contract."""

import os
from dataclasses import dataclass
from pathlib import Path

from blobber import (
    KNOBS_NAME,
    MANIFEST_NAME,
    Clause,
    as_sculpted,
    assemble,
    check_creature,
    creature_files,
    generated,
    is_as_written,
    is_manifest,
    knobs_text,
    load_creature,
    locate_body,
    preset_knobs,
    read_knobs,
)
from racekit_common import (
    RacekitError,
    backup_notes,
    file_errors,
    is_same_file,
    read_file,
    replace_files,
    require_replaceable,
)
from rig.formats import is_our_model


@dataclass(frozen=True)
class NewBody:
    folder: Path
    files: tuple[Path, ...]
    height: float  # metres
    triangles: int  # with the first head and the tail
    bones: int
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class BodyReport:
    passed: bool
    clauses: tuple[Clause, ...]


@file_errors()
def new_body(
    source: str | os.PathLike[str], folder: str | os.PathLike[str] | None = None, *, force: bool = False
) -> NewBody:
    """Write the files of a preset or a `body.toml`, by default into ./PRESET or beside the file."""
    path = locate_body(source, (KNOBS_NAME,))
    if path and path.suffix.lower() != ".toml":
        raise RacekitError(f"{path} is not a file of knobs.", "Name a preset or a body.toml.")
    knobs = read_knobs(path) if path else preset_knobs(os.fspath(source))
    target = Path(folder) if folder is not None else path.parent if path else Path(os.fspath(source).lower())
    knobs_file = target / KNOBS_NAME
    is_beside_knobs = path is not None and is_same_file(target, path.parent)
    files = {} if is_beside_knobs else {KNOBS_NAME: knobs_text(knobs).encode()}
    if files and not force and knobs_file.exists() and read_file(knobs_file) != files[KNOBS_NAME]:
        raise RacekitError(
            f"{knobs_file} already exists, with other knobs.",
            f'Build it with `racekit body new "{knobs_file}"`, choose another folder, or pass --force to replace it.',
        )
    creature = generated(knobs)
    files |= creature_files(creature)
    for name in files:
        if (target / name).is_dir():
            raise RacekitError(f"{target / name} is a folder.", "Move it, or choose another output folder.")
        require_replaceable(target / name, force, _is_ours)
    backups = replace_files({target / name: content for name, content in files.items()})
    body = assemble(creature).model.body
    paths = tuple(target / name for name in files)
    notes = tuple(backup_notes(backups.values()))
    return NewBody(target, paths, round(as_sculpted(knobs).height, 3), len(body.triangles), len(body.skeleton), notes)


@file_errors()
def check_body(source: str | os.PathLike[str]) -> BodyReport:
    """Measure a `body.json` against the contract. A preset or a `body.toml` is built twice, to compare the bytes."""
    path = locate_body(source, (MANIFEST_NAME, KNOBS_NAME))
    creature = load_creature(path, source)
    clauses = check_creature(creature)
    if not is_manifest(path):
        first, second = creature_files(creature), creature_files(load_creature(path, source))
        faults = [f"{name} came out differently" for name in first if first[name] != second[name]]
        clauses += (Clause.counted("same-bytes", "a second build", faults, "This is a fault in racekit: report it."),)
    return BodyReport(all(clause.passed for clause in clauses), clauses)


def _is_ours(path: Path) -> bool:
    if path.name != MANIFEST_NAME:
        return path.name == KNOBS_NAME or is_our_model(path)
    try:
        return is_as_written(path)
    except RacekitError:
        return False
