"""What is worked out once for a pair of rigs: which bone follows which, and how their rests differ."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from retarget.hierarchy import Hierarchy
from retarget.rigs import RetargetRig, size_ratio
from rig import Pose, aiming_turns
from rig.arrays import UP, Floats, Ints
from rig.human import HUMAN, SIDES, TRUNK, arm, arm_twists, grip, has_human_bones, leg
from rig.humanoid import TAIL_LEG, Finger, bone_key, find_tails
from rig.rotations import between, to_matrix

_UNTURNED: Floats = np.eye(3)


class Link(NamedTuple):
    """A target bone takes a source bone's turn from rest, or a blend of two bones' turns."""

    source: int
    alignment: Floats  # (3, 3): the turn that brings the target's rest to the source's
    toward: int = -1
    share: float = 0.0


@dataclass(frozen=True, eq=False)
class RetargetPlan:
    source: RetargetRig
    target: RetargetRig
    scale: float
    hierarchy: Hierarchy
    links: dict[int, Link]  # by target bone; the others move with their carriers
    sources: Ints  # (target bones,)
    corrections: Floats  # (target bones, 3, 3): a bone's axes are its source's, times this
    neutral: Floats  # (source bones, 3, 3): the source's axes that stand for the target's rest


def plan_retarget(source: RetargetRig, target: RetargetRig, stance: Pose | None = None) -> RetargetPlan:
    """Limbs are aimed like the source's. The trunk, clavicles and feet keep the target's own posture.

    `stance` is a pose of the source whose trunk counts as neutral, in place of its bind pose. Without
    it, a source that only stoops in its clips adds that stoop to the target's.
    """
    links = dict(_trunk_links(source, target))
    for side in SIDES:
        links |= _limb_links(source, target, side)
    if source.humanoid.jaw is not None and target.humanoid.jaw is not None:
        links[target.humanoid.jaw] = Link(source.humanoid.jaw, _UNTURNED)
    links |= _appendage_links(source, target)
    hierarchy = Hierarchy.of(target)
    links.setdefault(hierarchy.hub, Link(source.bearer("pelvis"), _UNTURNED))
    for bone in hierarchy.moving:
        if bone not in links:
            above = links[hierarchy.carriers[bone]]
            namesake = _namesake(source, target, bone, above)
            links[bone] = above if namesake is None else Link(namesake, above.alignment)

    neutral = _neutral_axes(source, stance)
    bones = list(links)
    sources, alignments = np.zeros(len(target.skeleton), dtype=np.intp), np.zeros_like(target.rest.axes)
    sources[bones] = [link.source for link in links.values()]
    alignments[bones] = [link.alignment for link in links.values()]
    corrections = neutral[sources].mT @ alignments @ target.rest.axes
    return RetargetPlan(source, target, size_ratio(source, target), hierarchy, links, sources, corrections, neutral)


def driven_bones(source: RetargetRig, target: RetargetRig) -> list[int]:
    """The bones of a race's tails and the like that this rig's clips have keys for."""
    return list(_appendage_links(source, target))


def _appendage_links(source: RetargetRig, target: RetargetRig) -> dict[int, Link]:
    """A race's extra bones follow their namesakes. A tail on its leg bones follows the source's, part for part."""
    if not has_human_bones(target.skeleton):
        return {}
    theirs = {bone_key(name): bone for bone, name in enumerate(source.skeleton.names)}
    extra = enumerate(target.skeleton.names[len(HUMAN) :], len(HUMAN))
    links = {
        bone: Link(theirs[name], _UNTURNED)
        for bone, name in extra
        if name in theirs and target.humanoid.owners[bone] in TRUNK  # On a limb, a bone needs that limb's aim.
    }
    if target.lies_on_tail and source.lies_on_tail:
        return links | {bone: Link(bone, _UNTURNED) for bone in TAIL_LEG.tolist()}
    if target.lies_on_tail and not source.has_legs:
        for tail in find_tails(source.body, source.humanoid)[:1]:
            middles = (tail.along[1:] + tail.along[:-1]) / (2 * tail.along[-1])
            places = np.interp((np.arange(len(TAIL_LEG)) + 0.5) / len(TAIL_LEG), middles, np.arange(len(middles)))
            for bone, place in zip(TAIL_LEG.tolist(), places.tolist(), strict=True):
                low, share = int(place), place % 1
                links[bone] = Link(tail.bones[low], _UNTURNED, tail.bones[low + 1] if share else -1, share)
    return links


def _trunk_chains(rig: RetargetRig) -> tuple[list[int], list[int]]:
    """The bones from the pelvis to the chest, and from the chest to the head, with any that have no role."""
    skeleton = rig.skeleton

    def filled(bones: list[int]) -> list[int]:
        chain = bones[:1]
        for bone in bones[1:]:
            above = skeleton.ancestors(bone)
            chain += [*(reversed(above[: above.index(chain[-1])]) if chain[-1] in above else ()), bone]
        return chain

    back, neck = ([rig.roles[role] for role in part if role in rig.roles] for part in (TRUNK[:4], TRUNK[4:]))
    back = filled(back) or [rig.bearer("pelvis")]
    return back, filled(back[-1:] + neck)


def _trunk_links(source: RetargetRig, target: RetargetRig) -> Iterator[tuple[int, Link]]:
    """Spines of any two lengths: both ends match, and the bones between share the bend."""
    for theirs, ours in reversed(list(zip(_trunk_chains(source), _trunk_chains(target), strict=True))):
        for bone, place in zip(ours, np.linspace(0, len(theirs) - 1, len(ours)).round(6).tolist(), strict=True):
            low, share = int(place), place % 1
            yield bone, Link(theirs[low], _UNTURNED, theirs[low + 1] if share else -1, share)


def _limb_links(source: RetargetRig, target: RetargetRig, side: str) -> dict[int, Link]:
    shoulder, elbow, wrist = arm(side)
    upper_twist, lower_twist = arm_twists(side)
    hip, knee, ankle, ball = leg(side)
    turns = dict.fromkeys([f"{side}_clavicle", ankle, ball], _UNTURNED)  # aimed, shoulders drag back and toes sink
    turns[hip] = _aim(source, target, [hip, knee, ankle], _UNTURNED)
    turns[knee] = _aim(source, target, [knee, ankle], turns[hip])
    turns[shoulder] = turns[upper_twist] = _aim(source, target, [shoulder, elbow, wrist], _UNTURNED)
    turns[elbow] = turns[lower_twist] = _aim(source, target, [elbow, wrist], turns[shoulder])
    theirs, ours = source.hand(side), target.hand(side)
    turns[wrist] = turns[grip(side)] = theirs.axes @ ours.axes.T if theirs and ours else turns[elbow]

    links = {
        target.roles[role]: Link(source.roles[role], turn)
        for role, turn in turns.items()
        if role in source.roles and role in target.roles
    }
    for their_finger, our_finger in _finger_pairs(source, target, side):
        links |= _finger_links(source, target, their_finger.bones, our_finger.bones, turns[wrist])
    return links


def _aim(source: RetargetRig, target: RetargetRig, chain: Sequence[str], otherwise: Floats) -> Floats:
    """The turn of the target's first bone onto the source's, each pointing at its next joint."""

    def direction(rig: RetargetRig) -> Floats | None:
        joints = [rig.joints[role] for role in chain if role in rig.joints]
        return joints[1] - joints[0] if chain[0] in rig.joints and len(joints) > 1 else None

    theirs, ours = direction(source), direction(target)
    return otherwise if theirs is None or ours is None else aiming_turns(ours, theirs)


def _finger_pairs(source: RetargetRig, target: RetargetRig, side: str) -> Iterator[tuple[Finger, Finger]]:
    """Thumb with thumb. With unlike counts, the first and last fingers match."""
    for is_thumb in (True, False):
        theirs, ours = (
            [finger for finger in rig.humanoid.fingers if (finger.side, finger.is_thumb) == (side, is_thumb)]
            for rig in (source, target)
        )
        if theirs:
            places = np.linspace(0, len(theirs) - 1, len(ours)).round().astype(int)
            yield from zip((theirs[place] for place in places), ours, strict=True)


def _finger_links(
    source: RetargetRig, target: RetargetRig, theirs: Sequence[int], ours: Sequence[int], turn: Floats
) -> dict[int, Link]:
    count = min(len(theirs), len(ours))
    their_bones = np.diff(source.rest.positions[list(theirs[:count])], axis=0)
    our_bones = np.diff(target.rest.positions[list(ours[:count])], axis=0)
    turns = [*(to_matrix(between(our_bones @ turn.T, their_bones)) @ turn)] or [turn]
    return {ours[place]: Link(theirs[place], turns[min(place, len(turns) - 1)]) for place in range(count)}


def _namesake(source: RetargetRig, target: RetargetRig, bone: int, above: Link) -> int | None:
    """The source's bone of this name in the same place, such as a tail on two rigs of one family."""
    name = target.skeleton.names[bone]
    if bone in target.roles.values() or name not in source.skeleton.names:
        return None
    theirs = source.skeleton.index(name)
    return theirs if source.skeleton.parents[theirs] == above.source else None


def _neutral_axes(source: RetargetRig, stance: Pose | None) -> Floats:
    axes = source.rest.axes.copy()
    if stance is not None:
        trunk = [bone for bone, owner in enumerate(source.humanoid.owners) if owner in TRUNK]
        turns = stance.axes[trunk] @ axes[trunk].mT
        axes[trunk] = to_matrix(between(turns[:, 2], UP)) @ axes[trunk]  # its lean, and not which way it faces
    return axes
