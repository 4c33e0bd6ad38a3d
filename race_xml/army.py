"""The stylesheets for a module's troops, their faces and their items, in the order in which they must load."""

from collections.abc import Sequence
from dataclasses import dataclass

from race_xml.documents import BODY_PROPERTIES, ITEMS, TROOPS
from race_xml.dressing import plan_dress
from race_xml.files import Element
from race_xml.game import Game
from race_xml.items import add_items, copy_id
from race_xml.registration import CAMPAIGNS, SINGLE_PLAYER, ManagedFile
from race_xml.spec import NewItem, NewTroop, RaceItem, RaceSpec, SwitchTroops, TroopSpec
from race_xml.troop_checks import check_item, check_new_ids, check_troop
from race_xml.troop_report import TroopReport, report_troops, troop_notes
from race_xml.troops import TroopPlan, add_troops, clone_face, switching_stylesheet
from race_xml.wardrobe import Wardrobe
from race_xml.xslt import one_of, stylesheet
from rig.errors import RacekitError, did_you_mean


@dataclass(frozen=True)
class ArmyFile:
    file: ManagedFile
    stylesheet: Element
    source: Element | None  # The game's document to run it on. None if it can only be shipped as a stylesheet.


@dataclass(frozen=True)
class Army:
    files: tuple[ArmyFile, ...] = ()
    depends: tuple[str, ...] = ()
    troops: tuple[TroopReport, ...] = ()
    notes: tuple[str, ...] = ()


def raise_army(races: Sequence[RaceSpec], game: Game | None) -> Army:
    only_defaults = not any(race.troops or race.items for race in races)
    wardrobe = Wardrobe(game, core_only=only_defaults) if game else None
    if wardrobe and only_defaults and NewTroop.like not in wardrobe.troops:
        return Army(notes=(f"The module has no troop, because this install has no {NewTroop.like} to start from.",))
    plans = [plan for race in races for plan in _plan(race, wardrobe)]
    sources = [troop for plan in plans for troop in wardrobe.sources(plan.spec)] if wardrobe else []
    campaign_only = {troop.attrib["id"] for troop in sources if wardrobe and not _in_custom_battle(troop, wardrobe)}
    reports = [report for plan in plans for report in report_troops(plan, wardrobe, campaign_only)]
    _check_ids(plans, reports, wardrobe)
    files = [*_item_files(races, plans, wardrobe), *_troop_files(races, plans, wardrobe, campaign_only)]
    if faced := list({plan.race.id: plan.race for plan in plans if isinstance(plan.spec, NewTroop)}.values()):
        faces = ManagedFile(BODY_PROPERTIES, "body_properties", SINGLE_PLAYER)
        source = wardrobe.load(BODY_PROPERTIES) if wardrobe else None
        files.insert(0, ArmyFile(faces, stylesheet(map(clone_face, faced)), source))
    if wardrobe:
        depends = [module for troop in sources for module in wardrobe.troop_document.modules(troop)]
    else:
        depends = ["Sandbox"] if any(race.troops for race in races) else []
    notes = troop_notes(plans, reports, wardrobe)
    return Army(tuple(files), tuple(dict.fromkeys(["SandBoxCore", *depends])), tuple(reports), tuple(notes))


def _plan(race: RaceSpec, wardrobe: Wardrobe | None) -> list[TroopPlan]:
    specs: Sequence[TroopSpec] = race.troops or [NewTroop(f"{race.id}_warrior", race.display_name, armour="fitted")]
    for item in race.items:
        check_item(race, item, wardrobe)
    for spec in specs:
        check_troop(spec, wardrobe)
    return [TroopPlan(race, spec, plan_dress(race, spec, wardrobe), f"{race.id}.{n}") for n, spec in enumerate(specs)]


def _in_custom_battle(troop: Element, wardrobe: Wardrobe) -> bool:
    document = wardrobe.troop_document
    file = document.provenance.file_of(troop)
    entries = (entry for entry in document.entries if file in (entry.file, entry.stylesheet))
    return any(not entry.game_types or "CustomGame" in entry.game_types for entry in entries)


def _check_ids(plans: Sequence[TroopPlan], reports: Sequence[TroopReport], wardrobe: Wardrobe | None) -> None:
    new = [report.id for report in reports if report.change != "switched"]
    check_new_ids("troop", new, wardrobe.troops if wardrobe else ())
    switched: dict[str, str] = {}
    for report in reports:
        if report.change == "switched" and switched.setdefault(report.id, report.race) != report.race:
            raise RacekitError(
                f'The troop "{report.id}" is switched to both {switched[report.id]} and {report.race}.',
                "Switch it to one race, and copy it for the other.",
            )
    if wardrobe:
        known = {*new, *wardrobe.troops}
        for spec in (plan.spec for plan in plans if isinstance(plan.spec, NewTroop)):
            for target in (target for target in spec.upgrades if target not in known):
                remedy = did_you_mean(target, known) + "Name a troop of this module or of the game."
                raise RacekitError(f'{spec.id} upgrades to "{target}", which does not exist.', remedy)


def _item_files(races: Sequence[RaceSpec], plans: Sequence[TroopPlan], wardrobe: Wardrobe | None) -> list[ArmyFile]:
    additions, ids = [], []
    for race in races:
        copies = (item for plan in plans if plan.race is race for item in plan.dress.copies)
        items: list[RaceItem | NewItem] = [*race.items, *(i for i in dict.fromkeys(copies) if i not in race.items)]
        ids += [item.id if isinstance(item, NewItem) else copy_id(race, item) for item in items]
        additions.append(add_items(race, items))
    if not ids:
        return []
    check_new_ids("item", ids, wardrobe.items if wardrobe else ())
    source = wardrobe.item_document if wardrobe else None
    return [ArmyFile(ManagedFile(ITEMS, "items", SINGLE_PLAYER), stylesheet(additions), source)]


def _troop_files(
    races: Sequence[RaceSpec], plans: Sequence[TroopPlan], wardrobe: Wardrobe | None, campaign_only: set[str]
) -> list[ArmyFile]:
    """Switches come last, so that copies are made of troops that are still human."""
    switches = [plan for plan in plans if isinstance(plan.spec, SwitchTroops)]
    additions = [plan for plan in plans if not isinstance(plan.spec, SwitchTroops)]
    source = wardrobe.troop_document.root if wardrobe else None
    # A copy of a campaign's troop may need faces and skills that Custom Battle does not load.
    in_campaigns = one_of("@id", sorted(campaign_only))
    files = []
    for stem, game_types, condition in (
        ("troops", SINGLE_PLAYER, f"not({in_campaigns})"),
        ("campaign_troops", CAMPAIGNS, in_campaigns),
    ):
        if additions and (campaign_only or game_types == SINGLE_PLAYER):
            sheet = stylesheet(add_troops(plan, wardrobe, condition) for plan in additions)
            files.append(ArmyFile(ManagedFile(TROOPS, stem, game_types), sheet, source))
    if switches:
        sheet = switching_stylesheet(switches, [race.id for race in races], wardrobe)
        files.append(ArmyFile(ManagedFile(TROOPS, "switched_troops", SINGLE_PLAYER), sheet, None))
    return files
