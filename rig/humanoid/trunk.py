"""Find the head, the neck, the spine and the pelvis between a rig's limbs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from rig.arrays import TINY, Floats, length, reject, unit
from rig.humanoid.hints import Hints
from rig.humanoid.limbs import Pair
from rig.humanoid.tree import Tree

_SPINES = {"spine": 0.17, "spine1": 0.46, "spine2": 0.71}  # on the human, of the way from the hips to the neck
_SAME_JOINT = 0.02  # of the torso
_NECK_BONES = (-1.2, 0.0, -0.5, -1.3)  # the score of having so many


@dataclass(frozen=True, eq=False)
class Torso:
    """From between the hips to between the shoulders. Its length is the unit of all that is measured on it."""

    tree: Tree
    hips: Floats
    shoulders: Floats
    legs: Pair | None
    arms: Pair | None

    @property
    def length(self) -> float:
        return max(math.dist(self.hips, self.shoulders), TINY)

    def heights(self, points: Floats) -> Floats:
        """0 at the hips and 1 at the shoulders."""
        return np.asarray((points - self.hips) @ (self.shoulders - self.hips) / self.length**2)

    def shared_ancestors(self, pair: Pair | None) -> list[int]:
        if pair is None:
            return []
        left, right = (self.tree.lineage(limb.bones[0])[:-1] for limb in pair.limbs)
        return [a for a, b in zip(left, right, strict=False) if a == b]


def find_trunk(torso: Torso, hints: Hints, given: Mapping[str, int]) -> dict[str, int]:
    """The trunk's roles that have a bone. Given ones stand, and the rest are found between them."""
    tree = torso.tree
    known = {role: given[role] for role in ("pelvis", *_SPINES, "neck", "head") if given.get(role, -1) >= 0}
    heights = torso.heights(tree.joints).tolist()
    head = known.get("head")
    if head is None:
        head = _find_head(torso, heights, hints, known)
    line = torso.shared_ancestors(torso.arms) if head is None else tree.lineage(head)[:-1]
    line = _with_loose_spine(torso, line)
    pelvis = known["pelvis"] if "pelvis" in known else _find_pelvis(torso, line, heights)
    base = tree.lineage(pelvis) if pelvis is not None else []
    above = [bone for bone in line if bone not in base]
    above = [bone for bone in above if heights[bone] > 0.03 or bone in known.values()]
    stations = _distinct(
        torso,
        above,
        [bone for bone in (pelvis, head) if bone is not None and bone in (*line, head)],
        set(known.values()),
    )
    necks = _neck_bones(torso, stations, heights) if head is not None else []
    necks = [bone for bone in necks if bone not in known.values()]
    neck = known.get("neck", necks[0] if necks else None)
    spines = stations[: stations.index(neck)] if neck in stations else stations
    top = heights[neck] if neck is not None else 1.1
    found = {"pelvis": pelvis, **_name_spines(spines, heights, top, known), "neck": neck, "head": head} | known
    return {role: bone for role, bone in found.items() if bone is not None}


def _with_loose_spine(torso: Torso, line: list[int]) -> list[int]:
    """Where the head hangs on controls or on nothing, the spine is the chain that carries the arms."""
    chest = torso.shared_ancestors(torso.arms)
    own = [bone for bone in line if bone not in chest]
    skinned = torso.tree.skinned
    lower = torso.heights(torso.tree.joints[own]) < 0.8
    return line if any(skinned[b] for b, low in zip(own, lower, strict=True) if low) else chest + own


def _distinct(torso: Torso, bones: Sequence[int], taken: Sequence[int], kept: set[int]) -> list[int]:
    """One bone for each joint, and only bones with skin where there are any."""
    tree, near = torso.tree, _SAME_JOINT * torso.length
    if sum(tree.skinned[bone] for bone in bones) >= 3:
        bones = [bone for bone in bones if tree.skinned[bone] or bone in kept]
    chosen: list[int] = []
    for bone in sorted(bones, key=lambda bone: (bone not in kept, not tree.skinned[bone])):
        if bone in kept or all(math.dist(tree.points[bone], tree.points[other]) > near for other in (*taken, *chosen)):
            chosen.append(bone)
    return [bone for bone in bones if bone in chosen]


def _neck_bones(torso: Torso, stations: Sequence[int], heights: Sequence[float]) -> list[int]:
    """Those above the chest. The arms hang on the chest, or on a Biped on the neck, which is above the shoulders."""
    carriers = set(torso.shared_ancestors(torso.arms))
    chest = next((bone for bone in reversed(stations) if bone in carriers), None)
    if chest is None or heights[chest] < 0.3:
        return [bone for bone in stations if heights[bone] > 0.97]
    after = stations[stations.index(chest) + 1 :]
    is_neck = heights[chest] > (1.08 if after else 0.97) and chest != stations[0]
    return [chest] * is_neck + [bone for bone in after if heights[bone] > 0.85]


