"""Find the pelvis, the spine and the neck between a rig's limbs."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations, pairwise

from rig.arrays import length, reject, unit
from rig.humanoid.head import find_head
from rig.humanoid.hints import Hints
from rig.humanoid.torso import SAME_PLACE, Torso, distinct_joints, neck_bones

_SPINES = {"spine": 0.17, "spine1": 0.46, "spine2": 0.71}  # on the human, of the way from the hips to the neck


def find_trunk(torso: Torso, hints: Hints, given: Mapping[str, int]) -> dict[str, int]:
    """The trunk's roles that have a bone. Given ones stand, and the rest are found between them."""
    tree = torso.tree
    known = {role: given[role] for role in ("pelvis", *_SPINES, "neck", "head") if given.get(role, -1) >= 0}
    heights = torso.heights(tree.joints).tolist()
    head = known.get("head")
    if head is None:
        head = find_head(torso, heights, hints, known)
    line = torso.shared_ancestors(torso.arms) if head is None else tree.lineage(head)[:-1]
    line = [bone for bone in _with_loose_spine(torso, line, heights) if bone != head]
    pelvis = known["pelvis"] if "pelvis" in known else _find_pelvis(torso, line, heights)
    base = tree.lineage(pelvis) if pelvis is not None else []
    above = [bone for bone in line if bone not in base]
    above = [bone for bone in above if heights[bone] > 0.03 or bone in known.values()]
    stations = distinct_joints(
        torso,
        above,
        [] if head is None else [head],
        set(known.values()),
    )
    necks = neck_bones(torso, stations, heights) if head is not None else []
    necks = [bone for bone in necks if bone not in known.values()]
    neck = known.get("neck", necks[0] if necks else None)
    spines = stations[: stations.index(neck)] if neck in stations else stations
    top = max(heights[neck], 0.5) if neck is not None else 1.1
    found = {"pelvis": pelvis, **_name_spines(spines, heights, top, known), "neck": neck, "head": head} | known
    return {role: bone for role, bone in found.items() if bone is not None}


def _with_loose_spine(torso: Torso, line: list[int], heights: Sequence[float]) -> list[int]:
    """Where the head hangs on controls or on nothing, the spine is whatever has skin along the torso's axis."""
    tree = torso.tree
    if not tree.has_skin:
        chest = torso.shared_ancestors(torso.arms)
        return (
            line
            if any(heights[bone] < 0.8 for bone in line if bone not in chest)
            else list(dict.fromkeys(chest + line))
        )
    if sum(tree.skinned[bone] and heights[bone] < 0.97 for bone in line) > 1:
        return line
    aside = length(reject(tree.joints - torso.hips, unit(torso.shoulders - torso.hips))) / torso.length
    top = max([1.0, *(heights[bone] for bone in line)])
    spine = [b for b in torso.outside_limbs if tree.skinned[b] and aside[b] < 0.15 and -0.3 < heights[b] < top]
    return sorted({*line, *spine}, key=lambda bone: heights[bone]) if set(spine) - set(line) else line


def _find_pelvis(torso: Torso, line: Sequence[int], heights: Sequence[float]) -> int | None:
    tree = torso.tree
    carriers = torso.shared_ancestors(torso.legs)
    reach = max(torso.length, 0.6 * torso.legs.length if torso.legs else 0)
    distances = {bone: math.dist(tree.points[bone], torso.hips) / reach for bone in (*line, *carriers)}
    near = [bone for bone, far in distances.items() if far < (0.5 if bone in carriers else 0.3)]
    near = [bone for bone in near if bone not in carriers[:-1] or _is_in_body(torso, bone, heights)]
    heirs = dict(pairwise(line))

    def score(bone: int) -> float:
        # A bone whose spine starts by going down is a handle on the whole body.
        handle = heirs.get(bone) in near and heights[heirs[bone]] < min(heights[bone] - SAME_PLACE, 0.1)
        depth = len(tree.lineage(bone))
        hold = 0.4 if bone in carriers else -4 * max(0.0, heights[bone] - 0.05)
        return -4 * distances[bone] + tree.skinned[bone] + hold - 1.2 * handle + 0.01 * depth

    return max(near, key=score, default=None)


def _is_in_body(torso: Torso, bone: int, heights: Sequence[float]) -> bool:
    return torso.tree.skinned[bone] or heights[bone] > -0.2


def _name_spines(bones: list[int], heights: Sequence[float], top: float, known: Mapping[str, int]) -> dict[str, int]:
    """The three, or fewer, that lie most as the human's do."""
    count = min(len(bones), len(_SPINES))

    def misfit(roles: Sequence[str], chosen: Sequence[int]) -> float:
        named = dict(zip(roles, chosen, strict=True))
        against = sum(known.get(role, bone) != bone for role, bone in named.items())
        against += sum(bone in chosen and named.get(role) != bone for role, bone in known.items())
        apart = sum((heights[bone] / top - _SPINES[role]) ** 2 for role, bone in named.items())
        # The top bone carries the arms, and two bones are a waist and a chest.
        return 10 * against + apart + 0.05 * (bones[-1] not in chosen) + (count == 2 and "spine1" in roles)

    if not bones:
        return {}
    spaced = bones[:: -(1 + len(bones) // 16)][::-1]
    ways = [(roles, chosen) for roles in combinations(_SPINES, count) for chosen in combinations(spaced, count)]
    named = dict(zip(*min(ways, key=lambda way: misfit(*way)), strict=True))
    return {role: bone for role, bone in named.items() if bone not in known.values()}
