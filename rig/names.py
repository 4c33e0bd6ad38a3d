"""What the names of bones and meshes mean."""

import re
from collections.abc import Sequence

_LEVEL = re.compile(r"[._ -]lod_?(\d+)", re.IGNORECASE)
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_HEAD = {"head", "face", "skull"}
_FEATURES = {"eye", "eyes", "eyeball", "eyeballs", "mouth", "teeth", "tongue", "lashes", "eyelash", "eyelashes"}
_HANDS = {"hand", "hands"}
_GEAR = {"helm", "helmet", "hat", "hood", "hair", "mask", "armor", "armour", "axe", "spear", "mace", "hammer", "arrow"}


def are_finest(names: Sequence[str]) -> list[bool]:
    """Which of these objects have no finer copy among the others."""
    levels = [int(found[1]) if (found := _LEVEL.search(name)) else 0 for name in names]
    stems = [_LEVEL.sub("", name).lower() for name in names]
    finest = {stem: level for level, stem in sorted(zip(levels, stems, strict=True), reverse=True)}
    return [level == finest[stem] for stem, level in zip(stems, levels, strict=True)]


def _words(name: str) -> set[str]:
    return {word.lower() for word in _WORDS.findall(name)}


def names_gear(name: str) -> bool:
    return bool(_words(name) & _GEAR)


def names_head(name: str) -> bool:
    return bool(_words(name) & _HEAD) and not names_gear(name)


def names_feature(name: str) -> bool:
    return bool(_words(name) & _FEATURES)


def names_eyes(name: str) -> bool:
    return bool(_words(name) & {"eye", "eyes", "eyeball", "eyeballs"})


def names_hands(name: str) -> bool:
    return bool(_words(name) & _HANDS) and not names_gear(name)
