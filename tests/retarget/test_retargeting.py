from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from retarget.actions.items import Packer
from retarget.actions.records import PLAIN, Cutter
from retarget.captures import clip_rig
from retarget.edits import resampled
from retarget.measures import crouch_error, measure
from retarget.plan import plan_retarget
from retarget.rest_pose import game_rig, model_rig
from retarget.solve import retarget, retarget_turns, with_ankles_at
from retarget.two_hands import grips
from rig.arrays import FORWARD, RIGHT, UP, dot, length, unit
from rig.body import Body
from rig.clip import Clip
from rig.human import HUMAN, arm, leg
from rig.humanoid.bone_map import find_humanoid
from rig.rotations import about, degrees_between, multiply, to_matrix, to_quaternion
from rig.skeleton import Pose, Skeleton
from rig.skinning import skin
from tests.support import motions
from tests.support.rigs import FAMILIES, make_rig
from tpactool import kinds, read_clip, stable_guid

MAN = game_rig()
WALK = motions.walk(travels=True, heel_lift=25)


@cache
def rig(family="mixamo", **shape):
    body = make_rig(family, **shape)
    return model_rig(body, find_humanoid(body))


def retargeted(clip, target, source=MAN):
    return retarget(plan_retarget(source, target), [clip])[0]


def assert_follows(clip, target, source=MAN):
    (measures,) = measure(source, target, [clip], [retargeted(clip, target, source)])
    assert measures.feet.error < 0.005
    assert measures.feet.slide < 0.001
    assert measures.feet.penetration < 0.01
    assert measures.jump < 15


def forward_kinematics_only(clip, target):
    """What copying turns and scaling the hips' travel gives."""
    plan = plan_retarget(MAN, target)
    rotations, origins = retarget_turns(plan, MAN.poses(clip)).local(target.skeleton.parents)
    pose = target.skeleton.pose(rotations, origins)
    pose.positions[:, plan.hierarchy.moving] += plan.scale * (clip.origins[:, :1] - HUMAN.origins[0])
    return Clip(clip.name, *pose.local(target.skeleton.parents))


@pytest.mark.parametrize("family", FAMILIES)
def test_a_walk_goes_onto_every_family_and_back(family):
    other = rig(family, legs=0.8, axes="random")
    there = retargeted(WALK, other)
    assert_follows(WALK, other)
    back = MAN.poses(retargeted(there, MAN, other))
    assert back.positions[:, HUMAN.index("l_foot"), 1] == pytest.approx(
        MAN.path(MAN.poses(WALK), "l_foot")[:, 1], abs=2e-3
    )
    for role in ("l_foretwist", "r_hand"):
        assert dot(*(limb_direction(f, f.poses(c), role) for f, c in ((MAN, WALK), (other, there)))).min() > 0.999


def limb_direction(rig, pose, role):
    above = {"l_foretwist": "l_upperarm_twist", "r_hand": "r_foretwist"}[role]
    return unit(rig.path(pose, role) - rig.path(pose, above))


@pytest.mark.parametrize(
    "shape",
    [{"legs": 0.45, "girth": 1.8}, {"legs": 1.5, "height": 3.6}, {"hunch": 40, "crouch": 35}, {"digitigrade": True}],
)
@pytest.mark.parametrize("clip", [WALK, motions.walk(crouch=0.075), motions.idle()], ids=["walk", "straight", "idle"])
def test_odd_proportions_keep_their_footing(shape, clip):
    assert_follows(clip, rig(**shape))


def test_the_skin_of_a_planted_foot_is_on_the_ground_and_still():
    target = rig(legs=0.6, girth=1.5)
    body = target.body
    foot = body.weights[:, target.roles["l_foot"]] > 0.99
    posed = skin(
        body.positions[foot], body.weights[foot], body.skeleton.rest, retargeted(WALK, target).poses(body.skeleton)
    )
    assert np.abs(posed[:21] - posed[0]).max() < 1e-3
    assert posed[0, :, 2].min() == pytest.approx(body.positions[foot, 2].min(), abs=1e-3)


