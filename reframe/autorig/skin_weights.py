"""Weights for a body that stands on z = 0, is 1 tall and faces +y."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
from scipy.sparse import csgraph

from reframe.autorig.bones import BONES, bone_ends
from reframe.autorig.diffusion import at_skin, diffused
from reframe.autorig.pieces import Welded, with_rigid_pieces
from reframe.autorig.solid import VoxelSolid
from rig.arrays import TINY, Bools, Floats, Ints, length, smoothstep, unit
from rig.geometry import edges_of, point_tree
from rig.human import SIDES, arm, leg

_HOLD = 6.0  # over the squared distance from the bone, so that a thick limb bends over a longer way
_HEAD_HOLD = 0.3  # A skull does not bend.
_CORE, _CORE_DEPTH = 0.6, 0.3  # of the shoulders' width, and of the trunk's greatest depth
_SKULL = 0.04  # above the head's joint
_ARM_START = 0.12  # of the upper arm, which lies within the trunk


def skin_weights(solid: VoxelSolid, joints: Mapping[str, Floats], skin: Welded, held: Bools) -> Floats:
    """The table (points, `BONES`). The held points are of props, which are no part of the solid."""
    crossings, crossing_pieces = _crossings(skin, held, joints["pelvis"])
    solid = _with_legs_apart(solid, joints, crossings)
    labels, distances = _nearest_bones(solid, joints)
    holds = _HOLD / (distances / solid.size + 1) ** 2
    holds[labels == BONES.index("head")] += _HEAD_HOLD
    weights = diffused(solid.links[solid.is_face], np.eye(len(BONES))[labels], holds)
    table = at_skin(solid, weights, skin.positions, skin.normals)
    table = _with_skirts(table, skin, joints, crossings, crossing_pieces)
    table = with_rigid_pieces(table, skin, 1.0)
    for piece in np.unique(skin.pieces[held]):
        own = skin.pieces == piece
        table[own] = np.eye(len(BONES))[_holder(skin.positions[own], solid, labels)]
    return table


def _holder(prop: Floats, solid: VoxelSolid, labels: Ints) -> int:
    """A hand that touches it, or else the bone whose skin lies nearest to most of it."""
    gaps, voxels = map(np.asarray, point_tree(solid.points).query(prop))
    touched = labels[voxels[gaps < gaps.min() + 0.02]]
    hands = touched[np.isin(touched, [BONES.index(f"{side}_hand") for side in SIDES])]
    return int(np.bincount(hands if len(hands) else touched).argmax())


def _crossings(skin: Welded, held: Bools, hips: Floats) -> tuple[Floats, Ints]:
    """Where the surface passes from one side to the other below the hips, and the pieces that do."""
    edges = edges_of(skin.triangles[~held[skin.triangles[:, 0]]])
    starts, ends = skin.positions[edges.T] - hips * [1, 0, 0]
    across = (starts[:, 0] <= 1e-4) & (ends[:, 0] > 1e-4)
    starts, ends = starts[across], ends[across]
    places = starts + (starts[:, :1] / (starts[:, :1] - ends[:, :1])) * (ends - starts) + hips * [1, 0, 0]
    low = places[:, 2] < hips[2]
    return places[low], skin.pieces[edges[across, 0]][low]


def _with_legs_apart(solid: VoxelSolid, joints: Mapping[str, Floats], crossings: Floats) -> VoxelSolid:
    """Legs that only touch must not share their weights."""
    hips = joints["pelvis"]
    is_right = solid.points[:, 0] > hips[0] + 0.01 * solid.size
    starts, ends = solid.links.T
    cut = (is_right[starts] != is_right[ends]) & (
        solid.points[starts, 2] < crossings[:, 2].min(initial=hips[2]) - solid.size
    )
    return VoxelSolid(solid.points, solid.size, solid.depths, solid.links[~cut], solid.is_face[~cut])


def _nearest_bones(solid: VoxelSolid, joints: Mapping[str, Floats]) -> tuple[Ints, Floats]:
    """For each voxel, the bone that is nearest by a way through the solid, and how far it is."""
    ends, tree, points = bone_ends(joints), point_tree(solid.points), solid.points
    seeds = np.full(len(points), -1)
    starts = {arm(side)[0]: _ARM_START for side in SIDES}
    for bone, name in enumerate(BONES):
        line = joints[name] + np.linspace(starts.get(name, 0.02), 0.98, 60)[:, None] * (ends[name] - joints[name])
        seeds[tree.query(line)[1]] = bone
    # A trunk is wider than its spine, and a head than its bone: their cores count as bone.
    hips, head = joints["pelvis"], joints["head"]
    is_middle = np.abs(points[:, 0] - hips[0]) < _CORE * abs(joints["r_upperarm_twist"][0] - hips[0])
    trunk = [BONES.index(name) for name in ("pelvis", "spine", "spine1", "spine2")]
    core = is_middle & (seeds < 0) & (points[:, 2] > hips[2]) & (points[:, 2] < joints["r_clavicle"][2] - 0.03)
    core &= solid.depths > _CORE_DEPTH * solid.depths[core].max(initial=0)
    levels = [joints[BONES[bone]][2] for bone in trunk[1:]]
    seeds[core] = np.array(trunk)[np.searchsorted(np.sort(levels), points[core, 2])]
    seeds[is_middle & (points[:, 2] > head[2] + _SKULL)] = BONES.index("head")
    seeds[_trailing(solid, joints)] = BONES.index("pelvis")
    sources = np.flatnonzero(seeds >= 0)
    distances, _, nearest = csgraph.dijkstra(solid.graph(), indices=sources, return_predecessors=True, min_only=True)
    if (lost := nearest < 0).any():
        distances[lost], found = point_tree(points[sources]).query(points[lost])
        nearest[lost] = sources[found]
    labels = _split_at_joints(points, seeds[nearest], joints, ends)
    to_bone = np.empty(len(points))
    for bone, name in enumerate(BONES):
        to_bone[labels == bone] = _from_bone(points[labels == bone], joints[name], ends[name])
    return labels, np.maximum(distances, to_bone)


def _split_at_joints(points: Floats, labels: Ints, joints: Mapping[str, Floats], ends: Mapping[str, Floats]) -> Ints:
    """Distances over voxels are rough, so each hinge is cut by the plane that halves its angle."""
    for line in (*map(arm, SIDES), *(leg(side)[:3] for side in SIDES)):
        for upper, lower in pairwise(line):
            pair = [BONES.index(upper), BONES.index(lower)]
            way = unit(joints[lower] - joints[upper]) + ("foot" not in lower) * unit(ends[lower] - joints[lower])
            own = np.isin(labels, pair)
            labels[own] = np.where((points[own] - joints[lower]) @ way > 0, pair[1], pair[0])
    return labels


def _from_bone(points: Floats, start: Floats, end: Floats) -> Floats:
    span = end - start
    along = np.clip((points - start) @ span / max(float(span @ span), TINY), 0, 1)
    return length(points - start - along[:, None] * span)


def _trailing(solid: VoxelSolid, joints: Mapping[str, Floats]) -> Bools:
    """The middle of a tail or a cape, behind the legs. A skirt has a front as well."""
    hips, knee = joints["pelvis"], joints["r_calf"]
    x, y, z = (solid.points - hips).T
    middle = (np.abs(x) < 0.6 * abs(joints["r_thigh"][0] - hips[0])) & (z < 0)
    has_front = (middle & (y > 0.03) & (z < 0.6 * (knee[2] - hips[2]))).any()
    return np.asarray(middle & (y < min(knee[1] - hips[1], 0) - (0.2 if has_front else 0.09)))


_SKIRT_BELOW = 0.6  # of the thigh: a crotch lies higher


def _with_skirts(table: Floats, skin: Welded, joints: Mapping[str, Floats], crossings: Floats, pieces: Ints) -> Floats:
    """What hangs round both legs follows the thighs, since a shin would kick through it or drag it back."""
    hips, knee = joints["pelvis"], joints["r_calf"]
    in_front = (crossings[:, 2] < hips[2] + _SKIRT_BELOW * (knee[2] - hips[2])) & (crossings[:, 1] > hips[1])
    for piece in np.unique(pieces[in_front]):
        hem = crossings[pieces == piece, 2].min()
        if hem < joints["r_foot"][2]:  # Feet that are joined, or a robe with none under it.
            continue
        own = np.flatnonzero(skin.pieces == piece)
        below = skin.positions[own, 2].min() < joints["r_foot"][2]  # The legs are of the same piece.
        share = smoothstep(hem - 0.04, hem - 0.01, skin.positions[own, 2]) if below else np.ones(len(own))
        for side in SIDES:
            thigh, *lower = (BONES.index(name) for name in leg(side))
            moved = table[own[:, None], lower] * share[:, None]
            table[own[:, None], lower] -= moved
            table[own, thigh] += moved.sum(axis=1)
    return table
