"""Fit a reframed body onto another skeleton whose first 28 bones are the human's."""

from dataclasses import replace

import numpy as np

from armour import BoneWarp
from reframe.human_bones import Reframed
from reframe.size import sole_and_crown
from rig import Body, Mesh, Pose, Skeleton, by_mesh, rebound
from rig.human import HUMAN, SIDES, arm, stance_pose, without_extra_bones
from rig.humanoid import Hand

_HEAD = HUMAN.index("head")
_SHOULDERS = HUMAN.indices([arm(side)[0] for side in SIDES])
_NECK_GIVES = 0.03  # metres by which a neck may grow or shrink unnoticed
_OFF_ITS_JOINT = 0.1  # A head that is moved further than this no longer turns about its base.


def fitted_onto(reframed: Reframed, skeleton: Skeleton, ground: float = 0.0) -> Reframed:
    """The body with this skeleton's joints and rest pose, and its soles at `ground` in the human's stance.

    It is first scaled as a whole, until its head is as high as the skeleton's. So its girths and its head
    keep their share of its height, and only the lengths of limbs and trunk change. A tail moves with the hips.
    """
    sole, _ = sole_and_crown(reframed.body)
    scale = (_head_height(skeleton) - ground) / (_head_height(reframed.body.skeleton) - sole)
    reframed = reframed.moved(scale)
    body, source = reframed.body, reframed.source
    warp = BoneWarp(
        body.skeleton, skeleton, scale * sole, ground, by_grips=True, head_lift=_head_lift(body.skeleton, skeleton)
    )

    tables = by_mesh(without_extra_bones(body).weights, body.meshes)
    meshes = tuple(map(warp.mesh, body.meshes, tables))
    unfolded = tuple(
        replace(shape, bones=own.bones, weights=own.weights, parented=own.parented)
        for shape, own in zip(meshes, source.meshes, strict=True)
    )
    owners = body.skeleton.inherited({bone: bone for bone in range(len(HUMAN))})[reframed.owners]
    rest = source.skeleton.rest
    warped = Pose(warp.turns[owners] @ rest.axes, warp.points(rest.positions, np.eye(len(HUMAN))[owners]))
    hands = tuple(_warped_hand(hand, warp) for hand in reframed.hands)
    return replace(
        reframed,
        body=rebound(Body(body.skeleton, meshes), skeleton),
        source=Body(Skeleton.from_pose(source.skeleton.names, source.skeleton.parents, warped), unfolded),
        hands=hands,
        left_out=tuple(_with_its_hand(mesh, reframed, hands) for mesh in reframed.left_out),
    )


def _with_its_hand(prop: Mesh, before: Reframed, hands: tuple[Hand, ...]) -> Mesh:
    """A prop keeps its shape, and its place in the hand on its side."""
    side = int(prop.positions[:, 0].mean() > before.body.skeleton.position("pelvis")[0])
    turn = hands[side].axes @ before.hands[side].axes.T
    return prop.transformed(turn, hands[side].grip - turn @ before.hands[side].grip)


def _head_height(skeleton: Skeleton) -> float:
    return float(stance_pose(skeleton).positions[_HEAD, 2])


def _head_lift(own: Skeleton, other: Skeleton) -> float:
    """What keeps a hunched head down between its shoulders, or a tall neck from sinking into them."""
    before, after = (p[_HEAD, 2] - p[_SHOULDERS, 2].mean() for p in (stance_pose(s).positions for s in (own, other)))
    return float(np.sign(before - after) * np.clip(abs(before - after) - _NECK_GIVES, 0, _OFF_ITS_JOINT))


def _warped_hand(hand: Hand, warp: BoneWarp) -> Hand:
    bone = HUMAN.index(arm(hand.side)[2])
    wrist, grip = warp.points(np.array([hand.wrist, hand.grip]), np.eye(len(HUMAN))[[bone, bone]])
    return replace(hand, wrist=wrist, axes=warp.turns[bone] @ hand.axes, grip=grip)
