"""Many capsules as arrays, in the model's space: distances to them, and points on their surface."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from rig import BonePhysics, Physics, Pose
from rig.arrays import TINY, Floats, Ints, dot, length, unit


@dataclass(frozen=True, eq=False)
class Shell:
    """Points on each capsule's surface, hidden ones included."""

    points: Floats  # (capsules, n, 3)
    normals: Floats  # (capsules, n, 3)
    along: Floats  # (capsules, n), 0 at the first end and 1 at the second
    areas: Floats  # (capsules, n), the surface that each point stands for


@dataclass(frozen=True, eq=False)
class Capsules:
    ends: Floats  # (capsules, 2, 3)
    radii: Floats  # (capsules,)

    def __len__(self) -> int:
        return len(self.radii)

    def gaps(self, points: Floats) -> Floats:
        """How far each point (n, 3) lies outside each capsule: (capsules, n), negative inside.

        The fit spends most of its time here, so this works in place and in the points' own precision.
        """
        starts, spans = self.ends[:, 0], self.ends[:, 1] - self.ends[:, 0]
        axes = unit(spans)
        columns = np.vstack([points.T, np.ones_like(points[:, 0]), dot(points, points)])
        along = np.column_stack([axes, -dot(axes, starts)]).astype(points.dtype) @ columns[:4]
        squares = np.column_stack([-2 * starts, dot(starts, starts), np.ones(len(self))]).astype(points.dtype) @ columns
        within = np.minimum(np.maximum(along, 0), length(spans).astype(points.dtype)[:, None])
        along *= 2
        along -= within
        along *= within
        squares -= along
        gaps: Floats = np.sqrt(np.abs(squares, out=squares), out=squares)
        gaps -= self.radii.astype(points.dtype)[:, None]
        return gaps

    def from_axis(self, capsules: Ints, points: Floats) -> tuple[Floats, Floats]:
        """For each point and its own capsule: how far along the axis it lies (0 to 1), and the way out to it."""
        spans = self.ends[:, 1] - self.ends[:, 0]
        offsets = points - self.ends[:, 0].take(capsules, axis=0)
        inverse = spans / np.maximum(dot(spans, spans), TINY)[:, None]
        along = np.clip(dot(offsets, inverse.take(capsules, axis=0)), 0, 1)
        return along, offsets - along[:, None] * spans.take(capsules, axis=0)

    def shell(self, directions: Floats) -> Shell:
        """Two points a capsule for each of some evenly spread directions: one on a cap and one on the side."""
        spans = self.ends[:, 1] - self.ends[:, 0]
        axes = unit(spans)
        heights = axes @ directions.T  # Even over -1 to 1, by Archimedes' theorem.
        sideways = unit(directions - heights[..., None] * axes[:, None])
        normals = np.concatenate([np.broadcast_to(directions, sideways.shape), sideways], axis=1)
        along = np.concatenate([np.heaviside(heights, 0), (heights + 1) / 2], axis=1)
        points = self.ends[:, :1] + along[..., None] * spans[:, None] + self.radii[:, None, None] * normals
        areas = 2 * np.pi * self.radii[:, None] * np.column_stack([2 * self.radii, length(spans)])
        return Shell(points, normals, along, np.repeat(areas / len(directions), len(directions), axis=1))

    def clearance(self, shell: Shell) -> Floats:
        """How far each point of the shell lies outside all the other capsules: (capsules, n)."""
        gaps = self.gaps(shell.points.reshape(-1, 3).astype(np.float32)).reshape(len(self), len(self), -1)
        gaps[np.diag_indices(len(self))] = np.inf
        return np.asarray(gaps.min(axis=0))


@cache
def sphere_directions(count: int) -> Floats:
    """Unit vectors spread evenly, on a Fibonacci spiral from +Z to -Z."""
    steps = np.arange(count) + 0.5
    heights, turns = 1 - 2 * steps / count, np.pi * (3 - np.sqrt(5)) * steps
    rings = np.sqrt(1 - heights**2)
    return np.column_stack([rings * np.cos(turns), rings * np.sin(turns), heights])


def hit_bones(physics: Physics) -> Ints:
    return np.flatnonzero([body.hit is not None for body in physics.bones])


def hit_capsules(physics: Physics, pose: Pose) -> Capsules:
    """The capsules of `hit_bones`, where one pose puts them."""
    hits = [body.hit for body in physics.bones if body.hit]
    bones = hit_bones(physics)
    ends = np.reshape([hit.ends for hit in hits], (-1, 2, 3)) @ pose.axes[bones].mT + pose.positions[bones, None]
    return Capsules(ends, np.array([hit.radius for hit in hits]))


def with_head_scaled(physics: Physics, factor: float) -> Physics:
    """The head's hit radius times a factor. Native's data says that it alone does not scale with the agent."""

    def scaled(body: BonePhysics) -> BonePhysics:
        if body.hit is None or body.body_part != "head":
            return body
        hit = replace(body.hit, radius=body.hit.radius * factor)
        return replace(body, hit=hit, max_hit_radius=body.max_hit_radius * factor)

    return replace(physics, bones=tuple(map(scaled, physics.bones)))
