"""Choose which pair of limbs is the legs and which the arms."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

import numpy as np

from rig.arrays import TINY, UP, Floats, length, reject, unit
from rig.human import SIDES, arm, leg
from rig.humanoid.hints import Hints
from rig.humanoid.limbs import ARM, LEG, Pair, find_pairs, likelihood
from rig.humanoid.refusals import NotHumanoidError, hangs_on_chest, require_anatomy, require_biped, require_two_feet
from rig.humanoid.single_bones import SINGLE_SCORE, single_bone_pairs
from rig.humanoid.torso import Torso
from rig.humanoid.tree import Tree
from rig.humanoid.trunk import find_trunk
from rig.humanoid.twins import twin_lines

Evidence = Literal["told", "names", "shape"]
"""What a reading's limbs rest on: the recipe or the file's own map, the bones' names, or geometry."""

_CLOSE_CALL = 1.0
_WORST_SCORE = -10.0
_MOST_PAIRS = 12
PART_ROLES = {
    "legs": [role for side in SIDES for role in leg(side)[:2]],
    "arms": [role for side in SIDES for role in arm(side)[:2]],
}
"""The roles without which a body lacks a part."""
_LIMB_SKIN, _BARE_COST, _MOST_BARE_COST = 0.03, 1.2, 5.0  # a limb has this share of the skin; less costs, up to a limit
_MOST_TORSOS = 8  # finding a trunk is slow, so only the best torsos get one
_TORSO_IN_LEGS, _TORSO_SPREAD = 0.7, 0.55  # the usual ratio, and the spread of its logarithm
_ARMS_IN_TORSOS, _ARMS_SPREAD = 1.1, 0.45  # likewise
_FLAT, _FOLDED = 60, 110  # degrees of stoop: costs 1, and starts to cost more
# Files seldom hold a body upside down: the cost of that, its cosine, and how well such a body must then fit.
_ON_ITS_HEAD_COST, _ON_ITS_HEAD, _WORST_ON_ITS_HEAD = 2.0, -0.5, -6.5
_DEGREES_A_POINT, _TWIST_COST, _SKEW_COST = 8, 8, 10  # for hips and shoulders that are not square
_UPRIGHT, _MOST_SWEPT_COST, _SWEPT_COST = 30, 1.2, 2  # wings sweep back, on a body that stoops less than this
_MOST_RAISED_COST, _RAISED_COST, _LEVEL = 1.5, 4, 0.1  # and they rise more than level arms do
_HEADLESS_COST, _MOST_TRUNK_COST, _SHORT_TRUNK_COST = 5.0, 4.0, 1.5  # any head is better than none
_HEAD_RISE, _RISE_COST = 0.4, 2.5  # in torsos; a second pair of arms is farther below the head
_ON_AXIS, _MOST_ASIDE_COST, _ASIDE_COST = 0.08, 1.5, 8  # a chest is within so many torsos of the axis
_LEAST_TORSO, _IN_LINE = 0.25, 0.6  # with one pair: a torso's least length in arms, and cosine to the legs
_SHOULDER_LEVEL = 0.78  # of the way from the hips to the head, as on the human
_TRACE = 0.001  # of the skin, so that bones with none are still ranked


@dataclass(frozen=True, eq=False)
class Reading:
    """One way to see a body in a rig. The first limbs of its two pairs are on one side."""

    torso: Torso
    trunk: Mapping[str, int]
    score: float
    rivals: tuple["Reading", ...] = ()  # nearly as good


@dataclass(frozen=True, eq=False)
class Search:
    tree: Tree
    hints: Hints
    given: Mapping[str, int]
    legs: Sequence[Pair]
    arms: Sequence[Pair]


def start_search(tree: Tree, hints: Hints, given: Mapping[str, int], single_bones: bool) -> Search:
    twins = twin_lines(tree)
    found = []
    for kind in (LEG, ARM):
        is_given = any(role in given for roles in kind.roles for role in roles)
        # Where the other limbs are named and jointed, a lone bone with no such name is an ear or a fin.
        is_tried = single_bones and (is_given or not any({*roles} <= given.keys() for roles in PART_ROLES.values()))
        single = single_bone_pairs(tree, kind, hints, given) if is_tried else []
        found.append(
            _ranked(tree, single if single and is_given else single + find_pairs(tree, twins, kind, hints, given))
        )
    return Search(tree, hints, given, *found)


