"""A race's troops and their face range: new ones, copies of the game's, and the game's own switched to the race."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter

from race_xml.attributes import attribute_templates, check_matches, named_cultures
from race_xml.catalogue import Catalogue, declare_selection, is_selected
from race_xml.checks import check_item, check_new_ids, check_selections, check_troop
from race_xml.documents import BODY_PROPERTIES, ITEMS, ROSTERS, TROOPS
from race_xml.faces import clone_face, face_id
from race_xml.files import Element
from race_xml.game import Game
from race_xml.ids import name_from_id
from race_xml.items import add_items, bare_head, copy_id
from race_xml.modules import CAMPAIGNS, SINGLE_PLAYER, ManagedFile
from race_xml.names import TROOP_KEY, keyed, troop_name
from race_xml.outfits import bare_head_template, copy_rosters, dressing_templates, plan_dress
from race_xml.spec import CopyTroops, NewItem, NewTroop, RaceItem, RaceSpec, SwitchTroops
from race_xml.troop_changes import (
    check_changes,
    item_swaps,
    levelling_templates,
    raised_level,
    skill_at,
    with_slots_filled,
)
from race_xml.troop_report import TroopPlan, TroopReport, report_troops, troop_notes
from race_xml.weapons import weapon_item
from race_xml.xslt import (
    Additions,
    Attributes,
    Computed,
    apply,
    changed_copy,
    choose,
    copy_the_rest,
    descend,
    literal,
    node,
    one_of,
    reworked,
    stylesheet,
    template,
    xsl,
)
from racekit_common import RacekitError, did_you_mean


def _finished(plan: TroopPlan, troop: Element) -> Additions:
    """The troop with a `Head` in every outfit, and with the recipe's attributes."""
    race, mode = plan.race, f"{plan.mode}.finish"
    filled = with_slots_filled(troop, plan.spec.changes, plan.dress, plan.mode)
    if not (race.cover or race.attributes.troops):
        return filled
    templates = [copy_the_rest(mode), *attribute_templates(race, "troops", mode), descend("Equipments", mode)]
    templates += [bare_head_template(race, "EquipmentRoster", "equipment", mode)] if race.cover else []
    return Additions([reworked(filled.steps, mode)], [*filled.declarations, *templates])


def add_troops(plan: TroopPlan, catalogue: Catalogue | None, condition: str = "true()") -> Additions:
    """New or copied troops, from those of the game's that meet an XPath condition."""
    race, spec, mode = plan.race, plan.spec, plan.mode
    if isinstance(spec, NewTroop):
        sources = f"NPCCharacter[@id='{spec.like}'][1]"
        troop, declarations = _new_troop(race, spec, mode), list[Element]()
    else:
        sources = f"NPCCharacter[{is_selected(mode)}]"
        troop, declarations = _copied_troop(race, spec, mode)
    declarations += [copy_the_rest(mode), *dressing_templates(race, plan.dress, spec, mode, catalogue)]
    done = _finished(plan, xsl("for-each", troop, select=f"{sources}[{condition}]"))
    return Additions(done.steps, declarations + done.declarations)


def switching_stylesheet(plans: list[TroopPlan], races: list[str], catalogue: Catalogue | None) -> Element:
    """Repeating a troop's id in a file would add outfits to its old ones, so only a stylesheet can switch it."""
    cases, declarations = [], list[Element]()
    for plan in plans:
        assert isinstance(plan.spec, SwitchTroops)
        switched = _finished(plan, _changed_troop(plan.race, plan.spec, plan.mode, {}))
        declarations += levelling_templates(plan.spec.changes, plan.mode)
        test = f"self::NPCCharacter and {is_selected(plan.mode)} and not({one_of('@race', races)})"
        cases.append(xsl("when", *switched.steps, test=test))
        declarations += [copy_the_rest(plan.mode), *declare_selection(plan.mode, plan.spec.select)]
        declarations += dressing_templates(plan.race, plan.dress, plan.spec, plan.mode, catalogue)
        declarations += switched.declarations
    each = xsl("for-each", xsl("choose", *cases, xsl("otherwise", xsl("copy-of", select="."))), select="node()")
    return stylesheet([Additions([], declarations)], existing=each)


