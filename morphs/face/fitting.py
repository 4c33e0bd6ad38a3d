"""Bend one face onto another."""

from dataclasses import dataclass

import numpy as np

from morphs.face.landmarks import Face
from morphs.face.surface import HeadSurface
from rig.arrays import Floats, dot, length, unit
from rig.surface import face_vectors, interpolate, scatter

# Places on the usual face that both heads are pinned together at, and how firmly.
_PINS = np.array([
    (-3.2, 0, 3), (3.2, 0, 3), (0, 0, 1), (0, -3.8, 3), (0, -7, 4), (-2.5, -7, 3), (2.5, -7, 3), (0, -10.5, 2),
    (-3.2, 2.5, 1), (3.2, 2.5, 1), (-5, -4, 0.5), (5, -4, 0.5), (0, 6, 0.5),
])  # fmt: skip
_KNOTS = 60
_KNOT_REACH = 3.5  # centimetres on the usual face
_STIFFNESSES = (1e4,) * 8 + (1.0, 0.3, 0.1, 0.03, 0.03)  # the first rounds only stretch and turn


@dataclass(frozen=True, eq=False)
class Warp:
    """A linear map, and smooth bumps around some knots."""

    origin: Floats  # (3,)
    reach: float
    knots: Floats  # (knots, 3), from the origin, in reaches
    factors: Floats  # (4 + knots, 3)

    def terms(self, points: Floats) -> Floats:
        local = (points - self.origin) / self.reach
        squares = dot(local, local)[:, None] + dot(self.knots, self.knots) - 2 * local @ self.knots.T
        return np.column_stack([np.ones(len(points)), local, np.exp(-squares / 2)])

    def __call__(self, points: Floats) -> Floats:
        return self.terms(points) @ self.factors

    def slopes(self, points: Floats) -> Floats:
        """What the warp does to a small offset at each point: (points, 3, 3)."""
        step = 1e-3 * self.reach
        return np.stack([self(points + step * axis) - self(points) for axis in np.eye(3)], axis=-1) / step


def fit_face(donor: HeadSurface, donor_face: Face, target: HeadSurface, face: Face) -> Warp:
    """Start from the landmarks, then draw the donor's skin to the target's."""
    from scipy.spatial import KDTree

    points, normals = _skin_samples(donor, donor_face, 1200)
    goals, goal_normals = _skin_samples(target, face, 12_000)
    tree = KDTree(goals, balanced_tree=False)
    pins, pin_goals = _pins(donor_face), _pins(face)
    origin, reach = pins.mean(axis=0), _KNOT_REACH * donor_face.centimetre
    knots = (np.vstack([pins, points[:: len(points) // _KNOTS + 1]]) - origin) / reach
    blank = Warp(origin, reach, knots, np.zeros((4 + len(knots), 3)))
    terms, pin_terms = blank.terms(points), blank.terms(pins)
    firmness = np.append(_PINS[:, 2], [1, 1, 1])[:, None]

    factors = blank.factors.copy()
    factors[:4] = np.linalg.lstsq(pin_terms[:, :4], pin_goals)[0]
    for stiffness in _STIFFNESSES:
        placed = terms @ factors
        found = tree.query(placed)[1]
        planes, gaps = goal_normals[found], length(goals[found] - placed) / face.centimetre
        misfit = float(np.median(np.abs(dot(goals[found] - placed, planes)))) / face.centimetre
        trust = (dot(normals, planes) > 0.3) / (1 + (gaps / (0.4 + 3 * misfit)) ** 2) ** 2
        # Landmarks are rough. The better the skins alone agree, the less the landmarks count.
        pinning = firmness * (1e-3 + 30 * min(misfit, 0.3) ** 2 / 0.3**2)
        rows = (terms[:, :, None] * planes[:, None, :]).reshape(len(terms), -1)
        holding = pin_terms.T @ (pinning * pin_terms) + np.diag(np.append(np.zeros(4), np.full(len(knots), stiffness)))
        matrix = rows.T @ (trust[:, None] * rows) + np.kron(holding, np.eye(3))
        wanted = rows.T @ (trust * dot(goals[found], planes)) + (pin_terms.T @ (pinning * pin_goals)).ravel()
        factors = np.linalg.solve(matrix, wanted).reshape(-1, 3)
    return Warp(origin, reach, knots, factors)


def _pins(face: Face) -> Floats:
    skull = [(face.middle + side * face.side_out, face.core, face.levels[3]) for side in (-1, 1)]
    crown = (face.middle, face.core, face.levels[4])
    return np.array([*(face.spot(out, level) for out, level, _ in _PINS), *skull, crown])


def _skin_samples(surface: HeadSurface, face: Face, count: int) -> tuple[Floats, Floats]:
    """Points of the skin and their normals, without the neck's base, which heads cut at different heights."""
    triangles = surface.triangles[face.skin[surface.triangles[:, 0]]]
    is_high = surface.points[triangles, 2].max(axis=1) > face.height(-13)
    corners, shares = scatter(surface.points, triangles[is_high], count)
    return interpolate(surface.points, corners, shares), unit(face_vectors(surface.points, corners))
