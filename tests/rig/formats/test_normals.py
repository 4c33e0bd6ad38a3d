from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rig.formats.attributes import unposed
from rig.formats.euler import euler_matrices
from rig.formats.files import encode_model
from tests.rig.formats.builders import read_bytes
from tests.support.rigs import make_rig

BODY = make_rig()
MESH = BODY.meshes[0]


@pytest.mark.parametrize("fault", [{"normals": -MESH.normals}, {"triangles": MESH.triangles[:, ::-1]}])
def test_whichever_of_normals_and_winding_points_inward_is_turned(tmp_path, fault):
    data = encode_model(replace(BODY, meshes=(replace(MESH, **fault),)), ".glb")
    (mesh,) = read_bytes(tmp_path, data).body.meshes
    assert_allclose(mesh.normals[mesh.triangles], MESH.normals[MESH.triangles], atol=1e-5)


def test_posed_normals_are_undone_and_sound_ones_are_kept():
    turns = np.tile(euler_matrices(np.array([40.0, 0, 30])), (len(BODY.skeleton), 1, 1))
    assert unposed(MESH, turns) is MESH
    assert_allclose(unposed(replace(MESH, normals=MESH.normals @ turns[0].T), turns).normals, MESH.normals, atol=1e-9)
