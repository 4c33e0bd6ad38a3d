"""The last touches to a body for the game: a face that turns as one piece, and fists where fingers won't move."""

from dataclasses import replace
from functools import reduce

import numpy as np

from morphs import bent_rotations, grip_bends, mitten_poses
from reframe.human_bones import Reframed
from rig import Body, Mesh, by_mesh, posed
from rig.arrays import TINY, smoothstep
from rig.geometry import reshaped
from rig.human import HUMAN, arm, grip
from rig.humanoid import Hand

_HEAD = HUMAN.index("head")
_BLEND = (0.15, 0.55)  # the head weights between which skin still bends with the neck
_FLAT = 1.5  # An open hand's fingers are this many times longer than it is thick.


def with_firm_face(body: Body) -> Body:
    """Give the skin that mostly follows the head wholly to it.

    Automatic weights leave part of the neck on the jaw and cheeks. The game turns heads far, and such a
    face would shear, lag behind the gaze and let its eyes slip out.
    """
    return Body(body.skeleton, tuple(map(_firm, body.meshes)))


def _firm(mesh: Mesh) -> Mesh:
    before = mesh.weight_on(np.array([_HEAD]))
    after = np.maximum(before, smoothstep(*_BLEND, before))
    for_head, for_others = after / np.maximum(before, TINY), (1 - after) / np.maximum(1 - before, TINY)
    return replace(mesh, weights=mesh.weights * np.where(mesh.bones == _HEAD, for_head[:, None], for_others[:, None]))


def with_fists(reframed: Reframed) -> Body:
    """The reframed body, with its fingers curled round the grips."""
    source = reframed.source
    bends = grip_bends(source, reframed.humanoid, reframed.hands)
    if not bends.any():
        return reduce(_with_mitten_closed, reframed.hands, reframed.body)
    curled = posed(source, source.skeleton.pose(bent_rotations(source, bends)))
    meshes = (
        replace(shape, bones=folded.bones, weights=folded.weights, parented=False)
        for shape, folded in zip(curled.meshes, reframed.body.meshes, strict=True)
    )
    return Body(reframed.body.skeleton, tuple(meshes))


def _with_mitten_closed(body: Body, hand: Hand) -> Body:
    """A flat hand with no finger bones bends as one. A fist, a ball or a hoof stays as it is."""
    bones = HUMAN.indices([arm(hand.side)[2], grip(hand.side)])
    own = np.concatenate([(mesh.weight_on(bones) > 0.5) & (mesh.kind != "prop") for mesh in body.meshes])
    along, inward, _ = ((body.positions[own] - hand.grip) @ hand.axes).T
    if not (along > 0).any() or along.max() < _FLAT * np.ptp(inward[along > 0]):
        return body
    positions = body.positions.copy()
    positions[own] = mitten_poses(positions[own], hand, np.ones(1))[0]
    pairs = zip(body.meshes, by_mesh(positions, body.meshes), strict=True)
    meshes = (mesh if np.array_equal(bent, mesh.positions) else reshaped(mesh, bent) for mesh, bent in pairs)
    return Body(body.skeleton, tuple(meshes))
