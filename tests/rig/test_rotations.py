"""Checked against SciPy, which is an independent implementation."""

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from rig import rotations
from rig.arrays import FORWARD, RIGHT, UP, apply, unit
from rig.rotations import aiming_turns

RANDOM = np.random.default_rng(0)
# Half turns, whose w is 0, are where conversions break.
A = np.concatenate([unit(RANDOM.normal(size=(50, 4))), np.eye(4)])
B = unit(RANDOM.normal(size=(54, 4)))


def scipy(quaternions):
    return Rotation.from_quat(quaternions, scalar_first=True)


def test_matrices_and_products():
    assert np.allclose(rotations.to_matrix(A), scipy(A).as_matrix())
    assert np.allclose(rotations.degrees_between(rotations.to_quaternion(scipy(A).as_matrix()), A), 0)
    assert np.allclose(rotations.to_matrix(rotations.multiply(A, B)), (scipy(A) * scipy(B)).as_matrix())
    assert np.allclose(rotations.degrees_between(A, B), np.degrees((scipy(A).inv() * scipy(B)).magnitude()))


def test_slerp_takes_the_short_way_and_survives_equal_ends():
    expected = Slerp([0, 1], scipy(A[:2]))(0.3).as_matrix()
    for end in (A[1], -A[1]):
        assert np.allclose(rotations.to_matrix(rotations.slerp(A[0], end, 0.3)), expected)
    assert np.allclose(rotations.slerp(A, A, 0.5), A)


def test_between_handles_equal_and_opposite_directions():
    ends = np.array([UP, -UP, RIGHT])
    assert np.allclose(rotations.rotate(rotations.between(UP, ends), UP), ends)


def test_continuous_removes_sign_flips():
    keys = np.array([A[0], -A[0], -A[0], A[0]])
    assert np.allclose(rotations.continuous(keys), A[0])


def test_nearest_rotation_removes_scale_and_mirroring():
    turns = rotations.to_matrix(A)
    assert np.allclose(rotations.nearest_rotation(turns * [100, 2, 3]), turns)
    assert np.allclose(np.linalg.det(rotations.nearest_rotation(-turns)), 1)


def test_aiming_keeps_a_limbs_front_and_copes_with_a_limb_that_points_forward():
    assert np.allclose(apply(aiming_turns(-UP, RIGHT), np.array([-UP, FORWARD])), [RIGHT, FORWARD])
    assert np.allclose(apply(aiming_turns(RIGHT, FORWARD), np.array([RIGHT, UP])), [FORWARD, UP])
    assert np.allclose(aiming_turns(UP, np.zeros(3)), np.eye(3))
