"""A skin's texture: find each texel's point on the clay, and paint it."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from blobber.sculpt.clay import Dab
from blobber.sculpt.coat import Painter
from blobber.sculpt.field import Field
from blobber.sculpt.unwrap import Atlas
from rig import Material
from rig.arrays import Floats, Ints, dot, reject, unit
from rig.geometry import Fragments, rasterise, sum_by

_BATCH = 65_536  # texels
_FINE_SHADE, _BROAD_SHADE = 1.1, 1.5  # how much wrinkles, and the furrows between muscles, darken the paint


@dataclass(frozen=True, eq=False)
class Bakery:
    field: Field
    dabs: Sequence[Dab]
    painter: Painter

    def bake(self, name: str, atlas: Atlas, points: Floats, normals: Floats, size: int, reach: float) -> Material:
        """The material of an unwrapped skin. Forms smaller than `reach` are left to the grain."""
        points, normals = points[atlas.sources], normals[atlas.sources]
        texels = rasterise(atlas.uvs * size, atlas.triangles, size, size)
        values = np.hstack([points, normals, *_tangents(points, atlas)]).astype(np.float32)
        # A batch stays in the processor's cache, and numpy lets other threads run while it works.
        batches = (texels[start : start + _BATCH] for start in range(0, len(texels.pixels), _BATCH))
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            painted = pool.map(lambda batch: self._painted(batch, values, reach), batches)
            nearest = nearest_texels(texels.pixels, size)
            colours, heights, bumps = (np.concatenate(parts)[nearest] for parts in zip(*painted, strict=True))
        return self.painter.material(name, colours, heights, bumps)

    def _painted(self, texels: Fragments, values: Floats, reach: float) -> tuple[Floats, Floats, Floats]:
        """Each texel's colour, grain and normal, from each vertex's point, normal and two tangents."""
        shares = texels.shares.astype(np.float32)
        at, facing, right, up = np.hsplit(sum(shares[:, [c]] * values[texels.corners[:, c]] for c in range(3)), 4)
        facing = unit(facing)
        at = at - facing * np.clip(self.field.at(at), -2 * reach, 2 * reach).astype(np.float32)[:, None]
        wide = 0.0015 + 2.6 * reach
        (true, near), (_, far), here = self.field.probe(at, reach), self.field.probe(at, wide), self.field.at(at)
        true = unit(true + facing * np.maximum(0.5 - dot(true, facing), 0)[:, None])
        hollowness = _FINE_SHADE * (here - near) / reach + _BROAD_SHADE * (here - far) / wide
        colours, heights = self.painter.paint(at, facing, self.dabs)
        colours = self.painter.shaded(colours, self.field.openness(at, true), hollowness, true)

        right = unit(reject(right, facing))
        across = np.cross(facing, right)
        across *= np.sign(dot(across, up))[:, None]
        return colours, heights, np.column_stack([dot(true, right), dot(true, across), dot(true, facing)])


def _tangents(points: Floats, atlas: Atlas) -> list[Floats]:
    """For each vertex, the ways that the image's right and its up run over the skin."""
    a, b, c = atlas.triangles.T
    first, second = points[b] - points[a], points[c] - points[a]
    (u1, v1), (u2, v2) = (atlas.uvs[b] - atlas.uvs[a]).T[..., None], (atlas.uvs[c] - atlas.uvs[a]).T[..., None]
    sign = np.sign(u1 * v2 - u2 * v1)
    ways = (sign * (first * v2 - second * v1), sign * (first * u2 - second * u1))
    return [unit(sum_by(atlas.triangles.ravel(), np.repeat(unit(way), 3, axis=0), len(points))) for way in ways]


def nearest_texels(pixels: Ints, size: int) -> Ints:
    """An image of which painted texel each one shows, so that no filter reaches an empty one."""
    numbers = np.full(size * size, -1)
    numbers[pixels] = np.arange(len(pixels))
    image = numbers.reshape(size, size)
    rows, columns = ndimage.distance_transform_edt(image < 0, return_distances=False, return_indices=True)
    return np.asarray(image[rows, columns])
