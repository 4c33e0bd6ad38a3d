"""Names for clips and their files, and the roles that names suggest."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import xxhash

from tpactool.formats.clip import MAX_NAME_BYTES

_ROLE_WORDS = {
    "idle": ("idle", "stand", "standing"),
    "walk": ("walk", "walking"),
    "run": ("run", "running", "jog", "jogging", "sprint"),
    "attack": ("attack", "slash", "swing", "weapon", "bite", "punch"),
    "hit": ("hit", "hurt", "damage", "flinch"),
    "death": ("death", "die", "dying", "dead"),
}
ROLES = tuple(_ROLE_WORDS)
_FILLER = {"loop", "cycle", "fwd", "forward", "anim", "in", "place", "ip", "react", "receive", "recieve", "get"}
# A clip with one of these is a special case, which would be wrong as a role's only clip.
_SPECIAL = {
    *("back", "backward", "backwards", "bwd", "strafe", "turn", "start", "stop", "enter", "exit", "to", "up"),
    *("crouch", "crouching", "swim", "swimming", "sit", "sitting", "jump", "fly", "flying", "air", "carry", "prone"),
    *("pistol", "gun", "rifle", "shoot", "spell", "talking", "pose"),
}
_STRAFES = {"left", "right", "l", "r"}
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
_LONGEST_STEM = 100


def guess_roles(names: Sequence[str]) -> dict[str, str]:
    """For each role, the plainest name that holds one of its words."""
    words = {name: set(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())) for name in names}
    found = {}
    for role, marks in _ROLE_WORDS.items():
        unfit = _SPECIAL | (_STRAFES if role in ("walk", "run") else set())
        # "Run_Attack" is no run, and "Attack_Idle" no attack.
        unfit |= {other for other in ROLES if other != role}
        fitting = [name for name in names if words[name] & set(marks) and not words[name] & unfit]
        ranks = {
            name: (min(marks.index(word) for word in words[name] & set(marks)), len(words[name] - _FILLER), len(name))
            for name in fitting
        }
        if ranks:
            found[role] = min(ranks, key=ranks.__getitem__)
    return found


class AssetNames:
    """Hands out a race's clip names: new to the game, and short enough for it."""

    def __init__(self, race: str, taken: Iterable[str]) -> None:
        self._race = race
        self._taken = {name.lower() for name in taken}

    def make(self, wanted: str) -> str:
        plain = unicodedata.normalize("NFKD", wanted).encode("ascii", "ignore").decode().lower()
        name = whole = f"{self._race}_{re.sub('[^a-z0-9]+', '_', plain).strip('_') or 'clip'}"
        if len(name) > MAX_NAME_BYTES:
            name = f"{whole[: MAX_NAME_BYTES - 9]}_{xxhash.xxh32_hexdigest(whole.encode())}"
        stem, number = name, 1
        while name.lower() in self._taken:
            number += 1
            name = f"{stem[: MAX_NAME_BYTES - len(str(number)) - 1]}_{number}"
        self._taken.add(name.lower())
        return name


def file_stem(name: str) -> str:
    """The name as a file on Windows may have it."""
    stem = re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", name).strip(" .").encode()[:_LONGEST_STEM].decode(errors="ignore")
    return f"_{stem}" if not stem or _RESERVED.fullmatch(stem) else stem
