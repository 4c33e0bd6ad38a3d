import pytest

from rig.names import are_finest, face_part, level_of_detail, plain_bone_name


@pytest.mark.parametrize("name", ["l_calf", "l_calf_2", "bip01_l_calf", "Bip01_L_Calf_2", "rig:bip01_l_calf_7"])
def test_every_spelling_of_a_calf_is_one(name):
    assert plain_bone_name(name) == "l_calf"


@pytest.mark.parametrize("name", ["spine_1", "spine_02", "tail_3", "l_calf_3"])
def test_a_number_that_is_not_the_bones_place_makes_another_bone(name):
    assert plain_bone_name(name) == name


def test_levels_of_detail():
    assert [level_of_detail(n) for n in ("mail.lod2.1", "Mail_LOD_3", "lodge")] == [
        ("mail.1", 2),
        ("Mail", 3),
        ("lodge", 0),
    ]
    assert are_finest(["a.lod1", "A", "b_lod2", "b_lod3"]) == [False, True, True, False]


def test_the_parts_of_a_face():
    named = {"Eyes": "eye", "eyeball.L": "eye", "LeftEye": "eye", "EyeLashes": "eyelash", "upper_teeth": "mouth"}
    assert {name: face_part(name) for name in named} == named
    assert not any(map(face_part, ("eyepatch", "Eye_Patch", "eyebrow", "EyeLid", "slash")))
