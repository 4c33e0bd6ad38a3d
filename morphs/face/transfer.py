"""Transfer a donor head's channels onto another head, by bending the one face onto the other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from morphs.face.landmarks import Face, find_face
from morphs.face.surface import HeadSurface, head_surface
from morphs.names import FACE_CHANNELS
from rig import Body, Mesh
from rig.arrays import Bools, Floats, Ints, apply, dot, length, unit
from rig.geometry import edges_of, face_vectors, interpolate, scatter, vertex_areas, vertex_normals
from rig.human import HUMAN
from rig.humanoid import Humanoid

# Places on the usual face that both heads are pinned together at, and how firmly.
_PINS = np.array([
    (-3.2, 0, 3), (3.2, 0, 3), (0, 0, 1), (0, -3.8, 3), (0, -7, 4), (-2.5, -7, 3), (2.5, -7, 3), (0, -10.5, 2),
    (-3.2, 2.5, 1), (3.2, 2.5, 1), (-5, -4, 0.5), (5, -4, 0.5), (0, 6, 0.5),
])  # fmt: skip
_KNOTS = 60  # enough to shape a nose and lips, and few enough to solve at once
_KNOT_REACH = 3.5  # centimetres on the usual face
_FEW, _MANY = 1200, 12_000  # samples of the donor and of the target
_STIFF, _SUPPLE = (0.0,) * 8, (100.0, 10.0, 3.0, 1.0, 0.3, 0.3)  # a round each: the large shapes settle first
_SLACK, _FIRMNESS = 0.01, 20.0  # a box's corners only start the fit, and landmarks must hold
_ALIKE = 0.1  # centimetres; a stretched copy fits within it, and another face does not
_CORNERS = np.indices((2, 2, 2)).reshape(3, 8).T
_NO_BONES = Humanoid({}, (), np.eye(3))
_BLURS = (0.3, 0.9)  # centimetres on the usual face
_FAR = 1.0  # a tie this long counts for a quarter
_LEAST_TRUST = 1e-3  # above 0, or a piece with no trusted tie has no solution
_SKULL_PINS = (0.3, 0.3, 0.3)  # the sides and the crown are held loosely, since hair and ears mislead there
_MISFIT_SHARE = 0.7  # of the points; the rest may be horns or hair that the other head lacks
_SAME_WAY, _NEAR, _MISFITS = 0.3, 0.5, 3  # a pair counts if it faces alike, within some centimetres plus misfits
_NECK_LEVEL, _LINING_DEPTH = -13, 0.5  # centimetres: just under the chin, and behind the skin that shows
_LINK = 0.3  # an edge's pull on its ends, which makes a blur about as wide as it says
_TIE_SAMPLES, _TIE_SLACK = 30_000, 0.3  # only the triangle is taken from the search, so it can be rough
_LEAN = 0.4  # centimetres that a unit of difference between normals counts for; more than lips are apart


@dataclass(frozen=True, eq=False)
class _Samples:
    places: Floats
    normals: Floats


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

    def through(self, points: Floats, goals: Floats) -> Self:
        return replace(self, factors=np.linalg.lstsq(self.terms(points), goals)[0])

    def slopes(self, points: Floats) -> Floats:
        """What the warp does to a small offset at each point: (points, 3, 3)."""
        step = 1e-3 * self.reach
        return np.stack([self(points + step * axis) - self(points) for axis in np.eye(3)], axis=-1) / step


def fit_copy(donor: HeadSurface, target: HeadSurface, centimetre: float) -> Warp | None:
    """The stretch that makes the donor into the target, if one does. It is more exact than any landmark."""
    boxes = [np.where(_CORNERS, head.points.max(axis=0), head.points.min(axis=0)) for head in (donor, target)]
    start = Warp(boxes[0].mean(axis=0), float(np.ptp(boxes[0], axis=0).max()), np.zeros((0, 3)), np.zeros((4, 3)))
    points, goals = _samples(donor, donor.triangles, _FEW), _samples(target, target.triangles, _MANY)
    warp, misfit = _drawn(start.through(*boxes), points, goals, boxes, np.full(8, _SLACK), centimetre, _STIFF)
    return warp if misfit < _ALIKE else None


def fit_face(donor: HeadSurface, donor_face: Face, target: HeadSurface, face: Face) -> Warp:
    """Start from the landmarks, then draw the donor's skin to the target's."""
    pins = [_pins(donor_face), _pins(face)]
    points = _samples(donor, _face_skin(donor, donor_face), _FEW)
    goals = _samples(target, _face_skin(target, face), _MANY)
    origin, reach = pins[0].mean(axis=0), _KNOT_REACH * donor_face.centimetre
    linear = Warp(origin, reach, np.zeros((0, 3)), np.zeros((4, 3))).through(*pins)
    knots = (np.vstack([pins[0], points.places[:: _FEW // _KNOTS]]) - origin) / reach
    start = Warp(origin, reach, knots, np.vstack([linear.factors, np.zeros_like(knots)]))
    firmness = _FIRMNESS * np.append(_PINS[:, 2], _SKULL_PINS)
    return _drawn(start, points, goals, pins, firmness, face.centimetre, _SUPPLE)[0]


def _drawn(
    warp: Warp,
    points: _Samples,
    goals: _Samples,
    pins: Sequence[Floats],
    firmness: Floats,
    centimetre: float,
    stiffnesses: Sequence[float],
) -> tuple[Warp, float]:
    """The warp after a round of nearest points at each stiffness, and the centimetres by which it still misses."""
    from scipy.spatial import KDTree

    tree, terms, pin_terms = KDTree(goals.places, balanced_tree=False), warp.terms(points.places), warp.terms(pins[0])
    pinned = pin_terms.T * firmness
    factors, misfit = warp.factors, np.inf
    for stiffness in stiffnesses:
        placed = terms @ factors
        found = tree.query(placed)[1]
        planes, gaps = goals.normals[found], (goals.places[found] - placed) / centimetre
        misfit = float(np.quantile(np.abs(dot(gaps, planes)), _MISFIT_SHARE))
        trust = (dot(points.normals, planes) > _SAME_WAY) / (1 + (length(gaps) / (_NEAR + _MISFITS * misfit)) ** 2) ** 2
        # Each point is drawn to its goal's plane and not to the goal, so that it can slide along the skin.
        rows = (terms[:, :, None] * planes[:, None, :]).reshape(len(terms), -1)
        holding = pinned @ pin_terms + np.diag(np.append(np.zeros(4), np.full(len(warp.knots), stiffness)))
        matrix = rows.T @ (trust[:, None] * rows) + np.kron(holding, np.eye(3))
        wanted = rows.T @ (trust * dot(goals.places[found], planes)) + (pinned @ pins[1]).ravel()
        factors = np.linalg.solve(matrix, wanted).reshape(-1, 3)
    return replace(warp, factors=factors), misfit


def _pins(face: Face) -> Floats:
    skull = [(face.middle + side * face.side_out, face.core, face.levels[3]) for side in (-1, 1)]
    crown = (face.middle, face.core, face.levels[4])
    return np.array([*(face.spot(out, level) for out, level, _ in _PINS), *skull, crown])


def _face_skin(surface: HeadSurface, face: Face) -> Ints:
    """Without the neck's base, which heads cut at different heights."""
    triangles = surface.triangles[face.skin[surface.triangles[:, 0]]]
    return np.asarray(triangles[surface.points[triangles, 2].max(axis=1) > face.height(_NECK_LEVEL)])


