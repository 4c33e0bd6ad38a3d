"""Troops, heroes and townsfolk."""

from collections.abc import Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import chain, pairwise

from audit import numbers
from audit.characters import Character, referenced_id
from audit.loaded import MULTIPLAYER, is_multiplayer, repeated_ids
from audit.registry import KINDS, MP_TROOPS
from audit.report import Doubt, Faults, Flaw, suggestion
from audit.rule import CODE, NATIVE, Scope, Topic
from race_xml import SKINS, TROOPS, Element, Folder, XmlFile, list_names, read_module
from racekit_common import counted, listed


def troop_doubts(scope: Scope) -> Iterator[Doubt]:
    for xml_id in (TROOPS, MP_TROOPS):
        if any(entry.id == xml_id for entry in scope.own_entries) and scope.game and (doubt := scope.breakage(xml_id)):
            yield doubt


topic = Topic("troops", "Troops", troop_doubts)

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
    "Write the race's exact name, or list its skins file in project.mbproj.",
    CODE,
)
def troop_race_unknown(scope: Scope) -> Faults:
    """A character's `race` does not exist. The name is misspelt, or the mod with that race is not a dependency."""
    known, first = {"human", *scope.race_ids}, dict[str, tuple[str, str]]()
    for troop in scope.own_characters:
        if troop.race in known:
            continue
        foreign = troop.race in scope.foreign_races
        if troop.race not in first:
            fix = f"{suggestion(troop.race, known)}Write the race's exact name, or list its skins in project.mbproj."
            first[troop.race] = _how_to_depend(scope, troop.race) if foreign else fix, _loss(troop)
        fix, effect = first[troop.race]
        cause = f'{troop.id} has the race "{troop.race}", which no loaded module has.'
        origin = scope.place(troop.document, troop.element, "race")
        flaw = Flaw(troop.id, origin, cause, fix, effect=effect, same=foreign or troop.race, across_files=True)
        yield from scope.unknown(SKINS, troop.race, flaw)


def _how_to_depend(scope: Scope, race: str) -> str:
    """Names the module that has the race, if it is installed or lies beside this one."""
    places = dict.fromkeys(module.folder.parent for module in scope.audited)
    folders = (place / name for place in places for name in list_names(place))
    beside = (read_module(folder) for folder in folders if Folder(folder).find_file("SubModule.xml"))
    others = chain(scope.game.modules if scope.game else (), beside)
    for module in (other for other in others if is_multiplayer(other) == is_multiplayer(scope.audited[0])):
        files = (scope.read(e.file, module.id) for e in module.entries if e.id == SKINS and e.file)
        if any(isinstance(file, XmlFile) and race in KINDS[SKINS].ids(file.root) for file in files):
            return f'{module.id} has it. Add <DependedModule Id="{module.id}"/> to <DependedModules> in SubModule.xml.'
    return "Add the mod that has the race as a dependency in SubModule.xml, or list your own skins in project.mbproj."


