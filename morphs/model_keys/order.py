"""Give a model's own keys their frames. The Kit numbers keys in the file's order and ignores their names."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from morphs.model_keys.find import ModelFile, ModelObject
from morphs.names import CHANNELS, FACE_CHANNELS, HAND_CHANNELS, WORKING_COUNTS, Role
from rig.arrays import Floats, Ints

# Where a key that is no channel does least harm. On a slider it would change the face at rest, and the jaw, the blinks
# and speech play most.
_MOODS = (90, 92, *range(74, 86), *range(93, 99), 91, 89, 64, 65, 66)
_EXPRESSIONS = (*_MOODS, *range(67, 74), 100, 99, 86, 87, 88)
_SAME_SHAPE = 0.4  # of a key's size: a channel made from it may fade at the neck, or take only most of it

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


def first_frame(one: ModelObject) -> int:
    """Of keys that are in order. A head that is one short, and whose first key moves, took its Basis for frame 0."""
    return int(len(one.keys) == len(FACE_CHANNELS) - 1 and one.keys_move[0])


def own_frames(
    file: ModelFile, objects: Sequence[ModelObject], role: Role, shapes: Shapes
) -> dict[ModelObject, Frames]:
    """A key takes the channel that it names or is the shape of, and else a spare frame, if one is left."""
    placed = {
        one: {first_frame(one) + n: n for n in range(len(one.keys))}
        if is_in_order(one, role)
        else _matching(file, one, role, shapes)
        for one in objects
    }
    rest = {one: [n for n in range(len(one.keys)) if n not in frames.values()] for one, frames in placed.items()}
    if role == "hands":  # All 26 are needed, and gloves show that more may follow.
        return {one: placed[one] | dict(enumerate(rest[one], len(HAND_CHANNELS))) for one in objects}

    labels = {
        (one, n): (one.key_names[n], one.key_names[:n].count(one.key_names[n])) for one in objects for n in rest[one]
    }
    # The keys that no channel was made from come first, as nothing else holds their shapes.
    waiting = sorted(dict.fromkeys(labels.values()), key=lambda label: label[0] not in shapes.unused_keys)
    taken = {frame for one in objects for frame, key in placed[one].items() if one.keys_move[key]}
    frames = dict(zip(waiting, _spare_frames(shapes, taken, len(waiting)), strict=False))
    for (one, number), label in labels.items():
        if label in frames:
            placed[one].setdefault(frames[label], number)
    return placed


def _spare_frames(shapes: Shapes, taken: set[int], wanted: int) -> list[int]:
    """The expressions that move nothing. Moods that the model did not supply give way too, if that keeps every key."""
    still = [frame for frame in _EXPRESSIONS if frame not in taken and not shapes.offsets[frame].any()]
    made_up = [frame for frame in _MOODS if frame not in taken and shapes.sources[frame] in ("proportions", "donor")]
    both = list(dict.fromkeys(still + made_up))
    return sorted((both if wanted <= len(both) else still)[:wanted])


def _matching(file: ModelFile, one: ModelObject, role: Role, shapes: Shapes) -> Frames:
    by_name = {_plain(name): frame for frame, name in enumerate(CHANNELS[role])}
    frames: Frames = {}
    for number, name in enumerate(one.key_names):
        plain = "neutral" if _plain(name) == "basis" else _plain(name)
        if plain in by_name and not (plain == "neutral" and one.keys_move[number]):
            frames.setdefault(by_name[plain], number)
    own = file.vertices_of([one])[shapes.rows]
    for number in sorted(set(range(len(one.keys))) - set(frames.values())):
        alone = f'shape key "{one.key_names[number]}"'
        if free := [frame for frame, source in enumerate(shapes.sources) if source == alone and frame not in frames]:
            key = file.key_offsets(one, number)[shapes.rows[own] - one.rows.start]
            gaps = [np.linalg.norm(shapes.offsets[frame, own] - key) for frame in free]
            if min(gaps) <= _SAME_SHAPE * np.linalg.norm(key):
                frames[free[int(np.argmin(gaps))]] = number
    return frames


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
