"""The materials and textures that meshes lead to."""

from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from audit.decoded.meshes import MeshAsset
from audit.reader import Reader
from tpactool import NO_GUID, Guid, Item, kinds
from tpactool.formats import PBR_METALLIC, SPECULAR_SLOT, MaterialRecord, TextureRecord, pixel_hash


@dataclass(frozen=True, eq=False)
class MaterialAsset:
    item: Item
    record: MaterialRecord
    unresolved_slots: tuple[int, ...]

    @property
    def is_metallic(self) -> bool:
        """Other shaders use their slots in other ways."""
        return self.record.shader == PBR_METALLIC

    @property
    def has_specular_map(self) -> bool:
        return self.record.texture(SPECULAR_SLOT) != NO_GUID


@dataclass(frozen=True, eq=False)
class TextureAsset:
    item: Item
    record: TextureRecord
    fault: str | None


@dataclass(frozen=True)
class Surfaces:
    """Only the audited modules' own."""

    materials: dict[Guid, MaterialAsset] = field(default_factory=dict)
    textures: list[TextureAsset] = field(default_factory=list)


def read_surfaces(reader: Reader, own_packages: Container[Path], meshes: Iterable[MeshAsset]) -> Surfaces:
    def own_items(kind: Guid, guids: Iterable[Guid]) -> list[Item]:
        entries = (reader.index.by_guid(guid) for guid in dict.fromkeys(guids))
        own = (entry for entry in entries if entry and entry.kind == kind and entry.path in own_packages)
        return list(filter(None, map(reader.item, own)))

    surfaces = Surfaces()
    for item in own_items(kinds.MATERIAL, (part.record.material for mesh in meshes for part in mesh.parts)):
        if record := reader.record(MaterialRecord, item):
            used = (slot for slot in record.textures if slot.texture != NO_GUID)
            unresolved = tuple(slot.slot for slot in used if not reader.index.by_guid(slot.texture))
            surfaces.materials[item.guid] = MaterialAsset(item, record, unresolved)
    slots = (slot for material in surfaces.materials.values() for slot in material.record.textures)
    for item in own_items(kinds.TEXTURE, (slot.texture for slot in slots)):
        if texture := reader.record(TextureRecord, item):
            segment = item.segment(kinds.PIXELS)
            pixels = reader.payload(item, segment) if segment else None
            surfaces.textures.append(TextureAsset(item, texture, None if pixels is None else _fault(texture, pixels)))
    return surfaces


def _fault(record: TextureRecord, pixels: bytes) -> str | None:
    sizes = record.level_sizes()
    if sizes and record.layer_count == 1 and sum(sizes) != len(pixels):
        return f"has {len(pixels):,} bytes of pixels, where its size and format need {sum(sizes):,}"
    if record.pixel_hash not in (0, pixel_hash(pixels)):
        return "has other pixels than its stored hash says"
    return None
