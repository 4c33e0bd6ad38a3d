"""Put a humanoid on the human's 28 names, order and axes. Its skin does not move."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import compress
from typing import Literal

import numpy as np

from reframe.loose import fully_weighted, without_specks
from reframe.mesh_choice import MeshChoice, MeshReport, choose_meshes, left_out_notes
from reframe.weights import shared_weights
from rig import Body, Mesh, Pose, Skeleton, aimed_children, aiming_turns, by_mesh, with_weights
from rig.arrays import Floats, Ints
from rig.geometry import simplified
from rig.human import HUMAN, SIDES, arm, arm_twists, grip, leg
from rig.humanoid import (
    Hand,
    Humanoid,
    SkinRegions,
    complete_joints,
    evened,
    holding,
    measure_hand,
    own_joints,
    with_props_in_hands,
)
from rig.names import are_finest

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
    meshes: tuple[MeshReport, ...] = ()  # all of the model's
    left_out: tuple[Mesh, ...] = ()  # props and the like, on the bones of `source`, and turned and scaled with it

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
        left_out = tuple(mesh.transformed(scale * np.eye(3), shift) for mesh in self.left_out)
        return replace(self, body=body, source=source, hands=hands, left_out=left_out)


def reframe(
    body: Body,
    humanoid: Humanoid,
    posture: Posture = "keep",
    weapon: Floats | None = None,
    choice: MeshChoice | None = None,
) -> Reframed:
    """`weapon` is where the right hand holds one, when the model says so."""
    weapon = None if weapon is None else humanoid.upright @ weapon
    choice = choice or MeshChoice()
    chosen = choose_meshes(body, humanoid, choice)
    left_out = tuple(mesh.transformed(humanoid.upright, np.zeros(3)) for mesh in chosen.left_out)
    body, notes = fully_weighted(without_specks(chosen.body))
    if choice.triangles and len(body.triangles) > choice.triangles:
        body, note = _lighter(body, choice.triangles)
        notes.append(note)
    used = np.unique(np.concatenate([np.empty(0, int), *(mesh.bones[mesh.weights > 0] for mesh in body.meshes)]))
    humanoid = with_props_in_hands(body.skeleton, humanoid, used)
    source = body if np.array_equal(humanoid.upright, np.eye(3)) else body.moved(humanoid.upright)
    humanoid = replace(humanoid, upright=np.eye(3))

    whole = skin = SkinRegions.of(source, humanoid)
    bare = tuple(mesh for mesh in source.meshes if mesh.kind != "prop")
    if 0 < len(bare) < len(source.meshes):  # A sword that is kept says nothing of the hand's size.
        skin = SkinRegions.of(Body(source.skeleton, bare), humanoid)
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
    tables = by_mesh(shared_weights(whole, joints, own), source.meshes)
    meshes = tuple(
        replace(with_weights(m, table), parented=False) for m, table in zip(source.meshes, tables, strict=True)
    )
    made = tuple(name for name in HUMAN.names if name not in own)
    notes += left_out_notes(chosen.rows)
    return Reframed(Body(skeleton, meshes), source, humanoid, hands, made, tuple(notes), chosen.rows, left_out)


def _lighter(body: Body, triangles: int) -> tuple[Body, str]:
    """The count is for the finest level of detail, since a build leaves out the model's others."""
    finest = list(compress(body.meshes, are_finest([mesh.name for mesh in body.meshes])))
    coarse = dict(zip(finest, simplified(finest, triangles), strict=True))
    before, after = (sum(len(mesh.triangles) for mesh in meshes) for meshes in (finest, coarse.values()))
    meshes = (coarse.get(mesh, mesh) for mesh in body.meshes)
    gone = ", ".join(dict.fromkeys(f'"{mesh.name}"' for mesh in coarse.values() if not len(mesh.triangles)))
    note = f"Simplified from {before:,} to {after:,} triangles." + (f" Some of {gone} vanished." if gone else "")
    return Body(body.skeleton, tuple(mesh for mesh in meshes if len(mesh.triangles))), note
