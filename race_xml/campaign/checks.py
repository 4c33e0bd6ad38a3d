"""Refuse what would break a campaign. A wrong reference only logs a line at the start, and crashes hours later."""

import re
from collections.abc import Iterable, Sequence

from race_xml.campaign.world import World
from race_xml.catalogue import culture_of
from race_xml.checks import GROUPS, check_choices, check_outfit, check_skills
from race_xml.game import GAME_VARIABLE, Game
from race_xml.ids import check_object_id, check_text
from race_xml.spec import Clan, Hero, RaceSpec
from racekit_common import RacekitError, did_you_mean

VOICES = ("curt", "earnest", "ironic", "softspoken")
TRAITS = ("Valor", "Mercy", "Honor", "Generosity", "Calculating")
LINES = ("opening", "answer_1", "answer_2", "closing")
YOUNGEST = {"companion": 20, "lord": 18}
_OLDEST = 100
_MOST_ALIKE = 10  # A third of all the wanderers that the game keeps.


def open_world(race: RaceSpec, game: Game | None) -> World:
    """The install's campaign, which the race's keys need."""
    if game is None:
        raise RacekitError(
            f"{race.id} has campaign keys, which are built from the game's own files, and no game was found.",
            f"Name the game with --game or {GAME_VARIABLE}.",
        )
    world = World(game)
    if not (world.clans and world.towns):
        raise RacekitError(
            f"{race.id} has campaign keys, and the install at {game.folder} has no campaign in Modules/SandBox.",
            "Let the store verify the game's files, or name another install with --game.",
        )
    return world


def check_campaign(race: RaceSpec, world: World) -> None:
    campaign = race.campaign
    peopled = [culture for culture in world.cultures if world.people([culture])]
    for culture in campaign.cultures:
        world.require(f"[campaign] cultures of {race.id}", "culture", culture, peopled)
    with_towns = dict.fromkeys(filter(None, map(culture_of, world.towns)))
    for culture in campaign.taverns:
        world.require(f"[campaign] taverns of {race.id}", "culture with towns", culture, with_towns)
    for clan in campaign.bandits:
        world.require(f"[campaign] bandits of {race.id}", "clan of bandits", clan, world.bandits)
    if campaign.troops and not (campaign.taverns or campaign.bandits):
        raise RacekitError(f"[campaign] of {race.id} lists troops, and no taverns or bandits for them.", "Add either.")
    for hero in campaign.heroes:
        _check_hero(hero, world)
        _check_role(hero)
    for own in campaign.clans:
        _check_clan(own, world)


def check_claims(races: Sequence[RaceSpec]) -> None:
    owners: dict[str, str] = {}
    for race in races:
        for culture in race.campaign.cultures:
            if owners.setdefault(culture, race.id) != race.id:
                raise RacekitError(
                    f'Both {owners[culture]} and {race.id} turn the culture "{culture}", and its people have one race.',
                    "Take it out of one recipe's [campaign] cultures.",
                )


def check_families(heroes: Sequence[Hero]) -> None:
    lords = {hero.id: hero for hero in heroes if hero.role == "lord"}
    spouses: dict[str, str] = {}
    for hero in lords.values():
        for tie, name in (("spouse", hero.spouse), ("father", hero.father), ("mother", hero.mother)):
            if name is None:
                continue
            subject, others = f'The {tie} of {hero.id} is "{name}"', lords.keys() - {hero.id}
            if name not in others:
                remedy = did_you_mean(name, others) + "Give the id of another lord in this recipe."
                raise RacekitError(f"{subject}, who is not one of its other lords.", remedy)
            is_woman = not hero.female if tie == "spouse" else tie == "mother"
            if lords[name].female != is_woman:
                wanted = "woman" if is_woman else "man"
                raise RacekitError(f"{subject}, and the game expects a {wanted}.", "Correct female, or the id.")
            if tie != "spouse" and lords[name].age <= hero.age:
                raise RacekitError(f"{subject}, who is no older than that.", "Give each of them an age.")
        for one, other in ((hero.id, hero.spouse), (hero.spouse, hero.id)):
            if one and other and spouses.setdefault(one, other) != other:
                raise RacekitError(f"{one} is married to both {spouses[one]} and {other}.", "Remove one spouse.")


