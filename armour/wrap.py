"""The field that takes the human's skin onto another body's, and whatever lies over it along."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from armour.bone_warp import BoneWarp
from armour.skin import OuterSkin
from rig.arrays import Floats, apply, dot
from rig.geometry import nearest_points, sum_by
from rig.human import HUMAN, SIDES, TRUNK, arm, arm_twists, grip, leg

_ENOUGH_SKIN = 8  # samples: with fewer, a part is missing and its girth is left alone
_WHOLE = np.ones(3, dtype=bool)
_ACROSS = np.array([False, True, True])  # A bone's X runs along it, and lengths come from the joints.

# The bones that are measured together, and along which of their first one's axes.
_PARTS = (
    *(((bone,), _ACROSS) for bone in ("pelvis", "spine", "spine1", "neck")),
    (("spine2", "l_clavicle", "r_clavicle"), _ACROSS),
    (("head",), _WHOLE),
    *(((bone,), _ACROSS) for side in SIDES for bone in leg(side)[:2]),
    *((leg(side)[:1:-1], _WHOLE) for side in SIDES),
    *((pair, _ACROSS) for side in SIDES for pair in zip(arm(side), arm_twists(side), strict=False)),
    *(((arm(side)[2], grip(side)), _WHOLE) for side in SIDES),
)
_TORSO = (*TRUNK[:4], "l_thigh", "r_thigh", "l_clavicle", "r_clavicle")
_AROUND = dict.fromkeys(TRUNK[:4], _TORSO) | {leg(side)[0]: leg(side)[:2] for side in SIDES}
_SLICE = 0.7  # of a trunk bone's own spread in height, over which its girth is measured
_NODES = 900  # 5 cm apart on a man. Finer shapes are left to the clearing.
_PROBES = 5000  # samples of the human's skin that look for a match: five for each node
_REACHES = (0.12, 0.09, 0.07, 0.05, 0.04, 0.03, 0.025, 0.02)  # metres: broad shapes are matched before fine ones
_FINEST = 0.025  # the reach with which armour follows the nodes: half their spacing, so that none shows as a bump
_FACING = 2.0  # the reaches of distance that a unit of difference between normals is worth
_SAME_LIMB = 0.15  # the metres that being on another limb is worth
_OTHER_LIMB = 0.08  # likewise, when nodes share a point, and less so that no seam shows at a shoulder
_BULK = 0.07  # Skin with so many metres of flesh behind it must be covered.
_BURIED = 0.05  # metres under the skin that the point so far behind it must still be, or it is near the far side
_SLACK = 0.5  # A match may be this much further than the best, as many are averaged.
_TRACE = 0.005  # So little weight on a far bone would cost time and move nothing.
_CHUNK = 192  # points at a time, so that their shares stay in the processor's cache

# Which limb each bone (28, 4) is of: the trunk with the legs, the head, and each arm.
_LIMBS = np.zeros((len(HUMAN), 4))
for _limb, _root in enumerate(("pelvis", "head", *(arm(side)[0] for side in SIDES))):
    _LIMBS[HUMAN.subtree(HUMAN.index(_root))] = np.eye(4)[_limb]


@dataclass(frozen=True, eq=False)
class Girths:
    """For each bone, the map that gives skin of the right length the right girth. All is in the human's stance."""

    linear: Floats  # (28, 3, 3)
    offsets: Floats  # (28, 3)

    @classmethod
    def between(cls, points: Floats, weights: Floats, target: OuterSkin) -> Self:
        """`points` are the human's skin, warped to the target's joints. A part with no skin stays as it is."""
        linear, offsets = np.tile(np.eye(3), (len(HUMAN), 1, 1)), np.zeros((len(HUMAN), 3))
        for names, scaled in _PARTS:
            bones = HUMAN.indices(names)
            axes = HUMAN.rest.axes[bones[0]]
            shares = [table[:, bones].sum(axis=1) ** 2 for table in (weights, target.weights)]
            if names[0] in _AROUND and shares[0].any():
                # Riggers part the trunk and the thighs where they please, so these are cut at one height in both.
                level, thickness = _middle_and_spread(points[:, 2], shares[0])
                around = HUMAN.indices(_AROUND[names[0]])
                shares = [
                    table[:, around].sum(axis=1) ** 2 * np.exp(-(((cloud[:, 2] - level) / (_SLICE * thickness)) ** 2))
                    for cloud, table in ((points, weights), (target.points, target.weights))
                ]
            if min(share.sum() for share in shares) < _ENOUGH_SKIN:
                continue
            (start, before), (end, after) = map(_middle_and_spread, (points @ axes, target.points @ axes), shares)
            scales = np.where(scaled, after / before, 1)
            linear[bones] = axes * scales @ axes.T
            offsets[bones] = axes @ np.where(scaled, end - scales * start, 0)
        return cls(linear, offsets)

    def blended(self, weights: Floats) -> Floats:
        """The linear maps (n, 3, 3) of points with this weight table."""
        return (weights @ self.linear.reshape(-1, 9)).reshape(-1, 3, 3)

    def scaled(self, points: Floats, weights: Floats) -> Floats:
        return apply(self.blended(weights), points) + weights @ self.offsets


