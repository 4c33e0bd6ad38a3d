"""A race's heroes and clans in full: what the recipe leaves open is taken from the install."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from race_xml.campaign.checks import check_campaign, check_families
from race_xml.campaign.world import World, target
from race_xml.catalogue import culture_of, is_true, name_of
from race_xml.files import Element
from race_xml.ids import name_from_id
from race_xml.spec import Clan, Hero, RaceSpec
from racekit_common import RacekitError, did_you_mean

FIRST_NAME = "{FIRSTNAME}"
_NAMELESS_COUNT = 3  # Each gets another name and face, so there may as well be several.
_LEADERS = 4  # The most that the game makes for a minor clan.
_TIERS = {"noble": 3, "minor": 3, "bandits": 1}  # From tier 3 a clan fields two parties.
_GROWN_UP = 20
Choice = TypeVar("Choice")


@dataclass(frozen=True, eq=False)
class Person:
    hero: Hero  # With its name and culture.
    like: Element
    outfits: Mapping[str, Mapping[str, str]]  # For Battle and Civilian, before the race dresses them.
    is_template: bool  # The game makes heroes from it: a companion, or a minor clan's leader.


@dataclass(frozen=True)
class Cast:
    people: tuple[Person, ...]
    clans: tuple[Clan, ...]  # Each with its name, culture, tier and home's id.
    notes: tuple[str, ...]


def cast_of(race: RaceSpec, world: World) -> Cast:
    check_campaign(race, world)
    heroes = [_in_clan(hero) for hero in race.campaign.heroes]
    check_families(heroes)
    usual = next((c for c in race.campaign.cultures if c in map(culture_of, world.towns)), None)
    usual = usual or next(culture_of(town) for town in sorted(world.towns, key=lambda t: culture_of(t) != "empire"))
    clans = {clan.id: _completed(clan, world, usual) for clan in _clans(race, heroes, world)}
    added = [hero for clan in clans.values() for hero in _missing_sexes(clan, heroes, world)]
    people = []
    for hero in (*heroes, *added):
        clan = hero.clan and (clans[hero.clan].culture if hero.clan in clans else culture_of(world.clans[hero.clan]))
        people += _people(replace(hero, culture=hero.culture or clan or usual), world)
    people += [person for clan in clans.values() if clan.kind == "minor" for person in _leaders(clan, world)]
    notes = (
        f"The clan {hero.clan} had no {'woman' if hero.female else 'man'}, so it gets {hero.name} ({hero.id}). "
        "The game copies a clan's first children from its adults, and would have taken a human."
        for hero in added
    )
    return Cast(tuple(people), tuple(clans.values()), tuple(notes))


def drawn(choices: Sequence[Choice], name: str) -> Choice:
    """The same one in every build."""
    return choices[zlib.crc32(name.encode()) % len(choices)]


def _in_clan(hero: Hero) -> Hero:
    return replace(hero, clan=f"{hero.id}_clan") if hero.role == "lord" and not hero.clan else hero


def _clans(race: RaceSpec, heroes: Sequence[Hero], world: World) -> list[Clan]:
    """The recipe's, and those that only its lords name."""
    clans = list(race.campaign.clans)
    for hero in (hero for hero in heroes if hero.clan and hero.kingdom):
        place = next((n for n, clan in enumerate(clans) if clan.id == hero.clan), None)
        kingdom = hero.kingdom
        if hero.clan in world.clans and place is None:
            kingdom = target(world.clans[hero.clan], "super_faction")
        elif place is None:
            name = hero.name or name_from_id(hero.id) if hero.clan == f"{hero.id}_clan" else ""
            clans.append(Clan(hero.clan or "", name, kingdom=kingdom))
        else:
            kingdom = clans[place].kingdom or kingdom
            clans[place] = replace(clans[place], kingdom=kingdom)
        if kingdom != hero.kingdom:
            raise RacekitError(
                f"{hero.id} is of the kingdom {hero.kingdom}, and the clan {hero.clan} is of {kingdom or 'none'}.",
                "Remove the lord's kingdom: a lord has the clan's.",
            )
    _check_members(clans, heroes, world)
    return clans


def _check_members(clans: Sequence[Clan], heroes: Sequence[Hero], world: World) -> None:
    noble = [key for key, clan in world.clans.items() if clan.get("super_faction")]
    noble += [clan.id for clan in clans if clan.kind == "noble"]
    for hero in (hero for hero in heroes if hero.clan and hero.clan not in noble):
        raise RacekitError(
            f'The lord {hero.id} is of "{hero.clan}", which is no noble clan of this recipe or of the game.',
            did_you_mean(hero.clan or "", noble) + 'For a new clan, also write kingdom = "ID" or add it to [[clans]].',
        )
    for clan in (clan for clan in clans if clan.kind == "noble"):
        if not clan.kingdom:
            remedy = f'Write kingdom = "{next(iter(world.kingdoms), "ID")}" or another, or kind = "minor".'
            raise RacekitError(f"The noble clan {clan.id} has no kingdom.", remedy)
        if all(hero.clan != clan.id for hero in heroes):
            remedy = f'Add [[heroes]] with role = "lord" and clan = "{clan.id}". The first one leads it.'
            raise RacekitError(f"The noble clan {clan.id} has no lord.", remedy)