@pytest.mark.parametrize("clip", [WALK, motions.staff(), motions.death()], ids=lambda clip: clip.name)
def test_a_clip_comes_back_unchanged_on_its_own_rig_at_another_size_with_other_axes(clip):
    source = rig("unreal5", extras=("tail",))
    own = retargeted(clip, source)
    tail = next(bone for bone, name in enumerate(source.skeleton.names) if "tail" in name.lower())
    own.rotations[:, tail] = multiply(own.rotations[:, tail], about(UP, np.linspace(0, 1, len(own))))
    assert degrees_between(retargeted(own, source, source).rotations, own.rotations).max() < 0.01

    twin = rig("unreal5", extras=("tail",), axes="random", height=3.0)
    turns = [
        to_quaternion(f.poses(c).axes @ f.rest.axes.mT)
        for f, c in ((source, own), (twin, retargeted(own, twin, source)))
    ]
    assert degrees_between(*turns).max() < 0.01


def test_a_stout_body_lies_on_the_ground_and_not_in_it():
    stout = rig(legs=0.6, girth=2.5)
    body = stout.body
    trunk = body.weights[:, [stout.roles["pelvis"], stout.roles["spine1"]]].sum(axis=1) > 0.9

    def depth(clip):
        return -skin(body.positions[trunk], body.weights[trunk], stout.rest, stout.poses(clip)[-1])[:, 2].min()

    assert depth(forward_kinematics_only(motions.death(), stout)) > 0.06
    assert depth(retargeted(motions.death(), stout)) < 0.04


def test_a_long_foot_swings_aside_to_get_onto_its_instep():
    rest = HUMAN.rest.positions.copy()
    rest[HUMAN.indices(["l_toe0", "r_toe0"])] += 0.06 * FORWARD
    long_footed = game_rig(Body(Skeleton.from_pose(HUMAN.names, HUMAN.parents, Pose(HUMAN.rest.axes, rest)), ()))
    tipping = motions.Puppet(41).turn("l_foot", RIGHT, np.linspace(0, -150, 41)).move(-0.1 * UP)
    tipping.reach(leg("r"), HUMAN.position("r_foot"), -RIGHT)
    depths = MAN.soles[0].lowest(Pose(tipping.axes, tipping.positions))
    clip = tipping.reach(leg("l"), tipping.at("l_foot") - depths[:, None] * UP, -RIGHT).clip("kneel")
    assert_follows(clip, long_footed)
    there_and_back = resampled(clip, np.abs(np.arange(81.0) + 24 - 80 * (np.arange(81) > 16)))
    ends = retargeted(there_and_back, long_footed).rotations[[0, -1]]
    assert degrees_between(*ends).max() < 0.01


def test_a_root_that_holds_some_of_the_heels_stays_on_the_floor_under_the_hips():
    clean = rig("unreal4")
    root, (mesh, *others) = clean.skeleton.parents[clean.roles["pelvis"]], clean.body.meshes
    leak = 0.1 * (mesh.positions[:, 2:] < 0.02)
    bones, weights = np.c_[mesh.bones, np.full(len(leak), root)], np.c_[mesh.weights * (1 - leak), leak]
    body = replace(clean.body, meshes=(replace(mesh, bones=bones, weights=weights), *others))
    owners = tuple(owner or "pelvis" for owner in clean.humanoid.owners)
    leaky = model_rig(body, replace(clean.humanoid, owners=owners))
    clip = motions.walk(travels=True, crouch=0.3)
    assert_follows(clip, leaky)
    positions = leaky.poses(retargeted(clip, leaky)).positions
    assert positions[:, root, 2] == pytest.approx(0)
    assert np.ptp(positions[:, root, 1] - positions[:, leaky.roles["pelvis"], 1]) < 0.02


def test_a_batch_gives_what_each_clip_gives_alone():
    clips = [motions.death(), WALK, motions.staff(), motions.idle()]
    target = rig(legs=0.45, girth=1.8)
    for clip, together in zip(clips, retarget(plan_retarget(MAN, target), clips), strict=True):
        assert degrees_between(together.rotations, retargeted(clip, target).rotations).max() < 0.2


def test_a_loop_stays_a_loop():
    result = retargeted(motions.walk(left_lands=0.42, heel_lift=60), rig(legs=0.45, girth=1.8))
    assert degrees_between(result.rotations[0], result.rotations[-1]).max() < 0.01


