"""The end of an arm: its hand bone if it has one, its fingers, and what it holds."""

import math
from dataclasses import dataclass

import numpy as np

from rig.arrays import TINY, Floats, dot, length, reject, unit
from rig.humanoid.given import NO_BONE
from rig.humanoid.hints import Hints
from rig.humanoid.limbs import Limb
from rig.humanoid.roles import Finger
from rig.humanoid.tree import Tree

_MOST_JOINTS = 4  # three in a finger, and its tip
SMALLEST_HAND = 0.6  # in forearms, for a hand whose own skin shows no size
STICKS_OUT = 1.5
"""A held prop reaches this many times as far from the wrist as the hand does."""
_LEAST_HAND = 0.3  # in forearms; less skin beyond a joint is no hand
_TWIST_BACK, _DIGIT_BACK = 0.6, 0.3  # forearms behind the wrist: twists, and roots of digits
_CHAIN_TIP, _LONE_TIP = 0.02, 0.15  # forearms past the wrist; a lone bone must go further
_THUMB_ASIDE, _THUMB_REACH = 0.12, 0.8  # in forearms; a thumb goes sideways, and is short
_LONGEST_FIST = 4  # in its own radii; a sword is longer
_ALL_RIGID = 0.98  # of the skin; the rest may be slips of the brush
_SECOND_FINGER = 0.5  # of the longest chain; a palm has two alike
_THUMB_ODDNESS = 0.65  # a chain that stands out less is one more finger
_PALM_OF_LONG, _PALM_OF_SHORT = 0.55, 0.3  # of the way to the next joint; nearer is in the palm


@dataclass(frozen=True, eq=False)
class HandBones:
    bone: int | None
    members: frozenset[int]  # every bone beyond the wrist
    props: frozenset[int]
    thumb: tuple[int, ...]
    others: tuple[tuple[int, ...], ...]
    knuckles: Floats  # (others, 3)

    def fingers(self, side: str, tree: Tree, forward: Floats) -> list[Finger]:
        """The thumb first, and then the others by how near they are to it."""
        toward = forward
        if self.thumb and len(self.others) > 1:
            row = self.knuckles - self.knuckles.mean(axis=0)
            toward = row[length(row).argmax()]
            toward = toward * np.sign(toward @ (tree.joints[self.thumb[-1]] - self.knuckles.mean(axis=0)))
        ordered = [Finger(side, self.others[index], False) for index in np.argsort(-self.knuckles @ toward)]
        return [Finger(side, self.thumb, True)] * bool(self.thumb) + ordered


def read_hand(tree: Tree, limb: Limb, hints: Hints, given: int | None) -> HandBones:
    """`given` is the bone that is known to be the hand, or NO_BONE."""
    bone = limb.bones[2] if given in (None, NO_BONE) else given
    wrist = limb.joints[2] if bone is None else tree.joints[bone]
    along = unit(wrist - limb.joints[1])
    strays = _chains_beside(tree, limb, bone)
    if bone is not None and given in (None, NO_BONE):
        fans_out = sum(bool(tree.children[child]) for child in tree.children[bone]) > 1
        if given == NO_BONE or (len(strays) > 1 and not fans_out):
            strays.append(bone)  # The fingers hang on the forearm, and the first of them starts at the wrist.
            bone, wrist = None, wrist + along * ((tree.joints[strays] - wrist) @ along).min()
        elif is_end_marker(tree, limb):
            bone = None
    tops = [*([] if bone is None else tree.children[bone]), *strays]
    members = {member for top in tops for member in tree.subtree(top)}
    holders = [member for member in members if _is_holder(tree, hints, member, bone)]
    props = {member for holder in holders for member in tree.subtree(holder)}
    tops = [top for top in tops if top not in props]
    if bone is not None and len(tops) == 1 and _is_hand_itself(tree, hints, bone, tops[0], props):
        tops = [child for child in tree.children[tops[0]] if child not in props]
    loose = [top for top in tops if hints.kind(top) not in ("digit", "hand") and not props & {*tree.subtree(top)}]
    props |= {member for top in _props(tree, limb, bone, tops) if top in loose for member in tree.subtree(top)}
    chains = _finger_chains(tree, [top for top in tops if top not in props])
    chains = [tuple(link for link in chain if link not in props) for chain in chains if chain[0] not in props]
    thumb = _thumb(tree, chains, wrist, along)
    others = tuple(_without_metacarpal(tree, chain, wrist)[:_MOST_JOINTS] for chain in chains if chain != thumb)
    knuckles = tree.joints[[chain[0] for chain in others]]
    return HandBones(bone, frozenset(members), frozenset(props), thumb[:_MOST_JOINTS], others, knuckles)


