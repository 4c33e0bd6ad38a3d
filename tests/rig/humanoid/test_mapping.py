from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pytest

from racekit_common.errors import RacekitError
from rig.arrays import FORWARD, RIGHT, UP
from rig.body import Body
from rig.human import HUMAN, SIDES, arm, leg
from rig.humanoid.bone_map import find_humanoid
from rig.rotations import about, degrees_between, to_matrix, to_quaternion
from rig.skeleton import Pose, Skeleton
from tests.support.rig_edits import mapped_names, renamed, reposed, without
from tests.support.rigs import FAMILIES, make_labelled_rig, make_quadruped, make_rig, scrambled

SHAPES = {
    "T-pose": {},
    "arms down": {"arms_down": 80, "axes": "random"},
    "hunched": {"hunch": 50, "crouch": 30, "arms_down": 60},
    "beast": {"digitigrade": True, "extras": ("tail", "ears", "face")},
    "dressed": {"extras": ("wings", "hair", "skirt", "sword")},
    "four arms": {"extras": ("lower_arms",)},
    "cartoon": {"legs": 0.45, "arms": 1.4, "girth": 1.7, "head": 1.8},
}
TURNS = [np.eye(3)[list(order)] * signs for order in permutations(range(3)) for signs in product((1, -1), repeat=3)]
TURNS = [turn for turn in TURNS if np.linalg.det(turn) > 0]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_maps_with_no_names(family, shape):
    rig = make_labelled_rig(family, **SHAPES[shape])
    body, order = scrambled(rig.body)
    names = [rig.body.skeleton.names[bone] for bone in order]
    humanoid = find_humanoid(body)
    assert {role: names[bone] for role, bone in humanoid.roles.items()} == rig.roles
    assert rig.owners.items() <= dict(zip(names, humanoid.owners, strict=True)).items()
    assert (humanoid.upright == np.eye(3)).all()
    assert not humanoid.doubts or shape == "four arms"


@pytest.mark.parametrize("family", ["mixamo", "bannerlord", "unreal4", "unreal5", "biped", "humanik", "vrm", "daz"])
def test_joints_alone_are_enough(family):
    rig = make_labelled_rig(family, skinned=False)
    body, order = scrambled(rig.body)
    humanoid = find_humanoid(body)
    assert {role: rig.body.skeleton.names[order[bone]] for role, bone in humanoid.roles.items()} == rig.roles
    assert not humanoid.doubts


def test_ik_feet_are_found_with_no_skin():
    assert mapped_names(make_rig("ik_feet", skinned=False))["l_foot"] == "Foot.L"


def test_skin_on_the_head_alone_does_not_mislead():
    rig = make_labelled_rig("unreal4")
    mesh = rig.body.meshes[0]
    helmet = mesh.part(mesh.positions[mesh.triangles, 2].min(axis=1) > 1.62)
    assert mapped_names(Body(rig.body.skeleton, (helmet,))) == rig.roles


def test_any_axes_and_unit():
    rig = make_labelled_rig("ik_feet", hunch=40)
    for turn, scale in zip(TURNS, np.geomspace(1e-3, 1e4, 24), strict=True):
        body = rig.body.moved(turn, scale, scale * np.array([30.0, -7, 2]))
        assert mapped_names(body) == rig.roles
        assert (find_humanoid(body).upright @ turn == np.eye(3)).all()


@pytest.mark.parametrize(("axis", "degrees"), [(UP, 8), (UP, 135), (FORWARD, 10), (RIGHT, 40), (np.ones(3), 50)])
def test_a_body_off_the_axes_is_stood_up(axis, degrees):
    turn = about(axis, np.radians(degrees))
    upright = find_humanoid(make_rig().moved(to_matrix(turn))).upright
    assert degrees_between(to_quaternion(upright.T), turn) < 5


def test_a_rig_at_rest_in_mid_stride():
    rig = make_labelled_rig("unreal4", arms_down=70, skinned=False)
    swings = {"thigh_l": 35, "calf_l": -20, "thigh_r": -20, "calf_r": -60, "upperarm_l": -40, "lowerarm_r": 80}
    body = renamed(reposed(rig.body, {"spine_01": -15, **swings}), lambda name: name[::-1])
    assert {role: name[::-1] for role, name in mapped_names(body).items()} == rig.roles
    assert (find_humanoid(body).upright == np.eye(3)).all()


@pytest.mark.parametrize("family", ["unreal4", "bannerlord"])
def test_sides_come_from_geometry_when_the_names_are_mirrored(family):
    rig = make_labelled_rig(family)
    skeleton, mirror = rig.body.skeleton, np.diag([-1.0, 1, 1])
    rest = Pose(skeleton.rest.axes, skeleton.rest.positions @ mirror)
    meshes = tuple(mesh.transformed(mirror, np.zeros(3)) for mesh in rig.body.meshes)
    names = mapped_names(Body(Skeleton.from_pose(skeleton.names, skeleton.parents, rest), meshes))
    assert [names[role] for role in (*arm("l"), *leg("l"))] == [rig.roles[role] for role in (*arm("r"), *leg("r"))]


@pytest.mark.parametrize("rename", [str, str.upper, lambda name: f"Bip01_{name}_{HUMAN.index(name)}"])
def test_the_humans_own_bones_map_one_to_one(rename):
    body = renamed(make_rig("bannerlord", legs=0.2, arms=2, hunch=80), rename)
    assert find_humanoid(body).roles == {name: bone for bone, name in enumerate(HUMAN.names)}


