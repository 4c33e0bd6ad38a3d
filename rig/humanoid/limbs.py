"""Find pairs of limbs, and the three joints of each, by proportions that hold in any pose.

A score is a log likelihood: 0 is a perfect fit, and each point less is about a third as likely.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, combinations, pairwise, product

import numpy as np

from rig.arrays import TINY, Floats
from rig.human import SIDES, arm, leg
from rig.humanoid.given import NO_BONE
from rig.humanoid.hints import Hints
from rig.humanoid.tree import Tree
from rig.humanoid.twins import SAME_JOINT, is_one_of_many, twins_of

_MOST_STATIONS = 14
_NAME_BONUS = 0.6
_AGAINST_GIVEN = -100.0
_CROWD_COST, _UNLIKE_COST, _UNLIKE_START_COST = 2.5, 3, 0.5  # costs: a skirt's panel, and sides that differ
_CHORD = 1.9  # under 2, so that of straight stretches the shortest goes first
_FAN_AT_ELBOW, _FAN_AT_WRIST = 1.0, 1.5  # for fingers that start at an elbow or a wrist
_LONGEST_END = 0.7  # of a limb; longer skin at its end is a held thing
_SECOND_FINGER, _SAME_START = 0.55, 0.05  # fingers are alike in length, and start together
_STRAIGHT, _EARLY, _LATE = 1.0001, 0.6, 1.6  # a twist bone is on the line, and near its middle
_WITH_END = 1.2  # how much longer a lower bone is with its hand or foot
_DETOUR_COST, _SKIP_COST, _TWISTS_BONUS = 25, 0.25, 1.5  # for the joints that a reading passes over
_BARE_END_COST, _SHORT_END_COST = 0.7, 1.4  # the most for a missing hand or foot: many rigs stop short
_FOOT_BONUS, _FOOT_TURN = 0.8, 1.7  # a foot turns over 32° from the shin: twice that cosine
_BEFORE_HIP, _BEFORE_HIP_COST = 0.18, 6  # in legs; a line that starts further before the hip costs this


@dataclass(frozen=True)
class LimbKind:
    """The proportions of an arm or a leg, as (usual ratio, spread of its logarithm)."""

    roles: tuple[tuple[str, ...], ...]  # for each side, the bones at the three joints
    words: tuple[str, str, str]
    lower: tuple[float, float]  # the lower segment over the upper
    extremity: tuple[float, float]  # the hand or foot over both
    offset: tuple[float, float]  # from the body's middle to the first joint, over both


ARM = LimbKind(tuple(map(arm, SIDES)), ("shoulder", "elbow", "wrist"), (0.95, 0.27), (0.37, 0.5), (0.34, 0.5))
LEG = LimbKind(tuple(leg(side)[:3] for side in SIDES), ("hip", "knee", "ankle"), (1.0, 0.27), (0.28, 0.6), (0.15, 0.9))


@dataclass(frozen=True, eq=False)
class Limb:
    line: tuple[int, ...]  # every bone from where it leaves the trunk to a leaf
    bones: tuple[int, int, int | None]  # at the three joints; the skin alone may show where the last one is
    joints: Floats  # (3, 3)
    lengths: tuple[float, float]
    score: float

    @property
    def length(self) -> float:
        return sum(self.lengths)


@dataclass(frozen=True, eq=False)
class Pair:
    limbs: tuple[Limb, Limb]
    score: float

    @property
    def length(self) -> float:
        return (self.limbs[0].length + self.limbs[1].length) / 2

    @property
    def middles(self) -> Floats:
        """Halfway between the two sides, at each of the three joints."""
        return (self.limbs[0].joints + self.limbs[1].joints) / 2

    @property
    def across(self) -> Floats:
        """From the first limb's top joint to the second's."""
        return np.asarray(self.limbs[1].joints[0] - self.limbs[0].joints[0])

    def swapped(self) -> "Pair":
        return replace(self, limbs=self.limbs[::-1])

    def turned_like(self, other: "Pair") -> "Pair":
        return self if self.across @ other.across >= 0 else self.swapped()


def likelihood(value: float, usual: float, spread: float) -> float:
    """Falls with the square of the surprise at first and then evenly, so that one odd proportion is not fatal."""
    surprise = abs(math.log(max(value, 1e-3) / usual)) / spread
    return -(surprise**2) / 2 if surprise < 2 else 2 - 2 * surprise


def _given_joints(tree: Tree, kind: LimbKind, given: Mapping[str, int]) -> list[dict[int, int]]:
    """For each side, the given bones in order, and the joint of each. A clavicle is at joint -1, and a toe at 3."""
    sides = []
    for side, roles in zip(SIDES, kind.roles, strict=True):
        joints = {given[role]: joint for joint, role in enumerate(roles) if given.get(role, NO_BONE) != NO_BONE}
        if kind is LEG and not joints and (toe := given.get(f"{side}_toe0", NO_BONE)) != NO_BONE:
            joints = {toe: 3}
        if kind is ARM and (clavicle := given.get(f"{side}_clavicle", NO_BONE)) != NO_BONE:
            carries = clavicle in tree.lineage(next(iter(joints))) if joints else len(tree.main_line(clavicle)) > 2
            joints = {clavicle: -1} | joints if carries else joints
        sides.append(joints)
    return sides


def find_pairs(
    tree: Tree, twins: Sequence[tuple[list[int], list[int]]], kind: LimbKind, hints: Hints, given: Mapping[str, int]
) -> list[Pair]:
    """The twins that could be a pair of this kind. With given bones, those through them, the left limb first."""
    wanted = _given_joints(tree, kind, given)
    known = [tree.line_through(list(joints)) if joints else [] for joints in wanted]
    if all(known):
        shared = len(set(known[0]) & set(known[1]))
        starts = [min([shared, *map(line.index, bones)]) for line, bones in zip(known, wanted, strict=True)]
        twins = [(known[0][starts[0] :], known[1][starts[1] :])]
    elif any(known):
        twins = twins_of(tree, known[0] or known[1], {*wanted[0], *wanted[1]})
        twins = [twin if known[0] else twin[::-1] for twin in twins]
    pairs = (_fit_pair(tree, twin, kind, hints, wanted) for twin in twins if all(twin))
    return [pair for pair in pairs if pair]


def _fit_pair(
    tree: Tree, lines: tuple[list[int], list[int]], kind: LimbKind, hints: Hints, wanted: Sequence[Mapping[int, int]]
) -> Pair | None:
    middle = [(p + q) / 2 for p, q in zip(tree.points[lines[0][0]], tree.points[lines[1][0]], strict=True)]
    fits = [_fit_limb(tree, line, kind, hints, bones, middle) for line, bones in zip(lines, wanted, strict=True)]
    pairs = [Pair((a, b), (a.score + b.score) / 2 + _symmetry(a, b)) for a, b in product(*fits)]
    best = max(pairs, key=lambda pair: pair.score, default=None)
    return best and replace(best, score=best.score - _CROWD_COST * is_one_of_many(tree, lines[0]))


def _symmetry(a: Limb, b: Limb) -> float:
    unlike = sum(abs(math.log(p / q)) for p, q in zip(a.lengths, b.lengths, strict=True))
    return -_UNLIKE_COST * unlike - _UNLIKE_START_COST * (a.line.index(a.bones[0]) != b.line.index(b.bones[0]))


def _stations(tree: Tree, line: Sequence[int], wanted: Mapping[int, int]) -> list[list[int]]:
    """The line's bones, grouped where several share one joint."""
    near = SAME_JOINT * math.dist(tree.points[line[0]], tree.points[line[-1]])
    groups = [[line[0]]]
    for bone in line[1:]:
        clash = bone in wanted and any(other in wanted for other in groups[-1])
        if math.dist(tree.points[bone], tree.points[groups[-1][0]]) <= near and not clash:
            groups[-1].append(bone)
        else:
            groups.append([bone])
    while len(groups) > _MOST_STATIONS:  # A rope of short bones keeps its sharpest bends.
        points = [tree.points[group[0]] for group in groups]
        detours = [
            math.inf if wanted.keys() & group else 2 * (math.dist(a, b) + math.dist(b, c)) - _CHORD * math.dist(a, c)
            for a, b, c, group in zip(points, points[1:], points[2:], groups[1:], strict=False)
        ]
        del groups[1 + detours.index(min(detours))]
    return groups


