"""The roles that a rig's names give, where they form a consistent anatomy.

One name proves nothing. Names count when they follow one another down a limb as its parts do, and a second limb
of the same size is named alike. What they leave open, such as which of "Leg1" to "Leg3" is the calf, is left out.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from rig.arrays import degrees_apart
from rig.humanoid.hints import Hints
from rig.humanoid.limbs import ARM, LEG, LimbKind
from rig.humanoid.tree import Tree

_SAME_JOINT = 0.04  # of a chain's length
_SAME_LIMB = 0.12  # of its length: a control chain, or a second armature's, lies this near the limb
_UNEVEN = 1.5  # one limb's length over its twin's
_ODDEST = 5.0  # one segment's length over the other's
_KNEE_BEND = 25  # degrees; a twist bone in line bends less
_SHORT_ROOT = 0.45  # of the next segment; a shorter "shoulder" or "hip" belongs to the trunk
_LOOSE_NEAR, _LOOSE_FAR = 0.35, 2.5  # in upper segments: from a knee or elbow to a foot or hand that hangs elsewhere
_ROOTS = 3  # a bone with no skin that is no deeper in the hierarchy may be a control
_MOST_CHAINS = 64  # a centipede's names decide nothing, and would be slow to compare


@dataclass(frozen=True)
class _NamedLimb:
    upper: int | None
    lower: int | None
    end: int | None
    chain: tuple[int, ...]  # all its named bones

    @property
    def bones(self) -> list[int]:
        return [bone for bone in (self.upper, self.lower, self.end) if bone is not None]


def named_roles(tree: Tree, hints: Hints) -> dict[str, int]:
    """Where the names tell no sides, either limb may be called the left."""
    legs, arms = (_named_pair(tree, hints, kind) for kind in (LEG, ARM))
    if {*legs.values()} & {*arms.values()} or not (legs or arms):
        return {}
    return legs | arms | _named_head(tree, hints, [*legs.values(), *arms.values()])


def _named_pair(tree: Tree, hints: Hints, kind: LimbKind) -> dict[str, int]:
    found = [limb for chain in _chains(tree, hints, kind)[:_MOST_CHAINS] if (limb := _read(tree, hints, kind, chain))]
    found.sort(key=lambda limb: _worth(tree, limb), reverse=True)
    limbs: list[_NamedLimb] = []
    for limb in found:
        if not any(_is_same(tree, limb, other) for other in limbs):
            limbs.append(limb)
    # Stray bones named for a limb are no third limb.
    limbs = [limb for limb in limbs if _worth(tree, limb)[:2] >= _worth(tree, limbs[:2][-1])[:2]]
    if len(limbs) != 2 or not _are_twins(tree, *limbs):
        return {}
    limbs.sort(key=lambda limb: hints.side(limb.bones[0]))
    return {
        role: bone
        for roles, limb in zip(kind.roles, limbs, strict=True)
        for role, bone in zip(roles, (limb.upper, limb.lower, limb.end), strict=True)
        if bone is not None
    }


def _chains(tree: Tree, hints: Hints, kind: LimbKind) -> list[list[int]]:
    """The bones named for this kind of limb that hang one under another, each line down to its first hand or foot."""
    words = {*kind.words, kind.whole, kind.root}
    above: dict[int, list[int]] = {-1: []}
    chains: dict[int, list[int]] = {}
    for bone in tree.order:
        chain = above[bone] = above[tree.parents[bone]]
        is_trunk = hints.kind(bone) == kind.root and not hints.side(bone)
        has_ended = bool(chain) and hints.kind(chain[-1]) == kind.words[2]
        takes_over = (
            has_ended and not tree.skinned[chain[-1]] and tree.skinned[bone] and hints.kind(bone) == kind.words[2]
        )
        if takes_over and math.dist(tree.points[bone], tree.points[chain[-1]]) < _SAME_JOINT * _span(tree, chain):
            chains[bone] = above[bone] = [*chains.pop(chain[-1], chain)[:-1], bone]
        elif hints.kind(bone) in words and not is_trunk and not has_ended:
            chains.pop(chain[-1] if chain else -1, None)
            chains[bone] = above[bone] = [*chain, bone]
    return list(chains.values())


def _span(tree: Tree, chain: Sequence[int]) -> float:
    return math.dist(tree.points[chain[0]], tree.points[chain[-1]]) + tree.reach[chain[-1]]


def _read(tree: Tree, hints: Hints, kind: LimbKind, chain: list[int]) -> _NamedLimb | None:
    uppers, lowers, ends, wholes, roots = (
        _one_a_joint(tree, [bone for bone in chain if hints.kind(bone) == word], _span(tree, chain))
        for word in (*kind.words, kind.whole, kind.root)
    )
    upper, lower, end = (bones[0] if bones else None for bones in (uppers, lowers, ends))
    if upper is not None:
        after = [bone for bone in wholes if chain.index(bone) > chain.index(upper)]
        if lower is None:  # "UpLeg" and "Leg"
            lower = after[0] if after else None
        elif after and chain.index(after[0]) < chain.index(lower) and _bends(tree, upper, after[0], lower):
            lower = after[0]  # The "lower leg" of a leg in three parts starts at its hock.
    elif lower is not None:
        before = [[b for b in bones if chain.index(b) < chain.index(lower)] for bones in (wholes, roots)]
        choices = before[0] or before[1]
        upper = choices[0] if len(choices) == 1 else None
    elif len(wholes) == 2 and _is_segment(tree, wholes[0], wholes[1], end):
        upper, lower = wholes
    elif len(wholes) == 1 and roots and _is_segment(tree, roots[-1], wholes[0], end):
        upper, lower = (roots[-1], wholes[0]) if end is not None else (None, None)
    elif len(wholes) == 1 and _is_alone(tree, wholes[0], end):
        upper = wholes[0]
    if upper is not None and lower is not None and end is None:
        end = _loose_end(tree, hints, kind, upper, lower)
    if end is not None and _is_one_of_several(tree, hints, end):
        end = None
    limb = _NamedLimb(upper, lower, end, tuple(chain))
    is_lone_end = len(chain) == 1 and end is not None and not tree.skinned[end]
    return limb if limb.bones and not is_lone_end and _is_in_order(tree, limb) else None


def _one_a_joint(tree: Tree, bones: list[int], span: float) -> list[int]:
    kept: list[int] = []
    for bone in bones:
        if not kept or math.dist(tree.points[bone], tree.points[kept[-1]]) > _SAME_JOINT * span:
            kept.append(bone)
        elif not tree.skinned[kept[-1]]:
            kept[-1] = bone
    return kept


def _bends(tree: Tree, before: int, bone: int, after: int) -> bool:
    a, b, c = tree.joints[[before, bone, after]]
    return bool(degrees_apart(b - a, c - b) > _KNEE_BEND)


def _is_segment(tree: Tree, upper: int, lower: int, end: int | None) -> bool:
    """Whether the first of two bones is long enough to be the upper half of the limb, and no collarbone."""
    rest = tree.reach[lower] if end is None else math.dist(tree.points[lower], tree.points[end])
    if tree.skinned[lower] and not tree.skinned[upper]:
        return False
    is_whole = end is None or tree.parents[end] == lower
    return is_whole and math.dist(tree.points[upper], tree.points[lower]) > _SHORT_ROOT * rest


def _is_alone(tree: Tree, bone: int, end: int | None) -> bool:
    """Whether it is a limb's only bone. Any other may be named in words that are not known."""
    return tree.skinned[bone] and all(child == end or not tree.carried[child] for child in tree.children[bone])


