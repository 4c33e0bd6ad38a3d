"""Linear and sRGB colour, and the pixels of a texture."""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np

from racekit_common import RacekitError
from rig.arrays import Floats, Pixels
from rig.mesh import Texture

if TYPE_CHECKING:
    from PIL.Image import Image

LARGEST_TEXTURE = 8192  # pixels a side; one of another shape may have as many in all

_MOST_UNCOMPRESSED = 2048**2  # pixels: 16 MB
_warning_filters = threading.Lock()  # They are shared by all threads.


def to_linear(pixels: Pixels) -> Floats:
    """sRGB bytes as linear values from 0 to 1."""
    levels = np.arange(256) / 255
    return np.asarray(np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)[pixels])


def to_srgb(linear: Floats) -> Pixels:
    """Linear values as sRGB bytes."""
    linear = np.clip(linear, 0, 1)
    encoded = np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)
    return np.asarray(encoded * 255 + 0.5).astype(np.uint8)


def texture_pixels(texture: Texture) -> int:
    """How many it has, from its header alone."""
    with _opened(texture) as image:
        return image.width * image.height


def decode_texture(texture: Texture) -> "Image":
    """The texture as an RGBA image."""
    from PIL import Image

    with _opened(texture) as image:
        if image.mode.startswith("I"):  # Pillow would clip 16-bit grey to white.
            return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)).convert("RGBA")
        image.load()
        return image if image.mode == "RGBA" else image.convert("RGBA")


@contextmanager
def _opened(texture: Texture) -> Iterator["Image"]:
    from PIL import Image

    subject = f'The texture "{texture.name}"'
    remedy = f"Save it as a PNG of at most {LARGEST_TEXTURE} pixels a side, and export the model again."
    too_large = RacekitError(f"{subject} has more than {LARGEST_TEXTURE} x {LARGEST_TEXTURE} pixels.", remedy)
    try:
        with _warning_filters, warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(texture.data))
        if image.width * image.height > LARGEST_TEXTURE**2:
            raise too_large
        yield image
    except Image.DecompressionBombError as error:
        raise too_large from error
    except (OSError, ValueError, SyntaxError, NotImplementedError) as error:
        raise RacekitError(f"{subject} is damaged, or in a format that racekit cannot read.", remedy) from error


def encode_texture(name: str, pixels: Pixels) -> Texture:
    """Pixels (height, width, 3 or 4) as a PNG texture."""
    from PIL import Image

    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", compress_level=1)
    return Texture(name, file.getvalue())


def working_texture(name: str, pixels: Pixels) -> Texture:
    """Pixels that another step will read again. They are left uncompressed, unless they are many.

    The writers of model files turn it into a PNG.
    """
    from PIL import Image

    if pixels.shape[0] * pixels.shape[1] > _MOST_UNCOMPRESSED:
        return encode_texture(name, pixels)
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "TIFF")
    return Texture(name, file.getvalue())
