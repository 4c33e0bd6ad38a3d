from dataclasses import replace

import numpy as np
import pytest

from reframe.human_bones import reframe
from rig.arrays import FORWARD, UP, length, unit
from rig.body import Body
from rig.human import HUMAN, TRUNK
from rig.humanoid.bone_map import find_humanoid
from rig.humanoid.roles import Humanoid
from rig.rotations import about, degrees_between, to_matrix, to_quaternion
from rig.skeleton import Pose, Skeleton
from tests.support.real_data import needs_data, published_skeleton
from tests.support.rigs import FAMILIES, make_rig


def reframed(body, posture="keep", **bones):
    return reframe(body, find_humanoid(body, bones), posture)


def turns(a, b):
    return degrees_between(to_quaternion(a.rest.axes), to_quaternion(b.rest.axes))


def with_random_axes(skeleton):
    axes = to_matrix(np.random.default_rng(1).normal(size=(len(skeleton), 4)))
    return Skeleton.from_pose(skeleton.names, skeleton.parents, Pose(axes, skeleton.rest.positions))


@pytest.mark.parametrize("family", FAMILIES)
def test_any_family_gets_the_humans_bones_and_keeps_its_skin(family):
    body = make_rig(family, axes="random")
    result = reframed(body).body
    assert result.skeleton.names == HUMAN.names
    assert np.array_equal(result.skeleton.parents, HUMAN.parents)
    assert np.allclose(result.positions, body.positions)
    assert np.allclose(result.weights.sum(axis=1), 1)
    assert all(mesh.bones.shape[1] == 4 for mesh in result.meshes)
    # Under the human's rotations, a body of the human's proportions has its joints where the human does.
    stance = result.skeleton.pose(HUMAN.rotations).positions
    assert length(stance - HUMAN.rest.positions).max() < 0.09


def test_the_human_itself_is_unchanged():
    body = make_rig("bannerlord")
    result = reframed(body)
    assert result.made == ()
    assert turns(result.body.skeleton, HUMAN).max() < 0.001
    assert np.allclose(result.body.weights, body.weights)


@pytest.mark.parametrize("posture", ["keep", "aim"])
def test_reframing_twice_changes_nothing(posture):
    once = reframed(make_rig("unreal5", hunch=25, arms_down=40, axes="random"), posture).body
    twice = reframed(once, posture).body
    assert turns(once.skeleton, twice.skeleton).max() < 1e-6
    assert np.allclose(once.skeleton.origins, twice.skeleton.origins)
    assert np.allclose(once.weights, twice.weights)


def test_keep_holds_a_hunch_that_aim_straightens():
    def lean(posture):
        skeleton = reframed(make_rig(hunch=40), posture).body.skeleton
        stance = skeleton.pose(HUMAN.rotations).positions
        return np.degrees(np.arcsin(unit(stance[HUMAN.index("head")] - stance[0]) @ FORWARD))

    assert lean("keep") > 15
    assert abs(lean("aim")) < 2


def test_keep_leaves_the_trunk_and_feet_in_the_humans_orientation():
    skeleton = reframed(make_rig(hunch=40, crouch=30, axes="random")).body.skeleton
    assert turns(skeleton, HUMAN)[HUMAN.indices([*TRUNK, "l_clavicle", "l_foot", "r_toe0"])].max() < 1e-6
    assert np.allclose(skeleton.position("pelvis"), (skeleton.position("l_thigh") + skeleton.position("r_thigh")) / 2)


def test_a_rig_lying_on_its_side_is_stood_up():
    body = make_rig()
    lying = body.moved(to_matrix(about(np.array([1.0, 1.0, 1.0]), 2 * np.pi / 3)))
    assert np.allclose(reframed(lying).body.positions, body.positions)


def test_made_bones_take_a_share_of_the_skin():
    whole = reframed(make_rig()).body
    lacking = reframed(make_rig(), l_hand="", l_foot="", l_toe0="", spine1="")
    assert {"l_hand", "l_foot", "l_toe0", "spine1", "l_foretwist1"} <= set(lacking.made)
    for name in ("l_hand", "l_foot", "l_toe0", "spine1", "l_foretwist1", "r_upperarm_twist1"):
        assert lacking.body.weights[:, HUMAN.index(name)].max() > 0.5, name
        assert length(lacking.body.skeleton.position(name) - whole.skeleton.position(name)) < 0.07, name