def _new_troop(race: RaceSpec, spec: NewTroop, mode: str) -> Element:
    given = {
        "level": None if spec.level is None else str(spec.level),
        "culture": spec.culture and f"Culture.{spec.culture}",
        "default_group": spec.group,
        "is_female": None if spec.female is None else str(spec.female).lower(),
    }
    attributes = {
        "id": spec.id,
        "name": keyed(spec.name or name_from_id(spec.id), TROOP_KEY + spec.id),
        "race": race.id,
    }
    attributes |= {name: value for name, value in given.items() if value}
    skills = [node("skill", id=skill, value=str(value)) for skill, value in sorted(spec.skills.items())]
    upgrades = [node("upgrade_target", id=f"NPCCharacter.{target}") for target in spec.upgrades]
    follows = {"id": Computed("@id"), "value": skill_at(str(spec.level))} if spec.level else {}
    kept_skills = xsl("for-each", changed_copy(follows), select=f"skills/skill[not({one_of('@id', spec.skills)})]")
    return changed_copy(
        {**attributes, "occupation": "Soldier", "is_basic_troop": None, "is_hero": None, "upgrade_requires": None},
        node("face", node("face_key_template", value=f"BodyProperty.{face_id(race)}")),
        node("skills", kept_skills, *skills),
        node("upgrade_targets", *upgrades),
        apply(mode, "*[not(self::face or self::skills or self::upgrade_targets)]"),
    )


def _changed_troop(race: RaceSpec, spec: CopyTroops | SwitchTroops, mode: str, others: Attributes) -> Element:
    changes, prefix = spec.changes, f"{race.id}_" if isinstance(spec, CopyTroops) else ""
    variables, name = troop_name(race, changes, prefix)
    attributes: dict[str, str | Computed] = {"id": Computed(f"concat('{prefix}', @id)")}
    attributes |= {"name": name} if prefix or changes.renames else {}
    attributes |= {"race": race.id}
    attributes |= {"level": Computed(raised_level(changes.add_levels), "@level >= 0")} if changes.add_levels else {}
    return xsl("for-each", *variables, changed_copy({**attributes, **others}, apply(mode)), select=".")


def _copied_troop(race: RaceSpec, spec: CopyTroops | SwitchTroops, mode: str) -> tuple[Element, list[Element]]:
    target = "substring-after(@id, '.')"
    renamed = changed_copy({"id": Computed(f"concat('NPCCharacter.{race.id}_', {target})")})
    return _changed_troop(race, spec, mode, {"is_basic_troop": None, "is_hero": None}), [
        *levelling_templates(spec.changes, mode),
        *declare_selection(mode, spec.select),
        descend("upgrade_targets", mode),
        # An upgrade that is not copied would promote the troop into a human.
        template("upgrade_target", mode, choose(is_selected(mode, target), [renamed], [])),
    ]


@dataclass(frozen=True)
class GeneratedFile:
    file: ManagedFile
    stylesheet: Element
    source: Element | None  # The game's document to run it on. None if it can only be shipped as a stylesheet.


@dataclass(frozen=True)
class GeneratedTroops:
    files: tuple[GeneratedFile, ...] = ()
    depends: tuple[str, ...] = ()
    reports: tuple[TroopReport, ...] = ()
    notes: tuple[str, ...] = ()
    renamed: dict[str, str] = field(default_factory=dict)  # The new names of switched troops, by their keys.


