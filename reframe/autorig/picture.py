"""A picture of what was found in a bare mesh: its joints, from the front and from the side."""

import io
from collections.abc import Callable

import numpy as np
from PIL import Image, ImageDraw

from reframe.autorig.binding import AutoRig
from reframe.autorig.bones import JOINTS, LIMBS
from rig.arrays import FORWARD, RIGHT, UP, Floats, unit
from rig.geometry import face_vectors, interpolate, rasterise_in_batches

_SIDE, _BORDER = 720, 50
_SURE, _UNSURE = "#1560d0", "#e02010"


def rig_picture(rig: AutoRig, axis_name: Callable[[Floats], str]) -> bytes:
    """A PNG, with the limbs that are in doubt in red. `axis_name` names a direction of the mesh's space."""
    page = Image.new("RGB", (2 * _SIDE, _SIDE))
    for place, (title, toward) in enumerate((("front", FORWARD), ("right side", RIGHT))):
        view = np.array([np.cross(UP, toward), -UP, toward])
        right, up = (axis_name(way @ rig.turn) for way in (view[0], UP))
        caption = f"Taken as its {title}. The file's {up} is up, and its {right} is to the right."
        page.paste(_panel(rig, view, caption, is_named=not place), (place * _SIDE, 0))
    file = io.BytesIO()
    page.save(file, "PNG")
    return file.getvalue()


def _panel(rig: AutoRig, view: Floats, caption: str, is_named: bool) -> Image.Image:
    body = rig.body
    middle = (body.positions.min(axis=0) + body.positions.max(axis=0)) / 2
    scale = (_SIDE - 2 * _BORDER) / np.ptp(body.positions, axis=0).max()
    points, joints = ((p - middle) @ view.T * scale + _SIDE / 2 for p in (body.positions, body.skeleton.rest.positions))
    shades, depths = np.full(_SIDE**2, 255, np.uint8), np.full(_SIDE**2, -np.inf)
    for pixels in rasterise_in_batches(points[:, :2], body.triangles, _SIDE, _SIDE):
        nearness = interpolate(points[:, 2:], pixels.corners, pixels.shares)[:, 0]
        np.maximum.at(depths, pixels.pixels, nearness)
        seen = pixels[np.flatnonzero(nearness >= depths[pixels.pixels])]
        shades[seen.pixels] = 110 + 110 * np.abs(unit(face_vectors(points, seen.corners))[:, 2])
    panel = Image.fromarray(shades.reshape(_SIDE, _SIDE)).convert("RGB")
    pen = ImageDraw.Draw(panel)
    pen.text((12, 12), caption, fill="black", font_size=16)
    unsure = {name for limb, names in LIMBS.items() if f"{limb[2:]}s" in rig.doubts for name in names}
    for name, parent, (x, y, _) in zip(body.skeleton.names, body.skeleton.parents, joints, strict=True):
        colour = _UNSURE if name in unsure else _SURE
        pen.line([x, y, *joints[max(parent, 0), :2]], fill=colour, width=2)
        if name in JOINTS:
            pen.ellipse([x - 5, y - 5, x + 5, y + 5], fill=colour)
            if is_named and not name.startswith("r_"):
                pen.text((x + 6, y - 20 if "foretwist" not in name else y + 6), name, fill="black", font_size=13)
    return panel
