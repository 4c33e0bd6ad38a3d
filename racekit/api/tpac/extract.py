"""Assets out of packages, as files that other programs open."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from race_xml import game_modules
from racekit_common import (
    Failure,
    Progress,
    RacekitError,
    backup_notes,
    file_errors,
    no_progress,
    read_file,
    replace_file,
    require_replaceable,
)
from rig import Body, encode_texture
from rig.formats import WRITE_SUFFIXES, encode_model
from rig.names import UNUSED
from tpactool import (
    AssetIndex,
    Entry,
    Exporter,
    Item,
    MissingDataError,
    NoSkeletonError,
    PathLike,
    Paths,
    UnknownLayoutError,
    dds_file,
    file_names,
    find_packages,
    find_skeleton,
    kinds,
    loaded_tree,
    owning_module,
    read_image,
    read_skeleton,
    readable,
    select_some,
    with_neighbours,
)

_FOLDERS = {
    kinds.METAMESH: "meshes",
    kinds.SKELETON: "skeletons",
    kinds.MASTER: "masters",
    kinds.CLIP: "clips",
    kinds.TEXTURE: "textures",
}
_IMAGE_SUFFIXES = (".png", ".dds")
_UNUSED = f"armature{UNUSED}"


@dataclass(frozen=True)
class ExtractedFile:
    type: str
    name: str
    path: Path


@dataclass(frozen=True)
class Extraction:
    folder: Path
    files: tuple[ExtractedFile, ...]
    notes: tuple[str, ...]  # what was skipped for want of data, and what was assumed
    failures: tuple[Failure, ...]


@file_errors()
def extract_assets(
    paths: Paths,
    output: PathLike | None = None,
    *,
    types: str | Iterable[str] = (),
    name: str | None = None,
    formats: str | Iterable[str] = (),
    all_lods: bool = False,
    skeleton: str | None = None,
    game: PathLike | None = None,
    force: bool = False,
    progress: Progress = no_progress,
) -> Extraction:
    """Write meshes, skeletons, masters and clips as glTF or FBX, and textures as PNG or DDS: a folder a type."""
    models, images = _suffixes([formats] if isinstance(formats, str) else formats)
    packages = sorted(find_packages(paths), key=_is_shadowed)
    folder = Path("extracted" if output is None else output)
    given, index = AssetIndex.of_packages(packages), with_neighbours(packages, game_modules(game))
    entries = [
        entry
        for entry in select_some(given, types, name)
        if entry.kind in _FOLDERS and given.by_guid(entry.guid) is entry
    ]
    exporter = Exporter(index, find_skeleton(index, skeleton)[1] if skeleton else None)
    files: list[ExtractedFile] = []
    notes: list[str] = []
    backups: list[Path | None] = []
    skipped: list[RacekitError] = []
    failures = [Failure.of(path, error) for path, error in given.faults.items()]
    for done, (entry, path) in enumerate(_places(entries, folder, models, images)):
        progress(done, len(entries))
        try:
            content = _encoded(given.load(entry), path.suffix, exporter, all_lods, notes)
            backups.append(_write(path, content, force))
            files.append(ExtractedFile(kinds.kind_name(entry.kind), readable(entry.name), path))
        except (MissingDataError, UnknownLayoutError, NoSkeletonError) as error:
            skipped.append(error)
        except RacekitError as error:
            failures.append(Failure.of(entry.path, error))
    if not files and not failures:
        raise (
            skipped[0]
            if skipped
            else RacekitError(
                "None of those assets is a mesh, skeleton, master, clip or texture.",
                "`racekit tpac dump` shows the others.",
            )
        )
    notes += [f"Skipped: {error.cause}" for error in skipped]
    notes += dict.fromkeys(error.remedy for error in skipped)
    notes += backup_notes(backups)
    return Extraction(folder, tuple(files), tuple(notes), tuple(failures))


def _suffixes(formats: Iterable[str]) -> tuple[str, str]:
    """For models, and for images."""
    models, images = ".glb", ".png"
    for word in formats:
        suffix = f".{word.lower().lstrip('.')}"
        if suffix in WRITE_SUFFIXES:
            models = suffix
        elif suffix in _IMAGE_SUFFIXES:
            images = suffix
        else:
            raise RacekitError(f'racekit does not extract to "{word}".', "Use glb, gltf or fbx, and png or dds.")
    return models, images


def _is_shadowed(package: Path) -> bool:
    """Where a module holds an asset twice, the copy that the game loads is the one to extract."""
    module = owning_module(package)
    return module is not None and loaded_tree(module) not in package.resolve().parents


def _places(entries: Sequence[Entry], folder: Path, models: str, images: str) -> Iterable[tuple[Entry, Path]]:
    for kind, subfolder in _FOLDERS.items():
        own = [entry for entry in entries if entry.kind == kind]
        for entry, stem in zip(own, file_names(entry.name for entry in own), strict=True):
            yield entry, folder / subfolder / (stem + (images if kind == kinds.TEXTURE else models))


def _encoded(item: Item, suffix: str, exporter: Exporter, all_lods: bool, notes: list[str]) -> bytes:
    if item.kind == kinds.TEXTURE:
        return dds_file(item) if suffix == ".dds" else encode_texture(item.name, np.asarray(read_image(item))).data
    if item.kind == kinds.SKELETON:
        return encode_model(Body(read_skeleton(item), ()), suffix, armature=readable(item.name))
    if item.kind != kinds.METAMESH:
        skeleton, clip = exporter.motion(item)
        return encode_model(Body(skeleton, ()), suffix, [clip], armature=_UNUSED)
    body, stand_in = exporter.body(item, all_lods)
    if stand_in:
        notes.append(f"{item} is for a skeleton that is not in these packages, so its bones are numbered. Try --game.")
    return encode_model(body, suffix, armature=_UNUSED)


def _write(path: Path, content: bytes, force: bool) -> Path | None:
    if path.exists() and read_file(path) == content:
        return None
    require_replaceable(path, force)
    return replace_file(path, content)
