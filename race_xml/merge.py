"""The ways in which a document changes as it loads: a file is joined to it, or a stylesheet rewrites it."""

from collections import defaultdict, deque
from dataclasses import dataclass, field

from lxml import etree

from race_xml.files import Element, Problem, XmlFile
from race_xml.provenance import Provenance
from race_xml.schemas import MergeRule, Schema
from race_xml.stylesheet_worker import set_children

REPLACE = "_replaceWhileMerging"
_NAMING_ATTRIBUTES = ("id", "type", "name", "slot")
Children = list[tuple[Element, str | None]]  # Each with the text after it.


@dataclass(frozen=True)
class Merger:
    provenance: Provenance
    problems: list[Problem]
    changed: set[Element] = field(default_factory=set)  # The elements that were merged into or rewritten.

    def append(self, target: Element, file: XmlFile) -> None:
        for child in list(file.root.iterchildren(etree.Element)):
            self._graft(target, child, file)

    def merge(self, target: Element, incoming: Element, file: XmlFile, schema: Schema, path: str) -> None:
        """The keyed merge of v1.3 and later. `path` is the target's, such as /skins/race."""
        if _replaces(incoming):
            target.clear()
        target.attrib.update(incoming.attrib)
        self.changed.add(target)
        self.provenance.changed(target, file, incoming, incoming.keys())
        children = list(incoming.iterchildren(etree.Element))
        if not children:
            return
        index = self._index(target, file, schema, path)
        for child in children:
            name = str(child.tag)
            match = self._match(child, index.get(name), schema.rule(path, name) or MergeRule(), file)
            if match is None:
                self._graft(target, child, file)
            else:
                self.merge(match, child, file, schema, f"{path}/{name}")

    def _index(self, target: Element, file: XmlFile, schema: Schema, path: str) -> dict[str, dict[str, Element]]:
        index: dict[str, dict[str, Element]] = {}
        rules: dict[str, MergeRule] = {}
        for child in target.iterchildren(etree.Element):
            name = str(child.tag)
            if name not in rules:
                rule = schema.rule(path, name)
                rules[name], index[name] = rule or MergeRule(), {}
                if rule is None:
                    message = f"The game's schema has no <{name}> in {path}, so merging {file.path.name} throws."
                    self.problems.append(Problem("merge-throws", message, self.provenance.origin(child)))
            index[name][_key(child, rules[name])] = child
        return index

    def _match(
        self, child: Element, siblings: dict[str, Element] | None, rule: MergeRule, file: XmlFile
    ) -> Element | None:
        if not siblings:
            return None
        first = next(iter(siblings.values()))
        if rule.always_merge:
            return first
        key = _key(child, rule)
        if key and key in siblings:
            return siblings[key]
        if not _replaces(child):
            return None
        if key:
            message = f'No <{child.tag!s}> is "{key}", so {REPLACE} overwrites the first one, "{_key(first, rule)}".'
            self.problems.append(Problem("replace-hits-sibling", message, file.origin(child, REPLACE)))
        return first

    def _graft(self, target: Element, child: Element, file: XmlFile) -> None:
        child.tail = None
        target.append(child)
        self.provenance.added(child, file)

    def adopt(self, old: Element, new: Element, children: Children, stylesheet: XmlFile) -> None:
        """Make `old` equal to a stylesheet's output. Elements that survived are kept, since they know their lines."""
        changed = [name for name in {*old.keys(), *new.keys()} if old.get(name) != new.get(name)]
        self.provenance.changed(old, stylesheet, None, changed)
        self.changed.add(old)
        old.attrib.clear()
        old.attrib.update(new.attrib)
        old.tag, old.text = new.tag, new.text
        copied = {child for child, _ in children}.intersection(old)
        alike: dict[object, deque[Element]] = defaultdict(deque)
        for child in old:
            if child not in copied:
                alike[_identity(child)].append(child)
        adopted = []
        for child, tail in children:
            candidates = None if child in copied else alike.get(_identity(child))
            kept = candidates.popleft() if candidates else child
            if kept is child and child not in copied:
                self.provenance.generated(child, stylesheet)
            elif kept is not child and (before := _text(kept)) != (after := _text(child)):
                only_grew = len(kept) and after.startswith(before[: before.rindex(b"</") + 1])
                parts = [*kept, *child[len(kept) :]] if only_grew else child
                self.adopt(kept, child, [(part, part.tail) for part in parts], stylesheet)
            adopted.append((kept, tail))
        set_children(old, adopted)

    def fold_action_sets(self, root: Element) -> None:
        """The game pools the sets whose first attributes are equal, whichever attributes those are."""
        firsts: dict[tuple[str, str], Element] = {}
        for action_set in root.findall("action_set"):
            if not action_set.attrib:
                continue
            name, value = action_set.items()[0]
            first = firsts.setdefault((name, value), action_set)
            if first is action_set:
                continue
            if name != "id":
                message = (
                    f'The set "{action_set.get("id")}" begins with {name}="{value}", as "{first.get("id")}" does, '
                    "so the game pools the two and drops this one."
                )
                self.problems.append(Problem("set-folded", message, self.provenance.origin(action_set)))
            self.provenance.pooled(first, action_set)
            first.extend(list(action_set))
            root.remove(action_set)


def _replaces(element: Element) -> bool:
    return element.get(REPLACE) == "true"


def _key(element: Element, rule: MergeRule) -> str:
    return element.get(rule.key[0], "") if len(rule.key) == 1 else "".join(element.get(n, "") for n in rule.key)


def _identity(node: Element) -> object:
    if not isinstance(node.tag, str):
        return node.tag, node.text
    return node.tag, next(filter(None, map(node.get, _NAMING_ATTRIBUTES)), None)


def is_unchanged(old: Element, new: Element, children: Children) -> bool:
    """Whether a stylesheet's output equals its input."""
    return (old.tag, old.items(), old.text, len(old)) == (new.tag, new.items(), new.text, len(children)) and all(
        ours.tail == tail and (ours is theirs or _text(ours) == _text(theirs))
        for ours, (theirs, tail) in zip(old, children, strict=True)
    )


def _text(node: Element) -> bytes:
    return etree.tostring(node, with_tail=False)
