from dataclasses import replace

import numpy as np
import pytest

from reframe.human_bones import reframe
from reframe.map_choice import chosen_by_posing
from reframe.pose_checks import check_poses
from rig.human import HUMAN, SIDES, arm, leg
from rig.humanoid.bone_map import find_humanoid
from tests.support.rig_edits import without
from tests.support.rig_generator import edited_rig
from tests.support.rigs import make_rig

DOUBT = {"l_thigh": "it may face the other way"}


def test_a_map_that_poses_badly_loses_to_its_rival_and_the_doubt_goes():
    body = make_rig("unreal4")
    true, backward = find_humanoid(body), find_humanoid(body, {"l_thigh": "thigh_r"})
    for first, second in ((true, backward), (backward, true)):
        doubtful = replace(first, doubts=DOUBT | {"head": "another"}, rivals=(replace(second, doubts=DOUBT),))
        chosen = chosen_by_posing(body, doubtful)
        assert (chosen.roles, chosen.doubts) == (true.roles, {"head": "another"})


@pytest.mark.parametrize("bones", [{}, {"l_thigh": "thigh_r"}])
def test_a_doubt_that_posing_does_not_settle_stays(bones):
    body = make_rig("unreal4")
    humanoid = replace(find_humanoid(body, bones), doubts=DOUBT)
    assert chosen_by_posing(body, replace(humanoid, rivals=(humanoid,))).doubts == DOUBT


def test_limbs_of_one_bone_get_joints_and_weights_where_a_jointed_rig_has_them():
    single, jointed = (edited_rig("blobber", edits).body for edits in (("one_bone_a_limb",), ()))
    made, true = (reframe(body, find_humanoid(body)).body for body in (single, jointed))
    bones = HUMAN.indices([role for side in SIDES for role in (*leg(side)[:3], *arm(side))])
    gaps = np.linalg.norm(made.skeleton.rest.positions - true.skeleton.rest.positions, axis=1)
    assert gaps[bones].max() < 0.12
    assert made.weights[:, bones].max(axis=0).min() > 0.5
    assert not check_poses(made)


def test_a_hand_with_no_arm_swings_on_a_made_one():
    arms = [f"{part}_{side}" for part in ("clavicle", "upper_arm", "forearm") for side in SIDES]
    body = without(make_rig("blobber"), arms)
    humanoid = find_humanoid(body)
    assert body.skeleton.names[humanoid.roles["l_hand"]] == "hand_l"
    shoulder, elbow, wrist = (reframe(body, humanoid).body.skeleton.position(name)[0] for name in arm("l"))
    assert wrist < elbow < shoulder < 0
