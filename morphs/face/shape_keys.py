"""Channels made of the model's own shape keys, by the names that ARKit, VRM, VRoid, MMD and visemes use."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from morphs.face.surface import HeadSurface
from morphs.names import ALWAYS_APPLIED, FACE_CHANNELS
from racekit_common import RacekitError, did_you_mean
from rig.arrays import Floats

# For each channel, recipes from the best down. A recipe is keys joined by "+", each with an optional weight, and
# it needs its first key. A key with no side stands for its left and right halves too.
RECIPES: dict[str, tuple[str, ...]] = {
    "cheeks": ("cheekout", "cheekpuff 0.5"),
    "brow_outer_height": ("browouterup",),
    "brow_inner_height": ("browinnerup",),
    "eyes_right": ("eyelookoutright + eyelookinleft", "lookright", "eyeslookright"),
    "eyes_left": ("eyelookoutleft + eyelookinright", "lookleft", "eyeslookleft"),
    "eyes_up": ("eyelookup", "lookup", "eyeslookup"),
    "eyes_down": ("eyelookdown", "lookdown", "eyeslookdown"),
    "eyebrow_raise": ("browinnerup + browouterup", "browsup", "browup", "browsurp", "brwsurprised"),
    "frown": ("browdown", "browsdown", "browinnerdn + browouterdn", "brwangry 0.7"),
    "scowl": ("browdown + nosesneer 0.5 + eyesquint 0.5", "browmad + eyesquint 0.5", "brwangry", "怒り"),
    "jaw_drop": ("jawopen", "mouthopen", "aa", "a", "mtha", "あ"),
    "jaw_down": ("jawopen 0.4", "mouthopen 0.4", "aa 0.4", "a 0.4", "mtha 0.4", "あ 0.4"),
    "jaw_up": ("mouthshruglower", "pp", "mthclose"),
    "wrinkle_nose": ("nosesneer",),
    "unhappy": ("mouthfrown", "mthangry"),
    "sip": ("mouthfunnel", "oh", "o", "mtho", "お"),
    "displeased": ("mouthpress + mouthfrown 0.5 + browdown 0.4",),
    "pout": ("mouthpucker + mouthshruglower 0.5", "ou", "u", "mthu", "う"),
    "pursed_lips": ("mouthpucker", "ou 0.7", "u 0.7", "mthu 0.7", "う 0.7"),
    "dislike": ("mouthupperup 0.5 + mouthfrown 0.6 + nosesneer 0.5",),
    "scorn": ("mouthupperupleft + nosesneerleft 0.6 + browdown 0.4",),
    "anger": ("angry", "allangry", "browdown + nosesneer 0.7 + mouthupperup 0.5 + mouthlowerdown 0.5", "browmad"),
    "quarrel": ("mouthlowerdown 0.6 + jawopen 0.4 + browdown", "ih", "i", "mthi", "い"),
    "jeer": ("mouthsmileright + mouthupperup 0.4 + jawopen 0.2", "ee", "e", "mthe", "え"),
    "sneer": ("nosesneerright + mouthupperupright",),
    "close_right_eye": ("eyeblinkright", "blinkright", "eyecloseright", "eyeclosedright", "ウィンク右"),
    "close_left_eye": ("eyeblinkleft", "blinkleft", "eyecloseleft", "eyeclosedleft", "ウィンク"),
    "close_eyes": ("eyeblink", "blink", "eyeclose", "eyeclosed", "eyesclosed", "まばたき"),
    "wide_eyed": ("eyewide", "eyesurprised", "surprised", "びっくり"),
    "squint": ("eyesquint + cheeksquint 0.5",),
    "lips_right_up": ("mouthsmileright",),
    "lips_left_up": ("mouthsmileleft",),
    "laugh": ("joy", "happy", "alljoy", "mouthsmile + jawopen 0.4 + cheeksquint"),
    "sad": ("sorrow", "allsorrow", "mouthfrown + browinnerup", "browsad"),
    "smile": ("mouthsmile + cheeksquint 0.4", "fun", "relaxed", "allfun", "にやり"),
    "worry": ("browinnerup + mouthstretch 0.4", "browsad 0.7", "brwsorrow", "困る"),
    "speak": ("aa 0.7", "a 0.7", "mtha 0.7", "あ 0.7", "jawopen 0.35 + mouthfunnel 0.2", "mouthopen 0.5"),
    "yell": ("jawopen + mouthupperup 0.6 + mouthstretch 0.5 + browdown 0.7", "mouthopen", "aa", "a", "mtha", "あ"),
}

_PREFIX = re.compile(r"^((.*:)?blend_?shapes?\d*\.)?(.*fcl_|vrc[._](v_)?|viseme_|v_)?", re.IGNORECASE)
_SIDE = re.compile(r"(?:[\W_]([lrLR])|(?<=[a-z])([LR]))$")
Blend = dict[str, float]
"""Shape keys, each with its weight."""

_FEWEST_KNOWN_NAMES = 8  # 101 keys with this many names from ARKit or the like are not the game's channels


def plain(name: str) -> str:
    """A name without its exporter's prefix, case or punctuation, and with its side spelled out."""
    sided = _SIDE.sub(lambda side: "left" if side[0][-1] in "lL" else "right", _PREFIX.sub("", name.strip()))
    return re.sub(r"[\W_]", "", sided).lower()