@topic.rule("warning", "The game does not read it, so the character is human.", 'Write race="...".', CODE)
def troop_race_misspelt(scope: Scope) -> Faults:
    """A character has an attribute such as `Race` or `race_id` instead of `race`."""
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
    if troop.in_campaign and (job := element.get("occupation", "Soldier")).strip() not in occupations:
        fix = f"{suggestion(job, _OCCUPATIONS)}Name one of the game's occupations, with its capitals."
        yield element, "occupation", f'occupation="{job}"', fix
    references = [(element, "culture", "Culture"), (element, "skill_template", "SkillSet")]
    references += [(face, "value", "BodyProperty") for face in element.iterfind("face/face_key_template")]
    upgrades = element.iterfind("upgrade_targets/upgrade_target") if troop.in_campaign else ()
    references += [(row, "id", "NPCCharacter") for row in upgrades]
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
    """A character has a value that the game can't read.

    It is one of these: a bad `age`, `level`, `is_female` or `occupation`; a reference without its type, such as
    `Culture.`; a comment inside a face's list of tags; or `<equipment>` outside a roster.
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


@topic.rule(
    "warning",
    "The later one's values are used, and it gets the rosters of both.",
    "Remove or rename one of them.",
    CODE,
)
def troop_duplicate(scope: Scope) -> Faults:
    """A file has two characters with the same id."""
    return repeated_ids(scope, TROOPS, MP_TROOPS)


@topic.rule(
    "warning",
    "Its troop tree has no end. The game may hang or crash when it follows the tree, as the encyclopedia does.",
    "Remove the <upgrade_target> that leads back.",
    NATIVE,
)
def troop_upgrade_loop(scope: Scope) -> Faults:
    """A troop upgrades to itself, directly or through other troops. None of the game's own troops does."""
    for document in {id(t.document): t.document for t in scope.own_characters if t.in_campaign}.values():
        rows: dict[str, dict[str, Element]] = {}
        for row in document.root.xpath("NPCCharacter[@id]/upgrade_targets/upgrade_target"):
            rows.setdefault(row.getparent().getparent().get("id"), {})[referenced_id(row.get("id"))] = row
        while loop := _loop_in(rows):
            steps = [(troop, rows[troop][target]) for troop, target in pairwise(loop)]
            # The step that leads back is most likely that of the highest troop.
            troop, row = max(steps, key=lambda step: (scope.touched(document, step[1]), _level(step[1])))
            start = loop.index(troop)
            path = " -> ".join([*loop[start:-1], *loop[: start + 1]])
            yield Flaw(troop, scope.place(document, row), f"{troop} upgrades to itself: {path}.")
            del rows[troop][loop[start + 1]]


def _loop_in(upgrades: Mapping[str, Iterable[str]]) -> list[str]:
    """Each troop in it upgrades to the next, and the last is the first again."""
    try:
        TopologicalSorter(upgrades).prepare()
    except CycleError as error:
        return list(reversed(error.args[1]))
    return []


def _level(row: Element) -> int:
    return numbers.integer(next(row.iterancestors("NPCCharacter")).get("level")) or 0


@topic.rule(
    "warning",
    "It fights unarmed, or crashes the game.",
    "Add an <EquipmentRoster> inside <Equipments>. It may be empty.",
    CODE,
)
def troop_no_equipment(scope: Scope) -> Faults:
    """A troop of a new race has no equipment for battle."""
    for troop in scope.own_characters:
        if troop.race == "human" or troop.game_type == MULTIPLAYER or troop.lives_in_towns or not troop.can_appear:
            continue
        civilian = (
            part.get("civilian", "").lower() == "true" or part.get("equipmentType", "Battle") != "Battle"
            for part in troop.equipment
        )
        if all(civilian):
            origin = scope.place(troop.document, troop.element)
            yield Flaw(troop.id, origin, f"{troop.id} has no battle roster.", same=True)


@topic.rule(
    "remark",
    "The race can't be picked there.",
    'To try it there, add a troop with occupation="Soldier" and culture="Culture.empire" that loads in CustomGame.',
    CODE,
)
def troop_not_in_custom_battle(scope: Scope) -> Faults:
    """No troop of a race can be picked in Custom Battle. That mode has a fixed list of cultures."""
    for race in scope.races:
        troops = [troop for troop in race.characters if troop.game_type != MULTIPLAYER]
        best = min(troops, key=lambda troop: len(troop.bars_from_custom_battle), default=None)
        if best and (reasons := best.bars_from_custom_battle):
            origin = scope.place(best.document, best.element) if best.own else race.origin
            cause = f"No troop of {race.id} is in Custom Battle: {best.id} {listed(reasons)}."
            yield Flaw(race.id, origin, cause, same=tuple(reasons), across_files=True)


@topic.rule("remark", "Players meet it only in the face editor.", 'Give a troop race="ID".', CODE)
def race_unused(scope: Scope) -> Faults:
    """No character has the race."""
    for race in scope.races:
        if not race.characters:
            fault = Flaw(
                race.id, race.origin, f"No character has the race {race.id}.", f'Give a troop race="{race.id}".'
            )
            yield next(troop_doubts(scope), fault)
