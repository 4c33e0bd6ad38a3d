from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from racekit_common.errors import RacekitError
from tpactool import kinds, pixels
from tpactool.guids import NO_GUID
from tpactool.items import Segment


@pytest.mark.parametrize("compressed", [True, False])
def test_a_segment_past_the_limit_is_not_read(compressed):
    segment = replace(Segment.of(NO_GUID, kinds.PIXELS, b"", compressed), stored=bytes(3_000_000), size=600_000_000)
    with pytest.raises(RacekitError, match="more than 400,000,000 bytes"):
        segment.read()


@pytest.mark.parametrize("shape", [(64, 32), (4, 256), (256, 4)])
@pytest.mark.parametrize("pixel_format", ["DXT1", "DXT5", "BC5"])
def test_an_image_in_strips_gives_the_blocks_of_the_whole(shape, pixel_format, monkeypatch):
    image = Image.fromarray(np.random.default_rng(0).integers(0, 256, (*shape, 4), np.uint8))
    whole = pixels.compress(image, pixel_format)
    monkeypatch.setattr(pixels, "_STRIP_PIXELS", 128)
    assert pixels.compress(image, pixel_format) == whole
