"""Images to and from a texture's block-compressed mip levels."""

import io
import math
import struct
from collections.abc import Iterator
from functools import cache

import etcpak
import numpy as np
from PIL import Image

from rig.arrays import Ints
from tpactool import kinds
from tpactool.errors import DamagedError, UnknownLayoutError
from tpactool.formats.texture import PIXEL_FORMATS, TextureRecord
from tpactool.items import Item

_BLOCK = 4
_DX10_HEADER_SIZE = 148
_ENCODERS = {"DXT1": etcpak.compress_bc1, "DXT5": etcpak.compress_bc3, "BC5": etcpak.compress_bc5}
_EXACT_BELOW = 512 * 512  # pixels. Flat colours and palettes are no larger, and in them a tint would show.
_STRIP_PIXELS = 2 * _EXACT_BELOW


def power_of_two(image: Image.Image) -> Image.Image:
    """Each side at the nearest power of two, without which the game takes no mips."""
    width, height = (max(_BLOCK, 2 ** round(math.log2(side))) for side in image.size)
    if (width, height) == image.size:
        return image
    return Image.merge(image.mode, [band.resize((width, height), Image.Resampling.BICUBIC) for band in image.split()])


def compress(image: Image.Image, pixel_format: str) -> list[bytes]:
    """The whole mip chain of an RGBA image whose sides are powers of two."""
    levels = [_compress_level(image, pixel_format)]
    while max(image.size) > 1:
        image = _halved(image)
        levels.append(_compress_level(image, pixel_format))
    return levels


def _strips(image: Image.Image) -> Iterator[Image.Image]:
    """From the top down, so that no step copies a large image whole."""
    rows = max(_STRIP_PIXELS // image.width, _BLOCK)
    for top in range(0, image.height, rows):
        yield image.crop((0, top, image.width, min(top + rows, image.height)))


def _halved(image: Image.Image) -> Image.Image:
    half, top = Image.new("RGBX", (max(image.width // 2, 1), max(image.height // 2, 1))), 0
    for strip in _strips(image):
        # As four plain channels. Pillow would weigh RGBA's colours by alpha, and blacken what is cut away.
        plain = Image.frombuffer("RGBX", strip.size, strip.tobytes(), "raw", "RGBX", 0, 1)
        half.paste(plain.reduce((min(2, strip.width), min(2, strip.height))), (0, top))
        top += strip.height // 2
    return half


def _compress_level(level: Image.Image, pixel_format: str) -> bytes:
    return b"".join(_compress_strip(strip, pixel_format) for strip in _strips(level))


def _compress_strip(level: Image.Image, pixel_format: str) -> bytes:
    width, height = max(level.width, _BLOCK), max(level.height, _BLOCK)
    data = (
        level.resize((width, height), Image.Resampling.NEAREST).tobytes()
        if min(level.size) < _BLOCK
        else level.tobytes()
    )
    blocks = bytes(_ENCODERS[pixel_format](data, width, height))
    if pixel_format == "BC5" or width * height > _EXACT_BELOW:
        return blocks
    texels = np.frombuffer(data, "<u4").reshape(height // _BLOCK, _BLOCK, -1, _BLOCK).swapaxes(1, 2).reshape(-1, 16)
    flat = (texels == texels[:, :1]).all(axis=1)
    words = np.frombuffer(blocks, "<u8").reshape(len(texels), -1).copy()
    words[flat, -1] = _flat_blocks(texels[flat, 0])
    return words.tobytes()


def _flat_blocks(colours: Ints) -> Ints:
    """Colour blocks that hit one colour within a level, a third of the way between their two 16-bit ends."""
    first, second = (
        _ends(5)[colours & 255] << 11 | _ends(6)[colours >> 8 & 255] << 5 | _ends(5)[colours >> 16 & 255]
    ).T.astype(np.uint64)
    # The greater end must come first, or the block has a transparent colour.
    choices = np.select([first > second, first < second], [0xAAAAAAAA, 0xFFFFFFFF]).astype(np.uint64)
    return np.asarray(np.maximum(first, second) | np.minimum(first, second) << 16 | choices << 32)


@cache
def _ends(bits: int) -> Ints:
    """For each byte, the two close values of this many bits whose blend of 2 to 1 is nearest: (256, 2)."""
    pairs = np.indices((1 << bits, 1 << bits)).reshape(2, -1).T
    pairs = pairs[np.ptp(pairs, axis=1) <= 3]
    first, second = (pairs << 8 - bits | pairs >> 2 * bits - 8).T
    misses = np.abs((2 * first + second) / 3 - np.arange(256)[:, None]) + 0.01 * np.abs(first - second)
    return np.asarray(pairs[misses.argmin(axis=1)])


def dds_file(item: Item, first_level: int = 0) -> bytes:
    """A texture's own pixels under a DDS header."""
    record, pixels = TextureRecord.of(item), item.data(kinds.PIXELS)
    sizes = record.level_sizes()
    if sizes is None or record.layer_count != 1:
        raise UnknownLayoutError(str(item), f"{record.layer_count} layer(s) of pixels in the format {record.format}")
    if not sizes or sum(sizes) != len(pixels) or not record.width * record.height:
        raise DamagedError(f"{item} (pixels)", 0, f"there are {len(pixels)} bytes where its record needs {sum(sizes)}")
    known = PIXEL_FORMATS[record.format]
    width, height = record.level_shape(first_level)
    header = struct.pack(
        "<4s7I44x2I4s20xI16x",
        *(b"DDS ", 124, 0xA1007, height, width, sizes[first_level], 0, len(sizes) - first_level),
        *(32, 0x4, known.four_cc, 0x401008),
    )
    extension = struct.pack("<5I", known.dxgi, 3, 0, 1, 0) if known.four_cc == b"DX10" else b""
    return header + extension + pixels[sum(sizes[:first_level]) :]


def level_within(record: TextureRecord, max_size: int | None) -> int:
    """The largest mip level with no side over `max_size`, or the smallest that there is."""
    fitting = (level for level in range(record.mip_count) if not max_size or max(record.level_shape(level)) <= max_size)
    return next(fitting, max(record.mip_count - 1, 0))


def read_image(item: Item, max_size: int | None = None) -> Image.Image:
    """A texture's pixels. A normal map's blue, which BC5 leaves out, is worked out again."""
    record = TextureRecord.of(item)
    level = level_within(record, max_size)
    file = dds_file(item, level)
    raw_mode = {"B8G8R8A8_UNORM": "BGRA", "R8_UNORM": "L"}.get(record.format)
    if raw_mode:  # Pillow reads neither under a DX10 header.
        mode = "L" if raw_mode == "L" else "RGBA"
        return Image.frombytes(mode, record.level_shape(level), file[_DX10_HEADER_SIZE:], "raw", raw_mode)
    try:
        image = Image.open(io.BytesIO(file))
    except Image.DecompressionBombError:
        raise UnknownLayoutError(str(item), f"{record.width} x {record.height} pixels") from None
    if record.format != "BC5":
        return image
    pixels = np.array(image)
    squares = (np.arange(256) / 127.5 - 1) ** 2
    blues = np.rint(127.5 * (1 + np.sqrt(np.maximum(1 - squares[:, None] - squares, 0)))).astype(np.uint8)
    pixels[..., 2] = blues[pixels[..., 0], pixels[..., 1]]
    return Image.fromarray(pixels)
