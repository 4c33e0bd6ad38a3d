"""Find a face's features from its shape, with help from its eyeballs and jaw where it has them."""

from dataclasses import dataclass

import numpy as np

from morphs.face.pieces import find_eyeballs, find_mouth_pieces, find_skin, measure_islands
from morphs.face.profiles import FrontView, front_view, lower_levels, socket_level, throat_level
from morphs.face.surface import HeadSurface
from rig.arrays import Bools, Floats, Ints
from rig.geometry import interpolate, scatter
from rig.humanoid import Humanoid, measure_head

# A usual human face, in centimetres from between the eyes. Shapes are drawn on it, and fitted to a real one.
USUAL_LEVELS = (-11.5, -7.0, -3.8, 0.0, 11.0)  # chin, mouth, tip of the nose, eyes, crown
USUAL_EYE, USUAL_MOUTH, USUAL_SIDE = 3.2, 2.5, 7.0  # out from the middle
USUAL_LIPS = USUAL_LEVELS[1]

_SAMPLES = 4000
_ABOVE_THROAT, _SPOT_REACH = -10.3, 0.3  # centimetres; lower down the front view shows the neck, not the chin
_FLANKS, _FRONT_AND_BACK = (0.1, 0.2, 0.8, 0.9), (0.03, 0.97)  # quantiles, so that one horn or braid moves no middle
_JOINT_HEIGHT = 0.3  # of the way from the throat to the head's middle, where rigs put the head's joint
_LEAST_SPAN = 0.2  # of the head's height, for eyes that sit on top of it
# A span is about from the eyes to the chin. These bounds keep a misread feature within what a face can be.
_EAR_DROP, _LEAST_SIDE, _SHORTEST_FACE, _HIGHEST_CROWN = 0.15, 0.2, 0.4, 1.2  # in spans
_LONGEST_FACE, _LOWEST_CROWN = 2.4, 0.4  # in half widths, and in drops from the eyes to the chin
_CLOSEST_EYES, _SIDE_BY_EYES = 0.2, 1.25  # of the usual distance; the skull is wider than the pupils
_MOUTH_BOX, _MOUTH_BACK = 0.8, 0.2  # teeth lie within this much of the width, and so many spans behind the middle
_HIDDEN, _MOUTH_OUT = 0.02, 0.75  # spans behind the skin; a mouth is from this much of the eyes' width to the skull's
_CHEEK_AHEAD, _SKULL_BY_CHEEKS = 0.2, 1.05  # of the face's depth, to leave out the ears; the skull is a little wider


@dataclass(frozen=True, eq=False)
class Face:
    middle: float  # the x of the plane that halves it
    levels: Floats  # (5,), the heights that match USUAL_LEVELS
    eye_out: float  # from the middle to a pupil,
    mouth_out: float  # to a corner of the mouth,
    side_out: float  # and to the side of the skull
    core: float  # the y of the skull's middle, where the ears are
    view: FrontView  # without hair, hats and tusks
    skin: Bools  # (points,)
    eyeballs: tuple[Bools, ...]  # the points of the left and the right one, or nothing
    in_mouth: Bools

    @property
    def centimetre(self) -> float:
        """What a centimetre of the usual face measures on this one."""
        return float((self.levels[3] - self.levels[0]) / -USUAL_LEVELS[0] + self.side_out / USUAL_SIDE) / 2

    @property
    def in_eyes(self) -> Bools:
        return np.asarray(np.any([np.zeros_like(self.skin), *self.eyeballs], axis=0))

    def height(self, usual: float) -> float:
        beyond = usual - np.clip(usual, USUAL_LEVELS[0], USUAL_LEVELS[-1])
        return float(np.interp(usual, USUAL_LEVELS, self.levels) + beyond * self.centimetre)

    def out(self, usual: float, level: float) -> float:
        """The distance from the middle that matches a usual one, at a usual height."""
        by_eye = np.interp(abs(usual), (0, USUAL_EYE, USUAL_SIDE), (0, self.eye_out, self.side_out))
        by_mouth = np.interp(abs(usual), (0, USUAL_MOUTH, USUAL_SIDE), (0, self.mouth_out, self.side_out))
        beyond = max(abs(usual) - USUAL_SIDE, 0) * self.centimetre
        return float(np.copysign(np.interp(level, USUAL_LEVELS[1:3], (by_mouth, by_eye)) + beyond, usual))

    def spot(self, out: float, level: float) -> Floats:
        """The point of the skin that matches a place on the usual face."""
        x, z = self.middle + self.out(out, level), self.height(level)
        above_throat = max(z, self.height(_ABOVE_THROAT))
        return np.array([x, max(self.view.depth_near(x, above_throat, _SPOT_REACH * self.centimetre), self.core), z])


