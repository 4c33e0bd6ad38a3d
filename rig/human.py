"""The game's `human_skeleton`, and the groups of its bones. The rest frames are those that TAOM measured."""

import numpy as np

from rig.arrays import Floats, unit
from rig.body import Body
from rig.names import HUMAN_BONES
from rig.skeleton import Pose, Skeleton
from rig.skinning import rebound

# Parent, then rotation and origin in the parent's frame.
_REST = (
    (-1, (0.706639, 7e-06, -0.707574, 8e-06), (0.0, 0.02017, 0.91452)),  # pelvis
    (0, (0.039894, 0.033138, -0.998653, -0.00171), (0.000662, -3.8e-05, 0.100084)),  # l_thigh
    (1, (0.999639, 0.0, 0.0, -0.026852), (0.41881, 0.000555, -0.00055)),  # l_calf
    (2, (0.995962, -0.054142, -0.042528, 0.057613), (0.409857, 0.0, -2e-06)),  # l_foot
    (3, (0.707107, 0.0, 0.0, 0.707107), (0.094934, 0.11741, 0.00049)),  # l_toe0
    (0, (0.038572, -0.033141, 0.998705, -0.001686), (-0.000663, 3.6e-05, -0.100084)),  # r_thigh
    (5, (0.999639, 0.0, 0.0, -0.026852), (0.418809, 0.000553, -0.000556)),  # r_calf
    (6, (0.995962, 0.054142, 0.042528, 0.057613), (0.409856, 0.0, 3e-06)),  # r_foot
    (7, (0.707107, 0.0, 0.0, 0.707107), (0.093787, 0.117458, 0.000613)),  # r_toe0
    (0, (0.99991, -2.1e-05, 0.000661, -0.0134), (0.094392, -0.0005, -0.000125)),  # spine
    (9, (1.0, 0.0, 0.0, 0.0), (0.156861, -0.000111, 0.0)),  # spine1
    (10, (1.0, 0.0, 0.0, 0.0), (0.139449, -2.6e-05, 0.0)),  # spine2
    (11, (0.996393, 0.0, 0.0, 0.084857), (0.161071, 0.0, 0.0)),  # neck
    (12, (0.99999, 0.0, 0.0, 0.004428), (0.10834, 0.0, 0.0)),  # head
    (11, (0.00028, 0.707107, -0.000282, 0.707107), (0.109134, -0.022392, 0.047146)),  # l_clavicle
    (14, (0.94976, 0.122397, 0.287865, -0.010411), (0.139126, 0.0, 0.0)),  # l_upperarm_twist
    (15, (0.998647, -0.052008, 0.0, 0.0), (0.144439, 0.0, 0.0)),  # l_upperarm_twist1
    (16, (0.997595, -0.051823, -0.0024, -0.045971), (0.144439, 0.0, 0.0)),  # l_foretwist
    (17, (1.0, 0.00013, 0.0, 0.0), (0.133823, 0.0, 0.0)),  # l_foretwist1
    (18, (0.704512, -0.70432, 0.061669, 0.061588), (0.133823, 0.0, 0.0)),  # l_hand
    (19, (0.147461, 0.449938, 0.880168, 0.033407), (0.076286, 0.022895, 0.007271)),  # l_finger0
    (11, (0.000282, -0.707107, 0.00028, 0.707107), (0.109134, -0.022392, -0.047146)),  # r_clavicle
    (21, (0.94976, -0.122397, -0.287865, -0.010411), (0.139126, 1e-06, -1e-06)),  # r_upperarm_twist
    (22, (0.998647, 0.052008, 0.0, 0.0), (0.144439, 0.0, 2.4e-05)),  # r_upperarm_twist1
    (23, (0.997595, 0.051823, 0.0024, -0.045971), (0.144439, 0.0, 0.0)),  # r_foretwist
    (24, (1.0, -0.00013, 0.0, 0.0), (0.133823, 0.0, 0.0)),  # r_foretwist1
    (25, (0.704512, 0.70432, -0.061669, 0.061588), (0.133823, -1e-06, -2.4e-05)),  # r_hand
    (26, (0.13557, 0.285303, -0.087548, 0.944753), (0.083821, 0.015469, -0.008345)),  # r_finger0
)

HUMAN = Skeleton(
    names=HUMAN_BONES,
    parents=np.array([bone[0] for bone in _REST]),
    rotations=unit(np.array([bone[1] for bone in _REST])),
    origins=np.array([bone[2] for bone in _REST]),
)
HUMAN_HEIGHT = 1.811
"""From the ground to the crown of Native's man."""
HUMAN_SCALE = 1.07
"""The `min_scale` of Native's man."""

SIDES = ("l", "r")
TRUNK = ("pelvis", "spine", "spine1", "spine2", "neck", "head")
FEET = HUMAN.indices(["l_foot", "l_toe0", "r_foot", "r_toe0"])


def leg(side: str) -> tuple[str, str, str, str]:
    """The bones at the hip, knee, ankle and ball of the foot."""
    return f"{side}_thigh", f"{side}_calf", f"{side}_foot", f"{side}_toe0"


def arm(side: str) -> tuple[str, str, str]:
    """The bones at the shoulder, elbow and wrist. The first two are named for twist, yet are the main ones."""
    return f"{side}_upperarm_twist", f"{side}_foretwist", f"{side}_hand"


def arm_twists(side: str) -> tuple[str, str]:
    """The bones halfway along the upper arm and the forearm."""
    return f"{side}_upperarm_twist1", f"{side}_foretwist1"


def grip(side: str) -> str:
    """The bone that holds items. A weapon lies along its Z axis."""
    return f"{side}_finger0"


def leg_length(skeleton: Skeleton) -> float:
    """Thigh plus calf, as a mean of both sides, on a skeleton with the human's names."""
    joints = np.array([[skeleton.position(name) for name in leg(side)[:3]] for side in SIDES])
    return float(np.linalg.norm(np.diff(joints, axis=1), axis=-1).sum(axis=1).mean())


def stance_pose(skeleton: Skeleton) -> Pose:
    """The skeleton when the human's rest rotations are played."""
    return skeleton.pose(played_on(skeleton, HUMAN.rotations))


def has_human_bones(skeleton: Skeleton) -> bool:
    """Whether its first 28 bones are the human's."""
    return skeleton.names[: len(HUMAN)] == HUMAN.names


def played_on(skeleton: Skeleton, rotations: Floats) -> Floats:
    """The human's rotations (..., 28, 4) for a skeleton that may have more bones, which stay at rest."""
    extra = skeleton.rotations[len(HUMAN) :]
    return np.concatenate([rotations, np.broadcast_to(extra, (*rotations.shape[:-2], *extra.shape))], axis=-2)


def without_extra_bones(body: Body) -> Body:
    """The body on its first 28 bones. Skin on a tail follows the bone that the tail hangs from."""
    own, first = body.skeleton, slice(len(HUMAN))
    return rebound(body, Skeleton(own.names[first], own.parents[first], own.rotations[first], own.origins[first]))
