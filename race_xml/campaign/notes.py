"""Telling the user what a campaign will show, what an existing save will, and what it costs."""

from collections.abc import Iterator, Sequence

from race_xml.campaign.cast import FIRST_NAME
from race_xml.campaign.heroes import SPECIALITY_OVER, speciality
from race_xml.campaign.plan import CampaignPlan
from race_xml.catalogue import ARMOUR_TYPES
from race_xml.spec import Hero
from racekit_common import counted, did_you_mean, listed

# A new template's chance of being among the wanderers at the start, inferred from the game's quotas for specialities.
_PLAIN_CHANCE, _SPECIALIST_CHANCE = 2 / 3, 1 / 3


def campaign_notes(plans: Sequence[CampaignPlan]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*(note.strip() for plan in plans for note in _race_notes(plan)), _saves(plans)]))


def _race_notes(plan: CampaignPlan) -> Iterator[str]:
    race, campaign = plan.race, plan.race.campaign
    for culture in dict.fromkeys(campaign.cultures):
        yield f"The {counted(len(plan.world.people([culture])), 'character')} of {culture} become {race.id}."
    if campaign.taverns:
        yield f"The taverns of {listed(campaign.taverns, 8)} hire out the troops of {race.id}, in turn with their own."
    for clan in plan.cast.clans:
        if clan.kind == "bandits":
            yield f"The clan {clan.id} roams as looters do, and can add as many parties as they have to the map."
    yield from plan.cast.notes
    yield from (_chance(p.hero) for p in plan.cast.people if p.hero.role == "companion" and p.hero.count)
    yield from _clothes(plan)


def _chance(hero: Hero) -> str:
    skill, count = speciality(hero), hero.count or 1
    chance = 1 - (1 - (_SPECIALIST_CHANCE if skill else _PLAIN_CHANCE)) ** count
    who = hero.name.replace(FIRST_NAME, "Somebody")
    levers = [f"The chance is higher with {skill} at {SPECIALITY_OVER} or less"] if skill else []
    levers += ["With count = 2 the chance is higher, but there can be two of them"] if count == 1 else []
    return (
        f"{who} is in some tavern at the start of about {min(round(chance * 10), 9)} in 10 campaigns, and can come "
        f"later in the others. The encyclopedia says where.{''.join(f' {lever}.' for lever in levers)}"
    )


def _clothes(plan: CampaignPlan) -> Iterator[str]:
    race, known = plan.race, plan.world.catalogue.items
    if count := sum(item.invisible for item in race.stand_ins):
        yield f"{count} armour items of campaign characters are invisible on {race.id}. They still protect."
    for person, dress in plan.dresses.items():
        rows = (row for outfit in person.outfits.values() for row in outfit.items())
        for item in dict.fromkeys(item for slot, item in rows if slot in ARMOUR_TYPES):
            if item not in known and item not in dress.swaps and not dress.keeps_others:
                yield f'{person.hero.id} goes without "{item}", which is not in the game. {did_you_mean(item, known)}'
    if not race.campaign.has_heroes:
        return
    if race.placeholder:
        yield (
            f"{race.id} has a whole body, so its heroes vanish in most of the body armour that a player can give them."
            + ("" if race.adoption else ' Remove layout = "whole", and the head always shows.')
        )
    elif race.own_skeleton:
        yield (
            f"Heroes of {race.id} stay visible in any item, since the body is in parts. Bought or looted armour keeps "
            "the human's shape on them."
            + (
                ""
                if race.adoption
                else ' With skeleton = "human" it fits, and the race takes the human\'s proportions.'
            )
        )


def _saves(plans: Sequence[CampaignPlan]) -> str:
    """The game reads heroes and clans only for a new campaign, and everything else at each load."""
    keys = [plan.race.campaign for plan in plans]
    people = [person for plan in plans for person in plan.cast.people]
    lacking = {
        "the culture's heroes change race but keep their faces and human clothes": any(each.cultures for each in keys),
        "new clans and lords are absent": any(plan.cast.clans for plan in plans)
        or any(person.hero.role == "lord" for person in people),
    }
    seen = {
        "the troops for hire come as the taverns restock": any(each.taverns for each in keys),
        "new bands of bandits have the race's troops": any(each.bandits for each in keys),
        "a companion appears when another wanderer leaves": any(person.hero.role == "companion" for person in people),
    }
    advice = "Start a new campaign." if any(lacking.values()) else "No new campaign is needed."
    return f"{advice} In an existing save, {'; '.join(fact for fact, holds in (lacking | seen).items() if holds)}."
