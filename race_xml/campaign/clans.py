"""A race's clans: nobles in a kingdom, a company for hire, or bandits."""

from race_xml.campaign.cast import drawn
from race_xml.campaign.heroes import spoken
from race_xml.campaign.plan import CampaignPlan
from race_xml.campaign.world import World, target
from race_xml.catalogue import culture_of, is_true
from race_xml.files import Element
from race_xml.spec import Clan
from race_xml.xslt import node
from racekit_common import RacekitError

HOME = "initial_home_settlement"
_LOOKS = ("color", "color2", "label_color", "alternative_color", "alternative_color2", "settlement_banner_mesh")
_ICON = 10  # Its place among the numbers of a banner's code.


def faction(plan: CampaignPlan, clan: Clan, party: Element | None) -> Element:
    """Its colours and the flags of its kind are those of one of the game's own."""
    world, model = plan.world, _model(clan, plan.world)
    members = [person.hero.id for person in plan.cast.people if person.hero.clan == clan.id]
    attributes = {
        "id": clan.id,
        "name": spoken(clan.name, f"clan_{clan.id}"),
        "culture": f"Culture.{culture_of(model) if clan.kind == 'bandits' else clan.culture}",
        "tier": str(clan.tier),
        **_home(world, world.settlements[clan.home or ""]),
        **{name: value for name, value in model.items() if name in _LOOKS or name.startswith("is_")},
        "banner_key": clan.banner or _banner(clan, model, world),
        "default_party_template": "" if party is None else f"PartyTemplate.{party.get('id')}",
        "text": clan.story.strip() and spoken(clan.story, f"clan_story_{clan.id}"),
    }
    if clan.kind == "noble":
        attributes |= {"owner": f"Hero.{members[0]}", "super_faction": f"Kingdom.{clan.kingdom}"}
    leaders = node("minor_faction_character_templates", *(node("template", id=f"NPCCharacter.{m}") for m in members))
    given = {name: value for name, value in attributes.items() if value}
    return node("Faction", *([leaders] if clan.kind == "minor" else []), **given)


def _model(clan: Clan, world: World) -> Element:
    def fits(other: Element) -> bool:
        if clan.kind == "noble":
            return target(other, "super_faction") == clan.kingdom and not is_true(other, "is_minor_faction")
        if clan.kind == "minor":
            return is_true(other, "is_minor_faction") and is_true(other, "is_clan_type_mercenary")
        # Bandits of a culture that can have settlements throw at the start, unless they have a hideout.
        culture = world.cultures.get(culture_of(other) or "")
        return is_true(other, "is_bandit") and culture is not None and not is_true(culture, "can_have_settlement")

    if found := [other for other in world.clans.values() if fits(other)]:
        return found[0] if clan.kind == "bandits" else drawn(found, clan.id)
    raise RacekitError(
        f'Bannerlord {world.game.version} has no clan of the kind "{clan.kind}" for {clan.id} to be modelled on.',
        "Give it another kind or kingdom, or let the store verify the game's files.",
    )


def _home(world: World, place: Element) -> dict[str, str]:
    """Up to v1.2 a clan has a point on the map instead."""
    if any(HOME in clan.attrib for clan in world.clans.values()):
        return {HOME: f"Settlement.{place.get('id')}"}
    return {f"initial_pos{axis}": place.get(f"gate_pos{axis}") or place.get(f"pos{axis}", "") for axis in "XY"}


def _banner(clan: Clan, model: Element, world: World) -> str:
    """The model's field and first emblem, with one of the culture's icons as that emblem."""
    numbers = model.get("banner_key", "").split(".")[: 2 * _ICON]
    icons = world.cultures[clan.culture or ""].findall("possible_clan_banner_icon_ids/*[@id]")
    if icons and len(numbers) > _ICON:
        numbers[_ICON] = drawn(icons, clan.id).attrib["id"]
    return ".".join(numbers)
