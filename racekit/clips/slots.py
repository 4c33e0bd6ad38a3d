"""Which of the human's actions belong to each role. An action's slot decides that, not its name."""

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
MELEE_RELEASE, MELEE_BLOCKED, MELEE_READY = "actt_release_melee", "actt_blocked_melee", "actt_ready_melee"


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
