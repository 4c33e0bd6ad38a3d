import DracoPy
import meshopt
import numpy as np
import pytest

from racekit_common import RacekitError
from tests.rig.formats.builders import TRIANGLE, engine, shifted, two_bones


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


@pytest.mark.parametrize(("packing", "squash"), [(0.95, 1), (1, 0.95)])
def test_a_posed_skin_keeps_the_scale_of_quantising_and_loses_that_of_its_pose(tmp_path, packing, squash):
    gltf, unpack = two_bones(), shifted(y=0.5 * (packing != 1), scale=packing)
    binds = np.linalg.inv(unpack) @ [shifted(y=1), shifted(y=2)]
    gltf.skinned_mesh(3, [1, 2], binds, positions=(TRIANGLE - unpack[:3, 3]) / packing)
    del gltf.root["skins"][0]
    gltf.root["nodes"][3]["skin"] = 0
    gltf.root["nodes"][1]["scale"] = [squash] * 3
    gltf.root["nodes"][2]["rotation"] = [0, 0, 0.6, 0.8]
    assert gltf.read(tmp_path).body.positions == pytest.approx(engine(TRIANGLE), abs=1e-5)
