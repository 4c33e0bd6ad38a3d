"""A race's wanderers, lords and clans."""

from collections.abc import Iterator
from dataclasses import replace

from audit import numbers
from audit.campaign import Campaign, is_whole_body, race_of
from audit.characters import referenced_id
from audit.report import Faults, suggestion
from audit.rule import CODE, NATIVE, Scope, Topic
from race_xml import CLANS, CULTURES, HEROES, KINGDOMS, SETTLEMENTS, TEXTS, TROOPS, WANDERER_STRINGS, Element, is_true
from racekit_common import listed

topic = Topic("troops", "Heroes and clans")

_COMES_OF_AGE = 18
_FIRST_WITH_HOMES = (1, 3)
_REFERRED = {"Hero": HEROES, "Faction": CLANS, "Kingdom": KINGDOMS, "Settlement": SETTLEMENTS}


@topic.rule(
    "warning",
    "His story shows an error message in place of each missing text.",
    'Add <string id="PREFIX.ID"> for each to a file that SubModule.xml lists as GameText.',
    CODE,
)
def wanderer_strings_missing(scope: Scope) -> Faults:
    """A race's new wanderer is missing one of the seven texts of his introduction."""
    campaign = scope.campaign
    for key, wanderer in campaign.wanderers.items():
        if not is_true(wanderer, "is_template"):
            continue
        known = {row.get("id") for row in scope.document(TEXTS, campaign.game_type).root.iter("string")}
        # Before the game listed such files, modules loaded them from C#.
        has_code = any(m.manifest and m.manifest.root.find("SubModules/SubModule") is not None for m in scope.audited)
        for module in scope.audited if has_code else ():
            roots = (getattr(scope.read(path, module.id), "root", None) for path in scope.xml_files(module))
            known.update(row.get("id") for root in roots if root is not None for row in root.iter("string"))
        if absent := [f"{prefix}.{key}" for prefix in WANDERER_STRINGS if f"{prefix}.{key}" not in known]:
            flaw = campaign.flaw(TROOPS, wanderer, f"The wanderer {key} has no string {listed(absent, 2)}.")
            yield scope.absence(game_type=campaign.game_type) or scope.breakage(TEXTS) or flaw


@topic.rule(
    "warning",
    "He never appears in a tavern, or can't introduce himself.",
    'Write is_template="true" and is_hero="false", with no <Hero>. Up to v1.2, also list him in a culture\'s '
    "notable_and_wanderer_templates.",
    CODE,
)
def wanderer_unreachable(scope: Scope) -> Faults:
    """A race's new wanderer is not a template. Or the game lists wanderers by culture, and no culture lists him."""
    campaign = scope.campaign
    for key, wanderer in campaign.wanderers.items():
        cultures = campaign.all(CULTURES).values()
        names = {name for culture in cultures for name in culture.xpath("notable_and_wanderer_templates/*/@name")}
        if not is_true(wanderer, "is_template"):
            yield campaign.flaw(TROOPS, wanderer, f"The wanderer {key} is not a template.", same="template")
        elif names and f"NPCCharacter.{key}" not in names and not scope.require_game().merges_by_key:
            yield campaign.flaw(TROOPS, wanderer, f"No culture lists the wanderer {key}.", same="list")


@topic.rule(
    "warning",
    "There the game gives the hero the neutral culture's human clothes.",
    'Add an <EquipmentRoster> that contains an item, with civilian="true" for towns.',
    CODE,
)
def hero_outfit_missing(scope: Scope) -> Faults:
    """A race's new hero, wanderer or lord template has no battle outfit, or no civilian outfit."""
    campaign = scope.campaign
    made = campaign.own(TROOPS, made=True) if campaign.heroes else {}
    for key, hero in campaign.heroes.items():
        for kind in ("Battle", "Civilian") if key in made else ():
            if next(campaign.outfits(hero, kind), None) is None:
                yield campaign.flaw(TROOPS, hero, f"{key} has no {kind.lower()} outfit.", same=kind)