def _is_holder(tree: Tree, hints: Hints, bone: int, hand: int | None) -> bool:
    """A bone for things to be held by, however small they are."""
    if hints.kind(bone) == "holder":
        return is_rigid_piece(tree, bone) or not tree.carried[bone]
    has_flesh = hand is not None and tree.skinned[hand] and hints.kind(bone) not in ("digit", "hand")
    return has_flesh and tree.only_holds(bone)


def _is_hand_itself(tree: Tree, hints: Hints, wrist: int, bone: int, props: set[int]) -> bool:
    """Whether the wrist is a short bone of its own, and this one child has the whole fist."""
    is_last = not any(tree.skinned[below] and below not in props for below in tree.subtree(bone)[1:])
    points = tree.skin.points[tree.skin.on([bone])] - tree.joints[bone]
    if not (is_last and len(points)) or hints.kind(bone) == "digit":
        return False
    along = unit(tree.links[bone])
    is_lump = (
        length(reject(points, along)).max()
        < (points @ along).max()
        < _LONGEST_FIST * length(reject(points, along)).max()
    )
    return hints.kind(bone) == "hand" or bool(is_lump and tree.skin.shares[bone] > tree.skin.shares[wrist])


def is_end_marker(tree: Tree, limb: Limb) -> bool:
    """Whether the limb's last joint only marks where the skin of the bone before it ends."""
    _, lower, end = limb.bones
    if end is None or tree.carried[end] or tree.children[end] or not tree.skinned[lower]:
        return False
    points = tree.skin.points[tree.skin.on([lower])]
    beyond = (points - limb.joints[2]) @ unit(limb.joints[2] - limb.joints[1])
    return bool(beyond.max(initial=0.0) < _LEAST_HAND * limb.lengths[1])


def _chains_beside(tree: Tree, limb: Limb, end: int | None) -> list[int]:
    """Chains that hang on the forearm, yet start at the wrist and go on beyond it."""
    forearm = limb.line[limb.line.index(limb.bones[1]) : limb.line.index(end) if end in limb.line else None]
    branches = (child for bone in forearm for child in tree.children[bone] if child not in (*limb.line, end))
    return [branch for branch in branches if _is_of_the_hand(tree, limb, branch)]


def _is_of_the_hand(tree: Tree, limb: Limb, branch: int) -> bool:
    elbow, wrist = limb.joints[1:]
    size, along = limb.lengths[1], unit(wrist - elbow)
    start, tip = (tree.joints[branch] - wrist) / size, (tree.tips[tree.main_line(branch)[-1]] - wrist) / size
    if length(start) > 1 or start @ along < -_TWIST_BACK:
        return False
    beyond, aside = tip @ along, length(reject(tip, along))
    jointed = bool(tree.children[branch])
    finger = beyond > (_CHAIN_TIP if jointed and start @ along > -_DIGIT_BACK else _LONE_TIP)
    thumb = jointed and beyond > -_DIGIT_BACK and aside > _THUMB_ASIDE and tree.reach[branch] < _THUMB_REACH * size
    return bool(finger or thumb or (aside > 1 and is_rigid_piece(tree, branch)))


