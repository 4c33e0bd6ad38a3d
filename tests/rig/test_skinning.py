from dataclasses import replace

import numpy as np
import pytest

from rig.arrays import UP
from rig.body import Body
from rig.geometry.surface import face_vectors, interpolate, islands, scatter, vertex_areas, weld
from rig.human import HUMAN
from rig.mesh import Material, Mesh, Morph, strongest
from rig.rotations import IDENTITY, about
from rig.skeleton import Skeleton
from rig.skinning import posed, rebound, skin
from tests.support.packages import sheet

ARM = Skeleton(
    ("upper", "lower"), np.array([-1, 0]), np.array([IDENTITY, IDENTITY]), np.array([[0, 0, 0], [1.0, 0, 0]])
)
BENT = np.array([IDENTITY, about(UP, np.pi / 2)])
TRIANGLE = Mesh(
    "triangle",
    positions=np.array([[0.5, 0, 0], [2.0, 0, 0], [1.0, 1, 0]]),
    normals=np.tile(UP, (3, 1)),
    uvs=np.zeros((3, 2)),
    triangles=np.array([[0, 1, 2]]),
    bones=np.array([[0, 1]] * 3),
    weights=np.array([[1, 0], [0, 1], [0.5, 0.5]]),
    material=Material("plain"),
    morphs=(Morph("longer", np.array([[0, 0, 0], [1.0, 0, 0], [0, 0, 0]])),),
)
BENT_POINTS = [[0.5, 0, 0], [1, 1, 0], [0.5, 0.5, 0]]


def test_skinning_over_frames_gives_the_points_worked_out_by_hand():
    body = Body(ARM, (TRIANGLE,))
    frames = skin(body.positions, body.weights, ARM.rest, ARM.pose(np.array([ARM.rotations, BENT])))
    assert np.allclose(frames, [TRIANGLE.positions, BENT_POINTS])


def test_posing_a_body_carries_its_morphs():
    (mesh,) = posed(Body(ARM, (TRIANGLE,)), ARM.pose(BENT)).meshes
    assert np.allclose(mesh.positions, BENT_POINTS)
    assert np.allclose(mesh.morphs[0].offsets[1], [0, 1, 0])


def test_local_frames_undo_forward_kinematics():
    rotations, origins = ARM.pose(BENT).local(ARM.parents)
    assert np.allclose(rotations, BENT) and np.allclose(origins, ARM.origins)


def test_a_mirrored_mesh_still_faces_outward():
    mirrored = TRIANGLE.transformed(np.diag([1.0, 1.0, -1.0]), np.zeros(3))
    assert np.allclose(mirrored.normals, -UP)
    assert face_vectors(mirrored.positions, mirrored.triangles)[0] @ UP < 0


def test_the_four_strongest_weights_are_kept_and_sum_to_one():
    bones, weights = strongest(np.array([[0.1, 0.3, 0.05, 0.25, 0.3], [0, 0, 1, 0, 0]]))
    assert bones.tolist() == [[1, 4, 3, 0], [2, 0, 0, 0]]
    assert np.allclose(weights.sum(axis=1), 1)


def test_surface_samples_follow_area_and_islands_follow_triangles():
    positions = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [3, 0, 1], [0, 1, 1], [0, 0, 0.0]])
    triangles = np.array([[0, 1, 2], [3, 4, 5]])
    assert interpolate(positions, *scatter(positions, triangles, 1000))[:, 2].mean() == pytest.approx(0.75, abs=0.002)
    assert vertex_areas(positions, triangles).sum() == pytest.approx(2)
    assert islands(triangles, 7).tolist() == [0, 0, 0, 3, 3, 3, 6]
    assert weld(positions)[1].tolist() == [0, 1, 2, 3, 4, 5, 0]


def test_rebound_matches_plain_names_and_hands_other_weights_up():
    names = ("root", "Armature:Bip01_Pelvis_0", "spine_1", "l_calf_2")  # spine_1 is a rig's own second spine bone
    skeleton = Skeleton(names, np.array([-1, 0, 1, 1]), np.tile([1.0, 0, 0, 0], (4, 1)), np.zeros((4, 3)))
    mesh = replace(sheet(side=2), bones=np.arange(4)[:, None], weights=np.ones((4, 1)))
    weights = rebound(Body(skeleton, (mesh,)), HUMAN).weights
    assert [[HUMAN.names[bone] for bone in np.flatnonzero(row)] for row in weights] == [
        [],
        ["pelvis"],
        ["pelvis"],
        ["l_calf"],
    ]