def test_a_rest_with_one_foot_ahead_does_not_change_the_steps():
    stepping = motions.Puppet(1).turn("l_thigh", RIGHT, 18).turn("l_foot", RIGHT, -18)
    stepping.turn("r_thigh", RIGHT, -18).turn("r_foot", RIGHT, 18)
    skeleton = Skeleton.from_pose(HUMAN.names, HUMAN.parents, Pose(stepping.axes[0], stepping.positions[0] - 0.04 * UP))
    target = game_rig(Body(skeleton, ()))
    paths = [f.path(f.poses(c), "l_foot")[:, 1] for f, c in ((MAN, WALK), (target, retargeted(WALK, target)))]
    assert paths[1] == pytest.approx(paths[0], abs=0.01)


def test_travel_that_the_source_keeps_on_its_root_reaches_the_hips():
    source = rig("unreal4")
    own = retargeted(motions.walk(), source)
    own.origins[:, 0] += np.outer(np.linspace(0, 2, len(own)), FORWARD)
    hips = MAN.poses(retargeted(own, MAN, source)).positions[:, 0]
    assert hips[-1, 1] - hips[0, 1] == pytest.approx(2 * MAN.leg_length / source.leg_length, rel=1e-3)


def test_a_forearm_shares_the_roll_of_a_source_with_no_twist_bones():
    source = rig()
    forearm = source.joints["r_hand"] - source.joints["r_foretwist"]
    rolls = np.radians(np.linspace(0, 400, 101))
    rotations = np.repeat(source.skeleton.rotations[None], len(rolls), axis=0)
    hand = source.roles["r_hand"]
    rotations[:, hand] = multiply(rotations[:, hand], about(forearm @ source.rest.axes[hand], rolls))
    result = retargeted(
        Clip("roll", rotations, np.repeat(source.skeleton.origins[None], len(rolls), axis=0)), MAN, source
    )
    twist = result.rotations[:, HUMAN.index("r_foretwist1")]
    assert degrees_between(twist[0], twist[20]) == pytest.approx(40, abs=1)
    assert degrees_between(twist[1:], twist[:-1]).max() < 6  # also through 180°


def test_fingers_curl_with_the_sources():
    source, target = rig(), rig("unreal5", axes="random")
    own = retargeted(motions.idle(), source)
    theirs, ours = (next(f.bones for f in each.humanoid.fingers if not f.is_thumb) for each in (source, target))
    own.rotations[:, theirs[1]] = multiply(own.rotations[:, theirs[1]], about(RIGHT + UP, 1.0))
    poses = source.poses(own), target.poses(retargeted(own, target, source))
    tips = [
        unit(pose.positions[:, b[2]] - pose.positions[:, b[1]]) for pose, b in zip(poses, (theirs, ours), strict=True)
    ]
    assert dot(*tips).min() > 0.9999


def test_both_hands_stay_on_a_staff_on_wide_shoulders():
    rest = HUMAN.rest.positions.copy()
    for side, outward in (("l", -RIGHT), ("r", RIGHT)):
        rest[HUMAN.subtree(HUMAN.index(arm(side)[0]))] += 0.15 * outward
    wide = game_rig(Body(Skeleton.from_pose(HUMAN.names, HUMAN.parents, Pose(HUMAN.rest.axes, rest)), ()))

    def off_the_shaft(clip, result):
        (a, b), (c, d) = grips(MAN, MAN.poses(clip)), grips(wide, wide.poses(result))
        return length((a - b) - (c - d)).max()

    staff, walk = motions.staff(), motions.walk()
    assert off_the_shaft(staff, forward_kinematics_only(staff, wide)) > 0.25
    assert off_the_shaft(staff, retargeted(staff, wide)) < 0.002
    assert off_the_shaft(walk, retargeted(walk, wide)) > 0.25  # empty hands are left alone


def test_a_stance_keeps_the_sources_stoop_off_the_target():
    stoop = motions.Puppet(2).turn("spine", RIGHT, -40).clip("stoop")
    heads = [
        MAN.poses(retarget(plan_retarget(MAN, MAN, stance), [stoop])[0]).positions[0, HUMAN.index("head")]
        for stance in (None, MAN.poses(stoop)[0])
    ]
    assert length(heads[0] - HUMAN.position("head")) > 0.3
    assert length(heads[1] - HUMAN.position("head")) < 1e-3


