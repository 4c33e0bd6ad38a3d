"""Which way a hand points, which side is its palm, and where it holds a handle."""

from dataclasses import dataclass, replace

import numpy as np

from rig import Skeleton, aiming_turns
from rig.arrays import FORWARD, Floats, length, unit
from rig.human import HUMAN, arm, grip
from rig.humanoid.joints import SkinRegions
from rig.humanoid.roles import Humanoid
from rig.rotations import between, degrees_between, frame, rotate, to_matrix, to_quaternion

HUMAN_HAND_LENGTH = 0.19
_FLAT = 0.8  # thickness over width, below which the skin shows where the palm is
_SAME_AXES_DEGREES = 1.0
_MIRROR = np.array([-1.0, 1.0, 1.0])
_ALIKE = 0.08  # of the hand's length
_ALIKE_DEGREES = 6.0
# The human's grip, along its hand and along its palm.
_GRIP_ALONG_HAND = 0.43
_GRIP_ALONG_PALM = 0.86
_GRIP_TOWARD_PALM = 0.6  # from the hand's middle to the palm's skin, so it stays inside
_FEWEST_POINTS = 20  # fewer show no hand's shape
_ONWARD = 0.5  # a cosine; landmarks further off the forearm's line are not the fingers
_PALM_FORWARD = 0.3  # people model palms forward, never backward
_LEAST_WIDTH = 1e-4  # of the points' spread; less is a line, which has no flat side
_SECTION, _COLUMN = 5, 4  # one in so many points, nearest the grip
_LEAST_SECTION, _LEAST_COLUMN = 10, 6  # but enough to span a coarse hand


@dataclass(frozen=True, eq=False)
class Hand:
    """In the model's space."""

    side: str
    wrist: Floats  # (3,)
    axes: Floats  # (3, 3), as the human's: X toward the fingers, Y out of the palm
    grip: Floats  # (3,), the middle of a held handle
    length: float  # from the wrist to the fingertips

    @property
    def palm(self) -> Floats:
        return self.axes[:, 1]

    @property
    def grip_axes(self) -> Floats:
        """The grip bone's frame. A handle lies along its Z."""
        return self.axes @ to_matrix(HUMAN.rotations[HUMAN.index(grip(self.side))])


def measure_hand(side: str, joints: Floats, skeleton: Skeleton, humanoid: Humanoid, skin: SkinRegions) -> Hand:
    _, elbow_bone, hand_bone = HUMAN.indices(arm(side))
    wrist, forearm = joints[hand_bone], joints[hand_bone] - joints[elbow_bone]
    human_forearm = HUMAN.rest.positions[hand_bone] - HUMAN.rest.positions[elbow_bone]
    points = skin.points(*arm(side)[1:]) - wrist
    points = points[points @ forearm > 0]
    if len(points) < _FEWEST_POINTS:
        points = np.empty((0, 3))
    fingers = [finger for finger in humanoid.fingers if finger.side == side]
    knuckles = skeleton.rest.positions[[finger.bones[0] for finger in fingers if not finger.is_thumb]] - wrist
    thumbs = skeleton.rest.positions[[finger.bones[-1] for finger in fingers if finger.is_thumb]] - wrist

    axes = _axes_if_already_human(side, skeleton, humanoid)
    if axes is None:
        relaxed = aiming_turns(human_forearm, forearm) @ HUMAN.rest.axes[hand_bone]
        axes = _axes_from_shape(side, relaxed, points, knuckles, thumbs)
    size = float(length(forearm) / length(human_forearm))
    reach = float((points @ axes[:, 0]).max()) if len(points) else size * HUMAN_HAND_LENGTH

    if grip(side) in humanoid.roles:
        held = joints[HUMAN.index(grip(side))]
    elif len(points):
        held = wrist + axes @ _grip_in_skin(points @ axes, knuckles @ axes, reach)
    else:
        held = wrist + axes @ (size * HUMAN.origins[HUMAN.index(grip(side))])
    return Hand(side, wrist, axes, held, reach)


