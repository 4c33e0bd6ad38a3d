"""What the page offers to look at: each skin, outfit and item, and some groups."""

from collections.abc import Iterator
from dataclasses import dataclass

from race_xml import name_of
from racekit.preview.figures import Likeness, mesh_name, person_figure, plain_figure
from racekit.preview.outfits import slot_of
from racekit.preview.people import Member, People

_CROWD = 24


@dataclass(frozen=True, eq=False)
class Subject:
    group: str
    label: str
    id: str  # what `--troop` takes; a skin's name for a skin
    about: str
    figures: tuple[Likeness, ...]

    @property
    def names(self) -> set[str]:
        """Those by which a finding may speak of it."""
        if self.figures[1:]:
            return set()
        (figure,) = self.figures
        own = (drawn for drawn in figure.dress.drawn if bool(drawn.slot) != (self.group == "Bodies"))
        return {self.id, *(item.id for item in figure.dress.worn), *(mesh_name(figure, drawn) for drawn in own)} - {""}


def subjects_of(people: People) -> list[Subject]:
    bodies = [plain_figure(people, skin) for skin in people.skins]
    found = [
        Subject(
            "Bodies",
            one.label,
            one.skin.name,
            f"The skin {one.skin.name}, at min_scale {one.skin.min_scale:g}.",
            (one,),
        )
        for one in bodies
    ]
    groups = [Subject("Groups", "Every sex and age", "", "Each skin at its own min_scale.", tuple(bodies))]
    persons = sorted(people.persons, key=lambda person: person.is_hero)
    if troops := [person for person in persons if not person.is_hero]:
        about = f"{_CROWD} of the race's troops, each with a face rolled from its range."
        groups.append(Subject("Groups", "A crowd", "crowd", about, tuple(_crowd(people, troops))))
    return [*groups, *found, *(one for person in persons for one in _outfits(people, person)), *_items(people)]


def _crowd(people: People, troops: list[Member]) -> Iterator[Likeness]:
    for seed in range(_CROWD):
        person = troops[seed * len(troops) // _CROWD]
        battle = [place for place, outfit in enumerate(person.outfits) if outfit.kind == "Battle"] or [0]
        yield person_figure(people, person, battle[seed % len(battle)], seed + 1)


def _outfits(people: People, person: Member) -> Iterator[Subject]:
    kinds = [outfit.kind.lower() for outfit in person.outfits]
    for place, kind in enumerate(kinds):
        outfit = f"{kind} {kinds[: place + 1].count(kind)}" if kinds.count(kind) > 1 else kind
        figure = person_figure(people, person, place)
        yield Subject(
            "Heroes" if person.is_hero else "Troops",
            f"{person.name}, {outfit}" if kinds[1:] else person.name,
            person.id,
            f"{person.id}, on the skin {figure.skin.name}.",
            (figure,),
        )


def _items(people: People) -> Iterator[Subject]:
    """Each on the man, and on the woman too if she has another body or wears another mesh."""
    for item in people.items:
        id, outfit = item.attrib["id"], {slot_of(item): item.attrib["id"]}
        man, woman = (plain_figure(people, people.skin_at(is_female, 30), outfit) for is_female in (False, True))
        differs = [drawn.mesh for drawn in man.dress.drawn] != [drawn.mesh for drawn in woman.dress.drawn]
        for figure, ending in [(man, ""), (woman, ", on a woman")][: 1 + differs]:
            yield Subject("Items", (name_of(item) or id) + ending, id, f"The item {id}, worn alone.", (figure,))
