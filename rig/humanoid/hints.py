"""What a bone's name says about it, in the common conventions and languages."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cached_property


def _any_of(words: str) -> str:
    """Whole words. A side may be joined on, as in "lefthand" or "legl"."""
    return rf"\b(?!rear)(?:left|right|[lr])?(?:{words})(?:left|right|[lr])?\b"


_UPPER, _LOWER = "(?:up|upper|upr|top|high|sup|superior|haut)", "(?:lo|low|lower|lwr|down|bottom|bot|inf|inferior|bas)"
_ARM = "arms?|bras|brazo|braco|braccio|ramie|reka|ruka|kol|ude|рука"
_LEG = "legs?|bein|been|jambe|pierna|perna|gamba|noga|bacak|ashi|нога"


def _half(which: str, limb: str) -> str:
    return _any_of(f"{which} ?(?:{limb})|(?:{limb}) ?(?:[lr] )?{which}")


_WORDS = {
    # The first kind that matches is the bone's, so "forearm" must come before "arm".
    "appendage": _any_of(
        "wings?|tail|hair|skirt|cape|cloak|cloth|coat|dress|ears?|horn|antenna|tentacle|fin|flipper|sleeve|scarf"
        "|feathers?|antler|breast|bust|flugel|schwanz|aile|queue|ala|cola|asa|cauda|coda|крыло|хвост"
    )
    + "|ponytail|羽|翼|髪|尻尾|尾|袖|スカート",
    "holder": _any_of(
        "(?:hand)?slot|socket|props?|item|weapon|wpn|attach(?:ment)?|holder|sword|shield|axe|gun|staff|bow|spear"
    ),
    "other": _any_of(
        "ik|fk|pole|target|mch|ctrl|ctl|control(?:ler)?|roll|end|nub|tip|leaf|head ?top|helper|share|platform|heel"
        "|armou?r|pad|guard|plate|corrective|jiggle|pivot|dummy|part"
    )
    + r"|twist|lid\b|brow|blink|lash|捩|ik$",
    "digit": r"finger|thumb|index|middle|\bring\b|pinky|digit|\btoe|\bball\b|\bdedo|doigt|zehe|палец|指|つま先|足先",
    "clavicle": r"clav|collar|scapula|schlussel|ключица|锁骨|鎖骨",
    "pelvis": "pelvis|becken|bassin|таз",
    "forearm": _half(_LOWER, _ARM)
    + r"|fore ?arm|elbow|radius|unterarm|onderarm|ell(en)?bogen|avant ?bras|\bcoude|ante ?bra"
    r"|\bcodo\b|cotovelo|avambraccio|gomito|przedrami|lokiec|\bhiji\b|предплеч|локоть|ひじ|肘|前臂|前腕|小臂|下臂|팔꿈치",
    "hand": _any_of("hands?|wrist|fist|palm|mano|mao|poignet|muneca|pulso|polso|handgelenk|dlon|tekubi")
    + r"|\bmain [gd]\b|\bmain (gauche|droite)|кисть|запястье|ладонь|手首|手腕|手$|손목|손$",
    "upper arm": _half(_UPPER, _ARM) + r"|oberarm|bovenarm|humerus|bicep|上臂|大臂|上腕",
    "calf": _half(_LOWER, _LEG)
    + "|"
    + _any_of("calf|calve|shin|knee|knie|tibia|genou|mollet|rodilla|joelho|canela|kolano|lydka|hiza|wade|crus")
    + r"|unterschenkel|unterbein|onderbeen|pantorr|panturr|espinilla|ginocchio|polpaccio|stinco|голень|колено"
    r"|ひざ|膝|小腿|무릎|종아리",
    "foot": _any_of("foot|feet|ankle|fuss|voet|pied|piede|pie|pe|cheville|tobillo|tornozelo|caviglia|stopa|paw|hoof")
    + r"|ashikubi|стопа|ступня|足首|脚$|脚踝|발목|발$",
    "thigh": _half(_UPPER, _LEG)
    + "|"
    + _any_of("thigh|tigh|thight|femur|cuisse|muslo|coxa|coscia|udo")
    + r"|oberschenkel|oberbein|bovenbeen|бедро|大腿|太もも|허벅지",
    "arm": _any_of(_ARM) + r"|плечо|腕|臂|팔",
    "leg": _any_of(_LEG) + r"|足d?$|腿|다리",
    "shoulder": _any_of("shoulder|shldr|sholder|schulter|epaule|hombro|ombro|spalla|kata") + "|肩|어깨",
    "hip": _any_of("hip|hufte|hanche|cadera|anca"),
    "jaw": r"jaw|kiefer|machoire|mandib|челюсть|あご|顎",
    "eye": r"eye\b|\bauge\b|oeil|\bojo\b|occhio|глаз|目$|眼",
    "neck": _any_of("neck|hals|nacken|cou|cuello|pescoco|collo|szyja|kubi") + "|шея|首|脖|颈|목",
    "head": _any_of("head|kopf|hoofd|tete|cabeza|cabeca|testa|atama") + "|голова|頭|头|머리",
}
_KINDS = [(kind, re.compile(words)) for kind, words in _WORDS.items()]
_BREAKS = re.compile(r"[\W_\d]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_ACCENTS = re.compile("(?<=[A-Za-z])[\u0300-\u036f]+")
_LEFT = re.compile(r"\b(l|lf|lft|g|links?|linke[rs]?|gauche|izq\w*|esq\w*|sx|sinistr[oa]|л|лев\w*)\b|\bleft|左|왼")
_RIGHT = re.compile(
    r"\b(r|rt|rgt|d|rechts?|rechte[rs]?|droite?|der|derech[oa]|dir|direit[oa]|dx|destr[oa]|п|прав\w*)\b|\bright|右|오른"
)
_FRONT = re.compile(r"\b(front|fore)")
_FORELEG = {"thigh": "upper arm", "calf": "forearm", "foot": "hand", "leg": "arm"}
_MOST_ODD = 0.15  # of the links; a slip or two is usual
_SHARED, _FEWEST_NAMES = 0.8, 6  # a word in this share of so many names or more is the model's own name


def _words(name: str) -> list[str]:
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", name.rpartition(":")[2]))
    return _BREAKS.sub(" ", unicodedata.normalize("NFC", plain)).casefold().replace("ł", "l").split()


class Hints:
    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self._kinds: dict[str, str] = {}  # by phrase, as a large rig's names differ mostly in their numbers

    @cached_property
    def _phrases(self) -> list[str]:
        split = [_words(name) for name in self.names]
        counts = Counter(word for words in split for word in set(words))
        most = max(_SHARED * len(split), _FEWEST_NAMES)
        return [" ".join(word for word in words if counts[word] < most) for words in split]

    def kind(self, bone: int) -> str:
        """The part that the name speaks of, or nothing. A front leg counts as an arm."""
        phrase = self._phrases[bone]
        if phrase not in self._kinds:
            kind = next((kind for kind, pattern in _KINDS if pattern.search(phrase)), "")
            self._kinds[phrase] = _FORELEG.get(kind, kind) if _FRONT.search(phrase) else kind
        return self._kinds[phrase]

    def side(self, bone: int) -> int:
        """1 for right, -1 for left, 0 when the name does not say."""
        phrase = self._phrases[bone]
        return bool(_RIGHT.search(phrase)) - bool(_LEFT.search(phrase))

    def suit(self, parents: Sequence[int]) -> bool:
        """False where the names were mixed up: what hangs on a left bone is then as often named right as left."""
        below = [bone for bone, parent in enumerate(parents) if parent >= 0 and self.side(parent)]
        odd = [
            bone
            for bone in below
            if self.side(bone) == -self.side(parents[bone]) or self.kind(bone) in ("head", "neck", "hip", "jaw")
        ]
        return len(odd) <= _MOST_ODD * len(below)

    def is_appendage(self, bones: Sequence[int]) -> bool:
        """Whether most of a chain is named as a wing, a tail, hair or cloth."""
        return 2 * sum(self.kind(bone) == "appendage" for bone in bones) > len(bones)
