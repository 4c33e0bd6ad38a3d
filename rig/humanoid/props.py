"""Tell the things that a body holds from the body."""

import math
from collections import defaultdict

import numpy as np

from rig.arrays import Floats, length, unit
from rig.body import Body
from rig.human import SIDES, arm, grip
from rig.humanoid.hands import STICKS_OUT
from rig.humanoid.roles import Humanoid
from rig.humanoid.skin import RIGID_WEIGHT
from rig.mesh import Mesh


def held_props(body: Body, humanoid: Humanoid) -> tuple[int, ...]:
    """The numbers of the meshes that are held props: on a prop's bone, or rigid and sticking far out of a hand."""
    prop_bones = np.array([bone for bone, owner in enumerate(humanoid.owners) if owner is None], dtype=np.intp)
    props = set()
    pieces: dict[tuple[str, int], list[int]] = defaultdict(list)  # an object with several materials is one piece
    for number, mesh in enumerate(body.meshes):
        if len(prop_bones) and mesh.bones.size and mesh.weight_on(prop_bones).min() >= RIGID_WEIGHT:
            props.add(number)
        elif (bone := _only_bone(mesh)) is not None:
            pieces[mesh.name, bone].append(number)
    for side in SIDES:
        if not set(arm(side)[:2]) <= humanoid.roles.keys():
            continue
        parts = {f"{side}_hand", grip(side)} | (set() if f"{side}_hand" in humanoid.roles else {arm(side)[1]})
        bones = [bone for bone, owner in enumerate(humanoid.owners) if owner in parts]
        held = [numbers for (_, bone), numbers in pieces.items() if bone in bones]
        if held:
            props.update(_sticking_out(body, humanoid, side, bones, held))
    return tuple(sorted(props))


def _only_bone(mesh: Mesh) -> int | None:
    if not mesh.bones.size or mesh.weights.max(axis=1).min() < RIGID_WEIGHT:
        return None
    strongest = mesh.bones[np.arange(len(mesh.bones)), mesh.weights.argmax(axis=1)]
    return int(strongest[0]) if (strongest == strongest[0]).all() else None


def _sticking_out(body: Body, humanoid: Humanoid, side: str, bones: list[int], pieces: list[list[int]]) -> list[int]:
    joints = body.skeleton.rest.positions
    shoulder, elbow = (joints[humanoid.roles[role]] for role in arm(side)[:2])
    beyond = [bone for bone in bones if humanoid.owners[bone] != arm(side)[1]]
    wrist = joints[humanoid.roles.get(f"{side}_hand", beyond[0])] if beyond else 2 * elbow - shoulder
    along, forearm = unit(wrist - elbow), math.dist(wrist, elbow)

    def reach(points: Floats) -> float:
        """How far the points get from the forearm, so that a glove's cuff counts for nothing."""
        places = np.clip((points - wrist) @ along, -forearm, 0)
        return float(length(points - wrist - places[:, None] * along).max(initial=0.0))

    rigid = {number for numbers in pieces for number in numbers}
    flesh = [
        mesh.positions[mesh.weight_on(np.array(bones)) > 0.5] for n, mesh in enumerate(body.meshes) if n not in rigid
    ]
    fingers = [bone for finger in humanoid.fingers if finger.side == side for bone in finger.bones]
    hand_size = max(0.6 * forearm, reach(np.concatenate([joints[fingers], *flesh])))
    found = []
    for numbers in pieces:
        points = np.concatenate([body.meshes[number].positions for number in numbers])
        if reach(points) > STICKS_OUT * hand_size and not _is_fist(points - wrist, along):
            found += numbers
    return found


def _is_fist(offsets: Floats, along: Floats) -> bool:
    """However large, a rigid hand is a lump that goes on from the forearm."""
    axes = np.linalg.eigh(np.cov(offsets.T))[1]
    spread = offsets @ axes
    thin, wide, long = np.sort(np.ptp(spread, axis=0))
    middle = axes @ (spread.min(axis=0) + spread.max(axis=0)) / 2
    return bool(long < 2.5 * wide and long < 8 * thin and middle @ along > max(0.8 * length(middle), 0.25 * long))
