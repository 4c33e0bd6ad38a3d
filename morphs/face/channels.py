"""Fill a head's 101 channels, each from the best source that there is."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np

from morphs.face.flips import FlipGuard
from morphs.face.landmarks import find_face
from morphs.face.shape_keys import plan_keys
from morphs.face.sources import HEAD_SLIDERS, MADE_TO_MEASURE, Offer, Sources
from morphs.face.surface import HeadSurface, head_surface
from morphs.face.transfer import Transfer
from morphs.names import ALWAYS_APPLIED, CHILDS_FACE, FACE_CHANNELS, KEY_RANGES, OTHER_IDS, SLIDERS
from racekit_common import RacekitError
from rig import Body, Mesh
from rig.arrays import Bools, Floats, Ints
from rig.geometry import WELD_DISTANCE
from rig.humanoid import Humanoid

BASE, EYE, MOUTH = range(3)

_LEAST_MOTION = 0.005  # in centimetres on the usual face; a shape that moves less gives way to the next source's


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
    """The channels of an upright body's head. `movable` marks its vertices, without the rim at the neck.

    `shape_keys` maps channels to the model's keys. `donor` is a head with all 101, in any place and size.
    `other_heads` are variants of this head, in its place and with its vertices, for a slider to reach.
    """
    if not movable[source.triangles].any():
        raise RacekitError(
            "The model has no head to give face channels to.", "Weight the head's mesh to the head bone."
        )
    surface = head_surface(source, humanoid, movable)
    if np.ptp(surface.points[surface.triangles.ravel(), ::2], axis=0).min() < WELD_DISTANCE:
        raise RacekitError("The head is flat, so it has no face.", "Check that no bone or object is scaled to 0.")
    plan = plan_keys(surface, shape_keys)
    face = find_face(surface, humanoid)
    sources = Sources(surface, face, humanoid)
    free_sliders = [channel for channel in HEAD_SLIDERS if channel not in plan.blends]
    offers = [*sources.shape_keys(plan), *sources.other_heads(other_heads, free_sliders), *sources.bones()]
    drawn = list(sources.proportions()) if proportions else []
    if donor:
        transfer = Transfer(donor, surface, face)
        offers += [offer for offer in drawn if offer.channel in MADE_TO_MEASURE and not transfer.is_copy]
        offers += sources.donor(transfer)
    offers += drawn
    offsets, origins, ranges = _best_of(offers, surface, _LEAST_MOTION * face.centimetre)

    notes = [
        f'The face channel "{channel}" is turned off in the skin, because the game would apply it to every face.'
        for channel in ALWAYS_APPLIED
        if channel in origins and channel != CHILDS_FACE
    ]
    notes += [
        f"No slider leads to head {number}: it has other vertices than the first, or the spare sliders ran out."
        for number in range(2, len(other_heads) + 2)
        if f"head {number}" not in origins.values()
    ]
    return FaceChannels(
        offsets,
        np.select([face.in_eyes, face.in_mouth], [EYE, MOUTH], BASE)[surface.places],
        tuple(map(origins.get, FACE_CHANNELS)),
        ranges | {other: ranges[usual] for usual, other in OTHER_IDS.items()},
        plan.unused,
        tuple(notes),
    )


def _best_of(
    offers: Iterable[Offer], surface: HeadSurface, least_motion: float
) -> tuple[Floats, dict[str, str], dict[str, tuple[float, float]]]:
    """Give each channel the first offer that moves the head: the offsets, their sources and the keys' ranges."""
    offsets = np.zeros((len(FACE_CHANNELS), len(surface.places), 3), dtype=np.float32)
    origins: dict[str, str] = {}
    ranges, guard = dict(KEY_RANGES), FlipGuard(surface.points, surface.triangles)
    for offer in offers:
        if offer.channel in origins:
            continue
        shape = offer.shape()
        if (offer.ends is None and np.abs(shape).max() < least_motion) or not shape.any():
            continue
        if offer.ends:
            share = guard.safe_share(shape, offer.ends) if offer.channel in SLIDERS else 1.0
            ranges[offer.channel] = (round(share * offer.ends[0], 4), round(share * offer.ends[1], 4))
        elif offer.channel in SLIDERS:
            shape = guard.eased(shape, ranges[offer.channel])
        offsets[FACE_CHANNELS.index(offer.channel)] = shape.take(surface.places, axis=0)
        origins[offer.channel] = offer.source
    return offsets, origins, ranges
