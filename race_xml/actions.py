"""Which of the human's actions belong to each role. An action's slot decides that, not its name."""

import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from race_xml.documents import ACTION_SETS, ACTION_TYPES, load_native
from race_xml.game import Game

_SIDEWAYS = ("backward", "right", "right_back", "left", "left_back", "left_to_right", "right_to_left")
_GAITS = {"walking": "walk", "running": "run"}
_DEATHS = ("other", "arrow", "collision", "knock_back")
_STYLES = {"attack_up": "up", "attack_down": "thrust", "attack_left": "left", "attack_right": "right"}
_SWING_PARTS = {
    **dict.fromkeys(["ready", "ready_from_up", "ready_from_left", "ready_from_right"], "ready"),
    **dict.fromkeys(["release", "quick_release"], "release"),
    **dict.fromkeys(["blocked", "quick_blocked"], "blocked"),
}
MELEE_RELEASE, MELEE_BLOCKED = "actt_release_melee", "actt_blocked_melee"
# Each word is one or more actions: {a,b} stands for a or b, and a star for the right or the left stance.
_WEAPONS = "{1h,1h_with_h_shld,1h_with_shield,2h,2h_axe,dagger,polearm,polearm_with_h_shld,torch,unarmed}*"
_RANGED = "{bow,crossbow,heavy_thrown,thrown}"
_ANY_SIDE = "{" + ",".join(_SIDEWAYS) + "}"


@dataclass(frozen=True)
class SwingActions:
    """One attack on foot."""

    direction: str  # up, thrust, left or right
    release: str
    parts: Mapping[str, str]  # action -> ready, release or blocked


@dataclass(frozen=True)
class Slots:
    # Action -> stand, fidget, walk, run, walk_sideways, run_sideways, turn, other_gait, adder, hit or death.
    kinds: Mapping[str, str]
    swings: tuple[SwingActions, ...] = ()
    # The rest is known only with a game.
    types: Mapping[str, str] = field(default_factory=dict)  # every action; most have the type ""
    warrior: Mapping[str, str] = field(default_factory=dict)  # action -> clip, in the set that the others inherit
    bindings: tuple[tuple[str, str], ...] = ()  # action and clip, in all human sets

    def of_kind(self, *kinds: str) -> list[str]:
        return [action for action, kind in self.kinds.items() if kind in kinds]

    def native_clip(self, action: str) -> str | None:
        return self.warrior.get(action) or next((clip for bound, clip in self.bindings if bound == action), None)


def read_slots(game: Game) -> Slots:
    types = {row.get("name", ""): row.get("type", "") for row in load_native(game, ACTION_TYPES).iter("action")}
    sets = {
        row.get("id", ""): [(action.get("type", ""), action.get("animation", "")) for action in row.iter("action")]
        for row in load_native(game, ACTION_SETS).iter("action_set")
        if row.get("id", "").startswith("as_human_")
    }
    warrior = dict(sets.get("as_human_warrior", ()))
    kinds = {action: "fidget" for action in warrior if types.get(action) == "actt_idle" and "act_idle_" in action}
    kinds |= dict(_movement_kinds(game)) | dict(_reaction_kinds(game))
    kinds = {action: kind for action, kind in kinds.items() if action in warrior}
    bindings = tuple(pair for pairs in sets.values() for pair in pairs if pair[1])
    return Slots(kinds, tuple(_swings(game, types, warrior)), types, warrior, bindings)


def _movement_kinds(game: Game) -> Iterator[tuple[str, str]]:
    """An action that is in several slots comes last with the kind that it should have."""
    sets = {row.get("id"): row for row in load_native(game, "soln_movement_sets").iter("movement_set")}
    for row in sets.values():
        for slot, action in row.items():
            if slot.endswith("_adder") or slot in (*_SIDEWAYS, "forward", "rotate"):
                yield action, "adder" if slot.endswith("_adder") else "other_gait"
    for use in load_native(game, "soln_full_movement_sets").iter("movement_set"):
        if (gait := _GAITS.get(use.get("movement_mode", ""))) and use.get("id") in sets:
            kinds = {"idle": "stand", "forward": gait, "rotate": "turn"} | dict.fromkeys(_SIDEWAYS, f"{gait}_sideways")
            yield from ((action, kinds[slot]) for slot, action in sets[use.get("id")].items() if slot in kinds)


