"""Skin in motion, for the checks to measure."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from blobber.contract import CLIP_FRAMES, NO_GAP, is_skin
from rig import Body, Mesh, Model, Pose, Skeleton, skin
from rig.arrays import Floats, Ints
from rig.geometry import ROUNDED_WELD, enclosed, has_three_corners, nearby_triangles, signed_distance, weld

MILLIMETRES = 1000.0
_NEIGHBOURS = 6  # triangles that a point is measured against as both move


@dataclass(frozen=True, eq=False)
class PosedFrames:
    """The rest pose, and then every frame of the contract's clips."""

    skeleton: Skeleton
    poses: Pose
    labels: tuple[str, ...]

    @classmethod
    def of(cls, model: Model) -> Self:
        skeleton = model.body.skeleton
        clips = [take.load() for take in model.takes if take.name.lower() in CLIP_FRAMES]
        rotations = np.concatenate([skeleton.rotations[None], *(clip.rotations for clip in clips)])
        origins = np.concatenate([skeleton.origins[None], *(clip.origins for clip in clips)])
        labels = (f"on frame {frame} of {clip.name}" for clip in clips for frame in range(len(clip)))
        return cls(skeleton, skeleton.pose(rotations, origins), ("at rest", *labels))

    def worst(self, values: Floats) -> tuple[float, str]:
        """The largest of values (frames, ...) in millimetres, and when it is first reached."""
        by_frame = MILLIMETRES * values.reshape(len(values), -1).max(axis=1, initial=0)
        return float(by_frame.max()), self.labels[int(np.round(by_frame, 3).argmax())]


@dataclass(frozen=True, eq=False)
class Hull:
    """Meshes as one surface, with their seams welded."""

    points: Floats
    triangles: Ints
    weights: Floats
    point_of: Ints  # for each vertex of the meshes

    @classmethod
    def of(cls, skeleton: Skeleton, meshes: tuple[Mesh, ...]) -> Self:
        body = Body(skeleton, meshes)
        first, point = weld(body.positions, ROUNDED_WELD)
        triangles = point[body.triangles]
        return cls(body.positions[first], triangles[has_three_corners(triangles)], body.weights[first], point)

    @classmethod
    def skin_of(cls, skeleton: Skeleton, meshes: tuple[Mesh, ...]) -> Self:
        return cls.of(skeleton, tuple(mesh for mesh in meshes if is_skin(mesh.name)) or meshes)

    def played(self, film: PosedFrames, chosen: Ints) -> Floats:
        """Where some of its points (...) are on every frame: (frames, ..., 3)."""
        used, places = np.unique(chosen, return_inverse=True)
        posed = skin(self.points[used], self.weights[used], film.skeleton.rest, film.poses)
        return posed[:, places.reshape(chosen.shape)]

    def heights(self, film: PosedFrames, other: "Hull", chosen: Ints) -> Floats:
        """How far outside this surface some points of another are on every frame: (frames, points)."""
        near = self.triangles[nearby_triangles(other.points[chosen], self.points, self.triangles, _NEIGHBOURS)]
        # A point that moves rigidly with all its neighbours keeps its height, and most do.
        own = other.weights[chosen]
        moves = (own.max(axis=1) < 1 - 1e-6) | (np.abs(self.weights[near] - own[:, None, None]) > 1e-6).any(
            axis=(1, 2, 3)
        )
        heights = np.tile(signed_distance(other.points[chosen], self.points[near]), (len(film.labels), 1))
        if moves.any():
            points, corners = other.played(film, chosen[moves]), self.played(film, near[moves])
            for start in range(0, len(heights), 8):
                heights[start : start + 8, moves] = signed_distance(
                    points[start : start + 8], corners[start : start + 8]
                )
        # Where two skins overlap, as lips do, a point can be outside its neighbours and yet buried.
        doubtful = np.flatnonzero((MILLIMETRES * heights > NO_GAP).any(axis=1))
        if len(doubtful):
            frames = replace(film, poses=film.poses[doubtful])
            skins, spots = self.played(frames, np.arange(len(self.points))), other.played(frames, chosen)
            for frame, posed, at in zip(doubtful, skins, spots, strict=True):
                out = np.flatnonzero(heights[frame] > 0)
                heights[frame, out[enclosed(at[out], posed, self.triangles)]] *= -1
        return heights
