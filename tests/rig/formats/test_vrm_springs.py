import pytest

from tests.rig.formats.test_gltf_reading import two_bones


@pytest.mark.parametrize(
    "extensions",
    [
        {"VRM": {"secondaryAnimation": {"boneGroups": [{"bones": [2, -1], "stiffiness": 2.5}]}}},
        {"VRMC_springBone": {"springs": [{"joints": [{"node": 2, "stiffness": 2.5}]}]}},
    ],
)
def test_spring_bones_are_read_with_their_stiffness(tmp_path, extensions):
    gltf = two_bones()
    gltf.root["extensions"] = extensions
    assert gltf.read(tmp_path).springs == {"head": 2.5}
