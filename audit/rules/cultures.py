"""Cultures that become a race, taverns, and the loading of the campaign's files."""

from collections.abc import Iterator
from dataclasses import replace

from audit.campaign import Campaign, is_whole_body, race_of
from audit.characters import referenced_id
from audit.loaded import CAMPAIGN, STORY, loads_in
from audit.registry import PARTIES
from audit.report import Faults, Flaw, suggestion
from audit.rule import CODE, MODDERS, Scope, Topic
from race_xml import (
    CLANS,
    CULTURES,
    HEROES,
    HUMAN_SKELETON,
    ITEMS,
    PLAYERS_FAMILY,
    ROSTERS,
    SETTLEMENTS,
    TROOPS,
    Element,
    Origin,
    is_true,
    item_of,
)
from racekit_common import counted, listed

topic = Topic("troops", "Cultures and taverns")

_NEW_FLAGS = (
    "IsFemaleTemplate", "IsLordTemplate", "IsChildEquipmentTemplate", "IsTeenagerEquipmentTemplate",
    "IsKingdomRulerTemplate",
)  # fmt: skip
_OLD_FLAGS = (
    "IsWandererEquipment", "IsGentryEquipment", "IsRebelHeroEquipment", "IsNoncombatantTemplate", "IsCombatantTemplate",
    "IsCivilianTemplate", "IsNobleTemplate", "IsMediumTemplate", "IsHeavyTemplate", "IsFlamboyantTemplate",
    "IsStoicTemplate", "IsNomadTemplate", "IsWoodlandTemplate",
)  # fmt: skip
_FIRST_WITHOUT_OLD_FLAGS = (1, 4, 7)
_NOTABLES = ("Merchant", "Artisan", "GangLeader", "Headman", "RuralNotable")
_CAMPAIGN_FILES = (HEROES, CLANS, PARTIES, CULTURES, TROOPS)  # For rosters, see game-type-gap.


@topic.rule(
    "error",
    "The load order decides which race its people have, and they may wear the other race's clothes.",
    "Let only one module turn that culture, or uninstall one of the two.",
    CODE,
)
def culture_turned_twice(scope: Scope) -> Faults:
    """Two modules give different races to most of the characters of the same culture."""
    campaign = scope.campaign
    sheets = {e.module: e for e in scope.entries(TROOPS, campaign.game_type) if e.stylesheet}
    mods = [module for module in scope.order if module.id in sheets and not module.official]
    if not campaign.game_type or len(mods) < 2 or not any(module in scope.audited for module in mods):
        return
    claims = [(module, *claim) for module in mods for claim in campaign.turned_by(module).items()]
    for module, culture, race in claims:
        for other, _, rival in (claim for claim in claims if claim[1] == culture and claim[2] != race):
            cause = f'{module.id} makes the culture "{culture}" {race}, and {other.id} makes it {rival}.'
            origin = Origin(module.id, sheets[module.id].stylesheet or module.folder, 1)
            yield Flaw(culture, origin, cause, same=other.id)


@topic.rule(
    "warning",
    "They stay human among the race.",
    "Match every NPCCharacter by its culture: the culture's own references miss its lords.",
    CODE,
)
def culture_half_turned(scope: Scope) -> Faults:
    """Most characters of one of the game's cultures have been given a race, but some are still human."""
    campaign = scope.campaign
    for culture, race in campaign.turned.items():
        document, people = scope.document(TROOPS, campaign.game_type), campaign.people(culture)
        theirs = [each for each in people if scope.is_official(document, each) and not is_true(each, "is_obsolete")]
        left = [each.attrib["id"] for each in theirs if race_of(each) == "human"]
        turned = next((each for each in theirs if each.get("id") in campaign.raced), None)
        if left and turned is not None:
            cause = f"{culture} is {race}, but for {counted(len(left), 'character')}: {listed(left)}."
            yield replace(campaign.flaw(TROOPS, turned, cause, "race", culture), subject=culture, details=tuple(left))


@topic.rule(
    "warning",
    "The player becomes that race whenever a save is loaded, whatever was chosen.",
    "Leave out main_hero by id.",
    CODE,
)
def player_turned(scope: Scope) -> Faults:
    """`main_hero`, the player, gets a race together with the rest of his culture, Battania."""
    campaign = scope.campaign
    player = campaign.raced.get(PLAYERS_FAMILY[0])
    if player is not None and campaign.turned.get(referenced_id(player.get("culture"))) == race_of(player):
        yield campaign.flaw(TROOPS, player, f"main_hero has the race {race_of(player)}, with his culture.", "race")


def _hero_rosters(campaign: Campaign, culture: str) -> Iterator[Element]:
    """Those from which the game dresses a culture's heroes by itself."""
    named = campaign.all(CULTURES)[culture].get("default_stealth_equipment_roster")
    for key, roster in campaign.all(ROSTERS).items():
        is_flagged = roster.find("Flags") is not None and roster.get("culture") == f"Culture.{culture}"
        if is_flagged or key == referenced_id(named):
            yield roster


