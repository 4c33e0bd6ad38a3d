"""The body that a preset, a `body.toml` or a `body.json` stands for."""

import os
from dataclasses import replace
from pathlib import Path

from blobber.assembly import Assembly, assemble
from blobber.checks.neck import check_neck
from blobber.creature import Creature
from blobber.files import KNOBS_NAME, MANIFEST_NAME, read_creature
from blobber.knob_files import PRESETS, preset_knobs, read_knobs
from blobber.knobs import Knobs
from racekit_common import RacekitError, did_you_mean, file_errors


def load_body(source: str | os.PathLike[str]) -> Assembly:
    """A preset, a `body.toml` or a `body.json` as one model, with its head and tail on. An open neck gets a note."""
    creature = load_creature(locate_body(source, (MANIFEST_NAME, KNOBS_NAME)), source)
    assembly = assemble(creature)
    gaps = (clause for clause in check_neck(creature) if clause.name == "neck-gap" and not clause.passed)
    notes = (*assembly.model.notes, *(f"{gap.subject}: {gap.message} {gap.fix}" for gap in gaps))
    return replace(assembly, model=replace(assembly.model, notes=notes))


@file_errors()
def locate_body(source: str | os.PathLike[str], names: tuple[str, ...]) -> Path | None:
    """The file that is meant, or None for a preset. A bare word is the preset even when a folder has its name."""
    text, path = os.fspath(source), Path(source)
    if text.lower() in PRESETS:
        return None
    if path.is_dir():
        return next((path / name for name in names if (path / name).exists()), path / names[0])
    if not path.exists() and not path.suffix:
        raise RacekitError(
            f'"{text}" is neither a preset nor a file.',
            f"{did_you_mean(text, PRESETS)}The presets are {', '.join(PRESETS)}.",
        )
    if path.suffix.lower() not in (".toml", ".json"):
        raise RacekitError(f"{path} is neither knobs nor a manifest.", f"Name a preset, or {' or '.join(names)}.")
    return path


def is_manifest(path: Path | None) -> bool:
    return path is not None and path.suffix.lower() == ".json"


def load_creature(path: Path | None, source: str | os.PathLike[str]) -> Creature:
    if path and is_manifest(path):
        return read_creature(path)
    return generated(read_knobs(path) if path else preset_knobs(os.fspath(source)))


def generated(knobs: Knobs) -> Creature:
    from blobber.generator import generate  # Its libraries take a while to load, and a manifest needs none of them.

    return generate(knobs)
