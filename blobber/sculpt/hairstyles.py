"""The cuts of hair and beard. Lengths are metres on a man's head, from its joint."""

from dataclasses import dataclass
from typing import Literal

from blobber.knobs import BeardStyle, HairStyle

Point = tuple[float, float, float]


@dataclass(frozen=True)
class Bunch:
    """Hair that is tied together. One off the middle has a twin."""

    form: Literal["tail", "braid", "bun"]
    way: Point  # from the middle of the head to the tie
    length: float
    radius: float


@dataclass(frozen=True)
class Cut:
    patch: Literal["scalp", "crown", "ridge", "rim", "jaw", "chin", "cheeks", "lip"]  # where it grows
    comb: Literal["whorl", "back", "parted", "tied", "up", "down"]
    length: float
    locks: int  # how many
    body: float = 0.012  # how far the outer locks stand off the skin
    untidy: float = 0.15  # how far locks stray from the comb
    bunch: Bunch | None = None
    moustache: float = 0.0  # its length
    forks: float = 0.0  # how far from the middle a beard's locks gather


HAIR: dict[HairStyle, Cut] = {
    "crop": Cut("scalp", "whorl", 0.048, 130, body=0.007, untidy=0.22),
    "swept": Cut("scalp", "back", 0.115, 100, body=0.016, untidy=0.2),
    "shaggy": Cut("scalp", "parted", 0.15, 100, body=0.016, untidy=0.3),
    "long": Cut("scalp", "parted", 0.33, 84, body=0.014, untidy=0.08),
    "tail": Cut("scalp", "tied", 0.2, 64, body=0.007, untidy=0.05, bunch=Bunch("tail", (0, -1, 0.3), 0.26, 0.016)),
    "bun": Cut("scalp", "tied", 0.2, 64, body=0.008, untidy=0.05, bunch=Bunch("bun", (0, -1, 0.45), 0.06, 0.034)),
    "braids": Cut(
        "scalp", "tied", 0.2, 64, body=0.009, untidy=0.05, bunch=Bunch("braid", (0.75, -0.55, -0.6), 0.25, 0.014)
    ),
    "topknot": Cut("crown", "tied", 0.12, 36, body=0.006, untidy=0.05, bunch=Bunch("tail", (0, -0.5, 1), 0.2, 0.014)),
    "crest": Cut("ridge", "up", 0.07, 70, untidy=0.25),
    "mane": Cut("crown", "back", 0.17, 56, body=0.018, untidy=0.3),
    "tonsure": Cut("rim", "down", 0.07, 70, body=0.008, untidy=0.15),
}

BEARDS: dict[BeardStyle, Cut] = {
    "short": Cut("jaw", "down", 0.03, 110, body=0.005, untidy=0.2, moustache=0.026),
    "full": Cut("jaw", "down", 0.15, 100, body=0.016, moustache=0.06),
    "forked": Cut("jaw", "down", 0.19, 100, body=0.012, untidy=0.08, moustache=0.07, forks=0.045),
    "braided": Cut(
        "jaw", "down", 0.07, 84, body=0.01, moustache=0.06, bunch=Bunch("braid", (0.17, 0.6, -1), 0.16, 0.013)
    ),
    "goatee": Cut("chin", "down", 0.055, 36, body=0.006, moustache=0.03),
    "whiskers": Cut("cheeks", "down", 0.055, 60, body=0.012, untidy=0.3),
    "moustache": Cut("lip", "down", 0.0, 0, moustache=0.062),
}
