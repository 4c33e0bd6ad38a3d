"""preview.png: the race at the game's size, beside a human's height."""

import io
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw

from physics import with_head_scaled
from racekit.delivered import DeliveredRace
from racekit.preview.channels import channel_panels
from racekit.preview.render import BACKGROUND, INK, OVERSAMPLE, Camera, render, write
from rig import Body, Physics, Skeleton, posed
from rig.arrays import Floats
from rig.human import HUMAN_HEIGHT, stance_pose

BONE_COLOUR = (214, 60, 40)
CAPSULE_COLOUR = (0, 120, 215)
_PANEL_PIXELS = 440
_MARGIN = 44
_GUTTER = 70
_HUMAN_MARK = (40, 150, 90)


def draw_line(draw: ImageDraw.ImageDraw, points: Floats, colour: tuple[int, ...], width: int) -> None:
    draw.line(points.ravel().tolist(), fill=colour, width=width)


def draw_bones(draw: ImageDraw.ImageDraw, skeleton: Skeleton, camera: Camera, width: int) -> None:
    joints = camera.project(skeleton.rest.positions)
    for bone, parent in enumerate(skeleton.parents):
        if parent >= 0:
            draw_line(draw, joints[[parent, bone]], BONE_COLOUR, width)
    for joint in joints:
        draw.circle(joint.tolist(), 1.6 * width, fill="white", outline=BONE_COLOUR)


def draw_hit_capsules(
    draw: ImageDraw.ImageDraw, skeleton: Skeleton, physics: Physics, camera: Camera, width: int
) -> None:
    half_turn = np.linspace(0.5, 1.5, 24) * np.pi
    for bone, part in enumerate(physics.bones):
        if part.hit:
            start, end = camera.project(part.hit.ends @ skeleton.rest.axes[bone].T + skeleton.rest.positions[bone])
            angles = half_turn + np.arctan2(*(end - start)[::-1])
            cap = np.column_stack([np.cos(angles), np.sin(angles)]) * part.hit.radius * camera.pixels_per_metre
            draw_line(draw, np.concatenate([start + cap, end - cap, start + cap[:1]]), CAPSULE_COLOUR, width)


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


def tile(rows: Sequence[Sequence[Image.Image]]) -> Image.Image:
    """Panels in rows, as one picture."""
    heights = [max(image.height for image in row) for row in rows]
    sheet = Image.new("RGB", (max(sum(image.width for image in row) for row in rows), sum(heights)), BACKGROUND)
    for number, row in enumerate(rows):
        for place, image in enumerate(row):
            sheet.paste(image, (sum(before.width for before in row[:place]), sum(heights[:number])))
    return sheet


def draw_picture(race: DeliveredRace) -> bytes:
    """Front and side, bare and then with bones and hit capsules, in the human's stance."""
    unkeyed = Body(race.body.skeleton, tuple(replace(mesh, morphs=()) for mesh in race.body.meshes))
    body = posed(unkeyed, stance_pose(race.body.skeleton))
    # The body stays at its written size, so the human's height is what gets scaled.
    human_height = HUMAN_HEIGHT / race.agent_scale
    points = np.concatenate(
        [extent(body, bones=True), [[-0.4, -0.3, 0], [0.4, 0.3, max(human_height, race.height / race.agent_scale)]]]
    )
    scale = _PANEL_PIXELS * OVERSAMPLE / float(np.ptp(points, axis=0).max())

    physics = race.physics and with_head_scaled(race.physics, 1 / race.agent_scale)
    bare, marked = [], []
    for view in ("front", "side"):
        camera = Camera.framing(points, view, scale, _MARGIN * OVERSAMPLE)
        image = render(body.meshes, camera)
        bare.append(image)
        marked.append(annotate(image, camera, body.skeleton, physics))

    gutter = Image.new("RGB", (_GUTTER * OVERSAMPLE, camera.height), BACKGROUND)
    sheet = tile([[gutter, *(bare if body.meshes else []), *marked]])
    draw_level(sheet, camera, 0.0, INK)
    human_row = draw_level(sheet, camera, human_height, _HUMAN_MARK)
    write(sheet, 12, human_row - 4, f"human, {HUMAN_HEIGHT:.2f} m", anchor="ld")
    caption = f"{race.id}: {race.height:.2f} m in game, at min_scale {race.min_scale:.3g}."
    write(sheet, 12, sheet.height - 12, caption + (" Hit capsules are blue." if race.physics else ""), anchor="ld")
    if panels := channel_panels(race.body):
        sheet = tile([[sheet], panels])
    file = io.BytesIO()
    sheet.reduce(OVERSAMPLE).save(file, "PNG", compress_level=2)
    return file.getvalue()