def _middle_and_spread(points: Floats, shares: Floats) -> tuple[Floats, Floats]:
    shares = shares / shares.sum(dtype=float)
    middle = shares @ points
    return middle, np.sqrt(np.maximum(shares @ points**2 - middle**2, 0)) + 1e-6


@dataclass(frozen=True, eq=False)
class Wrap:
    """Both bodies are in the human's stance."""

    warp: BoneWarp
    girths: Girths
    nodes: Floats  # (n, 3), spread over the human's skin
    node_weights: Floats  # (n, 28), the human's
    swells: Floats  # (n, 3), from where the warp leaves each node to the other's skin
    worn_weights: Floats  # (n, 28), the other's there

    @classmethod
    def between(cls, human: OuterSkin, target: OuterSkin, warp: BoneWarp) -> Self:
        points, weights = human.points[:_PROBES], human.weights[:_PROBES].astype(float)
        warped = warp.points(points, weights)
        girths = Girths.between(warped, weights, target)
        moved = girths.scaled(warped, weights)
        chosen = _spread(points, _NODES)
        nodes, limbs = points[chosen], weights @ _LIMBS

        normals, goals = human.normals[:_PROBES], target.points[: 2 * _PROBES]
        goal_normals, goal_limbs = target.normals[: len(goals)], target.weights[: len(goals)] @ _LIMBS
        bulk = np.flatnonzero(target.clearance((goals - _BULK * goal_normals)[:_PROBES]).distances < -_BURIED)
        closeness = np.empty((len(points), len(nodes)), np.float32)
        for reach in _REACHES:
            here, there = _features(moved, normals, limbs, reach), _features(goals, goal_normals, goal_limbs, reach)
            matches, callers = nearest_points(here, there, _SLACK)[0], nearest_points(there[bulk], here, _SLACK)[0]
            # A paunch or a hump that no point has reached calls the nearest ones. A tail or a horn is too thin to.
            pulls = goals[matches] - moved + sum_by(callers, goals[bulk] - moved[callers], len(moved))
            votes = 1 + np.bincount(callers, minlength=len(moved))
            left, right = _terms(points, limbs, nodes, limbs[chosen], reach)
            for at in range(0, len(points), _CHUNK):
                closeness[at : at + _CHUNK] = _closeness(left[at : at + _CHUNK], right)
            totals = closeness @ np.ones((len(nodes), 1), np.float32)
            sums = closeness.T @ (np.column_stack([pulls, votes]) / totals).astype(np.float32)
            moved = moved + closeness @ (sums[:, :3] / sums[:, 3:]) / totals
        worn = closeness.T @ (target.weights[matches] / totals) / (closeness.T @ (1 / totals))
        return cls(warp, girths, nodes, weights[chosen], (moved - warped)[chosen], worn)

    def points(self, points: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """Where points around the human go, and the other body's weights there.

        Their own weights say only which limb they are on, so that a hanging sleeve does not follow the thigh.
        """
        values = np.hstack([self.swells, self.node_weights, self.worn_weights, np.ones((len(self.nodes), 1))])
        values = values.astype(np.float32)
        left, right = _terms(points, weights @ _LIMBS, self.nodes, self.node_weights @ _LIMBS, _FINEST)
        sums = np.vstack([_closeness(left[at : at + _CHUNK], right) @ values for at in range(0, len(points), _CHUNK)])
        swells, under, worn = np.split(np.asfortranarray(sums[:, :-1] / sums[:, -1:]), [3, 3 + len(HUMAN)], axis=1)
        under = np.maximum(under - _TRACE, 0)
        return self.warp.points(points, under / under.sum(axis=1, keepdims=True, dtype=float)) + swells, worn


def _features(points: Floats, normals: Floats, limbs: Floats, reach: float) -> Floats:
    """Coordinates in which skin is near only to skin that faces its way, on the same limb."""
    return np.hstack([points, _FACING * reach * normals, _SAME_LIMB * limbs[:, 1:]])


def _spread(points: Floats, count: int) -> list[int]:
    """Points that are each as far as can be from those before."""
    columns = np.ascontiguousarray(points.T, dtype=np.float32)
    chosen, gaps = [0], np.full(len(points), np.inf, dtype=np.float32)
    while len(chosen) < min(count, len(points)):
        np.minimum(gaps, ((columns - columns[:, chosen[-1], None]) ** 2).sum(axis=0), out=gaps)
        chosen.append(int(gaps.argmax()))
    return chosen


def _terms(points: Floats, limbs: Floats, nodes: Floats, node_limbs: Floats, reach: float) -> tuple[Floats, Floats]:
    """Two matrices whose product (points, nodes) is 1 + (distance / reach) squared."""
    here, there = np.hstack([points, _OTHER_LIMB * limbs]), np.hstack([nodes, _OTHER_LIMB * node_limbs])
    left = np.column_stack([-2 * here, dot(here, here) + reach**2, np.ones(len(here))]) / reach**2
    right = np.vstack([there.T, np.ones(len(there)), dot(there, there)])
    return left.astype(np.float32), right.astype(np.float32, order="C")


def _closeness(left: Floats, right: Floats) -> Floats:
    """Each node's weight (points, nodes) on a point. The further a point is off the skin, the more nodes share it."""
    closeness: Floats = left @ right
    np.divide(1, closeness, out=closeness)
    closeness *= closeness
    closeness *= closeness
    return closeness
