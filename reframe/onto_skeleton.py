"""Fit a reframed body onto another skeleton of the human's 28 bones."""

from dataclasses import replace

import numpy as np

from armour import Carry
from reframe.human_bones import Reframed
from reframe.size import sole_and_crown
from rig import Body, Pose, Skeleton, by_mesh
from rig.human import HUMAN, SIDES, arm, stance_pose
from rig.humanoid import Hand

_HEAD = HUMAN.index("head")
_SHOULDERS = HUMAN.indices([arm(side)[0] for side in SIDES])
_NECK_GIVES = 0.03  # metres by which a neck may grow or shrink unnoticed
_OFF_ITS_JOINT = 0.1  # A head that is moved further than this no longer turns about its base.


def fitted_onto(reframed: Reframed, skeleton: Skeleton, ground: float = 0.0) -> Reframed:
    """The body with this skeleton's joints and rest pose, and its soles at `ground` in the human's stance.

    It is first scaled as a whole, until its head is as high as the skeleton's. So its girths and its head
    keep their share of its height, and only the lengths of limbs and trunk change.
    """
    sole, _ = sole_and_crown(reframed.body)
    scale = (_head_height(skeleton) - ground) / (_head_height(reframed.body.skeleton) - sole)
    reframed = reframed.moved(scale)
    body, source = reframed.body, reframed.source
    carry = Carry(
        body.skeleton, skeleton, scale * sole, ground, by_grips=True, head_lift=_head_lift(body.skeleton, skeleton)
    )

    tables = by_mesh(body.weights, body.meshes)
    meshes = tuple(map(carry.mesh, body.meshes, tables))
    unfolded = tuple(
        replace(shape, bones=own.bones, weights=own.weights, parented=own.parented)
        for shape, own in zip(meshes, source.meshes, strict=True)
    )
    owners, rest = reframed.owners, source.skeleton.rest
    carried = Pose(carry.turns[owners] @ rest.axes, carry.points(rest.positions, np.eye(len(HUMAN))[owners]))
    return replace(
        reframed,
        body=Body(skeleton, meshes),
        source=Body(Skeleton.from_pose(source.skeleton.names, source.skeleton.parents, carried), unfolded),
        hands=tuple(_carried_hand(hand, carry) for hand in reframed.hands),
    )


def _head_height(skeleton: Skeleton) -> float:
    return float(stance_pose(skeleton).positions[_HEAD, 2])


def _head_lift(own: Skeleton, other: Skeleton) -> float:
    """What keeps a hunched head down between its shoulders, or a tall neck from sinking into them."""
    before, after = (p[_HEAD, 2] - p[_SHOULDERS, 2].mean() for p in (stance_pose(s).positions for s in (own, other)))
    return float(np.sign(before - after) * np.clip(abs(before - after) - _NECK_GIVES, 0, _OFF_ITS_JOINT))


def _carried_hand(hand: Hand, carry: Carry) -> Hand:
    bone = HUMAN.index(arm(hand.side)[2])
    wrist, grip = carry.points(np.array([hand.wrist, hand.grip]), np.eye(len(HUMAN))[[bone, bone]])
    return replace(hand, wrist=wrist, axes=carry.turns[bone] @ hand.axes, grip=grip)
