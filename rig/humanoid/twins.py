"""Find the branches of a rig that come as a left and a right."""

import math
from collections.abc import Sequence
from itertools import combinations, pairwise

from rig.humanoid.tree import Tree

_SHORTEST_LIMB = 0.18  # of the longest
SAME_JOINT = 0.025  # of the limb's length
_PAIRS_ON_A_BONE = 6
_UNLIKE, _CLOSE_CALL, _UNLIKE_GIVEN = 3, 0.5, 4  # likeness; a given limb's twin may be worse
_LONGER, _LEAST_LINK = 1.05, 0.15  # another way's link is longer than the line's, and no stub
_SLACK, _SKIN_SLACK, _TRACE = 0.05, 0.01, 0.001  # added to lengths and skin, so that tiny ones are alike
_CONTENTS_COST, _CONTENTS_EASE = 0.4, 0.3  # small, as a hook for a hand leaves an arm an arm
_SAME_REACH, _BESIDE, _MANY = 0.2, 0.7, 4  # of the reach: so many alike, side by side, are no limbs


def twin_lines(tree: Tree) -> list[tuple[list[int], list[int]]]:
    """Branches of one bone that are alike enough to be a left and a right limb."""
    forks = [sorted(found, key=lambda b: -tree.reach[b]) for found in tree.children if len(found) > 1]
    shortest = _SHORTEST_LIMB * max((tree.reach[found[1]] for found in forks), default=0.0)
    twins = []
    for found in forks:
        lines = [tree.main_line(bone) for bone in found if tree.reach[bone] > shortest and tree.children[bone]]
        alike = [(_likeness(tree, a, b), a, b) for a, b in combinations(lines, 2)]
        taken: set[int] = set()
        pairs = []
        for likeness, a, b in sorted(alike, key=lambda entry: -entry[0]):
            if likeness > -_UNLIKE and not {a[0], b[0]} & taken:
                taken |= {a[0], b[0]}
                pairs.append((a, b))
        twins += sorted(pairs, key=lambda pair: -_prominence(tree, pair[0]))[:_PAIRS_ON_A_BONE]
    return twins + [pair for a, b in twins for pair in zip(_other_ways(tree, a), _other_ways(tree, b), strict=False)]


def _other_ways(tree: Tree, line: list[int]) -> list[list[int]]:
    """A sleeve may be longer than the hand, and lead the line astray. It starts sooner, though."""
    ways = []
    for step, (bone, heir) in enumerate(pairwise(line), 1):
        farthest = max(tree.children[bone], key=lambda child: tree.link_lengths[child])
        if tree.link_lengths[farthest] > max(_LONGER * tree.link_lengths[heir], _LEAST_LINK * tree.reach[line[0]]):
            ways.append(line[:step] + tree.main_line(farthest))
    return ways


def _likeness(tree: Tree, a: Sequence[int], b: Sequence[int]) -> float:
    apart = math.dist(tree.points[a[len(a) // 2]], tree.points[b[len(b) // 2]])
    if apart < SAME_JOINT * tree.reach[a[0]]:  # a control chain and the chain that it drives
        return -math.inf
    slack = _SLACK * tree.reach[a[0]]
    links = [(tree.link_lengths[p] + slack, tree.link_lengths[q] + slack) for p, q in zip(a[:3], b[:3], strict=False)]
    sizes = [(tree.reach[a[0]], tree.reach[b[0]]), *links]
    skins = tree.carried[a[0]] + _SKIN_SLACK, tree.carried[b[0]] + _SKIN_SLACK
    bulk = [(tree.counts[a[0]], tree.counts[b[0]]), skins]
    shape, contents = (sum(abs(math.log(p / q)) for p, q in group) for group in (sizes, bulk))
    return -shape - _CONTENTS_COST * contents / (1 + _CONTENTS_EASE * contents)


def _prominence(tree: Tree, line: Sequence[int]) -> float:
    """Limbs have a few long bones, where hair and cloth have many short ones."""
    return max(tree.link_lengths[bone] for bone in line[1:]) * math.sqrt(tree.carried[line[0]] + _TRACE)


def twins_of(tree: Tree, line: list[int], kept: set[int]) -> list[tuple[list[int], list[int]]]:
    """Each place where a given line could leave the trunk, with the branch most like it there."""
    twins = []
    for start, bone in enumerate(line[:-1]):
        others = [tree.main_line(b) for b in tree.children[tree.parents[bone]] if b != bone and tree.reach[b] > 0]
        if others and tree.reach[bone] > 0 and kept <= set(line[start:]):
            likeness, twin = max((_likeness(tree, line[start:], other), other) for other in others)
            twins.append((likeness, line[start:], twin))
    best = max((likeness for likeness, _, _ in twins), default=0.0)
    return [(own, twin) for likeness, own, twin in twins if likeness >= max(best - _CLOSE_CALL, -_UNLIKE_GIVEN)]


def is_one_of_many(tree: Tree, line: Sequence[int]) -> bool:
    """Limbs come in twos. A skirt's panels, strands of hair and fingers run side by side in greater numbers."""
    top, reach = line[0], tree.reach[line[0]]
    ends: list[list[float]] = []
    for bone in tree.children[tree.parents[top]]:
        if tree.counts[bone] == len(line) and abs(tree.reach[bone] - reach) < _SAME_REACH * reach:
            end = tree.points[tree.main_line(bone)[-1]]
            beside = math.dist(tree.points[bone], tree.points[top]) < _BESIDE * reach
            if beside and all(math.dist(end, other) > SAME_JOINT * reach for other in ends):
                ends.append(end)
    return len(ends) >= _MANY
