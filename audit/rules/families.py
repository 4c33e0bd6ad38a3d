"""The family of sets that the game asks for by name, outside battle."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from audit.action_sets import HUMAN_PREFIX, ActionSet
from audit.fixes.content import add_sets, filling
from audit.fixes.editor import Workspace
from audit.races import AuditedRace
from audit.report import Faults, Fixer, Flaw
from audit.rule import CODE, GUIDE, TAOM, Scope, Topic
from race_xml import ACTION_SETS, Origin
from racekit_common import listed, quoted

topic = Topic("action-sets", "A race's family of sets", lambda scope: filter(None, [scope.breakage(ACTION_SETS)]))

_CORE = {
    "_warrior": "the inventory and other previews",
    "_facegen": "character creation",
    "_poses": "conversations",
    "_map": "the campaign map",
    "_map_with_banner": "the campaign map",
}


def _families(scope: Scope) -> Iterator[AuditedRace]:
    """One race for each prefix. Races whose Monsters descend from the human use the human's sets."""
    races = {race.prefix: race for race in reversed(scope.races) if race.monster and race.prefix != HUMAN_PREFIX}
    return iter(() if scope.breakage(ACTION_SETS) else reversed(races.values()))


def _is_asked_for(scope: Scope, race: AuditedRace, suffix: str) -> bool:
    """With no campaign there are only previews, and only of the sexes that the race has."""
    has_women = race.element is None or any(skin.get("gender") == "1" for skin in race.skins)
    return scope.has_campaign or suffix == "_warrior" or (suffix == "_female_warrior" and has_women)


def _family(scope: Scope, race: AuditedRace) -> list[ActionSet]:
    return [found for found in scope.family(race) if _is_asked_for(scope, race, found.id.removeprefix(race.prefix))]


def _is_core(suffix: str) -> bool:
    return suffix.removeprefix("_female") in _CORE


def _missing(scope: Scope, race: AuditedRace) -> list[str]:
    """Less those that are pooled with another, or in a file that does not load. That is the one fault then."""
    folded = {problem.message.split('"')[1] for problem in scope.sets.document.problems if problem.kind == "set-folded"}
    names = {s: race.prefix + s for s in scope.native_sets.human_suffixes if _is_asked_for(scope, race, s)}
    names = {suffix: name for suffix, name in names.items() if name not in folded}
    return [
        s for s, name in names.items() if not (scope.sets.get(name) or scope.is_in_unloaded_file(ACTION_SETS, name))
    ]


def _place(scope: Scope, race: AuditedRace) -> Origin:
    warrior = scope.sets.get(f"{race.prefix}_warrior")
    return scope.set_place(warrior.element) if warrior in scope.own_sets and warrior else race.origin


def _fixer(scope: Scope, race: AuditedRace, suffixes: list[str]) -> Fixer | None:
    """New sets are made from the race's combat set and the human's sets, so those must be here."""
    sound = race.combat_set and race.combat_set.whole and all(scope.sets.get(HUMAN_PREFIX + end) for end in suffixes)
    return partial(add_sets, scope, race, suffixes) if sound else None


def _how_to_add(race: AuditedRace, suffix: str) -> str:
    skeleton = f' skeleton="{race.skeleton}" movement_system="bipedal"' if race.has_own_skeleton else ""
    example = f'<action_set id="{race.prefix}{suffix}" base_set="{HUMAN_PREFIX}{suffix}"{skeleton}/>'
    return f"Add each as an empty set, such as {example}."


def _misnamed_family(scope: Scope, race: AuditedRace, missing: list[str]) -> str:
    """A sentence on a family that is there under a prefix which the game never asks for."""
    used = race.combat_set.id.removesuffix("_warrior") if race.combat_set else HUMAN_PREFIX
    asked = used == HUMAN_PREFIX or scope.monsters.get(used.removeprefix("as_"))
    if asked or not any(scope.sets.get(used + suffix) for suffix in missing):
        return ""
    return f" The game never asks for {used}_*: it makes the names from the Monster's id."


