"""Tell the things that a body holds from the body."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rig import Body, Mesh
from rig.arrays import Bools, Floats, Ints, length, unit
from rig.geometry import islands, weld
from rig.human import SIDES, arm, arm_twists, grip
from rig.humanoid.hands import SMALLEST_HAND, STICKS_OUT
from rig.humanoid.roles import Humanoid
from rig.humanoid.skin import RIGID_WEIGHT

_FIST_WIDTHS, _FIST_THICKNESSES = 2.5, 8  # a fist is no longer than so many widths and thicknesses
_FIST_COSINE, _FIST_BEYOND = 0.8, 0.25  # and its middle is on the arm's line, beyond the wrist
_SHIELD_WIDTH, _SHIELD_THICKNESS, _SHIELD_OFF = 1.2, 0.4, 0.3  # wide, thin, and centred on the forearm


@dataclass(frozen=True, eq=False)
class _Piece:
    """Geometry that follows one bone alone, and that no edge joins to the skin."""

    bone: int
    vertices: Ints  # into the body's


def held_vertices(body: Body, humanoid: Humanoid) -> Bools:
    """Which of the body's vertices are held: on a prop's bone, sticking far out of a hand, or a forearm's shield."""
    prop_bones = np.flatnonzero([owner is None for owner in humanoid.owners])
    held = _weight_on(body, prop_bones) > 0.5
    for side in SIDES:
        if set(arm(side)[:2]) <= humanoid.roles.keys():
            for piece in _held_by_arm(body, humanoid, side):
                held[piece.vertices] = True
    return held


def _weight_on(body: Body, bones: Ints) -> Floats:
    return np.concatenate([np.empty(0), *(mesh.weight_on(bones) for mesh in body.meshes)])


def _held_by_arm(body: Body, humanoid: Humanoid, side: str) -> Iterator[_Piece]:
    owners = np.array(humanoid.owners, dtype=object)
    in_hand = np.flatnonzero((owners == f"{side}_hand") | (owners == grip(side)))
    in_forearm = np.flatnonzero((owners == arm(side)[1]) | (owners == arm_twists(side)[1]))
    pieces = _rigid_pieces(body, in_hand) + _rigid_pieces(body, in_forearm)
    if not pieces:
        return
    joints = body.skeleton.rest.positions
    shoulder, elbow = (joints[humanoid.roles[role]] for role in arm(side)[:2])
    wrist = joints[humanoid.roles.get(f"{side}_hand", in_hand[0])] if len(in_hand) else 2 * elbow - shoulder
    along, forearm = unit(wrist - elbow), math.dist(wrist, elbow)
    holders = in_hand if f"{side}_hand" in humanoid.roles else np.concatenate([in_hand, in_forearm])

    def reach(points: Floats) -> float:
        """How far the points get from the forearm, so that a glove's cuff counts for nothing."""
        places = np.clip((points - wrist) @ along, -forearm, 0)
        return float(length(points - wrist - places[:, None] * along).max(initial=0.0))

    flesh = _weight_on(body, holders) > 0.5
    flesh[np.concatenate([piece.vertices for piece in pieces])] = False
    fingers = [bone for finger in humanoid.fingers if finger.side == side for bone in finger.bones]
    hand_size = max(SMALLEST_HAND * forearm, reach(np.concatenate([joints[fingers], body.positions[flesh]])))
    for piece in pieces:
        points = body.positions[piece.vertices]
        sticks_out = piece.bone in holders and reach(points) > STICKS_OUT * hand_size
        if (sticks_out and not _is_fist(points - wrist, along)) or _is_shield(points - (elbow + wrist) / 2, forearm):
            yield piece


def _rigid_pieces(body: Body, bones: Ints) -> list[_Piece]:
    """One for each object and bone. An object with several materials is several meshes of one name."""
    found: dict[tuple[str, int], list[Ints]] = defaultdict(list)
    start = 0
    for mesh in body.meshes:
        for bone, vertices in _rigid_vertices(mesh, bones):
            found[mesh.name, bone].append(start + vertices)
        start += len(mesh.positions)
    flesh = np.ones(start, dtype=bool)
    for parts in found.values():
        flesh[np.concatenate(parts)] = False
    # In an object that is all rigid parts, as a robot is, the part on a bone is the limb itself.
    fleshed = (_weight_on(body, bones)[flesh] > 0.5).any() if found else False
    sizes = {name: sum(len(mesh.positions) for mesh in body.meshes if mesh.name == name) for name, _ in found}
    pieces = ((name, _Piece(bone, np.concatenate(parts))) for (name, bone), parts in found.items())
    return [piece for name, piece in pieces if fleshed or len(piece.vertices) == sizes[name]]


def _rigid_vertices(mesh: Mesh, bones: Ints) -> Iterator[tuple[int, Ints]]:
    """For each of these bones, the vertices of the mesh's islands that follow it alone."""
    rigid = np.where(np.isin(mesh.bones, bones) & (mesh.weights >= RIGID_WEIGHT), mesh.bones, -1).max(
        axis=1, initial=-1
    )
    triangles = mesh.triangles[(rigid >= 0)[mesh.triangles].any(axis=1)]
    if not len(triangles):
        return
    used, corners = np.unique(triangles, return_inverse=True)
    first, points = weld(mesh.positions[used])
    labels = islands(points[corners.reshape(-1, 3)], len(first))[points]
    owners = rigid[used]
    loose = ~np.isin(labels, labels[owners != owners[first[labels]]]) & (owners >= 0)
    for bone in set(owners[loose].tolist()):
        yield bone, used[loose & (owners == bone)]


def _box(points: Floats) -> tuple[Floats, Floats, Floats]:
    """The axes (as columns), sizes and middle of the box that fits the points, from its thinnest way to its longest."""
    axes = np.linalg.eigh(np.cov(points.T))[1]
    axes = axes[:, np.argsort(np.ptp(points @ axes, axis=0))]
    spread = points @ axes
    return axes, np.ptp(spread, axis=0), axes @ (spread.min(axis=0) + spread.max(axis=0)) / 2


def _is_fist(offsets: Floats, along: Floats) -> bool:
    """However large, a rigid hand is a lump that goes on from the forearm."""
    _, (thin, wide, long), middle = _box(offsets)
    is_lump = long < _FIST_WIDTHS * wide and long < _FIST_THICKNESSES * thin
    return bool(is_lump and middle @ along > max(_FIST_COSINE * length(middle), _FIST_BEYOND * long))


def _is_shield(offsets: Floats, forearm: float) -> bool:
    """A plate wider than the forearm is long, whose middle lies on it. A wing or a fin goes off to one side."""
    axes, (thin, wide, long), middle = _box(offsets)
    off_centre = np.abs(middle @ axes)[1:] / np.maximum([wide, long], forearm)
    return bool(wide > _SHIELD_WIDTH * forearm and thin < _SHIELD_THICKNESS * wide and off_centre.max() < _SHIELD_OFF)
