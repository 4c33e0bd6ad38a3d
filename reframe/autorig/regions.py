"""Which bone each voxel belongs to, in a solid that stands on z = 0, is 1 tall and faces +y."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
from scipy.sparse import csgraph
from scipy.spatial.distance import cdist

from reframe.autorig.bones import BONES, bone_ends
from reframe.autorig.solid import VoxelSolid
from rig.arrays import TINY, UP, Bools, Floats, Ints, length, unit
from rig.geometry import point_tree
from rig.human import SIDES, arm, leg

_CORE, _CORE_DEPTH = 0.6, 0.3  # of the shoulders' width, and of the trunk's greatest depth
_BELLY = 0.8  # of the largest balls that fit in the trunk
_SKULL = 0.04  # above the head's joint
_ARM_START = 0.12  # of the upper arm, which lies within the trunk
_GROIN_OUT, _GROIN_FRONT = 0.8, 0.2  # how the crease between hip and thigh rises to the side and to the front
_BEHIND = 1.5  # thigh radii, from a leg's bones to a tail
_CLEAR = 0.6  # of an upper arm or a thigh, beyond which it is no longer joined to the trunk
_TRUNK = np.array([BONES.index(name) for name in ("pelvis", "spine", "spine1", "spine2")])


def nearest_bones(solid: VoxelSolid, joints: Mapping[str, Floats]) -> tuple[Ints, Floats]:
    """Each voxel's bone, by the way through the solid, and its distance from it."""
    ends, points, tree = bone_ends(joints), solid.points, point_tree(solid.points)
    seeds = _core(solid, joints)
    starts = {arm(side)[0]: _ARM_START for side in SIDES}
    for bone, name in enumerate(BONES):
        line = joints[name] + np.linspace(starts.get(name, 0.02), 0.98, 60)[:, None] * (ends[name] - joints[name])
        seeds[tree.query(line)[1]] = bone
    sources = np.flatnonzero(seeds >= 0)
    distances, _, nearest = csgraph.dijkstra(solid.graph(), indices=sources, return_predecessors=True, min_only=True)
    if (lost := nearest < 0).any():
        distances[lost], found = point_tree(points[sources]).query(points[lost])
        nearest[lost] = sources[found]
    labels = _split_at_joints(points, seeds[nearest], joints, ends)
    labels[trailing(solid, joints, points)] = BONES.index("pelvis")
    to_bone = np.empty(len(points))
    for bone, name in enumerate(BONES):
        to_bone[labels == bone] = _from_bone(points[labels == bone], joints[name], ends[name])
    return labels, np.maximum(distances, to_bone)


def _core(solid: VoxelSolid, joints: Mapping[str, Floats]) -> Ints:
    """A trunk is wider than its spine, and a head than its bone: their cores count as bone. The rest is -1."""
    points, hips = solid.points, joints["pelvis"]
    seeds = np.full(len(points), -1)
    is_middle = np.abs(points[:, 0] - hips[0]) < _CORE * abs(joints["r_upperarm_twist"][0] - hips[0])
    is_trunk = (points[:, 2] > hips[2]) & (points[:, 2] < joints["r_clavicle"][2] - 0.03)
    core = is_middle & is_trunk
    core &= solid.depths > _CORE_DEPTH * solid.depths[core].max(initial=0)
    if len(balls := np.flatnonzero(core)[:: max(1, core.sum() // 150)]):
        core[is_trunk] |= (cdist(points[is_trunk], points[balls]) < _BELLY * solid.depths[balls]).any(axis=1)
    levels = np.sort([joints[BONES[bone]][2] for bone in _TRUNK[1:]])
    seeds[core] = _TRUNK[np.searchsorted(levels, points[core, 2])]
    seeds[is_middle & (points[:, 2] > joints["head"][2] + _SKULL)] = BONES.index("head")
    return seeds


def _split_at_joints(points: Floats, labels: Ints, joints: Mapping[str, Floats], ends: Mapping[str, Floats]) -> Ints:
    """Distances over voxels are rough, so each hinge is cut by the plane that halves its angle."""
    for side, sign in zip(SIDES, (-1, 1), strict=True):
        thigh, offsets = BONES.index(f"{side}_thigh"), points - joints[f"{side}_thigh"]
        own = (labels == thigh) | ((labels == _TRUNK[0]) & (sign * (points[:, 0] - joints["pelvis"][0]) > 0))
        labels[own] = np.where(offsets[own] @ (UP - [sign * _GROIN_OUT, _GROIN_FRONT, 0]) > 0, _TRUNK[0], thigh)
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


def trailing(solid: VoxelSolid, joints: Mapping[str, Floats], points: Floats) -> Bools:
    """Which points are of a tail or a cape, behind the legs. A skirt has a front as well."""
    hip, knee, ankle = line = np.array([joints[name] for name in leg("r")[:3]])
    radius = solid.depths[length(solid.points - (hip + 2 * knee) / 3) < 0.04].max(initial=0.02)
    x, y, z = solid.points.T
    ahead = y - np.interp(z, line[::-1, 2], line[::-1, 1])
    front = ahead[
        (np.abs(x - joints["pelvis"][0]) < 0.02) & (z < hip[2] + 0.6 * (knee[2] - hip[2])) & (z > 2 * ankle[2])
    ]
    x, y, z = points.T
    behind = np.interp(z, line[::-1, 2], line[::-1, 1]) - y
    least = max(_BEHIND * radius + 0.025, 2 * front.max(initial=0))
    return np.asarray((behind > least) & (z < hip[2]) & (np.abs(x) < np.abs(line[:, 0]).max() + radius))


def contacts(points: Floats, links: Ints, joints: Mapping[str, Floats], labels: Ints) -> tuple[Bools, Ints]:
    """The links where a limb only touches another part of the body, and each point's limb, with 0 for none."""
    limbs, is_far = np.zeros(len(labels), int), np.zeros(len(labels), bool)
    for number, (top, middle, *rest) in enumerate((*map(arm, SIDES), *map(leg, SIDES)), 1):
        own = np.isin(labels, [BONES.index(name) for name in (top, middle, *rest)])
        span = joints[middle] - joints[top]
        limbs[own] = number
        is_far[own] = (points[own] - joints[top]) @ span > _CLEAR * span @ span
    starts, ends = links.T
    return (limbs[starts] != limbs[ends]) & (is_far[starts] | is_far[ends]), limbs
