"""The role of each clip, from its name and its motion, and the actions that play each role."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

import numpy as np

from racekit_common import RacekitError, did_you_mean
from retarget.actions.bind import Binder
from retarget.actions.records import Cutter
from retarget.solve import SourceClip
from retarget.swings import TWO_HANDED

_ROLE_WORDS = {
    "idle": ("idle", "stand", "standing"),
    "walk": ("walk", "walking", "move"),
    "run": ("run", "running", "jog", "jogging", "sprint"),
    "attack": (
        *("attack", "slash", "swing", "weapon", "melee", "atk", "chop", "slice", "stab", "thrust", "strike", "smash"),
        *("overhead", "swipe", "bite", "punch"),
    ),
    "hit": ("hit", "hurt", "damage", "flinch"),
    "death": ("death", "die", "dying", "dead"),
}
ROLES = tuple(_ROLE_WORDS)
_FILLER = {"loop", "cycle", "f", "fwd", "forward", "anim", "in", "place", "ip", "react", "receive", "recieve", "get"}
# A clip with one of these is a special case, which would be wrong as a role's only clip.
_SPECIAL = {
    *("back", "backward", "backwards", "bwd", "strafe", "turn", "start", "stop", "enter", "exit", "to", "up"),
    *("crouch", "crouching", "swim", "swimming", "sit", "sitting", "jump", "fly", "flying", "air", "carry", "prone"),
    *("pistol", "gun", "rifle", "shoot", "spell", "talking", "pose", "block", "parry", "ranged", "bow", "throw"),
    *("kick", "cast", "wheelchair"),
}
_STRAFES = {"left", "right", "l", "r"}
_UNARMED = {"unarmed", "punch", "bite"}
_OTHER_GRIP = {"dual", "dualwield", "offhand", "spin", "spinning", "combo"}  # no plain blow of one weapon
_SIDEWAYS = 50.0  # degrees between a gait's way and its facing; a fighter's stance turns the body less
_STRAIGHT = 20.0  # degrees; a diagonal gait is at 45
_ATTACKS = ("attack_up", "attack_thrust", "attack_left", "attack_right")
_KINDS = {"idle": ("stand", "fidget"), "walk": ("walk",), "run": ("run",), "hit": ("hit",), "death": ("death",)}


def _words(name: str) -> set[str]:
    return set(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _plainness(role: str, name: str) -> tuple[int, int, int]:
    """The lowest is the plainest."""
    words, marks = _words(name), _ROLE_WORDS[role]
    kind = 0
    if role == "attack":
        kind = 3 if words & _UNARMED else 2 if words & _OTHER_GRIP else 1 if TWO_HANDED.search(name) else 0
    return kind, min(marks.index(word) for word in words & set(marks)), len(words - _FILLER)


def guess_roles(names: Sequence[str], preferred: Collection[str] = ()) -> dict[str, list[str]]:
    """For each role that has any, the names that hold one of its words: plainest first, then the preferred."""
    words = {name: _words(name) for name in names}
    found = {}
    for role, marks in _ROLE_WORDS.items():
        unfit = _SPECIAL | (_STRAFES if role in ("walk", "run") else set())
        # "Run_Attack" is no run, and "Attack_Idle" no attack.
        unfit |= {other for other in ROLES if other != role}
        if role == "attack":
            unfit = (unfit | {"running", "walking"}) - {"up"}  # "up" is one of its directions
        fitting = [name for name in names if words[name] & set(marks) and not words[name] & unfit]
        ranks = {name: (_plainness(role, name), name not in preferred, len(name)) for name in fitting}
        if ranks:
            found[role] = sorted(ranks, key=ranks.__getitem__)
    return found


def choose_roles(
    named: Mapping[str, str],
    bound: Collection[str],
    find: Callable[[str, str], SourceClip | None],
    cutters: Mapping[SourceClip, Cutter],
    right_handed: Callable[[SourceClip], Cutter],
) -> dict[str, SourceClip]:
    """The recipe's choices, over guesses from names and motions. An empty name turns a role off.

    `bound` are the clips that single actions take, and `find` looks up the clip that a setting names.
    `right_handed` gives a clip as it would be played for an attack.
    """
    known = (*ROLES, *_ATTACKS)
    for role in named:
        if role not in known:
            raise RacekitError(
                f'[clips] roles has "{role}", which is no role.',
                f"{did_you_mean(role, known)}The roles are {', '.join(known)}. Bind anything else under `actions`.",
            )
    spoken_for = {name.casefold() for name in (*named.values(), *bound)}
    free = {m.clip.name: m for m in cutters if m.clip.name.casefold() not in spoken_for}
    # A file was listed to be played. Only a body with no legs has no use for another rig's gaits.
    listed = {motion.clip.name for motion, cutter in cutters.items() if motion.path and cutter.rig.has_legs}
    guesses: dict[str, str] = {}
    for role, fitting in guess_roles(list(free), listed).items():
        moving = {name: cutters[free[name]] for name in fitting if _moves(cutters[free[name]])}
        if role in named:
            continue
        if role == "attack":
            guesses |= _attacks(moving, lambda name: right_handed(free[name]))
        elif role in ("walk", "run") and moving:
            guesses[role] = _forward_gait(role, moving)
        else:
            guesses[role] = next(iter(moving), fitting[0])
    names = {**guesses, **named}
    chosen = {role: find(name, f"[clips] roles.{role}") for role, name in names.items() if name}
    return {role: motion for role, motion in chosen.items() if motion}


def _moves(cutter: Cutter) -> bool:
    """Files hold leftovers, such as a "Walk" in which nothing moves."""
    return bool(np.ptp(cutter.clip.rotations, axis=0).max() > 1e-4 or np.ptp(cutter.clip.origins, axis=0).max() > 1e-6)


def _goes_astray(cutter: Cutter) -> bool:
    return cutter.off_course is not None and cutter.off_course[0] > _SIDEWAYS


def astray_notes(
    named: Mapping[str, str], roles: Mapping[str, SourceClip], cutters: Mapping[SourceClip, Cutter]
) -> Iterator[str]:
    """Say why a clip that is named like a gait does not play as one."""
    by_name = {motion.clip.name: cutter for motion, cutter in cutters.items()}
    for role, names in guess_roles(list(by_name)).items():
        if role in ("walk", "run") and role not in {*named, *roles} and _goes_astray(by_name[names[0]]):
            yield (
                f'"{names[0]}" goes sideways or backward, so the human\'s {role} stays. '
                "If it should go forward, check which way the body faces in the preview."
            )


def _forward_gait(role: str, cutters: Mapping[str, Cutter]) -> str:
    """The plainest that goes forward and, of those as plain, the straightest. "" if all go another way."""
    ahead = [name for name, cutter in cutters.items() if not _goes_astray(cutter)]

    def rank(name: str) -> tuple[bool, tuple[int, ...], int]:
        angles = cutters[name].off_course
        is_still = angles is None and cutters[name].rig.has_legs
        return is_still, _plainness(role, name), sum(angle > _STRAIGHT for angle in angles or ())

    return min(ahead, key=rank, default="")


def _attacks(cutters: Mapping[str, Cutter], right_handed: Callable[[str], Cutter]) -> dict[str, str]:
    """The plainest for each direction that has a blow of its own, and the plainest of all for the others."""
    kinds = {name: _plainness("attack", name)[0] for name in cutters}
    # A punch or a two-handed blow does not go among the cuts of a sword.
    names = [name for name in cutters if kinds[name] == min(kinds.values())]
    names.sort(key=lambda name: (_plainness("attack", name)[1], cutters[name].is_left_handed))
    if len(names) < 2:
        return {"attack": names[0]} if names else {}
    directions = {name: right_handed(name).swing.direction for name in names}
    found = {f"attack_{directions[name]}": name for name in reversed(names)}
    if len(found) == 1:
        return {"attack": names[0]}
    # A cut from the other side looks more like it than a chop or a thrust does.
    cuts = [name for name in names if directions[name] in ("left", "right")]
    for role in ("attack_left", "attack_right") if cuts else ():
        found.setdefault(role, next((name for name in cuts if name not in found.values()), cuts[0]))
    swung = next((name for name in names if directions[name] != "thrust"), names[0])
    return found if len(found) == len(_ATTACKS) else {"attack": swung, **found}


def bind_action(binder: Binder, action: str, cutter: Cutter) -> Iterator[str]:
    """Yields a note if it could not be done."""
    if binder.slots.types and binder.slots.native_clip(action) is None:
        raise RacekitError(
            f'[clips] actions has "{action}", which none of the human\'s action sets binds.',
            f"{did_you_mean(action, binder.slots.warrior)}The names are in Native's action_sets.xml.",
        )
    if not binder.bind(action, cutter):
        yield (
            f"{action} keeps Native's clip, not \"{cutter.clip.name}\". Its settings can't be copied from the "
            "game's packages, and wrong ones can crash the game."
        )


def bind_roles(binder: Binder, roles: Mapping[str, Cutter]) -> Iterator[str]:
    """Bind the actions that are still free, and yield notes."""
    plays = {kind: roles[role] for role, kinds in _KINDS.items() if role in roles for kind in kinds}
    if any(not cutter.rig.has_legs for cutter in roles.values()):
        # With no feet to slide, one gait serves every speed and direction, and the human's would not move it at all.
        walk, run = roles.get("walk", roles.get("run")), roles.get("run", roles.get("walk"))
        every_way = {"walk": walk, "walk_sideways": walk, "run": run, "run_sideways": run, "turn": roles.get("idle")}
        plays |= {kind: cutter for kind, cutter in every_way.items() if cutter}
    for kind, cutter in plays.items():
        for action in binder.slots.of_kind(kind):
            if action not in binder.actions:
                binder.bind(action, cutter)
    yield from _gait_notes(binder, roles)
    yield from _bind_attacks(binder, roles)


def _gait_notes(binder: Binder, roles: Mapping[str, Cutter]) -> Iterator[str]:
    gaits = [roles[role] for role in ("walk", "run") if role in roles]
    for cutter in gaits:
        if _goes_astray(cutter):
            yield f'"{cutter.clip.name}" goes sideways or backward, and plays going forward, so its feet will slide.'
        if cutter.forward_gait.stride is None:
            yield f'No planted foot shows how far "{cutter.clip.name}" goes, so it is given the human\'s pace.'
    if binder.guessed_foot and any(cutter.forward_gait.landings for cutter in gaits):
        yield "Native's gaits can't be read here, so the left foot lands first. If that is wrong, turns will stumble."


def _bind_attacks(binder: Binder, roles: Mapping[str, Cutter]) -> Iterator[str]:
    attacks = {role: cutter for role, cutter in roles.items() if role.startswith("attack")}
    bound = set()
    for swing in binder.slots.swings:
        cutter = attacks.get(f"attack_{swing.direction}", attacks.get("attack"))
        if cutter and binder.bind_swing(swing, cutter):
            bound.add(cutter)
    if attacks and not bound:
        names = ", ".join(dict.fromkeys(f'"{cutter.clip.name}"' for cutter in attacks.values()))
        yield (
            f"Attacks keep Native's clips, not {names}. A swing's settings must be copied from the game's "
            "packages, since wrong ones crash it. Build with the game installed to bind them."
        )
    for cutter in dict.fromkeys(attacks.values()):
        if cutter in bound and cutter.is_left_handed:
            yield f'"{cutter.clip.name}" strikes with the left hand, and the game hits with the right. It may miss.'
