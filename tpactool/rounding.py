"""A body with the numbers that its package will give back."""

from dataclasses import replace

import numpy as np

from rig import Body, Mesh, Physics, strongest, weight_table
from rig.arrays import Floats
from rig.human import HUMAN
from tpactool.skeletons import read_skeleton, skeleton_item


def as_stored(body: Body) -> Body:
    """The human's skeleton is in no race's package, so it stays as it is."""
    skeleton = body.skeleton
    if not (np.array_equal(skeleton.origins, HUMAN.origins) and np.array_equal(skeleton.rotations, HUMAN.rotations)):
        skeleton = read_skeleton(skeleton_item("", "", skeleton, Physics((), ())))
    return Body(skeleton, tuple(_stored(mesh, len(skeleton)) for mesh in body.meshes))


def _stored(mesh: Mesh, bone_count: int) -> Mesh:
    bones, weights = strongest(weight_table(mesh.bones, mesh.weights, bone_count))
    return replace(mesh, positions=_single(mesh.positions), bones=bones, weights=_single(weights))


def _single(values: Floats) -> Floats:
    return values.astype(np.float32).astype(float)
