"""Which clip each action plays."""

from collections.abc import Iterator
from dataclasses import replace

from audit.action_sets import HUMAN_SET, MELEE_FAMILIES, ActionSet
from audit.fixes.content import filling
from audit.loaded import repeats
from audit.report import Doubt, Faults, Flaw, Severity, suggestion
from audit.rule import GUIDE, NATIVE, TAOM, Scope, Topic
from race_xml import ACTION_SETS, ACTION_TYPES, MAX_CLIP_NAME
from racekit_common import counted
from tpactool import kinds

topic = Topic("action-sets", "Bindings", lambda scope: filter(None, [scope.breakage(ACTION_SETS)]))

_AN_UPDATE = 3  # v1.3 dropped this many actions of the human's set. Fewer are more likely a slip.
_FILL = f'Copy the missing bindings from {HUMAN_SET}. Or give the set base_set="{HUMAN_SET}", which follows updates.'


def _behind(scope: Scope) -> Iterator[tuple[ActionSet, list[str]]]:
    """The sets to fix, each with what it lacks. What derived sets lack is put down to the set that they stand on."""
    if scope.combat_sets or scope.races:
        scope.require_game()
    lacking: dict[ActionSet, dict[str, None]] = {}
    for action_set in scope.combat_sets:
        if action_set.whole and (lacks := scope.lacks(action_set, scope.human_set)):
            own = [link for link in action_set.chain if link in scope.own_sets]
            lacking.setdefault(own[-1] if own else action_set, {}).update(dict.fromkeys(lacks))
    return ((action_set, list(lacks)) for action_set, lacks in lacking.items())


def _lack(scope: Scope, action_set: ActionSet, lacks: list[str], cause: str) -> Flaw | Doubt:
    if len(lacks) > len(action_set.own) and (doubt := scope.absence()):
        return doubt  # It may only add to a set of that module's.
    origin = scope.set_place(action_set.element)
    if not scope.owns(origin):  # Another mod's set, which one of these races uses.
        users = (race for race in scope.races if action_set in scope.sets_of(race))
        return Flaw(action_set.id, next(users).origin, cause, details=tuple(lacks))
    fixer = filling(scope, action_set, scope.human_set, lacks)
    fault = Flaw(action_set.id, origin, cause, details=tuple(lacks), same=tuple(lacks), fixer=fixer, across_files=True)
    unused = replace(fault, severity="note", effect="No Monster uses it yet. One that does will crash the game.")
    return fault if action_set in scope.used_sets else unused


def _melee(actions: list[str]) -> list[str]:
    return [action for action in actions if action.startswith(MELEE_FAMILIES)]


@topic.rule("error", "The game crashes when the race first needs one of them.", _FILL, GUIDE, fixable=True)
def set_behind_native(scope: Scope) -> Faults:
    """An action set that a race fights with is missing actions that your game's `as_human_warrior` has.

    Game updates add actions, and a full copy of the set does not get them. For example, a copy from before swimming was
    added crashes in water. This is a note if nothing uses the set.
    """
    for action_set, lacks in _behind(scope):
        if (melee := _melee(lacks)) != lacks:
            example = next((action for action in lacks if action.startswith("act_dive_idle")), lacks[0])
            count, model = counted(len(lacks), "action"), f"{scope.require_game().version}'s {HUMAN_SET}"
            cause = f"{action_set.id} lacks {count} of {model}, such as {example}."
            cause += f" {len(melee)} of them {'are' if melee[1:] else 'is'} for melee." if melee else ""
            yield _lack(scope, action_set, lacks, cause)


@topic.rule(
    "error", "The game crashes on the first such swing or block.", _FILL, GUIDE, "does not contain", fixable=True
)
def melee_unbound(scope: Scope) -> Faults:
    """An action set that a race fights with has no clip for a release, quick release, blocked or quick blocked action.

    If other actions are missing too, you get only `set-behind-native`.
    """
    for action_set, lacks in _behind(scope):
        if _melee(lacks) == lacks:
            example = next(filter(scope.is_melee, lacks), lacks[0])
            cause = f"{action_set.id} does not bind {counted(len(lacks), 'melee action')}, such as {example}."
            yield _lack(scope, action_set, lacks, cause)


@topic.rule(
    "error",
    "The game crashes on the first such swing or block.",
    "Put the clip's own name in its \"Blends with animation\" field, or bind Native's clip.",
    GUIDE,
)
def melee_clip_unkeyed(scope: Scope) -> Faults:
    """A melee action plays a new clip that is not in the game's table of melee clips.

    A clip's "Blends with animation" field puts it in that table. Balanced and ranged actions do not need this.
    """
    for binding in scope.new_bindings:
        if not scope.is_melee(binding.action) or binding.action.endswith("_balanced") or "_balanced_" in binding.action:
            continue
        record = scope.assets.clip_record(binding.clip)
        origin = scope.set_place(binding.element, "animation")
        if record and not record.blends_with_animation:
            cause = f'The clip "{binding.clip}" is bound to {binding.action}, but has no melee key.'
            yield Flaw(binding.clip, origin, cause, same=True)
        elif record or not binding.clip or binding.clip in scope.native_melee_clips:
            continue
        elif scope.assets.exists(kinds.CLIP, binding.clip) or scope.assets.doubt_of_absence():
            yield scope.assets.doubt_of_absence() or Doubt("A clip that is bound to a melee action can't be read.")


