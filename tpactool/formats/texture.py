"""A texture. Its pixels are the body of a DDS file: the mip levels, largest first."""

import struct
from dataclasses import dataclass
from typing import Annotated

import construct as c
import xxhash

from tpactool import kinds
from tpactool.formats.record import (
    ORIGIN,
    TEXT,
    U8,
    U32,
    U64,
    Flags,
    Record,
    Reference,
    Text,
    layout_of,
    list_of,
    since,
    versions,
)
from tpactool.formats.source import Product
from tpactool.guids import NO_GUID


@dataclass(frozen=True)
class PixelFormat:
    block: int  # pixels along a block's side
    size: int  # bytes in a block
    dxgi: int  # Direct3D's number for it
    four_cc: bytes = b"DX10"  # the older code of a DDS header, where there is one


PIXEL_FORMATS = {
    "DXT1": PixelFormat(4, 8, 71, b"DXT1"),
    "DXT3": PixelFormat(4, 16, 74, b"DXT3"),
    "DXT5": PixelFormat(4, 16, 77, b"DXT5"),
    "BC4": PixelFormat(4, 8, 80, b"ATI1"),
    "BC5": PixelFormat(4, 16, 83, b"ATI2"),
    "BC6H_UF16": PixelFormat(4, 16, 95),
    "BC7": PixelFormat(4, 16, 98),
    "R8G8B8A8_UNORM": PixelFormat(1, 4, 28),
    "B8G8R8A8_UNORM": PixelFormat(1, 4, 87),
    "R8_UNORM": PixelFormat(1, 1, 61),
}


def pixel_hash(pixels: bytes) -> int:
    """The game uses it as a key, so a wrong one is reported to crash it."""
    return xxhash.xxh64_intdigest(pixels, seed=0x41C64E6D)


@dataclass(frozen=True, kw_only=True)
class TextureRecord(Record):
    version: Annotated[int, versions(0, 1, 2, 3)] = 2
    source: Reference = NO_GUID
    unknown_1: U32 = 0
    source_path: Text = ""
    source_hash: U64 = 0
    unknown_2: U8 = 0
    usage_flags: Flags = ()
    description_version: Annotated[int, versions(0, 1, 2)] = 1
    dimensions: U8 = 2
    width: U32
    height: U32
    depth: U32 = 1
    mip_count: U8
    layer_count: Annotated[int, c.Int16ul] = 1
    format: Text
    content_flags: Flags = ()
    platform: Annotated[str, since(1, TEXT, "description_version")] = "none"
    unknown_3: Annotated[int, since(2, c.Int8ul, "description_version")] = 0
    generated: Annotated[tuple[Product, ...], since(1, list_of(layout_of(Product)))] = ()
    pixel_hash: Annotated[int, since(2, c.Int64ul)] = 0
    unknown_4: Annotated[bytes, since(3, c.Bytes(32))] = struct.pack("<8f", *ORIGIN, *ORIGIN)

    def level_shape(self, level: int) -> tuple[int, int]:
        return max(1, self.width >> level), max(1, self.height >> level)

    def level_sizes(self) -> list[int] | None:
        """The bytes in each mip level of one layer, if we know the format."""
        known = PIXEL_FORMATS.get(self.format)
        if known is None or self.depth != 1:
            return None
        shapes = map(self.level_shape, range(self.mip_count))
        return [-(-width // known.block) * -(-height // known.block) * known.size for width, height in shapes]


@dataclass(frozen=True, kw_only=True)
class TextureSettings(Record):
    DATA = kinds.TEXTURE_SETTINGS
    OLDER_VERSIONS = (3,)

    usage: Text  # albedo, normalmap, specularmap or heightmap
    no_mips: U8 = 0
    no_compression: U8 = 0
    options: Annotated[bytes, c.GreedyBytes] = bytes(102)


@dataclass(frozen=True, kw_only=True)
class SourceImage(Record):
    DATA = kinds.TEXTURE_SOURCE

    width: U32
    height: U32
    depth: U32 = 1
    layer_count: U32 = 1
    mip_count: U32
    format: Text
    file_size: U64