def _leaders(tree: Tree, group: Sequence[int], wanted: Mapping[int, int]) -> tuple[int, int, int]:
    """Which of the bones at one joint would play each of a limb's three: the given one, else the first with skin.

    Failing both, the last has the others' turns in it, but those after a hand are its fingers.
    """
    first = max(group, key=lambda bone: (bone in wanted, tree.skinned[bone]))
    last = first if first in wanted or tree.skinned[first] else group[-1]
    return last, last, first


def _fit_limb(
    tree: Tree, line: list[int], kind: LimbKind, hints: Hints, wanted: Mapping[int, int], middle: Sequence[float]
) -> list[Limb]:
    """The few best ways to read a line as this kind of limb."""
    groups = _stations(tree, line, wanted)
    leaders = [_leaders(tree, group, wanted) for group in groups]
    points = [tree.points[group[0]] for group in groups]
    bonuses = [[_bonus(bone, joint, kind, hints, wanted) for joint, bone in enumerate(bones)] for bones in leaders]
    for bonus, group in zip(bonuses, groups, strict=True):
        if kind is ARM:  # Fingers fan out from a hand, or from a forearm that has none.
            fans = any(_fans_out(tree, bone) for bone in group)
            bonus[1] += _FAN_AT_ELBOW * fans
            bonus[2] += _FAN_AT_WRIST * (fans or _starts_with_others(tree, group[0]))
    if tree.skinned[line[-1]] and not _sticks_out(points, tree.tips[line[-1]].tolist()):
        points.append(tree.tips[line[-1]].tolist())
        bonuses.append([_AGAINST_GIVEN * (2 in wanted.values())] * 3)
    scored = [
        (score + bonuses[u][0] + bonuses[m][1] + bonuses[e][2], u, m, e)
        for score, u, m, e in _readings(points, kind, middle, open_ended=not tree.carried[line[0]])
    ]
    limbs = []
    for score, u, m, e in sorted(scored, reverse=True)[:3]:
        bones = (leaders[u][0], leaders[m][1], leaders[e][2] if e < len(leaders) else None)
        lengths = (max(math.dist(points[u], points[m]), TINY), max(math.dist(points[m], points[e]), TINY))
        limbs.append(Limb(tuple(line), bones, np.array([points[u], points[m], points[e]]), lengths, score))
    return limbs


