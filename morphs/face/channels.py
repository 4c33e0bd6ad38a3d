"""Fill a head's 101 channels, each from the best source that there is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np

from morphs.face.ears import ear_shapes
from morphs.face.flips import FlipGuard
from morphs.face.landmarks import find_face
from morphs.face.names import FACE_CHANNELS
from morphs.face.proportions import SLIDER_STROKES
from morphs.face.ranges import KEY_RANGES, WOMENS_IDS
from morphs.face.strokes import draw
from morphs.face.surface import head_surface
from rig.arrays import Bools, Floats, Ints
from rig.body import Body
from rig.humanoid.roles import Humanoid
from rig.mesh import Mesh

BASE, EYE, MOUTH = range(3)


@dataclass(frozen=True, eq=False)
class FaceChannels:
    offsets: Floats  # (101, movable vertices, 3)
    kinds: Ints  # (movable vertices,): BASE, EYE or MOUTH, the same all over an island
    sources: tuple[str | None, ...]  # where each channel came from; None when it is unchanged
    key_ranges: Mapping[str, tuple[float, float]]  # a deform key's id -> its key_min and key_max
    unused_keys: tuple[str, ...]  # the model's shape keys that no channel took
    notes: tuple[str, ...]


def face_channels(
    source: Body,
    humanoid: Humanoid,
    movable: Bools,
    *,
    shape_keys: Mapping[str, str] = MappingProxyType({}),
    donor: Sequence[Mesh] = (),
    other_heads: Sequence[Sequence[Mesh]] = (),
    proportions: bool = True,
) -> FaceChannels:
    surface = head_surface(source, humanoid, movable)
    face = find_face(surface, humanoid)
    shapes = {name: draw(strokes, face, surface.points) for name, strokes in SLIDER_STROKES.items()}
    shapes |= ear_shapes(face, surface.points)
    offsets = np.zeros((len(FACE_CHANNELS), len(surface.places), 3), dtype=np.float32)
    guard, freedom = FlipGuard(surface.points, surface.triangles), surface.freedom(4 * face.centimetre)[:, None]
    for name, shape in shapes.items() if proportions else ():
        shape = shape * freedom / KEY_RANGES[name][1]
        offsets[FACE_CHANNELS.index(name)] = guard.safe_share(shape, KEY_RANGES[name]) * shape[surface.places]
    kinds = np.select([face.in_eyes, face.in_mouth], [EYE, MOUTH], BASE)[surface.places]
    ranges = KEY_RANGES | {hers: KEY_RANGES[his] for his, hers in WOMENS_IDS.items()}
    return FaceChannels(offsets, kinds, tuple("proportions" if o.any() else None for o in offsets), ranges, (), ())
