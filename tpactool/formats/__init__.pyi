from .clip import MAX_NAME_BYTES as MAX_NAME_BYTES, ClipRecord as ClipRecord, Usage as Usage
from .cloth import ClothCook as ClothCook, ClothMap as ClothMap
from .edit_data import EditData as EditData
from .master import MasterKeys as MasterKeys, MasterRecord as MasterRecord
from .material import (
    ALBEDO_SLOT as ALBEDO_SLOT,
    PBR_METALLIC as PBR_METALLIC,
    SPECULAR_SLOT as SPECULAR_SLOT,
    MaterialRecord as MaterialRecord,
)
from .metamesh import (
    CLOTH_FLAGS as CLOTH_FLAGS,
    SIMULATED as SIMULATED,
    MeshRecord as MeshRecord,
    MetameshRecord as MetameshRecord,
)
from .optimized import Optimized as Optimized
from .record import Record as Record
from .skeleton import (
    BoneRecord as BoneRecord,
    SkeletonDefinition as SkeletonDefinition,
    SkeletonPhysics as SkeletonPhysics,
)
from .source import SourceRecord as SourceRecord
from .texture import TextureRecord as TextureRecord, pixel_hash as pixel_hash
from .vertex_stream import MAX_MESH_BONES as MAX_MESH_BONES, VertexStream as VertexStream
