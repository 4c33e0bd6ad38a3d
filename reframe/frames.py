"""The rest frames that decide what a human clip does to a body."""

from collections.abc import Iterable
from typing import Literal

from rig.aiming import aimed_children, aiming_turns
from rig.arrays import Floats
from rig.hand import Hand
from rig.human import HUMAN, SIDES, arm, arm_twists, grip, leg

Posture = Literal["keep", "aim"]

_LIMBS = HUMAN.indices([name for side in SIDES for name in (*leg(side)[:2], *arm(side)[:2], *arm_twists(side))])


def human_axes(joints: Floats, hands: Iterable[Hand], posture: Posture) -> Floats:
    """The axes (28, 3, 3) for these joints (28, 3).

    A clip replaces each bone's rotation. So an aimed bone is straightened to the human's direction,
    while one that has the human's orientation keeps the body's own hunch, gaze and flat soles.
    """
    children = aimed_children(HUMAN)
    aimed = _LIMBS if posture == "keep" else [bone for bone, child in enumerate(children) if child != bone]
    human = HUMAN.rest
    turns = aiming_turns((human.positions[children] - human.positions)[aimed], (joints[children] - joints)[aimed])
    axes = human.axes.copy()
    axes[aimed] = turns @ human.axes[aimed]
    if posture == "aim":
        for bone in HUMAN.indices(["head", "l_toe0", "r_toe0"]):  # with no child to aim at, they follow their parents
            parent = HUMAN.parents[bone]
            axes[bone] = axes[parent] @ human.axes[parent].T @ human.axes[bone]
    for hand in hands:
        axes[HUMAN.index(f"{hand.side}_hand")] = hand.axes
        axes[HUMAN.index(grip(hand.side))] = hand.grip_axes
    return axes
