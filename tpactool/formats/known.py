"""Which record decodes each type of item and of segment. Any other type stays opaque."""

from tpactool import kinds
from tpactool.formats.clip import ClipRecord
from tpactool.formats.cloth import ClothCook, ClothMap
from tpactool.formats.edit_data import EditData
from tpactool.formats.master import MasterKeys, MasterRecord
from tpactool.formats.material import MaterialRecord
from tpactool.formats.metamesh import MetameshRecord, NameTable
from tpactool.formats.optimized import Optimized
from tpactool.formats.record import Record
from tpactool.formats.skeleton import SkeletonDefinition, SkeletonPhysics, SkeletonRecord
from tpactool.formats.source import FbxSettings, SourceRecord
from tpactool.formats.texture import SourceImage, TextureRecord, TextureSettings
from tpactool.formats.vertex_stream import VertexStream
from tpactool.guids import Guid

ITEM_RECORDS: dict[Guid, type[Record]] = {
    kinds.SKELETON: SkeletonRecord,
    kinds.MASTER: MasterRecord,
    kinds.CLIP: ClipRecord,
    kinds.SOURCE: SourceRecord,
    kinds.METAMESH: MetameshRecord,
    kinds.MATERIAL: MaterialRecord,
    kinds.TEXTURE: TextureRecord,
}

SEGMENT_RECORDS: dict[Guid, type[Record]] = {
    kinds.SKELETON_DEFINITION: SkeletonDefinition,
    kinds.SKELETON_PHYSICS: SkeletonPhysics,
    kinds.KEYS: MasterKeys,
    kinds.OPTIMIZED: Optimized,
    kinds.FBX_SETTINGS: FbxSettings,
    kinds.EDIT_DATA: EditData,
    kinds.NAME_TABLE: NameTable,
    kinds.VERTEX_STREAM: VertexStream,
    kinds.CLOTH_COOK: ClothCook,
    kinds.CLOTH_MAP: ClothMap,
    kinds.TEXTURE_SETTINGS: TextureSettings,
    kinds.TEXTURE_SOURCE: SourceImage,
}
