"""A race's five Monsters, and what they refer to."""

from functools import partial

from audit import numbers
from audit.action_sets import HUMAN_SKELETON
from audit.characters import Character
from audit.fixes.content import complete_variants
from audit.loaded import bad_base, repeated_ids
from audit.monsters import VARIANTS, Monster, list_entry
from audit.races import AuditedRace
from audit.registry import USAGE_SETS
from audit.report import LIKENESS, Faults, Flaw, suggestion
from audit.rule import CODE, GUIDE, TAOM, Scope, Topic
from race_xml import ACTION_SETS, ACTION_TYPES, MONSTERS
from racekit_common import counted, listed, nearest, quoted

topic = Topic("monsters", "Monsters", lambda scope: filter(None, [scope.breakage(MONSTERS)]))

_SETS = ("action_set", "female_action_set")
_SLIP = 0.87  # A letter wrong, dropped or swapped in a short id. "orc_settlement_guard" is no slip for "..._fast".
_COMING_OF_AGE = 18
_HUMAN_MEASURES = ("standing_eye_height", "crouch_eye_height", "arm_length")


@topic.rule(
    "error",
    "The game crashes when it spawns or previews one of the race.",
    "Add a Monster with the race's id, in a file that SubModule.xml lists as Monsters.",
    CODE,
)
def monster_missing(scope: Scope) -> Faults:
    """No Monster has exactly the same id as the race."""
    for race in scope.races:
        if not race.monster and not scope.game_type_with(MONSTERS, race.id):
            near = nearest(race.id, scope.monsters.by_id.keys() - scope.race_monster_ids, LIKENESS)
            fix = f'Rename the Monster "{near}" to "{race.id}".' if near else ""
            fault = Flaw(race.id, race.origin, f"Race {race.id} has no Monster.", fix)
            yield from scope.unknown(MONSTERS, race.id, fault)


def _misnamed(scope: Scope, race: AuditedRace, missing: list[str]) -> dict[str, str]:
    """The Monsters that were meant to be the missing variants, each with its right id."""
    renames: dict[str, str] = {}
    for monster in (monster for monster in scope.own_monsters if _is_spare(scope, monster, race)):
        suffix = next((end for end in VARIANTS if monster.id.endswith(end)), "")
        wrong_stem = suffix and race.monster in monster.chain and not scope.monsters.get(monster.id[: -len(suffix)])
        wanted = race.id + suffix if wrong_stem else nearest(monster.id, (race.id + end for end in VARIANTS), _SLIP)
        if wanted and wanted in missing and wanted not in renames.values():
            renames[monster.id] = wanted
    return renames


def _variants_of(troop: Character) -> tuple[str, ...]:
    """Those that a settlement may ask for to spawn it."""
    if not troop.lives_in_towns:
        return ()
    if troop.age is not None and troop.age < _COMING_OF_AGE:
        return ("_child",)
    return ("_settlement",) if troop.says("is_hero") else ("_settlement", "_settlement_slow", "_settlement_fast")


def _is_spare(scope: Scope, monster: Monster, race: AuditedRace) -> bool:
    """Whether it could be this race's, and serves no race under the id that it has."""
    related = monster.id not in scope.race_monster_ids and monster.root_id in (race.id, "human")
    return related and scope.made(scope.monsters.document, monster.element)


@topic.rule(
    "warning",
    "Battles work; the race breaks in towns and villages.",
    "Add the four, each with base_monster on the race's Monster.",
    CODE,
    fixable=True,
)
def monster_variant_missing(scope: Scope) -> Faults:
    """A race is missing one of the Monsters `ID_child`, `ID_settlement`, `ID_settlement_slow` and `ID_settlement_fast`.

    Towns and villages look for these exact names, so only campaigns need them. This is an error if a hero, townsperson
    or child of the race needs a missing one.
    """
    for race in scope.races if scope.has_campaign else ():
        absent = [suffix for suffix in VARIANTS if not scope.monsters.get(race.id + suffix)]
        suffixes = [suffix for suffix in absent if not scope.is_in_unloaded_file(MONSTERS, race.id + suffix)]
        if not race.monster or not suffixes or scope.breakage(MONSTERS):
            continue
        missing = [race.id + suffix for suffix in suffixes]
        renames = _misnamed(scope, race, missing)
        steps = [f'Rename "{old}" to "{new}".' for old, new in renames.items()]
        if absent := [name for name in missing if name not in renames.values()]:
            which = quoted(absent) if renames else "them" if absent[1:] else "it"
            steps.append(f'Add {which}, with base_monster="{race.id}".')
        person = next((troop for troop in race.characters if set(_variants_of(troop)) & set(suffixes)), None)
        first = scope.monsters.get(next(iter(renames), ""))
        fault = Flaw(
            race.id,
            scope.monster_place(first) if first else race.origin,
            f"Race {race.id} has no Monster{'s' if missing[1:] else ''} {quoted(missing)}.",
            " ".join(steps),
            "error" if person else None,
            f"Battles work; {'its children break' if suffixes == ['_child'] else 'it breaks'} in towns and villages"
            + (f", where {person.id} can appear." if person else "."),
            same=None if renames else tuple(suffixes),
            fixer=partial(complete_variants, scope, race, renames, suffixes),
            across_files=True,
        )
        yield from [fault] if renames or not scope.game else scope.unknown(MONSTERS, missing[0], fault)


