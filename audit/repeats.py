"""Ids that one file uses twice."""

from collections.abc import Iterable, Iterator

from audit.loaded import Loaded
from audit.registry import KINDS
from audit.rule import Flaw
from race_xml import Element


def repeats(elements: Iterable[Element], *keys: str) -> Iterator[tuple[Element, Element]]:
    """Each element whose key an earlier one has, after that earlier one."""
    first: dict[object, Element] = {}
    for element in elements:
        key = tuple(map(element.get, keys))
        if any(key) and first.setdefault(key, element) is not element:
            yield first[key], element


def repeated_ids(loaded: Loaded, *xml_ids: str) -> Iterator[Flaw]:
    for entry, file in loaded.own_files(*xml_ids):
        kind = KINDS[entry.id]
        for first, again in repeats(file.root.iterchildren(kind.item), "id"):
            name = again.attrib["id"]
            cause = f'The {kind.noun} "{name}" is in this file twice, first at line {file.origin(first).line}.'
            yield Flaw(name, file.origin(again), cause, same=True)