def _sticks_out(points: Sequence[Sequence[float]], tip: Sequence[float]) -> bool:
    """Whether the skin at the end of a whole limb is too long to be a hand or a foot."""
    return len(points) > 3 and math.dist(points[-1], tip) > _LONGEST_END * math.dist(points[0], points[-1])


def _fans_out(tree: Tree, bone: int) -> bool:
    """Whether chains of about one length leave a bone, as fingers do."""
    spans = [tree.link_lengths[child] + tree.reach[child] for child in tree.children[bone] if tree.children[child]]
    return len(spans) > 1 and sorted(spans)[-2] > _SECOND_FINGER * max(spans)


def _starts_with_others(tree: Tree, bone: int) -> bool:
    """Whether two more chains start at this bone's joint."""
    near = _SAME_START * tree.link_lengths[bone]
    chains = [other for other in tree.children[tree.parents[bone]] if tree.children[other]]
    return sum(math.dist(tree.points[bone], tree.points[other]) < near for other in chains) > 2


def _bonus(bone: int, joint: int, kind: LimbKind, hints: Hints, wanted: Mapping[int, int]) -> float:
    """What speaks for a bone at one of the three joints, apart from where it is."""
    if joint in wanted.values():
        return 0.0 if wanted.get(bone) == joint else _AGAINST_GIVEN
    word = hints.kind(bone)
    unlikely = word == "digit" or (word == "other" and joint < 2)  # The last joint may be an end marker or an IK bone.
    return _NAME_BONUS * ((word == kind.words[joint]) - unlikely) + _AGAINST_GIVEN * (bone in wanted)


def _is_halfway(before: Sequence[float], point: Sequence[float], after: Sequence[float]) -> bool:
    first, second = math.dist(before, point), math.dist(point, after)
    return first + second < _STRAIGHT * math.dist(before, after) and _EARLY * first < second < _LATE * first


def _readings(
    points: Sequence[Sequence[float]], kind: LimbKind, middle: Sequence[float], open_ended: bool
) -> Iterator[tuple[float, int, int, int]]:
    """A score for each choice of three stations. An open-ended line has no skin to show how far its last bone goes."""
    along = [0.0, *accumulate(math.dist(a, b) for a, b in pairwise(points))]
    last = len(points) - 1
    halves = {step for step in range(1, last) if _is_halfway(*points[step - 1 : step + 2])}
    for u, m, e in combinations(range(len(points)), 3):
        upper, lower = math.dist(points[u], points[m]) + TINY, math.dist(points[m], points[e]) + TINY
        both = upper + lower
        whole = e == last and not open_ended  # The lower bone's skin takes in the hand or the foot.
        score = likelihood(lower / upper / (_WITH_END if whole else 1), *kind.lower)
        score -= _DETOUR_COST * ((along[e] - along[u]) / both - 1) + _SKIP_COST * (e - u - 2)
        score += _TWISTS_BONUS * (e - m == m - u == 2 and {u + 1, m + 1} <= halves and m not in halves)  # twist bones
        score += likelihood(math.dist(points[u], middle) / both, *kind.offset)
        extremity = likelihood((along[last] - along[e]) / both, *kind.extremity)
        short = along[last] - along[e] < kind.extremity[0] * both
        score += max(extremity, -_BARE_END_COST if open_ended else -_SHORT_END_COST) if short else extremity
        if kind is LEG:  # Little comes before a hip, and a foot turns away from the shin.
            foot = math.dist(points[e], points[last])
            turns = math.dist(points[m], points[last]) ** 2 < lower**2 + foot**2 + _FOOT_TURN * lower * foot
            score += _FOOT_BONUS * (turns and e < last)
            score -= _BEFORE_HIP_COST * max(0.0, math.dist(points[0], points[u]) / both - _BEFORE_HIP)
        yield score, u, m, e
