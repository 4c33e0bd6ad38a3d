"""Tell the head from the neck below it, and from the face, hair and end markers above it."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from rig.arrays import TINY, Floats, degrees_apart, length, reject, unit
from rig.humanoid.hints import Hints
from rig.humanoid.torso import SAME_PLACE, Torso, distinct_joints, neck_bones
from rig.humanoid.tree import Tree

_NECK_BONES = (-1.2, 0.0, -0.5, -1.3)  # the score of having so many


def find_head(torso: Torso, heights: list[float], hints: Hints, known: Mapping[str, int]) -> int | None:
    tree = torso.tree
    pairs = torso.pairs
    excluded = set[int]().union(*map(torso.shared_ancestors, pairs), *map(tree.lineage, known.values()))
    sideways = (tree.joints - torso.shoulders) @ unit(pairs[-1].across) if pairs else np.zeros(len(heights))
    lopsided = np.abs(tree.totals(sideways)[:-1]) / tree.counts[:-1]
    sideways = np.abs(sideways)
    central = (np.maximum(sideways, lopsided) < 0.25 * torso.length).tolist()
    candidates = [b for b in torso.outside_limbs if b not in excluded and central[b] and heights[b] > 0.75]
    if "neck" in known:
        candidates = [bone for bone in candidates if known["neck"] in tree.lineage(bone)] or candidates
    if not candidates:
        return None
    # The head carries most of what is above the shoulders, be that skin or bones.
    bulk = tree.carried if any(tree.carried[bone] for bone in candidates) else tree.counts
    most = max((bulk[bone] for bone in candidates if heights[bone] > 0.95), default=0.0)
    candidates = [bone for bone in candidates if bulk[bone] >= (0.1 * most if bulk is tree.carried else 0)]
    candidates = sorted(candidates, key=lambda bone: -bulk[bone])[:12]
    return max(
        candidates, key=lambda bone: _head_score(torso, bone, heights, hints) - 1e-3 * sideways[bone] / torso.length
    )


def _head_score(torso: Torso, bone: int, heights: Sequence[float], hints: Hints) -> float:
    tree = torso.tree
    above = [b for b in tree.lineage(bone)[:-1] if heights[b] > 0.03]
    necks = neck_bones(torso, distinct_joints(torso, above, [bone], set()), heights)
    score = _NECK_BONES[min(len(necks), 3)] + 0.6 * ((hints.kind(bone) == "head") - (hints.kind(bone) == "other"))
    score -= _unevenness(tree.joints[[*necks, bone]]) + 10 * max(0.0, 1 - heights[bone])
    score -= 1.0 * (not tree.children[bone] and _toes_have_tips(torso))  # Then so has the head.
    score += 1.2 * _has_features(tree, bone) - 2.5 * any(_has_features(tree, neck) for neck in necks[1:])
    parent = tree.parents[bone]
    if (
        parent >= 0
        and tree.link_lengths[bone] < SAME_PLACE * torso.length
        and tree.skinned[parent] >= tree.skinned[bone]
    ):
        score -= 2.5  # the root of a face rig, on the head's own joint
    offset = tree.joints[bone] - torso.shoulders
    astray = float(length(reject(offset, unit(torso.shoulders - torso.hips)))) / torso.length
    if tree.carried[bone]:  # A banner or a hump has skin too, but is not where a head is.
        return score + _skull_score(torso, bone, necks) - 2 * astray - 3 * max(0.0, heights[bone] - 1.55)
    beyond = tree.reach[bone] / torso.length
    stub = 0.8 * (0 < beyond < 0.17)  # What ends so soon is the head's own joint, and not its crown.
    return score - min(3.0, ((heights[bone] - 1.32) / 0.16) ** 2 / 2) - 2 * astray - stub


def _unevenness(neck: Floats) -> float:
    """A neck of several bones is nearly straight, and divided evenly."""
    if len(neck) < 3:
        return 0.0
    steps = np.diff(neck, axis=0)
    sizes = np.maximum(length(steps), TINY)
    kink = float(degrees_apart(steps[-1], steps[-2]))
    return min(2.5, 3 * max(0.0, math.log(sizes.max() / sizes.min()) - 0.3) + max(0.0, kink / 12 - 1))


def _toes_have_tips(torso: Torso) -> bool:
    leg = torso.legs.limbs[0] if torso.legs else None
    return leg is not None and leg.bones[2] in leg.line[:-2]


def _has_features(tree: Tree, bone: int) -> bool:
    """Whether eyes, a jaw, ears or hair branch from a bone, and do not merely reach it through one child."""
    children = tree.children[bone]
    if len(children) == 1 and tree.link_lengths[children[0]] < 0.02 * tree.link_lengths[bone]:
        return _has_features(tree, children[0])
    chief = max((tree.carried[child] for child in children), default=0.0)
    return len(children) > 1 and tree.counts[bone] < 0.9 * tree.counts[-1] and chief <= 0.8 * tree.carried[bone]


def _skull_score(torso: Torso, bone: int, necks: Sequence[int]) -> float:
    """A head's joint is low in the skull, and the head has more skin than its neck or any one feature."""
    tree, skin = torso.tree, torso.tree.skin
    score = -3.0 * any(skin.shares[neck] > 1.5 * tree.carried[bone] for neck in necks)
    for heir in (child for child in tree.children[bone] if tree.carried[child] > 0.6 * tree.carried[bone]):
        # A thin bone is a neck. A wide one is a head whose skin has strayed onto its end marker or its hair.
        own, above = _girth(torso, [bone]), _girth(torso, tree.subtree(heir))
        score -= 1.1 + (not necks) + (0 < own < 0.75 * above and len(tree.children[bone]) == 1)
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
