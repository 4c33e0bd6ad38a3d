"""What the names of bones and meshes mean. It loads no numpy, which an audit of XML alone does without."""

import re
from collections.abc import Sequence
from typing import Literal

MeshKind = Literal["skin", "eyes", "mouth", "hair", "beard", "clothing", "prop"]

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
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_A-Za-z]+")
_AFTER_EYE = re.compile(r"eye (?=brow|lash|lid|line|patch|glass)")
_HEAD = {"head", "face", "skull"}
_HANDS = {"hand", "hands"}
# Patterns for one word of a name, less a plural's s. A leading .* lets in a compound, such as longsword.
_KIND_WORDS: dict[MeshKind, str] = {
    "eyes": r"([lr]|left|right)?eye(ball)?s?(l|r|left|right|white|colou?r|ao|occlusion|moisture)?|iris.*|irid.*|pupil"
    r"|cornea.*|sclera|.*[目瞳].*",
    "mouth": r".*(mouth|teeth|tooth|tongue).*|gum|tusk|fang|.*[歯舌].*",
    "beard": r".*beard|mo?ustache|goatee|sideburn|whisker|.*髭.*",
    "hair": r"(?!chair).*hair.*|(eye)?(brow|lash|lashe)|ponytail|pigtail|braid|bang|mane|wig|mohawk|.*[髪眉].*",
    "clothing": r".*(armou?r|cloth|clothe|clothing|shirt|skirt|coat|boot|shoe|glove|glasse|helmet|belt|suit|wear|pad)"
    r"|helm|hat|cap|hood|mask|crown|visor|goggle|eyepatch|cape|cloak|robe|dress|gown|tunic|jacket|vest|hoodie|sweater"
    r"|pant|trouser|shorts|jean|legging|sock|sandal|tops|bottoms|outfit|costume|uniform|apron|scarf|tie|sleeve|bra|gauntlet"
    r"|bracer|greave|pauldron|strap|pouch|bag|backpack|quiver|sheath|scabbard|holster|necklace|ring|earring|bracelet"
    r"|accessory|accessorie|.*[服靴帽].*",
    "prop": r".*(sword|axe|hammer|shield|weapon|knife|knive|dagger|spear|staff|crossbow|longbow|gun|pistol|rifle"
    r"|launcher)|mace|club|lance|halberd|glaive|trident|scythe|sickle|katana|sab(er|re)|cutlass|rapier|scimitar"
    r"|machete|cleaver|hatchet|flail|wand|scept(er|re)|revolver|blaster|musket|smg|sniper|bazooka|grenade",
    "skin": r".*(body|skin)|head|face|skull|jaw|torso|chest|neck|arm|forearm|hand|fist|palm|finger|thumb|claw|leg|foot"
    r"|feet|tail|wing|horn|ear|nose|eyelid|eyeline|eyeliner|nail|.*[肌体顔].*",
}
_GEAR = re.compile(r"helm(et)?|hat|hood|mask|armou?r|arrow")
_KINDS = {kind: re.compile(f"(?:{words})s?") for kind, words in _KIND_WORDS.items()}
# Props only when a hand has them: a bow may be in the hair, and a blade a shoulder's.
_CARRIED = re.compile(
    r"(.*(book|prop)|bow|arrow|blade|bat|stick|cane|pole|rod|torch|lantern|mug|cup|bottle|potion|bomb|throwable|shovel"
    r"|pan|wrench|guitar|lute|tool|item|phone|flag|banner)s?"
)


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


def _words(name: str) -> list[str]:
    return _AFTER_EYE.sub("eye", " ".join(_WORDS.findall(name)).lower()).split()


def named_kinds(name: str) -> list[MeshKind]:
    """What a mesh's or a material's name says that it is, the likeliest first.

    The last word tells most: Axe_Warrior_Hat is a hat. One for a part of the body may only say where, as in Hair_Head.
    """
    kinds = (next((k for k, words in _KINDS.items() if words.fullmatch(word)), None) for word in _words(name)[::-1])
    return sorted(dict.fromkeys(filter(None, kinds)), key=lambda kind: kind == "skin")


def names_carried(name: str) -> bool:
    return any(map(_CARRIED.fullmatch, _words(name)))


def names_gear(name: str) -> bool:
    """Whether it is no part of a head or a hand. Other clothes say too little: a whole figure may be called Dress."""
    return bool({"prop", "hair"} & {*named_kinds(name)}) or any(map(_GEAR.fullmatch, _words(name)))


def names_head(name: str) -> bool:
    return bool(_HEAD.intersection(_words(name))) and not names_gear(name)


def names_hands(name: str) -> bool:
    return bool(_HANDS.intersection(_words(name))) and not names_gear(name)


def face_part(name: str) -> str | None:
    """Which of the game's loose parts of a face a mesh is named for: eye, eyelash or mouth."""
    if any(re.fullmatch("(eye)?lash(es)?", word) for word in _words(name)):
        return "eyelash"
    kinds = named_kinds(name)
    return "eye" if "eyes" in kinds else "mouth" if "mouth" in kinds else None


def names_feature(name: str) -> bool:
    return face_part(name) is not None


def names_eyes(name: str) -> bool:
    return face_part(name) == "eye"


def style_kind(name: str, kind: MeshKind | None) -> Literal["hair", "beard", "eyebrow"] | None:
    """Which of a skin's lists a mesh of this kind goes in. Lashes stay in the head, where the lids move them."""
    if kind != "hair":
        return "beard" if kind == "beard" else None
    return None if face_part(name) == "eyelash" else "eyebrow" if re.search("brow(?!n)|眉", name.lower()) else "hair"
