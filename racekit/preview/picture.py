"""preview.png: the race at the game's size, beside a human's height."""

import io
from dataclasses import replace

import numpy as np
from PIL import Image

from physics.capsules import with_head_scaled
from racekit.delivered import DeliveredRace
from racekit.preview.camera import Camera
from racekit.preview.channels import channel_panels
from racekit.preview.shading import BACKGROUND, render
from racekit.preview.views import INK, OVERSAMPLE, annotate, draw_level, extent, tile, write
from rig.body import Body
from rig.human import HUMAN_HEIGHT, stance_pose
from rig.skinning import posed

_PANEL_PIXELS = 440
_MARGIN = 44
_GUTTER = 70
_HUMAN_MARK = (40, 150, 90)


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
