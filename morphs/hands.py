"""The 26 hand channels: a neutral one, then every pair of five poses of the left hand and five of the right."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from morphs.finger_curl import bent_rotations, grip_bends
from morphs.names import POSES, hand_frame
from rig import Body, Mesh, skin
from rig.arrays import Bools, Floats, Ints, apply, length, smoothstep
from rig.geometry import weld
from rig.humanoid import Hand, Humanoid
from rig.rotations import nearest_rotation

_PATCH = 10  # neighbouring points that show how the donor's skin turns
_LENDERS = 12  # donor points that each of ours follows
_FULL_CURL = np.radians(200)
_TIGHTEST = 0.75  # curvature times the palm's distance from the middle; at 1 the palm would fold through itself
_CLOSED = np.array([0.0, 0.35, 0.68, 1.0, 1.1])  # each pose, as a share of the way to the grip
_WRIST = (0.03, 0.22)  # of the hand's length: nothing moves before it, and all does after


@dataclass(frozen=True, eq=False)
class DonorHands:
    mesh: Mesh  # with the 26 channels
    hands: Sequence[Hand]

    def vertices_of(self, hand: Hand) -> Ints:
        """One for each point of this hand."""
        rows = weld(self.mesh.positions)[0]
        return rows[length(self.mesh.positions[rows] - hand.grip) < hand.length]


def transferred_poses(points: Floats, hand: Hand, donor: DonorHands) -> Floats:
    """The points (poses, n, 3). Each follows the turn of the donor's skin nearby, so a thick finger is not sheared."""
    from scipy.spatial import KDTree

    theirs = next(each for each in donor.hands if each.side == hand.side)
    mesh, rows = donor.mesh, donor.vertices_of(theirs)
    frames = [mesh.positions[rows] + mesh.morphs[hand_frame(pose, pose)].offsets[rows] for pose in POSES]
    rest, poses = _in_hand(mesh.positions[rows], theirs), _in_hand(np.array(frames), theirs)

    tree = KDTree(rest)
    patches = np.asarray(tree.query(rest, min(_PATCH, len(rest)))[1])
    before = rest[patches] - rest[patches].mean(axis=-2, keepdims=True)
    turns = nearest_rotation(poses[:, patches].mT @ before)  # (poses, donor points, 3, 3)

    ours = _in_hand(points, hand)
    distances, lenders = map(np.asarray, tree.query(ours, min(_LENDERS, len(rest))))
    shares = np.maximum(1 - distances / (distances[:, -1:] + 1e-9), 1e-6) ** 2  # 0 where a lender comes or goes
    followed = poses[:, lenders] + apply(turns[:, lenders], ours[:, None] - rest[lenders])
    moved = np.einsum("nk,pnkc->pnc", shares / shares.sum(axis=1, keepdims=True), followed)
    return np.asarray(hand.length * moved @ hand.axes.T + hand.wrist)


def _in_hand(points: Floats, hand: Hand) -> Floats:
    return (points - hand.wrist) @ hand.axes / hand.length


def mitten_poses(points: Floats, hand: Hand, amounts: Floats) -> Floats:
    """The points (amounts, n, 3) with all beyond the grip bent toward the palm, in an arc that keeps its length."""
    along, inward, across = ((points - hand.wrist) @ hand.axes).T
    start = min(float((hand.grip - hand.wrist) @ hand.axes[:, 0]), 0.6 * along.max())
    beyond = np.maximum(along - start, 0)
    if not beyond.any():
        return np.repeat(points[None], len(amounts), axis=0)
    back, palm = inward[beyond > 0].min(), inward[beyond > 0].max()
    middle = (back + palm) / 2
    curvature = min(_FULL_CURL / beyond.max(), _TIGHTEST / max(palm - middle, 1e-9))
    angles = curvature * amounts[:, None] * beyond
    # sinc keeps the arc finite where nothing is bent.
    arc_along, arc_inward = beyond * np.sinc(angles / np.pi), beyond * np.sin(angles / 2) * np.sinc(angles / 2 / np.pi)
    bent_along = along - beyond + arc_along - (inward - middle) * np.sin(angles)
    bent_inward = middle + arc_inward + (inward - middle) * np.cos(angles)
    return np.asarray(
        np.stack(np.broadcast_arrays(bent_along, bent_inward, across), axis=-1) @ hand.axes.T + hand.wrist
    )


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
        return "donor", transferred_poses(points, hand, donor)
    return "mitten", mitten_poses(points, hand, _CLOSED)
