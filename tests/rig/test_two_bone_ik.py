import numpy as np
import pytest
from hypothesis import given, strategies as st

from rig.arrays import FORWARD, RIGHT, UP, apply, length
from rig.two_bone_ik import Chain

STRAIGHT = Chain(-0.5 * UP, -0.4 * UP, -RIGHT)


def joints(chain, goal):
    solution = chain.solve(np.asarray(goal, float))
    middle = apply(solution.upper, chain.upper)
    return middle, middle + apply(solution.lower, chain.lower), solution.reached


@given(st.lists(st.floats(-0.5, 0.5), min_size=3, max_size=3).filter(lambda goal: length(np.array(goal)) > 0.11))
def test_it_reaches_every_goal_in_range(goal):
    _, end, reached = joints(STRAIGHT, goal)
    assert reached
    assert end == pytest.approx(goal, abs=1e-6)


def test_a_straight_leg_bends_its_knee_forward():
    knee, _, _ = joints(STRAIGHT, -0.7 * UP)
    assert knee @ FORWARD > 0.2


@pytest.mark.parametrize(("distance", "reach"), [(2.0, 0.9), (0.01, 0.1)])
def test_a_goal_out_of_range_is_pointed_at(distance, reach):
    _, end, reached = joints(STRAIGHT, distance * FORWARD)
    assert not reached
    assert end == pytest.approx(reach * FORWARD, abs=1e-6)


def test_a_limb_that_is_on_its_goal_does_not_move():
    chain = Chain(np.array([0.1, 0.2, -0.4]), np.array([-0.05, -0.3, -0.3]), -RIGHT)
    upper, lower, _ = chain.solve(chain.upper + chain.lower)
    assert np.stack([upper, lower]) == pytest.approx(np.stack([np.eye(3)] * 2), abs=1e-7)


@pytest.mark.parametrize("goal", [np.zeros(3), RIGHT, UP])
@pytest.mark.parametrize("upper", [np.zeros(3), -RIGHT, -UP])
def test_zero_lengths_and_a_hinge_in_line_still_give_rotations(upper, goal):
    turns = np.stack(Chain(upper, -0.4 * UP, -RIGHT).solve(goal)[:2])
    assert np.linalg.det(turns) == pytest.approx(1)
