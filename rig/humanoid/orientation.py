"""Which way a body is up, and which way it faces."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from rig.arrays import FORWARD, TINY, Floats, degrees_apart, reject, unit
from rig.humanoid.hints import Hints
from rig.humanoid.limbs import Limb, Pair
from rig.humanoid.torso import Torso
from rig.rotations import frame

_AXES = np.vstack([np.eye(3), -np.eye(3)])
# How many degrees a body may be off the file's axes and still stand on them: to the side or around, and forward.
_AT_REST = (4.0, 12.0)
_IN_MOTION = (10.0, 25.0)  # a rig may rest in the first frame of a run
_FLAT_SOLE = math.cos(math.radians(5))
_LEGLESS_LEAN = 45  # degrees; with no legs any lean may be a stoop
_MIRRORED = 5  # degrees between the rows of left and right joints, at rest
_SOLE_HEIGHT, _FLAT_SHARE, _LEAST_SOLE = 0.03, 0.3, 0.002  # soles: in legs, of the low skin, of all
_FOOT_VOTE, _KNEE_VOTE, _ELBOW_VOTE, _THUMB_VOTE = 1.5, 0.6, 0.3, 0.4  # votes, by how seldom each sign misleads
_FEATURES_VOTE, _SKULL_VOTE, _DETAIL_VOTE = 0.8, 0.5, 0.7  # the same for the head's signs
_CLEAR_FOOT, _CLEAR_BEND, _CLEAR_AIM = 0.05, 0.06, 0.4  # what earns a whole vote: in limbs, and as a cosine
_CLEAR_SKULL, _CLEAR_DETAIL = 0.12, 0.08  # likewise, in the head's depth
_SHIN_SHARE = 0.6  # of a lower leg; its shin is measured below this, clear of the knee
_FOOT_SHARE, _FEWEST_POINTS = 0.25, 20  # of a lower leg that has no foot bone; points to judge a face by


def nearest_axis(direction: Floats) -> Floats:
    return np.asarray(_AXES[(_AXES @ direction).argmax()])


def body_axes(torso: Torso, trunk: Mapping[str, int]) -> tuple[Floats, Floats]:
    """Up, and the direction from the first limbs to the second. Each is an axis of the file if it is near one."""
    tree = torso.tree
    base = torso.legs.middles[2] if torso.legs else torso.hips
    marks = [torso.shoulders, *([torso.hips] if torso.legs else [])]
    marks += [tree.joints[trunk["head"]]] if "head" in trunk else []
    # A stooping body's true vertical lies somewhere among the lines from its feet to its hips, shoulders and head.
    lines = unit(np.array(marks) - base)
    up = unit(lines[:2].sum(axis=0))
    axis = nearest_axis(up)
    if not torso.pairs:
        return axis, np.cross(frame(axis, FORWARD)[:, 1], axis)
    rows = unit(np.array([pair.across for pair in torso.pairs]))
    across = unit(rows.sum(axis=0))
    twist, lean = _AT_REST if all(map(_is_mirrored, torso.pairs)) else _IN_MOTION
    twist += float(degrees_apart(rows[0], rows[-1]))  # Hips and shoulders that disagree say less.
    level = abs(degrees_apart(across, axis) - 90) < twist
    plumb = degrees_apart(np.array([up, *lines]), axis).min() < (lean if torso.legs else _LEGLESS_LEAN)
    up = axis if (level and plumb) or _stands_on(torso, axis) else unit(reject(up, across))
    across = frame(up, across)[:, 1]
    axis = nearest_axis(across)
    return up, axis if axis @ up == 0 and degrees_apart(across, axis) < twist else across


def _is_mirrored(pair: Pair) -> bool:
    rows = unit(pair.limbs[1].joints - pair.limbs[0].joints)
    return bool(degrees_apart(rows[0], rows[1:]).max() < _MIRRORED)


def _stands_on(torso: Torso, up: Floats) -> bool:
    """Whether the body's lowest skin is flat soles, square to this axis."""
    skin = torso.tree.skin
    if not torso.legs or not len(skin.points):
        return False
    heights = skin.points @ up
    low = heights < heights.min() + _SOLE_HEIGHT * torso.legs.length
    flat = float(skin.areas[low & (np.abs(skin.normals @ up) > _FLAT_SOLE)].sum())
    return flat > max(_FLAT_SHARE * float(skin.areas[low].sum()), _LEAST_SOLE)