def _props(tree: Tree, limb: Limb, hand: int | None, tops: list[int]) -> list[int]:
    """Branches whose skin is one rigid piece that sticks far out of the hand."""
    skin = tree.skin
    rigid = [top for top in tops if is_rigid_piece(tree, top)]
    if not rigid:
        return []
    distances = length(skin.points - limb.joints[2])
    reaches = {top: float(distances[skin.on(tree.subtree(top))].max(initial=0.0)) for top in tops}
    palm = float(distances[skin.on([hand])].max(initial=0.0)) if hand is not None else 0.0

    def hand_size(prop: int) -> float:
        others = sorted(reach for top, reach in reaches.items() if top != prop and reach)
        return max(palm, others[len(others) // 2] if others else 0.0, SMALLEST_HAND * limb.lengths[1])

    return [top for top in rigid if reaches[top] > STICKS_OUT * hand_size(top)]


def is_rigid_piece(tree: Tree, top: int) -> bool:
    """Whether a branch's skin blends with no other bone's."""
    bones = tree.subtree(top)
    return tree.carried[top] > 0 and tree.skin.rigid_shares[bones].sum() > _ALL_RIGID * tree.skin.shares[bones].sum()


def _finger_chains(tree: Tree, tops: list[int]) -> list[tuple[int, ...]]:
    chains: list[tuple[int, ...]] = []
    waiting = list(tops)
    for top in waiting:
        line = tree.main_line(top)
        palm = next((bone for bone in line[:2] if sum(tree.counts[c] > 1 for c in tree.children[bone]) > 1), None)
        if palm is not None and _is_palm(tree, palm):
            waiting.extend(tree.children[palm])
        else:
            chains.append(tuple(line))
    # Sockets and corrective bones are single, or move no skin, among fingers that are neither.
    jointed = [chain for chain in chains if len(chain) > 1]
    if len(jointed) > 1:
        chains = jointed
    fleshed = [chain for chain in chains if tree.carried[chain[0]]]
    if len(fleshed) > 1 or len(chains) < 3 or len(chains) > 5:
        fewest = 3 if fleshed and any(len(chain) > 2 for chain in chains) else 2
        chains = [chain for chain in chains if chain in fleshed or (len(chain) >= fewest and len(fleshed) < 5)]
    return chains


def _is_palm(tree: Tree, bone: int) -> bool:
    spans = sorted(tree.link_lengths[child] + tree.reach[child] for child in tree.children[bone])
    return spans[-2] > _SECOND_FINGER * spans[-1]


def _thumb(tree: Tree, chains: list[tuple[int, ...]], wrist: Floats, forearm: Floats) -> tuple[int, ...]:
    """The chain that starts nearest to the wrist, and points most away from the rest."""
    if len(chains) < 2:
        return ()
    knuckles = tree.joints[[_without_metacarpal(tree, chain, wrist)[0] for chain in chains]] - wrist
    ends = np.array([tree.joints[chain[-1]] if len(chain) > 2 else tree.tips[chain[-1]] for chain in chains]) - wrist
    lines = unit(knuckles + ends)
    others = unit(lines.sum(axis=0) - lines + forearm)
    short = 1 - dot(knuckles, others) / max(float(length(knuckles).max()), TINY)
    oddness = short + length(reject(lines, others))
    best = int(oddness.argmax())
    return chains[best] if oddness[best] > _THUMB_ODDNESS or len(chains) == 5 else ()


def _without_metacarpal(tree: Tree, chain: tuple[int, ...], wrist: Floats) -> tuple[int, ...]:
    if len(chain) < 2:
        return chain
    first, second = (math.dist(tree.points[bone], wrist) for bone in chain[:2])
    return chain[1:] if first < (_PALM_OF_LONG if len(chain) > 3 else _PALM_OF_SHORT) * second else chain