@topic.rule(
    "warning",
    "Its heroes get human clothes at birth, at 14, at 18 and when they sneak. Those float, or hide a whole body.",
    "Swap the items in the culture's rosters that have <Flags>, and point default_stealth_equipment_roster at a copy.",
    CODE,
)
def culture_clothes_human(scope: Scope) -> Faults:
    """A culture's race has its own skeleton or a body in one mesh, but its heroes still get the game's own armour."""
    campaign = scope.campaign
    for culture, name in campaign.turned.items():
        if not any(skin.get("skeleton") != HUMAN_SKELETON or is_whole_body(skin) for skin in campaign.skins(name)):
            continue
        document, items = scope.document(ITEMS, campaign.game_type), campaign.all(ITEMS)
        human = []
        for roster in _hero_rosters(campaign, culture):
            worn = map(item_of, roster.iterfind("EquipmentSet/*[@slot='Body']"))
            bodies = (items[key] for key in worn if key in items)
            if any(scope.is_official(document, item) and not scope.touched(document, item) for item in bodies):
                human.append(roster.attrib["id"])
        if human:
            example = next(each for each in campaign.raced.values() if race_of(each) == name)
            cause = f"{culture} is {name}, and dresses its heroes from {listed(human, 2)}."
            yield replace(campaign.flaw(TROOPS, example, cause, "race", culture), subject=culture, details=tuple(human))


@topic.rule(
    "error",
    "The game crashes when it reads the rosters.",
    "Use only the flags of the install's own rosters. Copy them by stylesheet, since they differ by version.",
    CODE,
)
def roster_flag_unknown(scope: Scope) -> Faults:
    """A roster has a flag that this version of the game does not know.

    From v1.4.7 the game knows only five flags, and `IsNobleTemplate` is not one of them. Only modules with a race are
    checked.
    """
    campaign = scope.campaign
    own = campaign.own(ROSTERS) if campaign.raced else {}
    flagged = [(key, flags) for key, roster in own.items() for flags in roster.iterfind("Flags")]
    if not flagged:
        return
    version = scope.require_game().version
    theirs = (roster for key, roster in campaign.all(ROSTERS).items() if key not in own)
    known = {name for roster in theirs for flags in roster.iterfind("Flags") for name in flags.attrib}
    if version.numbers >= _FIRST_WITHOUT_OLD_FLAGS:
        known.update(_NEW_FLAGS)
    else:
        known.update(_OLD_FLAGS, {*_NEW_FLAGS} - {"IsLordTemplate", "IsKingdomRulerTemplate"})
    for key, flags in flagged:
        for name in (name for name in flags.attrib if name not in known):
            cause = f"The roster {key} has the flag {name}, which {version} does not have."
            yield replace(campaign.flaw(ROSTERS, flags, cause, name, name), hint=suggestion(name, known))


@topic.rule(
    "warning",
    "The game dresses that culture's growing heroes from it, so humans get the race's clothes.",
    "Remove <Flags> from the copy.",
    CODE,
)
def roster_dresses_humans(scope: Scope) -> Faults:
    """A new roster contains body armour that only a race wears, but it has `<Flags>` and a human culture."""
    campaign = scope.campaign
    rosters = campaign.own(ROSTERS, made=True) if campaign.raced else {}
    for key, roster in rosters.items():
        culture, flags = referenced_id(roster.get("culture")), roster.find("Flags")
        if flags is None or not flags.attrib or culture in campaign.turned or culture not in campaign.all(CULTURES):
            continue
        wearers = (e for e in campaign.all(TROOPS).values() if any(s.get("id") == key for s in e.iter("EquipmentSet")))
        races, new_items = set(map(race_of, wearers)), campaign.own(ITEMS, made=True)
        is_private = any(item_of(row) in new_items for row in roster.iterfind("*/*[@slot='Body']"))
        lords = [each for each in campaign.people(culture) if each.get("occupation") == "Lord"]
        if is_private and races and "human" not in races and 2 * sum(race_of(e) == "human" for e in lords) > len(lords):
            cause = f"The roster {key} is for {listed(sorted(races))}, and has <Flags> and the culture {culture}."
            yield campaign.flaw(ROSTERS, roster, cause)


@topic.rule(
    "warning",
    "It stands in the tavern, and can't be hired by talking to it.",
    'Give the whole tree occupation="Mercenary".',
    CODE,
)
def tavern_troop_not_mercenary(scope: Scope) -> Faults:
    """A race's troop in a culture's `basic_mercenary_troops` is not a mercenary, or one of its upgrades is not."""
    campaign = scope.campaign
    cultures = campaign.own(CULTURES).values() if campaign.raced else ()
    rows = (row for culture in cultures for row in culture.iterfind("basic_mercenary_troops/*"))
    offered = [key for key in dict.fromkeys(referenced_id(row.get("name")) for row in rows) if key in campaign.raced]
    for key in offered:
        troop = campaign.all(TROOPS)[key]
        upgrades = (referenced_id(row.get("id")) for row in troop.iterfind("upgrade_targets/*"))
        offered += [name for name in dict.fromkeys(upgrades) if name not in offered and name in campaign.raced]
        if troop.get("occupation") != "Mercenary":
            cause = f'{key} is offered in taverns, and has occupation="{troop.get("occupation", "")}".'
            yield campaign.flaw(TROOPS, troop, cause, "occupation")


