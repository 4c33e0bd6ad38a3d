"""Triangle meshes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from rig.arrays import Bools, Floats, Ints, apply, dot, unit
from rig.material import Material


@dataclass(frozen=True, eq=False)
class Morph:
    """A shape key."""

    name: str
    offsets: Floats  # (vertices, 3), added to the positions
    normal_offsets: Floats | None = None  # (vertices, 3), added to the normals


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles of one material, in the model's space and the skeleton's rest pose.

    An object with several materials is several meshes of one name. A vertex is repeated wherever
    its normal or UV differs between faces.
    """

    name: str
    positions: Floats  # (vertices, 3)
    normals: Floats  # (vertices, 3), unit
    uvs: Floats  # (vertices, 2), v = 0 at the top of the image
    triangles: Ints  # (triangles, 3), counter-clockwise from outside
    bones: Ints  # (vertices, influences); no columns when the mesh follows no bone
    weights: Floats  # (vertices, influences); a row sums to 1, or to 0 where the artist left it unweighted
    material: Material
    colours: Floats | None = None  # (vertices, 4), linear RGBA from 0 to 1
    morphs: tuple[Morph, ...] = ()
    parented: bool = False  # the file hangs it on a bone and does not skin it: a helmet, an eye, a prop

    def weight_on(self, bones: Ints) -> Floats:
        """How much of each vertex (vertices,) these bones move."""
        return np.asarray((self.weights * np.isin(self.bones, bones)).sum(axis=1))

    def transformed(self, linear: Floats, offset: Floats) -> Self:
        """The mesh under p -> linear p + offset, with one map (3, 3), (3,) for all or one for each vertex."""
        x, y, z = np.moveaxis(linear, -1, 0)
        cofactors = np.stack([np.cross(y, z), np.cross(z, x), np.cross(x, y)], axis=-1)
        mirrors = bool((dot(x, cofactors[..., 0]) < 0).mean() > 0.5)
        for_normals = -cofactors if mirrors else cofactors
        normals = unit(apply(for_normals, self.normals))

        def carried(morph: Morph) -> Morph:
            turned = morph.normal_offsets
            if turned is None and not morph.offsets.any():
                return morph  # most of a head's 101 channels
            if turned is not None:
                turned = unit(apply(for_normals, self.normals + turned)) - normals
            return Morph(morph.name, apply(linear, morph.offsets), turned)

        return replace(
            self,
            positions=apply(linear, self.positions) + offset,
            normals=normals,
            triangles=self.triangles[:, ::-1] if mirrors else self.triangles,
            morphs=tuple(map(carried, self.morphs)),
        )

    def with_vertices(self, vertices: Ints, triangles: Ints) -> Self:
        """A mesh of these vertices, in this order. The triangles index the new list."""
        return replace(
            self,
            positions=self.positions[vertices],
            normals=self.normals[vertices],
            uvs=self.uvs[vertices],
            triangles=triangles,
            bones=self.bones[vertices],
            weights=self.weights[vertices],
            colours=None if self.colours is None else self.colours[vertices],
            morphs=tuple(
                Morph(m.name, m.offsets[vertices], None if m.normal_offsets is None else m.normal_offsets[vertices])
                for m in self.morphs
            ),
        )

    def part(self, triangles: Bools | Ints) -> Self:
        """The chosen triangles, with only the vertices that they use."""
        chosen = self.triangles[triangles]
        used = np.zeros(len(self.positions), dtype=bool)
        used[chosen] = True
        return self.with_vertices(np.flatnonzero(used), (np.cumsum(used) - 1)[chosen])


def by_mesh(values: NDArray[Any], meshes: Sequence[Mesh]) -> list[NDArray[Any]]:
    """Values for all the meshes' vertices, one mesh after another, as an array for each mesh."""
    return np.split(values, np.cumsum([len(mesh.positions) for mesh in meshes], dtype=int))[:-1]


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
