"""Find the pelvis, the spine, the neck and the head between a rig's limbs."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations, pairwise

import numpy as np

from rig.arrays import TINY, Floats, degrees_apart, length, reject, unit
from rig.humanoid.hints import Hints
from rig.humanoid.torso import ABOVE_HIPS, AT_SHOULDERS, SAME_PLACE, Torso, distinct_joints, neck_bones
from rig.humanoid.tree import Tree

_NECK_BONES = (-1.2, 0.0, -0.5, -1.3)  # the score of having so many
_MOST_ASIDE, _LOWEST = 0.25, 0.75  # in torsos; a head is near the middle, and high
_HIGH, _LEAST_BULK = 0.95, 0.1  # a head has this share of the bulk above that height
_MOST_TRIED, _TIE_BREAK = 12, 1e-3  # the bulkiest are scored; a tie goes to the middle
_CLOSE_CALL, _NEAR_HEAD = 0.45, 0.15  # a rival is so near in score, and so many torsos away
_NAME_BONUS, _FEATURES_BONUS = 0.6, 1.2  # scores for what speaks for a head
_NECK_FEATURES_COST, _FACE_ROOT_COST = 2.5, 2.5  # costs: another bone is more like a head
_LOW_COST, _ASTRAY_COST, _HIGH_COST = 10, 2, 3  # costs for each torso that it is out of place
_USUAL, _SPREAD, _HIGHEST = 1.32, 0.16, 1.55  # a head joint's height, in torsos
_STUB, _STUB_COST = 0.17, 0.8  # a head's line goes on for more torsos than this
_MOST_HEIGHT_COST, _MOST_NECK_COST = 3.0, 2.5  # no one oddity rules a head out
_UNEVEN_COST, _EVEN, _KINK_DEGREES = 3, 0.3, 12  # a neck's bones may differ by this logarithm, and bend
_SAME_LINK = 0.02  # of its own link; a child so near is on the same joint
_MOST_BONES, _MOST_FEATURE = 0.9, 0.8  # of the rig's bones, and of the head's skin; more is no face
_HEAVY_NECK, _HEAVY_NECK_COST = 1.5, 3.0  # a neck with this many times the head's skin is the head
_HEIR, _HEIR_COST = 0.6, 1.1  # a child with this share of the skin may be the head
_THIN, _FEWEST_POINTS = 0.75, 6  # of the girth above it, for a neck; points to measure that by
_HANGING_COST = 4  # for the share of a skull, over half, that hangs below its joint
_SPINES = {"spine": 0.17, "spine1": 0.46, "spine2": 0.71}  # on the human, of the way from the hips to the neck
_LEAST_TOP, _USUAL_TOP = 0.5, 1.1  # in torsos; the least, and where a missing neck would be
_SPINE_TOP, _SPINE_ASIDE, _SPINE_UNDER = 0.8, 0.15, 0.3  # in torsos: where a spine's bones lie
_NEAR_CARRIER, _NEAR = 0.5, 0.3  # a pelvis is this near the hips; more if the legs hang on it
_LEAST_REACH, _ROOT_UNDER = 0.6, 0.2  # in legs, for a short torso; a bare bone lower is a root
_PELVIS_TOP, _HANDLE_TOP = 0.05, 0.1  # in torsos; a pelvis and what hangs under a handle are lower
_CARRIER_BONUS, _DEPTH_BONUS = 0.4, 0.01  # a pelvis holds the legs; a tie goes to the deeper bone
_FAR_COST, _ABOVE_COST, _HANDLE_COST = 4, 4, 1.2  # it is near the hips, and not above them
_AGAINST_COST, _NO_TOP_COST, _MOST_SPINES = 10, 0.05, 16  # given roles always win; a long spine is thinned, for speed


def rival_head(torso: Torso, hints: Hints, head: int) -> int | None:
    """Another bone that would fit as the head nearly as well."""
    scores = _head_scores(torso, torso.heights(torso.tree.joints).tolist(), hints, {})
    # Where a neck has several bones, taking its last for the head hardly shows.
    scores = {
        b: score
        for b, score in scores.items()
        if b == head or math.dist(*torso.tree.joints[[b, head]]) > _NEAR_HEAD * torso.length
    }
    close = [
        bone for bone, score in scores.items() if bone != head and score > scores.get(head, math.inf) - _CLOSE_CALL
    ]
    return max(close, key=scores.__getitem__, default=None)


def _head_scores(torso: Torso, heights: list[float], hints: Hints, known: Mapping[str, int]) -> dict[int, float]:
    """Tell it from the neck below it, and from the face, hair and end markers above it."""
    tree = torso.tree
    pairs = torso.pairs
    excluded = set[int]().union(*map(torso.shared_ancestors, pairs), *map(tree.lineage, known.values()))
    sideways = (tree.joints - torso.shoulders) @ unit(pairs[-1].across) if pairs else np.zeros(len(heights))
    lopsided = np.abs(tree.totals(sideways)[:-1]) / tree.counts[:-1]
    sideways = np.abs(sideways)
    central = (np.maximum(sideways, lopsided) < _MOST_ASIDE * torso.length).tolist()
    # On a body that is mostly head, the head's joint may lie far under the arms.
    is_last = [
        skinned and not any(tree.carried[c] for c in below)
        for skinned, below in zip(tree.skinned, tree.children, strict=False)
    ]
    tops = np.where(is_last, np.maximum(heights, torso.heights(tree.skin.centres)), heights).tolist()
    candidates = [b for b in torso.outside_limbs if b not in excluded and central[b] and tops[b] > _LOWEST]
    candidates = [bone for bone in candidates if not hints.is_appendage(tree.main_line(bone)[:2])] or candidates
    if "neck" in known:
        candidates = [bone for bone in candidates if known["neck"] in tree.lineage(bone)] or candidates
    if not candidates:
        return {}
    # The head carries most of what is above the shoulders, be that skin or bones.
    bulk = tree.carried if any(tree.carried[bone] for bone in candidates) else tree.counts
    most = max((bulk[bone] for bone in candidates if tops[bone] > _HIGH), default=0.0)
    candidates = [bone for bone in candidates if bulk[bone] >= (_LEAST_BULK * most if bulk is tree.carried else 0)]
    candidates = sorted(candidates, key=lambda bone: -bulk[bone])[:_MOST_TRIED]
    nudges = _TIE_BREAK * sideways / torso.length
    lines = {bone: {*tree.lineage(bone), *tree.subtree(bone)} for bone in candidates}
    return {
        bone: _head_score(torso, bone, heights, hints, is_only_line=line.issuperset(candidates)) - nudges[bone]
        for bone, line in lines.items()
    }


def _head_score(torso: Torso, bone: int, heights: Sequence[float], hints: Hints, is_only_line: bool) -> float:
    tree = torso.tree
    above = [b for b in tree.lineage(bone)[:-1] if heights[b] > ABOVE_HIPS]
    necks = neck_bones(torso, distinct_joints(torso, above, [bone], set()), heights)
    score = _NECK_BONES[min(len(necks), 3)] + _NAME_BONUS * {"head": 1, "other": -1, "appendage": -1}.get(
        hints.kind(bone), 0
    )
    score -= _unevenness(tree.joints[[*necks, bone]]) + _LOW_COST * max(0.0, 1 - heights[bone])
    score -= not tree.children[bone] and _toes_have_tips(torso)  # Then so has the head.
    score += _FEATURES_BONUS * _has_features(tree, bone)
    score -= _NECK_FEATURES_COST * any(_has_features(tree, neck) for neck in necks[1:])
    parent = tree.parents[bone]
    on_parent = parent >= 0 and tree.link_lengths[bone] < SAME_PLACE * torso.length
    if on_parent and tree.skinned[parent] >= tree.skinned[bone]:
        score -= _FACE_ROOT_COST  # the root of a face rig, on the head's own joint
    offset = tree.joints[bone] - torso.shoulders
    score -= _ASTRAY_COST * float(length(reject(offset, torso.axis))) / torso.length
    if tree.carried[bone]:  # A banner or a hump has skin too, but is not where a head is.
        return (
            score
            + _skull_score(torso, bone, necks)
            - _HIGH_COST * max(0.0, heights[bone] - _HIGHEST) * (not is_only_line)
        )
    beyond = tree.reach[bone] / torso.length
    stub = _STUB_COST * (0 < beyond < _STUB)  # What ends so soon is the head's own joint, and not its crown.
    return score - min(_MOST_HEIGHT_COST, ((heights[bone] - _USUAL) / _SPREAD) ** 2 / 2) - stub


def _unevenness(neck: Floats) -> float:
    """A neck of several bones is nearly straight, and divided evenly."""
    if len(neck) < 3:
        return 0.0
    steps = np.diff(neck, axis=0)
    sizes = np.maximum(length(steps), TINY)
    kink = float(degrees_apart(steps[-1], steps[-2]))
    uneven = max(0.0, math.log(sizes.max() / sizes.min()) - _EVEN)
    return min(_MOST_NECK_COST, _UNEVEN_COST * uneven + max(0.0, kink / _KINK_DEGREES - 1))


def _toes_have_tips(torso: Torso) -> bool:
    leg = torso.legs.limbs[0] if torso.legs else None
    return leg is not None and leg.bones[2] in leg.line[:-2]


def _has_features(tree: Tree, bone: int) -> bool:
    """Whether eyes, a jaw, ears or hair branch from a bone, and do not merely reach it through one child."""
    children = tree.children[bone]
    if len(children) == 1 and tree.link_lengths[children[0]] < _SAME_LINK * tree.link_lengths[bone]:
        return _has_features(tree, children[0])
    chief = max((tree.carried[child] for child in children), default=0.0)
    is_fork = len(children) > 1 and tree.counts[bone] < _MOST_BONES * tree.counts[-1]
    return is_fork and chief <= _MOST_FEATURE * tree.carried[bone]


def _skull_score(torso: Torso, bone: int, necks: Sequence[int]) -> float:
    """A head's joint is low in the skull, and the head has more skin than its neck or any one feature."""
    tree, skin = torso.tree, torso.tree.skin
    score = -_HEAVY_NECK_COST * any(skin.shares[neck] > _HEAVY_NECK * tree.carried[bone] for neck in necks)
    for heir in (child for child in tree.children[bone] if tree.carried[child] > _HEIR * tree.carried[bone]):
        # A thin bone is a neck. A wide one is a head whose skin has strayed onto its end marker or its hair.
        own, above = _girth(torso, [bone]), _girth(torso, tree.subtree(heir))
        score -= _HEIR_COST + (not necks) + (0 < own < _THIN * above and len(tree.children[bone]) == 1)
    skull = torso.heights(skin.points[skin.on(tree.subtree(bone))])
    if len(skull):
        score -= _HANGING_COST * max(0.0, float((skull < torso.heights(tree.joints[bone])).mean()) - 0.5)
    return score


