"""A simple simulation of cooked cloth, to show it. The game's own solver is not public, and will differ.

The page's `viewer/cloth.js` takes the same steps.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rig import Cloth, ClothCapsule, Mesh, Pose, Skeleton, skin, weight_table
from rig.arrays import TINY, Floats, dot, length, unit
from rig.geometry import reshaped
from rig.rotations import slerp


@dataclass(frozen=True)
class ClothMotion:
    """A record's own cloth values are not used, since their units are not known."""

    gravity: float = 9.81
    damping: float = 8.0  # a second: the rate at which it loses its speed
    bending: float = 0.005  # the share of a bend that one pass takes out
    squeezing: float = 0.005  # the same for an edge that is too short: real cloth folds finer than its triangles can
    rate: float = 960  # steps a second; many short steps stretch less than a few long ones that are solved well
    passes: int = 4  # over the constraints, in each such step
    stride: float = 0.015  # metres that a limb goes in a step into a pose; much more, and it passes through the cloth
    most_work: int = 200_000  # constraints times strides: dense cloth takes longer ones, or the picture would be slow
    fewest_strides: int = 8
    moving_rate: float = 120  # steps a second, on the way into that pose
    still_rate: float = 40  # and once there
    still: int = 16  # steps
    calming: int = 24  # short steps that keep no speed, or what the long ones left undone would fling the cloth


CLOTH_MOTION = ClothMotion()


class ClothSolver:
    def __init__(self, cloth: Cloth, capsules: Sequence[ClothCapsule], skeleton: Skeleton) -> None:
        self.cloth, self.rest = cloth, skeleton.rest
        self.radii = np.array([capsule.radii for capsule in capsules]).reshape(-1, 2)
        self.carried = np.vstack([cloth.points, *(capsule.ends for capsule in capsules)])
        self.weights = np.vstack(
            [weight_table(cloth.bones, cloth.weights, len(skeleton)), _end_weights(capsules, skeleton)]
        )
        self.weights[~self.weights.any(axis=1), 0] = 1
        masses = cloth.inverse_masses[cloth.pairs]
        stiffness = np.where(cloth.is_edge, 1.0, CLOTH_MOTION.bending)
        self.pulls = masses * (stiffness / np.maximum(masses.sum(axis=1), TINY))[:, None]
        self.squeezes = np.where(cloth.is_edge, CLOTH_MOTION.squeezing, 1.0)
        columns = (*cloth.pairs.T, cloth.rest_lengths, self.squeezes, *np.hsplit(self.pulls, 2))
        self.sets = list(zip(*(np.split(column, cloth.set_ends[:-1]) for column in columns), strict=True))
        self.tethers = np.where(cloth.freedom > 0, cloth.anchor_lengths, np.inf)
        self.now, self.speed = cloth.points.copy(), np.zeros_like(cloth.points)

    def skinned(self, pose: Pose) -> Floats:
        """Where the bones put the particles, and then the capsules' ends."""
        return skin(self.carried, self.weights, self.rest, pose)

    def step(self, carried: Floats, seconds: float, passes: int) -> None:
        cloth, count = self.cloth, len(self.now)
        home, ends = carried[:count], carried[count:].reshape(-1, 2, 3)
        self.speed *= np.exp(-CLOTH_MOTION.damping * seconds)
        self.speed[:, 2] -= CLOTH_MOTION.gravity * seconds
        points = self.now + seconds * self.speed
        _collide(points, ends, self.radii)
        points[:, 2] = np.maximum(points[:, 2], np.minimum(home[:, 2], 0))
        points = _within(_within(points, home, cloth.freedom), home[cloth.anchors], self.tethers)
        for _ in range(passes):
            for first, second, rest, squeezes, first_pull, second_pull in self.sets:
                a, b = points.take(first, axis=0), points.take(second, axis=0)
                span = b - a
                excess = 1 - rest / (length(span) + TINY)
                span *= np.maximum(excess, squeezes * excess)[:, None]
                points[first], points[second] = a + first_pull * span, b - second_pull * span
        self.now, self.speed = points, (points - self.now) / seconds

    def settle(self, skeleton: Skeleton, pose: Pose) -> Floats:
        """Bring the cloth from the rest pose into this one. Returns what `skinned` gives there."""
        rotations, origins = pose.local(skeleton.parents)
        # The whole body starts turned and placed as it will be, so that only its limbs travel.
        start = np.vstack([rotations[:1], skeleton.rotations[1:]])
        travel = length(self.skinned(pose) - self.skinned(skeleton.pose(start, origins))).max()
        most = max(CLOTH_MOTION.most_work // (len(self.pulls) + 1), CLOTH_MOTION.fewest_strides)
        strides = min(int(travel / CLOTH_MOTION.stride) + 1, most)
        way = self.skinned(skeleton.pose(slerp(start, rotations, np.linspace(0, 1, strides + 1)[:, None]), origins))
        self.now = way[0, : len(self.now)]
        for carried in way[1:]:
            self.step(carried, 1 / CLOTH_MOTION.moving_rate, 1)
        for _ in range(CLOTH_MOTION.still):
            self.step(way[-1], 1 / CLOTH_MOTION.still_rate, 1)
        self.speed[:] = 0
        return np.asarray(way[-1])


def _collide(points: Floats, ends: Floats, radii: Floats) -> None:
    for (start, end), (start_radius, end_radius) in zip(ends, radii, strict=True):
        axis, out = end - start, points - start
        along = (out @ axis / (axis @ axis + TINY)).clip(0, 1)
        out -= along[:, None] * axis
        least = start_radius + along * (end_radius - start_radius)
        if len(inside := np.flatnonzero(dot(out, out) < least**2)):
            points[inside] += least[inside, None] * unit(out[inside]) - out[inside]


def _within(points: Floats, centres: Floats, radii: Floats) -> Floats:
    out = points - centres
    return np.asarray(centres + out * np.minimum(radii / (length(out) + TINY), 1)[:, None])


def _end_weights(capsules: Sequence[ClothCapsule], skeleton: Skeleton) -> Floats:
    """Every bone's weight on each end of the capsules. Native has ends whose only bone has the weight 0."""
    rows = [[bones.get(name, -TINY) + TINY for name in skeleton.names] for one in capsules for bones in one.bones]
    table = np.array(rows).reshape(-1, len(skeleton))
    return np.asarray(table / np.maximum(table.sum(axis=1, keepdims=True), TINY))


def settled_cloth(cloth: Cloth, capsules: Sequence[ClothCapsule], skeleton: Skeleton, pose: Pose) -> Floats:
    """How far each particle (particles, 3) hangs from where its bones put it, in a pose that is kept."""
    solver = ClothSolver(cloth, capsules, skeleton)
    carried = solver.settle(skeleton, pose)
    return solver.now - carried[: len(solver.now)]


def draped(mesh: Mesh, cloth: Cloth, moves: Floats) -> Mesh:
    """The posed mesh, moved with its particles."""
    positions = mesh.positions + np.einsum("vk,vkc->vc", cloth.shares, moves[cloth.corners])
    return reshaped(mesh, positions)
