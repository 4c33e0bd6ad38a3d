"""What bone names suggest. They only tip a choice that the shape leaves open."""

import re
from collections.abc import Sequence

_WORDS = {
    # The first kind that matches is the bone's, so "forearm" must come before "arm".
    "other": r"wing|tail|hair|skirt|cape\b|cloak|cloth|coat|dress|\bear\b|\bik\b|pole|target|\bmch\b|ctrl|\bfk\b"
    r"|twist|\broll\b|\bend\b|nub\b|\btop\b|\bleaf\b|lid\b|brow|blink|lash|羽|翼|髪|尻尾|スカート|ＩＫ",
    "digit": r"finger|thumb|index|middle|ring\b|pinky|\btoe|\bball\b|指|つま先",
    "elbow": r"fore ?arm|lo(wer)? ?arm|elbow|unterarm|avant ?bras|antebra|avambraccio|предплеч|ひじ|肘|前臂",
    "wrist": r"hand\b|wrist|\bfist|\bmain\b|\bmano\b|кисть|手首|手$",
    "shoulder": r"arm\b|shldr|\bbras\b|brazo|braccio|плечо|腕|上臂",
    "knee": r"calf|shin\b|knee|(lo|lower|down) ?leg|unterschenkel|tibia|голень|ひざ|膝|小腿",
    "ankle": r"foot|ankle|\bfu(ss|ß)\b|\bpied?e?\b|стопа|足首|脚$",
    "hip": r"thigh|up(per)? ?leg|oberschenkel|cuisse|muslo|coscia|бедро|足D?$|大腿",
    "head": r"head\b|kopf|t[eê]te\b|cabe[zç]a|testa\b|голова|頭|头",
    "jaw": r"jaw|kiefer|m[aâ]choire|mand[ií]b|челюсть|あご|顎",
    "eye": r"eye\b|\bauge\b|oeil|\bojo\b|occhio|глаз|目$|眼",
}
_KINDS = [(kind, re.compile(words, re.IGNORECASE)) for kind, words in _WORDS.items()]
_BREAKS = re.compile(r"[\W_\d]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_LEFT = re.compile(r"\b(l|left)\b|左", re.IGNORECASE)
_RIGHT = re.compile(r"\b(r|right)\b|右", re.IGNORECASE)


class Hints:
    """Names are read on request, since the search asks about few of a large rig's bones."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self._kinds: dict[int, str] = {}

    def _words(self, bone: int) -> str:
        return _BREAKS.sub(" ", self.names[bone].rpartition(":")[2]).strip()

    def kind(self, bone: int) -> str:
        """The joint or part that the name speaks of, or nothing."""
        if bone not in self._kinds:
            words = self._words(bone)
            self._kinds[bone] = next((kind for kind, pattern in _KINDS if pattern.search(words)), "")
        return self._kinds[bone]

    def side(self, bone: int) -> int:
        """1 for right, -1 for left, 0 when the name does not say."""
        words = self._words(bone)
        return bool(_RIGHT.search(words)) - bool(_LEFT.search(words))
