"""Find the jaw and the eyes among a head's bones."""

import numpy as np

from rig.arrays import TINY, UP, Floats, length
from rig.humanoid.hints import Hints
from rig.humanoid.tree import Tree

_USUAL_SKULL_RISE = 0.35  # from the head's joint up to the middle of its skin, in head sizes


def find_face(
    tree: Tree, head: int, members: list[int], upright: Floats, torso_length: float, hints: Hints
) -> tuple[int | None, tuple[int, ...]]:
    """The jaw, and the left and right eye. `members` are the other bones that follow the head."""
    if not members:
        return None, ()
    skull = tree.skin.points[tree.skin.on([head])]
    size = float(np.percentile(length(skull - tree.joints[head]), 90)) if len(skull) > 20 else 0.4 * torso_length
    to_head = upright.T / max(size, TINY)
    joints = (tree.joints - tree.joints[head]) @ to_head
    centres = (tree.skin.centres - tree.joints[head]) @ to_head
    # A head's joint may sit far down the neck, which puts even the jaw high above it.
    raised = max(float(centres[head, 2]) - _USUAL_SKULL_RISE, 0.0) * UP if len(skull) > 20 else np.zeros(3)
    return _jaw(tree, members, joints - raised, centres - raised, hints), _eyes(tree, members, joints, centres, hints)


def _jaw(tree: Tree, members: list[int], joints: Floats, centres: Floats, hints: Hints) -> int | None:
    """It hinges low in the middle of the head, and carries the chin: forward, and downward."""
    scores = {}
    for bone in members:
        if abs(joints[bone, 0]) > 0.08 or hints.kind(bone) in ("other", "eye"):
            continue
        below = tree.subtree(bone)
        shares = tree.skin.shares[below]
        chin = shares @ centres[below] / shares.sum() if shares.any() else joints[tree.main_line(bone)[-1]]
        _, ahead, rise = chin - joints[bone]
        shaped = joints[bone, 2] < 0.5 and chin[1] > 0.1 and ahead > 0.12 and rise < 0.25 * ahead and chin[2] < 0.35
        named = hints.kind(bone) == "jaw"
        if shaped or named:
            scores[bone] = (shaped + named, tree.carried[bone], tree.skinned[bone], tree.counts[bone])
    return max(scores, key=scores.__getitem__, default=None)


def _eyes(tree: Tree, members: list[int], joints: Floats, centres: Floats, hints: Hints) -> tuple[int, ...]:
    """A mirrored pair in the front of the head, each at the middle of a small rigid ball."""
    skin = tree.skin
    x, y, z = joints.T
    placed = [
        b for b in members if 0.03 < abs(x[b]) < 0.6 and y[b] > 0.3 * abs(x[b]) and z[b] > 0 and tree.counts[b] < 3
    ]
    placed = [bone for bone in placed if tree.counts[tree.parents[bone]] > 2]
    scores = {}
    for left in (bone for bone in placed if x[bone] < 0):
        gaps = length(joints[placed] - joints[left] * [-1, 1, 1])
        right = placed[int(gaps.argmin())]
        if gaps.min() > 0.05 or x[right] < 0:
            continue
        named = (hints.kind(left) == "eye") - (hints.kind(left) == "other")
        if tree.skinned[left]:
            ball = skin.rigid_shares[left] > 0.8 * skin.shares[left] and length(centres[left] - joints[left]) < 0.2
        else:
            ball = len(placed) == 2
        if named + ball > 0:
            twin = [b for b in placed if length(joints[b] - joints[right]) < 0.05]
            right = min(
                twin, key=lambda b: (hints.kind(b) != hints.kind(left), abs(skin.shares[b] - skin.shares[left]))
            )
            scores[left, right] = (named + ball, float(skin.rigid_shares[left]))
    return max(scores, key=scores.__getitem__, default=())
