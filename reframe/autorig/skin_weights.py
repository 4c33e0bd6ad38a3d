"""Weights for a body that stands on z = 0, is 1 tall and faces +y."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from reframe.autorig.bones import BONES
from reframe.autorig.diffusion import along_surface, at_skin, diffused
from reframe.autorig.pieces import Welded, with_rigid_pieces
from reframe.autorig.regions import contacts, nearest_bones, trailing
from reframe.autorig.solid import VoxelSolid
from rig.arrays import Bools, Floats, Ints, smoothstep, unit
from rig.geometry import edges_of, islands, point_tree
from rig.human import SIDES, leg

_HOLD = 5.0  # over the squared distance from the bone, so that a thick limb bends over a longer way
_HEAD_HOLD = 0.3  # A skull does not bend.
_SOLE_HOLD = 0.3  # A heel does not tip with the shin.
_STRAY = 0.3  # of a limb's points, or of a piece's
_CONTACT = 2.5  # voxels from where two parts touch, within which the solid can't tell whose surface it is


def skin_weights(solid: VoxelSolid, joints: Mapping[str, Floats], skin: Welded, held: Bools) -> Floats:
    """The table (points, `BONES`). The held points are of props, which are no part of the solid."""
    crossings, crossing_pieces = _crossings(skin, held, joints)
    between = _between_legs(solid, joints, crossings)
    labels, distances = nearest_bones(replace(solid, links=solid.links[~between]), joints)
    holds = _HOLD / (distances / solid.size + 1) ** 2
    holds[labels == BONES.index("head")] += _HEAD_HOLD
    holds[solid.points[:, 2] < joints["r_foot"][2]] += _SOLE_HOLD
    touching = between | contacts(solid.points, solid.links, joints, labels)[0]
    weights = diffused(solid.links[solid.is_face & ~touching], np.eye(len(BONES))[labels], holds)
    table = at_skin(solid, weights, skin.positions, skin.normals)
    if len(seam := solid.points[np.unique(solid.links[touching])]):
        gaps = point_tree(seam).query(skin.positions, distance_upper_bound=_CONTACT * solid.size)[0]
        table = along_surface(table, np.isfinite(gaps), skin.positions, skin.triangles)
    table = along_surface(table, _strays(table, skin, joints), skin.positions, skin.triangles)
    hanging = ~trailing(solid, joints, skin.positions)
    table = with_rigid_pieces(_with_skirts(table, skin, joints, crossings, crossing_pieces, hanging), skin, 1.0)
    for piece in np.unique(skin.pieces[held]):
        own = skin.pieces == piece
        table[own] = np.eye(len(BONES))[_holder(skin.positions[own], solid, labels)]
    return table


def _strays(table: Floats, skin: Welded, joints: Mapping[str, Floats]) -> Bools:
    """Small patches that a limb took from something else, such as the tip of a tail that brushes a calf."""
    edges = edges_of(skin.triangles)
    torn, limbs = contacts(skin.positions, edges, joints, table.argmax(axis=1))
    within = np.equal(*limbs[edges.T])
    patches = islands(edges[within][:, [0, 1, 1]], len(limbs))
    tears, seams = (np.bincount(patches[edges[kind]].ravel(), minlength=len(limbs)) for kind in (torn, ~within & ~torn))
    of_patch, of_limb, of_piece = (np.bincount(groups)[groups] for groups in (patches, limbs, skin.pieces))
    is_small = of_patch < _STRAY * np.minimum(of_limb, of_piece)
    return np.asarray((tears > 3 * seams)[patches] & is_small)  # A real limb has a seam at its shoulder or hip.


def _holder(prop: Floats, solid: VoxelSolid, labels: Ints) -> int:
    """A hand that touches it, or else the bone that it hangs from: a scabbard also touches the thigh."""
    gaps, voxels = map(np.asarray, point_tree(solid.points).query(prop))
    touched = voxels[gaps < gaps.min() + 0.02]
    bones = labels[touched[np.argsort(-solid.points[touched, 2])]]
    hands, lower = bones[np.isin(bones, [BONES.index(f"{side}_hand") for side in SIDES])], bones != BONES.index("head")
    if not len(hands) and lower.mean() > 0.5:
        bones = bones[lower][: 1 + len(bones) // 3]
    return int(np.bincount(hands if len(hands) else bones).argmax())


def _crossings(skin: Welded, held: Bools, joints: Mapping[str, Floats]) -> tuple[Floats, Ints]:
    """Where the surface passes from one side to the other between the hips and the feet, and the pieces that do."""
    hips = joints["pelvis"]
    edges = edges_of(skin.triangles[~held[skin.triangles[:, 0]]])
    starts, ends = skin.positions[edges.T] - hips * [1, 0, 0]
    across = (starts[:, 0] <= 1e-4) & (ends[:, 0] > 1e-4)
    starts, ends = starts[across], ends[across]
    shares = starts[:, :1] / (starts[:, :1] - ends[:, :1])
    places = starts + shares * (ends - starts) + hips * [1, 0, 0]
    before, after = skin.normals[edges[across].T]
    low = (places[:, 2] < hips[2]) & (places[:, 2] > joints["r_foot"][2])
    low &= np.abs(unit(before + shares * (after - before))[:, 0]) < 0.5  # not a thigh that bulges over the middle
    return places[low], skin.pieces[edges[across, 0]][low]


def _between_legs(solid: VoxelSolid, joints: Mapping[str, Floats], crossings: Floats) -> Bools:
    """The links across the middle where no surface crosses it: the legs only touch there."""
    hips = joints["pelvis"]
    is_right = solid.points[:, 0] > hips[0] + 0.01 * solid.size
    starts, ends = solid.links.T
    is_low = solid.points[starts, 2] < crossings[:, 2].min(initial=hips[2]) - solid.size
    return np.asarray((is_right[starts] != is_right[ends]) & is_low)


_SKIRT_BELOW = 0.6  # of the thigh: a crotch lies higher


def _with_skirts(
    table: Floats, skin: Welded, joints: Mapping[str, Floats], crossings: Floats, pieces: Ints, hanging: Bools
) -> Floats:
    """What hangs round both legs follows the thighs, since a shin would kick through it or drag it back."""
    hips, knee = joints["pelvis"], joints["r_calf"]
    in_front = (crossings[:, 2] < hips[2] + _SKIRT_BELOW * (knee[2] - hips[2])) & (crossings[:, 1] > hips[1])
    lefts, rights = ([BONES.index(name) for name in leg(side)] for side in SIDES)
    for piece in np.unique(pieces[in_front]):
        hem = crossings[in_front & (pieces == piece), 2].min()
        own = np.flatnonzero((skin.pieces == piece) & hanging)[:, None]
        x, z = skin.positions[own, 0] - hips[0], skin.positions[own, 2]
        has_feet = (z < joints["r_foot"][2]).any()
        is_robe = has_feet and hem < joints["r_foot"][2] + 0.03  # It reaches the ground, and bends at the knees.
        share = smoothstep(0.0, 0.5, (z - hips[2]) / (knee[2] - hips[2]))
        if has_feet and not is_robe:
            share *= smoothstep(hem - 0.04, hem - 0.01, z)
        moved = share * (table[own, lefts] + table[own, rights])
        moved[:, :1] += share * table[own, BONES.index("pelvis")]
        table[own, [BONES.index("pelvis"), *lefts, *rights]] *= 1 - share
        if not is_robe:
            moved = moved.sum(axis=1, keepdims=True) * [1, 0, 0, 0]
        right = smoothstep(-1, 1, x / (joints["r_thigh"][0] - hips[0]))
        table[own, lefts] += (1 - right) * moved
        table[own, rights] += right * moved
    return table
