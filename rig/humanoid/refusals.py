"""Tell what is no biped: an animal on all fours, a creature with wings for arms, a part of a body."""

from collections.abc import Mapping, Sequence
from itertools import permutations

import numpy as np

from rig.arrays import Floats, degrees_apart, length, reject, unit
from rig.humanoid.limbs import Pair
from rig.humanoid.orientation import nearest_axis, toes_ahead
from rig.humanoid.torso import Torso
from rig.humanoid.tree import Tree

_STEEPEST_STOOP, _DOUBLED = 62.0, 125.0  # degrees between the legs and the torso
_CROUCHING, _ON_FLOOR = 42.0, 0.04  # a frog leans less, but its hands are within this share of its height of the floor
_LEANING_LEGS = 25  # degrees; legs so near an axis of the file stand along it
_LEVEL_BACK = 56  # degrees from upright, from one pair that stands to another; an ape on its knuckles is steeper
# One that stands: a cosine, in the other pair's length, of the skin.
_UPRIGHT_LIMB, _FORELEG, _FLESHED = 0.75, 0.5, 0.005
_SPINE_BETWEEN = 0.25  # of the way from one pair to the other
_POOR_PAIR = -5.0
_UNEVEN, _UNEVEN_POOR = 1.8, 1.2  # one limb over its twin; a pair that fits well may differ more
_UNDER_HIPS, _SPINE_STEP = 0.4, 0.2  # in torsos; a spine that goes so far under the hips goes on
_CHEST, _ONE_SIDED = 0.3, 0.3  # in torsos; a branch so high and so far aside may be an arm
_RIVAL_LEGS, _PLUMB = 3, 0.85  # more legs fit nearly as well, and stand upright
_GROUNDED, _LONG_LEGS, _APART = 0.2, 0.6, 0.6  # in legs: they reach the ground, are long, and stand apart
_WING_BACK, _WING_UP, _WING_TRAILS = 0.25, 0.2, 0.08  # sines: no arm rests so far behind its shoulder and above it


class NotHumanoidError(Exception):
    """Why a rig was refused, and which parts it lacks: "legs", "arms" or both."""

    def __init__(self, reason: str, *lacks: str) -> None:
        super().__init__(reason)
        self.reason = reason
        self.lacks = lacks


class StoopError(NotHumanoidError):
    """It has limbs enough, but does not seem to stand upright on two of them."""


class QuadrupedError(StoopError):
    """It surely walks on all fours, so that no choice of bones would help."""


def require_two_feet(tree: Tree, pairs: Sequence[Pair]) -> None:
    """Refuse a body that has two pairs of limbs on the ground under a level back, whatever they are called."""
    pairs = [pair for pair in pairs if not tree.has_skin or tree.carried[pair.limbs[0].line[0]] > _FLESHED]
    everything = tree.skin.points if tree.has_skin else tree.joints
    standing = []
    for pair in pairs:
        top, _, end = pair.middles
        up = nearest_axis(top - end)
        line = pair.limbs[0].line
        own = np.vstack([tree.joints[list(line)], tree.skin.points[tree.skin.on(line)]])
        is_grounded = (own @ up).min() - (everything @ up).min() < _GROUNDED * pair.length
        if is_grounded and unit(top - end) @ up > _UPRIGHT_LIMB and abs(unit(pair.across) @ up) < _GROUNDED:
            standing.append((pair, up))
    for (hind, up), (fore, its_up) in permutations(standing, 2):
        back = reject(fore.middles[0] - hind.middles[0], unit(hind.across))
        is_level = _LEVEL_BACK < degrees_apart(back, up) < 180 - _LEVEL_BACK
        is_long = hind.length >= fore.length > _FORELEG * hind.length and length(back) > _APART * hind.length
        # A skirt's panels also stand before and behind each other, but no spine lies between their roots.
        spine = tree.joints[tree.parents[fore.limbs[0].line[0]]] - tree.joints[tree.parents[hind.limbs[0].line[0]]]
        if up @ its_up > 0 and is_level and is_long and spine @ back > _SPINE_BETWEEN * (back @ back):
            raise QuadrupedError("it stands on more than two legs, as a four-legged animal does")


def require_biped(torso: Torso, other_legs: Sequence[Pair]) -> None:
    assert torso.legs
    if torso.stoop > _DOUBLED:
        raise NotHumanoidError("its branches do not lie as legs and arms do", "legs", "arms")
    plumb = torso.hips - torso.legs.middles[2]
    axis = nearest_axis(plumb)
    lean = degrees_apart(torso.axis, axis) if degrees_apart(plumb, axis) < _LEANING_LEGS else torso.stoop
    if min(torso.stoop, float(lean)) > _STEEPEST_STOOP:
        raise StoopError("its back lies along the ground, as a four-legged animal's does", "legs", "arms")
    if min(torso.stoop, float(lean)) > _CROUCHING and _rests_on_hands(torso, axis):
        raise StoopError("it rests on its front limbs, as a four-legged animal does", "legs", "arms")
    if any(_also_stands(torso, pair) for pair in other_legs):
        raise StoopError("it stands on more than two legs", "legs", "arms")


