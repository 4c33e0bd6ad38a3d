"""Keeping a race's heads to itself in battle.

After v1.3.4 a soldier reuses the head of an earlier one with a like face, whatever its race. Only the hair and beard
cover types of their `Head` items always keep two apart, so each race gets a pair of them that nobody else has.
"""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from enum import IntEnum
from itertools import product
from pathlib import Path

from race_xml.documents import ITEMS
from race_xml.files import Element, XmlError, read_xml
from race_xml.game import Game
from race_xml.modules import Module
from race_xml.spec import Cover, Parts, RaceSpec
from racekit_common import listed, note_input

COVER_TYPES = ("none", "type1", "type2", "type3", "type4", "all")
BAREHEADED, NAKED = Cover("none", "none"), Cover("type4", "none")  # With no Head item; with no Body item either.

_COVERS = [Cover(*pair) for pair in product(COVER_TYPES, repeat=2)]
# The beard covers that v1.3.4's people have with each hair cover.
_NATIVE = {
    "none": ("none",),
    "type1": ("none",),
    "type2": ("none", "type2", "type3", "all"),
    "type3": ("none", "type1", "type2", "all"),
    "type4": ("none",),
    "all": COVER_TYPES,
}
# A race with hair needs a second pair, for its helmets, under which the hair is pressed flat.
HELMET_COVERS = {
    **{Cover("none", f"type{n}"): Cover("type1", f"type{n}") for n in (1, 2, 3, 4)},
    **{Cover("type4", f"type{n}"): Cover(hair, f"type{n}") for n, hair in ((1, "type2"), (3, "type3"), (4, "type2"))},
}


class Head(IntEnum):
    """What a race's own head shows."""

    HIDDEN = 0
    FACE = 1
    HAIR = 2


def cover_of(armour: Element | None) -> Cover:
    """That of a `Head` item, from its <Armor>."""
    if armour is None:
        return BAREHEADED
    return Cover(*(armour.get(f"{part}_cover_type", "none").strip().lower() for part in Cover._fields))


def native_covers() -> set[Cover]:
    return {Cover(hair, beard) for hair, beards in _NATIVE.items() for beard in beards}


class CoverChoice:
    """Chooses among the pairs that an install leaves."""

    def __init__(self, game: Game | None) -> None:
        modules = game.modules if game else ()
        self._humans = native_covers().union(*(_covers_in(module) for module in modules if module.official))
        self._mods = {module.id.lower(): {*_covers_in(module)} for module in modules if not module.official}

    def choose(self, heads: Mapping[str, Head], module_id: str, beside: Iterable[Cover] = ()) -> dict[str, Cover]:
        """For each race the pair that the fewest others have. `heads` says what each shows."""
        mods = Counter(cover for other, own in self._mods.items() if other != module_id.lower() for cover in own)
        mods.update(each for cover in beside for each in _with_helmets(cover, Head.HAIR))
        chosen: dict[str, Cover] = {}
        faces, users = Counter[Cover](), Counter[Cover]()

        def cost(race: str, cover: Cover) -> tuple[int, ...]:
            hides_features = cover.hair in ("type2", "type3", "all") or cover.beard == "all"  # The ears; the mouth.
            # Modules that are built apart cannot see each other, so each id has its own order of choice.
            luck = zlib.crc32(f"{race} {cover.hair} {cover.beard}".encode()) * 0x9E3779B1 % 2**32
            own = _with_helmets(cover, heads[race])
            shared = (sum(counts[each] for each in own) for counts in (Counter(self._humans), faces, users, mods))
            is_short = heads[race] == Head.HAIR and cover not in HELMET_COVERS
            return *shared, is_short, hides_features and bool(heads[race]), luck

        # Races with faces choose first. If pairs run out, whole bodies then share only their hidden heads.
        for race in sorted(heads, key=lambda race: -heads[race]):
            chosen[race] = cover = min((cost(race, cover), cover) for cover in _COVERS)[1]
            users.update(own := _with_helmets(cover, heads[race]))
            faces.update(own if heads[race] else ())
        return chosen


def _with_helmets(cover: Cover, head: Head) -> list[Cover]:
    return [cover, HELMET_COVERS[cover]] if head == Head.HAIR and cover in HELMET_COVERS else [cover]


def with_covers(races: Sequence[RaceSpec], module_id: str, game: Game | None) -> list[RaceSpec]:
    """Give a pair to each race that has a head of its own and no pair yet. Native's head may be shared."""
    bald = (race for race in races if not (race.adoption and race.adoption.has_hair))  # A pair would hide its beards.
    heads = {race.id: _head(race) for race in bald if race.bodies and not race.cover}
    chosen = CoverChoice(game).choose(heads, module_id, filter(None, (race.cover for race in races))) if heads else {}
    return [replace(race, cover=chosen.get(race.id, race.cover)) for race in races]


def chosen_covers(module: Module) -> set[Cover]:
    return set(_covers_in(module)) - native_covers()


def cover_in(folder: Path, race: str) -> Cover | None:
    """The pair that a race has in a module which racekit built, if that is there."""
    paths = (folder / "ModuleData" / name for name in ("items.xml", "items.xslt"))
    found = (read_xml(path).root.find(f".//Item[@id='{race}_bare_head']//Armor") for path in paths if path.is_file())
    return next((cover_of(armour) for armour in found if armour is not None), None)


def cover_notes(races: Sequence[RaceSpec]) -> Iterator[str]:
    users = Counter(race.cover for race in races if race.cover)
    if crowded := [race.id for race in races if race.cover and users[race.cover] > 1]:
        yield (
            f"The game has cover types to keep only {len(users)} races' heads apart. "
            f"In one battle, {listed(crowded)} can get each other's heads."
        )


def _head(race: RaceSpec) -> Head:
    return Head(any(isinstance(body.meshes, Parts) for body in race.bodies) + race.has_styles)


def _covers_in(module: Module) -> Iterator[Cover]:
    """A stylesheet is searched as a file is: racekit's hold the race's pair as written."""
    paths = (path for entry in module.entries if entry.id == ITEMS for path in (entry.file, entry.stylesheet))
    for path in filter(None, paths):
        note_input(path)
        try:
            yield from map(cover_of, read_xml(path).root.iter("Armor"))
        except XmlError:
            continue  # The game loads no item from it either.
