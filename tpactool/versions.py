"""Which record versions to write: those that real files show, unless the install's own are newer."""

from contextlib import suppress
from dataclasses import dataclass, replace

from racekit_common import RacekitError
from tpactool import kinds
from tpactool.formats.metamesh import MetameshRecord
from tpactool.formats.texture import TextureRecord
from tpactool.index import AssetIndex
from tpactool.items import Item
from tpactool.package import read_item

_SAMPLES = 8  # TaleWorlds publishes all of a module at once, so a few records speak for it.


@dataclass(frozen=True)
class RecordVersions:
    mesh: int = 1
    texture: int = 2


def versions_of(native: AssetIndex) -> RecordVersions:
    """The newest versions, of those that we can write, in a sample of Native's records."""
    mesh, texture = [RecordVersions.mesh], [RecordVersions.texture]
    for kind in (kinds.METAMESH, kinds.TEXTURE):
        entries = [entry for entry in native.entries if entry.kind == kind]
        for entry in entries[:: len(entries) // _SAMPLES + 1]:
            with suppress(RacekitError):
                if kind == kinds.TEXTURE:
                    texture.append(TextureRecord.of(read_item(entry)).version)
                else:
                    mesh += [record.version for record in MetameshRecord.of(read_item(entry)).meshes]
    return RecordVersions(max(mesh), max(texture))


def with_versions(item: Item, versions: RecordVersions) -> Item:
    if item.kind == kinds.METAMESH:
        metamesh = MetameshRecord.of(item)
        meshes = tuple(replace(mesh, version=versions.mesh) for mesh in metamesh.meshes)
        return item.with_metadata(replace(metamesh, meshes=meshes).build())
    if item.kind == kinds.TEXTURE:
        texture = replace(TextureRecord.of(item), version=versions.texture, description_version=versions.texture - 1)
        return item.with_metadata(texture.build())
    return item
