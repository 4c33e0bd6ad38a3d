"""The 26 hand channels: a neutral one, then every pair of five poses of the left hand and five of the right."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from morphs.donor_hand import DonorHands, carried_poses
from morphs.finger_curl import bent_rotations, grip_bends
from morphs.hand_names import POSES, hand_frame
from morphs.mitten import mitten_poses
from rig.arrays import Bools, Floats, Ints, smoothstep
from rig.body import Body
from rig.hand import Hand
from rig.humanoid.roles import Humanoid
from rig.skinning import skin

_CLOSED = np.array([0.0, 0.35, 0.68, 1.0, 1.1])  # each pose, as a share of the way to the grip
_WRIST = (0.03, 0.22)  # of the hand's length: nothing moves before it, and all does after


@dataclass(frozen=True, eq=False)
class HandChannels:
    offsets: Floats  # (26, movable vertices, 3)
    sources: tuple[str | None, ...]  # left and right: "finger bones", "donor", "mitten", or None with no skin


def hand_channels(
    source: Body, humanoid: Humanoid, hands: Sequence[Hand], movable: Bools, donor: DonorHands | None = None
) -> HandChannels:
    """`source` is on its own bones, and `movable` marks the vertices of both hands that lie on no seam."""
    points = source.positions[movable]
    sides = np.linalg.norm(points[:, None] - np.array([hand.grip for hand in hands]), axis=-1).argmin(axis=1)
    offsets = np.zeros((len(POSES) ** 2 + 1, len(points), 3))
    sources: list[str | None] = []
    for number, hand in enumerate(hands):
        own = np.flatnonzero(sides == number)
        if len(own) < 4:
            sources.append(None)
            continue
        origin, poses = _poses(source, humanoid, hand, np.flatnonzero(movable)[own], donor)
        along = (points[own] - hand.wrist) @ hand.axes[:, 0] / hand.length
        moves = (poses - points[own]) * smoothstep(*_WRIST, along)[:, None]
        moves[0] = 0  # the hand as modelled
        for left in POSES:
            for right in POSES:
                offsets[hand_frame(left, right), own] = moves[left if hand.side == "l" else right]
        sources.append(origin)
    return HandChannels(offsets, tuple(sources))


def _poses(
    source: Body, humanoid: Humanoid, hand: Hand, vertices: Ints, donor: DonorHands | None
) -> tuple[str, Floats]:
    """Where the vertices are in each of the five poses, from the best source there is."""
    points = source.positions[vertices]
    bends = grip_bends(source, humanoid, [hand])
    if any(bends[list(finger.bones)].any() for finger in humanoid.fingers if not finger.is_thumb):
        skeleton = source.skeleton
        poses = skeleton.pose(bent_rotations(source, _CLOSED[:, None, None] * bends))
        return "finger bones", skin(points, source.weights[vertices], skeleton.rest, poses)
    if donor:
        return "donor", carried_poses(points, hand, donor)
    return "mitten", mitten_poses(points, hand, _CLOSED)
