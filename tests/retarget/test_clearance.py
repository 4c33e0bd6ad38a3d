"""Hands and heads stay above the ground."""

from functools import cache

import numpy as np
import pytest

from reframe.human_bones import reframe
from retarget.actions.items import Packer
from retarget.actions.records import PLAIN
from retarget.measures import measure
from retarget.plan import plan_retarget
from retarget.rest_pose import game_rig
from retarget.solve import retarget
from rig.arrays import RIGHT, UP, length, smoothstep
from rig.clip import Clip
from rig.human import HUMAN, arm
from rig.humanoid.bone_map import find_humanoid
from rig.skinning import skin
from tests.support import motions
from tests.support.rigs import make_rig
from tpactool import kinds, read_clip

MAN = game_rig()
RAMP = smoothstep(0, 1, np.linspace(0, 1, 31))


@cache
def ape():
    body = make_rig("mixamo", legs=0.7, arms=1.6)
    return game_rig(reframe(body, find_humanoid(body)).body)


def falls_on_a_hand():
    puppet = motions.Puppet(31).turn("pelvis", RIGHT, 85 * RAMP).move(np.outer(RAMP, -0.72 * UP))
    return puppet.turn(arm("r")[0], RIGHT, -60 * RAMP).clip("Death")


def falls_on_its_head():
    puppet = motions.Puppet(31).turn("pelvis", RIGHT, 92 * RAMP).move(np.outer(RAMP, -0.85 * UP))
    return puppet.turn("neck", RIGHT, 60 * RAMP).clip("Death")


def crouches():
    puppet = motions.Puppet(31).move(np.outer(RAMP, -0.6 * UP)).plant_feet().turn("spine", RIGHT, -60 * RAMP)
    return puppet.turn(arm("l")[0], RIGHT, 55 * RAMP).clip("Crouch")


def lowest(clip):
    body = ape().body
    upper = body.weights[:, HUMAN.indices(["head", "l_hand", "r_hand"])].sum(axis=1) > 0.5
    return skin(body.positions[upper], body.weights[upper], body.skeleton.rest, clip.poses(body.skeleton))[..., 2].min()


@pytest.mark.parametrize("motion", [falls_on_a_hand, falls_on_its_head, crouches])
def test_the_packed_clip_keeps_them_up_and_the_figure_shows_one_that_does_not(motion):
    clip, skeleton = motion(), ape().skeleton
    (result,) = retarget(plan_retarget(MAN, ape()), [clip])
    copied = Clip.from_root_motion("", skeleton, clip.rotations, result.origins[:, 0] - skeleton.origins[0])
    good, bad = measure(MAN, ape(), [clip, clip], [result, copied])
    assert min(bad.sunk, -lowest(copied)) > 0.03
    assert good.sunk < 0.01
    assert good.jump < 15
    packer = Packer("mod", skeleton, kinds.HUMAN_SKELETON)
    assert lowest(read_clip(packer.clip("a", PLAIN, packer.master("a", result)), skeleton)) > -0.01


def test_a_bent_back_does_not_snap_over_in_a_roll():
    puppet = motions.Puppet(9).turn("pelvis", RIGHT, np.linspace(-40, -320, 9) + 17).move(-0.7 * UP)
    clip = puppet.clip("Roll")
    (measures,) = measure(MAN, ape(), [clip], retarget(plan_retarget(MAN, ape()), [clip]))
    assert measures.jump < 15


def test_a_body_under_the_ground_keeps_its_arms_as_they_are():
    standing, diving = (motions.Puppet(3).move(depth * UP).clip("Swim") for depth in (0.5, -1.5))
    above, below = (
        clip.poses(ape().skeleton).positions for clip in retarget(plan_retarget(MAN, ape()), [standing, diving])
    )
    hand, chest = HUMAN.indices(["r_hand", "spine2"])
    assert length((above[:, hand] - above[:, chest]) - (below[:, hand] - below[:, chest])).max() < 0.001
