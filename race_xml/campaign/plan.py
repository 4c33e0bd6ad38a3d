"""All that is settled about a race's campaign before any XML is written."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from race_xml.campaign.cast import Cast, Person, cast_of
from race_xml.campaign.checks import check_claims, open_world
from race_xml.campaign.wardrobe import Wardrobe, dress_of, wardrobe_of
from race_xml.campaign.world import World
from race_xml.game import Game
from race_xml.outfits import Dress, dress_for
from race_xml.spec import RaceSpec


@dataclass(frozen=True, eq=False)
class CampaignPlan:
    race: RaceSpec  # With its stand-ins.
    world: World
    cast: Cast
    wardrobe: Wardrobe
    dress: Dress  # Of the cultures' people.
    dresses: dict[Person, Dress]


def plan_campaigns(races: Sequence[RaceSpec], game: Game | None) -> list[CampaignPlan]:
    """One for each race that has campaign keys."""
    races = [race for race in races if not race.campaign.is_empty]
    if not races:
        return []
    world = open_world(races[0], game)
    plans = [_plan(race, world) for race in races]
    check_claims(races)
    return plans


def _plan(race: RaceSpec, world: World) -> CampaignPlan:
    cast = cast_of(race, world)
    wardrobe = wardrobe_of(race.campaign.cultures, world)
    dress = dress_for(race, race.campaign.armour, [(item.slot, item.id) for item in wardrobe.items])
    dresses = {person: dress_of(race, person, world) for person in cast.people}
    copies = dict.fromkeys(item for each in (dress, *dresses.values()) for item in each.copies)
    return CampaignPlan(replace(race, stand_ins=tuple(copies)), world, cast, wardrobe, dress, dresses)