def facing_votes(torso: Torso, trunk: Mapping[str, int], thumbs: Sequence[Sequence[int]], forward: Floats) -> float:
    """How surely the body faces this way and not the opposite one. A foot that points this way counts 1.5."""
    tree = torso.tree
    votes = 0.0
    for limb in torso.legs.limbs if torso.legs else ():
        votes += _FOOT_VOTE * _vote(toes_ahead(torso, limb) @ forward, _CLEAR_FOOT * limb.length)
        if not tree.has_skin or (limb.bones[2] is not None and tree.carried[limb.bones[2]]):  # else it ends at a toe
            votes += _KNEE_VOTE * _vote(_bend(limb) @ forward, _CLEAR_BEND * limb.length)
    for limb in torso.arms.limbs if torso.arms else ():
        votes -= _ELBOW_VOTE * _vote(_bend(limb) @ forward, _CLEAR_BEND * limb.length)
    for thumb in thumbs:
        spread = tree.tips[thumb[-1]] - tree.joints[tree.parents[thumb[0]]]
        votes += _THUMB_VOTE * _vote(unit(spread) @ forward, _CLEAR_AIM)
    if "head" in trunk:
        votes += _face_vote(torso, trunk["head"], forward)
    return votes


def name_votes(torso: Torso, hints: Hints) -> float:
    """1 when the names call the second limbs right, and -1 when they call them left."""
    said = [hints.side(pair.limbs[1].bones[0]) - hints.side(pair.limbs[0].bones[0]) for pair in torso.pairs]
    return sum(said) / max(2 * len(said), 1)


def _vote(measure: float | Floats, decisive: float) -> float:
    return min(1.0, max(-1.0, float(measure) / max(decisive, TINY)))


def _bend(limb: Limb) -> Floats:
    top, middle, end = limb.joints
    return np.asarray(reject(middle - top, unit(end - top)))


def toes_ahead(torso: Torso, limb: Limb) -> Floats:
    """From the ankle to the middle of the foot."""
    tree, skin = torso.tree, torso.tree.skin
    _, knee, ankle = limb.joints
    foot = limb.bones[2]
    if foot is not None and (centre := skin.centre_of(tree.subtree(foot))) is not None:
        return np.asarray(centre - ankle)
    points = skin.points[skin.on(tree.subtree(limb.bones[1]))] - tree.joints[limb.bones[1]]
    if len(points):  # The foot is in the lower leg's skin, where it sticks out from the shin's line.
        shin = unit(ankle - knee)
        depths = points @ shin
        heights = (depths.max() - depths) / max(float(np.ptp(depths)), TINY)
        beside = reject(points, shin)
        above = beside[(heights > _FOOT_SHARE) & (heights < _SHIN_SHARE)]
        # A leg of one bone is short and stout, so its toe cap may reach that high.
        middle = above.mean(axis=0) * (0.5 if limb.players[1] is None else 1) if len(above) else 0
        return np.asarray(beside[heights <= _FOOT_SHARE].mean(axis=0) - middle)
    return np.asarray((tree.joints[limb.line[-1]] - ankle) / 2)


def _face_vote(torso: Torso, head: int, forward: Floats) -> float:
    """A face is in front of the head's joint, and has more of the head's bones and vertices than the back."""
    tree, skin = torso.tree, torso.tree.skin
    features = [child for child in tree.children[head] if tree.counts[child] <= 2]
    offsets = unit(tree.joints[features] - tree.joints[head]) @ forward
    votes = _FEATURES_VOTE * _vote(offsets.mean(), _CLEAR_AIM) if len(features) > 1 else 0.0
    on_head = skin.on([head])
    if on_head.sum() > _FEWEST_POINTS:
        depths = (skin.points[on_head] - tree.joints[head]) @ forward
        middle = float(np.average(depths, weights=skin.areas[on_head]))
        votes += _SKULL_VOTE * _vote(middle, _CLEAR_SKULL * np.ptp(depths))
        votes += _DETAIL_VOTE * _vote(depths.mean() - middle, _CLEAR_DETAIL * np.ptp(depths))
    return votes
