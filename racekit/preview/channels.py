"""A row of faces and a row of grips, from the channels in the package."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from morphs import FACE_CHANNELS, HAND_CHANNELS, POSES, hand_frame
from racekit.preview.render import OVERSAMPLE, Camera, render, write
from rig import Body, Mesh
from rig.arrays import length
from rig.human import HUMAN

_PIXELS = 120
_FACES = 6
# Jaw drop, closed eyes, smile, face width, chin length and nose size come first, where they move.
_TELLING = (71, 88, 97, 1, 40, 30)
# Turns a hand, in its own frame, so that its fingers point down and its thumb's side faces the viewer.
_HAND_TO_VIEW = np.array([[0.0, 1.0, 0.0], [0.0, 0.0, -1.0], [-1.0, 0.0, 0.0]])


def channel_panels(body: Body) -> list[Image.Image]:
    """Nothing, for a body with no channels."""
    face, hands = ([m for m in body.meshes if len(m.morphs) == len(names)] for names in (FACE_CHANNELS, HAND_CHANNELS))
    panels = []
    if face:
        moving = [n for n in (*_TELLING, *range(len(FACE_CHANNELS))) if any(m.morphs[n].offsets.any() for m in face)]
        shown = [0, *dict.fromkeys(moving)][: _FACES + 1]
        panels += _panels(face, {FACE_CHANNELS[channel]: channel for channel in shown}, "quarter")
    if any(morph.offsets.any() for mesh in hands for morph in mesh.morphs):
        panels += _panels(_right_hand(body, hands), {f"grip {pose}": hand_frame(0, pose) for pose in POSES}, "back")
    return panels


def _right_hand(body: Body, meshes: Sequence[Mesh]) -> list[Mesh]:
    left, right = (body.skeleton.position(name) for name in ("l_hand", "r_hand"))
    turn = _HAND_TO_VIEW @ body.skeleton.rest.axes[HUMAN.index("r_hand")].T
    sides = ((mesh, length(mesh.positions - right) < length(mesh.positions - left)) for mesh in meshes)
    return [mesh.part(own[mesh.triangles[:, 0]]).transformed(turn, np.zeros(3)) for mesh, own in sides if own.any()]


def _panels(meshes: Sequence[Mesh], channels: dict[str, int], view: str) -> list[Image.Image]:
    shapes = {label: [_shaped(mesh, channel) for mesh in meshes] for label, channel in channels.items()}
    points = np.concatenate([mesh.positions for shape in shapes.values() for mesh in shape])
    camera = Camera.framing(points, view, _PIXELS * OVERSAMPLE / np.ptp(points, axis=0).max(), 18 * OVERSAMPLE)
    panels = [render(shape, camera) for shape in shapes.values()]
    for panel, label in zip(panels, shapes, strict=True):
        write(panel, panel.width / 2, panel.height - 2, label, size=11, anchor="md")
    return panels


def _shaped(mesh: Mesh, channel: int) -> Mesh:
    morph = mesh.morphs[channel]
    normals = mesh.normals if morph.normal_offsets is None else mesh.normals + morph.normal_offsets
    return replace(mesh, positions=mesh.positions + morph.offsets, normals=normals)
