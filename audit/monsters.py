"""Monsters, with what each inherits."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from race_xml import MONSTER_SUFFIXES, Document, Element, monster_fields as fields

ATTRIBUTES = (
    *("id", "base_monster", *fields.TEXTS, *fields.INTEGERS, *fields.SIGNED_BYTES),
    *(*fields.DECIMALS, *fields.VECTORS, *fields.BONES),
)
OBSOLETE = (
    "preliminary_collision_capsule_radius_multiplier", "rider_preliminary_collision_capsule_height_multiplier",
    "rider_preliminary_collision_capsule_height_adder", "preliminary_collision_capsule",
)  # fmt: skip
VARIANTS = MONSTER_SUFFIXES[1:]


def list_entry(attribute: str) -> tuple[str, int] | None:
    """The list and the place of a numbered bone attribute."""
    name, _, number = attribute.rpartition("_")
    return (name, int(number)) if name in fields.BONE_LISTS and re.fullmatch("0|[1-9][0-9]{0,5}", number) else None


def names_bone(attribute: str) -> bool:
    return attribute in fields.BONES or list_entry(attribute) is not None


def flags_of(flags: Element) -> frozenset[str]:
    return frozenset(name for name, value in flags.items() if value.lower() != "false")


@dataclass(frozen=True, eq=False)
class Monster:
    id: str
    element: Element
    base: "Monster | None"
    earlier: "Monster | None"  # An element with the same id, which this one is read over.

    @cached_property
    def chain(self) -> list["Monster"]:
        """Itself, then each Monster that it takes values from."""
        chain = [self]
        while above := chain[-1].base or chain[-1].earlier:
            chain.append(above)
        return chain

    @property
    def whole(self) -> bool:
        """Whether every base was found."""
        return not self.chain[-1].element.get("base_monster")

    @property
    def root_id(self) -> str:
        """The id at the top of its chain, from which the game makes the names of action sets."""
        top = self.chain[-1]
        return top.element.get("base_monster") or top.id

    def setter(self, attribute: str) -> "Monster":
        """The Monster whose value counts. An empty one does not clear what is inherited."""
        return next((link for link in self.chain if link.element.get(attribute)), self)

    def get(self, attribute: str) -> str:
        return self.setter(attribute).element.get(attribute, "")

    @cached_property
    def bones(self) -> dict[str, str]:
        """Each bone attribute that it has or inherits."""
        values = (pair for link in reversed(self.chain) for pair in link.element.items())
        return {name: bone for name, bone in values if bone and names_bone(name)}

    def part(self, path: str) -> Element | None:
        """Its flags or one capsule. These are inherited or replaced whole."""
        return next((found for link in self.chain for found in link.element.iterfind(path)), None)

    @property
    def flags(self) -> frozenset[str]:
        flags = self.part("Flags")
        return frozenset() if flags is None else flags_of(flags)


class Monsters:
    """The game reads Monsters in order, so a base is looked up among the earlier ones."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.all: list[Monster] = []
        self.by_id: dict[str, Monster] = {}
        for element in document.root.iterchildren("Monster"):
            if name := element.get("id"):
                base = self.by_id.get(element.get("base_monster", ""))
                self.all.append(Monster(name, element, base, self.by_id.get(name)))
                self.by_id[name] = self.all[-1]

    def __iter__(self) -> Iterator[Monster]:
        return iter(self.all)

    def get(self, name: str) -> Monster | None:
        return self.by_id.get(name)