def _girth(torso: Torso, bones: Sequence[int]) -> float:
    """How far these bones' skin lies from its own middle, around the body's axis."""
    skin = torso.tree.skin
    points = skin.points[skin.on(bones)]
    if len(points) < _FEWEST_POINTS:
        return 0.0
    return float(length(reject(points - points.mean(axis=0), torso.axis)).mean())


def find_trunk(torso: Torso, hints: Hints, given: Mapping[str, int]) -> dict[str, int]:
    """The trunk's roles that have a bone. Given ones stand, and the rest are found between them."""
    tree = torso.tree
    known = {role: given[role] for role in ("pelvis", *_SPINES, "neck", "head") if given.get(role, -1) >= 0}
    heights = torso.heights(tree.joints).tolist()
    head = known.get("head")
    if head is None:
        scores = _head_scores(torso, heights, hints, known)
        head = max(scores, key=scores.__getitem__, default=None)
    line = torso.shared_ancestors(torso.arms) if head is None else tree.lineage(head)[:-1]
    line = [bone for bone in _with_loose_spine(torso, line, heights) if bone != head]
    pelvis = known["pelvis"] if "pelvis" in known else _find_pelvis(torso, line, heights)
    base = tree.lineage(pelvis) if pelvis is not None else []
    above = [bone for bone in line if bone not in base]
    above = [bone for bone in above if heights[bone] > ABOVE_HIPS or bone in known.values()]
    stations = distinct_joints(torso, above, [] if head is None else [head], set(known.values()))
    necks = neck_bones(torso, stations, heights) if head is not None else []
    necks = [bone for bone in necks if bone not in known.values()]
    neck = known.get("neck", necks[0] if necks else None)
    spines = stations[: stations.index(neck)] if neck in stations else stations
    top = max(heights[neck], _LEAST_TOP) if neck is not None else _USUAL_TOP
    found = {"pelvis": pelvis, **_name_spines(spines, heights, top, known), "neck": neck, "head": head} | known
    return {role: bone for role, bone in found.items() if bone is not None}


