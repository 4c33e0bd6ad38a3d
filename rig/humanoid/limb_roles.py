"""Give roles to the bones of limbs whose three joints are known."""

import math
from collections.abc import Mapping

from rig.arrays import length, reject, unit
from rig.human import SIDES, arm, arm_twists, leg
from rig.humanoid.hands import Hand, is_end_marker
from rig.humanoid.limbs import Limb
from rig.humanoid.tree import Tree
from rig.humanoid.trunk import Torso


def leg_roles(torso: Torso) -> dict[str, int]:
    roles = {}
    for side, limb in zip(SIDES, torso.legs.limbs if torso.legs else (), strict=False):
        thigh, calf, foot = limb.bones
        foot = None if is_end_marker(torso.tree, limb) else foot
        toe = None if foot is None else _toe(torso.tree, limb, foot)
        roles |= {
            role: bone for role, bone in zip(leg(side), (thigh, calf, foot, toe), strict=True) if bone is not None
        }
    return roles


def _toe(tree: Tree, limb: Limb, foot: int) -> int | None:
    """The joint at the ball of the foot. A marker at the foot's tip is none, nor is one of several toes."""
    line = tree.main_line(foot)[1:]
    ankle = tree.points[foot]
    far = max((math.dist(tree.points[bone], ankle) for bone in line), default=0.0)
    beyond = [bone for bone in line if math.dist(tree.points[bone], ankle) > max(0.45 * far, 0.03 * limb.length)]
    if not beyond:
        return None
    toe = beyond[0]
    if tree.skinned[foot] and not tree.carried[toe] and not tree.children[toe]:
        points = tree.skin.points[tree.skin.on([foot])]
        step = tree.joints[toe] - tree.joints[foot]
        ahead = unit(reject(step, unit(limb.joints[2] - limb.joints[0])))
        if ((points - tree.joints[toe]) @ ahead).max(initial=0.0) < 0.3 * length(step):
            return None
    return toe


def arm_roles(torso: Torso, hands: Mapping[str, Hand], trunk: Mapping[str, int]) -> dict[str, int]:
    roles = {}
    for side, limb in zip(SIDES, torso.arms.limbs if torso.arms else (), strict=False):
        found = {
            f"{side}_clavicle": _clavicle(torso, limb, trunk),
            **dict(zip(arm(side), (*limb.bones[:2], hands[side].bone), strict=True)),
            **{role: _twist(torso.tree, limb, segment) for segment, role in enumerate(arm_twists(side))},
        }
        roles |= {role: bone for role, bone in found.items() if bone is not None}
    return roles


def _clavicle(torso: Torso, limb: Limb, trunk: Mapping[str, int]) -> int | None:
    tree = torso.tree
    shoulder = limb.joints[0]
    before = [bone for bone in limb.line[: limb.line.index(limb.bones[0])] if bone not in trunk.values()]
    if not any(tree.skinned[bone] for bone in before):  # A deform bone may lie beside the control that carries the arm.
        twins = [child for bone in before for child in tree.children[bone] if tree.skinned[child]]
        before += [bone for bone in twins if bone not in limb.line and not tree.link_lengths[bone] > 0.02 * limb.length]
    width = math.dist(shoulder, torso.shoulders)
    spans = {bone: math.dist(tree.points[bone], shoulder) for bone in before}
    placed = [bone for bone in before if 0.04 * limb.length < spans[bone] < max(2 * width, 0.6 * torso.length)]
    return max(placed, key=lambda bone: (tree.skinned[bone], round(spans[bone] / limb.length, 2)), default=None)


def _twist(tree: Tree, limb: Limb, segment: int) -> int | None:
    """A bone in the chain, about halfway along. Twist bones beside the chain turn by other rules, and are folded."""
    start, end = limb.bones[segment : segment + 2]
    if start is None or end is None:
        return None
    between = limb.line[limb.line.index(start) + 1 : limb.line.index(end)]
    off = {
        bone: abs(math.dist(tree.points[bone], tree.points[start]) / limb.lengths[segment] - 0.5) for bone in between
    }
    placed = [bone for bone in between if off[bone] < 0.25 and tree.skinned[bone] == tree.skinned[start]]
    return min(placed, key=lambda bone: round(off[bone], 3), default=None)
