"""What a user changed in a file that racekit wrote, and how the recipe says the same."""

import difflib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from lxml import etree

from race_xml import MONSTER_SUFFIXES, Element
from racekit_common import toml_value

Place = tuple[tuple[str, str], ...]  # each element from below the root: its tag, and what tells it from its siblings
Facts = dict[tuple[Place, str], str]

_NAMING = ("id", "Id", "name", "slot", "type")
_ELEMENT, _TEXT, _COMMENT = "#element", "#text", "#comment"
_TABLES = {"skin": "skins", "NPCCharacter": "troops", "Item": "items"}
_MOST_SHOWN = 8
_WIDEST = 160


@dataclass(frozen=True)
class Edit:
    name: str
    edited: bytes
    original: bytes | None  # what racekit wrote, if a copy is at hand
    new: bytes | None  # what it would write now

    @property
    def is_in_new(self) -> bool:
        """Whether the new file says all that the edit says, as it does once the recipe has the edit."""
        old, edited, new = map(_facts, (self.original or self.new, self.edited, self.new))
        if old is None or edited is None or new is None:
            return False
        keeps_order = _in_one_order(old, edited) or _in_one_order(new, edited)
        return keeps_order and all(new.get(key) == edited.get(key) for key in _changed(old, edited))

    def lines(self) -> list[str]:
        """The edit in words. With no original, it is set against the new file."""
        before = self.original or self.new
        old, edited = _facts(before), _facts(self.edited)
        was = "wrote" if self.original else "would write"
        told = [*_told(old, edited, was)] if old is not None and edited is not None else []
        told = told or _differing_lines(before, self.edited)
        more = [f"and {len(told) - _MOST_SHOWN} more changes"] * (len(told) > _MOST_SHOWN)
        caveat = ["racekit has no copy of what it wrote, so your changes to the recipe may show here too."]
        return [*told[:_MOST_SHOWN], *more, *(caveat if self.new and not self.original else [])]


def _facts(content: bytes | None) -> Facts | None:
    """All that an XML file says, whatever its spacing, quotes and encoding."""
    try:
        root = etree.fromstring(content or b"", etree.XMLParser(resolve_entities=False, huge_tree=True))
    except etree.XMLSyntaxError:
        return None
    facts: Facts = {((("comment", note.text or ""),), _COMMENT): "" for note in root.getroottree().xpath("/comment()")}

    def add(element: Element, place: Place) -> None:
        facts.update({(place, str(name)): str(value) for name, value in element.items()})
        if text := "".join(part.strip() for part in element.xpath("text()")):
            facts[place, _TEXT] = text
        seen = Counter[tuple[str, str]]()
        for child in element:
            if not isinstance(child.tag, str):
                facts[(*place, ("comment", child.text or "")), _COMMENT] = ""
                continue
            step = child.tag, next(filter(None, map(child.get, _NAMING)), "")
            seen[step] += 1
            step = step if seen[step] == 1 else (step[0], f"{step[1]} #{seen[step]}".strip())
            facts[(*place, step), _ELEMENT] = ""
            add(child, (*place, step))

    add(root, ())
    return facts


def _changed(old: Facts, edited: Facts) -> list[tuple[Place, str]]:
    return [key for key in {**edited, **old} if old.get(key) != edited.get(key)]


def _in_one_order(first: Facts, second: Facts) -> bool:
    one, other = ([key for key in a if key[1] == _ELEMENT and key in b] for a, b in ((first, second), (second, first)))
    return one == other


def _told(old: Facts, edited: Facts, was: str) -> Iterator[str]:
    if not _in_one_order(old, edited):
        yield "Its elements are in another order. The recipe has no key for that."
    whole: set[Place] = set()  # elements that came or went, whose contents need no words
    for key in _changed(old, edited):
        place, name = key
        if any(place[:depth] in whole for depth in range(len(place) + 1)):
            continue
        where = " > ".join(f'{tag} "{label}"' if label else tag for tag, label in place[-3:])[:_WIDEST] or "the root"
        value, recipe = edited.get(key), None
        if name in (_ELEMENT, _COMMENT):
            whole.add(place)
            line = f"{where} was {'removed' if value is None else 'added'}"
            if value is not None and place[-1][0] == "DependedModule":
                recipe = f"[output] depends = [{toml_value(place[-1][1])}]"
        else:
            line = f"{where}: {name.lstrip('#')} is {_shown(value)}, and racekit {was} {_shown(old.get(key))}"
            recipe = None if value is None or name == _TEXT else _recipe_key(place, name, value)
        yield f"{line}. In the recipe: {recipe}" if recipe else f"{line}. The recipe has no key for that."


def _shown(value: str | None) -> str:
    return "none" if value is None else f'"{value[:_WIDEST]}"'


def _recipe_key(place: Place, name: str, value: str) -> str | None:
    tags = [tag for tag, _ in place]
    typed = value if re.fullmatch(r"true|false|-?(0|[1-9]\d*)(\.\d+)?", value) else toml_value(value)
    match tags:
        case ["Version"]:
            return f"[output] version = {toml_value(value)}"
        case ["Name"]:
            return f"name = {toml_value(value)}"
        case ["Monster"] | ["Monster", "Flags"] if not place[0][1].endswith(tuple(filter(None, MONSTER_SUFFIXES))):
            return f"[monster] {name} = {typed}"
        case [*_, "skin" | "NPCCharacter"] | [*_, "Item"] | [*_, "Item", "Flags"] | [*_, "Item", _, "Armor"]:
            tag, label = next(step for step in reversed(place) if step[0] in _TABLES)
            return (
                f"[attributes.{_TABLES[tag]}.{label if label.isidentifier() else toml_value(label)}] {name} = {typed}"
            )
        case [*_, "skin_color_gradient_point"]:
            return "[looks] skin_tones"
        case [*_, "NPCCharacter", "skills", _]:
            return f"[[troops]] skills = {{ {place[-1][1]} = {typed} }}"
    return None


def _differing_lines(before: bytes | None, edited: bytes) -> list[str]:
    if before is None:
        return ["racekit has no copy to compare it with."]
    if b"\0" in before + edited:
        return ["Its bytes differ from racekit's. Change the model or the recipe that it is made from."]
    old, new = (content.decode(errors="replace").splitlines() for content in (before, edited))
    lines = [line[:_WIDEST] for line in [*difflib.unified_diff(old, new, n=0, lineterm="")][2:] if line[0] != "@"]
    return lines or ["Its line ends differ from racekit's."]
