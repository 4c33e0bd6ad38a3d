from dataclasses import replace

import numpy as np
import pytest

from reframe.finish import with_firm_face, with_fists
from reframe.human_bones import reframe
from reframe.size import size_for_game, stance
from rig.arrays import length, reject
from rig.body import Body
from rig.human import HUMAN, leg_length
from rig.humanoid.bone_map import find_humanoid
from rig.mesh import with_weights
from tests.support.rigs import make_rig


def reframed(**knobs):
    body = make_rig(**knobs)
    return reframe(body, find_humanoid(body))


def test_a_giant_is_written_with_the_humans_legs_and_scaled_by_its_skin():
    written, size = size_for_game(reframed(crouch=35), height=3.0)
    heights = stance(written.body)[:, 2]
    assert leg_length(written.body.skeleton) == pytest.approx(leg_length(HUMAN))
    assert size.agent_scale == pytest.approx(size.leg_ratio) and size.leg_ratio > 1.5
    assert 0.002 < heights.min() < 0.004  # room for a planted foot to rock
    assert np.ptp(heights) * size.agent_scale == pytest.approx(3.0)
    assert written.body.positions[:, 2].min() > 0.03  # the crouched bind pose floats, since it is never shown
    assert np.allclose(written.source.positions, written.body.positions)
    assert np.allclose(written.hands[1].grip, written.body.skeleton.position("r_finger0"))


@pytest.mark.parametrize(("height", "agent_scale"), [(0.6, 0.65), (6.0, 2.0)])
def test_the_skins_scale_stays_in_the_range_reported_working(height, agent_scale):
    written, size = size_for_game(reframed(), height)
    heights = stance(written.body)[:, 2] * size.agent_scale
    assert size.agent_scale == agent_scale
    assert np.ptp(heights) == pytest.approx(height)
    assert heights.min() == pytest.approx(0.08 * max(agent_scale - size.leg_ratio, 0), abs=0.002 * height)


def test_size_can_go_into_the_skeleton_or_a_given_scale():
    assert np.ptp(stance(size_for_game(reframed(), 3.6, "skeleton")[0].body)[:, 2]) == pytest.approx(3.6)
    assert np.ptp(stance(size_for_game(reframed(), 3.6, agent_scale=1.5)[0].body)[:, 2]) == pytest.approx(2.4)


def test_a_model_in_the_wrong_unit_is_built_at_a_humans_height_with_a_note():
    written, size = size_for_game(reframed(height=180))
    assert size.height == 1.8 and "Set its height" in written.notes[-1]
    written, size = size_for_game(reframed(height=2.5))
    assert size.height == pytest.approx(2.5, abs=0.03) and not written.notes


def test_fists_close_on_the_handle_and_leave_the_rest():
    open_handed = reframed()
    closed = with_fists(open_handed)
    hand = open_handed.hands[1]
    on_hands = closed.weights[:, HUMAN.indices(["l_hand", "r_hand"])].any(axis=1)
    tips = (open_handed.body.positions - hand.wrist) @ hand.axes[:, 0] > 0.93 * hand.length

    def gap(body):
        return length(reject(body.positions[tips] - hand.grip, hand.grip_axes[:, 2])).min()

    assert gap(open_handed.body) > 0.05 and gap(closed) < 0.025
    assert np.allclose(closed.positions[~on_hands], open_handed.body.positions[~on_hands])
    assert np.array_equal(closed.weights, open_handed.body.weights)


def test_a_soft_face_is_made_firm_and_the_neck_still_bends():
    body = reframed().body
    table = np.zeros_like(body.weights)
    table[:, HUMAN.index("head")] = shares = np.linspace(0, 1, len(table))
    table[:, HUMAN.index("neck")] = 1 - shares
    soft = Body(HUMAN, (with_weights(body.meshes[0], table),))
    firm = with_firm_face(soft).weights
    assert np.allclose(firm.sum(axis=1), 1)
    assert np.allclose(firm[shares > 0.6, HUMAN.index("head")], 1)
    assert np.allclose(firm[shares < 0.15], table[shares < 0.15])


def test_an_open_hand_with_no_finger_bones_bends_like_a_mitten():
    fingered = reframed()
    plain = replace(fingered, humanoid=replace(fingered.humanoid, fingers=()))
    moves, hand = with_fists(plain).positions - plain.body.positions, plain.hands[1]
    on_hands = plain.body.weights[:, HUMAN.indices(["l_hand", "r_hand"])].any(axis=1)
    assert (moves @ hand.palm).max() > 0.03 and not moves[~on_hands].any()