def test_a_mitten_with_as_many_bones_as_the_humans_arm_has_no_grip():
    body = make_rig("unreal4")
    extra = ("thumb", "index", "ring", "pinky", "twist", "ik_", "root")
    body = without(body, [name for name in body.skeleton.names if any(word in name for word in extra)])
    assert len(body.skeleton) == len(HUMAN)
    names = mapped_names(body)
    assert names["l_hand"] == "hand_l"
    assert "l_finger0" not in names


def test_roles_that_no_bone_plays_are_left_out():
    gone = ["neck_01", "spine_02", *(f"{name}_{side}" for name in ("clavicle", "ball") for side in SIDES)]
    rig = make_labelled_rig("unreal4")
    assert mapped_names(without(rig.body, gone)) == {r: name for r, name in rig.roles.items() if name not in gone}


def test_sleeves_longer_than_the_hands_are_not_forearms():
    rig = make_labelled_rig("vrm", arms_down=40, extras=("sleeves",))
    body, order = scrambled(rig.body)
    assert rig.body.skeleton.names[order[find_humanoid(body).roles["l_hand"]]] == rig.roles["l_hand"]


def test_a_banner_on_the_back_is_not_the_head():
    rig = make_labelled_rig(extras=("banner",))
    body, order = scrambled(rig.body)
    assert rig.body.skeleton.names[order[find_humanoid(body).roles["head"]]] == rig.roles["head"]


def test_a_head_whose_skin_is_on_its_end_marker():
    body = make_rig()
    skeleton, mesh = body.skeleton, body.meshes[0]
    head, marker = skeleton.indices(["mixamorig:Head", "mixamorig:HeadTop_End"])
    strayed = replace(mesh, bones=np.where(mesh.bones == head, marker, mesh.bones))
    shuffled, order = scrambled(Body(skeleton, (strayed,)))
    assert order[find_humanoid(shuffled).roles["head"]] == head


@pytest.mark.parametrize("skinned", [True, False])
@pytest.mark.parametrize("neck_rise", [0, 0.45, 1.5])
@pytest.mark.parametrize("allow", [False, True])
def test_a_quadruped_is_refused(skinned, neck_rise, allow):
    with pytest.raises(RacekitError, match=r"(?s)four-legged.*stands on two legs"):
        find_humanoid(make_quadruped(neck_rise=neck_rise, skinned=skinned), allow_missing_limbs=allow)


@pytest.mark.parametrize("family", ["mixamo", "unreal5", "humanik"])
def test_a_hand_is_refused(family):
    rig = make_labelled_rig(family, skinned=False)
    skeleton = rig.body.skeleton
    hand = skeleton.subtree(skeleton.index(rig.roles["l_hand"]))
    with pytest.raises(RacekitError, match="not a humanoid"):
        find_humanoid(without(rig.body, [name for bone, name in enumerate(skeleton.names) if bone not in hand]))


@pytest.mark.parametrize("count", [0, 1, 2])
def test_too_few_bones_are_refused(count):
    with pytest.raises(RacekitError, match="l_thigh" if count else "no bones"):
        find_humanoid(without(Body(HUMAN, ()), HUMAN.names[count:]))


def test_bones_all_in_one_place_are_refused():
    body = make_rig()
    with pytest.raises(RacekitError, match="not a humanoid"):
        find_humanoid(Body(replace(body.skeleton, origins=0 * body.skeleton.origins), ()))


LEGS, ARMS = ("thigh", "shin", "foot"), ("clavicle", "upper_arm", "forearm", "hand")


@pytest.mark.parametrize(
    ("parts", "named"), [(LEGS, "l_thigh"), (ARMS, "l_upperarm_twist"), (LEGS + ARMS, "l_thigh.*l_upperarm_twist")]
)
def test_missing_limbs_are_mapped_only_on_request(parts, named):
    rig = make_labelled_rig("blobber")
    gone = [f"{part}_{side}" for part in parts for side in SIDES]
    body = without(rig.body, gone, with_their_skin=True)
    with pytest.raises(RacekitError, match=named):
        find_humanoid(body)
    assert mapped_names(body, allow_missing_limbs=True) == {r: n for r, n in rig.roles.items() if n not in gone}
    assert (find_humanoid(body, allow_missing_limbs=True).upright == np.eye(3)).all()


def test_a_legless_body_does_not_stand_on_its_lower_arms():
    body = make_rig("blobber", extras=("lower_arms",), arms_down=40)
    body = without(body, [f"{part}_{side}" for part in LEGS for side in SIDES], with_their_skin=True)
    names = mapped_names(body, allow_missing_limbs=True)
    assert names["l_hand"] == "hand_l"
    assert "l_thigh" not in names


def test_a_body_with_no_front_is_doubted():
    body, _ = scrambled(make_rig("blobber", skinned=False))
    assert "which way the body faces" in find_humanoid(body).doubts["l_thigh"]


def test_unlinked_bones_are_doubted():
    body, _ = scrambled(make_rig("blobber"))
    skeleton = body.skeleton
    flat = Skeleton.from_pose(skeleton.names, np.full(len(skeleton), -1), skeleton.rest)
    assert "does not link" in find_humanoid(Body(flat, body.meshes)).doubts["l_calf"]