@topic.rule(
    "note",
    "v1.3 ignores the <skills>, and v1.5 uses them instead of the template's.",
    "Put all the skills into the SkillSet, or remove skill_template.",
    CODE,
)
def hero_skills_twice(scope: Scope) -> Faults:
    """A race's new hero has both a `skill_template` and its own skills."""
    campaign = scope.campaign
    made = campaign.own(TROOPS, made=True) if campaign.heroes else {}
    for key, hero in campaign.heroes.items():
        if key in made and hero.get("skill_template") and hero.find("skills/skill") is not None:
            yield campaign.flaw(TROOPS, hero, f"{key} has a skill_template and <skills>.", "skill_template")


@topic.rule(
    "warning",
    "Heroes change clothes, and most body armour hides such a body completely, including the head.",
    'Give the race a head, hands and feet of their own. In the recipe of its body: layout = "parts".',
    CODE,
)
def hero_can_vanish(scope: Scope) -> Faults:
    """A hero or a wanderer belongs to a race whose whole body is one mesh."""
    campaign = scope.campaign
    for key, hero in campaign.heroes.items():
        sex = str(int(is_true(hero, "is_female")))
        if any(skin.get("gender") == sex and is_whole_body(skin) for skin in campaign.skins(race_of(hero))):
            cause = f"{key} is of the race {race_of(hero)}, whose whole body is one mesh."
            yield campaign.flaw(TROOPS, hero, cause, "race", race_of(hero))


@topic.rule(
    "warning",
    "A lord always takes the template's minimum, so they all have the same face.",
    "Give each lord his own <BodyProperties> key. Remove the face_key_template, or the game uses that instead.",
    CODE,
)
def lords_identical(scope: Scope) -> Faults:
    """Two lords of the same race and sex have the same `face_key_template`."""
    campaign, first = scope.campaign, dict[object, str]()
    for key, hero in campaign.heroes.items():
        face = hero.find("face/face_key_template")
        if face is not None and key in campaign.all(HEROES):
            look = race_of(hero), is_true(hero, "is_female"), face.get("value")
            if first.setdefault(look, key) != key:
                cause = f'{key} has the face range of {first[look]}, "{referenced_id(face.get("value"))}".'
                yield campaign.flaw(TROOPS, hero, cause, same=race_of(hero))


def _ties(campaign: Campaign) -> Iterator[tuple[str, Element, str, str, str]]:
    """The document, element and attribute of each reference, and the document and id that it names."""
    for xml_id, rows in ((HEROES, campaign.own(HEROES, made=True)), (CLANS, campaign.clans)):
        for row in rows.values():
            for attribute, value in row.items():
                kind, _, name = value.partition(".")
                if kind in _REFERRED and attribute not in ("name", "text"):
                    yield xml_id, row, attribute, _REFERRED[kind], name
            if xml_id == HEROES:
                yield xml_id, row, "id", TROOPS, row.attrib["id"]


@topic.rule(
    "error",
    "The game makes an empty placeholder, and crashes when the campaign first uses it.",
    "Name one that exists. A <Hero> has the id of its <NPCCharacter>, and a faction.",
    CODE,
    "Null object reference found with ID:",
)
def hero_reference_unknown(scope: Scope) -> Faults:
    """A new hero has no clan, or a new hero or clan names something that does not exist.

    That can be a character, a hero, a clan, a kingdom or a settlement. Only modules with a race are checked.
    """
    campaign = scope.campaign
    if not campaign.raced:
        return
    for key, hero in campaign.own(HEROES, made=True).items():
        if not hero.get("faction"):
            yield campaign.flaw(HEROES, hero, f"The hero {key} has no faction.", same="faction")
    for xml_id, row, attribute, wanted, name in _ties(campaign):
        if name not in campaign.all(wanted):
            cause = f'{row.get("id")} has {attribute}="{row.get(attribute)}", and {wanted} has no "{name}".'
            flaw = campaign.flaw(xml_id, row, cause, attribute, wanted)
            flaw = replace(flaw, hint=suggestion(name, campaign.all(wanted)))
            yield from scope.unknown(wanted, name, flaw, campaign.game_type)