@topic.rule(
    "warning",
    "The game skips those bindings.",
    "Declare each in an action_types.xml, or remove the binding if the game has dropped the action.",
    TAOM,
    "Trying to use undefined action",
)
def action_undeclared(scope: Scope) -> Faults:
    """An action set uses an action `type` that no action_types.xml declares.

    This is a remark if the set is a full copy from an older game, and the game has removed the action since then.
    """
    unknown = [binding for binding in scope.new_bindings if binding.action not in scope.action_kinds]
    copies = (s for s in scope.own_sets if 2 * len(s.own) > len(scope.human_set.own)) if unknown and scope.game else ()
    aged = {scope.set_place(found.element).file for found in copies} if len(unknown) >= _AN_UPDATE else set()
    for number, binding in enumerate(unknown):
        origin = scope.set_place(binding.element)
        cause = f'{binding.set.id} binds the undeclared action "{binding.action}".'
        is_own = scope.assets.own(kinds.CLIP, [binding.clip]) or any(f"_{r.id}_" in binding.action for r in scope.races)
        dropped = origin.file in aged and not is_own
        hint = "" if number or dropped else suggestion(binding.action, scope.action_kinds)
        fault = Flaw(binding.action, origin, cause, severity="remark" if dropped else None, same=True, hint=hint)
        yield from scope.unknown(ACTION_TYPES, binding.action, replace(fault, across_files=True))


@topic.rule("note", "Probably the last one plays.", "Remove the one that you do not want.", NATIVE)
def action_duplicate(scope: Scope) -> Faults:
    """An action set has the same action twice in one file. If both play the same clip, this is a remark."""
    for _, file in scope.own_files(ACTION_SETS):
        for action_set in file.root.iterchildren("action_set"):
            for first, again in repeats(action_set.iterchildren("action"), "type"):
                cause = f"{action_set.get('id')} binds {again.get('type')} twice."
                severity: Severity | None = "remark" if first.get("animation") == again.get("animation") else None
                yield Flaw(again.attrib["type"], file.origin(again), cause, severity=severity, same=True)


@topic.rule(
    "warning",
    "The action keeps its inherited clip or has none, which may crash the game when it is needed.",
    "Correct the name, or ship the package that contains the clip.",
    TAOM,
    "Could not find animation:",
)
def clip_missing(scope: Scope) -> Faults:
    """An action has no clip, or its clip is not in any package.

    If Native's packages are not here, the audit assumes that every clip in Native's own sets exists.
    """
    suggested = False
    for binding in scope.new_bindings:
        if not binding.clip:
            cause = f"{binding.set.id} binds {binding.action} to no clip."
            yield Flaw(binding.action, scope.set_place(binding.element), cause, same="empty")
        elif len(binding.clip.encode()) <= MAX_CLIP_NAME and not scope.assets.exists(kinds.CLIP, binding.clip):
            if doubt := scope.assets.doubt_of_absence():
                yield doubt
                continue
            near, suggested = "" if suggested else scope.assets.suggestion(kinds.CLIP, binding.clip), True
            cause = f'The clip "{binding.clip}" is in no package.'
            yield Flaw(binding.clip, scope.set_place(binding.element, "animation"), cause, same="absent", hint=near)


@topic.rule("error", "No clip can have that name, so the action has none.", "Shorten the name to 63 characters.", GUIDE)
def clip_name_long(scope: Scope) -> Faults:
    """An action names a clip whose name is longer than 63 characters."""
    for binding in scope.new_bindings:
        if (length := len(binding.clip.encode())) > MAX_CLIP_NAME:
            cause = f'The clip name "{binding.clip}" has {length} characters.'
            yield Flaw(binding.clip, scope.set_place(binding.element, "animation"), cause, same=True)


@topic.rule(
    "remark",
    "The game picks at random within a group, so there is probably less variety.",
    "Keep Native's alternative_group when you rebind an action.",
    TAOM,
)
def alternative_group_dropped(scope: Scope) -> Faults:
    """An action plays a new clip, and no longer has the `alternative_group` that it has in Native."""
    for binding in scope.new_bindings:
        native = scope.human_counterpart(binding.set).binding(binding.action)
        group = None if native is None else native.get("alternative_group")
        if group and not binding.element.get("alternative_group") and binding.set in scope.race_sets:
            cause = f"{binding.set.id} binds {binding.action} without Native's group {group}."
            yield Flaw(binding.action, scope.set_place(binding.element), cause, same=True)
