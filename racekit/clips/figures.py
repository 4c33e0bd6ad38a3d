"""Bodies made ready for retargeting, with their hands measured as reframing measures them."""

from dataclasses import replace

import numpy as np

from reframe.hands import measure_hand
from reframe.joints import complete_joints, own_joints
from reframe.skin_regions import SkinRegions
from retarget.figure import Figure
from retarget.standing import standing_skeleton
from rig.body import Body
from rig.clip import Clip
from rig.hand import HUMAN_HAND_LENGTH, Hand
from rig.human import HUMAN, SIDES, arm, grip, leg
from rig.humanoid.roles import Humanoid
from rig.skeleton import Skeleton


def model_figure(body: Body, humanoid: Humanoid, clip: Clip | None = None) -> Figure:
    """`clip` is one of its own, by which a file that has no bind pose is stood up."""
    if clip is not None:
        skeleton = standing_skeleton(Figure(body, humanoid), clip)
        body = body if skeleton is body.skeleton else Body(skeleton, ())
    upright = body if np.array_equal(humanoid.upright, np.eye(3)) else body.moved(humanoid.upright)
    standing = replace(humanoid, upright=np.eye(3))
    skin = SkinRegions.of(upright, standing)
    joints = complete_joints(own_joints(upright.skeleton, standing, skin), upright.skeleton, standing, skin)
    hands = tuple(measure_hand(side, joints, upright.skeleton, standing, skin) for side in SIDES)
    limbs = [limb for side in SIDES for limb in (arm(side), leg(side)) if limb[0] in humanoid.roles]
    ends = {limb[2]: joints[HUMAN.index(limb[2])] for limb in limbs if limb[2] not in humanoid.roles}
    return Figure(body, humanoid, hands, ends)


def game_figure(body: Body | None = None) -> Figure:
    """A body on the human's 28 bones, as a package holds it. By default, `human_skeleton` itself."""
    body = body or Body(HUMAN, ())
    humanoid = Humanoid({name: bone for bone, name in enumerate(HUMAN.names)}, HUMAN.names, np.eye(3))
    return Figure(body, humanoid, tuple(_game_hand(body.skeleton, side) for side in SIDES), stands_on_zero=True)


def _game_hand(skeleton: Skeleton, side: str) -> Hand:
    hand, item = HUMAN.indices([arm(side)[2], grip(side)])
    rest = skeleton.rest
    return Hand(side, rest.positions[hand], rest.axes[hand], rest.positions[item], HUMAN_HAND_LENGTH)
