"""How closely a written body follows the human under the human's own clips."""

from functools import cache

import numpy as np

from rig.body import Body
from rig.clip import Clip
from rig.human import HUMAN, SIDES, leg
from rig.rotations import degrees_between, nearest_rotation, to_quaternion
from rig.skinning import skin
from tests.support.real_data import DATA
from tpactool import kinds
from tpactool.meshes import read_meshes
from tpactool.package import read_package

FEET = HUMAN.indices([name for side in SIDES for name in leg(side)[2:]])


def played(clip, skeleton):
    """A human clip's poses on another skeleton, as the game plays it."""
    offsets = clip.origins[:, 0] - HUMAN.origins[0]
    return Clip.from_root_motion(clip.name, skeleton, clip.rotations, offsets).poses(skeleton)


@cache
def human_boots():
    """Real Kit boots on the human's skeleton. They stand in for the human's feet, which are not in the data."""
    package = DATA / "corpus" / "Samblues+eng-modpack-mp" / "Assets" / "ENG" / "England_Ceremony_Legs_geo.tpac"
    item = next(item for item in read_package(package).items if item.kind == kinds.METAMESH)
    return Body(HUMAN, tuple(part.mesh for part in read_meshes(item, 0)))


def lower_sole(body, clips):
    feet = np.flatnonzero(body.weights[:, FEET].sum(axis=1) > 0.5)
    poses = (played(clip, body.skeleton) for clip in clips)
    heights = (skin(body.positions[feet], body.weights[feet], body.skeleton.rest, pose)[..., 2] for pose in poses)
    return np.concatenate([frames.min(axis=1) for frames in heights])


def sole_errors(body, size, clips):
    """For each frame, the lower sole's distance from the human's (scaled by k), as a share of the body's height."""
    human = lower_sole(human_boots(), clips) - human_boots().positions[:, 2].min()
    return np.abs(size.agent_scale * lower_sole(body, clips) - size.leg_ratio * human) / size.height


def gaze_errors(body, clips):
    """For each frame, the degrees between the skinned face's turn and the turn of the human's head."""
    head = HUMAN.index("head")
    before_and_above = (body.positions >= body.skeleton.position("head"))[:, 1:].all(axis=1)
    face = np.flatnonzero((body.weights[:, head] > 0.5) & before_and_above)
    face = face[:: len(face) // 500 + 1]
    before = body.positions[face] - body.positions[face].mean(axis=0)
    errors = []
    for clip in clips:
        after = skin(body.positions[face], body.weights[face], body.skeleton.rest, played(clip, body.skeleton))
        turns = nearest_rotation((after - after.mean(axis=1, keepdims=True)).mT @ before)
        wanted = clip.poses(HUMAN).axes[:, head] @ HUMAN.rest.axes[head].T
        errors.append(degrees_between(to_quaternion(turns), to_quaternion(wanted)))
    return np.concatenate(errors)