def generate_troops(races: Sequence[RaceSpec], game: Game | None) -> GeneratedTroops:
    only_defaults = not any(race.troops or race.items or race.weapons for race in races)
    catalogue = Catalogue(game, core_only=only_defaults) if game else None
    if catalogue and only_defaults and NewTroop.like not in catalogue.troops:
        return GeneratedTroops(
            notes=(f"The module has no troop, because this install has no {NewTroop.like} to start from.",)
        )
    plans = [plan for race in races for plan in _plan(race, catalogue)]
    sources = [troop for plan in plans for troop in catalogue.sources(plan.spec)] if catalogue else []
    campaign_only = {troop.attrib["id"] for troop in sources if catalogue and not _in_custom_battle(troop, catalogue)}
    reports = [report for plan in plans for report in report_troops(plan, catalogue, campaign_only)]
    _check_ids(plans, reports, catalogue)
    _check_attributes(races, reports, catalogue)
    files = [
        *_item_files(races, plans, catalogue),
        *_roster_files(plans),
        *_troop_files(races, plans, catalogue, campaign_only),
    ]
    if faced := list({plan.race.id: plan.race for plan in plans if isinstance(plan.spec, NewTroop)}.values()):
        faces = ManagedFile(BODY_PROPERTIES, "body_properties", SINGLE_PLAYER)
        source = catalogue.load(BODY_PROPERTIES) if catalogue else None
        files.insert(0, GeneratedFile(faces, stylesheet(map(clone_face, faced)), source))
    if catalogue:
        depends = [module for troop in sources for module in catalogue.troop_document.modules(troop)]
    else:
        depends = ["Sandbox"] if any(race.troops for race in races) else []
    notes = troop_notes(plans, reports, catalogue)
    renaming = (plan for plan in plans if isinstance(plan.spec, SwitchTroops) and plan.spec.changes.renames)
    renamed = {TROOP_KEY + each.id: each.name for plan in renaming for each in report_troops(plan, catalogue, set())}
    needed = tuple(dict.fromkeys(["SandBoxCore", *depends]))
    return GeneratedTroops(tuple(files), needed, tuple(reports), tuple(notes), renamed)


def _plan(race: RaceSpec, catalogue: Catalogue | None) -> list[TroopPlan]:
    specs = race.every_troop
    for item in race.items:
        check_item(race, item, catalogue)
    for spec in specs:
        check_troop(spec, catalogue)
        check_changes(race, spec.changes)
    check_selections(race, catalogue)
    dresses = (replace(plan_dress(race, s, catalogue), replaced=item_swaps(race, s.changes, catalogue)) for s in specs)
    return [TroopPlan(race, *pair, f"{race.id}.{n}") for n, pair in enumerate(zip(specs, dresses, strict=True))]


def _in_custom_battle(troop: Element, catalogue: Catalogue) -> bool:
    document = catalogue.troop_document
    file = document.file_of(troop)
    entries = (entry for entry in document.entries if file in (entry.file, entry.stylesheet))
    return any(not entry.game_types or "CustomGame" in entry.game_types for entry in entries)


def _check_ids(plans: Sequence[TroopPlan], reports: Sequence[TroopReport], catalogue: Catalogue | None) -> None:
    new = [report.id for report in reports if report.change != "switched"]
    check_new_ids("troop", new, catalogue.troops if catalogue else ())
    switched: dict[str, str] = {}
    for report in reports:
        if report.change == "switched" and switched.setdefault(report.id, report.race) != report.race:
            raise RacekitError(
                f'The troop "{report.id}" is switched to both {switched[report.id]} and {report.race}.',
                "Switch it to one race, and copy it for the other.",
            )
    if catalogue:
        known = {*new, *catalogue.troops}
        for spec in (plan.spec for plan in plans if isinstance(plan.spec, NewTroop)):
            for target in (target for target in spec.upgrades if target not in known):
                remedy = did_you_mean(target, known) + "Name a troop of this module or of the game."
                raise RacekitError(f'{spec.id} upgrades to "{target}", which does not exist.', remedy)
    _check_upgrades_end([plan.spec for plan in plans if isinstance(plan.spec, NewTroop)])


