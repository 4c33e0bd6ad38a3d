"""Close a hand on a handle, with the model's own finger bones."""

from collections.abc import Iterable

import numpy as np

from rig import Body
from rig.arrays import Floats, Ints, apply, length, reject, unit
from rig.humanoid import HUMAN_HAND_LENGTH, Finger, Hand, Humanoid
from rig.rotations import about, multiply, to_matrix

HANDLE_RADIUS = 0.015
"""A large hand closes on the same handle, since a weapon is scaled only with the whole agent."""

# A tight fist's bends, from the knuckle out. The usual way comes first, then those for long and for short fingers.
_CURLS = np.radians([[85, 100, 70], [65, 105, 85], [45, 110, 95], [25, 110, 100], [100, 90, 55]])
_THUMB_BENDS = np.radians([30.0, 40.0, 50.0])
_HOOKED = np.radians(140.0)
_AMOUNTS = np.linspace(0, 1.1, 34)
_MOST_TIP_POINTS = 40


def grip_bends(body: Body, humanoid: Humanoid, hands: Iterable[Hand]) -> Floats:
    """The bends (bones, 3) that bring the fingertips to the handle: an axis in the bone's frame, times an angle."""
    bends = np.zeros((len(body.skeleton), 3))
    for hand in hands:
        for finger in humanoid.fingers:
            if finger.side == hand.side:
                bones, turns = _close_finger(body, finger, hand)
                bends[bones] = apply(body.skeleton.rest.axes[bones].mT, turns)
    return bends


def bent_rotations(body: Body, bends: Floats) -> Floats:
    """The skeleton's rest rotations with these bends added."""
    return multiply(body.skeleton.rotations, about(bends, length(bends)))


def _close_finger(body: Body, finger: Finger, hand: Hand) -> tuple[list[int], Floats]:
    skins = {bone: _skin_of(body, bone) for bone in finger.bones}
    bones = [bone for bone in finger.bones if len(skins[bone])]
    if not bones:
        return [], np.empty((0, 3))
    bones, last = bones[:3], bones[-1]
    joints = body.skeleton.rest.positions[bones]
    rows = _fingertip(body, skins[last], joints[0])
    tip = body.positions[rows]
    handle, radius = hand.grip_axes[:, 2], HANDLE_RADIUS * min(hand.length / HUMAN_HAND_LENGTH, 1)

    if finger.is_thumb:  # It comes round the handle's other side.
        toward = hand.grip + (tip.mean(axis=0) - hand.grip) @ handle * handle / 2 + 2 * radius * hand.palm
        axis = unit(np.cross(tip.mean(axis=0) - joints[0], toward - joints[0]))
        trials = _AMOUNTS[:, None] * _THUMB_BENDS[-len(bones) :]
    else:
        axis = hand.axes[:, 2]
        trials = (_AMOUNTS[:, None] * _CURLS[:, None, : len(bones)]).reshape(-1, len(bones))
        # The handle lies aslant, so a straight finger may brush it. Only a touch from its far side is a grip.
        along, inward, _ = (tip.mean(axis=0) - joints[-1]) @ hand.axes
        totals = trials.sum(axis=1)
        trials = trials[totals >= min(_HOOKED - np.arctan2(inward, along), 0.7 * totals.max())]

    tips = np.broadcast_to(tip, (len(trials), *tip.shape))
    followed = np.zeros((len(tip), 1))  # A tip that the bones nearer the hand also move bends less than its own.
    for bone, joint, angles in zip(bones[::-1], joints[::-1], trials.T[::-1], strict=True):
        share = body.weights[rows][:, body.skeleton.subtree(bone)].sum(axis=1, keepdims=True)
        own = tips - (1 - followed) * tip + (share - followed) * tip - share * joint
        tips, followed = own @ to_matrix(about(axis, angles)).mT + share * joint + (1 - share) * tip, share
    gaps = length(reject(tips - hand.grip, handle)).min(axis=1)
    first_touch = np.argmax(gaps <= max(radius, gaps.min() + 0.1 * radius))
    return bones, trials[first_touch, :, None] * axis


def _skin_of(body: Body, bone: int) -> Ints:
    return np.flatnonzero(body.weights[:, bone] > 0.4)


def _fingertip(body: Body, rows: Ints, knuckle: Floats) -> Ints:
    reach = length(body.positions[rows] - knuckle)
    tip: Ints = rows[reach >= 0.95 * reach.max()]
    return tip[:: -(-len(tip) // _MOST_TIP_POINTS)]
