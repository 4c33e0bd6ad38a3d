"""A lit picture of meshes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from rig import Mesh, Texture, decode_texture, to_linear, to_srgb
from rig.arrays import FORWARD, UP, Floats, Pixels, unit
from rig.geometry import Fragments, interpolate, rasterise_in_batches

_TOWARD_VIEWER = {
    "front": (0.0, 1.0, 0.0),
    "back": (0.0, -1.0, 0.0),
    "side": (1.0, 0.0, 0.0),
    "top": (0.0, 0.0, 1.0),
    "quarter": (0.6, 0.8, 0.2),
}
BACKGROUND = (236, 238, 241)
_LARGEST_TEXTURE = 1024
# A key, a fill and a rim light: directions in the camera's axes, and strengths.
_LIGHTS = unit(np.array([[-0.45, 0.6, 0.66], [0.7, -0.1, 0.7], [0.5, 0.6, -0.6]]))
_STRENGTHS = np.array([0.95, 0.22, 0.5])
_AMBIENT = 0.14


def view_axes(view: str) -> Floats:
    """Rows: the picture's right, its up, and the direction toward the viewer."""
    toward = unit(np.array(_TOWARD_VIEWER[view]))
    right = unit(np.cross(FORWARD if view == "top" else UP, toward))
    return np.array([right, np.cross(toward, right), toward])


@dataclass(frozen=True, eq=False)
class Camera:
    axes: Floats  # (3, 3), as `view_axes` gives them
    corner: Floats  # (2,), the picture's top left, in metres along its right and up
    pixels_per_metre: float
    width: int
    height: int

    @classmethod
    def framing(cls, points: Floats, view: str, pixels_per_metre: float, margin: int) -> Self:
        """The camera whose picture just holds the points, with a margin in pixels."""
        axes = view_axes(view)
        seen = points @ axes[:2].T
        low, high = seen.min(axis=0), seen.max(axis=0)
        width, height = (np.rint((high - low) * pixels_per_metre).astype(int) + 2 * margin).tolist()
        corner = np.array([low[0], high[1]]) + np.array([-margin, margin]) / pixels_per_metre
        return cls(axes, corner, pixels_per_metre, width, height)

    def project(self, points: Floats) -> Floats:
        """Points (..., 3) as pixel positions (..., 2), with y down."""
        return np.asarray((points @ self.axes[:2].T - self.corner) * [self.pixels_per_metre, -self.pixels_per_metre])


def render(meshes: Sequence[Mesh], camera: Camera) -> Image.Image:
    picture = np.full((camera.height * camera.width, 3), BACKGROUND, dtype=np.uint8)
    nearest = np.full(len(picture), -np.inf)
    for mesh in meshes:
        points, vertex_normals = camera.project(mesh.positions), mesh.normals @ camera.axes.T
        vertex_depths = mesh.positions @ camera.axes[2:].T
        for fragments in rasterise_in_batches(points, mesh.triangles, camera.width, camera.height):
            if mesh.material.alpha != "opaque":
                fragments = fragments[np.flatnonzero(_colours(mesh, fragments)[:, 3] >= mesh.material.alpha_cutoff)]
            depths = _at(vertex_depths, fragments)[:, 0]
            np.maximum.at(nearest, fragments.pixels, depths)
            seen = fragments[np.flatnonzero(depths == nearest[fragments.pixels])]
            normals = unit(_at(vertex_normals, seen))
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


OVERSAMPLE = 2
"""Panels are drawn this much larger and then shrunk, which smooths their edges."""


INK = (60, 66, 76)


def write(image: Image.Image, x: float, y: float, text: str, size: int = 13, anchor: str = "la") -> None:
    ImageDraw.Draw(image).text((x, y), text, fill=INK, font=ImageFont.load_default(size * OVERSAMPLE), anchor=anchor)