def _check_hero(hero: Hero, world: World) -> None:
    check_object_id(hero.id, "a hero")
    check_text(hero.name, f"The name of {hero.id}")
    _check_prose(f"The story of {hero.id}", [hero.story, *hero.lines.values()])
    check_choices(f"A line of {hero.id}", hero.lines, LINES)
    check_choices(f"The voice of {hero.id}", filter(None, [hero.voice]), VOICES)
    check_choices(f"The group of {hero.id}", filter(None, [hero.group]), GROUPS)
    check_choices(f"A trait of {hero.id}", hero.traits, TRAITS)
    check_skills(hero.id, hero.skills)
    _check_range(f"The age of {hero.id}", hero.age, YOUNGEST[hero.role], _OLDEST)
    _check_range(f"The count of {hero.id}", hero.count, 1, _MOST_ALIKE)
    for trait, value in hero.traits.items():
        _check_range(f"The {trait} of {hero.id}", value, -2, 2)
    for outfit in (hero.outfit, hero.civilian_outfit):
        check_outfit(hero.id, outfit or {}, world.catalogue)
    if hero.culture is not None:
        world.require(f"The hero {hero.id}", "culture", hero.culture, world.cultures)
    if hero.kingdom is not None:
        world.require(f"The hero {hero.id}", "kingdom", hero.kingdom, world.kingdoms)
    if hero.clan is not None:
        check_object_id(hero.clan, "a clan")
    if hero.like is not None and hero.like not in world.catalogue.troops:
        raise RacekitError(
            f'{hero.id} is like "{hero.like}", and Bannerlord {world.game.version} has no such character.',
            did_you_mean(hero.like, world.catalogue.troops) + "Name a troop, a lord or a wanderer of the game.",
        )


def _check_role(hero: Hero) -> None:
    other, keys = (
        ("companion", ("lines", "count"))
        if hero.role == "lord"
        else ("lord", ("clan", "kingdom", "spouse", "father", "mother"))
    )
    for key in (key for key in keys if getattr(hero, key)):
        raise RacekitError(
            f"{hero.id} is a {hero.role}, and only a {other} has the key {key}.",
            f'Remove it, or write role = "{other}".',
        )
    if hero.role == "lord" and not (hero.clan or hero.kingdom):
        raise RacekitError(
            f"The lord {hero.id} has no clan.",
            'Write clan = "ID" for one of your [[clans]] or of the game\'s, or kingdom = "ID" for a new clan there.',
        )


def _check_clan(clan: Clan, world: World) -> None:
    subject = f"The clan {clan.id}"
    check_object_id(clan.id, "a clan")
    check_text(clan.name, f"The name of {clan.id}")
    _check_prose(f"The story of {clan.id}", [clan.story])
    _check_range(f"The tier of {clan.id}", clan.tier, 1, 6)
    if clan.kingdom is not None:
        world.require(subject, "kingdom", clan.kingdom, world.kingdoms)
    if clan.kingdom and clan.kind != "noble":
        raise RacekitError(f"{subject} is not noble, so it has no kingdom.", 'Remove kingdom, or write kind = "noble".')
    if clan.culture is not None:
        if clan.kind == "bandits":
            raise RacekitError(f"{subject} is of bandits, who take the looters' culture.", "Remove culture.")
        world.require(subject, "culture", clan.culture, world.cultures)
    if clan.home is not None:
        world.settlement(clan.home, f"The home of {clan.id}")
    if clan.banner is not None and not re.fullmatch(r"-?\d+(\.-?\d+){9}((\.-?\d+){10})*", clan.banner, re.ASCII):
        raise RacekitError(
            f'The banner of {clan.id} cannot be "{clan.banner}".',
            "Paste the code that Ctrl+C copies in the game's banner editor: ten numbers a layer, with dots between.",
        )


def _check_prose(subject: str, texts: Iterable[str]) -> None:
    for text in texts:
        check_text(" ".join(text.split()), subject)


def _check_range(subject: str, value: int | None, low: int, high: int) -> None:
    if value is not None and not low <= value <= high:
        raise RacekitError(f"{subject} cannot be {value}.", f"Give a whole number from {low} to {high}.")
