"""Carry a donor head's channels onto another head, stretched and turned as its surface is."""

from collections.abc import Sequence

import numpy as np

from morphs.face.fitting import fit_face
from morphs.face.landmarks import Face, find_face
from morphs.face.surface import HeadSurface, head_surface
from rig.arrays import Floats, Ints, apply, length, smoothstep, unit
from rig.body import Body
from rig.edges import edges_of
from rig.human import HUMAN
from rig.humanoid.roles import Humanoid
from rig.mesh import Mesh
from rig.surface import interpolate, scatter, vertex_normals

_NO_BONES = Humanoid({}, (), np.eye(3))
_SMOOTHING_ROUNDS = 3


class Transfer:
    """Each point of the target is tied to a place on the donor's skin."""

    def __init__(self, donor: Sequence[Mesh], target: HeadSurface, face: Face) -> None:
        from scipy.sparse import csr_array, diags_array

        body = Body(HUMAN, tuple(donor))
        self._donor = head_surface(body, _NO_BONES, np.ones(len(body.positions), dtype=bool))
        donor_face = find_face(self._donor, _NO_BONES)
        warp = fit_face(self._donor, donor_face, target, face)
        placed = warp(self._donor.points)
        self._slopes = warp.slopes(self._donor.points)
        self._inner = face.in_eyes | face.in_mouth

        inner = donor_face.in_eyes | donor_face.in_mouth
        is_skin = (donor_face.skin | (self._donor.meshes == 0)) & ~inner
        corners, shares = _ties(target, placed, self._donor.triangles[is_skin[self._donor.triangles[:, 0]]], face)
        gaps = length(interpolate(placed, corners, shares) - target.points) / face.centimetre
        count = len(target.points)
        self._ties = csr_array(
            (shares.ravel(), (np.repeat(np.arange(count), 3), corners.ravel())), (count, len(placed))
        )

        # Where the two skins lie apart, neighbours may be tied to places far from each other.
        edges = edges_of(target.triangles)
        links = csr_array((np.ones(2 * len(edges)), (edges.ravel(), edges[:, ::-1].ravel())), (count, count))
        degrees = links.sum(axis=1)
        blur = 0.6 * smoothstep(0.1, 0.8, gaps) * (degrees > 0)
        self._smooth = diags_array(1 - blur) + diags_array(blur / np.maximum(degrees, 1)) @ links

    def shape(self, frame: int) -> Floats:
        """A frame's offsets on the target's skin. Eyeballs and teeth are left still."""
        own = np.concatenate([m.morphs[frame].offsets - m.morphs[0].offsets for m in self._donor.body.meshes])
        offsets = self._ties @ apply(self._slopes, own[self._donor.vertices])
        for _ in range(_SMOOTHING_ROUNDS):
            offsets = self._smooth @ offsets
        offsets[self._inner] = 0
        return np.asarray(offsets)


def _ties(target: HeadSurface, placed: Floats, triangles: Ints, face: Face) -> tuple[Ints, Floats]:
    """The nearest place that faces the same way: an upper lip must not take the motion of the lower."""
    from scipy.spatial import KDTree

    corners, shares = scatter(placed, triangles, 20_000)
    lean = 0.4 * face.centimetre
    facing = interpolate(vertex_normals(placed, triangles), corners, shares)
    tree = KDTree(np.hstack([interpolate(placed, corners, shares), lean * unit(facing)]), balanced_tree=False)
    normals = vertex_normals(target.points, target.triangles)
    chosen = corners[tree.query(np.hstack([target.points, lean * normals]), eps=0.3)[1]]
    sides = placed[chosen[:, 1:]] - placed[chosen[:, :1]]
    along = apply(np.linalg.pinv(sides @ sides.mT, hermitian=True), apply(sides, target.points - placed[chosen[:, 0]]))
    within = np.maximum(np.column_stack([1 - along.sum(axis=1), along]), 0)
    return chosen, within / within.sum(axis=1, keepdims=True)