def _rests_on_hands(torso: Torso, up: Floats) -> bool:
    assert torso.arms
    tree = torso.tree
    arms = tree.skin.on([bone for limb in torso.arms.limbs for bone in tree.subtree(limb.bones[0])])
    heights = tree.skin.points @ up
    return bool(arms.any() and heights[arms].min() < heights.min() + _ON_FLOOR * np.ptp(heights))


def require_anatomy(torso: Torso, trunk: Mapping[str, int]) -> None:
    """What limbs that were found by their shape alone must also pass."""
    assert torso.legs and torso.arms
    for part, pair in (("legs", torso.legs), ("arms", torso.arms)):
        short, long = sorted(limb.length for limb in pair.limbs)
        if long > (_UNEVEN if pair.score > _POOR_PAIR else _UNEVEN_POOR) * short:
            raise NotHumanoidError(f"it has no two {part} of about one length", part)
    if hangs_on_chest(torso):
        raise NotHumanoidError("its lowest limbs hang on its chest", "legs")
    if _has_lone_arm(torso):
        raise NotHumanoidError("it has only one arm", "arms")
    if not trunk.keys() - {"head"}:
        raise NotHumanoidError("no trunk lies between its branches", "legs", "arms")
    if _has_wings_for_arms(torso):
        raise NotHumanoidError("it has wings, and no arms", "arms")


def _has_wings_for_arms(torso: Torso) -> bool:
    assert torso.legs and torso.arms
    up = nearest_axis(torso.hips - torso.legs.middles[2])
    level = unit(np.cross(up, torso.legs.across))
    forward: Floats = level * np.sign(sum(toes_ahead(torso, limb) @ level for limb in torso.legs.limbs))
    ways = [unit(limb.joints[1] - torso.tree.joints[limb.line[0]]) for limb in torso.arms.limbs]
    # A collarbone may slope so too, but the arm then goes on level or forward.
    trails = all(unit(limb.joints[2] - limb.joints[0]) @ forward < -_WING_TRAILS for limb in torso.arms.limbs)
    return trails and all(way @ forward < -_WING_BACK and way @ up > _WING_UP for way in ways)


def hangs_on_chest(torso: Torso) -> bool:
    """Whether the spine goes on below the "legs", which are then a second pair of arms."""
    tree = torso.tree
    below = {bone: float(torso.heights(tree.joints[bone])) for bone in torso.shared_ancestors(torso.legs)}
    below = {bone: height for bone, height in below.items() if height < -_UNDER_HIPS}
    return any(tree.skinned[bone] and height < max(below.values()) - _SPINE_STEP for bone, height in below.items())


def _has_lone_arm(torso: Torso) -> bool:
    """Whether the "arms" fit badly, and are outweighed by a branch on one side below them. They are then hair."""
    tree, arms = torso.tree, torso.arms
    assert arms
    if arms.score > 0:
        return False
    trunk = tree.lineage(arms.limbs[0].line[0])[:-1]
    heavier = max(tree.carried[limb.line[0]] for limb in arms.limbs)
    chest = [bone for bone in trunk[:-1] if torso.heights(tree.joints[bone]) > _CHEST]
    branches = [b for bone in chest for b in tree.children[bone] if b not in trunk and tree.carried[b] > heavier]
    sides = [
        (tree.joints[tree.main_line(b)[-1]] - torso.shoulders) @ unit(arms.across) / torso.length for b in branches
    ]
    return sum(1 if side > 0 else -1 for side in sides if abs(side) > _ONE_SIDED) != 0


def _also_stands(torso: Torso, pair: Pair) -> bool:
    """Whether another pair goes down to the ground, far in front of the legs or behind them."""
    assert torso.legs and torso.arms
    legs = torso.legs
    up = unit(torso.hips - legs.middles[2])
    if pair.limbs[0].line[0] in (limb.line[0] for limb in torso.arms.limbs) or pair.score < legs.score - _RIVAL_LEGS:
        return False
    top, _, foot = pair.middles - legs.middles[2]
    stands = unit(top - foot) @ up > _PLUMB and foot @ up < _GROUNDED * legs.length
    return bool(stands and pair.length > _LONG_LEGS * legs.length and length(reject(top, up)) > _APART * legs.length)