def _reaction_kinds(game: Game) -> Iterator[tuple[str, str]]:
    for row in load_native(game, "soln_monster_usage_sets").iterfind("*[@id='human']//*[@action]"):
        if row.get("mount_id"):
            continue
        if row.tag == "monster_usage_strike" and row.get("impact") in ("1", "2", "3"):
            yield row.get("action", ""), "hit"
        elif row.tag == "monster_usage_fall" and row.get("death_type") in _DEATHS:
            yield row.get("action", ""), "death"


def _swings(game: Game, types: Mapping[str, str], warrior: Mapping[str, str]) -> Iterator[SwingActions]:
    seen: list[SwingActions] = []
    for row in load_native(game, "soln_item_usage_sets").iter("usage"):
        release, direction = row.get("release_action", ""), _STYLES.get(row.get("style", ""))
        if direction and row.get("is_mounted", "").lower() == "false" and types.get(release) == MELEE_RELEASE:
            parts = {row.get(f"{slot}_action", ""): part for slot, part in _SWING_PARTS.items()}
            # Left out, a wind-up's twin for heavy weapons would mix the human's wind-up with ours.
            parts |= {twin: "ready" for action in parts for twin in _unbalanced(action) if parts[action] == "ready"}
            swing = SwingActions(direction, release, {a: part for a, part in parts.items() if a in warrior})
            if swing not in seen:
                seen.append(swing)
                yield swing


def _unbalanced(action: str) -> list[str]:
    plain = action.removesuffix("_left_stance")
    return [f"{action}_unbalanced", f"{plain}_unbalanced{action[len(plain) :]}"]


def read_hit_windows(game: Game) -> dict[str, tuple[float, float]]:
    """For each combat parameter, the progress from and to which a blow counts."""
    root = load_native(game, "soln_combat_system")
    definitions = {row.get("name"): row.get("val", "") for row in root.iter("def")}
    windows = {}
    for row in root.iter("combat_parameter"):
        names = ("collision_check_starting", "collision_damage_starting", "collision_check_ending")
        texts = [row.get(f"{name}_percent", "0") for name in names]
        try:
            check, damage, end = (float(definitions.get(text, text)) for text in texts)
        except ValueError:
            continue
        if 0 <= max(check, damage) < end <= 1:
            windows[row.get("id", "")] = (max(check, damage), end)
    return windows


def _with_weapons(start: str) -> str:
    return f"{start}_{_WEAPONS} {start}_{_RANGED}"


_KINDS = {
    "stand": _with_weapons("{walk,run}_idle") + " run_idle_polearm_with_shield*",
    "walk": _with_weapons("walk_forward"),
    "run": _with_weapons("run_forward") + " run_forward_polearm_with_shield*",
    "walk_sideways": _with_weapons(f"walk_{_ANY_SIDE}"),
    "run_sideways": _with_weapons(f"run_{_ANY_SIDE}") + f" run_{_ANY_SIDE}_polearm_with_shield*",
    "turn": _with_weapons("turn") + " turn_polearm_with_shield*",
    "fidget": """
        idle_unarmed_{1,2,3,4,5}* idle_{1h_with_shield,1h_without_shield,2h,spear}_{1,2,3,4,5,6}*
        idle_javelin_{with,without}_shield_{1,2,3}* idle_bow_{1,2,3,4} idle_crossbow_{1,2,3}
    """,
    "hit": """
        strike{,2,3}_{abdomen,chest,head}_{front,back,left,right}* strike{,2,3}_{left,right}_arm_{front,back}*
        strike{,2,3}_legs_{back,left,right}* strike{,2}_legs_front* strike3_legs_front
    """,
    "death": """
        death_fall_{front,back,left,right}{,_heavy}* death_by_fire_{front,back,left,right}*
        death_by_arrow_{back1,chest1,head1,head_back1,head_left,head_right,neck1,pelvis,pelvis_back}*
        death_by_arrow_legs_back1 arrow_death_arm_{left,right}_back_1* arrow_death_arm_{left,right}_front1
        fall_{,hard_}{abdomen_hold,chest,head,left,legs_hold,right}_front* fall_hard_legs_hold_{back,left,right}*
        fall_{body_back,left_front,right_front}*_alt
    """,
}


def default_slots() -> Slots:
    return Slots({action: kind for kind, words in _KINDS.items() for word in words.split() for action in _spelt(word)})


def _spelt(word: str) -> list[str]:
    pieces = re.split("[{}]", word.replace("*", "{,_left_stance}"))
    return ["act_" + "".join(choice) for choice in itertools.product(*(piece.split(",") for piece in pieces))]