def _with_loose_spine(torso: Torso, line: list[int], heights: Sequence[float]) -> list[int]:
    """Where the head hangs on controls or on nothing, the spine is whatever has skin along the torso's axis."""
    tree = torso.tree
    if not tree.has_skin:
        chest = torso.shared_ancestors(torso.arms)
        has_spine = any(heights[bone] < _SPINE_TOP for bone in line if bone not in chest)
        return line if has_spine else list(dict.fromkeys(chest + line))
    if sum(tree.skinned[bone] and heights[bone] < AT_SHOULDERS for bone in line) > 1:
        return line
    aside = length(reject(tree.joints - torso.hips, torso.axis)) / torso.length
    top = max([1.0, *(heights[bone] for bone in line)])
    central = (bone for bone in torso.outside_limbs if tree.skinned[bone] and aside[bone] < _SPINE_ASIDE)
    spine = [bone for bone in central if -_SPINE_UNDER < heights[bone] < top]
    return sorted({*line, *spine}, key=lambda bone: heights[bone]) if set(spine) - set(line) else line


def _find_pelvis(torso: Torso, line: Sequence[int], heights: Sequence[float]) -> int | None:
    tree = torso.tree
    carriers = torso.shared_ancestors(torso.legs)
    reach = max(torso.length, _LEAST_REACH * torso.legs.length if torso.legs else 0)
    distances = {bone: math.dist(tree.points[bone], torso.hips) / reach for bone in (*line, *carriers)}
    near = [bone for bone, far in distances.items() if far < (_NEAR_CARRIER if bone in carriers else _NEAR)]
    near = [bone for bone in near if bone not in carriers[:-1] or tree.skinned[bone] or heights[bone] > -_ROOT_UNDER]
    heirs = dict(pairwise(line))

    def score(bone: int) -> float:
        # A bone whose spine starts by going down is a handle on the whole body.
        handle = heirs.get(bone) in near and heights[heirs[bone]] < min(heights[bone] - SAME_PLACE, _HANDLE_TOP)
        depth = len(tree.lineage(bone))
        hold = _CARRIER_BONUS if bone in carriers else -_ABOVE_COST * max(0.0, heights[bone] - _PELVIS_TOP)
        return -_FAR_COST * distances[bone] + tree.skinned[bone] + hold - _HANDLE_COST * handle + _DEPTH_BONUS * depth

    return max(near, key=score, default=None)


def _name_spines(bones: list[int], heights: Sequence[float], top: float, known: Mapping[str, int]) -> dict[str, int]:
    """The three, or fewer, that lie most as the human's do."""
    count = min(len(bones), len(_SPINES))

    def misfit(roles: Sequence[str], chosen: Sequence[int]) -> float:
        named = dict(zip(roles, chosen, strict=True))
        against = sum(known.get(role, bone) != bone for role, bone in named.items())
        against += sum(bone in chosen and named.get(role) != bone for role, bone in known.items())
        apart = sum((heights[bone] / top - _SPINES[role]) ** 2 for role, bone in named.items())
        # The top bone carries the arms, and two bones are a waist and a chest.
        topless = _NO_TOP_COST * (bones[-1] not in chosen)
        return _AGAINST_COST * against + apart + topless + (count == 2 and "spine1" in roles)

    if not bones:
        return {}
    spaced = bones[:: -(1 + len(bones) // _MOST_SPINES)][::-1]
    ways = [(roles, chosen) for roles in combinations(_SPINES, count) for chosen in combinations(spaced, count)]
    named = dict(zip(*min(ways, key=lambda way: misfit(*way)), strict=True))
    return {role: bone for role, bone in named.items() if bone not in known.values()}
