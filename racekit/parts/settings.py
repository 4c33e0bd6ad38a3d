"""The recipe's `[morphs]`, and the report of what it made."""

from dataclasses import dataclass

from msgspec import Struct


class MorphsRecipe(Struct, frozen=True, kw_only=True):
    shape_keys: dict[str, str] = {}  # face channel -> the model's key
    head_donor: str | None = None  # default: Native's head, when the game has it
    hand_donor: str | None = None
    hands: bool = True  # False writes no hand channels, and hands that are always closed


@dataclass(frozen=True)
class ChannelReport:
    face: dict[str, str]  # each channel that moves -> its source
    hands: tuple[str | None, ...]  # the source of the left hand's poses, and of the right's
