"""A creature to and from its files: a preset, a `body.toml` or a `body.json`."""

import os
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Literal, overload

from blobber.assembly import Assembly, assemble
from blobber.checks.neck import check_neck
from blobber.creature import Creature
from blobber.kin import Kind, relative
from blobber.knob_files import PRESETS, preset_knobs, read_knobs
from blobber.knobs import Knobs
from blobber.manifest import manifest_bytes, read_manifest
from racekit_common import RacekitError, did_you_mean, file_errors
from rig import Model
from rig.formats import encode_model, read_model

MANIFEST_NAME = "body.json"
KNOBS_NAME = "body.toml"


def creature_files(creature: Creature) -> dict[str, bytes]:
    """The models and the manifest, by file name."""
    manifest = creature.manifest
    models = {manifest.model: creature.body}
    models |= {part.model: head for part, head in zip(manifest.parts.heads, creature.heads, strict=True)}
    if manifest.parts.tail and creature.tail:
        models[manifest.parts.tail.model] = creature.tail
    files = {name: encode_model(m.body, ".glb", [take.load() for take in m.takes]) for name, m in models.items()}
    return files | {MANIFEST_NAME: manifest_bytes(manifest)}


@file_errors()
def read_creature(path: Path) -> Creature:
    manifest = read_manifest(path)

    def model(name: str, role: str) -> Model:
        file = path.parent / name.replace("\\", "/")
        if not name.isprintable() or not file.is_file():
            hint = did_you_mean(file.name, (other.name for other in path.parent.iterdir()))
            raise RacekitError(
                f"{path} names {name!r} as its {role}, and there is no such file.",
                f"{hint}Paths start at the manifest's folder, and are written with /.",
            )
        found = read_model(file)
        if not len(found.body.triangles):
            raise RacekitError(f"{file}, the {role}, has no mesh.", "Export it again with its skin.")
        return found

    tail = manifest.parts.tail
    return Creature(
        manifest,
        model(manifest.model, "model"),
        tuple(model(part.model, "head") for part in manifest.parts.heads),
        model(tail.model, "tail") if tail else None,
    )


@overload
def load_body(source: str | os.PathLike[str], kind: Literal["man"] = "man") -> Assembly: ...
@overload
def load_body(source: str | os.PathLike[str], kind: Kind) -> Assembly | None: ...
def load_body(source: str | os.PathLike[str], kind: Kind = "man") -> Assembly | None:
    """A preset, a `body.toml` or a `body.json` as one model, with its head and tail on. An open neck gets a note.

    Only knobs of a body with legs have a woman and a child.
    """
    path = locate_body(source, (MANIFEST_NAME, KNOBS_NAME))
    if kind == "man":
        creature = load_creature(path, source)
    elif not is_manifest(path) and (knobs := relative(_knobs(path, source), kind)):
        creature = generated(knobs)
    else:
        return None
    assembly = assemble(creature)
    gaps = (clause for clause in islice(check_neck(creature), 1) if not clause.passed)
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
    return generated(_knobs(path, source))


def _knobs(path: Path | None, source: str | os.PathLike[str]) -> Knobs:
    return read_knobs(path) if path else preset_knobs(os.fspath(source))


def generated(knobs: Knobs) -> Creature:
    from blobber.generator import generate  # Its libraries take a while to load, and a manifest needs none of them.

    return generate(knobs)