@topic.rule(
    "error",
    "The game stops reading there: this Monster and all later ones are lost, other mods' too.",
    "Name a Monster that comes earlier.",
    CODE,
)
def monster_base_missing(scope: Scope) -> Faults:
    """A Monster's `base_monster` does not exist, is defined later, or is the Monster itself."""
    for monster in scope.own_monsters:
        name = monster.element.get("base_monster")
        if name and not monster.base:
            origin = scope.monster_place(monster, "base_monster")
            fault = bad_base("Monster", monster.id, name, origin, scope.monsters.by_id.keys())
            yield from [fault] if scope.monsters.get(name) else scope.unknown(MONSTERS, name, fault)


@topic.rule("warning", "The later one partly overwrites the earlier.", "Remove or rename one of them.", CODE)
def monster_duplicate(scope: Scope) -> Faults:
    """A file has two Monsters with the same id."""
    return repeated_ids(scope, MONSTERS)


@topic.rule("error", "The game crashes when it spawns one.", "Copy the missing values from Native's human.", CODE)
def monster_incomplete(scope: Scope) -> Faults:
    """A race's Monster has no action set, no usage set or no body capsule, and does not inherit one.

    If another of the human's values is missing, this is a note.
    """
    whole = [monster for _, monster in scope.race_monsters(variants=True) if monster.whole]
    roots = [monster for monster in whole if monster.base not in whole]
    for monster in roots:
        lacks = [name for name in ("action_set", "monster_usage") if not monster.get(name)]
        lacks += ["body_capsule"] if monster.part("Capsules/body_capsule") is None else []
        if lacks:
            yield Flaw(monster.id, scope.monster_place(monster), f"The Monster {monster.id} has no {listed(lacks)}.")
    for monster in roots:
        human = scope.native_monsters.get("human")
        usual = [name for name, value in human.element.items() if numbers.decimal(value) != 0] if human else []
        optional = ("action_set", "female_action_set", "monster_usage")
        if lacks := [name for name in usual if not (name in optional or list_entry(name) or monster.get(name))]:
            cause = f"The Monster {monster.id} lacks {counted(len(lacks), 'value')} of the human's: {listed(lacks)}."
            origin, effect = scope.monster_place(monster), "The game takes 0, 1 or no bone for each."
            yield Flaw(monster.id, origin, cause, "", "note", effect, tuple(lacks), tuple(lacks), across_files=True)


@topic.rule(
    "error",
    "It gets the human's animations and skeleton.",
    "Correct the name, or list the set's file in project.mbproj.",
    TAOM,
)
def monster_set_missing(scope: Scope) -> Faults:
    """A Monster's `action_set` or `female_action_set` names a set that does not exist."""
    for monster in scope.own_monsters:
        for attribute in _SETS:
            name = monster.element.get(attribute)
            if name and not scope.sets.get(name):
                origin, hint = scope.monster_place(monster, attribute), suggestion(name, scope.sets.by_id)
                cause = f'The {attribute} of {monster.id}, "{name}", does not exist.'
                fault = Flaw(monster.id, origin, cause, same=name if hint else True, hint=hint)
                yield from scope.unknown(ACTION_SETS, name, fault)


@topic.rule(
    "error",
    "The game crashes when it first spawns one.",
    'Use monster_usage="human" for a race.',
    GUIDE,
    "get_monster_usage_set_index failed",
)
def monster_usage_unknown(scope: Scope) -> Faults:
    """A Monster's `monster_usage` names a usage set that does not exist."""
    for monster in scope.own_monsters:
        name = monster.element.get("monster_usage")
        if name and name != "human" and name not in scope.items(USAGE_SETS):
            cause = f'The monster_usage of {monster.id}, "{name}", does not exist.'
            fault = Flaw(monster.id, scope.monster_place(monster, "monster_usage"), cause, same=name)
            yield from scope.unknown(USAGE_SETS, name, fault)


