"""Limbs of one bone, as toy figures have. Their skin shows where the knee or the elbow would be.

One bone has no proportions to go by, so these are sought only on a body that stands upright in its file.
"""

from collections.abc import Collection, Mapping
from itertools import combinations

import numpy as np

from rig.arrays import UP, Floats, length, reject, unit
from rig.humanoid.hands import is_rigid_piece
from rig.humanoid.hints import Hints
from rig.humanoid.limbs import LEG, Limb, LimbKind, Pair
from rig.humanoid.tree import Tree

SINGLE_SCORE = -3.5  # any pair of jointed limbs that fits passably is likelier
_LEAST_SKIN = 0.004  # of the whole; eyes and buttons have less
_MIRRORED = 0.08  # of the body's height, between one limb's skin and the mirror image of the other's
_ON_FLOOR, _HIGHEST_HIP = 0.05, 0.65  # of the height
_LEAST_LEG, _LEAST_ARM, _LOWEST_ARM = 0.06, 0.1, 0.15  # likewise
_END_PAST = 0.68  # of the limb's skin; a second bone that starts further down is its hand or foot
_MIDDLE, _END = 0.42, 0.8  # of the limb's skin: its knee or elbow, and its ankle or wrist
_LUMP = 0.3  # of its size; skin whose middle is nearer to its joint is a loose hand or foot
_MADE_HIP, _MADE_SHOULDER = 0.3, 0.55  # of the height, above loose feet and hands
_HIGHEST_AIM = 0.42  # a sine; ears and horns point up more steeply than arms
_MOST_TRIED = 16


def single_bone_pairs(tree: Tree, kind: LimbKind, hints: Hints, given: Mapping[str, int]) -> list[Pair]:
    """With given bones, only their pair, the left limb first."""
    if not len(tree.skin.points) or not np.ptp(tree.skin.points @ UP):
        return []
    wanted = [[given[role] for role in roles if given.get(role, -1) >= 0] for roles in kind.roles]
    if any(given.get(roles[1], -1) >= 0 for roles in kind.roles):
        return []
    named_ends = {given.get(roles[2]) for roles in kind.roles}
    tops = [bones[0] for bones in wanted if bones]
    if len(tops) == 2:
        choices = [(tops[0], tops[1])]
    else:
        lone = [
            b for b in tree.order if tree.carried[b] > _LEAST_SKIN and tree.skinned[b] and len(_fleshed(tree, b)) < 2
        ]
        lone = sorted((b for b in lone if not hints.is_appendage([b])), key=lambda b: -tree.carried[b])[:_MOST_TRIED]
        choices = [(a, b) for a, b in combinations(lone, 2) if {*tops} <= {a, b} and _are_mirrored(tree, a, b)]
    pairs = []
    for bones in choices:
        if not all(_leaves_trunk(tree, bone, other) for bone, other in (bones, bones[::-1])):
            continue
        middle = tree.joints[list(bones)].mean(axis=0)
        first, second = (_limb(tree, kind, bone, middle, named_ends, bool(tops)) for bone in bones)
        if first and second:
            pairs.append(Pair((first, second), 0.0 if tops else SINGLE_SCORE))
    return pairs


def _fleshed(tree: Tree, bone: int) -> list[int]:
    """The children that move skin of the body's own."""
    return [child for child in tree.children[bone] if tree.carried[child] and not tree.only_holds(child)]


def _leaves_trunk(tree: Tree, bone: int, twin: int) -> bool:
    """Whether it starts a limb. At most a collarbone lies between it and the trunk."""
    own = [above for above in tree.lineage(bone)[:-1] if above not in tree.lineage(twin) and tree.skinned[above]]
    is_short = not own or tree.link_lengths[bone] < tree.reach[bone] / 2
    return len(own) < 2 and is_short and twin not in tree.lineage(bone)


def _are_mirrored(tree: Tree, a: int, b: int) -> bool:
    skin = tree.skin
    height = float(np.ptp(skin.points @ UP))
    ours, theirs = skin.centres[a], skin.centres[b]
    across = unit(reject(ours - theirs, UP))
    aside = ((ours + theirs) / 2 - skin.shares @ skin.centres) @ across
    apart = length(ours - theirs) > _MIRRORED * height and length(tree.joints[a] - tree.joints[b]) > 0
    return bool(apart and max(abs(aside), abs((ours - theirs) @ UP)) < _MIRRORED * height)


def _limb(
    tree: Tree, kind: LimbKind, bone: int, middle: Floats, ends: Collection[int | None], is_given: bool
) -> Limb | None:
    top, beyond = tree.joints[bone], _fleshed(tree, bone)
    points = tree.skin.points[tree.skin.on([bone, *beyond])]
    if not len(points):
        return None
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    along = -UP if kind is LEG else unit(centre - top)
    is_lump = length(centre - top) < _LUMP * np.ptp(points, axis=0).max() and is_rigid_piece(tree, bone)
    is_end = bone in ends or (is_lump and not is_given)
    if not is_given:
        points_up = not is_end and along @ UP > _HIGHEST_AIM
        is_jointed = bool(beyond) and (is_end or bool(_fleshed(tree, beyond[0])))
        if points_up or is_jointed or not _is_in_place(tree, kind, top, points):
            return None
    if is_end:
        return _loose_end(tree, kind, bone, middle)
    size = float(((points - top) @ along).max())
    end = beyond[0] if beyond else None
    if len(beyond) > 1 or (end is not None and end not in ends and (tree.joints[end] - top) @ along < _END_PAST * size):
        return None
    last = top + _END * size * along if end is None else tree.joints[end]
    joints = np.array([top, top + _MIDDLE / _END * (last - top), last])
    upper, lower = length(np.diff(joints, axis=0)).tolist()
    return Limb(tuple(tree.main_line(bone)), (bone, bone, end), joints, (upper, lower), 0.0) if lower else None


def _is_in_place(tree: Tree, kind: LimbKind, top: Floats, points: Floats) -> bool:
    """A leg stands on the floor, and an arm is clear of it."""
    levels = tree.skin.points @ UP
    start, lowest = (np.array([top @ UP, (points @ UP).min()]) - levels.min()) / np.ptp(levels)
    extent = np.ptp(points, axis=0).max() / np.ptp(levels)
    if kind is LEG:
        return bool(lowest < _ON_FLOOR and start < _HIGHEST_HIP and extent > _LEAST_LEG)
    return bool(lowest > _ON_FLOOR and start > _LOWEST_ARM and extent > _LEAST_ARM)


def _loose_end(tree: Tree, kind: LimbKind, bone: int, middle: Floats) -> Limb:
    """A hand or foot that has no limb, under a made-up one by which to measure the body."""
    levels, end = tree.skin.points @ UP, tree.joints[bone]
    usual = levels.min() + np.ptp(levels) * (_MADE_HIP if kind is LEG else _MADE_SHOULDER)
    level = max(usual, end @ UP + _LEAST_LEG * np.ptp(levels))
    start = reject(end if kind is LEG else (middle + end) / 2, UP) + level * UP
    half = float(length(end - start)) / 2
    joints = np.array([start, (start + end) / 2, end])
    return Limb(tuple(tree.main_line(bone)), (bone, bone, bone), joints, (half, half), 0.0)
