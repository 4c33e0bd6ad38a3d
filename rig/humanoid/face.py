"""Find the jaw and the eyes among a head's bones."""

import numpy as np

from rig.arrays import TINY, UP, Floats, length
from rig.humanoid.hints import Hints
from rig.humanoid.tree import Tree

_USUAL_SKULL_RISE = 0.35  # from the head's joint up to the middle of its skin, in head sizes
_FEWEST_POINTS, _USUAL_SIZE = 20, 0.4  # points to measure a skull by; else its size, in torsos
_SIZE_PERCENTILE = 90  # so that a horn or a hat's tip does not set the size
_HINGE_ASIDE, _HINGE_UP = 0.08, 0.5  # head sizes; a jaw hinges low, in the middle
_CHIN_AHEAD, _CHIN_UP = 0.1, 0.35  # from the head's joint; higher is a nose
_JAW_LENGTH, _JAW_SLOPE = 0.12, 0.25  # a jaw reaches forward, and hardly rises
_EYE_INNER, _EYE_OUTER, _EYE_AHEAD = 0.03, 0.6, 0.3  # between a nose and an ear
_SAME_EYE = 0.05  # head sizes between joints that count as one
_BALL_RIGID, _BALL_OFF = 0.8, 0.2  # an eyeball is rigid, and turns about its middle


def find_face(
    tree: Tree, head: int, members: list[int], upright: Floats, torso_length: float, hints: Hints
) -> tuple[int | None, tuple[int, ...]]:
    """The jaw, and the left and right eye. `members` are the other bones that follow the head."""
    if not members:
        return None, ()
    skull = length(tree.skin.points[tree.skin.on([head])] - tree.joints[head])
    size = float(np.percentile(skull, _SIZE_PERCENTILE)) if len(skull) > _FEWEST_POINTS else _USUAL_SIZE * torso_length
    to_head = upright.T / max(size, TINY)
    joints = (tree.joints - tree.joints[head]) @ to_head
    centres = (tree.skin.centres - tree.joints[head]) @ to_head
    # A head's joint may sit far down the neck, which puts even the jaw high above it.
    raised = max(float(centres[head, 2]) - _USUAL_SKULL_RISE, 0.0) * UP if len(skull) > _FEWEST_POINTS else np.zeros(3)
    return _jaw(tree, members, joints - raised, centres - raised, hints), _eyes(tree, members, joints, centres, hints)


def _jaw(tree: Tree, members: list[int], joints: Floats, centres: Floats, hints: Hints) -> int | None:
    """It hinges low in the middle of the head, and carries the chin: forward, and downward."""
    scores = {}
    for bone in members:
        if abs(joints[bone, 0]) > _HINGE_ASIDE or hints.kind(bone) in ("other", "appendage", "eye"):
            continue
        below = tree.subtree(bone)
        shares = tree.skin.shares[below]
        chin = shares @ centres[below] / shares.sum() if shares.any() else joints[tree.main_line(bone)[-1]]
        _, ahead, rise = chin - joints[bone]
        is_low = joints[bone, 2] < _HINGE_UP and chin[2] < _CHIN_UP
        shaped = is_low and chin[1] > _CHIN_AHEAD and ahead > _JAW_LENGTH and rise < _JAW_SLOPE * ahead
        named = hints.kind(bone) == "jaw"
        if shaped or named:
            scores[bone] = (shaped + named, tree.carried[bone], tree.skinned[bone], tree.counts[bone])
    return max(scores, key=scores.__getitem__, default=None)


def _eyes(tree: Tree, members: list[int], joints: Floats, centres: Floats, hints: Hints) -> tuple[int, ...]:
    """A mirrored pair in the front of the head, each at the middle of a small rigid ball."""
    skin = tree.skin
    x, y, z = joints.T
    in_front = (np.abs(x) > _EYE_INNER) & (np.abs(x) < _EYE_OUTER) & (y > _EYE_AHEAD * np.abs(x)) & (z > 0)
    placed = [b for b in members if in_front[b] and tree.counts[b] < 3 and tree.counts[tree.parents[b]] > 2]
    scores = {}
    for left in (bone for bone in placed if x[bone] < 0):
        gaps = length(joints[placed] - joints[left] * [-1, 1, 1])
        right = placed[int(gaps.argmin())]
        if gaps.min() > _SAME_EYE or x[right] < 0:
            continue
        named = (hints.kind(left) == "eye") - (hints.kind(left) in ("other", "appendage"))
        if tree.skinned[left]:
            is_rigid = skin.rigid_shares[left] > _BALL_RIGID * skin.shares[left]
            ball = is_rigid and length(centres[left] - joints[left]) < _BALL_OFF
        else:
            ball = len(placed) == 2
        if named + ball > 0:
            twin = [b for b in placed if length(joints[b] - joints[right]) < _SAME_EYE]
            right = min(
                twin, key=lambda b: (hints.kind(b) != hints.kind(left), abs(skin.shares[b] - skin.shares[left]))
            )
            scores[left, right] = (named + ball, float(skin.rigid_shares[left]))
    return max(scores, key=scores.__getitem__, default=())
