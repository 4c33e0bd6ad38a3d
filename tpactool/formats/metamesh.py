"""A metamesh, which is what XML names: meshes of one material and one LOD each."""

from dataclasses import dataclass
from typing import Annotated

import construct as c

from tpactool import kinds
from tpactool.formats.record import (
    F32,
    FLAGS,
    GUID,
    I32,
    ONES,
    ORIGIN,
    U8,
    U32,
    ZEROS,
    Flags,
    Names,
    Record,
    Reference,
    Text,
    Vec4,
    floats,
    layout_of,
    list_of,
    since,
    versions,
)
from tpactool.guids import NO_GUID, Guid

METAMESH_ITEM_VERSION = 1
SIMULATED = "uses_cloth_simulation"
CLOTH_FLAGS = (SIMULATED, "force_enable_cloth")
_LARGEST_F32 = 3.4028234663852886e38


@dataclass(frozen=True, kw_only=True)
class MeshRecord:
    active: U8 = 1
    lod: I32 = 0
    unknown_1: U32 = 2
    material_override: Reference = NO_GUID  # picked in the editor
    version: Annotated[int, versions(0, 1, 2)] = 1
    guid: Reference  # the owner of this mesh's segments
    name: Text
    flags: Flags = ()
    imported_material: Reference = NO_GUID
    colour: Vec4 = ONES
    second_colour: Vec4 = ONES
    argument: Vec4 = ZEROS
    second_argument: Vec4 = ZEROS
    frame_count: I32 = 0
    position_count: I32 = 0
    triangle_count: I32 = 0
    vertex_count: I32 = 0
    skin_count: I32 = 0
    unknown_2: I32 = 0
    bounds_min: Vec4 = ORIGIN
    bounds_max: Vec4 = ORIGIN
    centre: Vec4 = ORIGIN
    radius: F32 = 0.0
    bone_count: I32 = 0  # of the whole skeleton, however few are used; 0 when rigid
    tags: Names = ()
    cloth_reach: F32 = 1.0  # taken to be the metres that a vertex of full alpha may move; real cloth has 1 or 3
    cloth_material: Text = ""
    cloth_values: Annotated[tuple[float, ...], floats(9)] = (1, 1, 1, 1, 0.95, 1, 0.5, 0.5, 1)
    cloth_unknown_2: I32 = 120
    cloth_unknown_3: U8 = 0
    cloth_unknown_4: U8 = 0
    cloth_max_velocity: Annotated[float, since(1, c.Float32l)] = -1.0
    cloth_velocity_factor: Annotated[float, since(1, c.Float32l)] = 1.0
    cloth_unknown_5: Annotated[int, since(1, c.Int8ul)] = 0

    @property
    def material(self) -> Guid:
        return self.imported_material if self.material_override == NO_GUID else self.material_override


@dataclass(frozen=True, kw_only=True)
class MetameshRecord(Record):
    version: Annotated[int, versions(0, 1)] = 1
    source: Reference = NO_GUID
    distance: F32 = _LARGEST_F32
    cloth_body: Text = ""
    cloth_mesh: Reference = NO_GUID
    flags: Annotated[tuple[str, ...], since(1, FLAGS)] = ()
    meshes: Annotated[tuple[MeshRecord, ...], list_of(layout_of(MeshRecord))] = ()
    original: Reference = NO_GUID
    variations: Annotated[tuple[Guid, ...], list_of(GUID)] = ()
    unknown_1: U8 = 1
    unknown_2: U8 = 1


@dataclass(frozen=True)
class SourceNames:
    mesh: Text
    material: Text  # as the source file called it; it need not exist


@dataclass(frozen=True)
class NameTable(Record):
    DATA = kinds.NAME_TABLE

    names: Annotated[tuple[SourceNames, ...], list_of(layout_of(SourceNames))]