@pytest.mark.parametrize("has_finger_bones", [True, False])
def test_a_t_posed_hand_has_its_palm_down_and_its_grip_in_the_skin(has_finger_bones):
    body = make_rig()
    humanoid = find_humanoid(body)
    result = reframe(body, humanoid if has_finger_bones else replace(humanoid, fingers=()))
    for hand in result.hands:
        assert hand.palm @ UP < -0.9
        assert hand.grip_axes[:, 2] @ FORWARD > 0.7  # the weapon leaves by the thumb's side
        skin = result.body.positions[result.body.weights[:, HUMAN.index(f"{hand.side}_hand")] > 0.5]
        assert (skin.min(axis=0) < hand.grip).all() and (hand.grip < skin.max(axis=0)).all()


def test_a_held_sword_is_left_out_and_named():
    result = reframed(make_rig(extras=["sword"]))
    assert len(result.body.triangles) == len(make_rig().triangles)
    assert "held in a hand" in result.notes[0]


def test_unweighted_skin_follows_its_neighbours_and_scenery_is_left_out():
    body = make_rig()
    (skin,) = body.meshes
    top = skin.positions[:, 2] > skin.positions[:, 2].max() - 0.03
    unbound = {"bones": skin.bones[:, :0], "weights": skin.weights[:, :0]}
    meshes = (
        replace(skin, weights=skin.weights * ~top[:, None]),
        replace(skin, name="floor", positions=skin.positions * [9, 9, 0], **unbound),
    )
    result = reframe(Body(body.skeleton, meshes), find_humanoid(body))
    assert len(result.body.meshes) == 1
    assert (result.body.weights[top, HUMAN.index("head")] > 0.99).all()
    assert "had no weights" in result.notes[0] and '"floor"' in result.notes[1]


def test_weight_leaked_onto_a_root_on_the_floor_is_dropped():
    body = make_rig("unreal4")
    (skin,) = body.meshes
    assert body.skeleton.rest.positions[0, 2] < 0.1
    bones = np.column_stack([skin.bones, np.zeros(len(skin.bones), dtype=int)])
    leaky = replace(skin, bones=bones, weights=np.column_stack([0.8 * skin.weights, np.full(len(bones), 0.2)]))
    result = reframe(Body(body.skeleton, (leaky,)), find_humanoid(body)).body
    assert result.weights[result.positions[:, 2] < 0.05, 0].max() < 1e-4


@needs_data
def test_aim_gives_the_hill_trolls_published_frames():
    troll = published_skeleton("hill_troll_skeleton")
    humanoid = Humanoid({name: bone for bone, name in enumerate(HUMAN.names)}, HUMAN.names, np.eye(3))
    covered = [bone for bone, name in enumerate(HUMAN.names) if not name.endswith(("head", "toe0", "finger0", "hand"))]
    body = Body(with_random_axes(troll), ())
    assert len(covered) == 21
    assert turns(reframe(body, humanoid, "aim").body.skeleton, troll)[covered].max() < 0.05
    assert turns(reframe(body, humanoid, "keep").body.skeleton, troll)[covered].max() > 30


@needs_data
def test_our_human_is_the_published_one():
    human = published_skeleton("human_skeleton")
    assert human.names == HUMAN.names
    assert turns(human, HUMAN).max() < 0.001
    assert np.allclose(human.rest.positions, HUMAN.rest.positions, atol=1e-5)


def test_a_weapon_socket_places_both_grips():
    body = make_rig()
    socket = reframed(body).hands[1].grip + np.array([0.01, 0.02, -0.01])
    skeleton = reframe(body, find_humanoid(body), weapon=socket).body.skeleton
    assert np.allclose(skeleton.position("r_finger0"), socket)
    assert np.allclose(skeleton.position("l_finger0"), socket * [-1, 1, 1], atol=0.001)
