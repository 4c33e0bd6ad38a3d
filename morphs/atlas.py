"""Several meshes as one with a single material, for a slot that the game paints with one."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil, log2, sqrt

import numpy as np

from rig import Material, Mesh, Texture, decode_texture, encode_texture, joined, to_linear, to_srgb
from rig.arrays import Floats, Pixels

_LARGEST = 4096
_MARGIN = 0.02  # of a cell, so that smaller mips do not bleed between cells
_WHITE, _FLAT = (255, 255, 255, 255), (128, 128, 255, 255)


def with_one_material(meshes: Sequence[Mesh], name: str) -> Mesh:
    """Each material gets a cell of a grid, which holds just the part of its maps that the meshes use."""
    materials = list(dict.fromkeys(mesh.material for mesh in meshes))
    if len(materials) == 1:
        return replace(joined(meshes), material=replace(materials[0], name=name))
    side = 1 << ceil(log2(sqrt(len(materials))))
    windows = [_window(np.concatenate([m.uvs for m in meshes if m.material == each])) for each in materials]
    maps = {texture: np.asarray(decode_texture(texture)) for each in materials for texture in _maps(each) if texture}
    wanted = max(
        (
            float((maps[texture].shape[1::-1] * span).max())
            for each, (_, span) in zip(materials, windows, strict=True)
            for texture in _maps(each)
            if texture
        ),
        default=4,
    )
    cell = min(1 << ceil(log2(max(wanted, 64))), _LARGEST // side)

    sheets = np.zeros((3, side * cell, side * cell, 4), dtype=np.uint8)
    for number, (material, window) in enumerate(zip(materials, windows, strict=True)):
        top, left = (cell * place for place in divmod(number, side))
        sheets[:, top : top + cell, left : left + cell] = _baked(material, maps, window, cell)
    cut_out = [each for each in materials if each.alpha != "opaque"]
    surface = encode_texture(f"{name}_surface", sheets[2, ..., :3])
    atlas = Material(
        name,
        colour=(1.0, 1.0, 1.0, 1.0),
        metallic=1.0,
        roughness=1.0,
        colour_map=encode_texture(name, sheets[0]),
        normal_map=encode_texture(f"{name}_normal", sheets[1, ..., :3])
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
        return replace(mesh, uvs=((mesh.uvs - low) / span + divmod(number, side)[::-1]) / side, material=atlas)

    return joined([moved(mesh) for mesh in meshes])


def _maps(material: Material) -> tuple[Texture | None, ...]:
    return material.colour_map, material.normal_map, material.metallic_roughness_map, material.occlusion_map


def _window(uvs: Floats) -> tuple[Floats, Floats]:
    """The corner and the size of the UV rectangle that a cell shows."""
    span = np.maximum(np.ptp(uvs, axis=0), 1e-3) * (1 + 2 * _MARGIN)
    return (uvs.min(axis=0) + uvs.max(axis=0) - span) / 2, span


def _baked(material: Material, maps: dict[Texture, Pixels], window: tuple[Floats, Floats], cell: int) -> list[Pixels]:
    """The cell's colour, normal, and occlusion with roughness and metalness, with the material's factors applied."""
    places = window[0] + window[1] * (np.arange(cell)[:, None] + 0.5) / cell

    def sampled(texture: Texture | None, blank: tuple[int, ...]) -> Pixels:
        if texture is None:
            return np.array([[blank]], dtype=np.uint8)
        pixels = maps[texture]
        columns, rows = (np.floor(places * pixels.shape[1::-1]).astype(int) % pixels.shape[1::-1]).T
        return np.asarray(pixels.take(rows, axis=0).take(columns, axis=1))

    colour, normal, surface, occlusion = map(sampled, _maps(material), (_WHITE, _FLAT, _WHITE, _WHITE))
    levels = np.arange(256, dtype=np.uint8)
    tints = [to_srgb(to_linear(levels) * factor) for factor in material.colour[:3]]
    alpha = _scaled(material.colour[3]) if material.alpha != "opaque" else np.full(256, 255, dtype=np.uint8)
    layers = (
        [table[colour[..., channel]] for channel, table in enumerate([*tints, alpha])],
        [normal[..., channel] for channel in range(4)],
        [
            occlusion[..., 0],
            _scaled(material.roughness)[surface[..., 1]],
            _scaled(material.metallic)[surface[..., 2]],
            levels[-1],
        ],
    )
    return [np.stack([np.broadcast_to(channel, (cell, cell)) for channel in layer], axis=-1) for layer in layers]


def _scaled(factor: float) -> Pixels:
    return np.rint(np.linspace(0, 255 * min(max(factor, 0), 1), 256)).astype(np.uint8)
