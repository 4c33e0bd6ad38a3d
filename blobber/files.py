"""A creature to and from its files."""

from pathlib import Path

from blobber.creature import Creature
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
