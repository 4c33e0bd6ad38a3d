"""Find pairs of limbs, and the three joints of each, by proportions that hold in any pose.

A score is a log likelihood: 0 is a perfect fit, and each point less is about a third as likely.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, combinations, pairwise, product

import numpy as np

from rig.arrays import TINY, Floats, degrees_apart
from rig.human import SIDES, arm, leg
from rig.humanoid.given import NO_BONE
from rig.humanoid.hints import Hints
from rig.humanoid.tree import Tree
from rig.humanoid.twins import SAME_JOINT, is_one_of_many, twins_of

_MOST_STATIONS = 14
_NAME_BONUS = 0.6
_CLOSE_JOINTS = 0.7  # in score: another reading of a line that is so near may be the true one
OTHER_JOINT = 0.05  # of a limb's length; a rival's joint further off is another joint
_WIDE_BODY = 0.45  # a limb far from the middle costs this much of one as near to it: stout bodies are common
_ANKLE_BELOW, _ON_FLOOR, _INSTEP, _TOE_COST = 0.38, 0.13, 0.85, 3.0  # in a leg's drop; a cosine; for a toe as the foot
_THIGH_ABOVE, _THIGH_ABOVE_COST = 0.1, 10  # in legs: a line that has come further down is past the hip
_AGAINST_GIVEN = -100.0
_CROWD_COST, _UNLIKE_COST, _UNLIKE_START_COST = 2.5, 3, 0.5  # costs: a skirt's panel, and sides that differ
_CHORD = 1.9  # under 2, so that of straight stretches the shortest goes first
_FAN_AT_ELBOW, _FAN_AT_WRIST = 1.0, 1.5  # for fingers that start at an elbow or a wrist
_THIRD_FINGER, _MOST_IN_FINGER, _PALM_SPREAD = 0.5, 6, 0.55  # of the longest; bones; of the way to the knuckles
_PAST_FAN_COST = 1.0  # for a wrist beyond the bone that fingers start from, on an arm that has bones enough
_FINGER_COST = 3.0  # for a palm as the forearm, or a finger as the hand
_LONGEST_END = 0.7  # of a limb; longer skin at its end is a held thing
_SECOND_FINGER, _SAME_START = 0.55, 0.05  # fingers are alike in length, and start together
_STRAIGHT, _EARLY, _LATE = 1.0001, 0.6, 1.6  # a twist bone is on the line, and near its middle
_IN_LINE_COST = 2.0  # for a knee or elbow that is dead straight, where the reading passes over a joint that is not
_ZIGZAG, _HOCK_COST, _LONG_FOOT_COST = 45, 1.5, 5  # degrees; to pass over a hock; for a foot longer than the thigh
_PAST_SKIN_COST = 1.0  # for an end marker as the hand or foot, on a limb that has bones enough
_PAST_KNEE_COST = 2.5  # for a thigh with such a bend in it
_WITH_END = 1.2  # how much longer a lower bone is with its hand or foot
_DETOUR_COST, _SKIP_COST, _TWISTS_BONUS = 25, 0.25, 1.5  # for the joints that a reading passes over
_BARE_END_COST, _SHORT_END_COST = 0.7, 1.4  # the most for a missing hand or foot: many rigs stop short
_FOOT_BONUS, _FOOT_TURN = 0.8, 1.7  # a foot turns over 32° from the shin: twice that cosine
_BEFORE_HIP, _BEFORE_HIP_COST = 0.18, 6  # in legs; a line that starts further before the hip costs this


@dataclass(frozen=True)
class LimbKind:
    """The proportions of an arm or a leg, as (usual ratio, spread of its logarithm)."""

    roles: tuple[tuple[str, ...], ...]  # for each side, the bones at the three joints
    words: tuple[str, str, str]  # what names call those bones
    whole: str  # and the limb, or either half of it
    root: str  # and its top joint, or the bone that leads there
    lower: tuple[float, float]  # the lower segment over the upper
    extremity: tuple[float, float]  # the hand or foot over both
    offset: tuple[float, float]  # from the body's middle to the first joint, over both


ARM = LimbKind(
    tuple(map(arm, SIDES)), ("upper arm", "forearm", "hand"), "arm", "shoulder", (0.95, 0.27), (0.37, 0.5), (0.34, 0.5)
)
LEG = LimbKind(
    tuple(leg(side)[:3] for side in SIDES),
    ("thigh", "calf", "foot"),
    "leg",
    "hip",
    (1.0, 0.27),
    (0.28, 0.6),
    (0.15, 0.9),
)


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

    @property
    def players(self) -> tuple[int | None, int | None, int | None]:
        """The bones for its three roles. One bone at two joints plays the upper, and one at all three the end."""
        upper, lower, end = self.bones
        return (None, None, end) if upper == end else (upper, None if upper == lower else lower, end)


@dataclass(frozen=True, eq=False)
class Pair:
    limbs: tuple[Limb, Limb]
    score: float
    rival: "Pair | None" = None  # the same lines with other joints, where that fits nearly as well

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
        return replace(self, limbs=self.limbs[::-1], rival=self.rival and self.rival.swapped())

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
    if not any(known):
        twins = [twin for twin in twins if not hints.is_appendage(twin[0])]
    pairs = (_fit_pair(tree, twin, kind, hints, wanted) for twin in twins if all(twin))
    return [pair for pair in pairs if pair]


def _fit_pair(
    tree: Tree, lines: tuple[list[int], list[int]], kind: LimbKind, hints: Hints, wanted: Sequence[Mapping[int, int]]
) -> Pair | None:
    middle = [(p + q) / 2 for p, q in zip(tree.points[lines[0][0]], tree.points[lines[1][0]], strict=True)]
    fits = [_fit_limb(tree, line, kind, hints, bones, middle) for line, bones in zip(lines, wanted, strict=True)]
    pairs = [Pair((a, b), (a.score + b.score) / 2 + _symmetry(a, b)) for a, b in product(*fits)]
    best = max(pairs, key=lambda pair: pair.score, default=None)
    if best is None:
        return None
    close = (pair for pair in pairs if pair.score > best.score - _CLOSE_JOINTS and _differs(tree, pair, best))
    rival = max(close, key=lambda pair: pair.score, default=None)
    return replace(best, score=best.score - _CROWD_COST * is_one_of_many(tree, lines[0]), rival=rival)


def _differs(tree: Tree, pair: Pair, best: Pair) -> bool:
    """Whether both limbs would bend elsewhere. A last joint that moves no skin changes nothing."""
    return all(
        any(
            math.dist(a.joints[joint], b.joints[joint]) > OTHER_JOINT * b.length
            for joint, (ours, theirs) in enumerate(zip(a.bones, b.bones, strict=True))
            if joint < 2 or (ours is not None and theirs is not None and tree.carried[ours] + tree.carried[theirs])
        )
        for a, b in zip(pair.limbs, best.limbs, strict=True)
    )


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
    fan = next((n for n, g in enumerate(groups) if n > 2 and any(_fans_out(tree, b) for b in g)), len(groups))
    for bonus in bonuses[fan + 1 :] if kind is ARM and tree.has_skin else ():
        bonus[2] -= _PAST_FAN_COST
    if kind is ARM and (palm := next((n for n, g in enumerate(groups) if any(_is_palm(tree, b) for b in g)), None)):
        for station, bonus in enumerate(bonuses[palm:]):
            bonus[1] -= _FINGER_COST
            bonus[2] -= _FINGER_COST * (station > 0)
    if tree.skinned[line[-1]] and not _sticks_out(points, tree.tips[line[-1]].tolist()):
        points.append(tree.tips[line[-1]].tolist())
        bonuses.append([_AGAINST_GIVEN * (2 in wanted.values())] * 3)
    fleshed = [station for station, group in enumerate(groups) if any(tree.skinned[bone] for bone in group)]
    for bonus in bonuses[fleshed[-1] + 1 :] if len(fleshed) > (3 if kind is ARM else 2) else ():
        bonus[2] -= _PAST_SKIN_COST
    scored = [
        (score + bonuses[u][0] + bonuses[m][1] + bonuses[e][2], u, m, e)
        for score, u, m, e in _readings(points, kind, middle, open_ended=not tree.carried[line[0]])
        if _bends_skin(tree, leaders[u][0], leaders[m][1], wanted)
    ]
    limbs = []
    for score, u, m, e in sorted(scored, reverse=True)[:3]:
        bones = (leaders[u][0], leaders[m][1], leaders[e][2] if e < len(leaders) else None)
        lengths = (max(math.dist(points[u], points[m]), TINY), max(math.dist(points[m], points[e]), TINY))
        limbs.append(Limb(tuple(line), bones, np.array([points[u], points[m], points[e]]), lengths, score))
    return limbs


def _bends_skin(tree: Tree, upper: int, lower: int, wanted: Mapping[int, int]) -> bool:
    """False for a limb of one bone, whose end marker is no knee."""
    return lower in wanted or bool(tree.carried[lower]) or not tree.skinned[upper] or tree.counts[lower] > 2


def _toes(points: Sequence[Sequence[float]]) -> list[int]:
    """The stations on the floor that a leg's line reaches by sloping away from a joint low enough to be its ankle."""
    way = np.sum(np.subtract(points, points[0]), axis=0)  # A long foot must not tip it over.
    axis = int(np.abs(way).argmax())
    drops = [(point[axis] - points[0][axis]) * math.copysign(1, way[axis]) for point in points]
    floor = max(drops)
    return [
        station
        for station in range(3, len(points))
        if drops[station] > (1 - _ON_FLOOR) * floor
        and drops[station - 1] > (1 - _ANKLE_BELOW) * floor
        and drops[station] - drops[station - 1] < _INSTEP * math.dist(points[station], points[station - 1])
    ]


