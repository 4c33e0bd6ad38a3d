"""Clip files whose rest pose is not how they stand, and the figures that show one that was misread."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import racekit
from retarget.captures import clip_rig
from retarget.edits import turned
from retarget.measures import measure
from retarget.plan import plan_retarget
from retarget.rest_pose import game_rig, model_rig
from retarget.solve import retarget
from rig.arrays import RIGHT, UP, length, unit
from rig.body import Body
from rig.clip import Clip
from rig.humanoid.bone_map import find_humanoid
from rig.rotations import IDENTITY, about, between, to_matrix
from rig.skeleton import Pose, Skeleton
from tests.support import motions
from tests.support.real_data import DATA, needs_data
from tests.support.rigs import make_rig

MAN = game_rig()
HALF_TURN = to_matrix(about(UP, np.pi))


@cache
def actor():
    body = make_rig("mixamo")
    return model_rig(body, find_humanoid(body))


def capture(change=None, heading=0.0):
    """A walk as a BVH holds it: no skin, no turn at rest, and the hips at the origin.

    `change` gives each bone other axes (bones, 3, 3). The joints move as before.
    """
    rig = actor()
    skeleton = rig.skeleton
    walk = retarget(plan_retarget(MAN, rig), [turned(motions.walk(travels=True, crouch=0.06), heading)])[0]
    pose = walk.poses(skeleton)
    axes = pose.axes @ skeleton.rest.axes.mT
    rotations, origins = Pose(axes if change is None else axes @ change, pose.positions).local(skeleton.parents)
    offsets = np.where(skeleton.parents[:, None] < 0, 0, origins[0])
    rest = Skeleton(skeleton.names, skeleton.parents, np.tile(IDENTITY, (len(skeleton), 1)), offsets)
    return Body(rest, ()), Clip("Walk", rotations, origins)


def along_x():
    skeleton = actor().skeleton
    joints = skeleton.rest.positions
    ways = np.tile(UP, (len(skeleton), 1))
    for bone, children in enumerate(skeleton.children):
        if len(children) == 1:
            ways[bone] = unit(joints[children[0]] - joints[bone])
    return to_matrix(between(np.broadcast_to(RIGHT, ways.shape), ways))


def hips_turned():
    change = np.tile(np.eye(3), (len(actor().skeleton), 1, 1))
    change[actor().roles["pelvis"]] = HALF_TURN
    return change


def played(body, clip, rig=None):
    rig = rig or clip_rig(body, [clip], find_humanoid)
    (result,) = retarget(plan_retarget(rig, actor()), [clip])
    return actor().poses(result).positions[:, list(actor().roles.values())], measure(rig, actor(), [clip], [result])[0]


def believed(body):
    """The rig of a reader that takes the rest pose at its word."""
    return model_rig(body, actor().humanoid)


@pytest.mark.parametrize("heading", [0.0, 2.2])
@pytest.mark.parametrize("change", [along_x, hips_turned])
def test_a_rest_that_is_no_stance_plays_as_a_plain_one(change, heading):
    (joints, measures), (wanted, plain) = played(*capture(change(), heading)), played(*capture(None, heading))
    assert length(joints - wanted).max() < 0.05
    assert measures.lean < 5
    assert measures.twist == pytest.approx(plain.twist, abs=2)
    assert measures.feet.hover < 0.005


def test_a_rest_that_lies_down_does_not_lay_its_clips_down():
    lying = np.broadcast_to(to_matrix(about(RIGHT, np.pi / 2)), (len(actor().skeleton), 3, 3))
    body, clip = capture(lying)
    assert played(body, clip)[1].lean < 5
    assert played(body, clip, model_rig(body, find_humanoid(body)))[1].lean > 60


def test_twist_shows_legs_on_the_wrong_sides():
    body, clip = capture(hips_turned())
    assert played(body, clip, believed(body))[1].twist > 150


def test_soles_stand_on_the_ground_though_toe_joints_are_above_it():
    body, clip = capture()
    assert played(body, clip)[1].feet.hover < 0.003
    assert played(body, clip, believed(body))[1].feet.hover > 0.015


def test_a_clip_in_the_air_stays_there():
    body, clip = capture()
    origins = clip.origins.copy()
    origins[:, body.skeleton.parents < 0] += 0.5 * UP
    assert played(body, replace(clip, origins=origins))[1].feet.hover > 0.45


@needs_data
def test_real_captures(tmp_path):
    files = [DATA / "faults" / f"{name}.bvh" for name in ("plain", "root_turned", "bones_along_x_3ch")]
    clips = racekit.retarget_clips(files, DATA / "faults" / "plain.glb", tmp_path / "out.glb").clips
    assert len(clips) == len(files)
    for clip in clips:
        assert (clip.measures.lean < 5, clip.measures.twist < 20, clip.measures.feet.hover < 0.003) == (True,) * 3
