"""What the names of bones and meshes mean. It loads no numpy, which an audit of XML alone does without."""

import re
from collections.abc import Sequence

_LEG = ("thigh", "calf", "foot", "toe0")
_ARM = ("clavicle", "upperarm_twist", "upperarm_twist1", "foretwist", "foretwist1", "hand", "finger0")
HUMAN_BONES = (
    *("pelvis", *(f"{side}_{bone}" for side in "lr" for bone in _LEG)),
    *("spine", "spine1", "spine2", "neck", "head", *(f"{side}_{bone}" for side in "lr" for bone in _ARM)),
)
"""A race's first 28 bones. More may follow."""
UNUSED = "_notused"
"""The Kit makes no skeleton of an armature, and no bone of a joint, whose name ends so."""

_BONE = re.compile(r"(?:.*[:|])?(?P<prefix>bip0?1_)?(?P<stem>.*?)(?:_(?P<number>\d{1,4}))?", re.DOTALL)
_LEVEL = re.compile(r"[._ -]lod_?(\d+)", re.IGNORECASE)
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_HEAD = {"head", "face", "skull"}
_FACE_PARTS = {
    "eyelash": r"\b(eye)?lash(es)?\b",
    "eye": r"(\b[lr]?|left|right)eye(ball)?s?[lr]?\b(?! (brow|lid|patch|glass))|\biris|cornea",
    "mouth": "mouth|teeth|tooth|tongue",
}
_HANDS = {"hand", "hands"}
_GEAR = {"helm", "helmet", "hat", "hood", "hair", "mask", "armor", "armour", "axe", "spear", "mace", "hammer", "arrow"}


def plain_bone_name(name: str) -> str:
    """A bone's name as `human_skeleton` spells it. TaleWorlds' exports add a prefix and its place: bip01_l_calf_2."""
    found = _BONE.fullmatch(name.lower())
    assert found
    stem, number = found["stem"], found["number"]
    is_place = number and stem in HUMAN_BONES and HUMAN_BONES.index(stem) == int(number)  # spine_1 is another bone
    return stem if found["prefix"] or is_place or not number else f"{stem}_{number}"


def level_of_detail(name: str) -> tuple[str, int]:
    """An object's name without its level of detail, and that level."""
    found = _LEVEL.search(name)
    return _LEVEL.sub("", name), int(found[1]) if found else 0


def are_finest(names: Sequence[str]) -> list[bool]:
    """Which of these objects have no finer copy among the others."""
    levels = [level_of_detail(name.lower()) for name in names]
    finest = dict(sorted(levels, reverse=True))
    return [level == finest[stem] for stem, level in levels]


def _words(name: str) -> set[str]:
    return {word.lower() for word in _WORDS.findall(name)}


def names_gear(name: str) -> bool:
    return bool(_words(name) & _GEAR)


def names_head(name: str) -> bool:
    return bool(_words(name) & _HEAD) and not names_gear(name)


def names_hands(name: str) -> bool:
    return bool(_words(name) & _HANDS) and not names_gear(name)


def face_part(name: str) -> str | None:
    """Which of a face's loose parts a mesh is named for: eye, eyelash or mouth."""
    words = " ".join(_WORDS.findall(name)).lower()
    return next((part for part, pattern in _FACE_PARTS.items() if re.search(pattern, words)), None)


def names_feature(name: str) -> bool:
    return face_part(name) is not None


def names_eyes(name: str) -> bool:
    return face_part(name) == "eye"
