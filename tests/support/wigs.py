"""Hair from another head, and how it fits."""

import numpy as np

from rig.body import Body
from rig.geometry.closest import nearest_on
from rig.geometry.surface import interpolate, scatter
from rig.mesh import Material, Mesh, joined
from tests.support.rigs import NO_BONES


def bowl(radius, middle):
    """A half ball, as hair from another head."""
    up, around = np.meshgrid(np.linspace(0, np.pi / 2, 8), np.linspace(0, 2 * np.pi, 17), indexing="ij")
    normals = np.stack([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)], axis=-1).reshape(-1, 3)
    corners = np.arange(7 * 17).reshape(7, 17)[:, :-1].reshape(-1, 1)
    triangles = np.vstack([corners + np.array([0, 1, 18]), corners + np.array([0, 18, 17])])
    none = np.zeros((len(normals), 0))
    mesh = Mesh(
        "wig", radius * normals + middle, normals, normals[:, :2], triangles, none.astype(int), none, Material("wig")
    )
    return Body(NO_BONES, (mesh,))


def heights_over(head, hair):
    """Of points spread evenly over all of the hair's surface. Negative inside the head."""
    head, hair = joined(head), joined(hair)
    points = interpolate(hair.positions, *scatter(hair.positions, hair.triangles, 3000))
    return nearest_on(points, head.positions, head.triangles).distances
