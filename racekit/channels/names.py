"""What a mesh's name says that it is. Names count only where bones and tags can't tell."""

import re

_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_HEAD = {"head", "face", "skull"}
_FEATURES = {"eye", "eyes", "eyeball", "eyeballs", "mouth", "teeth", "tongue", "lashes", "eyelash", "eyelashes"}
_HANDS = {"hand", "hands"}
_GEAR = {"helm", "helmet", "hat", "hood", "hair", "mask", "armor", "armour", "axe", "spear", "mace", "hammer", "arrow"}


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
