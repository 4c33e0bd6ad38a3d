"""Materials that a piece has from another mod, copied so that the module stands by itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import count

from racekit_common import note_input
from tpactool import NO_GUID, AssetIndex, Entry, Guid, Item, Segment, kinds, require_sound_item, stable_guid
from tpactool.formats import ALBEDO_SLOT, MaterialRecord, MetameshRecord, TextureRecord


def materials_of(metamesh: Item) -> list[Guid]:
    return list(dict.fromkeys(mesh.material for mesh in MetameshRecord.of(metamesh).meshes))


def with_materials(metamesh: Item, copies: Mapping[Guid, Guid]) -> Item:
    record = MetameshRecord.of(metamesh)
    meshes = tuple(
        replace(mesh, imported_material=copies[mesh.material], material_override=NO_GUID)
        if copies.get(mesh.material, mesh.material) != mesh.material
        else mesh
        for mesh in record.meshes
    )
    return metamesh.with_metadata(replace(record, meshes=meshes).build())


@dataclass
class MaterialCopier:
    """Each copy has a name and a GUID of the race's own, so it never clashes with the mod that it came from."""

    module: str
    race: str
    game: AssetIndex | None
    items: dict[Guid, Item] = field(default_factory=dict)  # by the original's GUID
    colourless: list[str] = field(default_factory=list)  # the materials whose colour map is nowhere

    def copy(self, entry: Entry, index: AssetIndex) -> Guid:
        if entry.guid not in self.items:
            item = _load(entry, index)
            record = MaterialRecord.of(item)
            slots = [replace(used, texture=self._texture(used.texture, index)) for used in record.textures]
            colour = record.texture(ALBEDO_SLOT)
            if colour != NO_GUID and colour not in self.items and not (self.game and self.game.by_guid(colour)):
                self.colourless.append(item.name)
            self._add(item, replace(record, source=NO_GUID, textures=tuple(slots)).build())
        return self.items[entry.guid].guid

    def _texture(self, guid: Guid, index: AssetIndex) -> Guid:
        """The copy's GUID, or the same one if there is nothing to copy, as for a texture of the game's."""
        entry = index.by_guid(guid)
        if guid not in self.items and entry and entry.kind == kinds.TEXTURE:
            item = _load(entry, index)
            if pixels := item.segment(kinds.PIXELS):
                self._add(item, replace(TextureRecord.of(item), source=NO_GUID, generated=()).build(), pixels)
        return self.items[guid].guid if guid in self.items else guid

    def _add(self, item: Item, metadata: bytes, data: Segment | None = None) -> None:
        taken, stem = (
            {other.name for other in self.items.values() if other.kind == item.kind},
            f"{self.race}_{item.name}",
        )
        name = next(name for n in count(1) if (name := f"{stem}_copy{n if n > 1 else ''}") not in taken)
        guid = stable_guid(self.module, item.kind, name)
        segments = (Segment.of(guid, data.kind, data.read(), version=data.version),) if data else ()
        self.items[item.guid] = Item(item.kind, guid, name, metadata, segments, version=item.version)


def _load(entry: Entry, index: AssetIndex) -> Item:
    note_input(entry.path)
    item = index.load(entry)
    require_sound_item(item)
    return item
