"""Tell the things that a body holds from the body."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from rig import Body, Mesh, Skeleton
from rig.arrays import TINY, Bools, Floats, Ints, length, unit
from rig.geometry import face_vectors, islands, weld
from rig.human import SIDES, arm, arm_twists, grip
from rig.humanoid.hands import SMALLEST_HAND, STICKS_OUT
from rig.humanoid.roles import Humanoid
from rig.humanoid.skin import RIGID_WEIGHT
from rig.names import named_kinds, names_carried

_FIST_WIDTHS, _FIST_THICKNESSES = 2.5, 8  # a fist is no longer than so many widths and thicknesses
_FIST_COSINE, _FIST_BEYOND = 0.8, 0.25  # and its middle is on the arm's line, beyond the wrist
_SHIELD_WIDTH, _SHIELD_THICKNESS, _SHIELD_OFF = 1.2, 0.4, 0.3  # wide, thin, and centred on the forearm
_SAME_AREA = 0.1  # The two of a pair differ by less.
_LEAST_FLESH = 0.3  # in forearms beyond the wrist; less is a cuff or a stump
_LEAST_PROP = 0.6  # of the hand's size; a ring or a claw is smaller
_FAR_OUT = 3.0  # hand sizes; no name makes a lone piece that reaches so far a claw or a glove
_WORN_OVER = 0.6  # of a hand lies in the box round its glove


@dataclass(frozen=True, eq=False)
class _Piece:
    """Geometry that only a hand or a forearm moves, and that no edge joins to the skin."""

    name: str  # of its object
    bones: frozenset[int]
    vertices: Ints  # into the body's
    area: float
    is_object: bool  # its object has nothing else, but for the other arm's piece
    is_paired: bool = False  # the other arm has one like it


def with_props_in_hands(skeleton: Skeleton, humanoid: Humanoid, bones: Ints) -> Humanoid:
    """The map with those of these bones that it took for a prop's given to the hand that they hang on, or lie at."""
    owners, joints = list(humanoid.owners), skeleton.rest.positions
    ends = {side: [humanoid.roles[role] for role in arm(side) if role in humanoid.roles] for side in SIDES}
    for bone in (bone for bone in bones.tolist() if owners[bone] is None):
        above = skeleton.ancestors(bone)
        gaps = {
            s: (line[0] not in above, math.dist(joints[line[-1]], joints[bone])) for s, line in ends.items() if line
        }
        owners[bone] = f"{min(gaps, key=gaps.__getitem__)}_hand" if gaps else "pelvis"
    return replace(humanoid, owners=tuple(owners))


def held_vertices(body: Body, humanoid: Humanoid) -> Bools:
    """Which of the body's vertices belong to a thing in a hand, or to a shield on a forearm."""
    loose = frozenset(bone for bone, owner in enumerate(humanoid.owners) if owner is None)
    humanoid = with_props_in_hands(body.skeleton, humanoid, np.arange(len(body.skeleton)))
    hands = {side: _bones_of(humanoid, f"{side}_hand", grip(side)) for side in SIDES}
    forearms = {side: _bones_of(humanoid, arm(side)[1], arm_twists(side)[1]) for side in SIDES}
    on_arms = _weight_on(body, np.concatenate([*hands.values(), *forearms.values()])) >= RIGID_WEIGHT
    pieces = {side: _pieces(body, hands[side], forearms[side], loose, on_arms) for side in SIDES}
    held = np.zeros(len(body.positions), dtype=bool)
    for side, other in zip(SIDES, SIDES[::-1], strict=True):
        own = [replace(piece, is_paired=_has_twin(piece, pieces[other])) for piece in pieces[side]]
        # A pair that bends is hands or gloves. A lone thing that does may be a bow or a flail.
        own = [piece for piece in own if len(piece.bones) == 1 or piece.bones <= loose or not piece.is_paired]
        if own and set(arm(side)[:2]) <= humanoid.roles.keys():
            for piece in _held(_Arm.of(body, humanoid, side, hands[side], forearms[side], own), own, loose):
                held[piece.vertices] = True
    return held