def _completed(clan: Clan, world: World, usual: str | None) -> Clan:
    culture = clan.culture or (culture_of(world.kingdoms[clan.kingdom]) if clan.kingdom else None)
    if clan.home:
        home = world.settlement(clan.home, f"The home of {clan.id}")
    else:
        members = {key for key, other in world.clans.items() if target(other, "super_faction") == clan.kingdom}
        of_kingdom = [town for town in world.towns if target(town, "owner") in members]
        of_culture = [town for town in world.towns if culture_of(town) == (culture or usual)]
        home = drawn(of_kingdom or of_culture or world.towns, clan.id)
    culture = culture or (culture_of(home) if home in world.towns else usual)
    name, tier = clan.name.strip() or name_from_id(clan.id), clan.tier or _TIERS[clan.kind]
    return replace(clan, name=name, culture=culture, tier=tier, home=home.get("id"))


def _missing_sexes(clan: Clan, heroes: Sequence[Hero], world: World) -> Iterator[Hero]:
    sexes = {hero.female for hero in heroes if hero.clan == clan.id}
    for female in {False, True} - sexes if clan.kind == "noble" else ():
        hero_id = f"{clan.id}_{'lady' if female else 'lord'}"
        names = world.cultures[clan.culture or ""].findall(f"{'female' if female else 'male'}_names/*")
        name = name_of(drawn(names, hero_id)) if names else name_from_id(hero_id)
        yield Hero(hero_id, name, "lord", female=female, clan=clan.id)


def _people(hero: Hero, world: World) -> list[Person]:
    hero = replace(hero, name=hero.name.strip() or name_from_id(hero.id))
    count = hero.count or (_NAMELESS_COUNT if FIRST_NAME in hero.name and hero.role == "companion" else 1)
    first = _person(replace(hero, count=count), world, hero.role == "companion")
    return [first, *(replace(first, hero=replace(hero, id=f"{hero.id}_{n}", count=0)) for n in range(2, count + 1))]


def _leaders(clan: Clan, world: World) -> Iterator[Person]:
    """Named as the game's own are. It puts a first name before that."""
    name = "of the " + clan.name.removeprefix("The ")
    for n in range(1, _LEADERS + 1):
        hero = Hero(f"{clan.id}_leader_{n}", name, "lord", female=n == _LEADERS, culture=clan.culture, clan=clan.id)
        yield _person(hero, world, True)


def _person(hero: Hero, world: World, is_template: bool) -> Person:
    like = world.catalogue.troops[hero.like] if hero.like else _model(hero, world)
    outfits = {}
    for kind, given in (("Battle", hero.outfit), ("Civilian", hero.civilian_outfit)):
        usual = world.catalogue.outfits(like, kind) or world.catalogue.outfits(like, "Battle") or [{}]
        outfits[kind] = drawn(usual, hero.id) if given is None else given
    return Person(hero, like, outfits, is_template)


def models(hero: Hero, world: World) -> list[Element]:
    """The game's grown heroes of that role: of that sex if it has any, and then of that culture."""
    is_lord, ranks = hero.role == "lord", dict[tuple[bool, bool], list[Element]]()
    for each in world.people(world.cultures):
        if each.get("occupation") != ("Lord" if is_lord else "Wanderer") or is_true(each, "is_obsolete"):
            continue
        if is_true(each, "is_hero") == is_lord and float(each.get("age", _GROWN_UP)) >= _GROWN_UP:
            rank = is_true(each, "is_female") == hero.female, culture_of(each) == hero.culture
            ranks.setdefault(rank, []).append(each)
    return ranks[max(ranks)] if ranks else []


def _model(hero: Hero, world: World) -> Element:
    """An armed one if there is any: many ladies own no weapon, and a lord may have to lead a party."""
    catalogue = world.catalogue
    found = [each for each in models(hero, world) if each.get("id") in catalogue.troops]
    if not found:
        raise RacekitError(
            f"Bannerlord {world.game.version} has no {hero.role} that {hero.id} could start from.",
            'Name one of its characters with like = "ID".',
        )
    # The first module's, so that the race does not come to need an expansion.
    source = catalogue.troop_document.modules
    found = [each for each in found if source(each)[0] == source(found[0])[0]]
    armed = [each for each in found if all("Item0" in worn for worn in catalogue.outfits(each, "Battle") or [{}])]
    return drawn(armed or found, hero.id)