def _check_upgrades_end(troops: Sequence[NewTroop]) -> None:
    try:
        TopologicalSorter({troop.id: troop.upgrades for troop in troops}).prepare()
    except CycleError as error:
        raise RacekitError(
            f"The troops' upgrades go in a circle: {' to '.join(reversed(error.args[1]))}.",
            "Under upgrades, name only the troops that each one becomes next.",
        ) from error


def _check_attributes(races: Sequence[RaceSpec], reports: Sequence[TroopReport], catalogue: Catalogue | None) -> None:
    for race in races:
        if catalogue or all(isinstance(spec, NewTroop) for spec in race.troops):
            check_matches(race, "troops", [report.id for report in reports if report.race == race.id])
        for culture in sorted(named_cultures(race.attributes)):
            if catalogue:
                catalogue.check_culture(culture)


def _roster_files(plans: Sequence[TroopPlan]) -> list[GeneratedFile]:
    dresses = {(plan.race.id, plan.dress.every): plan for plan in plans if plan.dress.every}
    sheet = stylesheet(copy_rosters(plan.race, plan.dress, plan.mode) for plan in dresses.values())
    return [GeneratedFile(ManagedFile(ROSTERS, "rosters", SINGLE_PLAYER), sheet, None)] if dresses else []


def _item_files(
    races: Sequence[RaceSpec], plans: Sequence[TroopPlan], catalogue: Catalogue | None
) -> list[GeneratedFile]:
    additions, ids = [], []
    for race in races:
        dresses = [plan.dress for plan in plans if plan.race is race]
        copies = [*(item for dress in dresses for item in dress.copies), *race.stand_ins]
        items: list[RaceItem | NewItem] = [*race.items, *(i for i in dict.fromkeys(copies) if i not in race.items)]
        items += [bare_head(race)] if race.cover else []
        every = list(dict.fromkeys(dress.every for dress in dresses if dress.every))
        own = [item.id if isinstance(item, NewItem) else copy_id(race, item) for item in items]
        own += [weapon.id for weapon in race.weapons]
        if not every:
            check_matches(race, "items", own)
        ids += own
        added, mode = add_items(race, items, every), f"{race.id}.set"
        added.steps.extend(literal(weapon_item(weapon, catalogue)) for weapon in race.weapons)
        if race.attributes.items:
            templates = [*added.declarations, copy_the_rest(mode), *attribute_templates(race, "items", mode)]
            added = Additions([reworked(added.steps, mode)], templates)
        additions.append(added)
    if not ids:
        return []
    check_new_ids("item", ids, catalogue.items if catalogue else ())
    source = catalogue.item_document if catalogue else None
    return [GeneratedFile(ManagedFile(ITEMS, "items", SINGLE_PLAYER), stylesheet(additions), source)]


def _troop_files(
    races: Sequence[RaceSpec], plans: Sequence[TroopPlan], catalogue: Catalogue | None, campaign_only: set[str]
) -> list[GeneratedFile]:
    """Switches come last, so that copies are made of troops that are still human."""
    switches = [plan for plan in plans if isinstance(plan.spec, SwitchTroops)]
    additions = [plan for plan in plans if not isinstance(plan.spec, SwitchTroops)]
    source = catalogue.troop_document.root if catalogue else None
    # A copy of a campaign's troop may need faces and skills that Custom Battle does not load.
    in_campaigns = one_of("@id", sorted(campaign_only))
    files = []
    for stem, game_types, condition in (
        ("troops", SINGLE_PLAYER, f"not({in_campaigns})"),
        ("campaign_troops", CAMPAIGNS, in_campaigns),
    ):
        if additions and (campaign_only or game_types == SINGLE_PLAYER):
            sheet = stylesheet(add_troops(plan, catalogue, condition) for plan in additions)
            files.append(GeneratedFile(ManagedFile(TROOPS, stem, game_types), sheet, source))
    if switches:
        sheet = switching_stylesheet(switches, [race.id for race in races], catalogue)
        files.append(GeneratedFile(ManagedFile(TROOPS, "switched_troops", SINGLE_PLAYER), sheet, None))
    return files
