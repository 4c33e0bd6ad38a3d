"""Triangle meshes, with their materials and skin weights."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from rig.arrays import TINY, Bools, Floats, Ints, apply, dot, unit
from rig.names import MeshKind

GAME_INFLUENCES = 4
"""The most bones that may move one vertex in the game."""


@dataclass(frozen=True)
class Texture:
    name: str
    data: bytes  # an image file that Pillow reads; decoded only when needed


@dataclass(frozen=True)
class Material:
    """Metallic-roughness, with glTF's meanings. Each factor multiplies its map."""

    name: str
    colour: tuple[float, float, float, float] = (0.8, 0.8, 0.8, 1.0)  # linear RGBA
    metallic: float = 0.0
    roughness: float = 0.8
    colour_map: Texture | None = None
    normal_map: Texture | None = None  # green points up the image
    metallic_roughness_map: Texture | None = None  # green is roughness, blue is metalness
    occlusion_map: Texture | None = None  # red
    alpha: Literal["opaque", "mask", "blend"] = "opaque"
    alpha_cutoff: float = 0.5
    two_sided: bool = False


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
    kind: MeshKind | None = None  # None until its body is classified
    freedom: Floats | None = None  # (vertices,) for cloth: metres that each may move from where its bones put it

    def weight_on(self, bones: Ints) -> Floats:
        """How much of each vertex (vertices,) these bones move."""
        return dot(self.weights, np.isin(self.bones, bones).astype(float))

    @property
    def main_bones(self) -> Ints:
        """Each vertex's strongest bone, or -1 where it has none."""
        if not self.bones.size:
            return np.full(len(self.positions), -1)
        rows, slots = np.arange(len(self.bones)), self.weights.argmax(axis=1)
        return np.where(self.weights[rows, slots] > 0, self.bones[rows, slots], -1)

    def transformed(self, linear: Floats, offset: Floats) -> Self:
        """The mesh under p -> linear p + offset, with one map (3, 3), (3,) for all or one for each vertex."""
        x, y, z = np.moveaxis(linear, -1, 0)
        cofactors = np.stack([np.cross(y, z), np.cross(z, x), np.cross(x, y)], axis=-1)
        mirrors = bool((dot(x, cofactors[..., 0]) < 0).mean() > 0.5)
        for_normals = -cofactors if mirrors else cofactors
        normals = unit(apply(for_normals, self.normals))

        def moved(morph: Morph) -> Morph:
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
            morphs=tuple(map(moved, self.morphs)),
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
            freedom=None if self.freedom is None else self.freedom[vertices],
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
    freedom = stacked([None if mesh.freedom is None else mesh.freedom[:, None] for mesh in meshes], [0.0])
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
        kind=meshes[0].kind,
        freedom=None if freedom is None else freedom[:, 0],
    )


def weight_table(bones: Ints, weights: Floats, bone_count: int) -> Floats:
    """Every bone's weight on every vertex: (vertices, bone_count)."""
    cells = np.arange(len(bones))[:, None] * bone_count + bones
    table = np.bincount(cells.ravel(), weights.ravel(), minlength=len(bones) * bone_count)
    return table.astype(float, copy=False).reshape(len(bones), bone_count)


def strongest(table: Floats, count: int = GAME_INFLUENCES) -> tuple[Ints, Floats]:
    """Each vertex's strongest bones and their weights, which sum to 1. Unused slots come last, on bone 0."""
    bones = np.argsort(-table, axis=1, kind="stable")[:, :count]
    weights = np.take_along_axis(table, bones, axis=1)
    return np.where(weights > 0, bones, 0), weights / np.maximum(weights.sum(axis=1, keepdims=True), TINY)


def with_weights(mesh: Mesh, table: Floats) -> Mesh:
    """The mesh with the game's share of a weight table."""
    bones, weights = strongest(table)
    return replace(mesh, bones=bones, weights=weights)
