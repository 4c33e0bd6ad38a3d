import numpy as np
import pytest

from racekit_common.errors import RacekitError
from rig.formats.files import read_model
from rig.humanoid.bone_map import find_humanoid
from tests.support.real_data import needs_data, rig_file
from tests.support.rig_edits import held_props
from tests.support.rigs import scrambled

pytestmark = needs_data

ROLES = ("pelvis", "spine2", "head", "l_upperarm_twist", "l_foretwist", "l_hand", "l_thigh", "l_calf", "l_foot")
UNREAL = "pelvis|spine_03|head|upperarm_l|lowerarm_l|hand_l|thigh_l|calf_l|foot_l"
QUATERNIUS = "Hips|{}|Head|UpperArm.L|LowerArm.L|{}|UpperLeg.L|LowerLeg.L|Foot.L"
MOTION_BUILDER = "{}|{}|Head|LeftArm|LeftForeArm|{}|LeftUpLeg|LeftLeg|LeftFoot"
EXPECTED = {
    **dict.fromkeys([f"human-{name}.glb" for name in ("bunny", "female", "male", "sintel", "zombie")], UNREAL),
    **dict.fromkeys(["Goblin_Male.gltf", "Character_HumanoidRig.glb"], QUATERNIUS.format("Torso", "Fist.L")),
    **dict.fromkeys(["Orc.gltf", "Orc.fbx"], QUATERNIUS.format("Torso", "")),
    **dict.fromkeys(
        ["arnaud.fbx", "skeleton.fbx", "run.fbx", "walk.fbx"], MOTION_BUILDER.format("Pelvis", "Spine3", "Lefthand")
    ),
    "KnightCharacter.fbx": QUATERNIUS.format("Torso", "Palm.L"),
    "Witch.glb": QUATERNIUS.format("Chest", "Hand.L"),
    "01_01.bvh": MOTION_BUILDER.format("Hips", "Spine1", "LeftHand"),
    "maya_kenney_character_7700_binary.fbx": MOTION_BUILDER.format("Hips", "UpperChest", "LeftHand"),
    "human-base-animations.glb": "DEF-hips|DEF-spine.003|DEF-head|DEF-upper_arm.L|DEF-forearm.L|DEF-hand.L"
    "|DEF-thigh.L|DEF-shin.L|DEF-foot.L",
    # Its names have left and right the wrong way round.
    "Skeleton.fbx": "Hips||Head|R.UpperLeg.001|R.DownLeg.001||R.UpperLeg|R.DownLeg|",
    "mannequiny-0.3.0.glb": "pelvis|spine_02|head|upperarm.l|lowerarm.l|hand.l|thigh.l|calf.l|foot.l",
    "CesiumMan.glb": "Skeleton_torso_joint_1|torso_joint_3|Skeleton_neck_joint_2|Skeleton_arm_joint_L__4_"
    "|Skeleton_arm_joint_L__3_|Skeleton_arm_joint_L__2_|leg_joint_L_1|leg_joint_L_2|leg_joint_L_3",
    "cryptovoxels.vrm": "Hips|Chest|Head|Left arm|Left elbow|Left wrist|Left leg|Left knee|Left ankle",
    "Male_Adult_01.fbx": "Bip01 Pelvis|Bip01 Spine2|Bip01 Head|Bip01 L UpperArm|Bip01 L Forearm|Bip01 L Hand"
    "|Bip01 L Thigh|Bip01 L Calf|Bip01 L Foot",
    "91_48.fbx": "hip|chest|head|lShldr|lForeArm|lHand|lThigh|lShin|lFoot",
}


@pytest.mark.parametrize("name", EXPECTED)
def test_a_real_rig_maps_by_its_shape(name):
    body = read_model(rig_file(name)).body
    humanoid = find_humanoid(body)
    names = {role: body.skeleton.names[bone] for role, bone in humanoid.roles.items()}
    assert "|".join(names.get(role, "") for role in ROLES) == EXPECTED[name]
    assert not humanoid.doubts
    assert [body.meshes[mesh].name for mesh in held_props(body, humanoid)] == ["Orc_Weapon"] * name.startswith("Orc")

    turn = np.array([[0.0, 0, -1], [-1, 0, 0], [0, 1, 0]])
    disguised, order = scrambled(body.moved(turn, 39.37))
    again = find_humanoid(disguised)
    assert {role: order[bone] for role, bone in again.roles.items()} == humanoid.roles
    assert list(again.owners) == [humanoid.owners[bone] for bone in order]
    assert np.allclose(again.upright @ turn, humanoid.upright)


def test_a_face_rig_and_a_biped_thumb():
    body = read_model(rig_file("Male_Adult_01.fbx")).body
    humanoid = find_humanoid(body)
    found = [body.skeleton.names[bone] for bone in (humanoid.jaw, *humanoid.eyes, humanoid.fingers[0].bones[0])]
    assert found == ["Bip01 MJaw", "Bip01 LEye", "Bip01 REye", "Bip01 L Finger0"]
    assert "l_finger0" not in humanoid.roles


@pytest.mark.parametrize("name", ["left.glb", "right.glb", "rigged_simple.gltf", "blender_279_sausage_7400_binary.fbx"])
def test_what_is_no_humanoid_is_refused(name):
    with pytest.raises(RacekitError, match="not a humanoid"):
        find_humanoid(read_model(rig_file(name)).body)
