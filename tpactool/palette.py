"""Plain colours and vertex colours, which the game's materials do not show, moved into one small texture."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rig import Material, Mesh, encode_texture, to_srgb
from rig.arrays import Floats, Ints, Pixels
from rig.geometry import interpolate, rasterise, sum_by, unique_rows

_CELL = 4  # pixels a side: one compressed block, so that no colour tints its neighbour
_MOST_COLOURS = 64 * 64
_BAKE_SIZE = 1024


def with_palette(meshes: Sequence[Mesh]) -> list[Mesh]:
    """The meshes, where those with no texture share a palette. Each triangle's UVs all lie on its colour."""
    meshes = [_with_baked_colours(mesh) for mesh in meshes]
    plain = [mesh for mesh in meshes if _is_plain(mesh.material) and len(mesh.triangles)]
    if not plain:
        return list(meshes)
    swatches, cells = _distinct(np.concatenate([_surfaces(mesh) for mesh in plain]))
    side = 1 << ((len(swatches) - 1).bit_length() + 1) // 2
    grid = np.resize(swatches, (side, side, swatches.shape[1])).repeat(_CELL, axis=0).repeat(_CELL, axis=1)
    palette = Material(
        "palette",
        colour=(1.0, 1.0, 1.0, 1.0),
        metallic=1.0,
        roughness=1.0,
        colour_map=encode_texture("palette", grid[..., :3]),
        metallic_roughness_map=encode_texture("palette_surface", grid[..., [3, 3, 4]]),
    )
    own_cells = np.split(cells, np.cumsum([len(mesh.triangles) for mesh in plain]))
    painted = {mesh: _painted(mesh, own, side, palette) for mesh, own in zip(plain, own_cells, strict=False)}
    return [painted.get(mesh, mesh) for mesh in meshes]


def _with_baked_colours(mesh: Mesh) -> Mesh:
    """A vertex-painted mesh whose other maps need its UVs gets a colour map along those UVs instead."""
    material = mesh.material
    if mesh.colours is None or material.colour_map or _is_plain(material) or (mesh.colours[:, :3] == 1).all():
        return mesh
    from scipy.ndimage import distance_transform_edt

    corners = mesh.triangles.ravel()
    uvs = mesh.uvs[mesh.triangles]
    points = (uvs - np.floor(uvs.mean(axis=1, keepdims=True))).reshape(-1, 2) * _BAKE_SIZE
    covered = rasterise(points, np.arange(len(corners)).reshape(-1, 3), _BAKE_SIZE, _BAKE_SIZE)
    pixels = np.tile(to_srgb(mesh.colours[:, :3].mean(axis=0)), (_BAKE_SIZE**2, 1))
    pixels[covered.pixels] = to_srgb(interpolate(mesh.colours[corners, :3], covered.corners, covered.shares))
    bare = np.bincount(covered.pixels, minlength=_BAKE_SIZE**2).reshape(_BAKE_SIZE, _BAKE_SIZE) == 0
    rows, columns = np.asarray(distance_transform_edt(bare, return_distances=False, return_indices=True))
    image = pixels.reshape(_BAKE_SIZE, _BAKE_SIZE, 3)[rows, columns]  # Charts spread outward, or mips would show seams.
    return replace(mesh, material=replace(material, colour_map=encode_texture(mesh.name, image)), colours=None)


def _is_plain(material: Material) -> bool:
    maps = (material.colour_map, material.normal_map, material.metallic_roughness_map, material.occlusion_map)
    return not any(maps) and (material.alpha == "opaque" or material.colour[3] >= material.alpha_cutoff)


def _surfaces(mesh: Mesh) -> Pixels:
    """Each triangle's red, green, blue, roughness and metalness."""
    material = mesh.material
    tints = np.ones((len(mesh.triangles), 3)) if mesh.colours is None else mesh.colours[mesh.triangles, :3].mean(axis=1)
    finish = np.rint(255 * np.clip([material.roughness, material.metallic], 0, 1)).astype(np.uint8)
    return np.column_stack([to_srgb(tints * material.colour[:3]), np.tile(finish, (len(tints), 1))])


def _distinct(surfaces: Pixels) -> tuple[Pixels, Ints]:
    """Few enough swatches, by merging ever less similar ones, and each surface's swatch."""
    for step in range(1, 256):
        keys = (surfaces // step).astype(np.int64) @ (1 << 8 * np.arange(surfaces.shape[1]))
        distinct, cells = np.unique(keys, return_inverse=True)
        if len(distinct) <= _MOST_COLOURS:
            break
    means: Floats = sum_by(cells, surfaces.astype(float), len(distinct)) / np.bincount(cells)[:, None]
    return np.rint(means).astype(np.uint8), cells


def _painted(mesh: Mesh, cells: Ints, side: int, palette: Material) -> Mesh:
    corners, corner_cells = mesh.triangles.ravel(), cells.repeat(3)
    first, places = unique_rows((corners.astype(np.int64) * _MOST_COLOURS + corner_cells)[:, None])
    rows, columns = np.divmod(corner_cells[first], side)
    return replace(
        mesh.with_vertices(corners[first], places.reshape(-1, 3)),
        uvs=(np.column_stack([columns, rows]) + 0.5) / side,
        colours=None,
        material=replace(palette, two_sided=mesh.material.two_sided),
    )
