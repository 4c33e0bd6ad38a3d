"""The campaign of the user's install. Its names and flags differ by version, so none is written from a fixed list."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from race_xml.catalogue import Catalogue, by_id, culture_of, is_true, name_of
from race_xml.documents import CULTURES, ROSTERS
from race_xml.files import Element
from race_xml.game import Game
from race_xml.modules import CAMPAIGNS
from racekit_common import RacekitError, did_you_mean, listed, nearest

HEROES, CLANS, KINGDOMS, SETTLEMENTS = "Heroes", "Factions", "Kingdoms", "Settlements"
PARTIES, SKILL_SETS, TEXTS = "partyTemplates", "SkillSets", "GameText"
# The player, and the family that Story Mode gives them.
PLAYERS_FAMILY = (
    "main_hero", "main_hero_father", "main_hero_mother", "tutorial_npc_brother", "storymode_little_brother",
    "storymode_little_sister",
)  # fmt: skip


class World:
    def __init__(self, game: Game) -> None:
        self.game = game
        self.catalogue = Catalogue(game)
        types = (entry.game_types for module in game.official_modules for entry in module.entries)
        has_story = any(len({*CAMPAIGNS} & {*listed_for}) == 1 for listed_for in types)
        self.catalogues = [self.catalogue, *([Catalogue(game, game_type=CAMPAIGNS[1])] if has_story else [])]

    @cached_property
    def characters(self) -> dict[str, Element]:
        """Those of both kinds of campaign."""
        return {key: each for catalogue in self.catalogues for key, each in catalogue.troops.items()}

    @cached_property
    def rosters(self) -> dict[str, Element]:
        return {key: each for catalogue in self.catalogues for key, each in by_id(catalogue.load(ROSTERS)).items()}

    @cached_property
    def cultures(self) -> dict[str, Element]:
        return by_id(self.catalogue.load(CULTURES))

    @cached_property
    def clans(self) -> dict[str, Element]:
        return by_id(self.catalogue.load(CLANS))

    @cached_property
    def kingdoms(self) -> dict[str, Element]:
        return by_id(self.catalogue.load(KINGDOMS))

    @cached_property
    def settlements(self) -> dict[str, Element]:
        return by_id(self.catalogue.load(SETTLEMENTS))

    @cached_property
    def parties(self) -> dict[str, Element]:
        return by_id(self.catalogue.load(PARTIES))

    @cached_property
    def towns(self) -> list[Element]:
        parts = ((place, place.find("Components/Town")) for place in self.settlements.values())
        return [place for place, town in parts if town is not None and not is_true(town, "is_castle")]

    @cached_property
    def bandits(self) -> dict[str, Element]:
        return {key: clan for key, clan in self.clans.items() if is_true(clan, "is_bandit")}

    @property
    def lists_wanderers(self) -> bool:
        """Up to v1.2 a wanderer appears only if a culture lists him."""
        return any(culture.find("notable_and_wanderer_templates") is not None for culture in self.cultures.values())

    def people(self, cultures: Iterable[str]) -> list[Element]:
        """All of these cultures' characters, but for the player's family."""
        wanted = set(cultures)
        return [e for key, e in self.characters.items() if culture_of(e) in wanted and key not in PLAYERS_FAMILY]

    def settlement(self, name: str, subject: str) -> Element:
        """By its id, or by the name on the map."""
        names = {name_of(place): place for place in self.settlements.values()}
        for known, place in (*self.settlements.items(), *names.items()):
            if known.casefold() == name.strip().casefold():
                return place
        examples = [f"{name_of(town)} ({town.get('id')})" for town in self.towns]
        raise RacekitError(
            f'{subject} is "{name}", and Bannerlord {self.game.version} has no such town.',
            did_you_mean(name, [*names, *self.settlements]) + f"Give a name or an id, such as {listed(examples[:2])}.",
        )

    def require(self, subject: str, kind: str, name: str, known: Mapping[str, object] | Iterable[str]) -> None:
        choices = list(known)
        if name in choices:
            return
        # People type the name that the game shows, and "Western Empire" is nearer to "empire" than to "empire_w".
        shown = {
            name_of(element).casefold(): key
            for table in (self.clans, self.cultures, self.kingdoms)
            for key, element in table.items()
            if key in choices
        }
        meant = shown.get(name.strip().casefold()) or nearest(name, choices)
        raise RacekitError(
            f'{subject} names "{name}", and Bannerlord {self.game.version} has no such {kind}.',
            (f'Did you mean "{meant}"? ' if meant else "") + f"The ids are {listed(choices, 20) or 'none'}.",
        )


def target(element: Element, attribute: str) -> str:
    """The id in a reference such as `Kingdom.sturgia`."""
    return element.get(attribute, "").rpartition(".")[2]