@topic.rule(
    "warning",
    "The clan has no place to start from or return to.",
    'Add initial_home_settlement="Settlement.ID" or, up to v1.2, initial_posX and initial_posY.',
    CODE,
)
def clan_homeless(scope: Scope) -> Faults:
    """A new clan has no home and owns no settlement. Only modules with a race are checked."""
    campaign = scope.campaign
    for key, clan in campaign.clans.items():
        has_homes = scope.require_game().version.numbers >= _FIRST_WITH_HOMES
        attribute = "initial_home_settlement" if has_homes else "initial_posX"
        if clan.get(attribute):
            continue
        if all(place.get("owner") != f"Faction.{key}" for place in campaign.all(SETTLEMENTS).values()):
            yield campaign.flaw(CLANS, clan, f"The clan {key} has no {attribute}, and no fief.")


@topic.rule(
    "warning",
    "The game copies the clan's first children of that sex from another clan's adults, so they are human.",
    "Add an adult lord of that sex.",
    CODE,
)
def clan_of_one_sex(scope: Scope) -> Faults:
    """A race's new clan has no adult woman, or no adult man."""
    campaign = scope.campaign
    for key, clan in campaign.clans.items():
        members = [] if is_true(clan, "is_minor_faction") or is_true(clan, "is_bandit") else campaign.members(key)
        adults = [each for each in members if (numbers.integer(each.get("age")) or _COMES_OF_AGE) >= _COMES_OF_AGE]
        sexes = {is_true(each, "is_female") for each in adults}
        if len(sexes) == 1 and any(race_of(each) != "human" for each in adults):
            lacking = "man" if True in sexes else "woman"
            yield campaign.flaw(CLANS, clan, f"The clan {key} has no grown {lacking}.", same=lacking)


@topic.rule(
    "warning",
    "The clan has nobody to lead its parties.",
    "Give a noble clan an owner, and a minor one <minor_faction_character_templates> and a default_party_template.",
    NATIVE,
)
def clan_leaderless(scope: Scope) -> Faults:
    """A new clan has no owner and no templates for its lords.

    Bandits need neither. Only modules with a race are checked.
    """
    campaign = scope.campaign
    for key, clan in campaign.clans.items():
        has_templates = clan.find("minor_faction_character_templates/template") is not None
        if not (
            clan.get("owner") or is_true(clan, "is_bandit") or (has_templates and is_true(clan, "is_minor_faction"))
        ):
            yield campaign.flaw(CLANS, clan, f"The clan {key} has no owner, and no templates for its lords.")


@topic.rule(
    "error",
    "The game crashes when a new campaign starts.",
    'Give the clan Culture.looters, or its culture can_have_settlement="false" or a hideout.',
    CODE,
)
def bandits_without_hideout(scope: Scope) -> Faults:
    """A new bandit clan has a culture that can have settlements, but it has no hideout.

    Only modules with a race are checked.
    """
    campaign = scope.campaign
    for key, clan in campaign.clans.items():
        culture = campaign.all(CULTURES).get(referenced_id(clan.get("culture")))
        if is_true(clan, "is_bandit") and culture is not None and is_true(culture, "can_have_settlement"):
            hideouts = (p for p in campaign.all(SETTLEMENTS).values() if p.find("Components/Hideout") is not None)
            if all(place.get("culture") != clan.get("culture") for place in hideouts):
                cause = f"The bandits {key} have the culture {culture.get('id')}, which has no hideout."
                yield scope.gap(SETTLEMENTS, campaign.game_type) or campaign.flaw(CLANS, clan, cause, "culture")
