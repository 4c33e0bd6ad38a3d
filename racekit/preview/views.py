"""Marks, captions and layout for pictures of bodies."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from racekit.preview.camera import Camera
from racekit.preview.overlays import draw_bones, draw_hit_capsules, draw_line
from racekit.preview.shading import BACKGROUND
from rig.arrays import Floats
from rig.body import Body
from rig.ragdoll import Physics
from rig.skeleton import Skeleton

OVERSAMPLE = 2
"""Panels are drawn this much larger and then shrunk, which smooths their edges."""
INK = (60, 66, 76)


def extent(body: Body, bones: bool) -> Floats:
    """The points that a picture of the body must hold."""
    return np.concatenate([body.positions, body.skeleton.rest.positions]) if bones else body.positions


def annotate(image: Image.Image, camera: Camera, skeleton: Skeleton, physics: Physics | None) -> Image.Image:
    """A copy of the picture with the bones, and any hit capsules, drawn over it."""
    image = image.copy()
    draw = ImageDraw.Draw(image)
    if physics:
        draw_hit_capsules(draw, skeleton, physics, camera, OVERSAMPLE)
    draw_bones(draw, skeleton, camera, OVERSAMPLE)
    return image


def draw_level(image: Image.Image, camera: Camera, z: float, colour: tuple[int, int, int]) -> float:
    """Rule a line across the picture at a height in metres, and return its row."""
    row = float(camera.project(np.array([0.0, 0.0, z]))[1])
    draw_line(ImageDraw.Draw(image), np.array([[0, row], [image.width, row]]), colour, OVERSAMPLE)
    return row


def write(image: Image.Image, x: float, y: float, text: str, size: int = 13, anchor: str = "la") -> None:
    ImageDraw.Draw(image).text((x, y), text, fill=INK, font=ImageFont.load_default(size * OVERSAMPLE), anchor=anchor)


def tile(rows: Sequence[Sequence[Image.Image]]) -> Image.Image:
    """Panels in rows, as one picture."""
    heights = [max(image.height for image in row) for row in rows]
    sheet = Image.new("RGB", (max(sum(image.width for image in row) for row in rows), sum(heights)), BACKGROUND)
    for number, row in enumerate(rows):
        for place, image in enumerate(row):
            sheet.paste(image, (sum(before.width for before in row[:place]), sum(heights[:number])))
    return sheet
