"""Bodies side by side, for looking at what a change did to them."""

import numpy as np

from racekit.preview.picture import annotate, draw_level, extent, tile
from racekit.preview.render import INK, OVERSAMPLE, Camera, render, write


def contact_sheet(bodies, labels=(), views=("front", "side"), size=400, bones=False, physics=None):
    """A column for each body and a row for each view, all at one scale, with the ground marked."""
    points = np.concatenate([extent(body, bones) for body in bodies])
    scale = size * OVERSAMPLE / float(np.ptp(points, axis=0).max())
    rows = []
    for view in views:
        camera = Camera.framing(points, view, scale, margin=16 * OVERSAMPLE)
        images = [render(body.meshes, camera) for body in bodies]
        if bones or physics:
            images = [annotate(image, camera, b.skeleton, physics) for image, b in zip(images, bodies, strict=True)]
        rows.append(images)
        for image in images if camera.axes[2, 2] == 0 else ():
            draw_level(image, camera, 0.0, INK)
    for image, label in zip(rows[0], labels, strict=False):
        write(image, image.width / 2, 0, label, anchor="ma")
    return tile(rows).reduce(OVERSAMPLE)
