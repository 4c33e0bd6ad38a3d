"""The campaign's files of a module. They load in both kinds of campaign, and nowhere else."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from race_xml.campaign import heroes
from race_xml.campaign.clans import faction
from race_xml.campaign.cultures import cultures_sheet, names_rosters, people_sheet, rosters_sheet
from race_xml.campaign.notes import campaign_notes
from race_xml.campaign.plan import CampaignPlan
from race_xml.campaign.recruits import Troops, bands_sheet, first_troops, for_hire, party_of
from race_xml.campaign.world import CLANS, HEROES, PARTIES, SKILL_SETS, TEXTS
from race_xml.checks import check_new_ids
from race_xml.documents import CULTURES, ROSTERS, TROOPS
from race_xml.faces import face_id
from race_xml.files import Element
from race_xml.modules import CAMPAIGNS, ManagedFile
from race_xml.xslt import node


@dataclass(frozen=True, eq=False)
class CampaignFile:
    file: ManagedFile
    root: Element  # Merged after the stylesheet has run. It is empty where that does everything.
    stylesheet: Element | None = None


@dataclass(frozen=True)
class GeneratedCampaign:
    files: tuple[CampaignFile, ...] = ()
    depends: tuple[str, ...] = ()
    follows: tuple[str, ...] = ()  # Modules that must load first if they load at all.
    notes: tuple[str, ...] = ()


def campaign_file(xml_id: str, stem: str, rows: Iterable[Element] = (), sheet: Element | None = None) -> CampaignFile:
    root = node("strings" if xml_id == TEXTS else xml_id, *rows)
    return CampaignFile(ManagedFile(xml_id, stem, CAMPAIGNS), root, sheet)


def generate_campaign(plans: Sequence[CampaignPlan], troops: Troops, faces: Collection[str]) -> GeneratedCampaign:
    """`faces` has the ids of the module's face ranges."""
    if not plans:
        return GeneratedCampaign()
    world, turning = plans[0].world, [plan for plan in plans if plan.race.campaign.cultures]
    check_new_ids("character", [*troops, *(p.hero.id for plan in plans for p in plan.cast.people)], world.characters)
    clans = [(plan, clan, party_of(plan, clan, troops)) for plan in plans for clan in plan.cast.clans]
    check_new_ids("clan", (clan.id for _, clan, _ in clans), [*world.clans, *world.kingdoms])
    hired = {troop for plan in plans for troop in for_hire(plan, troops)}
    lists = _culture_lists(plans, troops)
    changes_cultures = lists or any(map(names_rosters, turning))
    ranges = {plan: face_id(plan.race) if face_id(plan.race) in faces else None for plan in plans}
    files = [
        campaign_file(SKILL_SETS, "hero_skills", (row for plan in plans for row in heroes.skill_sets(plan))),
        campaign_file(ROSTERS, "culture_rosters", sheet=rosters_sheet(turning) if _has_rosters(turning) else None),
        campaign_file(TROOPS, "culture_people", sheet=people_sheet(turning, hired) if turning or hired else None),
        campaign_file(TROOPS, "hero_characters", (row for p in plans for row in heroes.characters(p, ranges[p]))),
        campaign_file(HEROES, "heroes", (row for plan in plans for row in heroes.lords(plan))),
        campaign_file(TEXTS, "hero_strings", (row for plan in plans for row in heroes.strings(plan))),
        campaign_file(CULTURES, "cultures", sheet=cultures_sheet(turning, lists) if changes_cultures else None),
        campaign_file(PARTIES, "parties", (p for *_, p in clans if p is not None), bands_sheet(plans, troops)),
        campaign_file(CLANS, "clans", (faction(*each) for each in clans)),
    ]
    sources = world.catalogue.troop_document.modules
    needed = ["SandBoxCore", "Sandbox", *(sources(person.like)[0] for plan in plans for person in plan.cast.people)]
    # A stylesheet sees only what was merged before it.
    peopled = (module.id for module in world.game.official_modules if any(e.id == TROOPS for e in module.entries))
    return GeneratedCampaign(
        tuple(file for file in files if len(file.root) or file.stylesheet is not None),
        tuple(dict.fromkeys(needed)),
        tuple(dict.fromkeys(["StoryMode", *peopled])) if turning else (),
        campaign_notes(plans),
    )


def _has_rosters(plans: Sequence[CampaignPlan]) -> bool:
    return any(plan.wardrobe.rosters for plan in plans)


def _culture_lists(plans: Sequence[CampaignPlan], troops: Troops) -> dict[str, dict[str, list[str]]]:
    lists: dict[str, dict[str, list[str]]] = {}
    for plan in plans:
        for culture in dict.fromkeys(plan.race.campaign.taverns):
            lists.setdefault(culture, {}).setdefault("basic_mercenary_troops", []).extend(first_troops(plan, troops))
        for hero in (person.hero for person in plan.cast.people if plan.world.lists_wanderers):
            if hero.role == "companion" and hero.culture:
                lists.setdefault(hero.culture, {}).setdefault("notable_and_wanderer_templates", []).append(hero.id)
    return lists
