"""The steps that the Kit leaves to be done by hand on its packages."""

import tempfile
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from race_xml import game_modules, refuse_while_running
from racekit_common import RacekitError, backup_notes, file_errors, locked, require_replaceable, require_writable
from tpactool import (
    EDITABLE,
    FACE_TAGS,
    NO_GUID,
    PUBLISHED,
    AssetIndex,
    Entry,
    Item,
    Package,
    PathLike,
    Paths,
    Saved,
    Segment,
    Span,
    choose_skeleton,
    files_under,
    find_packages,
    find_skeleton,
    kinds,
    loaded_tree,
    published_items,
    read_item,
    read_package,
    readable,
    require_sound,
    save_package,
    select,
    select_some,
    stable_guid,
    tree,
    with_face_tags,
    with_neighbours,
    write_package,
)
from tpactool.formats import MasterRecord, MetameshRecord

_FACE_FRAMES = 100


@dataclass(frozen=True)
class TaggedHead:
    metamesh: str
    tags: Mapping[str, tuple[str, ...]]  # of each mesh at LOD 0
    saved: Saved | None  # None on a dry run
    notes: tuple[str, ...]


@dataclass(frozen=True)
class MasterChanges:
    skeleton: str
    masters: tuple[str, ...]  # those that name it now and did not before
    saved: tuple[Saved, ...]
    notes: tuple[str, ...]


@file_errors()
def tag_head(
    paths: Paths,
    name: str | None = None,
    *,
    base: str | None = None,
    eye: str | None = None,
    mouth: str | None = None,
    eyelash: str | None = None,
    output: PathLike | None = None,
    force: bool = False,
    dry_run: bool = False,
) -> TaggedHead:
    """Tag the face, eyes, mouth and lashes of a head. A part that is not given is told by its mesh's name."""
    packages = find_packages(paths)
    named = {part: mesh for part, mesh in zip(FACE_TAGS, (base, eye, mouth, eyelash), strict=True) if mesh}
    with _held(packages, output):
        entry = _head(AssetIndex.of_packages(packages), name)
        require_sound(entry.path)
        item = with_face_tags(read_item(entry), named)
        saved = None if dry_run else _save(entry.path, [item], output, force)
    meshes = [mesh for mesh in MetameshRecord.of(item).meshes if mesh.lod == 0]
    notes = []
    for mesh in meshes:
        if not set(mesh.tags) & set(FACE_TAGS.values()):
            notes.append(f"{mesh.name} is none of the four parts, so the game paints it with the face's material.")
        if mesh.frame_count < _FACE_FRAMES:
            notes.append(f"{mesh.name} has {mesh.frame_count} morph frames, and a skin with deform keys needs 101.")
    return TaggedHead(readable(item.name), {readable(mesh.name): mesh.tags for mesh in meshes}, saved, tuple(notes))


@file_errors()
def set_master_skeleton(
    paths: Paths,
    skeleton: str | None = None,
    *,
    name: str | None = None,
    replace_set: bool = False,
    game: PathLike | None = None,
    output: PathLike | None = None,
    force: bool = False,
    dry_run: bool = False,
) -> MasterChanges:
    """Give a skeleton to the masters that name none and have its bone count. By default it is the module's own."""
    packages = find_packages(paths)
    with _held(packages, output):
        given = AssetIndex.of_packages(packages)
        for error in given.faults.values():
            raise error
        masters = {item: MasterRecord.of(item) for item in map(read_item, select_some(given, "master", name))}
        skeleton = skeleton or choose_skeleton(with_neighbours(packages), None, "The module").name
        guid, bones = find_skeleton(with_neighbours(packages, game_modules(game)), skeleton)
        unset = {
            item: r for item, r in masters.items() if r.skeleton == NO_GUID or (replace_set and r.skeleton != guid)
        }
        unfit = [
            f"{item} has {r.bone_count} bones, not {len(bones)}"
            for item, r in unset.items()
            if r.bone_count != len(bones)
        ]
        if unfit and len(unfit) == len(unset):
            raise RacekitError(
                f'{unfit[0]} as "{skeleton}" has.',
                "Name its skeleton with --skeleton, or export it without leaf bones.",
            )
        changed: dict[Path, list[Item]] = {}
        for item, record in unset.items():
            if record.bone_count == len(bones) and item.path:
                changed.setdefault(item.path, []).append(item.with_metadata(replace(record, skeleton=guid).build()))
        if output is not None:
            if len(packages) > 1:
                raise RacekitError(
                    f"There are {len(packages)} packages, and one output.", "Name one package, or leave out -o."
                )
            changed.setdefault(packages[0], [])
        for path in changed:
            require_sound(path)
            if output is None and not dry_run:
                require_writable(path)
        saved = () if dry_run else tuple(_save(path, items, output, force) for path, items in changed.items())
    names = tuple(readable(item.name) for items in changed.values() for item in items)
    return MasterChanges(skeleton, names, saved, tuple(f"{reason}, and was left as it is." for reason in unfit))


