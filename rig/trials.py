"""A few poses like the game's, in which a body or its armour is tried."""

from collections.abc import Iterable

import numpy as np

from rig.arrays import FORWARD, RIGHT, UP, Floats
from rig.human import HUMAN, played_on
from rig.rotations import about, multiply
from rig.skeleton import Pose, Skeleton

TRIAL_POSE_NAMES = ("a walk", "a run", "a guard", "a swing", "a crouch")
_ARMS_DOWN = (("l_upperarm_twist", FORWARD, -35), ("r_upperarm_twist", FORWARD, 35))
# Turns in degrees about the model's axes, as they lie at rest. About RIGHT, a hanging limb swings forward.
_POSES = (
    (*_ARMS_DOWN, ("l_thigh", RIGHT, 28), ("r_thigh", RIGHT, -18), ("r_calf", RIGHT, -20)),  # walking
    (  # running
        *_ARMS_DOWN,
        *(("r_thigh", RIGHT, 50), ("r_calf", RIGHT, -55), ("l_thigh", RIGHT, -25), ("l_calf", RIGHT, -70)),
        *(("spine", RIGHT, -10), ("l_foretwist", RIGHT, 70), ("r_foretwist", RIGHT, 70)),
    ),
    (  # on guard
        *(("spine1", UP, -20), ("head", UP, 20), ("l_thigh", RIGHT, 30), ("l_calf", RIGHT, -35)),
        *(("l_upperarm_twist", UP, -45), ("l_foretwist", UP, -70), ("r_foretwist", RIGHT, 80)),
    ),
    (  # about to strike
        *(("spine", UP, -15), ("spine2", RIGHT, 10), ("head", RIGHT, -12), ("r_clavicle", FORWARD, -15)),
        *(("r_upperarm_twist", FORWARD, -55), ("r_foretwist", RIGHT, 75)),
    ),
    (  # crouched behind a shield, looking aside
        *(("spine", RIGHT, -25), ("spine1", RIGHT, -15), ("neck", RIGHT, 15), ("head", UP, 45), ("head", RIGHT, -15)),
        *(("l_thigh", RIGHT, 75), ("l_calf", RIGHT, -95), ("r_thigh", RIGHT, 40), ("r_calf", RIGHT, -85)),
        *(("l_clavicle", FORWARD, 15), ("l_upperarm_twist", RIGHT, 60), ("l_foretwist", RIGHT, 80)),
        *(("r_upperarm_twist", FORWARD, 45), ("r_foretwist", RIGHT, 110)),
    ),
)


def trial_poses(skeleton: Skeleton) -> Pose:
    """The poses (frames, bones) on a race's skeleton, played as the game plays a clip."""
    return skeleton.pose(np.array([turned(skeleton, turns) for turns in _POSES]))


def turned(skeleton: Skeleton, turns: Iterable[tuple[str, Floats, int]]) -> Floats:
    """The rotations (bones, 4) of the human's stance, after these turns."""
    rotations = played_on(skeleton, HUMAN.rotations)
    for name, axis, degrees in turns:
        bone = HUMAN.index(name)
        rotations[bone] = multiply(rotations[bone], about(axis @ HUMAN.rest.axes[bone], np.radians(degrees)))
    return rotations
