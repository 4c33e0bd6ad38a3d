"""A lit picture of meshes."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from PIL import Image

from racekit.preview.camera import Camera
from rig.arrays import Floats, Pixels, unit
from rig.colour import decode_texture, to_linear, to_srgb
from rig.material import Texture
from rig.mesh import Mesh
from rig.raster import Fragments, rasterise
from rig.surface import interpolate

BACKGROUND = (236, 238, 241)
_LARGEST_TEXTURE = 1024
# A key, a fill and a rim light: directions in the camera's axes, and strengths.
_LIGHTS = unit(np.array([[-0.45, 0.6, 0.66], [0.7, -0.1, 0.7], [0.5, 0.6, -0.6]]))
_STRENGTHS = np.array([0.95, 0.22, 0.5])
_AMBIENT = 0.14


def render(meshes: Sequence[Mesh], camera: Camera) -> Image.Image:
    picture = np.full((camera.height * camera.width, 3), BACKGROUND, dtype=np.uint8)
    nearest = np.full(len(picture), -np.inf)
    for mesh in meshes:
        fragments = rasterise(camera.project(mesh.positions), mesh.triangles, camera.width, camera.height)
        if mesh.material.alpha != "opaque":
            fragments = fragments[np.flatnonzero(_colours(mesh, fragments)[:, 3] >= mesh.material.alpha_cutoff)]
        depths = _at(mesh.positions @ camera.axes[2:].T, fragments)[:, 0]
        np.maximum.at(nearest, fragments.pixels, depths)
        seen = fragments[np.flatnonzero(depths == nearest[fragments.pixels])]
        normals = unit(_at(mesh.normals @ camera.axes.T, seen))
        normals[normals[:, 2] < -0.3] *= -1  # the inside of an open mesh
        light = _AMBIENT + np.maximum(normals @ _LIGHTS.T, 0) @ _STRENGTHS
        picture[seen.pixels] = to_srgb(_colours(mesh, seen)[:, :3] * light[:, None])
    return Image.fromarray(picture.reshape(camera.height, camera.width, 3))


def _at(values: Floats, fragments: Fragments) -> Floats:
    return interpolate(values, fragments.corners, fragments.shares)


def _colours(mesh: Mesh, fragments: Fragments) -> Floats:
    """Linear RGBA before lighting."""
    colours = np.tile(np.array(mesh.material.colour, dtype=float), (len(fragments.pixels), 1))
    if mesh.colours is not None:
        colours *= _at(mesh.colours, fragments)
    if mesh.material.colour_map:
        pixels = _pixels(mesh.material.colour_map)
        size = pixels.shape[1::-1]
        columns, rows = (np.floor(_at(mesh.uvs, fragments) * size).astype(np.intp) % size).T
        texels = pixels[rows, columns]
        colours *= np.column_stack([to_linear(texels[:, :3]), texels[:, 3] / 255])
    return colours


@lru_cache(maxsize=16)
def _pixels(texture: Texture) -> Pixels:
    image = decode_texture(texture)
    step = -(-max(image.size) // _LARGEST_TEXTURE)
    # Pillow's filters would darken the colours where alpha is 0.
    return np.asarray(image)[::step, ::step].copy()