def _has_twin(piece: _Piece, opposite: list[_Piece]) -> bool:
    return any(abs(other.area - piece.area) < _SAME_AREA * piece.area for other in opposite)


def _bones_of(humanoid: Humanoid, *roles: str) -> Ints:
    return np.flatnonzero([owner in roles for owner in humanoid.owners])


def _weight_on(body: Body, bones: Ints) -> Floats:
    return np.concatenate([np.empty(0), *(mesh.weight_on(bones) for mesh in body.meshes)])


@dataclass(frozen=True, eq=False)
class _Arm:
    points: Floats  # all of the body's, from the wrist
    along: Floats  # from the elbow to the wrist, unit
    forearm: float
    holders: frozenset[int]  # the bones that can hold a thing
    flesh: Floats  # the points that they move, less the pieces
    knuckles: Floats  # the joints of the fingers that move flesh

    @classmethod
    def of(cls, body: Body, humanoid: Humanoid, side: str, hand: Ints, forearm: Ints, pieces: list[_Piece]) -> "_Arm":
        joints = body.skeleton.rest.positions
        shoulder, elbow = (joints[humanoid.roles[role]] for role in arm(side)[:2])
        wrist = joints[humanoid.roles.get(f"{side}_hand", hand[0])] if len(hand) else 2 * elbow - shoulder
        holders = hand if f"{side}_hand" in humanoid.roles else np.concatenate([hand, forearm])
        flesh = _weight_on(body, holders) > 0.5
        flesh[np.concatenate([piece.vertices for piece in pieces])] = False
        # A socket for a weapon is easily taken for a finger.
        fingers = [bone for f in humanoid.fingers if f.side == side and len(f.bones) > 1 for bone in f.bones]
        points, size = body.positions - wrist, max(math.dist(wrist, elbow), TINY)
        return cls(
            points, unit(wrist - elbow), size, frozenset(holders.tolist()), points[flesh], joints[fingers] - wrist
        )

    def reach(self, points: Floats) -> float:
        """How far the points get from the forearm, so that a glove's cuff counts for nothing."""
        places = np.clip(points @ self.along, -self.forearm, 0)
        return float(length(points - places[:, None] * self.along).max(initial=0.0))


def _held(limb: _Arm, pieces: list[_Piece], loose: frozenset[int]) -> Iterator[_Piece]:
    """`loose` are the bones that the map took for a prop's. A hand that is a rigid piece of its own may be on one."""
    palm = limb.flesh[limb.flesh @ limb.along > 0]
    has_hand = (palm @ limb.along).max(initial=0.0) > _LEAST_FLESH * limb.forearm
    paired = [] if has_hand else [limb.points[piece.vertices] for piece in pieces if piece.is_paired]
    fists = [points for points in paired if _is_fist(points, limb.along)]  # a robot's palms
    hand_size = max(SMALLEST_HAND * limb.forearm, limb.reach(np.concatenate([limb.knuckles, limb.flesh, *fists])))
    found: list[_Piece] = []
    doubtful: list[_Piece] = []
    for piece in pieces:
        points, in_hand = limb.points[piece.vertices], piece.bones <= limb.holders
        reach = limb.reach(points) / hand_size
        named = {*named_kinds(piece.name)} if piece.is_object else set()
        is_worn, is_weapon = bool(named & {"skin", "clothing"}), "prop" in named
        if is_worn and not is_weapon and (piece.is_paired or reach < _FAR_OUT):
            continue
        if piece.is_object and not is_worn and (is_weapon or names_carried(piece.name)):
            found.append(piece)
        elif len(piece.bones) > 1 and not (has_hand or piece.bones <= loose):
            continue  # It is the hand.
        elif _is_shield(points + limb.along * limb.forearm / 2, limb.forearm):
            found.append(piece)
        elif in_hand and reach > STICKS_OUT:
            is_odd = has_hand and not piece.is_paired and (piece.is_object or piece.bones <= loose)
            if is_odd or not _is_fist(points, limb.along):
                found.append(piece)
        elif in_hand and has_hand and piece.is_object and not piece.is_paired:
            axes, sizes, middle = _box(points)
            if (np.abs((palm - middle) @ axes) <= sizes / 2).all(axis=1).mean() < _WORN_OVER:
                (found if sizes[-1] > _LEAST_PROP * hand_size else doubtful).append(piece)
    yield from found
    # A hilt may be an object of its own, on the blade's bone.
    yield from (piece for piece in doubtful if any(piece.bones == prop.bones for prop in found))


