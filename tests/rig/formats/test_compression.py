import DracoPy
import meshopt
import numpy as np
import pytest

from racekit_common import RacekitError
from tests.rig.formats.builders import TRIANGLE, engine, two_bones


def with_draco(damage=lambda data: data):
    gltf = two_bones()
    joints, weights = np.array([[0] * 4, [0] * 4, [1, 0, 0, 0]], "u1"), np.array([[1, 0, 0, 0]] * 3, "f4")
    data = DracoPy.encode(TRIANGLE, np.array([[0, 1, 2]]), generic_attributes={5: joints, 6: weights})
    gltf.primitive["indices"] = gltf.accessor([0, 1, 2], "u2")
    for index in (gltf.primitive["indices"], *gltf.primitive["attributes"].values()):
        del gltf.root["accessors"][index]["bufferView"]
        gltf.root["accessors"][index]["count"] = 6
    position = DracoPy.decode(data).get_attribute_by_type(DracoPy.AttributeType.POSITION)["unique_id"]
    ids = {"POSITION": position, "JOINTS_0": 5, "WEIGHTS_0": 6}
    packing = {"bufferView": gltf.view(damage(data)), "attributes": ids}
    gltf.primitive["extensions"] = {"KHR_draco_mesh_compression": packing}
    return gltf


def with_meshopt(damage=lambda data: data):
    gltf = two_bones()
    data = meshopt.encode_gltf_buffer(meshopt.encode_filter_exp(TRIANGLE.astype("f4"), 16), "ATTRIBUTES")
    packing = gltf.root["bufferViews"][gltf.view(damage(data))]
    packing = packing | {"count": 3, "byteStride": 12, "mode": "ATTRIBUTES", "filter": "EXPONENTIAL"}
    view = {"buffer": 1, "byteLength": 36, "extensions": {"EXT_meshopt_compression": packing}}
    gltf.root["accessors"][gltf.primitive["attributes"]["POSITION"]]["bufferView"] = gltf.add("bufferViews", view)
    return gltf


@pytest.mark.parametrize("packed", [with_draco, with_meshopt])
def test_a_compressed_mesh_keeps_its_shape_and_weights(tmp_path, packed):
    (mesh,) = packed().read(tmp_path).body.meshes
    order = np.argsort(mesh.positions @ (-1, 0, 2))
    assert mesh.positions[order] == pytest.approx(engine(TRIANGLE), abs=1e-3)
    assert mesh.bones[order, 0].tolist() == [0, 0, 1]


@pytest.mark.parametrize("packed", [with_draco, with_meshopt])
def test_damaged_compressed_data_is_named(tmp_path, packed):
    with pytest.raises(RacekitError, match="data can't be unpacked"):
        packed(lambda data: data[:20]).read(tmp_path)
