"""The ways in which a race's own troops come into the world: taverns, bandits' bands and its clans' parties."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from race_xml.campaign.cultures import appending, editing
from race_xml.campaign.plan import CampaignPlan
from race_xml.campaign.world import target
from race_xml.files import Element
from race_xml.spec import Clan
from race_xml.xslt import changed_copy, node, quoted, xsl
from racekit_common import RacekitError, did_you_mean

Troops = Mapping[str, Element]  # The module's new and copied troops, by id.
# The fewest and the most troops in a party at the start, near those of the game's own of that kind.
_PARTY = {"noble": (40, 60), "minor": (40, 60), "bandits": (6, 30)}
_IN_A_BAND = (2, 8)  # Beside 4 to 36 looters.


def first_troops(plan: CampaignPlan, troops: Troops) -> list[str]:
    """Those for taverns and bands."""
    if named := plan.race.campaign.troops:
        return _named(f"[campaign] troops of {plan.race.id}", named, troops)
    own = _own(plan, troops)
    promoted = {name for key in own for name in _upgrades(troops[key])}
    return [key for key in own if key not in promoted] or own[:1]


def for_hire(plan: CampaignPlan, troops: Troops) -> list[str]:
    """A tavern offers any troop of a tree, and only a mercenary can be spoken to there."""
    found = first_troops(plan, troops) if plan.race.campaign.taverns else []
    for key in found:
        for name in _upgrades(troops[key]):
            if name not in troops:
                raise RacekitError(
                    f'The troop {key} is for hire in taverns and upgrades to the game\'s "{name}", who is not.',
                    "Copy that troop and upgrade to the copy, or name other troops under [campaign] troops.",
                )
            found += [name] * (name not in found)
    return found


def bands_sheet(plans: Sequence[CampaignPlan], troops: Troops) -> Element | None:
    stacks: dict[str, list[Element]] = {}
    for plan in plans:
        clans = (plan.world.bandits[key] for key in plan.race.campaign.bandits)
        for party in dict.fromkeys(target(clan, "default_party_template") for clan in clans):
            stacks.setdefault(party, []).extend(_stacks(first_troops(plan, troops), troops, *_IN_A_BAND))
    cases = [
        xsl("when", changed_copy({}, *appending({"stacks": rows})), test=f"self::*[@id={quoted(party)}]")
        for party, rows in stacks.items()
    ]
    return editing(cases) if cases else None


def party_of(plan: CampaignPlan, clan: Clan, troops: Troops) -> Element | None:
    """None for nobles who keep their culture's: its troops are the race, or the race has no others."""
    has_own = any(each.get("race") == plan.race.id for each in troops.values())
    if clan.kind == "noble" and not clan.troops and (clan.culture in plan.race.campaign.cultures or not has_own):
        return None
    members = _named(f"The clan {clan.id}", clan.troops, troops) if clan.troops else _own(plan, troops)
    return node("MBPartyTemplate", node("stacks", *_stacks(members, troops, *_PARTY[clan.kind])), id=f"{clan.id}_party")


def _stacks(members: Sequence[str], troops: Troops, fewest: int, most: int) -> Iterator[Element]:
    """Veterans are rare: a troop's share falls with its level. The lowest is always there."""
    levels = {key: max(int(troops[key].get("level", "1")), 1) for key in members}
    total = sum(1 / level for level in levels.values())
    for place, key in enumerate(sorted(levels, key=levels.__getitem__)):
        share = 1 / levels[key] / total
        low, high = max(round(fewest * share), int(place == 0)), max(round(most * share), 1)
        yield node("PartyTemplateStack", min_value=str(low), max_value=str(high), troop=f"NPCCharacter.{key}")


def _own(plan: CampaignPlan, troops: Troops) -> list[str]:
    if own := [key for key, troop in troops.items() if troop.get("race") == plan.race.id]:
        return own
    raise RacekitError(
        f"{plan.race.id} has no troop of its own for its taverns, bands or clans: it only switches the game's.",
        'Add [[troops]] with id = "..." or copy = "...".',
    )


def _named(subject: str, names: Iterable[str], troops: Troops) -> list[str]:
    for name in (name for name in names if name not in troops):
        remedy = did_you_mean(name, troops) + "Name a new or copied troop. A copy's id begins with the race's."
        raise RacekitError(f'{subject} names "{name}", which is no troop of this module.', remedy)
    return list(dict.fromkeys(names))


def _upgrades(troop: Element) -> list[str]:
    return [target(row, "id") for row in troop.iterfind("upgrade_targets/upgrade_target")]
