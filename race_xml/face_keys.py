"""Face keys, as a decompile of the engine reads them, and a face rolled between the two keys of a range."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from race_xml.files import Element

KEY_STEPS, SLIDER_STEPS = 63, 15
"""The greatest value of a colour or the height, and of a deform key."""


@dataclass(frozen=True)
class FaceKey:
    age: float
    weight: float
    build: float
    height: int
    skin_colour: int
    hair_colour: int
    sliders: tuple[int, ...]  # in the order of the skin's deform keys


def number(element: Element, attribute: str, default: float) -> float:
    """The attribute, if it is a finite number."""
    try:
        value = float(element.get(attribute, ""))
    except ValueError:
        return default
    return value if math.isfinite(value) else default


def read_face_key(bound: Element) -> FaceKey:
    """A key of the wrong length is all zeros, and so is a part that is not hexadecimal."""
    text = bound.get("key", "")
    blocks = [text[start : start + 16] if len(text) == 128 else "" for start in range(0, 128, 16)]
    parts = [int(block, 16) if re.fullmatch("[0-9a-fA-F]{16}", block) else 0 for block in blocks]
    return FaceKey(
        age=number(bound, "age", 30),
        weight=number(bound, "weight", 0.5),
        build=number(bound, "build", 0.5),
        height=parts[7] >> 19 & KEY_STEPS,
        skin_colour=parts[0] >> 48 & KEY_STEPS,
        hair_colour=parts[0] >> 30 & KEY_STEPS,
        sliders=tuple(part >> shift & SLIDER_STEPS for part in parts[1:7] for shift in range(0, 64, 4)),
    )


def roll_face(face: Element, random: Random) -> FaceKey | None:
    """From a <BodyProperty>, or from a character's own <face>. Each value is rolled by itself. None with no key."""
    bounds = [read_face_key(bound) for bound in face.iterfind("*[@key]")]
    if not bounds:
        return None
    low, high = bounds[0], bounds[-1]

    def whole(one: int, other: int) -> int:
        return random.randint(min(one, other), max(one, other))

    return FaceKey(
        age=random.uniform(low.age, high.age),
        weight=random.uniform(low.weight, high.weight),
        build=random.uniform(low.build, high.build),
        height=whole(low.height, high.height),
        skin_colour=whole(low.skin_colour, high.skin_colour),
        hair_colour=whole(low.hair_colour, high.hair_colour),
        sliders=tuple(map(whole, low.sliders, high.sliders)),
    )


def choose_style(face: Element, kind: str, entries: Sequence[Element], random: Random) -> int:
    """A place in a skin's list of hair, beards or brows, among the entries that have one of the range's tags."""
    tags = [{tag.get("name") for tag in entry.iterfind("style_tags/style_tag")} for entry in entries]
    wanted = [tag.get("name") for tag in face.iterfind(f"{kind}_tags/*")]
    groups = [[place for place, own in enumerate(tags) if name in own] for name in wanted]
    return random.choice(random.choice([group for group in groups if group] or [list(range(len(entries) or 1))]))
