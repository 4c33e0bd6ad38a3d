"""Tell a head's islands apart: the skin of the face, the eyeballs, and what lies in the mouth."""

from dataclasses import dataclass

import numpy as np

from morphs.face.profiles import FrontView
from morphs.face.surface import HeadSurface
from rig.arrays import TINY, Bools, Floats, Ints, length
from rig.geometry import nearest_points
from rig.names import MeshKind, named_kinds

# Lengths are in spans from the guessed eye. The bounds are wide, since the guess is rough.
_CHEEKS_UP, _CHEEKS_DOWN, _CHEEKS_OUT = 0.15, 0.6, 0.55  # where hair and hats seldom cover the skin
_SKIN_SHARE = 0.4  # of the island that shows most there; lets in the other half of a face, and no moustache
_EYE_OUT, _EYE_BACK, _EYE_UP, _EYE_FROM_SKIN = 0.9, 0.75, 0.6, 0.3  # further off lie earrings and studs on a hat
_WIDEST, _TALLEST, _LEAST_EYE = 2.0, 3.5, 0.06  # brows and lashes are wide, tusks and locks are tall, a stud is tiny
_OFF_MIDDLE = 0.4  # of its width; what straddles the middle is no eye of a pair
_BONE_SCORE, _LEVEL_SCORE = 2.0, 1.5  # an eye bone tells more than a name, and height more than shape
_MIRRORED, _MIRRORED_SHARE = 0.15, 0.4  # how far two eyes may differ: at most, and as a share of their size
_CORNEA_DEPTH, _CORNEA_SIZE = 1.5, 1.2  # in eyeballs; it stands before the ball, and is a little larger
_TONGUE_SIZE = 1.5  # in mouth boxes, since a tongue or a lining reaches down the throat
_SKIN_STRIDE = 7  # pixels; every one would be slower and no better


@dataclass(frozen=True, eq=False)
class Islands:
    """Each array has a row for each island of the surface."""

    of_points: Ints
    lows: Floats
    highs: Floats
    is_loose: Bools  # not joined to the body
    named_eye: Bools
    named_mouth: Bools
    named_hair: Bools

    @property
    def centres(self) -> Floats:
        return (self.lows + self.highs) / 2

    @property
    def sizes(self) -> Floats:
        return self.highs - self.lows

    def mean(self, values: Floats | Bools) -> Floats:
        return np.bincount(self.of_points, values) / np.bincount(self.of_points)

    def pixels(self, shown: Ints) -> Ints:
        """How many of these pixels show each island."""
        return np.bincount(self.of_points[shown[shown >= 0]], minlength=len(self.lows))


def measure_islands(surface: HeadSurface) -> Islands:
    labels = surface.islands
    order = np.argsort(labels, kind="stable")
    starts = np.searchsorted(labels[order], np.arange(labels.max() + 1))
    # A head that came without its body was never classified, so its names must do.
    kinds = [{m.kind} if m.kind else {*named_kinds(f"{m.name} {m.material.name}")} for m in surface.body.meshes]

    def classed(*wanted: MeshKind) -> Bools:
        matches = np.array([not own.isdisjoint(wanted) for own in kinds])
        return np.logical_and.reduceat(matches[surface.meshes[order]], starts)

    lows, highs = (extreme.reduceat(surface.points[order], starts) for extreme in (np.minimum, np.maximum))
    return Islands(
        labels,
        lows,
        highs,
        np.bincount(labels, surface.is_still) == 0,
        classed("eyes"),
        classed("mouth"),
        classed("hair", "beard"),
    )


def find_skin(islands: Islands, view: FrontView, eye: Floats, span: float) -> Bools:
    """The islands that show most around the nose and cheeks. A face may be in halves, or in panels."""
    rows = (view.zs < eye[2] + _CHEEKS_UP * span) & (view.zs > eye[2] - _CHEEKS_DOWN * span)
    pixels = islands.pixels(view.shown[rows][:, np.abs(view.xs - eye[0]) < _CHEEKS_OUT * span])
    return np.asarray(pixels >= _SKIN_SHARE * pixels.max())


