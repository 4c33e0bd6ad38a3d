"""How well a piece sits on a body. Measured on the skin's own triangles, which the fit never looks at."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from rig import Body, Pose, skin
from rig.arrays import Floats, Ints, gathered, unit
from rig.geometry import Volume, face_vectors, nearest_few, point_tree, signed_distance, solid_faces

DEEP = 0.005
"""A vertex further inside the skin than this is clipped."""
MOST_POINTS = 0.9
"""The quantile at which a piece's distance from the skin is read, so that a plume or a scabbard does not count."""
_CANDIDATES = 12  # triangles, by their middles, among which the nearest to a point is sought


@dataclass(frozen=True, eq=False)
class Surface:
    """A skin in one pose."""

    volume: Volume
    outer: Ints  # the triangles that can be seen at rest

    @cached_property
    def _tree(self) -> KDTree:
        return point_tree(gathered(self.volume.positions, self.outer).mean(axis=1))

    def distances(self, points: Floats) -> Floats:
        """To the skin, from either side."""
        found = nearest_few(self._tree, points, _CANDIDATES)
        return np.abs(signed_distance(points, gathered(self.volume.positions, self.outer.take(found, axis=0))))

    def depths(self, points: Floats) -> Floats:
        """How far inside each point is; 0 outside."""
        depths, inside = np.zeros(len(points)), self.volume.holds(points)
        if inside.any():
            depths[inside] = self.distances(points[inside])
        return depths


@dataclass(frozen=True)
class Clipping:
    at_rest: float  # the share of vertices that are clipped
    in_motion: float  # the mean share over the poses
    deepest: float  # metres, at rest or in any pose
    stand_off: float  # metres that nine vertices in ten are within, at rest
    lowest: float  # the height of the lowest vertex, at rest


@dataclass(frozen=True, eq=False)
class ClippingMeter:
    """A body at rest and in some poses, ready to have many pieces measured on it."""

    body: Body
    poses: Pose  # (frames, bones)

    @cached_property
    def _resting(self) -> Surface:
        positions = self.body.positions
        triangles = self.body.triangles[solid_faces(positions, self.body.triangles)]
        volume = Volume(positions, triangles)
        seen = volume.bounded_at(positions[triangles].mean(axis=1), unit(face_vectors(positions, triangles)))
        return Surface(volume, triangles[seen])

    @cached_property
    def _moving(self) -> list[Surface]:
        frames = skin(self.body.positions, self.body.weights, self.body.skeleton.rest, self.poses)
        return [Surface(Volume(positions, self._resting.volume.triangles), self._resting.outer) for positions in frames]

    def depths_in_motion(self, piece: Body, most: int | None = None) -> Floats:
        """How far inside the skin (poses, vertices) the piece is. With `most`, only about that many are tried."""
        some = _some(piece, most)
        frames = skin(piece.positions[some], piece.weights[some], self.body.skeleton.rest, self.poses)
        return np.array([surface.depths(posed) for surface, posed in zip(self._moving, frames, strict=True)])

    def stand_off(self, piece: Body, most: int | None = None) -> float:
        points = piece.positions[_some(piece, most)]
        return float(np.quantile(self._resting.distances(points) * ~self._resting.volume.holds(points), MOST_POINTS))

    def measure(self, piece: Body, most: int | None = None) -> Clipping:
        depths, moving = self._resting.depths(piece.positions), self.depths_in_motion(piece, most)
        return Clipping(
            at_rest=float((depths > DEEP).mean()),
            in_motion=float((moving > DEEP).mean()),
            deepest=float(max(depths.max(), moving.max())),
            stand_off=self.stand_off(piece, most),
            lowest=float(piece.positions[:, 2].min()),
        )


def _some(piece: Body, most: int | None) -> slice:
    return slice(None, None, len(piece.positions) // most + 1 if most else 1)