def _sticks_out(points: Sequence[Sequence[float]], tip: Sequence[float]) -> bool:
    """Whether the skin at the end of a whole limb is too long to be a hand or a foot."""
    return len(points) > 3 and math.dist(points[-1], tip) > _LONGEST_END * math.dist(points[0], points[-1])


def _fans_out(tree: Tree, bone: int) -> bool:
    """Whether chains of about one length leave a bone, as fingers do."""
    spans = [tree.link_lengths[child] + tree.reach[child] for child in tree.children[bone] if tree.children[child]]
    return len(spans) > 1 and sorted(spans)[-2] > _SECOND_FINGER * max(spans)


def _is_palm(tree: Tree, bone: int) -> bool:
    """Whether three fingers start from a bone, and further apart than they would at the end of a forearm."""
    spans = {
        child: tree.link_lengths[child] + tree.reach[child] for child in tree.children[bone] if tree.children[child]
    }
    fingers = [
        child for child, span in spans.items() if span > _THIRD_FINGER * max(spans.values()) and tree.carried[child]
    ]
    if len(fingers) < 3:
        return False
    spread = max(math.dist(tree.points[a], tree.points[b]) for a, b in combinations(fingers, 2))
    alike = all(tree.counts[finger] <= _MOST_IN_FINGER for finger in fingers)
    return alike and spread > _PALM_SPREAD * max(tree.link_lengths[finger] for finger in fingers)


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
    unlikely = word in ("digit", "appendage", "holder", "clavicle", "pelvis") or (word == "other" and joint < 2)
    likely = word == kind.words[joint] or (word == kind.whole and joint < 2)
    return _NAME_BONUS * (likely - unlikely) + _AGAINST_GIVEN * (bone in wanted)


