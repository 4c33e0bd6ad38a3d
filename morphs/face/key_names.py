"""Which of a model's shape keys make each channel, by the names that ARKit, VRM, VRoid, MMD and visemes use."""

import re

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

_PREFIX = re.compile(r"^(blend_?shapes?\d*\.|.*fcl_|vrc\.(v_)?|viseme_|v_)", re.IGNORECASE)
_SIDE = re.compile(r"(?:[\W_]([lrLR])|(?<=[a-z])([LR]))$")


def plain(name: str) -> str:
    """A name without its exporter's prefix, case or punctuation, and with its side spelled out."""
    sided = _SIDE.sub(lambda side: "left" if side[0][-1] in "lL" else "right", _PREFIX.sub("", name.strip()))
    return re.sub(r"[\W_]", "", sided).lower()
