"""Which clip each action plays."""

from collections.abc import Iterator
from functools import partial

from audit.action_sets import HUMAN_SET, MELEE_FAMILIES, ActionSet
from audit.fixes.content import fill_set
from audit.loaded import repeats
from audit.report import Faults, Flaw, suggestion
from audit.rule import GUIDE, NATIVE, TAOM, Scope, Topic
from race_xml import ACTION_SETS, ACTION_TYPES, MAX_CLIP_NAME, Origin
from racekit_common import counted, quoted
from tpactool import kinds

topic = Topic("action-sets", "Bindings", lambda scope: filter(None, [scope.breakage(ACTION_SETS)]))

_FILL = f'Copy the missing bindings from {HUMAN_SET}. Or give the set base_set="{HUMAN_SET}", which follows updates.'


def _behind(scope: Scope) -> Iterator[tuple[ActionSet, list[str]]]:
    """The sets to fix, each with what it lacks. What derived sets lack is put down to the set that they stand on."""
    lacking: dict[ActionSet, dict[str, None]] = {}
    for action_set in scope.combat_sets:
        if action_set.whole and (lacks := scope.sets.lacks(action_set, scope.human_set)):
            own = [link for link in action_set.chain if link in scope.own_sets]
            lacking.setdefault(own[-1] if own else action_set, {}).update(dict.fromkeys(lacks))
    return ((action_set, list(lacks)) for action_set, lacks in lacking.items())


def _lack(scope: Scope, action_set: ActionSet, lacks: list[str], cause: str) -> Flaw:
    origin = scope.set_place(action_set.element)
    if not scope.owns(origin):  # Another mod's set, which one of these races uses.
        users = (race for race in scope.races if action_set in scope.sets_of(race))
        return Flaw(action_set.id, next(users).origin, cause, details=tuple(lacks))
    in_file = origin.file.suffix.lower() == ".xml" and scope.made(scope.sets.document, action_set.element)
    fixer = partial(fill_set, origin.file, action_set.id, scope.human_set, lacks) if in_file else None
    return Flaw(action_set.id, origin, cause, details=tuple(lacks), fixer=fixer)


@topic.rule("error", "The game crashes when the race first needs one of them.", _FILL, GUIDE, fixable=True)
def set_behind_native(scope: Scope) -> Faults:
    """A set that a race fights with lacks actions of this install's `as_human_warrior`.

    A set that was copied whole falls behind at each game update. One copied before swimming was added crashes in
    water.
    """
    if scope.combat_sets or scope.races:
        scope.require_game()
    for action_set, lacks in _behind(scope):
        example = next((action for action in lacks if action.startswith("act_dive_idle")), lacks[0])
        version = scope.require_game().version
        cause = f"{action_set.id} lacks {counted(len(lacks), 'action')} of {version}'s {HUMAN_SET}, such as {example}."
        yield _lack(scope, action_set, lacks, cause)


@topic.rule(
    "error", "The game crashes on the first such swing or block.", _FILL, GUIDE, "does not contain", fixable=True
)
def melee_unbound(scope: Scope) -> Faults:
    """A set that a race fights with does not bind a release, quick release, blocked or quick blocked action."""
    if scope.combat_sets or scope.races:
        scope.require_game()
    for action_set, lacks in _behind(scope):
        if melee := [action for action in lacks if action.startswith(MELEE_FAMILIES)]:
            example = next(filter(scope.is_melee, melee), melee[0])
            cause = f"{action_set.id} does not bind {counted(len(melee), 'melee action')}, such as {example}."
            yield _lack(scope, action_set, melee, cause)


@topic.rule(
    "error",
    "The game crashes on the first such swing or block.",
    "Put the clip's own name in its \"Blends with animation\" field, or bind Native's clip.",
    GUIDE,
)
def melee_clip_unkeyed(scope: Scope) -> Faults:
    """A melee action is bound to a new clip that has no row in the game's melee table.

    A clip gets its row from its "Blends with animation" field. Balanced and ranged actions need none. Where the clip
    can't be read, this is a warning that it may have none.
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
            cause = f'The clip "{binding.clip}" is bound to {binding.action}, and its melee key is unchecked.'
            effect = "Its package is not here to read. If it has no key, the game crashes on the first such swing."
            yield Flaw(binding.clip, origin, cause, severity="warning", effect=effect, same=True)


@topic.rule(
    "warning",
    "The game skips those bindings.",
    "Declare each in an action_types.xml, or remove the binding if the game has dropped the action.",
    TAOM,
    "Trying to use undefined action",
)
def action_undeclared(scope: Scope) -> Faults:
    """A binding's `type` is declared in no action_types.xml."""
    unknown = [binding for binding in scope.new_bindings if binding.action not in scope.action_kinds]
    if unknown and (doubt := scope.gap(ACTION_TYPES)):
        yield doubt
        return
    by_file: dict[object, dict[str, Origin]] = {}
    for binding in unknown:
        origin = scope.set_place(binding.element)
        by_file.setdefault(origin.file, {}).setdefault(binding.action, origin)
    for places in by_file.values():
        first, origin = next(iter(places.items()))
        cause = f"{origin.file.name} binds {counted(len(places), 'undeclared action')}: {quoted(places, 2)}."
        hint = suggestion(first, scope.action_kinds) if len(places) == 1 else ""
        yield Flaw(first if len(places) == 1 else origin.file.name, origin, cause, details=tuple(places), hint=hint)


@topic.rule("note", "Probably the last one plays.", "Remove the binding that is not meant.", NATIVE)
def action_duplicate(scope: Scope) -> Faults:
    """One set in one file binds an action twice."""
    for _, file in scope.own_files(ACTION_SETS):
        for action_set in file.root.iterchildren("action_set"):
            for _, again in repeats(action_set.iterchildren("action"), "type"):
                cause = f"{action_set.get('id')} binds {again.get('type')} twice."
                yield Flaw(again.attrib["type"], file.origin(again), cause, same=True)


@topic.rule(
    "warning",
    "The action keeps its inherited clip or has none, which may crash the game when it is needed.",
    "Correct the name, or ship the package that holds the clip.",
    TAOM,
    "Could not find animation:",
)
def clip_missing(scope: Scope) -> Faults:
    """A binding names no clip, or one that is in no package.

    Where Native's packages are not here, any clip that Native's own sets name is taken to exist.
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


@topic.rule("error", "No clip can have that name, so the action has none.", "Shorten the name to 63.", GUIDE)
def clip_name_long(scope: Scope) -> Faults:
    """A binding names a clip of over 63 characters."""
    for binding in scope.new_bindings:
        if (length := len(binding.clip.encode())) > MAX_CLIP_NAME:
            cause = f'The clip name "{binding.clip}" has {length} characters.'
            yield Flaw(binding.clip, scope.set_place(binding.element, "animation"), cause, same=True)


@topic.rule(
    "note",
    "The game picks at random within a group, so there is probably less variety.",
    "Keep Native's alternative_group when you rebind an action.",
    TAOM,
)
def alternative_group_dropped(scope: Scope) -> Faults:
    """A binding to a new clip leaves out the `alternative_group` that Native gives that action."""
    for binding in scope.new_bindings:
        native = scope.human_counterpart(binding.set).binding(binding.action)
        group = None if native is None else native.get("alternative_group")
        if group and not binding.element.get("alternative_group") and binding.set in scope.race_sets:
            cause = f"{binding.set.id} binds {binding.action} without Native's group {group}."
            yield Flaw(binding.action, scope.set_place(binding.element), cause, same=True)