def _is_in_line(before: Sequence[float], point: Sequence[float], after: Sequence[float]) -> bool:
    return math.dist(before, point) + math.dist(point, after) < _STRAIGHT * math.dist(before, after)


def _is_zigzag(points: Sequence[Sequence[float]]) -> bool:
    """Whether three segments bend one way and then the other, as a leg does at its knee and its hock."""
    thigh, shin, cannon = np.diff(points, axis=0)
    bends = min(float(degrees_apart(thigh, shin)), float(degrees_apart(shin, cannon)))
    return bool(bends > _ZIGZAG and np.cross(thigh, shin) @ np.cross(shin, cannon) < 0)


def _is_halfway(before: Sequence[float], point: Sequence[float], after: Sequence[float]) -> bool:
    first, second = math.dist(before, point), math.dist(point, after)
    return _is_in_line(before, point, after) and _EARLY * first < second < _LATE * first


def _readings(
    points: Sequence[Sequence[float]], kind: LimbKind, middle: Sequence[float], open_ended: bool
) -> Iterator[tuple[float, int, int, int]]:
    """A score for each choice of three stations. An open-ended line has no skin to show how far its last bone goes."""
    along = [0.0, *accumulate(math.dist(a, b) for a, b in pairwise(points))]
    last = len(points) - 1
    halves = {step for step in range(1, last) if _is_halfway(*points[step - 1 : step + 2])}
    toes = _toes(points) if kind is LEG else []
    steps = np.diff(points, axis=0)
    bends = (np.flatnonzero(degrees_apart(steps[:-1], steps[1:]) > _ZIGZAG) + 1).tolist()
    in_line = {step for step in range(1, last) if _is_in_line(*points[step - 1 : step + 2])}
    for u, m, e in combinations(range(len(points)), 3):
        upper, lower = math.dist(points[u], points[m]) + TINY, math.dist(points[m], points[e]) + TINY
        both = upper + lower
        whole = e == last and not open_ended  # The lower bone's skin takes in the hand or the foot.
        score = likelihood(lower / upper / (_WITH_END if whole else 1), *kind.lower)
        detour = _DETOUR_COST * ((along[e] - along[u]) / both - 1)
        if kind is LEG and (m, e) == (u + 1, u + 3) and _is_zigzag(points[u : e + 1]):
            detour = min(detour, _HOCK_COST)
        score -= detour + _SKIP_COST * (e - u - 2)
        score -= _IN_LINE_COST * (m in in_line and not in_line.issuperset(range(u + 1, e)))
        score += _TWISTS_BONUS * (e - m == m - u == 2 and {u + 1, m + 1} <= halves and m not in halves)  # twist bones
        offset = math.dist(points[u], middle) / both
        score += likelihood(offset, *kind.offset) * (_WIDE_BODY if offset > kind.offset[0] else 1)
        extremity = likelihood((along[last] - along[e]) / both, *kind.extremity)
        short = along[last] - along[e] < kind.extremity[0] * both
        score += max(extremity, -_BARE_END_COST if open_ended else -_SHORT_END_COST) if short else extremity
        if kind is LEG:  # Little comes before a hip, and a foot turns away from the shin.
            foot = math.dist(points[e], points[last])
            turns = math.dist(points[m], points[last]) ** 2 < lower**2 + foot**2 + _FOOT_TURN * lower * foot
            score += _FOOT_BONUS * (turns and e < last)
            score -= _BEFORE_HIP_COST * max(0.0, math.dist(points[0], points[u]) / both - _BEFORE_HIP)
            score -= _TOE_COST * (e in toes) + _IN_LINE_COST * (u in in_line)
            score -= _PAST_KNEE_COST * any(u < bend < m for bend in bends)
            outer = [point for point in points[:u] if 2 * math.dist(point, middle) > math.dist(points[u], middle)]
            above = max((math.dist(point, points[e]) for point in outer), default=0.0) - math.dist(points[u], points[e])
            score -= _THIGH_ABOVE_COST * max(0.0, above / both - _THIGH_ABOVE)
            if e < last and e + 1 not in toes:
                score -= _LONG_FOOT_COST * max(0.0, math.dist(points[e], points[e + 1]) / upper - 1)
        yield score, u, m, e
