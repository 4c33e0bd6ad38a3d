"""Put a humanoid on the human's 28 names, order and axes. Its skin does not move."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reframe.loose import fully_weighted, without_floor, without_props, without_specks
from reframe.weights import shared_weights
from rig import Body, Pose, Skeleton, aimed_children, aiming_turns, by_mesh, with_weights
from rig.arrays import Floats, Ints
from rig.human import HUMAN, SIDES, arm, arm_twists, grip, leg
from rig.humanoid import Hand, Humanoid, SkinRegions, complete_joints, evened, holding, measure_hand, own_joints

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


@dataclass(frozen=True, eq=False)
class Reframed:
    """Both bodies are upright, in one place, and have the same meshes and vertices."""

    body: Body  # on the human's bones
    source: Body  # on its own bones: fingers, jaws and the model's clips are read from this
    humanoid: Humanoid  # which of the source's bones plays which role
    hands: tuple[Hand, ...]  # left, right
    made: tuple[str, ...]  # the human's bones that the source lacks
    notes: tuple[str, ...]

    @property
    def owners(self) -> Ints:
        """For each of the source's bones, the bone of `body` that its skin follows."""
        return self.body.skeleton.indices([role or "pelvis" for role in self.humanoid.owners])

    def moved(self, scale: float = 1.0, offset: Floats | None = None) -> "Reframed":
        shift = np.zeros(3) if offset is None else offset
        hands = tuple(
            replace(hand, wrist=scale * hand.wrist + shift, grip=scale * hand.grip + shift, length=scale * hand.length)
            for hand in self.hands
        )
        body, source = (each.moved(scale=scale, offset=shift) for each in (self.body, self.source))
        return replace(self, body=body, source=source, hands=hands)


def reframe(body: Body, humanoid: Humanoid, posture: Posture = "keep", weapon: Floats | None = None) -> Reframed:
    """`weapon` is where the right hand holds one, when the model says so."""
    weapon = None if weapon is None else humanoid.upright @ weapon
    body, props = without_props(body, humanoid)
    body, floor = without_floor(body, humanoid)
    body, notes = fully_weighted(without_specks(body))
    source = body if np.array_equal(humanoid.upright, np.eye(3)) else body.moved(humanoid.upright)
    humanoid = replace(humanoid, upright=np.eye(3))

    skin = SkinRegions.of(source, humanoid)
    own = own_joints(source.skeleton, humanoid, skin)
    joints = complete_joints(own, source.skeleton, humanoid, skin)
    if posture == "keep" and "l_thigh" in own and "r_thigh" in own:
        joints[HUMAN.index("pelvis")] = (own["l_thigh"] + own["r_thigh"]) / 2  # or its turns would lift the feet
    hands = tuple(measure_hand(side, joints, source.skeleton, humanoid, skin) for side in SIDES)
    if not any(grip(side) in own for side in SIDES):
        hands = evened(*hands)
    if weapon is not None:
        hands = holding(hands[0], hands[1], weapon)
    joints[HUMAN.indices([grip(side) for side in SIDES])] = [hand.grip for hand in hands]

    skeleton = Skeleton.from_pose(HUMAN.names, HUMAN.parents, Pose(human_axes(joints, hands, posture), joints))
    tables = by_mesh(shared_weights(skin, joints, own), source.meshes)
    meshes = tuple(
        replace(with_weights(m, table), parented=False) for m, table in zip(source.meshes, tables, strict=True)
    )
    made = tuple(name for name in HUMAN.names if name not in own)
    return Reframed(Body(skeleton, meshes), source, humanoid, hands, made, (*notes, *floor, *props))
