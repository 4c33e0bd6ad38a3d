"""What fills a slot that has nothing to show. The game's face builder reads a slot's first mesh unchecked."""

import numpy as np

from rig.arrays import UP
from rig.material import Material
from rig.mesh import Mesh
from rig.skeleton import Skeleton


def placeholder(skeleton: Skeleton, bone: str, material: Material) -> Mesh:
    """A speck inside the body, at a joint."""
    return Mesh(
        name="hidden",
        positions=skeleton.position(bone) + np.vstack([np.zeros(3), np.diag([1e-4, 1e-4, 1e-3])]),
        normals=np.tile(UP, (4, 1)),
        uvs=np.zeros((4, 2)),
        triangles=np.array([[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]]),
        bones=np.full((4, 1), skeleton.index(bone)),
        weights=np.ones((4, 1)),
        material=material,
    )