def test_a_file_whose_rest_is_a_frame_of_its_walk_is_stood_up():
    bare = rig(skinned=False)
    own = retargeted(WALK, bare)
    frozen = Body(replace(bare.skeleton, rotations=own.rotations[30], origins=own.origins[30]), ())

    def worst_foot(source):
        return degrees_between(retargeted(own, MAN, source).rotations, WALK.rotations)[:, HUMAN.index("l_foot")].max()

    assert worst_foot(model_rig(frozen, bare.humanoid)) > 20
    assert worst_foot(clip_rig(frozen, [own], lambda _: bare.humanoid)) < 8


def test_a_rig_that_lies_on_its_back_plays_as_if_it_stood():
    standing = rig()
    turn = to_matrix(about(RIGHT, np.pi / 2))
    lying = model_rig(standing.body.moved(turn), replace(standing.humanoid, upright=turn.T))
    heads = [f.path(f.poses(retargeted(WALK, f)), "head") for f in (standing, lying)]
    assert heads[1] == pytest.approx(heads[0], abs=1e-6)


class TestMeasuresFail:
    def measured(self, result, target=MAN):
        return measure(MAN, target, [WALK], [result])[0]

    def moved(self, frames, offset):
        result = replace(WALK, origins=WALK.origins.copy())
        result.origins[frames, 0] += offset
        return result

    def test_copied_turns_slide_on_other_legs(self):
        target = rig(digitigrade=True, girth=1.8)
        feet = self.measured(forward_kinematics_only(WALK, target), target).feet
        assert feet.error > 0.02
        assert feet.slide > 0.001

    def test_a_slide_in_four_frames(self):
        assert self.measured(self.moved(slice(5, 9), np.outer([1, 2, 2, 1], 0.014 * RIGHT))).feet.slide > 0.013

    def test_floating_and_sinking(self):
        assert self.measured(self.moved(slice(None), 0.03 * UP)).feet.error == pytest.approx(0.03)
        assert self.measured(self.moved(slice(None), -0.03 * UP)).feet.penetration == pytest.approx(0.03, abs=1e-3)

    def test_standing_to_one_side_for_the_whole_clip(self):
        assert self.measured(self.moved(slice(None), 0.03 * RIGHT)).feet.error == pytest.approx(0.03)
        paths = np.stack([MAN.path(MAN.poses(WALK), foot) for foot in ("l_foot", "r_foot")], axis=1)
        splayed = with_ankles_at(MAN, WALK, paths + np.outer([-0.03, 0.03], RIGHT))
        assert self.measured(splayed).feet.error == pytest.approx(0.03, abs=1e-3)

    def test_a_knee_that_flips(self):
        result = replace(WALK, rotations=WALK.rotations.copy())
        result.rotations[12, 1] = multiply(result.rotations[12, 1], about(RIGHT, np.radians(60)))
        assert self.measured(result).jump > 50


def with_tail(skeleton):
    rotations = np.vstack([skeleton.rotations, about(RIGHT, 0.7)])
    origins = np.vstack([skeleton.origins, (-0.1, -0.2, 0)])
    return Skeleton((*skeleton.names, "tail"), np.append(skeleton.parents, 0), rotations, origins)


def test_a_bone_after_the_humans_stays_at_rest_and_changes_nothing_else():
    small = replace(HUMAN, origins=0.7 * HUMAN.origins)
    plain, tailed = game_rig(Body(small, ())), game_rig(Body(with_tail(small), ()))
    assert crouch_error(tailed, MAN) == pytest.approx(crouch_error(plain, MAN))
    assert abs(crouch_error(tailed, MAN)) > 0.01
    assert_follows(WALK, tailed)

    clip, skeleton = retargeted(WALK, tailed), tailed.skeleton
    assert degrees_between(clip.rotations[:, :-1], retargeted(WALK, plain).rotations).max() < 1e-3
    assert degrees_between(clip.rotations[:, -1], skeleton.rotations[-1]).max() < 1e-3
    assert np.allclose(clip.origins[:, -1], skeleton.origins[-1])

    packer = Packer("mod", skeleton, stable_guid("mod", kinds.SKELETON, "tailed"))
    cut = Cutter(tailed, clip).gait(PLAIN, forward=True, runs=False, left_first=True)
    played = read_clip(packer.clip("walk", cut.record, packer.master("walk", cut.frames())), skeleton)
    assert degrees_between(played.rotations, cut.frames().rotations).max() < 1
    assert degrees_between(played.rotations[:, -1], skeleton.rotations[-1]).max() < 0.1
