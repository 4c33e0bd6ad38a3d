"""How closely a written body follows the human under the human's own clips."""

import numpy as np

from rig.arrays import apply
from rig.clip import Clip
from rig.human import HUMAN, SIDES, leg
from rig.rotations import degrees_between, nearest_rotation, to_quaternion
from rig.skinning import bone_transforms, skin

FEET = HUMAN.indices([name for side in SIDES for name in leg(side)[2:]])


def played(clip, skeleton):
    """A human clip's poses on another skeleton, as the game plays it."""
    offsets = clip.origins[:, 0] - HUMAN.origins[0]
    return Clip.from_root_motion(clip.name, skeleton, clip.rotations, offsets).poses(skeleton)


def human_sole(clip):
    """The height of the lowest heel or ball of the foot in each frame."""
    bones = HUMAN.indices(["l_foot", "r_foot", "l_toe0", "r_toe0"])
    points = HUMAN.rest.positions[bones] * [1, 1, 0] - [[0, 0.04, 0], [0, 0.04, 0], [0, 0, 0], [0, 0, 0]]
    transforms = bone_transforms(HUMAN.rest, clip.poses(HUMAN))[:, bones]
    return (apply(transforms[..., :3], points) + transforms[..., 3])[..., 2].min(axis=1)


def sole_errors(body, size, clips):
    """For each frame, the lower sole's distance from the human's (scaled by k), as a share of the body's height."""
    feet = body.weights[:, FEET].sum(axis=1) > 0.5
    errors = []
    for clip in clips:
        posed = skin(body.positions[feet], body.weights[feet], body.skeleton.rest, played(clip, body.skeleton))
        errors.append(np.abs(size.agent_scale * posed[..., 2].min(axis=1) - size.leg_ratio * human_sole(clip)))
    return np.concatenate(errors) / size.height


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
