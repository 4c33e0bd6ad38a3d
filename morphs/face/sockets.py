"""Make eyeballs and teeth follow the skin around them."""

import numpy as np

from morphs.face.landmarks import Face
from morphs.face.surface import nearest_points
from rig.arrays import TINY, Floats, Ints

_MOST_TRIED = 2000


class Sockets:
    def __init__(self, face: Face, points: Floats) -> None:
        self._points = points
        skin = np.flatnonzero(face.skin)

        def nearest_skin(inner: Floats) -> Ints:
            gaps = nearest_points(points[skin], inner[:: len(inner) // 50 + 1])[1]
            near = skin[np.argsort(gaps)[:_MOST_TRIED]]
            return near[nearest_points(inner, points[near])[0]]

        self._eyes = [(ball, np.unique(nearest_skin(points[ball]))) for ball in face.eyeballs]
        self._mouth = np.flatnonzero(face.in_mouth)
        self._lips = nearest_skin(points[self._mouth]) if len(self._mouth) else self._mouth

    def move_eyes(self, offsets: Floats) -> None:
        """Give each eyeball that a shape leaves still the shift and the growth of its socket."""
        for ball, socket in self._eyes:
            if not offsets[ball].any():
                centre = self._points[socket].mean(axis=0)
                spokes = self._points[socket] - centre
                growth = (spokes * offsets[socket]).sum() / max((spokes * spokes).sum(), TINY)
                offsets[ball] = offsets[socket].mean(axis=0) + growth * (self._points[ball] - centre)

    def move_mouth(self, offsets: Floats) -> None:
        """Give a mouth that a shape leaves still the motion of the nearest skin."""
        if not offsets[self._mouth].any():
            offsets[self._mouth] = offsets[self._lips]