@topic.rule(
    "error",
    "The game crashes when one of the race is hit or falls, or first needs that action.",
    'Copy the missing rows from Native\'s human usage set and declare each action, or use monster_usage="human".',
    GUIDE,
)
def usage_set_incomplete(scope: Scope) -> Faults:
    """A race's own usage set has no rows for strikes or for falls, or names an action that is not declared."""
    for name in dict.fromkeys(monster.get("monster_usage") for _, monster in scope.race_monsters(variants=True)):
        usage = scope.items(USAGE_SETS).get(name) if any(scope.own_files(USAGE_SETS)) else None
        if usage is None or not scope.touched(document := scope.document(USAGE_SETS), usage):
            continue
        empty = (
            []
            if usage.get("base_set")
            else [k for k in ("strike", "fall") if usage.find(f"*/monster_usage_{k}") is None]
        )
        faults = [f"has no {kind} rows" for kind in empty]
        values = (value for row in usage.iter("*") for key, value in row.items() if key.endswith("action") and value)
        unknown = [
            action for action in dict.fromkeys(values) if action not in scope.action_kinds and action != "act_none"
        ]
        if unknown and (doubt := scope.gap(ACTION_TYPES)):
            yield doubt
        elif unknown:
            faults.append(f"names {counted(len(unknown), 'undeclared action')}: {quoted(unknown)}")
        if faults:
            yield Flaw(name, scope.place(document, usage), f"The usage set {name} {listed(faults)}.")


@topic.rule(
    "warning",
    "It will not act as a soldier.",
    "Give it the human's flags and a bipedal action set.",
    GUIDE,
)
def monster_not_humanoid(scope: Scope) -> Faults:
    """A race's Monster is set up as an animal.

    It has no IsHumanoid flag, or it has the Mountable flag, or its action set is for four legs.
    """
    for race, monster in scope.race_monsters():
        reasons = {
            "lacks the flag IsHumanoid": monster.whole and "IsHumanoid" not in monster.flags,
            "is Mountable": "Mountable" in monster.flags,
            "uses a quadrupedal set": bool(race.combat_set and race.combat_set.get("movement_system") == "quadrupedal"),
        }
        if found := [reason for reason, holds in reasons.items() if holds]:
            yield Flaw(monster.id, scope.monster_place(monster), f"The Monster {monster.id} {listed(found)}.")


@topic.rule(
    "warning",
    "The game chooses sets by the name of the topmost base, so previews and towns use the wrong skeleton.",
    "Write the race's Monster in full with no base_monster, and base its variants on it.",
    CODE,
)
def monster_prefix_foreign(scope: Scope) -> Faults:
    """A race has its own skeleton, but its Monster, or a variant of it, is based on a Monster with another skeleton."""
    for race, monster in scope.race_monsters(variants=scope.has_campaign):
        root = scope.monsters.get(monster.root_id)
        root_set = scope.sets.get(root.get("action_set")) if root else None
        theirs = HUMAN_SKELETON if monster.root_id == "human" else root_set and root_set.skeleton
        if race.has_own_skeleton and monster.root_id != race.id and theirs and theirs != race.skeleton:
            cause = f"The Monster {monster.id} is on {race.skeleton}, but descends from {monster.root_id}, on {theirs}."
            yield Flaw(monster.id, scope.monster_place(monster, "base_monster"), cause, same=race.id)


@topic.rule(
    "warning",
    "In battle its women are put on the wrong skeleton.",
    "Name a set on the race's skeleton, or remove female_action_set from a Monster that has no base.",
    CODE,
)
def female_set_skeleton(scope: Scope) -> Faults:
    """A Monster's `female_action_set` and `action_set` use different skeletons.

    This is a remark if the race has no female skin. An empty attribute does not remove an inherited value.
    """
    for race, monster in scope.race_monsters():
        male, female = race.combat_set, scope.sets.get(monster.get("female_action_set"))
        women = [skin for skin in race.skins if skin.get("gender") == "1"]
        if not (male and female and male.skeleton and female.skeleton):
            yield from filter(None, [scope.absence()] if monster.get("female_action_set") else [])
        elif male.skeleton != female.skeleton:
            yield Flaw(
                race.id,
                scope.monster_place(monster, "female_action_set"),
                f"Race {race.id} is on {male.skeleton}, but its female set {female.id} is on {female.skeleton}.",
                severity="remark" if race.skins and not women else None,
                same=female.id,
                across_files=True,
            )


@topic.rule(
    "note",
    "The camera, the reach and the seat on a horse are wrong, unless the body has the human's size.",
    "Measure the eye heights, arm length and capsule on the race's own body, at scale 1.",
    GUIDE,
)
def monster_human_measures(scope: Scope) -> Faults:
    """A race has its own skeleton, but still has the human's eye heights and arm length."""
    for race, monster in scope.race_monsters():
        human = scope.native_monsters.get("human") if race.has_own_skeleton else None
        if human and all(numbers.decimal(monster.get(n)) == numbers.decimal(human.get(n)) for n in _HUMAN_MEASURES):
            eye = human.get("standing_eye_height")
            cause = f"Race {race.id} is on {race.skeleton}, but has the human's measures, with its eyes at {eye} m."
            yield Flaw(race.id, scope.monster_place(monster, "standing_eye_height"), cause)
