"""Troops, heroes and townsfolk."""

from collections.abc import Iterator

from audit import numbers
from audit.characters import Character, referenced_id
from audit.loaded import CAMPAIGN, CUSTOM_BATTLE, MULTIPLAYER, STORY, repeated_ids
from audit.registry import MP_CULTURES, MP_TROOPS
from audit.report import Doubt, Faults, Flaw, suggestion
from audit.rule import CODE, Scope, Topic
from race_xml import CULTURES, CUSTOM_BATTLE_CULTURES, CUSTOM_BATTLE_LISTS, SKINS, TROOPS, Element
from racekit_common import counted, listed


def _doubts(scope: Scope) -> Iterator[Doubt]:
    for xml_id in (TROOPS, MP_TROOPS):
        if any(entry.id == xml_id for entry in scope.own_entries) and scope.game and (doubt := scope.breakage(xml_id)):
            yield doubt


topic = Topic("troops", "Troops", _doubts)

_OCCUPATIONS = (
    "NotAssigned", "Tavernkeeper", "Mercenary", "Lord", "GoodsTrader", "ArenaMaster", "Villager", "Soldier",
    "Townsfolk", "RansomBroker", "Weaponsmith", "Armorer", "HorseTrader", "TavernWench", "TavernGameHost", "Bandit",
    "Wanderer", "Artisan", "Merchant", "Preacher", "Headman", "GangLeader", "RuralNotable", "PrisonGuard", "Guard",
    "ShopWorker", "Musician", "Gangster", "Blacksmith", "BannerBearer", "CaravanGuard", "Special", "ShipWright",
)  # fmt: skip


def _loss(troop: Character) -> str:
    later = sum(1 for _ in troop.element.itersiblings("NPCCharacter"))
    lost = f"it and the {counted(later, 'character')} after it are" if later else "it is"
    return f"The game stops reading there: {lost} lost, and so are those of any later mod."


@topic.rule(
    "error",
    "The game stops reading there: this character and all later ones are lost, other mods' too.",
    "Name a race letter for letter, or list its skins file in project.mbproj.",
    CODE,
)
def troop_race_unknown(scope: Scope) -> Faults:
    """A character's `race` matches no race exactly."""
    known, first = {"human", *scope.race_ids}, dict[str, tuple[str, str]]()
    for troop in scope.own_characters:
        if troop.race in known:
            continue
        if doubt := scope.gap(SKINS):
            yield doubt
            continue
        if troop.race not in first:
            fix = f"{suggestion(troop.race, known)}Name a race letter for letter, or list its skins in project.mbproj."
            first[troop.race] = fix, _loss(troop)
        fix, effect = first[troop.race]
        cause = f'{troop.id} has the race "{troop.race}", which does not exist.'
        origin = scope.place(troop.document, troop.element, "race")
        yield Flaw(troop.id, origin, cause, fix, effect=effect, same=troop.race)


@topic.rule("warning", "The game does not read it, so the character is human.", 'Write race="...".', CODE)
def troop_race_misspelt(scope: Scope) -> Faults:
    """A character has no `race`, but an attribute such as `Race` or `race_id`."""
    for troop in scope.own_characters:
        for name in () if "race" in troop.element.attrib else troop.element.attrib:
            if name.lower().replace("_", "") in ("race", "raceid", "races"):
                origin = scope.place(troop.document, troop.element, name)
                yield Flaw(troop.id, origin, f"{troop.id} has the attribute {name}, not race.", same=name)


def _bad_values(troop: Character, occupations: set[str | None]) -> Iterator[tuple[Element, str | None, str, str]]:
    """The element and attribute, what it has, and the remedy."""
    element = troop.element
    for name in ("age", "level"):
        if name in element.attrib and numbers.integer(element.get(name)) is None:
            yield element, name, f'{name}="{element.get(name)}"', "Write a whole number."
    if element.get("is_female", "true").strip().lower() not in ("true", "false"):
        yield element, "is_female", f'is_female="{element.get("is_female")}"', 'Write "true" or "false".'
    if (
        troop.game_type in (CAMPAIGN, STORY)
        and (job := element.get("occupation", "Soldier")).strip() not in occupations
    ):
        fix = f"{suggestion(job, _OCCUPATIONS)}Name one of the game's occupations, with its capitals."
        yield element, "occupation", f'occupation="{job}"', fix
    references = [(element, "culture", "Culture"), (element, "skill_template", "SkillSet")]
    references += [(face, "value", "BodyProperty") for face in element.iterfind("face/face_key_template")]
    references += [(row, "id", "NPCCharacter") for row in element.iterfind("upgrade_targets/upgrade_target")]
    for holder, name, kind in references:
        if "." not in (value := holder.get(name, ".")):
            yield holder, name, f'{name}="{value}"', f'Write "{kind}.{value}".'
    for tags in element.iterfind("face/*"):
        if str(tags.tag).endswith("_tags") and len(tags) != len(tags.findall("*")):
            yield tags, None, f"a comment inside <{tags.tag!s}>", "Move the comment out of the list."
    if troop.equipment and all(part.tag == "equipment" for part in troop.equipment):
        yield troop.equipment[0], None, "<equipment> with no roster", "Put it inside an <EquipmentRoster>."


