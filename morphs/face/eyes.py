"""Gaze and blinks, and eyeballs and teeth that follow the skin around them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from morphs.face.landmarks import Face
from morphs.face.profiles import FrontView, front_view
from morphs.face.surface import HeadSurface
from rig.arrays import RIGHT, TINY, UP, Bools, Floats, Ints, length, smoothstep
from rig.geometry import nearest_points
from rig.rotations import about, rotate

_LOOKS = {"look_right": (UP, -25), "look_left": (UP, 25), "look_up": (RIGHT, 18), "look_down": (RIGHT, -18)}
_OVERLAP = 1.3  # coarse lids must pass each other to leave no slit
_SINKING = 0.2  # in radii; the eyeball draws back, or it would show through a coarse lid
_MEETING = 0.25  # how far up the opening the lids meet
_MOST_TRIED = 2000  # points of skin; a socket is among the nearest so many
_SOCKET_SAMPLES = 50  # of an eyeball's points; enough to find the skin near it
_ROUND_WITHIN, _BOX_CORNERS = 0.12, 8  # of the radius; a box's corners lie on a sphere too, so a ball needs more points
_LIDLESS = 0.85  # an eyeball that shows this much of its height has no lids to draw
_STILL_OPEN = 0.25  # lids that leave this much of the eye in sight have failed
_PRESSED, _PRESS_LEVEL = 0.88, 0.4  # a lidless eye keeps a sliver of its height, a little below its middle
# Where a lid's pull fades from none to full, so that brow, temple and the back of the socket stay still.
_LID_ABOVE, _LID_ASIDE = (1.1, 0.1), (0.5, 0)  # in openings beyond the edge, and in radii beyond the corner
_LID_AHEAD, _LID_AROUND = (-0.4, 0.1), (2.4, 1.7)  # in radii from the eyeball's centre
_LID_CLEARANCE = 1.2  # in radii; flat triangles between points that are any nearer cut through the eyeball


@dataclass(frozen=True, eq=False)
class Eye:
    pivot: Floats  # (3,)
    weights: Floats  # (points,), how much of each point turns with it


def round_eyes(face: Face, points: Floats) -> list[Eye]:
    """The eyeballs that are spheres, or caps of one. Any other would leave its socket if it turned."""
    eyes = []
    for ball in face.eyeballs:
        centre, radius, error = _sphere(points[ball])
        if error < _ROUND_WITHIN * radius and radius < np.ptp(points[ball], axis=0).max() and ball.sum() > _BOX_CORNERS:
            eyes.append(Eye(centre, ball.astype(float)))
    return eyes if len(eyes) == 2 else []


def gaze_moves(eyes: Sequence[Eye], points: Floats) -> dict[str, Floats]:
    moves: dict[str, Floats] = {name: np.zeros_like(points) for name in _LOOKS if eyes}
    for eye in eyes:
        turning = np.flatnonzero(eye.weights)
        spokes = points[turning] - eye.pivot
        for name, (axis, degrees) in _LOOKS.items():
            turned = rotate(about(axis, np.radians(degrees)), spokes)
            moves[name][turning] += eye.weights[turning, None] * (turned - spokes)
    return moves


def lid_moves(face: Face, surface: HeadSurface) -> dict[str, Floats]:
    return {
        name: _blink(face, surface, ball) for name, ball in zip(("left_lid", "right_lid"), face.eyeballs, strict=False)
    }


def _blink(face: Face, surface: HeadSurface, ball: Bools) -> Floats:
    """Draw the lids over an eyeball. One that lies on the skin, or has no lids to speak of, is pressed to a line."""
    points = surface.points
    triangles = surface.triangles[(face.skin | ball)[surface.triangles[:, 0]]]

    def showing(offsets: Floats | float) -> tuple[FrontView, Bools]:
        view = front_view(points + offsets, triangles, points[ball])
        return view, (view.shown >= 0) & ball[view.shown]

    view, shows = showing(0.0)
    offsets: Floats = np.zeros_like(points)
    if not shows.any():
        return offsets
    heights = view.zs[np.nonzero(shows)[0]]
    if np.ptp(heights) < _LIDLESS * np.ptp(points[ball, 2]):
        offsets = _shut_lids(points, ball, view, shows)
        if showing(offsets)[1].sum() < _STILL_OPEN * shows.sum():
            return offsets
    offsets[ball, 2] = _PRESSED * (np.quantile(heights, _PRESS_LEVEL) - points[ball, 2])
    return offsets


def _shut_lids(points: Floats, ball: Bools, view: FrontView, shows: Bools) -> Floats:
    """`shows` marks the view's pixels in which the eyeball is seen."""
    filled = shows.any(axis=0)
    xs = view.xs[filled]
    tops = np.where(shows, view.zs[:, None], -np.inf).max(axis=0)[filled]
    bottoms = np.where(shows, view.zs[:, None], np.inf).min(axis=0)[filled]
    opening = float((tops - bottoms).max() + view.zs[1] - view.zs[0])
    centre, radius, _ = _sphere(points[ball])
    offsets = np.zeros_like(points)

    x, y, z = points.T
    top, bottom = np.interp(x, xs, tops), np.interp(x, xs, bottoms)
    seam = bottom + _MEETING * (top - bottom)
    is_upper = z > (top + bottom) / 2
    beyond = np.where(is_upper, z - top, bottom - z)
    aside, from_centre = np.maximum(xs[0] - x, x - xs[-1]), length(points - centre)
    strength = smoothstep(*_LID_ABOVE, beyond / opening) * smoothstep(*_LID_ASIDE, aside / radius)
    strength *= smoothstep(*_LID_AHEAD, (y - centre[1]) / radius) * smoothstep(*_LID_AROUND, from_centre / radius)
    offsets[:, 2] = ~ball * strength * _OVERLAP * (seam - np.where(is_upper, top, bottom))
    # A lid that lay outside the eyeball stays outside it.
    clear = np.minimum(from_centre, _LID_CLEARANCE * radius)
    moved = points + offsets - centre
    ahead = np.sqrt(np.maximum(clear**2 - moved[:, 0] ** 2 - moved[:, 2] ** 2, 0))
    offsets[:, 1] = (offsets[:, 2] != 0) * (moved[:, 1] > 0) * np.maximum(ahead - moved[:, 1], 0)
    offsets[ball, 1] = -_SINKING * min(radius, opening)
    return offsets


def _sphere(points: Floats) -> tuple[Floats, float, float]:
    """The centre and radius of the sphere that fits best, and how far from it the points lie on average."""
    middle = points.mean(axis=0)
    spokes = points - middle
    fit = np.linalg.lstsq(np.column_stack([2 * spokes, np.ones(len(points))]), (spokes**2).sum(axis=1))[0]
    radii = length(spokes - fit[:3])
    return middle + fit[:3], float(radii.mean()), float(radii.std())


class Sockets:
    def __init__(self, face: Face, points: Floats) -> None:
        self._points = points
        skin = np.flatnonzero(face.skin)

        def nearest_skin(inner: Floats) -> Ints:
            gaps = nearest_points(points[skin], inner[:: len(inner) // _SOCKET_SAMPLES + 1])[1]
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
