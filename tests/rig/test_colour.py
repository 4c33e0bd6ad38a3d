import numpy as np
import pytest

from racekit_common.errors import RacekitError
from rig.colour import decode_texture, encode_texture, to_linear, to_srgb
from rig.mesh import Texture


def test_srgb_bytes_survive_the_trip_through_linear():
    levels = np.arange(256, dtype=np.uint8)
    assert to_linear(levels)[128] == pytest.approx(0.2159, abs=1e-4)
    assert np.array_equal(to_srgb(to_linear(levels)), levels)


def test_a_16_bit_grey_map_keeps_its_level():
    texture = encode_texture("roughness", np.full((2, 2), 0x4000, dtype=np.uint16))
    assert decode_texture(texture).getpixel((0, 0)) == (64, 64, 64, 255)


def test_a_damaged_texture_is_named():
    with pytest.raises(RacekitError, match='"coat" is damaged'):
        decode_texture(Texture("coat", encode_texture("", np.zeros((9, 9, 3), dtype=np.uint8)).data[:45]))


@pytest.mark.parametrize("side", [8193, 10_000, 20_000])
def test_a_texture_past_the_limit_is_refused_from_its_header(side, recwarn):
    header_only = Texture("vast", f"P6 {side} {side} 255 ".encode())
    with pytest.raises(RacekitError, match=r'"vast" has more than 8192 x 8192'):
        decode_texture(header_only)
    assert not recwarn
