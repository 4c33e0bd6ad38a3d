"""Several meshes as one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rig.arrays import Floats
from rig.mesh import Mesh, Morph


def joined(meshes: Sequence[Mesh]) -> Mesh:
    """Meshes that have the same shape keys, as one with the first's name and material."""
    if len(meshes) == 1:
        return meshes[0]
    width = max(mesh.weights.shape[1] for mesh in meshes)
    starts = np.cumsum([0, *(len(mesh.positions) for mesh in meshes)])

    def padded(table: NDArray[Any]) -> NDArray[Any]:
        return np.pad(table, ((0, 0), (0, width - table.shape[1])))

    def stacked(parts: Sequence[Floats | None], blank: Sequence[float]) -> Floats | None:
        if all(part is None for part in parts):
            return None
        sizes = np.diff(starts)
        return np.vstack(
            [np.tile(blank, (n, 1)) if part is None else part for part, n in zip(parts, sizes, strict=True)]
        )

    def morph(parts: Sequence[Morph]) -> Morph:
        moves = any(part.offsets.any() for part in parts)
        offsets = np.vstack([part.offsets for part in parts]) if moves else still
        return Morph(parts[0].name, offsets, stacked([part.normal_offsets for part in parts], [0.0] * 3))

    still = np.zeros((starts[-1], 3))
    return Mesh(
        name=meshes[0].name,
        positions=np.vstack([mesh.positions for mesh in meshes]),
        normals=np.vstack([mesh.normals for mesh in meshes]),
        uvs=np.vstack([mesh.uvs for mesh in meshes]),
        triangles=np.vstack([mesh.triangles + start for mesh, start in zip(meshes, starts, strict=False)]),
        bones=np.vstack([padded(mesh.bones) for mesh in meshes]),
        weights=np.vstack([padded(mesh.weights) for mesh in meshes]),
        material=meshes[0].material,
        colours=stacked([mesh.colours for mesh in meshes], [1.0] * 4),
        morphs=tuple(map(morph, zip(*(mesh.morphs for mesh in meshes), strict=True))),
    )