def _find_head(torso: Torso, heights: list[float], hints: Hints, known: Mapping[str, int]) -> int | None:
    tree = torso.tree
    pairs = [pair for pair in (torso.arms, torso.legs) if pair]
    excluded = {bone for pair in pairs for limb in pair.limbs for bone in tree.subtree(limb.line[0])}
    excluded.update(*(torso.shared_ancestors(pair) for pair in pairs), *map(tree.lineage, known.values()))
    sideways = (tree.joints - torso.shoulders) @ unit(pairs[0].across) if pairs else np.zeros(len(heights))
    lopsided = np.abs(tree.totals(sideways)[:-1]) / tree.counts[:-1]
    sideways = np.abs(sideways)
    central = (np.maximum(sideways, lopsided) < 0.25 * torso.length).tolist()
    candidates = [b for b in tree.order if b not in excluded and central[b] and heights[b] > 0.75]
    if "neck" in known:
        candidates = [bone for bone in candidates if known["neck"] in tree.lineage(bone)] or candidates
    if not candidates:
        return None
    # The head carries most of what is above the shoulders, be that skin or bones.
    bulk = tree.carried if any(tree.carried[bone] for bone in candidates) else tree.counts
    most = max(bulk[bone] for bone in candidates)
    candidates = [bone for bone in candidates if bulk[bone] >= (0.25 * most if bulk is tree.carried else 0)]
    candidates = sorted(candidates, key=lambda bone: -bulk[bone])[:12]
    return max(
        candidates, key=lambda bone: _head_score(torso, bone, heights, hints) - 1e-3 * sideways[bone] / torso.length
    )


def _head_score(torso: Torso, bone: int, heights: Sequence[float], hints: Hints) -> float:
    tree = torso.tree
    above = [b for b in tree.lineage(bone)[:-1] if heights[b] > 0.03]
    necks = _neck_bones(torso, _distinct(torso, above, [bone], set()), heights)
    score = _NECK_BONES[min(len(necks), 3)] + 0.6 * ((hints.kind(bone) == "head") - (hints.kind(bone) == "other"))
    score -= _unevenness(tree.joints[[*necks, bone]]) + 10 * max(0.0, 1 - heights[bone])
    score -= 1.0 * (not tree.children[bone] and _toes_have_tips(torso))  # Then so has the head.
    score += 1.2 * _has_features(tree, bone) - 2.5 * any(_has_features(tree, neck) for neck in necks[1:])
    parent = tree.parents[bone]
    if (
        parent >= 0
        and tree.link_lengths[bone] < _SAME_JOINT * torso.length
        and tree.skinned[parent] >= tree.skinned[bone]
    ):
        score -= 2.5  # the root of a face rig, on the head's own joint
    if tree.carried[bone]:
        return score + _skull_score(torso, bone, necks)
    offset = tree.joints[bone] - torso.shoulders
    astray = float(length(reject(offset, unit(torso.shoulders - torso.hips)))) / torso.length
    beyond = tree.reach[bone] / torso.length
    stub = 0.8 * (0 < beyond < 0.17)  # What ends so soon is the head's own joint, and not its crown.
    return score - min(3.0, ((heights[bone] - 1.32) / 0.16) ** 2 / 2) - 2 * astray - stub


def _unevenness(neck: Floats) -> float:
    """A neck of several bones is nearly straight, and divided evenly."""
    if len(neck) < 3:
        return 0.0
    steps = np.diff(neck, axis=0)
    sizes = np.maximum(length(steps), TINY)
    kink = math.acos(min(1.0, float(unit(steps[-1]) @ unit(steps[-2]))))
    return min(2.5, 3 * max(0.0, math.log(sizes.max() / sizes.min()) - 0.3) + 5 * max(0.0, kink - 0.2))


def _toes_have_tips(torso: Torso) -> bool:
    leg = torso.legs.limbs[0] if torso.legs else None
    return leg is not None and leg.bones[2] in leg.line[:-2]


def _has_features(tree: Tree, bone: int) -> bool:
    """Whether eyes, a jaw, ears or hair branch from a bone, and do not merely reach it through one child."""
    children = tree.children[bone]
    chief = max((tree.carried[child] for child in children), default=0.0)
    return len(children) > 1 and tree.counts[bone] < 0.9 * tree.counts[-1] and chief <= 0.8 * tree.carried[bone]


def _skull_score(torso: Torso, bone: int, necks: Sequence[int]) -> float:
    """A head's joint is low in the skull, and the head has more skin than its neck or any one feature."""
    tree, skin = torso.tree, torso.tree.skin
    score = -3.0 * any(skin.shares[neck] > 1.5 * tree.carried[bone] for neck in necks)
    for heir in (child for child in tree.children[bone] if tree.carried[child] > 0.6 * tree.carried[bone]):
        # A thin bone is a neck. A wide one is a head whose skin has strayed onto its end marker or its hair.
        own, above = _girth(torso, [bone]), _girth(torso, tree.subtree(heir))
        score -= 0.8 + (not necks) + (0 < own < 0.75 * above and len(tree.children[bone]) == 1)
    skull = torso.heights(skin.points[skin.on(tree.subtree(bone))])
    if len(skull):
        score -= 4 * max(0.0, float((skull < torso.heights(tree.joints[bone])).mean()) - 0.5)
    return score


def _girth(torso: Torso, bones: Sequence[int]) -> float:
    """How far these bones' skin lies from its own middle, around the body's axis."""
    skin = torso.tree.skin
    points = skin.points[skin.on(bones)]
    if len(points) < 6:
        return 0.0
    return float(length(reject(points - points.mean(axis=0), unit(torso.shoulders - torso.hips))).mean())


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
        handle = heirs.get(bone) in near and heights[heirs[bone]] < min(heights[bone] - _SAME_JOINT, 0.1)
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