def find_eyeballs(
    islands: Islands, view: FrontView, skin: Bools, on_eye_bones: Floats, guess: Floats, span: float
) -> tuple[Bools, ...]:
    """The islands of the left eye and of the right, or nothing. `span` is about the height of the lower face."""
    centres, sizes = (islands.centres - guess) / span, islands.sizes / span
    widths, _, heights = sizes.T
    on_bones = islands.mean(on_eye_bones) > 0.5
    known = on_bones | islands.named_eye
    small = islands.is_loose & ~skin & (known | ~islands.named_hair) & (sizes.max(axis=1) < 1.0)
    shows = islands.pixels(view.shown) > 0
    placed = (np.abs(centres[:, 2]) < _EYE_UP) & (np.abs(centres[:, 0]) < _EYE_OUT) & (centres[:, 1] > -_EYE_BACK)
    shaped = (widths < _WIDEST * heights) & (heights < _TALLEST * widths) & (heights > _LEAST_EYE)
    possible = small & ~islands.named_mouth & (np.abs(centres[:, 0]) > _OFF_MIDDLE * widths)
    possible &= known | (shows & placed & shaped & (_standing_out(islands, view, skin) < _EYE_FROM_SKIN * span))
    roundness = sizes.min(axis=1) / np.maximum(sizes.max(axis=1), TINY)
    scores = _BONE_SCORE * on_bones + known + roundness + heights - _LEVEL_SCORE * np.abs(centres[:, 2])
    lefts, rights = (np.flatnonzero(possible & (side * centres[:, 0] > 0)) for side in (-1, 1))
    for left in lefts[np.argsort(-scores[lefts])] if len(rights) else ():
        gaps = length(centres[rights] - centres[left] * [-1, 1, 1]) + length(sizes[rights] - sizes[left])
        if gaps.min() < min(_MIRRORED, _MIRRORED_SHARE * sizes[left].max()):
            return tuple(small & _within(islands, ball) for ball in (left, rights[gaps.argmin()]))
    return ()


def find_mouth_pieces(islands: Islands, hidden: Bools, low: Floats, high: Floats) -> Bools:
    """Teeth, tongue and lining: loose islands in a box around the mouth, named so or mostly out of sight."""
    inside = ((islands.centres > low) & (islands.centres < high)).all(axis=1)
    fits = (islands.sizes < _TONGUE_SIZE * (high - low)).all(axis=1)
    return np.asarray(
        islands.is_loose & ~islands.named_hair & inside & (islands.named_mouth | (fits & (islands.mean(hidden) > 0.5)))
    )


def _standing_out(islands: Islands, view: FrontView, skin: Bools) -> Floats:
    """How far each island's middle is from any skin that shows, seen from the front. Eyes have skin around them."""
    rows, columns = np.nonzero((view.shown >= 0) & skin[islands.of_points[view.shown]])
    if not len(rows):
        return np.zeros(len(skin))
    seen = np.column_stack([view.xs[columns], view.depths[rows, columns], view.zs[rows]])
    return nearest_points(islands.centres, seen[::_SKIN_STRIDE])[1]


def _within(islands: Islands, ball: int) -> Bools:
    """An eyeball with its iris, pupil and cornea."""
    size = islands.sizes[ball]
    reach = np.array([size[0], _CORNEA_DEPTH * size.max(), size[2]])
    near = (np.abs(islands.centres - islands.centres[ball]) < reach / 2).all(axis=1)
    is_lash = islands.sizes[:, 0] > _WIDEST * islands.sizes[:, 2]
    return np.asarray(
        near & (islands.sizes < _CORNEA_SIZE * reach).all(axis=1) & (~is_lash | (islands.sizes == size).all(axis=1))
    )
