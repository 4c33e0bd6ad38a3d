"""Carry another hand's poses onto a hand that has no finger bones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from morphs.hand_names import POSES, hand_frame
from rig.arrays import Floats, Ints, apply, length
from rig.hand import Hand
from rig.mesh import Mesh
from rig.rotations import nearest_rotation
from rig.surface import weld

_PATCH = 10  # neighbouring points that show how the donor's skin turns
_LENDERS = 12  # donor points that each of ours follows


@dataclass(frozen=True, eq=False)
class DonorHands:
    mesh: Mesh  # with the 26 channels
    hands: Sequence[Hand]

    def vertices_of(self, hand: Hand) -> Ints:
        """One for each point of this hand."""
        rows = weld(self.mesh.positions)[0]
        return rows[length(self.mesh.positions[rows] - hand.grip) < hand.length]


def carried_poses(points: Floats, hand: Hand, donor: DonorHands) -> Floats:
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
