"""Find a face's features from its shape, with help from its eyeballs and jaw where it has them."""

from dataclasses import dataclass

import numpy as np

from morphs.face.front_view import FrontView, front_view
from morphs.face.pieces import find_eyeballs, find_mouth_pieces, find_skin, measure_islands
from morphs.face.surface import HeadSurface
from rig.arrays import Bools, Floats, Ints
from rig.head import measure_head
from rig.humanoid.roles import Humanoid
from rig.surface import interpolate, scatter

# A usual human face, in centimetres from between the eyes. Shapes are drawn on it, and carried to a real one.
USUAL_LEVELS = (-11.5, -7.0, -3.8, 0.0, 11.0)  # chin, mouth, tip of the nose, eyes, crown
USUAL_EYE, USUAL_MOUTH, USUAL_SIDE = 3.2, 2.5, 7.0  # out from the middle

_SAMPLES = 4000


@dataclass(frozen=True, eq=False)
class Face:
    middle: float  # the x of the plane that halves it
    levels: Floats  # (5,), the heights that match USUAL_LEVELS
    eye_out: float  # from the middle to a pupil,
    mouth_out: float  # to a corner of the mouth,
    side_out: float  # and to the side of the skull
    core: float  # the y of the skull's middle, where the ears are
    view: FrontView  # of the skin alone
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
        return np.array([x, max(self.view.depth_near(x, z), self.core), z])


