"""The plane in which a body mirrors itself, and the pieces that have no twin across it."""

from dataclasses import dataclass

import numpy as np

from rig.arrays import Bools, Floats, Ints, length, unit
from rig.geometry import face_vectors, interpolate, point_tree, scatter

_SAMPLES, _PROBES = 12_000, 400
_FAR = 0.04  # of the size: a point whose image is further from the surface has no twin
_SQUARE = np.cos(np.radians(4))  # A plane this near to an axis is on it.
_ALMOST = 0.12  # of the share of twins: a flat body also mirrors from front to back
_HELD = 0.15  # of the size: a shorter piece does not mislead


@dataclass(frozen=True, eq=False)
class Mirror:
    normal: Floats
    offset: float
    share: float  # of the surface that has a twin

    def images(self, points: Floats) -> Floats:
        return np.asarray(points - 2 * (points @ self.normal - self.offset)[:, None] * self.normal)


class ScatteredSkin:
    """Points spread over a mesh."""

    def __init__(self, positions: Floats, triangles: Ints) -> None:
        self.corners, shares = scatter(positions, triangles, _SAMPLES)
        self.points = interpolate(positions, self.corners, shares)
        self.normals = unit(face_vectors(positions, self.corners))
        self.size = float(np.ptp(self.points, axis=0).max())
        self._tree = point_tree(self.points)

    def mirrors(self) -> list[Mirror]:
        """The best plane, and any other that is almost as good."""
        principal = np.linalg.eigh(np.cov(self.points.T))[1].T
        slanted = [axis for axis in principal if np.abs(axis).max() < _SQUARE]
        found = sorted(map(self.fitted, [*np.eye(3), *slanted]), key=lambda mirror: -mirror.share)
        kept: list[Mirror] = []
        for mirror in found:
            if mirror.share > found[0].share - _ALMOST and all(abs(mirror.normal @ k.normal) < 0.5 for k in kept):
                kept.append(mirror)
        return kept

    def _gaps(self, images: Floats) -> tuple[Floats, Ints]:
        gaps, nearest = self._tree.query(images, distance_upper_bound=2 * _FAR * self.size)
        return np.minimum(gaps / (_FAR * self.size), 2), np.minimum(nearest, _SAMPLES - 1)

    def fitted(self, normal: Floats, may_turn: bool = True) -> Mirror:
        probes = self.points[:: _SAMPLES // _PROBES]

        def scored(normal: Floats, offset: float) -> Mirror:
            gaps, _ = self._gaps(Mirror(normal, offset, 0).images(probes))
            return Mirror(normal, offset, float(1 - np.minimum(gaps, 1).mean()))

        starts = np.quantile(self.points @ normal, np.linspace(0.3, 0.7, 9))
        best = max((scored(normal, offset) for offset in starts), key=lambda mirror: mirror.share)
        for _ in range(12):
            gaps, nearest = self._gaps(best.images(probes))
            ones, twins = probes[gaps < 1], self.points[nearest[gaps < 1]]
            if not len(ones):
                return best
            if may_turn:
                normal = unit(np.sign((ones - twins) @ best.normal) @ (ones - twins) + 1e-9 * self.size * best.normal)
            best = Mirror(normal, float(np.median((ones + twins) @ normal) / 2), 0)
        if np.abs(normal).max() > _SQUARE:
            normal = np.rint(normal)
        return scored(normal, float(np.median((ones + twins) @ normal) / 2))

    def lone_pieces(self, mirror: Mirror, pieces: Ints) -> Bools:
        """Which vertices are of a long piece on one side only, such as a sword. `pieces` numbers each one's."""
        owners, lone = pieces[self.corners[:, 0]], []
        is_far = self._gaps(mirror.images(self.points))[0] > 0.6
        for piece in np.unique(owners[is_far]):
            own = owners == piece
            is_long = length(np.ptp(self.points[own], axis=0)) > _HELD * self.size
            if is_long and is_far[own].mean() > 0.5 and own.mean() < 0.3:
                lone.append(piece)
        return np.isin(pieces, lone)
