"""Publishing a module that was made in the Kit, without the Kit."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from racekit.editing import refuse_existing, write_package
from racekit.package_files import PathLike
from rig.errors import RacekitError
from rig.files import file_errors
from tpactool import kinds
from tpactool.folders import EDITABLE, PUBLISHED, files_under, loaded_tree, tree
from tpactool.guids import NO_GUID, stable_guid
from tpactool.index import AssetIndex
from tpactool.items import Segment, Span
from tpactool.package import Package
from tpactool.publishing import published_items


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
    refuse_existing(path, force)
    index = AssetIndex.of_packages(packages)
    items, cooked = [], 0
    with tempfile.TemporaryDirectory() as scratch, (Path(scratch) / "segments").open("wb") as spool:
        for package in packages:
            for item, count in published_items(package, lambda guid: index.load_guid(kinds.MASTER, guid)):
                items.append(replace(item, segments=tuple(_spooled(segment, spool) for segment in item.segments)))
                cooked += count
        spool.flush()
        saved = write_package(path, Package.of(stable_guid(folder.name, NO_GUID, path.name), items))
    notes = [f"{cooked} vertex streams or clips had no true cache entry, and were computed here."] * bool(cooked)
    notes += [f"The package that was there is kept as {saved}."] * bool(saved)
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