@topic.rule(
    "error",
    "The game stops reading there: this character and all later ones are lost, other mods' too.",
    "Correct the value.",
    CODE,
)
def troop_value_throws(scope: Scope) -> Faults:
    """A character has a value that the game can't parse.

    That is a bad `age`, `level`, `is_female` or `occupation`, a reference that lacks its type (`Culture.`), a comment
    inside a face's tag list, or `<equipment>` with no roster.
    """
    occupations: set[str | None] = set(_OCCUPATIONS)
    for document in {id(troop.document): troop.document for troop in scope.own_characters}.values():
        others = (troop for troop in document.root.iterchildren("NPCCharacter") if not scope.touched(document, troop))
        occupations.update(troop.get("occupation") for troop in others)  # A newer game may know more.
    seen = set()
    for troop in scope.own_characters:
        for element, name, has, fix in _bad_values(troop, occupations):
            origin = scope.place(troop.document, element, name)
            effect = "" if (origin.file, has) in seen else _loss(troop)
            seen.add((origin.file, has))
            yield Flaw(troop.id, origin, f"{troop.id} has {has}.", fix, effect=effect, same=has)


@topic.rule("warning", "The later one's values win, and their rosters add up.", "Remove or rename one of them.", CODE)
def troop_duplicate(scope: Scope) -> Faults:
    """One file has two characters of one id."""
    return repeated_ids(scope, TROOPS, MP_TROOPS)


@topic.rule(
    "warning",
    "It fights unarmed, or crashes the game.",
    "Add an <EquipmentRoster> inside <Equipments>. It may be empty.",
    CODE,
)
def troop_no_equipment(scope: Scope) -> Faults:
    """A troop of a new race has no equipment for battle."""
    for troop in scope.own_characters:
        if troop.race == "human" or troop.game_type == MULTIPLAYER or troop.lives_in_towns:
            continue
        civilian = (
            part.get("civilian", "").lower() == "true" or part.get("equipmentType", "Battle") != "Battle"
            for part in troop.equipment
        )
        if all(civilian):
            origin = scope.place(troop.document, troop.element)
            yield Flaw(troop.id, origin, f"{troop.id} has no battle roster.", same=True)


@topic.rule("warning", "The troop gets an empty culture, and may crash a campaign.", "Name a loaded culture.", CODE)
def troop_culture_unknown(scope: Scope) -> Faults:
    """A character's culture does not exist."""
    fixes: dict[str, str] = {}
    for troop in scope.own_characters:
        xml_id = MP_CULTURES if troop.game_type == MULTIPLAYER else CULTURES
        name = referenced_id(troop.element.get("culture"))
        if not name or name in (known := scope.items(xml_id, troop.game_type)):
            continue
        if name not in fixes:
            fixes[name] = f"{suggestion(name, known)}Name a culture that loads in {troop.game_type}."
        cause = f'{troop.id} has the culture "{name}", which does not exist.'
        origin = scope.place(troop.document, troop.element, "culture")
        yield scope.gap(xml_id, troop.game_type) or Flaw(troop.id, origin, cause, fixes[name], same=name)


def _unfit_for_custom_battle(troop: Character) -> list[str]:
    element, culture = troop.element, referenced_id(troop.element.get("culture"))
    conditions = {
        "does not load in CustomGame": troop.game_type != CUSTOM_BATTLE,
        "is not a soldier": "soldier" not in element.get("occupation", "").lower(),
        "is obsolete": troop.says("is_obsolete"),
        "is not of one of the game's main cultures": culture not in CUSTOM_BATTLE_CULTURES,
        "has a default_group with no slot": element.get("default_group", "infantry").lower() not in CUSTOM_BATTLE_LISTS,
    }
    return [reason for reason, holds in conditions.items() if holds]


@topic.rule(
    "note",
    "The race can't be picked there.",
    'To try it there, add a troop with occupation="Soldier" and culture="Culture.empire" that loads in CustomGame.',
    CODE,
)
def troop_not_in_custom_battle(scope: Scope) -> Faults:
    """No troop of a race can be picked in Custom Battle, whose list of cultures is fixed in the game's code."""
    for race in scope.races:
        troops = [troop for troop in race.characters if troop.game_type != MULTIPLAYER]
        best = min(troops, key=lambda troop: len(_unfit_for_custom_battle(troop)), default=None)
        if best and (reasons := _unfit_for_custom_battle(best)):
            origin = scope.place(best.document, best.element) if best.own else race.origin
            yield Flaw(race.id, origin, f"No troop of {race.id} is in Custom Battle: {best.id} {listed(reasons)}.")


@topic.rule("note", "Players meet it only in the face editor.", 'Give a troop race="ID".', CODE)
def race_unused(scope: Scope) -> Faults:
    """No character has the race."""
    for race in scope.races:
        if not race.characters:
            fault = Flaw(
                race.id, race.origin, f"No character has the race {race.id}.", f'Give a troop race="{race.id}".'
            )
            yield next(_doubts(scope), fault)
