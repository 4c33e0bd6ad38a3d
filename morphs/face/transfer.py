"""Carry a donor head's channels onto another head, stretched and turned as its surface is."""

from collections.abc import Callable, Sequence

import numpy as np

from morphs.face.fitting import fit_copy, fit_face
from morphs.face.landmarks import Face, find_face
from morphs.face.names import FACE_CHANNELS
from morphs.face.surface import HeadSurface, head_surface
from rig.arrays import Bools, Floats, Ints, apply, length, unit
from rig.body import Body
from rig.edges import edges_of
from rig.human import HUMAN
from rig.humanoid.roles import Humanoid
from rig.mesh import Mesh
from rig.surface import interpolate, scatter, vertex_areas, vertex_normals

_NO_BONES = Humanoid({}, (), np.eye(3))
_BLURS = (0.3, 0.9)  # centimetres on the usual face
_FAR = 1.0  # a tie this long counts for a quarter
_LEAST_TRUST = 1e-3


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
    links = csc_array((np.full(2 * len(edges), 0.3), (edges.ravel(), edges[:, ::-1].ravel())), (len(points),) * 2)
    system = (diags_array(holds + links.sum(axis=1)) - links).tocsc()
    solver = splu(system, diag_pivot_thresh=0)
    is_skin = ~(face.in_eyes | face.in_mouth)
    return lambda offsets: solver.solve((holds * is_skin)[:, None] * offsets)


def _inside(face: Face, points: Floats) -> Bools:
    """The skin that lines the mouth and the sockets."""
    return face.skin & (points[:, 1] > face.core) & face.view.hides(points, 0.5 * face.centimetre)


def _ties(target: HeadSurface, placed: Floats, triangles: Ints, face: Face) -> tuple[Ints, Floats]:
    """The nearest place that faces the same way: an upper lip must not take the motion of the lower."""
    from scipy.spatial import KDTree

    corners, shares = scatter(placed, triangles, 30_000)
    lean = 0.4 * face.centimetre
    facing = interpolate(vertex_normals(placed, triangles), corners, shares)
    tree = KDTree(np.hstack([interpolate(placed, corners, shares), lean * unit(facing)]), balanced_tree=False)
    normals = vertex_normals(target.points, target.triangles)
    chosen = corners[tree.query(np.hstack([target.points, lean * normals]), eps=0.3)[1]]
    sides = placed[chosen[:, 1:]] - placed[chosen[:, :1]]
    along = apply(np.linalg.pinv(sides @ sides.mT, hermitian=True), apply(sides, target.points - placed[chosen[:, 0]]))
    within = np.maximum(np.column_stack([1 - along.sum(axis=1), along]), 0)
    return chosen, within / within.sum(axis=1, keepdims=True)
