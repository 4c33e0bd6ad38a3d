"""The data that the Kit computes for meshes, textures and clips, and keeps in caches."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from racekit_common import RacekitError
from tpactool import Guid, Item, Package, cache_of, is_stale, kinds

if TYPE_CHECKING:
    from audit.assets import Assets


def uncooked(assets: "Assets") -> Iterator[tuple[Item, Guid]]:
    """Each item that lacks such data, with the type of the data."""
    for mesh in assets.meshes.values():
        if not all(mesh.item.segment(kinds.VERTEX_STREAM, part.record.guid) for part in mesh.parts):
            yield mesh.item, kinds.VERTEX_STREAM
    for texture in assets.surfaces.textures if assets.surfaces else ():
        if not texture.item.segment(kinds.PIXELS):
            yield texture.item, kinds.PIXELS
    yield from ((clip.item, kinds.OPTIMIZED) for clip in assets.clips if clip.lacks_keys)


def stale_caches(assets: "Assets") -> Iterator[tuple[Item, Guid]]:
    def find(guid: Guid) -> Item | None:
        entry = assets.index.by_guid(guid)
        return entry and assets.reader.item(entry)

    by_package: dict[Path | None, dict[Guid, Item]] = {}
    for item in assets.read_all():
        by_package.setdefault(item.path, {})[item.guid] = item
    for path, package in assets.containers.items():
        if isinstance(package, Package) and (items := by_package.get(path)):
            with suppress(RacekitError):  # What can't be read is reported as that.
                for entry in cache_of(path, package.guid):
                    if entry.item in items and is_stale(entry, items[entry.item], find):
                        yield items[entry.item], entry.segment.kind