def _ranked(tree: Tree, pairs: Sequence[Pair]) -> list[Pair]:
    """Where no limb has skin, as on a helmet's rig, having none costs nothing."""
    flesh = [_flesh(tree, pair) for pair in pairs]
    pairs = [replace(pair, score=pair.score + own - max(flesh)) for pair, own in zip(pairs, flesh, strict=True)]
    return sorted(pairs, key=lambda pair: -pair.score)[:_MOST_PAIRS]


def _flesh(tree: Tree, pair: Pair) -> float:
    """A limb carries a few hundredths of the skin or more. A control chain carries none."""
    share = min(tree.carried[limb.bones[0]] for limb in pair.limbs)
    return max(-_MOST_BARE_COST, min(0.0, _BARE_COST * math.log(share / _LIMB_SKIN + TINY))) if tree.has_skin else 0.0


def read_whole_body(search: Search, evidence: Evidence) -> Reading:
    """The best reading with legs and arms. The weaker the evidence for its limbs, the more it must look the part."""
    trusted = evidence == "told"
    if not trusted:
        require_two_feet(search.tree, [*search.legs, *search.arms])
    torsos = [
        Torso(search.tree, legs.middles[0], arms.middles[0], legs, arms.turned_like(legs))
        for legs, arms in product(search.legs, search.arms)
        if trusted or _apart(search.tree, legs, arms)
    ]
    if not torsos:
        raise _lacking_limbs(search)
    scored = sorted(((_build_score(torso), torso) for torso in torsos), key=lambda entry: -entry[0])
    readings: list[Reading] = []
    for score, torso in scored[:_MOST_TORSOS]:
        if score < max((reading.score for reading in readings), default=-math.inf) - _CLOSE_CALL:
            break
        trunk = find_trunk(torso, search.hints, search.given)
        readings.append(Reading(torso, trunk, score + _trunk_score(torso, trunk)))
    best, *others = sorted(readings, key=lambda reading: -reading.score)
    singles = sum(pair.limbs[0].players[1] is None for pair in best.torso.pairs)
    worst = _WORST_ON_ITS_HEAD if best.torso.axis @ UP < _ON_ITS_HEAD else _WORST_SCORE + singles * SINGLE_SCORE
    if evidence == "shape" and best.score < worst:
        raise NotHumanoidError("its branches do not lie as legs and arms do", "legs", "arms")
    if trusted:
        require_two_feet(search.tree, best.torso.pairs)
    else:
        require_biped(best.torso, search.legs)
    if evidence == "shape":
        require_anatomy(best.torso, best.trunk)
    return replace(best, rivals=tuple(other for other in others if other.score > best.score - _CLOSE_CALL))


def _lacking_limbs(search: Search) -> NotHumanoidError:
    if not search.legs and not search.arms:
        return NotHumanoidError("it has no pair of matching limbs", "legs", "arms")
    reading = read_one_pair(search)
    lacks = ("legs", "arms") if reading is None else ("arms",) if reading.torso.legs else ("legs",)
    return NotHumanoidError("it does not have both a pair of legs and a pair of arms", *lacks)


def _apart(tree: Tree, legs: Pair, arms: Pair) -> bool:
    return not any(
        a.line[0] in tree.lineage(b.line[0]) or b.line[0] in tree.lineage(a.line[0])
        for a, b in product(legs.limbs, arms.limbs)
    )


def _build_score(torso: Torso) -> float:
    """How well two pairs make a body."""
    legs, arms = torso.legs, torso.arms
    assert legs and arms
    along, across = torso.axis, unit(unit(legs.across) + unit(arms.across))
    score = legs.score + arms.score
    score += likelihood(torso.length / legs.length, _TORSO_IN_LEGS, _TORSO_SPREAD)
    score += likelihood(arms.length / torso.length, _ARMS_IN_TORSOS, _ARMS_SPREAD)
    # Lying flat costs little, so that a quadruped is read as one and refused, and not read by its ears.
    stoop = torso.stoop
    score -= min(stoop, _FLAT) / _FLAT + max(0.0, stoop - _FOLDED) / _DEGREES_A_POINT
    score -= _TWIST_COST * (1 - float(unit(legs.across) @ unit(arms.across))) + _SKEW_COST * abs(float(along @ across))
    score -= _ON_ITS_HEAD_COST * max(0.0, float(unit(legs.middles[2] - torso.shoulders) @ UP))
    # Wings sweep back and up.
    upper_arm = (arms.middles[1] - torso.shoulders) / arms.limbs[0].lengths[0]
    swept = abs(float(upper_arm @ unit(np.cross(along, across)))) * (stoop < _UPRIGHT)
    raised = max(0.0, float(upper_arm @ along) - _LEVEL)
    return score - min(_MOST_SWEPT_COST, _SWEPT_COST * swept) - min(_MOST_RAISED_COST, _RAISED_COST * raised)