def evened(left: Hand, right: Hand) -> tuple[Hand, ...]:
    """Hands that mirror each other as nearly as samples of their skin can tell, made to do so exactly."""
    axes, offset = _mirrored(left.axes), _MIRROR * (left.grip - left.wrist)
    turn = degrees_between(to_quaternion(axes), to_quaternion(right.axes))
    if turn > _ALIKE_DEGREES or length(offset - (right.grip - right.wrist)) > _ALIKE * right.length:
        return left, right
    axes, offset = frame(*(axes + right.axes).T[:2]), (offset + right.grip - right.wrist) / 2
    reach = (left.length + right.length) / 2
    return (
        Hand(left.side, left.wrist, _mirrored(axes), left.wrist + _MIRROR * offset, reach),
        Hand(right.side, right.wrist, axes, right.wrist + offset, reach),
    )


def holding(left: Hand, right: Hand, weapon: Floats) -> tuple[Hand, ...]:
    """The hands with the right grip at a given point, and the left at the same place in its own hand."""
    if length(weapon - right.wrist) > right.length:  # A body with no hands keeps its weapon elsewhere.
        return left, replace(right, grip=weapon)
    place = (weapon - right.wrist) @ right.axes * (1, 1, -1) * left.length / right.length
    return replace(left, grip=left.wrist + left.axes @ place), replace(right, grip=weapon)


def _mirrored(axes: Floats) -> Floats:
    """The other hand's axes: its fingers and palm are mirrored, so its Z is mirrored and reversed."""
    return np.asarray(_MIRROR[:, None] * axes * (1, 1, -1))


def _axes_if_already_human(side: str, skeleton: Skeleton, humanoid: Humanoid) -> Floats | None:
    """The hand bone's own axes, when its grip bone sits on it as the human's does."""
    hand, item = (humanoid.roles.get(role) for role in (f"{side}_hand", grip(side)))
    if hand is None or item is None:
        return None
    axes = skeleton.rest.axes
    turn = to_quaternion(axes[hand].T @ axes[item])
    is_human = degrees_between(turn, HUMAN.rotations[HUMAN.index(grip(side))]) < _SAME_AXES_DEGREES
    return axes[hand] if is_human else None


def _axes_from_shape(side: str, relaxed: Floats, points: Floats, knuckles: Floats, thumbs: Floats) -> Floats:
    """From the knuckles, else from the skin, else `relaxed`: how the human's hand would sit on this forearm."""
    direction = relaxed[:, 0]
    for landmarks in (knuckles, points):
        if len(landmarks) and unit(landmarks.mean(axis=0)) @ direction > _ONWARD:
            direction = unit(landmarks.mean(axis=0))
            break
    palm = rotate(between(relaxed[:, 0], direction), relaxed[:, 1])
    likely = palm + _PALM_FORWARD * FORWARD
    if len(thumbs):  # The thumb is on the right hand's +Z, and on the left hand's -Z.
        palm = likely = np.cross(thumbs.mean(axis=0), direction) * (1 if side == "r" else -1)
    for landmarks in (knuckles, points):
        normal = _flat_side(landmarks, direction)
        if normal is not None:
            return frame(direction, normal if normal @ likely >= 0 else -normal)
    return frame(direction, palm)


def _flat_side(points: Floats, direction: Floats) -> Floats | None:
    """The direction across a hand in which its points are thinnest, if they are clearly flat."""
    if len(points) < 2:
        return None
    across = frame(direction, FORWARD)[:, 1:]
    spreads, ways = np.linalg.eigh(np.cov((points @ across).T))
    is_flat = spreads[0] < _FLAT**2 * spreads[1] and spreads[1] > _LEAST_WIDTH * np.mean(points**2)
    return across @ ways[:, 0] if is_flat else None


def _grip_in_skin(points: Floats, knuckles: Floats, reach: float) -> Floats:
    """Just under the palm's skin, short of the knuckles. Everything is in the hand's frame."""
    along = _GRIP_ALONG_PALM * knuckles[:, 0].mean() if len(knuckles) else _GRIP_ALONG_HAND * reach
    section = points[np.argsort(np.abs(points[:, 0] - along))[: max(len(points) // _SECTION, _LEAST_SECTION)]]
    across = knuckles[:, 2].mean() if len(knuckles) > 1 else np.median(section[:, 2])
    column = section[np.argsort(np.abs(section[:, 2] - across))[: max(len(section) // _COLUMN, _LEAST_COLUMN)], 1]
    back, palm = column.min(), column.max()
    return np.array([along, (back + palm + _GRIP_TOWARD_PALM * (palm - back)) / 2, across])