@dataclass(frozen=True)
class KeyPlan:
    blends: Mapping[str, Blend]  # by channel
    in_game_order: frozenset[str]  # channels whose key was made for the game, and so for its ranges
    unused: tuple[str, ...]


def plan_keys(surface: HeadSurface, chosen: Mapping[str, str]) -> KeyPlan:
    """`chosen` maps channels to keys, and wins over what the names suggest."""
    meshes = [surface.body.meshes[number] for number in np.unique(surface.meshes)]
    names = list(dict.fromkeys(key.name for mesh in surface.body.meshes for key in mesh.morphs))
    moving = [name for name in names if key_offsets(surface, {name: 1}).any()]
    ordered = next(([key.name for key in m.morphs] for m in meshes if len(m.morphs) == len(FACE_CHANNELS)), [])
    foreign = [name for name in ordered if plain(name) not in map(plain, FACE_CHANNELS)]
    if len({key for blend in _by_name(foreign).values() for key in blend}) >= _FEWEST_KNOWN_NAMES:
        ordered = []
    by_order = {channel: {key: 1.0} for channel, key in zip(FACE_CHANNELS, ordered, strict=False) if key in moving}
    asked = {_channel(channel): {_key(key, names, moving): 1.0} for channel, key in chosen.items()}
    blends = _by_name([name for name in moving if name not in ordered]) | by_order | asked
    blends.pop(FACE_CHANNELS[0], None)
    used = {key for blend in blends.values() for key in blend} | (set(ordered) - set(moving))
    return KeyPlan(blends, frozenset(by_order.keys() - asked.keys()), tuple(n for n in names if n not in used))


def key_offsets(surface: HeadSurface, blend: Blend) -> Floats:
    offsets, start = np.zeros(surface.points.shape, dtype=np.float32), 0
    for number, mesh in enumerate(surface.body.meshes):
        for key in mesh.morphs:
            if key.name in blend:
                own = surface.meshes == number
                offsets[own] += blend[key.name] * key.offsets[surface.vertices[own] - start]
        start += len(mesh.positions)
    return offsets


def describe(blend: Blend) -> str:
    return f"shape key{'s' * (len(blend) > 1)} " + ", ".join(f'"{name}"' for name in blend)


def _by_name(names: Sequence[str]) -> dict[str, Blend]:
    spellings: dict[str, list[str]] = {}
    for name in names:
        spellings.setdefault(plain(name), []).append(name)

    def keys(word: str) -> list[str]:
        return spellings.get(word) or spellings.get(word + "left", []) + spellings.get(word + "right", [])

    blends = {}
    for channel in (channel for channel in FACE_CHANNELS if channel not in ALWAYS_APPLIED):
        for recipe in (plain(channel), *RECIPES.get(channel, ())):
            terms = [term.partition(" ") for term in recipe.split(" + ")]
            if keys(terms[0][0]):
                blends[channel] = {key: float(weight or 1) for word, _, weight in terms for key in keys(word)}
                break
    return blends


def _channel(name: str) -> str:
    channel = next((channel for channel in FACE_CHANNELS if plain(channel) == plain(name)), None)
    if channel is None:
        raise RacekitError(
            f'There is no face channel "{name}".',
            f"{did_you_mean(name, FACE_CHANNELS)}docs/parts-and-morphs.md lists the channels.",
        )
    if channel in (FACE_CHANNELS[0], *ALWAYS_APPLIED):
        raise RacekitError(
            f'The face channel "{channel}" must stay as modelled, because no slider turns it off.',
            "Give the shape key to another channel.",
        )
    return channel


def _key(name: str, names: Sequence[str], moving: Sequence[str]) -> str:
    key = name if name in names else next((key for key in names if plain(key) == plain(name)), None)
    if key is None:
        listed = f"Its keys are: {', '.join(names)}." if names else "It has none: export the model with its shape keys."
        raise RacekitError(f'The head has no shape key "{name}".', did_you_mean(name, names) or listed)
    if key not in moving:
        raise RacekitError(f'The shape key "{key}" does not move the head.', "Name another key, or export it again.")
    return key
