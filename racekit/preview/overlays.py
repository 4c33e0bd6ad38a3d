"""Bones and hit capsules, drawn over a picture."""

import numpy as np
from PIL.ImageDraw import ImageDraw

from racekit.preview.camera import Camera
from rig.arrays import Floats
from rig.ragdoll import Physics
from rig.skeleton import Skeleton

BONE_COLOUR = (214, 60, 40)
CAPSULE_COLOUR = (0, 120, 215)


def draw_line(draw: ImageDraw, points: Floats, colour: tuple[int, ...], width: int) -> None:
    draw.line(points.ravel().tolist(), fill=colour, width=width)


def draw_bones(draw: ImageDraw, skeleton: Skeleton, camera: Camera, width: int) -> None:
    joints = camera.project(skeleton.rest.positions)
    for bone, parent in enumerate(skeleton.parents):
        if parent >= 0:
            draw_line(draw, joints[[parent, bone]], BONE_COLOUR, width)
    for joint in joints:
        draw.circle(joint.tolist(), 1.6 * width, fill="white", outline=BONE_COLOUR)


def draw_hit_capsules(draw: ImageDraw, skeleton: Skeleton, physics: Physics, camera: Camera, width: int) -> None:
    half_turn = np.linspace(0.5, 1.5, 24) * np.pi
    for bone, part in enumerate(physics.bones):
        if part.hit:
            start, end = camera.project(part.hit.ends @ skeleton.rest.axes[bone].T + skeleton.rest.positions[bone])
            angles = half_turn + np.arctan2(*(end - start)[::-1])
            cap = np.column_stack([np.cos(angles), np.sin(angles)]) * part.hit.radius * camera.pixels_per_metre
            draw_line(draw, np.concatenate([start + cap, end - cap, start + cap[:1]]), CAPSULE_COLOUR, width)
