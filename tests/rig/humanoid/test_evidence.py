"""What outweighs what: the file's map, names, and then geometry."""

import numpy as np
import pytest

from racekit_common.errors import RacekitError
from rig.human import SIDES, arm, leg
from rig.humanoid.bone_map import find_humanoid
from rig.humanoid.hints import Hints
from tests.support.rig_edits import mapped_names, renamed, without
from tests.support.rig_generator import edited_rig, wrong_roles
from tests.support.rigs import make_labelled_rig, make_quadruped, make_rig, scrambled


@pytest.mark.parametrize(
    ("family", "edits", "naming", "shape"),
    [
        ("biped", (), "kept", {"shin": 0.41}),
        ("mixamo", (), "kept", {"legs": 0.25, "arms": 0.4, "girth": 2.5, "forearm": 0.5}),
        *((family, (edit,), naming, {}) for naming in ("kept", "stripped") for family, edit in (
            ("vrm", "twists_in_line"), ("vrm", "feet_under_ik"), ("blobber", "feet_under_ik"), ("mixamo", "long_tail"),
        )),
        *(("blobber", ("two_bones_a_limb",), naming, {"arms_down": 70}) for naming in ("russian", "stripped")),
        ("vrm", ("one_bone_a_limb", "no_neck"), "kept", {}),
    ],
)  # fmt: skip
def test_an_odd_rig_is_right_and_raises_no_doubt(family, edits, naming, shape):
    rig = edited_rig(family, edits, naming, **shape)
    humanoid = find_humanoid(rig.body)
    assert (wrong_roles(rig, humanoid), humanoid.doubts) == ([], {})


@pytest.mark.parametrize(
    "words",
    [
        "{S}_hip {S}_knee {S}_ankle {S}_shoulder {S}_elbow {S}_wrist",
        "CATRig{S}Leg1 CATRig{S}Leg2 CATRig{S}LegAnkle CATRig{S}Arm1 CATRig{S}Arm2 CATRig{S}ArmPalm",
        "{S}_leg {S}_knee {S}_foot {S}_arm {S}_elbow {S}_hand",
        "Back_Leg_Upper_{S} Back_Leg_Lower_{S} Foot_{S} Front_Leg_Upper_{S} Front_Leg_Lower_{S} Hand_{S}",
        "{s}femur {s}tibia {s}foot {s}humerus {s}radius {s}wrist",
    ],
)
def test_each_convention_overrules_proportions(words):
    rig = edited_rig("vrm", naming="stripped", shin=0.3, forearm=0.3, legs=0.5)
    with pytest.raises(RacekitError):
        find_humanoid(rig.body)
    names = {
        rig.body.skeleton.names[rig.roles[role]]: word.format(S=side.upper(), s=side)
        for side in SIDES
        for role, word in zip((*leg(side)[:3], *arm(side)), words.split(), strict=True)
    }
    assert not wrong_roles(rig, find_humanoid(renamed(rig.body, lambda name: names.get(name, name))))


def test_names_in_the_wrong_order_are_set_aside():
    rig = make_labelled_rig("unreal4")
    swaps = {f"{a}_{s}": f"{b}_{s}" for s in SIDES for a, b in (("thigh", "calf"), ("calf", "thigh"))}
    assert mapped_names(renamed(rig.body, lambda name: swaps.get(name, name)))["l_thigh"] == "calf_l"


def test_a_word_in_every_name_says_nothing():
    hints = Hints([f"Iron_Fist_{part}" for part in ("Hips", "Spine", "Head", "Thigh_L", "Rear_Leg_R", "Tail", "Ear")])
    assert [hints.kind(bone) for bone in range(1, 6)] == ["", "head", "thigh", "leg", "appendage"]


def test_a_vrms_map_settles_which_way_it_faces():
    rig = make_labelled_rig("blobber", skinned=False)
    body, order = scrambled(rig.body)
    names = {rig.body.skeleton.names[old]: body.skeleton.names[new] for new, old in enumerate(order)}
    assert find_humanoid(body).doubts
    assert not find_humanoid(body, {}, {"leftUpperLeg": names["thigh_l"], "rightUpperLeg": names["thigh_r"]}).doubts


def test_a_limb_of_one_bone_with_no_name_is_found_and_doubted():
    rig = edited_rig("blobber", ("one_bone_a_limb",), "stripped")
    humanoid = find_humanoid(rig.body)
    assert not wrong_roles(rig, humanoid)
    assert "one bone" in humanoid.doubts["l_upperarm_twist"]


@pytest.mark.parametrize("naming", ["kept", "stripped"])
def test_a_mug_is_no_finger(naming):
    rig = edited_rig("blobber", ("hand_slot",), naming)
    humanoid = find_humanoid(rig.body)
    assert not humanoid.fingers
    assert [humanoid.owners[bone] for bone in rig.props] == [None]


@pytest.mark.parametrize("disguise", [lambda body: body, lambda body: scrambled(body)[0]])
def test_wings_are_no_arms(disguise):
    gone = [f"{part}_{side}" for part in ("clavicle", "upper_arm", "forearm", "hand") for side in SIDES]
    body = without(make_rig("blobber", extras=("wings", "tail")), gone, with_their_skin=True)
    with pytest.raises(RacekitError, match="l_upperarm_twist"):
        find_humanoid(disguise(body))


def test_a_horse_with_a_mans_names_is_refused():
    words = {
        "hind0": "thigh",
        "hind1": "calf",
        "hind2": "foot",
        "fore1": "upperarm",
        "fore2": "forearm",
        "fore3": "hand",
    }
    with pytest.raises(RacekitError, match="four-legged"):
        find_humanoid(renamed(make_quadruped(), lambda name: words.get(name[:5], name[:5]) + name[5:]))


def test_a_skirt_to_the_floor_is_no_second_pair_of_legs():
    rig = edited_rig("vrm", ("skirt",), "stripped", legs=0.6, girth=1.5)
    assert not wrong_roles(rig)
    assert (find_humanoid(rig.body).upright == np.eye(3)).all()