def _samples(surface: HeadSurface, triangles: Ints, count: int) -> _Samples:
    corners, shares = scatter(surface.points, triangles, count)
    return _Samples(interpolate(surface.points, corners, shares), unit(face_vectors(surface.points, corners)))


class Transfer:
    """Each point of the target is tied to a place on the donor."""

    def __init__(self, donor: Sequence[Mesh], target: HeadSurface, face: Face) -> None:
        body = Body(HUMAN, tuple(donor))
        self._donor = head_surface(body, _NO_BONES, np.ones(len(body.positions), dtype=bool))
        triangles = self._donor.triangles
        warp = fit_copy(self._donor, target, face.centimetre)
        self.is_copy = warp is not None
        """The target is the donor stretched, so even its eyeballs and teeth can take the donor's motion."""
        if warp is None:
            drop = -self._offsets(FACE_CHANNELS.index("jaw_drop"))[:, 2]
            donor_face = find_face(self._donor, _NO_BONES, drop / drop.max() if drop.max() > 0 else None)
            warp = fit_face(self._donor, donor_face, target, face)
            is_outside = donor_face.skin & ~_inside(donor_face, self._donor.points)
            triangles = triangles[is_outside[triangles].sum(axis=1) >= 2]
        placed = warp(self._donor.points)
        self._slopes = warp.slopes(self._donor.points)
        self._corners, self._shares = _ties(target, placed, triangles, face)
        gaps = length(interpolate(placed, self._corners, self._shares) - target.points)
        self._smoothers = [] if self.is_copy else [_smoother(target, face, gaps, blur) for blur in _BLURS]

    def shape(self, frame: int, softly: bool = False) -> Floats:
        """`softly` is for shapes that part the lips: two heads' lips never line up exactly, and would tear."""
        offsets = interpolate(apply(self._slopes, self._offsets(frame)), self._corners, self._shares)
        return offsets if self.is_copy else self._smoothers[softly](offsets)

    def _offsets(self, frame: int) -> Floats:
        offsets = np.concatenate(
            [mesh.morphs[frame].offsets - mesh.morphs[0].offsets for mesh in self._donor.body.meshes]
        )
        return offsets[self._donor.vertices]


