"""Which file and line each part of a merged document came from."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from lxml import etree

from race_xml.files import Element, Origin, XmlFile


@dataclass(frozen=True)
class _Change:
    file: XmlFile
    element: Element | None  # The file's own element. A stylesheet has none.
    attributes: frozenset[str]


@dataclass(eq=False, kw_only=True)
class Provenance:
    """Merging leaves a few marks here, and lines are worked out only for the elements that are asked about."""

    _grafts: dict[Element, XmlFile] = field(default_factory=dict)
    _generated: set[Element] = field(default_factory=set)
    _changes: dict[Element, list[_Change]] = field(default_factory=dict)
    _literals: dict[XmlFile, dict[object, Element]] = field(default_factory=dict)

    def added(self, element: Element, file: XmlFile) -> None:
        """The element, with all that is in it, was moved in from this file."""
        self._grafts[element] = file

    def generated(self, element: Element, stylesheet: XmlFile) -> None:
        self._grafts[element] = stylesheet
        self._generated.add(element)

    def changed(self, element: Element, file: XmlFile, by: Element | None, attributes: Iterable[str]) -> None:
        self._changes.setdefault(element, []).append(_Change(file, by, frozenset(attributes)))

    def pooled(self, kept: Element, dropped: Element) -> None:
        """The children of `dropped` are about to move into `kept`."""
        graft = self._graft_of(dropped)
        generated = graft in self._generated
        self.changed(kept, self._grafts[graft], None if generated else dropped, ())
        for child in dropped:
            if child not in self._grafts:
                (self.generated if generated else self.added)(child, self._grafts[graft])

    def origin(self, element: Element, attribute: str | None = None) -> Origin:
        """Where the element was written, or where one of its attributes was last set."""
        for change in reversed(self._changes.get(element, ())):
            if attribute in change.attributes:
                return self._origin_of_change(element, change, attribute)
        if not isinstance(element.tag, str):  # A comment goes with its parent.
            element = next(element.iterancestors())
        graft = self._graft_of(element)
        file = self._grafts[graft]
        return self._in_stylesheet(element, file) if graft in self._generated else file.origin(element, attribute)

    def origins(self, element: Element) -> list[Origin]:
        """Where the element was written, then each place that was merged into it or changed it."""
        changes = self._changes.get(element, ())
        return [self.origin(element), *(self._origin_of_change(element, change, None) for change in changes)]

    def modules(self, element: Element) -> list[str]:
        """The modules of `origins`, found much faster."""
        changes = self._changes.get(element, ())
        return [self._grafts[self._graft_of(element)].module, *(change.file.module for change in changes)]

    def file_of(self, element: Element) -> Path:
        return self._grafts[self._graft_of(element)].path

    def _graft_of(self, element: Element) -> Element:
        return next(link for link in (element, *element.iterancestors()) if link in self._grafts)

    def _origin_of_change(self, element: Element, change: _Change, attribute: str | None) -> Origin:
        if change.element is None:
            return self._in_stylesheet(element, change.file)
        return change.file.origin(change.element, attribute)

    def _in_stylesheet(self, element: Element, stylesheet: XmlFile) -> Origin:
        """The line that spells out the element or an ancestor, or names its id. Failing that, the root's."""
        if stylesheet not in self._literals:
            self._literals[stylesheet] = _index_stylesheet(stylesheet)
        literals = self._literals[stylesheet]
        for link in (element, *element.iterancestors()):
            for key in ((link.tag, tuple(link.items())), link.get("id")):
                if key in literals:
                    return stylesheet.origin(literals[key])
        return stylesheet.origin(stylesheet.root)


def _index_stylesheet(stylesheet: XmlFile) -> dict[object, Element]:
    index: dict[object, Element] = {}
    for element in stylesheet.root.iterdescendants(etree.Element):
        quoted = f"{element.get('match', '')} {element.get('select', '')}".split("'")[1::2]
        for key in ((element.tag, tuple(element.items())), element.get("id"), element.text, *quoted):
            if key:
                index.setdefault(key, element)
    return index