def find_face(surface: HeadSurface, humanoid: Humanoid) -> Face:
    points, bones = surface.points, surface.body.skeleton.rest.positions
    triangles = _head_triangles(surface, humanoid)
    samples = interpolate(points, *scatter(points, triangles, _SAMPLES))
    joint = (
        bones[humanoid.roles["head"]]
        if "head" in humanoid.roles
        else np.quantile(samples, [0.5, 0.5, 0.1], 0).diagonal()
    )
    eye_joints = bones[list(humanoid.eyes)]
    rough = measure_head(samples, joint, eye_joints.mean(axis=0) if humanoid.eyes else None)
    eye, span = rough.eye, max(rough.crown - rough.eye[2], 0.2 * float(np.ptp(samples[:, 2])))
    eye[0] = np.mean(np.quantile(samples[:, 0], [0.1, 0.2, 0.8, 0.9]))

    islands = measure_islands(surface)
    whole = front_view(points, triangles, points[triangles.ravel()])
    skin = find_skin(islands, whole, eye, span)
    span = min(span, float(islands.highs[skin, 0].max() - islands.lows[skin, 0].min()))  # a hat raises the crown
    on_eye_bones = sum((surface.weight_under(bone) for bone in humanoid.eyes), np.zeros(len(points)))
    balls = find_eyeballs(islands, whole, skin, on_eye_bones, eye, span)
    if balls:
        eye_joints = np.array([(islands.lows[b].min(axis=0) + islands.highs[b].max(axis=0)) / 2 for b in balls])
    middle, _, eye_level = eye_joints.mean(axis=0) if len(eye_joints) else eye

    of_skin = triangles[skin[islands.of_points[triangles[:, 0]]]]
    view = front_view(points, of_skin, points[of_skin.ravel()])
    beside_eyes = samples[np.argsort(np.abs(samples[:, 2] - eye_level + 0.15 * span))[: _SAMPLES // 8]]
    core = float(np.mean(np.quantile(beside_eyes[:, 1], [0.03, 0.97])))
    side_out = _side(view, middle, eye_level, core, span)
    on_jaw = None if humanoid.jaw is None else surface.weight_under(humanoid.jaw)
    chin, mouth, nose = _lower_levels(view, middle, eye_level, core, side_out, span, on_jaw)
    eye_out = float(np.ptp(eye_joints[:, 0])) / 2 if len(eye_joints) == 2 else side_out * USUAL_EYE / USUAL_SIDE
    side_out = max(side_out, 1.25 * eye_out)
    crown = max(min(rough.crown, eye_level + 1.2 * span), eye_level + 0.4 * (eye_level - chin))

    hidden = points[:, 1] < whole.depths[whole.row(points[:, 2]), whole.column(points[:, 0])] - 0.02 * span
    low = np.array([middle - 0.8 * side_out, core - 0.2 * span, chin])
    high = np.array([middle + 0.8 * side_out, np.inf, (nose + eye_level) / 2])
    in_mouth = (find_mouth_pieces(islands, hidden, low, high) & ~np.any([skin, *balls], axis=0))[islands.of_points]
    teeth_out = np.abs(points[in_mouth, 0] - middle).max(initial=0)
    mouth_out = float(np.clip(teeth_out, 0.75 * eye_out, 0.75 * side_out))
    levels = np.array([chin, mouth, nose, eye_level, crown])
    eyeballs = tuple(ball[islands.of_points] for ball in balls)
    return Face(middle, levels, eye_out, mouth_out, side_out, core, view, skin[islands.of_points], eyeballs, in_mouth)


def _head_triangles(surface: HeadSurface, humanoid: Humanoid) -> Ints:
    """Without the neck, where weights tell them apart."""
    if "head" in humanoid.roles:
        on_head = surface.weight_under(humanoid.roles["head"])[surface.triangles].mean(axis=1) > 0.5
        if on_head.any():
            return surface.triangles[on_head]
    return surface.triangles


def _side(view: FrontView, middle: float, eye_level: float, core: float, span: float) -> float:
    """Half the width of the cheeks. The ears are further back."""
    rows = slice(int(view.row(eye_level - 0.5 * span)), int(view.row(eye_level)) + 1)
    ahead = view.depths[rows] > core + 0.2 * (view.depth_near(middle, eye_level) - core)
    widths = np.where(ahead, np.abs(view.xs - middle), 0).max(axis=1)
    return max(1.05 * float(np.median(widths)), 0.2 * span)


def _lower_levels(
    view: FrontView, middle: float, eye_level: float, core: float, side_out: float, span: float, on_jaw: Floats | None
) -> tuple[float, float, float]:
    """The heights of the chin, the mouth and the tip of the nose, read off the profile."""
    column = int(view.column(middle))
    zs, profile = view.zs, view.depths[:, max(column - 1, 0) : column + 2].max(axis=1)
    in_face = (zs < eye_level) & (profile > core + 0.5 * (view.depth_near(middle, eye_level) - core))
    # A beard or a dewlap runs on below the chin.
    drop = float(np.clip(eye_level - zs[in_face].min(initial=eye_level), 0.3 * span, max(2.0 * side_out, 0.4 * span)))
    profile = np.maximum(profile, core)

    def best(scores: Floats, highest: float, lowest: float, usual: float) -> float:
        """The level that scores best, between two shares of the way down. A flat profile gives the usual one."""
        down = (eye_level - zs) / drop
        scores = np.where((down > highest) & (down < lowest), scores / drop - 0.3 * (down - usual) ** 2, -np.inf)
        return float(zs[scores.argmax()]) if np.isfinite(scores.max()) else eye_level - usual * drop

    def bulge(share: float) -> Floats:
        return np.asarray(
            profile - (np.interp(zs - share * drop, zs, profile) + np.interp(zs + share * drop, zs, profile)) / 2
        )

    mouth = best(-bulge(0.05), 0.52, 0.72, 0.61)
    if on_jaw is not None:
        shown = view.shown[:, column]
        follows = np.where(shown >= 0, on_jaw[shown] - 0.5, 0) * (zs < eye_level)
        if (follows > 0).any():
            run = np.cumsum(follows)
            mouth = min(
                float(zs[(run - np.minimum.accumulate(run)).argmax()] + (zs[1] - zs[0]) / 2), eye_level - 0.15 * drop
            )
            drop = float(np.clip(drop, 1.2 * (eye_level - mouth), 2.0 * (eye_level - mouth)))
    to_mouth = (eye_level - mouth) / drop
    return eye_level - drop, mouth, best(bulge(0.15), 0.3 * to_mouth, 0.72 * to_mouth, 0.54 * to_mouth)
