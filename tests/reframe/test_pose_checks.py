import pytest

from reframe.human_bones import reframe
from reframe.pose_checks import check_poses
from rig.body import Body
from rig.human import HUMAN
from rig.humanoid.bone_map import find_humanoid
from tests.support import faulty_bodies as bodies
from tests.support.creatures import draft


@pytest.mark.parametrize(
    "knobs",
    [{}, {"legs": 0.5, "head": 2.0}, {"hunch": 35, "crouch": 30, "arms": 1.4}, {"digitigrade": True}, {"height": 170}],
    ids=str,
)
def test_a_right_body_has_no_fault(knobs):
    assert check_poses(bodies.sound(**knobs)) == []


@pytest.mark.parametrize("preset", ["hill_troll", "lizard", "sack", "serpent"])
def test_a_preset_has_no_fault(preset):
    from blobber.assembly import assemble

    made = assemble(draft(preset))
    body = made.model.body
    assert check_poses(reframe(body, find_humanoid(body, made.roles, allow_missing_limbs=True)).body) == []


@pytest.mark.parametrize(
    ("make", "kind", "is_error"),
    [
        (bodies.backward, "backward", True),
        (bodies.torn, "torn", True),
        (bodies.off_bones, "torn", True),
        (bodies.on_all_fours, "four_legs", True),
        (bodies.toe_as_foot, "soles", False),
        (bodies.back_knees, "knees", False),
        (bodies.one_handed, "hand", False),
        (bodies.armed, "sweep", False),
    ],
)
def test_each_fault_is_found_at_any_size(make, kind, is_error):
    body = make()
    fault, large = check_poses(body)[0], check_poses(body.moved(scale=100))[0]
    assert (fault.kind, fault.is_error) == (kind, is_error)
    assert large.figure == pytest.approx(fault.figure)


def test_a_skeleton_with_no_skin_has_no_fault():
    assert check_poses(Body(HUMAN, ())) == []


def test_four_legs_are_found_when_the_hind_ones_slant():
    body = bodies.moved_joints(bodies.on_all_fours(), ["l_foot", "r_foot"], [0, -0.5, 0])
    assert check_poses(body)[0].kind == "four_legs"
