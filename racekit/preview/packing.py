"""Meshes, textures and clips as the page holds them: numbered pieces of JSON, whose arrays are base64."""

import base64
import io
import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from physics import ClothSolver
from racekit.preview.cloth import ShownCloth
from racekit.preview.figures import with_bones
from rig import Clip, Mesh, Morph, Skeleton, Texture, decode_texture, strongest, weight_table

Json = dict[str, Any]

_STILL = 1e-5  # metres
_UNSEEN = 0.01  # metres across; a race's hidden mesh is smaller


def as_json(value: object) -> str:
    """Safe inside a <script> element."""
    return json.dumps(value, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")


def packed(values: NDArray[Any], kind: str = "<f4") -> str:
    return base64.b64encode(values.astype(kind).tobytes()).decode()


def is_unseen(mesh: Mesh) -> bool:
    return not len(mesh.triangles) or bool(np.ptp(mesh.positions, axis=0).max() < _UNSEEN)


def moves(morph: Morph) -> bool:
    return bool(np.abs(morph.offsets).max(initial=0) > _STILL)


class Blobs:
    """What is added twice is held once."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self.size = 0
        self._textures: dict[Texture, int] = {}

    def add(self, value: object) -> int:
        text = as_json(value)
        if text not in self.numbers:
            self.numbers[text] = len(self.numbers)
            self.size += len(text)
        return self.numbers[text]

    def add_clip(self, clip: Clip) -> int:
        return self.add({"rotations": packed(clip.rotations), "roots": packed(clip.origins[:, 0])})

    def add_meshes(self, meshes: Sequence[Mesh], texture_pixels: int, cloth: Mapping[Mesh, Json]) -> int:
        return self.add([self._part(with_bones(m), texture_pixels) | {"cloth": cloth.get(m)} for m in meshes])

    def _part(self, mesh: Mesh, texture_pixels: int) -> Json:
        bones, weights = strongest(weight_table(mesh.bones, mesh.weights, max(int(mesh.bones.max(initial=0)) + 1, 4)))
        order = np.argsort(-weights, axis=1, kind="stable")
        material = mesh.material
        return {
            "positions": packed(mesh.positions),
            "normals": packed(mesh.normals),
            "uvs": packed(mesh.uvs),
            "bones": packed(np.take_along_axis(bones, order, axis=1), "u1"),
            "weights": packed(np.take_along_axis(weights, order, axis=1)),
            "triangles": packed(mesh.triangles, "<u4"),
            "colour": material.colour,
            "cutoff": 0 if material.alpha == "opaque" else material.alpha_cutoff,
            "twoSided": material.two_sided,
            "unseen": is_unseen(mesh),
            "texture": self._texture(material.colour_map, texture_pixels) if material.colour_map else None,
            "channels": [_channel(morph) if moves(morph) else None for morph in mesh.morphs],
        }

    def _texture(self, texture: Texture, pixels: int) -> int:
        if texture not in self._textures:
            from PIL import Image

            image, file = decode_texture(texture), io.BytesIO()
            factor = -(-max(image.size) // pixels)
            # Band by band, since Pillow would darken the colours where alpha is 0.
            image = Image.merge("RGBA", [band.reduce(factor) for band in image.split()])
            image.save(file, "WEBP", quality=90, method=0, exact=True)
            self._textures[texture] = self.add("data:image/webp;base64," + base64.b64encode(file.getvalue()).decode())
        return self._textures[texture]


def packed_cloth(shown: ShownCloth, skeleton: Skeleton) -> Json:
    cloth, solver = shown.cloth, ClothSolver(shown.cloth, shown.capsules, skeleton)
    bones, weights = strongest(solver.weights)
    return {
        "carried": packed(solver.carried),
        "bones": packed(bones, "u1"),
        "weights": packed(weights),
        "radii": packed(solver.radii),
        "freedom": packed(cloth.freedom),
        "anchors": packed(cloth.anchors, "<u4"),
        "anchorLengths": packed(cloth.anchor_lengths),
        "pairs": packed(cloth.pairs, "<u4"),
        "restLengths": packed(cloth.rest_lengths),
        "pulls": packed(solver.pulls),
        "squeezes": packed(solver.squeezes),
        "corners": packed(cloth.corners, "<u4"),
        "shares": packed(cloth.shares),
    }


def _channel(morph: Morph) -> Json:
    """Only the vertices that move, in whole steps."""
    moved = np.flatnonzero(np.abs(morph.offsets).max(axis=1) > _STILL)
    offsets = morph.offsets[moved]
    turns = np.zeros_like(offsets) if morph.normal_offsets is None else morph.normal_offsets[moved]
    step, turn_step = float(np.abs(offsets).max()) / 32767, 2 / 127
    return {
        "vertices": packed(moved, "<u4"),
        "offsets": packed(np.rint(offsets / step), "<i2"),
        "turns": packed(np.rint(turns / turn_step).clip(-127, 127), "i1"),
        "step": step,
        "turnStep": turn_step,
    }
