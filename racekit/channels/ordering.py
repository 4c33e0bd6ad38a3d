"""Give a model's own keys their frames. The Kit numbers keys in the file's order and ignores their names."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from morphs.face.names import FACE_CHANNELS
from morphs.hand_names import HAND_CHANNELS
from racekit.channels.model_file import ModelFile, ModelObject
from racekit.channels.reports import Role
from rig.arrays import Floats, Ints

CHANNELS: dict[Role, tuple[str, ...]] = {"face": FACE_CHANNELS, "hands": HAND_CHANNELS}
WORKING_COUNTS: dict[Role, tuple[int, ...]] = {"face": (100, 101), "hands": (26, 27)}
"""How many frames working races and gloves are reported to have."""

# Where a key that is no channel does least harm: not on a slider, which would change the face at rest, and last
# of all on the blinks and speech, which play most.
_SPARE_FRAMES = (90, 92, *range(74, 86), *range(93, 99), 91, 89, *range(64, 74), 100, 99, 86, 87, 88)
_SAME_SHAPE = 0.05

Frames = dict[int, int]
"""A frame -> the number of the object's own key that it holds."""


@dataclass(frozen=True, eq=False)
class Shapes:
    rows: Ints  # the body's vertices that may move
    offsets: Floats  # (channels, rows, 3)
    sources: tuple[str | None, ...]
    key_ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    unused_keys: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def still_shapes(role: Role) -> Shapes:
    count = len(CHANNELS[role])
    return Shapes(np.empty(0, dtype=np.intp), np.empty((count, 0, 3)), (None,) * count)


def is_in_order(one: ModelObject, role: Role) -> bool:
    """Whether its keys are already the game's frames, or the first so many of them."""
    names = one.key_names
    if len(names) in WORKING_COUNTS[role] or (names and tuple(names) == CHANNELS[role][: len(names)]):
        return True
    numbers = [int(found[1]) if (found := re.search(r"(\d{1,4})$", name)) else -9 for name in names]
    counted = bool(names) and numbers[0] in (0, 1) and numbers == list(range(numbers[0], numbers[0] + len(names)))
    return counted and (names[0].lower().startswith(("shape", "basis")) or not any(one.keys_move))


def own_frames(
    file: ModelFile, objects: Sequence[ModelObject], role: Role, shapes: Shapes
) -> dict[ModelObject, Frames]:
    """A key takes the channel that it names or is the shape of, and else a frame that nothing needs, if one is left."""
    placed = {
        one: {n: n for n in range(len(one.keys))} if is_in_order(one, role) else _matching(file, one, role, shapes)
        for one in objects
    }
    rest = {one: [n for n in range(len(one.keys)) if n not in frames.values()] for one, frames in placed.items()}
    if role == "hands":  # All 26 are needed, and gloves show that more may follow.
        return {one: placed[one] | dict(enumerate(rest[one], len(HAND_CHANNELS))) for one in objects}

    taken = {frame for one in objects for frame, key in placed[one].items() if one.keys_move[key]}
    spare = [frame for frame in _SPARE_FRAMES if frame not in taken and not shapes.offsets[frame].any()]
    labels = {
        (one, n): (one.key_names[n], one.key_names[:n].count(one.key_names[n])) for one in objects for n in rest[one]
    }
    # The keys that no channel was made from come first, as nothing else holds their shapes.
    waiting = sorted(dict.fromkeys(labels.values()), key=lambda label: label[0] not in shapes.unused_keys)
    frames = dict(zip(waiting, sorted(spare[: len(waiting)]), strict=False))
    for (one, number), label in labels.items():
        if label in frames:
            placed[one].setdefault(frames[label], number)
    return placed


def _matching(file: ModelFile, one: ModelObject, role: Role, shapes: Shapes) -> Frames:
    by_name = {_plain(name): frame for frame, name in enumerate(CHANNELS[role])}
    frames: Frames = {}
    for number, name in enumerate(one.key_names):
        plain = "neutral" if _plain(name) == "basis" else _plain(name)
        if plain in by_name and not (plain == "neutral" and one.keys_move[number]):
            frames.setdefault(by_name[plain], number)
    own = file.vertices_of([one])[shapes.rows]
    if not (one.keys and own.any()):
        return frames
    channels = shapes.offsets[:, own].reshape(len(shapes.offsets), -1)
    squares = np.einsum("cv,cv->c", channels, channels, dtype=float)
    for number in sorted(set(range(len(one.keys))) - set(frames.values())):
        key = file.key_offsets(one, number)
        size = float((key**2).sum())
        gaps = squares + size - 2 * channels @ key[shapes.rows[own] - one.rows.start].ravel().astype(channels.dtype)
        free = (frame for frame in np.flatnonzero(gaps < _SAME_SHAPE**2 * size).tolist() if frame not in frames)
        if (frame := next(free, None)) is not None:
            frames[frame] = number
    return frames


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