@topic.rule(
    "warning",
    "Previews, character creation, conversations or the map use as_human_warrior, with the wrong poses.",
    "Add each as an empty set, with base_set on the human's.",
    CODE,
    "using default action set!",
    fixable=True,
)
def family_core_missing(scope: Scope) -> Faults:
    """A race is missing a `_warrior`, `_facegen`, `_poses`, `_map` or `_map_with_banner` set that Native's human has.

    The game looks for these sets by name. The name is `as_`, then the id of the Monster's topmost `base_monster`, then
    `_female` for a woman, then the suffix. The Monster's `action_set` does not matter here. If a set is missing, the
    game uses the human's set and skeleton.

    Outside campaigns only `_warrior` is needed, and for a race on the human's skeleton this is then a remark. If your
    mod handles this in C#, ignore the rule.
    """
    for race in _families(scope):
        missing = _missing(scope, race)
        core = [suffix for suffix in missing if _is_core(suffix)]
        if not core:
            continue
        none = len(missing) == len(scope.native_sets.human_suffixes)
        names = [race.prefix + suffix for suffix in core]
        if none:
            cause = f"Race {race.id} has none of the {len(missing)} sets that the game asks for, such as {names[0]}."
        else:
            cause = f"Race {race.id} has no {quoted(names)}."
        places = dict.fromkeys(_CORE[suffix.removeprefix("_female")] for suffix in core)
        seen = "it is put on the human's skeleton and twists" if race.has_own_skeleton else "it has the wrong poses"
        fault = Flaw(
            race.id,
            _place(scope, race),
            cause + _misnamed_family(scope, race, missing),
            _how_to_add(race, core[-1]),
            None if scope.has_campaign or race.has_own_skeleton else "remark",
            f"Battles work; {'everywhere else' if none else f'in {listed(places, 4)}'} {seen}.",
            tuple(race.prefix + suffix for suffix in (missing if none else core)),
            same=(*core, race.has_own_skeleton),
            fixer=_fixer(scope, race, missing if none else core),
            across_files=True,
        )
        yield from scope.unknown(ACTION_SETS, names[0], fault)


@topic.rule(
    "note",
    "In towns, such characters share one idle on the human's skeleton.",
    "Add each as an empty set, with base_set on the human's.",
    TAOM,
    fixable=True,
)
def family_role_missing(scope: Scope) -> Faults:
    """A race is missing another of the human's action sets, such as `_villager` or `_lord`.

    This is a warning if the race has a hero or a townsperson. A race with no sets at all gets only
    `family-core-missing`.
    """
    for race in _families(scope):
        missing, total = _missing(scope, race), len(scope.native_sets.human_suffixes)
        roles = [suffix for suffix in missing if not _is_core(suffix)]
        if roles and len(missing) < total:
            names = tuple(race.prefix + suffix for suffix in roles)
            fault = Flaw(
                race.id,
                _place(scope, race),
                f"Race {race.id} has {total - len(missing)} of the human's {total} sets, and lacks {listed(names, 2)}.",
                _how_to_add(race, roles[0]),
                "warning" if race.townsperson else None,
                details=names,
                same=tuple(roles),
                fixer=_fixer(scope, race, roles),
                across_files=True,
            )
            yield from scope.unknown(ACTION_SETS, names[0], fault)


