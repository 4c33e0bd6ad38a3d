import numpy as np
import pytest

from armour.bone_warp import BoneWarp
from racekit.native import preset_body
from reframe.finish import with_fists
from reframe.onto_skeleton import fitted_onto
from reframe.size import stance
from rig.human import HUMAN, stance_pose
from tests.support.garments import skirt, worn, written

HEAD = HUMAN.index("head")


def test_a_carry_onto_the_same_skeleton_moves_nothing():
    body = preset_body()
    assert np.allclose(BoneWarp(HUMAN, HUMAN).points(body.positions, body.weights), body.positions, atol=1e-9)


def test_limb_joints_land_on_the_other_skeletons():
    dwarf = written("dwarf").body.skeleton
    bones = HUMAN.indices(["l_thigh", "r_calf", "l_upperarm_twist", "r_foretwist", "l_hand", "head"])
    warped = BoneWarp(HUMAN, dwarf).points(HUMAN.rest.positions[bones], np.eye(28)[bones])
    assert np.allclose(warped, dwarf.rest.positions[bones], atol=1e-6)


def test_a_hem_on_the_pelvis_stays_above_ground_on_short_legs():
    dwarf, long_skirt = written("dwarf").body.moved(scale=0.65).skeleton, worn(skirt())
    assert HUMAN.position("pelvis")[2] - dwarf.position("pelvis")[2] > 0.3
    assert 0 < BoneWarp(HUMAN, dwarf).points(long_skirt.positions, long_skirt.weights)[:, 2].min() < 0.1


@pytest.fixture(scope="module")
def dwarves():
    before = written("dwarf").reframed
    return before, fitted_onto(before, HUMAN)


def test_a_fitted_body_stands_on_the_skeleton_and_the_ground(dwarves):
    _, after = dwarves
    assert after.body.skeleton is HUMAN
    assert after.body.positions[:, 2].min() == pytest.approx(0, abs=1e-3)
    for side in "lr":
        knee = after.body.weights[:, HUMAN.indices([f"{side}_thigh", f"{side}_calf"])].min(axis=1) > 0.25
        assert np.linalg.norm(after.body.positions[knee].mean(axis=0) - HUMAN.position(f"{side}_calf")) < 0.05


def test_a_fitted_body_keeps_its_head_and_its_girth(dwarves):
    before, after = (stance(each.body) / np.ptp(stance(each.body)[:, 2]) for each in dwarves)
    weights = dwarves[0].body.weights
    head, belly = weights[:, HEAD] > 0.999, weights[:, HUMAN.index("spine")] > 0.5
    assert np.ptp(after[head] - before[head], axis=0).max() < 1e-3
    assert np.ptp(after[belly, :2], axis=0) == pytest.approx(np.ptp(before[belly, :2], axis=0), rel=0.08)


def test_fingers_and_grips_come_along(dwarves):
    _, after = dwarves
    assert np.array_equal(after.source.positions, after.body.positions)
    assert after.hands[1].grip == pytest.approx(HUMAN.position("r_finger0"), abs=1e-6)
    curled = np.linalg.norm(with_fists(after).positions - after.body.positions, axis=1) > 0.01
    assert curled.any()
    assert (after.body.weights[curled][:, HUMAN.indices(["l_hand", "r_hand"])].sum(axis=1) > 0.5).all()


def test_a_body_goes_onto_a_skeleton_in_another_rest_pose():
    dwarf = written("dwarf").body.skeleton
    fitted = fitted_onto(written("human").reframed, dwarf, ground=0.01).body
    assert stance(fitted)[:, 2].min() == pytest.approx(0.01, abs=2e-3)
    hand = fitted.positions[fitted.weights[:, HUMAN.index("l_hand")] > 0.9]
    assert np.linalg.norm(hand.mean(axis=0) - dwarf.position("l_finger0")) < 0.08


def test_a_hunched_head_stays_down_between_its_shoulders():
    troll = written("hill_troll").reframed
    on_head = troll.body.weights[:, HEAD] > 0.999

    def brow_over_shoulders(body):
        shoulder = stance_pose(body.skeleton).positions[HUMAN.index("l_upperarm_twist"), 2]
        return stance(body)[on_head, 2].mean() - shoulder

    assert brow_over_shoulders(fitted_onto(troll, HUMAN).body) - brow_over_shoulders(troll.body) < 0.1
