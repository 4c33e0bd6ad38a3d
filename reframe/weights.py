"""Give a bone that moves no skin its share of its neighbour's."""

from collections.abc import Collection, Mapping

import numpy as np

from rig import Body, Skeleton, by_mesh, with_weights
from rig.arrays import FORWARD, TINY, Floats, length, smoothstep
from rig.human import HUMAN, SIDES, arm, arm_twists, leg
from rig.humanoid import SkinRegions

_SKIRT_ON_THIGHS = 0.9
_LEAST_WEIGHT = 1e-4


def shared_weights(skin: SkinRegions, joints: Floats, own: Collection[str]) -> Floats:
    """The weight table (vertices, 28), with skin on the spine and on every bone of a limb."""
    table = skin.weights.copy()
    for side in SIDES:  # A twist bone that lay elsewhere on the limb hands its skin back first.
        for main, twist in zip(HUMAN.indices(arm(side)[:2]), HUMAN.indices(arm_twists(side)), strict=True):
            if HUMAN.names[twist] not in own:
                table[:, main] += table[:, twist]
                table[:, twist] = 0
    at = dict(zip(HUMAN.names, joints, strict=True))
    if {"l_thigh", "r_thigh"} <= set(own):
        _share_skirt(table, skin, at)

    def share(giver: str, taker: str, span: Floats, start: float, end: float) -> None:
        """The taker's share grows from `start` to `end`, which are multiples of `span` from its own joint."""
        give, take = HUMAN.index(giver), HUMAN.index(taker)
        if taker in own and skin.has(taker):
            return
        along = (skin.positions - at[taker]) @ span / max(float(span @ span), TINY)
        moved = table[:, give] * smoothstep(start, end, along)
        table[:, give] -= moved
        table[:, take] += moved

    for lower, upper in (("pelvis", "spine"), ("spine", "spine1"), ("spine1", "spine2")):
        share(lower, upper, (at["neck"] - at["pelvis"]) / 4, -0.6, 0.6)
    for side in SIDES:
        shoulder, elbow, wrist = arm(side)
        upper_twist, lower_twist = arm_twists(side)
        share(shoulder, elbow, at[elbow] - at[shoulder], -0.3, 0.3)
        share(elbow, wrist, at[wrist] - at[elbow], -0.1, 0.1)
        share(shoulder, upper_twist, at[elbow] - at[shoulder], -0.35, 0.3)
        share(elbow, lower_twist, at[wrist] - at[elbow], -0.35, 0.3)
        hip, knee, ankle, ball = leg(side)
        share(hip, knee, at[knee] - at[hip], -0.3, 0.3)
        share(knee, ankle, at[ankle] - at[knee], -0.12, 0.06)
        share(ankle, ball, FORWARD * ((at[ball] - at[ankle]) @ FORWARD), -0.25, 0.2)
    return table


def _share_skirt(table: Floats, skin: SkinRegions, at: Mapping[str, Floats]) -> None:
    """A skirt's own bones are folded away, so the thighs move it, or the legs would walk out through it."""
    hanging = np.flatnonzero(skin.trailing)
    hips, across = (at["l_thigh"] + at["r_thigh"]) / 2, at["r_thigh"] - at["l_thigh"]
    x, y, z = ((skin.positions[hanging] - hips) / max(float(length(at["l_calf"] - at["l_thigh"])), TINY)).T
    if not ((z < -0.3) & (y > 0.1) & (skin.trailing[hanging] > 0.5)).any():
        return  # Nothing hangs before the thighs: these bones are a tail's, or the hips' own.
    share = _SKIRT_ON_THIGHS * smoothstep(0.0, 0.6, -z) * (1 - smoothstep(1.0, 1.6, np.hypot(x, y)))
    moved = np.minimum(share * skin.trailing[hanging], table[hanging, HUMAN.index("pelvis")])
    right = smoothstep(-0.8, 0.8, (skin.positions[hanging] - hips) @ across / max(float(across @ across), TINY))
    for role, gain in (("pelvis", -moved), ("l_thigh", moved * (1 - right)), ("r_thigh", moved * right)):
        table[hanging, HUMAN.index(role)] += gain


def reweighted(body: Body, skeleton: Skeleton, losses: Floats, gains: Floats) -> Body:
    """The body on this skeleton, with weight (vertices, bones) moved between bones. Other vertices stay as they are."""
    old = np.pad(body.weights, ((0, 0), (0, len(skeleton) - len(body.skeleton))))
    # Some of what is lost may have been shared out to other bones since. Those then give it up.
    left = np.maximum(old - losses, 0) + TINY * old
    left *= np.maximum(1 - gains.sum(axis=1, keepdims=True), 0) / np.maximum(left.sum(axis=1, keepdims=True), TINY**2)
    table = left + gains
    tables = by_mesh(np.where(table > _LEAST_WEIGHT, table, 0), body.meshes)
    changes = zip(body.meshes, tables, by_mesh(gains, body.meshes), strict=True)
    return Body(skeleton, tuple(with_weights(mesh, new) if gain.any() else mesh for mesh, new, gain in changes))