@topic.rule(
    "warning",
    "Outside battle the race is put on that skeleton.",
    "Base each on the race's own sets, or give each the race's skeleton.",
    TAOM,
)
def family_skeleton_mixed(scope: Scope) -> Faults:
    """One of a race's action sets uses a different skeleton from the set that the race fights with."""
    for race in _families(scope):
        family, drawn = _family(scope, race), race.combat_set and race.combat_set.skeleton
        others = [found for found in family if drawn and found.skeleton not in ("", drawn)]
        if others:
            origin = scope.set_place(others[0].element)
            yield Flaw(
                race.id,
                origin if scope.owns(origin) else race.origin,
                f"Race {race.id} fights on {drawn}, but {len(others)} of its {len(family)} sets "
                f"{'are' if others[1:] else 'is'} on {others[0].skeleton}, such as {others[0].id}.",
                f'Base each on the race\'s own sets, or add skeleton="{drawn}" to each.',
                details=tuple(found.id for found in others),
                same=tuple(found.id.removeprefix(race.prefix) for found in others),
                across_files=True,
            )
        if not all(found.skeleton for found in family):
            yield from filter(None, [scope.absence()])


@topic.rule(
    "note",
    "It moves one way in battle and another in previews.",
    "Use one set for both, or base one on the other.",
    CODE,
)
def family_prefix_mismatch(scope: Scope) -> Faults:
    """A race fights with one of a mod's action sets, but previews use a `_warrior` set that is not related to it."""
    for race in _families(scope):
        used, asked = race.combat_set, f"{race.prefix}_warrior"
        preview = scope.sets.get(asked)
        if not used or used.id == asked or used.id.startswith(f"{HUMAN_PREFIX}_") or not race.monster:
            continue
        if preview and not (preview.base is used and not preview.own) and used.base is not preview:
            cause = f"Race {race.id} fights with {used.id}, but previews ask for {asked}."
            yield Flaw(race.id, scope.monster_place(race.monster, "action_set"), cause)


def _model(scope: Scope, race: AuditedRace, action_set: ActionSet) -> ActionSet | None:
    return scope.native_sets.get(HUMAN_PREFIX + action_set.id.removeprefix(race.prefix))


def _role_lacks(scope: Scope, race: AuditedRace, action_set: ActionSet) -> list[str]:
    """What it lacks of its Native counterpart, less what is reported for a combat set."""
    model = _model(scope, race, action_set)
    if not model or not action_set.whole or action_set in scope.combat_sets:
        return []
    lacking = scope.lacks(action_set, model)
    if any(link in scope.combat_sets for link in action_set.chain):
        return [action for action in lacking if action not in scope.human_set.own]
    return lacking


@topic.rule(
    "note",
    "Those poses are missing in towns and conversations.",
    "Copy the missing bindings from each set's human counterpart, or base the set on that.",
    GUIDE,
    fixable=True,
)
def role_set_behind_native(scope: Scope) -> Faults:
    """Some of a race's action sets are missing actions that the matching Native sets have.

    For a `_facegen` set this is a warning.
    """
    for race in _families(scope):
        behind = {found: lacks for found in _family(scope, race) if (lacks := _role_lacks(scope, race, found))}
        own = [found for found in behind if found in scope.own_sets]
        if not own:
            continue
        creation = [found for found in own if found.id.endswith("_facegen")]
        worst = max(creation or own, key=lambda found: len(behind[found]))
        cause = (
            f"{len(behind)} of the sets of {race.id} lack{'' if len(behind) > 1 else 's'} actions that Native's have: "
            f"{worst.id} lacks {len(behind[worst])}, such as {behind[worst][0]}."
        )
        # A set is filled after its base, from which it may inherit all that it lacks.
        tops = (found for found in own if not any(link in own for link in found.chain[1:]))
        fixers = [fixer for top in tops if (fixer := filling(scope, top, _model(scope, race, top), behind[top]))]
        fault = Flaw(
            race.id,
            scope.set_place(worst.element),
            cause,
            details=tuple(f"{found.id} lacks {len(lacks)}: {listed(lacks)}" for found, lacks in behind.items()),
            same=tuple(behind[worst]),
            fixer=partial(_run_all, fixers) if fixers else None,
            across_files=True,
        )
        effect = "In character creation the race lies down or has the wrong pose."
        yield replace(fault, severity="warning", effect=effect) if creation else fault


def _run_all(fixers: list[Fixer], workspace: Workspace) -> None:
    for fixer in fixers:
        fixer(workspace)
