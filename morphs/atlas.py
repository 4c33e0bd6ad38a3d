"""Several meshes as one with a single material, for a slot that the game paints with one."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import ceil, log2

import numpy as np

from rig import Material, Mesh, Texture, decode_texture, joined, to_linear, to_srgb, working_texture
from rig.arrays import Floats, Pixels

_LARGEST, _SMALLEST_CELL = 4096, 64
_MARGIN = 0.02  # of a cell, so that smaller mips do not bleed between cells
_WHITE, _FLAT = (255, 255, 255, 255), (128, 128, 255, 255)

Sampler = Callable[[Texture | None, tuple[int, ...]], Pixels]
"""A cell's part of a map, or the given colour if there is no map."""


def with_one_material(meshes: Sequence[Mesh], name: str) -> Mesh:
    """Each material gets a cell of a grid, which holds just the part of its maps that the meshes use."""
    materials = list(dict.fromkeys(mesh.material for mesh in meshes))
    if len(materials) == 1:
        return replace(joined(meshes), material=replace(materials[0], name=name))
    slots = 1 << ceil(log2(len(materials)))
    down = 1 << int(log2(slots)) // 2
    grid = np.array([slots // down, down])  # cells across and down
    windows = [_window(np.concatenate([m.uvs for m in meshes if m.material == each])) for each in materials]
    maps = {texture: np.asarray(decode_texture(texture)) for each in materials for texture in _maps(each) if texture}

    def sheet(layer: Callable[[Material, Sampler], Sequence[Pixels]], kinds: slice) -> Pixels:
        """As fine as the finest of these kinds of map."""
        texels = (
            float((maps[texture].shape[1::-1] * span).max()) / (1 + 2 * _MARGIN)
            for each, (_, span) in zip(materials, windows, strict=True)
            for texture in _maps(each)[kinds]
            if texture
        )
        cell = min(1 << ceil(log2(max([_SMALLEST_CELL, *texels])) - 1e-6), _LARGEST // int(grid[0]))
        pixels = np.zeros((grid[1] * cell, grid[0] * cell, 4 if layer is _colour else 3), dtype=np.uint8)
        for number, (material, window) in enumerate(zip(materials, windows, strict=True)):
            top, left = (cell * place for place in divmod(number, grid[0]))
            for channel, values in enumerate(layer(material, partial(_sampled, maps, window, cell))):
                pixels[top : top + cell, left : left + cell, channel] = values
        return pixels

    cut_out = [each for each in materials if each.alpha != "opaque"]
    surface = working_texture(f"{name}_surface", sheet(_surface, slice(2, 4)))
    atlas = Material(
        name,
        colour=(1.0, 1.0, 1.0, 1.0),
        metallic=1.0,
        roughness=1.0,
        colour_map=working_texture(name, sheet(_colour, slice(1))),
        normal_map=working_texture(f"{name}_normal", sheet(_normal, slice(1, 2)))
        if any(m.normal_map for m in materials)
        else None,
        metallic_roughness_map=surface,
        occlusion_map=surface,
        alpha="mask" if cut_out else "opaque",
        alpha_cutoff=min((each.alpha_cutoff for each in cut_out), default=0.5),
        two_sided=any(each.two_sided for each in materials),
    )

    def moved(mesh: Mesh) -> Mesh:
        number = materials.index(mesh.material)
        low, span = windows[number]
        return replace(mesh, uvs=((mesh.uvs - low) / span + divmod(number, grid[0])[::-1]) / grid, material=atlas)

    return joined([moved(mesh) for mesh in meshes])


def _maps(material: Material) -> tuple[Texture | None, ...]:
    return material.colour_map, material.normal_map, material.metallic_roughness_map, material.occlusion_map


def _window(uvs: Floats) -> tuple[Floats, Floats]:
    """The corner and the size of the UV rectangle that a cell shows."""
    span = np.maximum(np.ptp(uvs, axis=0), 1e-3) * (1 + 2 * _MARGIN)
    return (uvs.min(axis=0) + uvs.max(axis=0) - span) / 2, span


def _sampled(
    maps: dict[Texture, Pixels],
    window: tuple[Floats, Floats],
    cell: int,
    texture: Texture | None,
    blank: tuple[int, ...],
) -> Pixels:
    if texture is None:
        return np.array([[blank]], dtype=np.uint8)
    pixels, places = maps[texture], window[0] + window[1] * (np.arange(cell)[:, None] + 0.5) / cell
    columns, rows = (np.floor(places * pixels.shape[1::-1]).astype(int) % pixels.shape[1::-1]).T
    return np.asarray(pixels.take(rows, axis=0).take(columns, axis=1))


def _colour(material: Material, sampled: Sampler) -> list[Pixels]:
    """Its four channels, with the material's factors applied."""
    colour = sampled(material.colour_map, _WHITE)
    tints = [to_srgb(to_linear(np.arange(256, dtype=np.uint8)) * factor) for factor in material.colour[:3]]
    alpha = _scaled(material.colour[3]) if material.alpha != "opaque" else np.full(256, 255, dtype=np.uint8)
    return [table.take(colour[..., channel]) for channel, table in enumerate([*tints, alpha])]


def _normal(material: Material, sampled: Sampler) -> list[Pixels]:
    normal = sampled(material.normal_map, _FLAT)
    return [normal[..., channel] for channel in range(3)]


def _surface(material: Material, sampled: Sampler) -> list[Pixels]:
    """Occlusion, roughness and metalness."""
    surface = sampled(material.metallic_roughness_map, _WHITE)
    return [
        sampled(material.occlusion_map, _WHITE)[..., 0],
        _scaled(material.roughness)[surface[..., 1]],
        _scaled(material.metallic)[surface[..., 2]],
    ]


def _scaled(factor: float) -> Pixels:
    return np.rint(np.linspace(0, 255 * min(max(factor, 0), 1), 256)).astype(np.uint8)