def _trunk_score(torso: Torso, trunk: Mapping[str, int]) -> float:
    if "head" not in trunk:
        return -_HEADLESS_COST
    joints = torso.tree.joints
    rise = float(torso.heights(joints[trunk["head"]])) - 1
    score = -_RISE_COST * math.log(max(1.0, rise / _HEAD_RISE))
    score -= _SHORT_TRUNK_COST * (len(trunk) < 3)
    upper = joints[[trunk[role] for role in ("spine2", "neck", "head") if role in trunk]]
    aside = length(reject(upper - torso.shoulders, torso.axis)).min() / torso.length
    return max(-_MOST_TRUNK_COST, score - min(_MOST_ASIDE_COST, _ASIDE_COST * max(0.0, float(aside) - _ON_AXIS)))


def read_one_pair(search: Search) -> Reading | None:
    """A body with arms and no legs, or legs and no arms."""
    tree = search.tree
    readings = []
    for pair in search.arms:
        carriers = Torso(tree, pair.middles[0], pair.middles[0], None, None).shared_ancestors(pair)
        base = search.given.get("pelvis", next((b for b in carriers if tree.skinned[b] or not tree.has_skin), -1))
        if base >= 0 and math.dist(tree.points[base], pair.middles[0]) > _LEAST_TORSO * pair.length:
            readings.append((pair, Torso(tree, tree.joints[base], pair.middles[0], None, pair)))
    for pair in search.legs:
        line = _spine_beside(tree, pair)
        if line and unit(pair.middles[0] - pair.middles[2]) @ unit(tree.joints[line[-1]] - pair.middles[0]) > _IN_LINE:
            hips = pair.middles[0]
            readings.append((pair, Torso(tree, hips, _shoulder_level(tree, hips, line), pair, None)))
    found = []
    for pair, torso in readings:
        trunk = find_trunk(torso, search.hints, search.given)
        square = _SKEW_COST * abs(float(unit(pair.across) @ torso.axis))
        if "head" in trunk and pair.score - square > _WORST_SCORE and not hangs_on_chest(torso):
            found.append(Reading(torso, trunk, pair.score - square + _trunk_score(torso, trunk)))
    return max(found, key=lambda reading: reading.score, default=None)


def _spine_beside(tree: Tree, legs: Pair | None) -> list[int]:
    """The line to the bone whose skin is farthest from the body's base, leaving out the legs."""
    taken = {bone for limb in legs.limbs for bone in tree.subtree(limb.line[0])} if legs else set()
    bones = [bone for bone in tree.order if bone not in taken and (tree.skinned[bone] or not tree.has_skin)]
    if not bones:
        return []
    base = legs.middles[0] if legs else tree.joints[bones[0]]
    top = max(bones, key=lambda bone: math.dist(tree.points[bone], base) * (tree.skin.shares[bone] + _TRACE) ** 0.5)
    return [bone for bone in tree.lineage(top) if bone in bones]


def _shoulder_level(tree: Tree, base: Floats, line: Sequence[int]) -> Floats:
    return np.asarray(base + _SHOULDER_LEVEL * (tree.joints[line[-1]] - base))


def read_trunk_alone(search: Search) -> Reading | None:
    """A body with no limbs."""
    tree = search.tree
    head = search.given.get("head", -1)
    if head < 0:
        head = next((bone for bone in tree.order if search.hints.kind(bone) == "head"), -1)
    line = [b for b in tree.lineage(head) if tree.skinned[b] or not tree.has_skin] or _spine_beside(tree, None)
    if len(line) < 2:
        return None
    given = {"pelvis": line[0], "head": line[-1], **search.given}
    base = tree.joints[line[0]]
    torso = Torso(tree, base, _shoulder_level(tree, base, line), None, None)
    unexplained = search.legs or search.arms  # They may be ears or feelers, or limbs that were not understood.
    return Reading(torso, find_trunk(torso, search.hints, given), _WORST_SCORE if unexplained else 0.0)
