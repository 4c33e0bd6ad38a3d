"""Say where a map is only a guess. Each function gives reasons by role."""

import math
from collections.abc import Mapping

from rig import Skeleton
from rig.human import SIDES, arm, leg
from rig.humanoid.hints import Hints
from rig.humanoid.limbs import Pair
from rig.humanoid.search import (
    PART_ROLES,
    Reading,
)
from rig.humanoid.torso import Torso

_SURE_FACING = 1.0
_ODD_BODY = -6.0
_ODD_LIMB = -5.0


def facing_doubts(torso: Torso, shape: float, votes: float, told: bool) -> dict[str, str]:
    role = "l_thigh" if torso.legs else "l_upperarm_twist"
    if told and shape < -_SURE_FACING:
        return {role: "with left and right as `bones` gives them, the feet and the face point backward"}
    if not told and max(shape, votes) < _SURE_FACING and (torso.legs or torso.arms):
        return {role: "little shows which way the body faces; if it is backward, name the other side's bone"}
    return {}


def link_doubts(skeleton: Skeleton, roles: Mapping[str, int], given: Mapping[str, int]) -> dict[str, str]:
    """Feet and hands are often loose. Where knees and elbows are too, the file's hierarchy tells nothing."""
    links = [line(side)[:2] for line in (leg, arm) for side in SIDES]
    return {
        lower: "the file does not link this limb's bones, so they were matched by their places alone"
        for upper, lower in links
        if {upper, lower} <= roles.keys()
        and lower not in given
        and roles[upper] not in skeleton.ancestors(roles[lower])
    }


def fit_doubts(reading: Reading, hints: Hints, given: Mapping[str, int]) -> dict[str, str]:
    doubts = {}
    if "head" not in reading.trunk and "head" not in given:
        doubts["head"] = "no bone lies above the shoulders, so the head will move with the chest"
    if reading.score < _ODD_BODY and "pelvis" not in given:
        doubts["pelvis"] = "the rig's proportions are far from a humanoid's"
    for part, roles in (("legs", PART_ROLES["legs"][::2]), ("arms", PART_ROLES["arms"][::2])):
        pair: Pair | None = getattr(reading.torso, part)
        if pair is None or any(role in given for role in PART_ROLES[part]):
            continue
        for role, limb in zip(roles, pair.limbs, strict=True):
            if limb.score < _ODD_LIMB:
                doubts[role] = "the limb's proportions are far from a humanoid's"
            for rival in (getattr(other.torso, part) for other in reading.rivals):
                twin = min(rival.limbs, key=lambda other: math.dist(other.joints[1], limb.joints[1]))
                if math.dist(twin.joints[1], limb.joints[1]) > 0.05 * limb.length:
                    doubts[role] = f'"{hints.names[twin.bones[0]]}" would fit almost as well'
    return doubts
