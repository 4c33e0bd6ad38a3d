import numpy as np
import pytest

from racekit_common.errors import RacekitError
from rig.body import Body
from rig.human import SIDES, arm, leg
from rig.humanoid.bone_map import find_humanoid
from rig.skeleton import Skeleton
from tests.support.rig_edits import mapped_names, reposed, without
from tests.support.rigs import FAMILIES, make_labelled_rig, make_quadruped, make_rig


@pytest.mark.parametrize("family", FAMILIES)
def test_a_true_override_changes_nothing(family):
    rig = make_labelled_rig(family)
    assert mapped_names(rig.body, rig.roles) == rig.roles
    for role in ("l_calf", "r_foretwist", "l_clavicle", "spine", "head"):
        assert mapped_names(rig.body, {role: rig.roles[role]}) == rig.roles


def test_one_override_moves_both_arms():
    names = mapped_names(make_rig(extras=("lower_arms",)), {"l_hand": "low_l_2"})
    assert [names[role] for side in SIDES for role in arm(side)] == [f"low_{s}_{n}" for s in SIDES for n in range(3)]
    assert names["head"] == "mixamorig:Head"


def test_an_override_moves_the_bones_around_it():
    names = mapped_names(make_rig("unreal5"), {"spine2": "spine_03", "head": "neck_02"})
    assert [names[role] for role in ("spine", "spine1", "neck")] == ["spine_01", "spine_02", "neck_01"]


def test_an_empty_name_means_no_bone():
    body = make_rig("unreal4")
    humanoid = find_humanoid(body, {"l_toe0": "", "r_hand": "", "neck": ""})
    assert not {"l_toe0", "r_hand", "neck"} & humanoid.roles.keys()
    owners = dict(zip(body.skeleton.names, humanoid.owners, strict=True))
    assert [owners[name] for name in ("ball_l", "hand_r", "neck_01")] == ["l_foot", "r_hand", "spine2"]
    assert len(humanoid.fingers) == 10


def test_empty_names_allow_a_legless_body():
    body = without(make_rig("blobber"), [f"{part}_{side}" for part in ("thigh", "shin", "foot") for side in SIDES])
    assert mapped_names(body, {"l_thigh": "", "r_thigh": ""})["l_hand"] == "hand_l"


def test_the_other_sides_bone_turns_the_body_round_and_is_doubted():
    body = make_rig("unreal4")
    humanoid = find_humanoid(body, {"l_thigh": "thigh_r"})
    assert body.skeleton.names[humanoid.roles["l_hand"]] == "hand_r"
    assert (humanoid.upright == np.diag([-1, -1, 1])).all()
    assert "backward" in humanoid.doubts["l_thigh"]


def test_overrides_map_a_refused_rig():
    rig = make_labelled_rig(arms=0.5)
    body = reposed(rig.body, {"mixamorig:Spine": -100})
    with pytest.raises(RacekitError, match=r"(?s)back lies along the ground.*bones = \{"):
        find_humanoid(body)
    names = mapped_names(body, {role: rig.roles[role] for role in ("l_thigh", "l_upperarm_twist")})
    assert [names[role] for role in (*leg("r"), *arm("r"))] == [rig.roles[role] for role in (*leg("r"), *arm("r"))]


def test_no_overrides_make_a_biped_of_a_horse():
    bones = {f"{s}_{role}": f"{name}_{s}" for s in SIDES for role, name in (("thigh", "hind0"), ("foretwist", "fore2"))}
    with pytest.raises(RacekitError, match="four-legged"):
        find_humanoid(make_quadruped(), bones)


def test_overrides_map_unlinked_bones_with_no_skin():
    rig = make_labelled_rig("blobber", skinned=False)
    skeleton = rig.body.skeleton
    flat = Body(Skeleton.from_pose(skeleton.names, np.full(len(skeleton), -1), skeleton.rest), ())
    assert mapped_names(flat, rig.roles) == rig.roles
    assert (find_humanoid(flat, rig.roles).upright == np.eye(3)).all()


@pytest.mark.parametrize("family", ["blobber", "bannerlord"])
def test_any_overrides_are_kept_or_refused_with_a_message(family):
    body, random = make_rig(family), np.random.default_rng(0)
    roles = ["pelvis", "spine1", "neck", "head", *arm("l"), *arm("r"), *leg("l"), *leg("r")]
    kept = 0
    for count in random.integers(1, len(roles), 60):
        bones = random.choice([*body.skeleton.names, *[""] * 6], count, replace=False).tolist()
        overrides = dict(zip(random.choice(roles, count, replace=False).tolist(), bones, strict=True))
        try:
            names = mapped_names(body, overrides)
        except RacekitError:
            continue
        kept += 1
        assert {role: names.get(role, "") for role in overrides} == overrides
        assert len(set(names.values())) == len(names)
    assert kept > 10


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"l_hnad": "hand_l"}, 'Did you mean "l_hand"'),
        ({"l_forearm": "lowerarm_l"}, 'Did you mean "l_foretwist"'),
        ({"l_hand": "Hand_L"}, 'Did you mean "hand_l"'),
        ({"l_hand": "hand_l", "r_hand": "hand_l"}, "both l_hand and r_hand"),
    ],
)
def test_a_mistake_is_explained(overrides, message):
    with pytest.raises(RacekitError, match=message):
        find_humanoid(make_rig("unreal4"), overrides)


def test_a_vrms_own_map_is_followed_and_overrides_come_before_it():
    body = make_rig("unreal5")
    declared = {"spine": "spine_01", "chest": "spine_04", "neck": "neck_02", "leftEye": "head", "hips": "gone"}
    names = mapped_names(body, {"neck": "neck_01"}, declared)
    assert [names[role] for role in ("pelvis", "spine", "spine2", "neck")] == [
        "pelvis",
        "spine_01",
        "spine_04",
        "neck_01",
    ]


def test_a_vrms_sides_do_not_turn_the_body_round():
    names = mapped_names(make_rig("unreal4"), {}, {"leftHand": "hand_r", "rightHand": "hand_l"})
    assert names["l_hand"] == "hand_l"