def _pieces(body: Body, hand: Ints, forearm: Ints, loose: frozenset[int], on_arms: Bools) -> list[_Piece]:
    """Each object's share of an arm if it has nothing but that, and else its rigid islands, bone by bone."""
    starts = np.cumsum([0, *(len(mesh.positions) for mesh in body.meshes)])
    objects: dict[str, list[int]] = defaultdict(list)  # An object with several materials is several meshes.
    for number, mesh in enumerate(body.meshes):
        objects[mesh.name].append(number)
    bones = np.concatenate([hand, forearm])
    here, strongest = (
        _weight_on(body, bones) > 0.5,
        np.concatenate([np.empty(0, int), *(mesh.main_bones for mesh in body.meshes)]),
    )
    groups: list[tuple[str, Ints, bool]] = []
    for name, numbers in objects.items():
        own = np.concatenate([np.arange(starts[number], starts[number + 1]) for number in numbers])
        if not here[own].any():
            continue
        is_rigid = len(np.unique(strongest[own[here[own]]])) == 1
        if on_arms[own].all() and (is_rigid or np.isin(hand, np.delete(strongest, own)).any()):
            groups.append((name, own[here[own]], True))
            continue
        rigid: dict[int, list[Ints]] = defaultdict(list)
        for number in numbers:
            for bone, vertices in _rigid_vertices(body.meshes[number], bones, loose):
                rigid[bone].append(starts[number] + vertices)
        groups += [(name, np.concatenate(parts), False) for parts in rigid.values()]
    flesh = np.ones(len(here), dtype=bool)
    for _, vertices, _ in groups:
        flesh[vertices] = False
    # In an object that is all rigid parts, as a robot is, the part on a bone is the limb itself.
    fleshed = {bone for part in (hand, forearm) if np.isin(strongest[flesh], part).any() for bone in part.tolist()}
    pieces = []
    for name, vertices, is_object in groups:
        own_bones = frozenset(np.unique(strongest[vertices]).tolist())
        if is_object or own_bones <= fleshed | loose:
            triangles = body.triangles[np.isin(body.triangles[:, 0], vertices)]
            area = float(length(face_vectors(body.positions, triangles)).sum())
            pieces.append(_Piece(name, own_bones, vertices, area, is_object))
    return [piece for piece in pieces if piece.area]


def _rigid_vertices(mesh: Mesh, bones: Ints, loose: frozenset[int]) -> Iterator[tuple[int, Ints]]:
    """For each of these bones, the vertices of the mesh's islands that follow it alone. Loose bones count as one."""
    rigid = np.where(np.isin(mesh.bones, bones) & (mesh.weights >= RIGID_WEIGHT), mesh.bones, -1).max(
        axis=1, initial=-1
    )
    if own := sorted(loose.intersection(bones.tolist())):
        rigid[mesh.weight_on(np.array(own)) >= RIGID_WEIGHT] = own[0]
    triangles = mesh.triangles[(rigid >= 0)[mesh.triangles].any(axis=1)]
    if not len(triangles):
        return
    used, corners = np.unique(triangles, return_inverse=True)
    first, points = weld(mesh.positions[used])
    labels = islands(points[corners.reshape(-1, 3)], len(first))[points]
    owners = rigid[used]
    apart = ~np.isin(labels, labels[owners != owners[first[labels]]]) & (owners >= 0)
    for bone in set(owners[apart].tolist()):
        yield bone, used[apart & (owners == bone)]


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