def _is_one_of_several(tree: Tree, hints: Hints, end: int) -> bool:
    """Each finger may have a "palm" of its own, and then no bone is the hand."""
    beside = tree.children[tree.parents[end]]
    alike = [b for b in beside if hints.kind(b) == "hand" and hints.side(b) == hints.side(end) and tree.children[b]]
    return tree.parents[end] >= 0 and end in alike and len(alike) > 2


def _loose_end(tree: Tree, hints: Hints, kind: LimbKind, upper: int, lower: int) -> int | None:
    """A foot or hand that hangs on a control, outside its limb."""
    segment = math.dist(tree.points[upper], tree.points[lower])
    inside = tree.subtree(upper)
    ends = (
        bone
        for bone in tree.order
        if hints.kind(bone) == kind.words[2]
        and tree.skinned[bone] == tree.has_skin
        and hints.side(bone) == hints.side(lower) != 0
        if bone not in inside
        and _LOOSE_NEAR * segment < math.dist(tree.points[bone], tree.points[lower]) < _LOOSE_FAR * segment
    )
    return next(ends, None)


def _is_in_order(tree: Tree, limb: _NamedLimb) -> bool:
    if limb.upper is None or limb.lower is None:
        return True
    if limb.chain.index(limb.upper) > limb.chain.index(limb.lower):
        return False
    first = math.dist(tree.points[limb.upper], tree.points[limb.lower])
    second = first if limb.end is None else math.dist(tree.points[limb.lower], tree.points[limb.end])
    return max(first, second) < _ODDEST * min(first, second)


def _worth(tree: Tree, limb: _NamedLimb) -> tuple[bool, int, int, float]:
    """Of chains that name one limb, the true one moves skin, is whole, and carries the most."""
    moves_skin = any(tree.carried[bone] for bone in limb.bones)
    return moves_skin, min(len(limb.chain), 2), len(limb.bones), sum(tree.carried[bone] for bone in limb.bones)


def _is_same(tree: Tree, limb: _NamedLimb, better: _NamedLimb) -> bool:
    near = _SAME_LIMB * _span(tree, better.chain)
    places = [tree.points[bone] for bone in (*better.chain, *better.bones)]
    shares_a_bone = bool({*limb.chain} & {*better.chain, *better.bones})
    lies_on_it = all(min(math.dist(tree.points[bone], place) for place in places) < near for bone in limb.chain)
    return shares_a_bone or lies_on_it


def _are_twins(tree: Tree, first: _NamedLimb, second: _NamedLimb) -> bool:
    short, long = sorted(
        math.dist(tree.points[limb.bones[0]], tree.points[limb.bones[:2][-1]]) for limb in (first, second)
    )
    alike = (first.upper is None, first.lower is None) == (second.upper is None, second.lower is None)
    apart = first.bones[0] not in tree.lineage(second.bones[0]) and second.bones[0] not in tree.lineage(first.bones[0])
    return alike and apart and long <= _UNEVEN * short


def _named_head(tree: Tree, hints: Hints, limbs: list[int]) -> dict[str, int]:
    """Of several, the one that carries the most. A control that hangs on the root is none."""
    taken = {bone for limb in limbs for bone in (*tree.lineage(limb), *tree.subtree(limb))}
    heads = [b for b in tree.order if hints.kind(b) == "head" and b not in taken and not hints.side(b)]
    heads = [bone for bone in heads if tree.carried[bone] or len(tree.lineage(bone)) > _ROOTS]
    if not heads:
        return {}
    return {"head": max(heads, key=lambda bone: (tree.carried[bone], tree.skinned[bone], tree.counts[bone]))}
