"""An import source: the Kit's note of one FBX file and the items that it made from it."""

from dataclasses import dataclass
from typing import Annotated

import construct as c

from tpactool import kinds
from tpactool.formats.record import TEXT, U8, U64, Names, Record, Reference, Text, layout_of, list_of, versions

_DATA_VERSION = c.this._params.data_version


@dataclass(frozen=True)
class Product:
    kind: Reference
    guid: Reference


@dataclass(frozen=True, kw_only=True)
class SourceRecord(Record):
    version: Annotated[int, versions(1)] = 1
    path: Text  # $BASE/Modules/<module>/AssetSources/...
    file_hash: U64
    products: Annotated[tuple[Product, ...], list_of(layout_of(Product))]
    textures: Names = ()


@dataclass(frozen=True)
class MeshSettings:
    name: Text
    options: Annotated[bytes, c.Bytes(6)] = bytes([0, 0, 0, 0, 0, 1])
    normals: Text = "default"
    unknown: Annotated[bytes, c.Bytes(16)] = bytes(16)


@dataclass(frozen=True)
class TakeSettings:
    name: Text
    unknown: U8 = 0


@dataclass(frozen=True, kw_only=True)
class FbxSettings(Record):
    DATA = kinds.FBX_SETTINGS
    OLDER_VERSIONS = (2, 3)

    blend_shapes: Annotated[str, c.If(_DATA_VERSION >= 3, TEXT)] = "as_vertex_anim"
    convert_to_z_up: U8 = 1
    strip_shape_names: Annotated[int, c.If(_DATA_VERSION != 3, c.Int8ul)] = 0
    unit: Text = "m"
    version: Annotated[int, versions(3)] = 3
    imports: Annotated[bytes, c.Bytes(6)] = bytes([1] * 6)  # meshes, skeletons, clips, morphs, shapes; UV order
    meshes: Annotated[tuple[MeshSettings, ...], list_of(layout_of(MeshSettings))] = ()
    takes: Annotated[tuple[TakeSettings, ...], list_of(layout_of(TakeSettings))] = ()
