"""The roles that clips' names suggest, and names for their files."""

import re
from collections.abc import Collection, Sequence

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


def guess_roles(names: Sequence[str], preferred: Collection[str] = ()) -> dict[str, list[str]]:
    """For each role that has any, the names that hold one of its words: plainest first, then the preferred."""
    words = {name: set(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())) for name in names}
    found = {}
    for role, marks in _ROLE_WORDS.items():
        unfit = _SPECIAL | (_STRAFES if role in ("walk", "run") else set())
        # "Run_Attack" is no run, and "Attack_Idle" no attack.
        unfit |= {other for other in ROLES if other != role}
        fitting = [name for name in names if words[name] & set(marks) and not words[name] & unfit]
        ranks = {
            name: (
                min(marks.index(word) for word in words[name] & set(marks)),
                len(words[name] - _FILLER),
                name not in preferred,
                len(name),
            )
            for name in fitting
        }
        if ranks:
            found[role] = sorted(ranks, key=ranks.__getitem__)
    return found


def file_stem(name: str) -> str:
    """The name as a file on Windows may have it."""
    stem = re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", name).strip(" .").encode()[:_LONGEST_STEM].decode(errors="ignore")
    return f"_{stem}" if not stem or _RESERVED.fullmatch(stem) else stem
