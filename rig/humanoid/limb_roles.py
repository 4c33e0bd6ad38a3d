"""Give roles to the bones of limbs whose three joints are known."""

import math
from collections.abc import Mapping

from rig.arrays import Floats
from rig.human import SIDES, arm, arm_twists, leg
from rig.humanoid.hands import HandBones, is_end_marker
from rig.humanoid.limbs import Limb
from rig.humanoid.torso import Torso
from rig.humanoid.tree import Tree

_TOE_IN_FOOT, _TOE_IN_LEG = 0.45, 0.03  # of the foot and of the leg; a nearer joint is a heel
_SHORT_CLAVICLE, _LONG_CLAVICLE = 0.04, 0.6  # from the shoulder: in arms at least, in torsos at most
_CLAVICLE_GAP = 0.6  # of its span; a clavicle's skin ends near the shoulder
_TWIST_OFF = 0.25  # of a segment, from its middle; further is a knee or elbow helper


def leg_roles(torso: Torso, trunk: Mapping[str, int]) -> dict[str, int | None]:
    roles: dict[str, int | None] = {}
    marked_ends = _marks_ends(torso.tree, trunk.get("head"))
    for side, limb in zip(SIDES, torso.legs.limbs if torso.legs else (), strict=False):
        thigh, calf, foot = limb.players
        foot = None if is_end_marker(torso.tree, limb) else foot
        toe = None if foot is None else _toe(torso.tree, limb, foot, marked_ends)
        roles |= zip(leg(side), (thigh, calf, foot, toe), strict=True)
    return roles


def _toe(tree: Tree, limb: Limb, foot: int, marked_ends: bool) -> int | None:
    """The joint at the ball of the foot. A marker at the foot's tip is none."""
    line = tree.main_line(foot)[1:]
    spans = [math.dist(tree.points[bone], tree.points[foot]) for bone in line]
    least = max(_TOE_IN_FOOT * max(spans, default=0.0), _TOE_IN_LEG * limb.length)
    toe = next((bone for bone, span in zip(line, spans, strict=True) if span > least), None)
    if toe is None or tree.carried[toe] or tree.children[toe]:
        return toe
    return None if tree.skinned[foot] or marked_ends else toe


def _marks_ends(tree: Tree, head: int | None) -> bool:
    """Whether the exporter put a marker at the end of every chain."""
    alone = [len(tree.children[tree.parents[bone]]) == 1 for bone in tree.order if not tree.children[bone]]
    return head is not None and bool(tree.children[head]) and all(alone)


def arm_roles(torso: Torso, hands: Mapping[str, HandBones], trunk: Mapping[str, int]) -> dict[str, int | None]:
    roles: dict[str, int | None] = {}
    for side, limb in zip(SIDES, torso.arms.limbs if torso.arms else (), strict=False):
        roles |= {
            f"{side}_clavicle": _clavicle(torso, limb, trunk),
            **dict(zip(arm(side), (*limb.players[:2], hands[side].bone), strict=True)),
            **{role: _twist(torso.tree, limb, segment) for segment, role in enumerate(arm_twists(side))},
        }
    return roles


def _clavicle(torso: Torso, limb: Limb, trunk: Mapping[str, int]) -> int | None:
    tree = torso.tree
    shoulder = limb.joints[0]
    before = list(limb.line[: limb.line.index(limb.bones[0])])
    if not any(tree.skinned[bone] for bone in before):  # Its skin may be on a bone that does not carry the arm.
        beside = [child for bone in (-1, *tree.lineage(limb.bones[0])[:-1]) for child in tree.children[bone]]
        before += [bone for bone in beside if bone not in limb.line and _ends_at(torso, bone, shoulder)]
    farthest = max(2 * math.dist(shoulder, torso.shoulders), _LONG_CLAVICLE * torso.length)
    spans = {bone: math.dist(tree.points[bone], shoulder) for bone in before if bone not in trunk.values()}
    placed = [bone for bone, span in spans.items() if _SHORT_CLAVICLE * limb.length < span < farthest]
    return max(placed[::-1], key=lambda bone: (tree.skinned[bone], round(spans[bone] / limb.length, 2)), default=None)


def _ends_at(torso: Torso, bone: int, shoulder: Floats) -> bool:
    """Whether a lone bone runs from near the body's middle to this shoulder."""
    tree = torso.tree
    span = math.dist(tree.points[bone], shoulder)
    lone = tree.skinned[bone] and not any(tree.carried[child] for child in tree.children[bone])
    inner = math.dist(tree.points[bone], torso.shoulders) < span
    return lone and inner and math.dist(tree.tips[bone], shoulder) < _CLAVICLE_GAP * span


def _twist(tree: Tree, limb: Limb, segment: int) -> int | None:
    """A bone in the chain, about halfway along. Twist bones beside the chain turn by other rules, and are folded."""
    start, end = limb.players[segment : segment + 2]
    if start is None or end is None:
        return None
    between = limb.line[limb.line.index(start) + 1 : limb.line.index(end)]
    origin, span = tree.points[start], limb.lengths[segment]
    off = {bone: abs(math.dist(tree.points[bone], origin) / span - 0.5) for bone in between}
    placed = [bone for bone in between if off[bone] < _TWIST_OFF and tree.skinned[bone] == tree.skinned[start]]
    return min(placed, key=lambda bone: round(off[bone], 3), default=None)
