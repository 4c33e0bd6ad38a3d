import numpy as np
from scipy.spatial import ConvexHull

from rig.arrays import unit
from rig.geometry.surface import face_vectors, open_edges, weld
from rig.mesh import Material, Mesh, joined
from tpactool import kinds
from tpactool.bodies import body_items
from tpactool.guids import NO_GUID
from tpactool.meshes import MeshPart, read_meshes


def open_edges_at_lod_1(sewn):
    points = unit(np.random.default_rng(0).normal(size=(4000, 3)))
    triangles = ConvexHull(points).simplices
    inward = (face_vectors(points, triangles) * points[triangles[:, 0]]).sum(axis=1) < 0
    triangles[inward] = triangles[inward, ::-1]
    bound = np.zeros((4000, 1), dtype=int), np.ones((4000, 1))
    ball = Mesh("ball", points, points, np.zeros((4000, 2)), triangles, *bound, Material("skin"))
    is_top = points[triangles[:, 0], 2] > 0
    halves = {"head": [MeshPart(ball.part(is_top), NO_GUID)], "body": [MeshPart(ball.part(~is_top), NO_GUID)]}
    items = [item for item in body_items("Ball", halves, 28, sewn=sewn) if item.kind == kinds.METAMESH]
    coarse = joined([part.mesh for item in items for part in read_meshes(item, 1)])
    assert len(coarse.triangles) < 0.6 * len(triangles)
    return len(open_edges(weld(coarse.positions)[1][coarse.triangles]))


def test_parts_that_are_simplified_together_keep_their_seam_closed():
    assert open_edges_at_lod_1(sewn=("head", "body")) == 0
    assert open_edges_at_lod_1(sewn=()) > 20
