import pytest
from numpy.testing import assert_allclose

from racekit_common.errors import RacekitError
from tests.rig.formats.builders import BVH, read_bytes


@pytest.mark.parametrize("saved", [BVH.encode(), BVH.replace("\n", "\r\n").encode("utf-16")])
def test_centimetres_channel_order_and_end_sites(tmp_path, saved):
    model = read_bytes(tmp_path, saved, "wave.bvh")
    skeleton, clip = model.body.skeleton, model.takes[0].load()
    assert skeleton.names == ("Hips", "Left Arm", "Left Arm_end")
    assert (clip.name, len(clip)) == ("wave", 3)
    assert_allclose(skeleton.rest.positions, [[0, 0, 0.1], [0, 0, 1.6], [-0.5, 0, 1.6]], atol=1e-9)
    positions = clip.poses(skeleton).positions
    assert_allclose(positions[1, 0], [0, 0.1, 0.9], atol=1e-9)
    assert_allclose(positions[2, 2], [0, 0.7, 2.4], atol=1e-9)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [("Frames: 2", "Frames: 3", "cut short"), ("Frames: 2", "Frames: 0", "no keys"), ("20 0", "nan 0", "NaN")],
)
def test_bad_motion(tmp_path, old, new, cause):
    with pytest.raises(RacekitError, match=cause):
        read_bytes(tmp_path, BVH.replace(old, new), "wave.bvh").takes[0].load()
