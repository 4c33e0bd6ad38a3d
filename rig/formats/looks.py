"""A file's material, whose maps each have their own UVs, as a `Material` on the one set that a mesh has."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from racekit_common import RacekitError
from rig import Material, Texture
from rig.arrays import Floats, Ints
from rig.formats.attributes import sound_uvs
from rig.formats.images import COLOUR, FoundImage, ImageFinder
from rig.formats.wrap import Window, Wrap, spread, unwrapped

GLOW, NORMAL, OCCLUSION, PACKED = "emissive", "normal", "occlusion", "metallic-roughness"

_SAME_UV = 1e-3  # above the rounding of quantised UVs
_MAP_FIELDS = ("colour_map", "normal_map", "metallic_roughness_map", "occlusion_map")


@dataclass(frozen=True)
class Placing:
    """How a map lies on a mesh."""

    uv_set: int | str = 0
    matrix: tuple[float, ...] = (1, 0, 0, 1, 0, 0)  # rows: what U and V become, then the offset
    wraps: tuple[Wrap, Wrap] = ("repeat", "repeat")

    def moved(self, uvs: Floats) -> Floats:
        matrix = np.reshape(self.matrix, (3, 2))
        return np.asarray(uvs @ matrix[:2] + matrix[2])


class Look:
    """`maps` are by use. `make` gives the material from those of them that can be had."""

    def __init__(
        self,
        name: str,
        maps: Mapping[str, tuple[FoundImage, Placing]],
        make: Callable[[Mapping[str, Texture]], Material],
        finder: ImageFinder,
    ) -> None:
        self._name, self._maps, self._make, self._finder = name, maps, make, finder
        self._made: dict[tuple[tuple[str, ...], tuple[Window, Window]], Material] = {}
        order = [use for use in (COLOUR, GLOW, NORMAL, *maps) if use in maps and maps[use][0].texture]
        order = order or list(maps)
        self.placing = maps[order[0]][1] if order else Placing()  # The map that shows most decides.

    def on(self, uvs_of: Callable[[Any], Floats | None], positions: Floats, triangles: Ints) -> tuple[Material, Floats]:
        """The material and UVs of a mesh. `uvs_of` gives a UV set, or None if the mesh can't have it."""
        stored = uvs_of(self.placing.uv_set)
        uvs = sound_uvs(None if stored is None else self.placing.moved(stored), positions)

        def fits(placing: Placing) -> bool:
            if stored is None or (placing.uv_set, placing.matrix) == (self.placing.uv_set, self.placing.matrix):
                return True
            own = uvs_of(placing.uv_set)
            return own is not None and np.allclose(placing.moved(own), uvs, atol=_SAME_UV)

        kept = tuple(use for use, (image, placing) in self._maps.items() if image.texture and fits(placing))
        (u, across), (v, down) = (
            unwrapped(uvs[:, axis], triangles, wrap if kept else "repeat")
            for axis, wrap in enumerate(self.placing.wraps)
        )
        key = kept, (across, down)
        if key not in self._made:
            self._made[key] = self._material(*key)
        return self._made[key], np.column_stack([u, v])

    def _material(self, kept: tuple[str, ...], spans: tuple[Window, Window]) -> Material:
        images = {use: image for use, (image, _) in self._maps.items()}
        for use, image in images.items():
            if image.texture and use not in kept:
                images[use] = image.lost(
                    f'The material "{self._name}" loses its {use} map "{image.name}", which has other UVs or tiling '
                    "than its main map. Bake all its maps onto one UV set."
                )
        try:
            material = self._finished(images, spans)
        except RacekitError:  # An image is damaged. It need not stop a command that wants no materials.
            images = {use: image.decodable() for use, image in images.items()}
            material = self._finished(images, spans)
        for use, image in images.items():
            self._finder.record(self._name, use, image)
        return material

    def _finished(self, images: Mapping[str, FoundImage], spans: tuple[Window, Window]) -> Material:
        material = self._make({use: image.texture for use, image in images.items() if image.texture})
        if spans == (Window(), Window()):
            return material
        maps = {field: texture for field in _MAP_FIELDS if (texture := getattr(material, field))}
        wider = {texture: spread(texture, spans) for texture in set(maps.values())}
        changes: dict[str, Any] = {field: wider[texture] for field, texture in maps.items()}
        return replace(material, **changes)
