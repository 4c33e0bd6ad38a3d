"""What packages and caches hold, from their tables of contents alone."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from racekit_common import Failure, RacekitError, file_errors
from tpactool import AssetIndex, Entry, Paths, find_files, guid_text, guid_texts, kinds, read_cache, readable, select


@dataclass(slots=True)  # Not frozen, which would take as long as reading the tables does.
class Asset:
    type: str
    name: str
    guid: str
    package: Path


@dataclass(frozen=True)
class AssetList:
    assets: tuple[Asset, ...]
    failures: tuple[Failure, ...]  # the files that could not be read


@file_errors()
def list_assets(paths: Paths, types: str | Iterable[str] = (), name: str | None = None) -> AssetList:
    """The assets in these packages and folders. Caches alone give their entries, named by the item that owns each."""
    packages, caches = find_files(paths)
    index = AssetIndex.of_packages(packages)
    for cache in () if packages else caches:
        try:
            index.entries += [
                Entry(e.segment.kind, e.segment.owner, guid_text(e.item), cache, 0) for e in read_cache(cache)
            ]
        except RacekitError as error:
            index.faults[cache] = error
    entries = select(index.entries, types, name)
    item_kinds, guids, names, files, _ = zip(*entries, strict=True) if entries else [()] * len(Entry._fields)
    type_names = {kind: kinds.kind_name(kind) for kind in set(item_kinds)}
    assets = map(Asset, map(type_names.__getitem__, item_kinds), map(readable, names), guid_texts(guids), files)
    if not index.faults:
        return AssetList(tuple(assets), ())

    return AssetList(tuple(assets), tuple(Failure.of(path, error) for path, error in index.faults.items()))