@topic.rule("error", "The game crashes when it reads the list.", "Move the comment out of the list.", CODE)
def template_list_comment(scope: Scope) -> Faults:
    """A culture's or a clan's list of `<template>` contains a comment. Only modules with a race are checked."""
    campaign = scope.campaign
    for entry, file in scope.own_files(CULTURES, CLANS) if campaign.raced else ():
        for rows in file.root.xpath("*/*[template][comment()]"):
            owner = rows.getparent().get("id", "")
            yield Flaw(owner, file.origin(rows), f"<{rows.tag}> of {owner} contains a comment.", same=entry.id)


@topic.rule(
    "warning",
    "Each of these has crashed a game, when the campaign starts or when a child is born.",
    "Add them, or turn one of the game's cultures instead.",
    MODDERS,
)
def culture_incomplete(scope: Scope) -> Faults:
    """A race's new culture has a town, but is missing notables, lord templates, names or rosters with `<Flags>`."""
    campaign = scope.campaign
    for key, culture in (campaign.own(CULTURES, made=True) if campaign.raced else {}).items():
        towns = (p for p in campaign.all(SETTLEMENTS).values() if p.find("Components/Town") is not None)
        if key not in campaign.turned or all(town.get("culture") != f"Culture.{key}" for town in towns):
            continue
        rows = culture.xpath("(notable_templates|notable_and_wanderer_templates)/template/@name")
        notables = (campaign.all(TROOPS).get(referenced_id(name)) for name in rows)
        jobs = {each.get("occupation") for each in notables if each is not None}
        gaps = [f"a notable who is a {job}" for job in _NOTABLES if job not in jobs]
        gaps += [
            n for n in ("male_names", "female_names", "clan_names", "lord_templates") if not culture.xpath(f"{n}/*")
        ]
        gaps += ["a roster with <Flags>"] * all(r.find("Flags") is None for r in _hero_rosters(campaign, key))
        if gaps:
            flaw = campaign.flaw(CULTURES, culture, f"The culture {key} lacks {listed(gaps)}.", same=key)
            yield scope.absence(game_type=campaign.game_type) or replace(flaw, details=tuple(gaps))


@topic.rule(
    "warning",
    "The race's people are missing from the other kind of campaign.",
    'List the file for both <GameType value="Campaign"/> and <GameType value="CampaignStoryMode"/>.',
    CODE,
)
def campaign_type_missing(scope: Scope) -> Faults:
    """A file of characters, heroes, clans or cultures is listed for only one of the two campaigns, story and sandbox.

    Only modules with a race are checked.
    """
    entries = [entry for entry in scope.own_entries if entry.id in _CAMPAIGN_FILES] if scope.campaign.raced else []
    for entry in entries:
        for has, lacks in ((CAMPAIGN, STORY), (STORY, CAMPAIGN)):
            # A file that is made for one of them has its counterpart.
            others = (other for other in entries if other.id == entry.id and not loads_in(other, has))
            if loads_in(entry, has) and not (loads_in(entry, lacks) or any(loads_in(o, lacks) for o in others)):
                yield Flaw(entry.path, entry.origin, f'"{entry.path}" loads in {has}, but not in {lacks}.', same=lacks)


@topic.rule(
    "warning",
    "A stylesheet sees only what loaded before it, so the lords and bandits may stay as they were.",
    'Add <DependedModule Id="Sandbox"/> to <DependedModules> in SubModule.xml.',
    CODE,
)
def culture_turned_early(scope: Scope) -> Faults:
    """A module uses a stylesheet to give a culture a race, but does not depend on Sandbox."""
    campaign = scope.campaign
    for module in scope.audited if campaign.raced else ():
        entry = next((e for e in module.entries if e.id == TROOPS and e.stylesheet), None)
        if entry and "sandbox" not in scope.needs(module) and (turned := campaign.turned_by(module)):
            yield Flaw(module.id, entry.origin, f"{module.id} turns {listed(turned)}, and may load before Sandbox.")


@topic.rule(
    "warning",
    "Up to v1.2 the game reads both, so the character has the old outfits beside the new.",
    "Change the game's characters by stylesheet.",
    CODE,
)
def character_repeated(scope: Scope) -> Faults:
    """A file repeats the id of one of the game's characters to give it a race. That works only from v1.3."""
    campaign = scope.campaign
    if not campaign.raced or scope.game is None or scope.game.merges_by_key:
        return
    document = scope.document(TROOPS, campaign.game_type)
    theirs = {
        each.get("id") for each in document.root.iterchildren("NPCCharacter") if scope.is_official(document, each)
    }
    for key, each in campaign.raced.items():
        if key in theirs and scope.made(document, each):
            yield campaign.flaw(TROOPS, each, f"{key} is one of the game's characters, written again.")