def _smoother(target: HeadSurface, face: Face, gaps: Floats, blur: float) -> Callable[[Floats], Floats]:
    """Spread motion along the surface, from where ties can be trusted to where they can't: far off, or in the mouth."""
    from scipy.sparse import csc_array, diags_array
    from scipy.sparse.linalg import splu

    points, edges = target.points, edges_of(target.triangles)
    trust = np.maximum(~_inside(face, points) / (1 + (gaps / (_FAR * face.centimetre)) ** 2) ** 2, _LEAST_TRUST)
    holds = trust * vertex_areas(points, target.triangles) / (blur * face.centimetre) ** 2 + 1e-9
    links = csc_array((np.full(2 * len(edges), _LINK), (edges.ravel(), edges[:, ::-1].ravel())), (len(points),) * 2)
    system = (diags_array(holds + links.sum(axis=1)) - links).tocsc()
    solver = splu(system, diag_pivot_thresh=0)
    is_skin = ~(face.in_eyes | face.in_mouth)
    return lambda offsets: solver.solve((holds * is_skin)[:, None] * offsets)


def _inside(face: Face, points: Floats) -> Bools:
    """The skin that lines the mouth and the sockets."""
    return face.skin & (points[:, 1] > face.core) & face.view.hides(points, _LINING_DEPTH * face.centimetre)


def _ties(target: HeadSurface, placed: Floats, triangles: Ints, face: Face) -> tuple[Ints, Floats]:
    """The nearest place that faces the same way: an upper lip must not take the motion of the lower."""
    from scipy.spatial import KDTree

    corners, shares = scatter(placed, triangles, _TIE_SAMPLES)
    lean = _LEAN * face.centimetre
    facing = interpolate(vertex_normals(placed, triangles), corners, shares)
    tree = KDTree(np.hstack([interpolate(placed, corners, shares), lean * unit(facing)]), balanced_tree=False)
    normals = vertex_normals(target.points, target.triangles)
    chosen = corners[tree.query(np.hstack([target.points, lean * normals]), eps=_TIE_SLACK)[1]]
    sides = placed[chosen[:, 1:]] - placed[chosen[:, :1]]
    along = apply(np.linalg.pinv(sides @ sides.mT, hermitian=True), apply(sides, target.points - placed[chosen[:, 0]]))
    within = np.maximum(np.column_stack([1 - along.sum(axis=1), along]), 0)
    return chosen, within / within.sum(axis=1, keepdims=True)