def _held(packages: Iterable[Path], output: PathLike | None) -> AbstractContextManager[None]:
    return locked(*packages, *([] if output is None else [Path(output)]))


def _save(path: Path, items: Iterable[Item], output: PathLike | None, force: bool) -> Saved:
    return save_package(
        path,
        read_package(path).with_items(items),
        refuse_while_running,
        None if output is None else Path(output),
        force,
    )


def _head(index: AssetIndex, name: str | None) -> Entry:
    entries = select_some(index, "metamesh", name)
    if len(entries) > 1 and not name:
        entries = select(entries, name="*head*") or select(entries, name="*face*") or entries
    if len(entries) > 1:
        names = ", ".join(readable(entry.name) for entry in entries[:8])
        raise RacekitError(
            f"{len(entries)} metameshes could be the head: {names}.", "Name one package, and the head with --name."
        )
    return entries[0]


@dataclass(frozen=True)
class PackedModule:
    path: Path
    items: int
    packages: int
    notes: tuple[str, ...]


@file_errors()
def pack_module(module: PathLike, output: PathLike | None = None, *, force: bool = False) -> PackedModule:
    """Publish a module's `Assets` and caches as one package: `output`, or pack0.tpac in its `AssetPackages`."""
    folder = Path(module).resolve()
    if tree(folder, EDITABLE) is None and folder.name.lower() == EDITABLE.lower():
        folder = folder.parent
    assets = tree(folder, EDITABLE)
    packages = files_under(assets, ".tpac") if assets else []
    if not assets or not packages:
        raise RacekitError(
            f"{module} has no Assets folder with packages in it.", "Name the folder of a module made in the Kit."
        )
    path = Path(output) if output is not None else tree(folder, PUBLISHED) or folder / PUBLISHED
    path = path if path.suffix.lower() == ".tpac" else path / "pack0.tpac"
    if assets in path.resolve().parents:
        raise RacekitError(
            f"{path} is inside Assets, where the game would load everything twice.", "Name another output."
        )
    require_replaceable(path, force)
    items, cooked = [], 0
    with _held(packages, path), tempfile.TemporaryDirectory() as scratch, Path(scratch, "spool").open("wb") as spool:
        index = AssetIndex.of_packages(packages)
        for package in packages:
            require_sound(package, repaired=["cache-stale"])
            for item, count in published_items(package, lambda guid: index.load_guid(kinds.MASTER, guid)):
                items.append(replace(item, segments=tuple(_spooled(segment, spool) for segment in item.segments)))
                cooked += count
        spool.flush()
        saved = write_package(
            path, Package.of(stable_guid(folder.name, NO_GUID, path.name), items), refuse_while_running
        )
    notes = [f"{cooked} vertex streams or clips had no true cache entry, and were computed here."] * bool(cooked)
    notes += backup_notes([saved])
    if loaded_tree(folder) == assets and folder in path.resolve().parents:
        notes.append(
            "The game reads Assets while AssetSources exists. Ship the module without those two and RuntimeDataCache."
        )
    return PackedModule(path, len(items), len(packages), tuple(notes))


def _spooled(segment: Segment, spool: IO[bytes]) -> Segment:
    """The segment with its bytes on disk, since a module's textures may not fit in memory."""
    if isinstance(segment.stored, Span):
        return segment
    span = Span(Path(spool.name), spool.tell(), len(segment.stored), spool.name)
    spool.write(segment.stored)
    return replace(segment, stored=span)