def find_face(surface: HeadSurface, humanoid: Humanoid, on_jaw: Floats | None = None) -> Face:
    """`on_jaw` is how much of each point follows the jaw, for a head that has no jaw bone to tell it."""
    points = surface.points
    triangles, joint = _without_neck(surface, humanoid)
    samples = interpolate(points, *scatter(points, triangles, _SAMPLES))
    eyes = surface.body.skeleton.rest.positions[list(humanoid.eyes)]
    rough = measure_head(samples, joint, eyes.mean(axis=0) if len(eyes) else None)
    guess = np.array([np.quantile(samples[:, 0], _FLANKS).mean(), *rough.eye[1:]])
    span = max(rough.crown - guess[2], _LEAST_SPAN * float(np.ptp(samples[:, 2])))

    islands, whole = measure_islands(surface), front_view(points, triangles, points[triangles.ravel()])
    skin = find_skin(islands, whole, guess, span)
    span = min(span, float(islands.highs[skin, 0].max() - islands.lows[skin, 0].min()))  # A hat raises the crown.
    on_eye_bones = sum(map(surface.weight_under, humanoid.eyes), np.zeros(len(points)))
    balls = find_eyeballs(islands, whole, skin, on_eye_bones, guess, span)
    if balls:
        eyes = np.array([(islands.lows[ball].min(axis=0) + islands.highs[ball].max(axis=0)) / 2 for ball in balls])
    outer = np.any([skin, *balls], axis=0)
    shown = triangles[outer[islands.of_points[triangles[:, 0]]]]
    view = front_view(points, shown, points[shown.ravel()])

    middle, _, eye_level = eyes.mean(axis=0) if len(eyes) else guess
    beside_eyes = samples[np.argsort(np.abs(samples[:, 2] - eye_level + _EAR_DROP * span))[: _SAMPLES // 8]]
    core = float(np.quantile(beside_eyes[:, 1], _FRONT_AND_BACK).mean())
    side_out = _side(view, middle, eye_level, core, span)
    eye_out = side_out * USUAL_EYE / USUAL_SIDE
    if len(eyes) == 2:
        eye_out = max(float(np.ptp(eyes[:, 0])) / 2, _CLOSEST_EYES * eye_out)
        side_out = max(side_out, _SIDE_BY_EYES * eye_out)
    else:
        eye_level = socket_level(view, middle, eye_out, eye_level, span)
    on_jaw = on_jaw if humanoid.jaw is None else surface.weight_under(humanoid.jaw)
    longest = max(_LONGEST_FACE * side_out, _SHORTEST_FACE * span)
    chin, mouth, nose = lower_levels(view, middle, eye_level, core, longest, span, on_jaw)
    crown = max(min(rough.crown, eye_level + _HIGHEST_CROWN * span), eye_level + _LOWEST_CROWN * (eye_level - chin))

    low = np.array([middle - _MOUTH_BOX * side_out, core - _MOUTH_BACK * span, chin])
    high = np.array([middle + _MOUTH_BOX * side_out, np.inf, (nose + eye_level) / 2])
    in_mouth = (find_mouth_pieces(islands, whole.hides(points, _HIDDEN * span), low, high) & ~outer)[islands.of_points]
    teeth_out = np.abs(points[in_mouth, 0] - middle).max(initial=0)
    mouth_out = float(np.clip(teeth_out, _MOUTH_OUT * eye_out, _MOUTH_OUT * side_out))
    levels = np.array([chin, mouth, nose, eye_level, crown])
    eyeballs = tuple(ball[islands.of_points] for ball in balls)
    return Face(middle, levels, eye_out, mouth_out, side_out, core, view, skin[islands.of_points], eyeballs, in_mouth)


def _without_neck(surface: HeadSurface, humanoid: Humanoid) -> tuple[Ints, Floats]:
    """The triangles of the head itself and the place of its joint: by its bone, or else by its shape."""
    points, triangles = surface.points, surface.triangles
    if "head" in humanoid.roles:
        bone = humanoid.roles["head"]
        on_head = surface.weight_under(bone)[triangles].mean(axis=1) > 0.5
        if on_head.any():
            return triangles[on_head], surface.body.skeleton.rest.positions[bone]
    samples = interpolate(points, *scatter(points, triangles, _SAMPLES))
    throat = throat_level(front_view(points, triangles, points), samples)
    joint = np.median(samples[samples[:, 2] >= throat], axis=0)
    joint[2] = throat + _JOINT_HEIGHT * (joint[2] - throat)
    return triangles[points[triangles, 2].max(axis=1) >= throat], joint


def _side(view: FrontView, middle: float, eye_level: float, core: float, span: float) -> float:
    """Half the width of the cheeks. The ears are further back."""
    rows = slice(int(view.row(eye_level - span / 2)), int(view.row(eye_level)) + 1)
    ahead = view.depths[rows] > core + _CHEEK_AHEAD * (view.depth_near(middle, eye_level) - core)
    widths = np.where(ahead, np.abs(view.xs - middle), 0).max(axis=1)
    return max(_SKULL_BY_CHEEKS * float(np.median(widths)), _LEAST_SIDE * span)
