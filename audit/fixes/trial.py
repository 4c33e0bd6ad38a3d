"""The state of a copy of the modules, and whether a fix has made it worse."""

from collections.abc import Iterator
from functools import cached_property

from lxml import etree

from audit.registry import ALL_KINDS
from audit.report import SEVERITIES, Flaw
from audit.rule import Rule, Scope
from audit.runner import RuleChoice, cause_of, run_rules
from race_xml import ACTION_SETS, load_document

Fault = tuple[Rule, Flaw]
_Key = tuple[str, str, str]


def key_of(fault: Fault) -> _Key:
    """It stays the same when lines move."""
    return fault[1].origin.module, fault[0].name, fault[1].subject


def _rank(fault: Fault) -> int:
    return SEVERITIES.index(fault[1].severity or fault[0].severity)


class Trial:
    """An audit of the copy by every rule, whichever ones the user chose. It is read at once: the files change."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        cases = ((rule, case) for rule, case in run_rules(scope, RuleChoice()) if isinstance(case, Flaw))
        self.faults = [fault for fault in cases if SEVERITIES[_rank(fault)] != "remark"]
        self.native_changes = set(_native_changes(scope)) if scope.game else set()

    @cached_property
    def _ranks(self) -> dict[_Key, int]:
        return {key_of(fault): _rank(fault) for fault in sorted(self.faults, key=_rank, reverse=True)}

    def added_since(self, before: "Trial") -> list[Fault]:
        """The faults that are new, or graver than they were."""
        return [fault for fault in self.faults if _rank(fault) < before._ranks.get(key_of(fault), len(SEVERITIES))]

    def harm_since(self, before: "Trial") -> str:
        """Why the user must not get these files. Empty if they may."""
        if changed := sorted(name for name, _ in self.native_changes ^ before.native_changes):
            return f"It would change the game's own {changed[0]}."
        for rule, flaw in self.added_since(before):
            return f"It would bring a new finding, {rule.name}: {flaw.cause}"
        return ""


def by_cause(faults: list[Fault]) -> list[list[Fault]]:
    """The faults of each finding."""
    causes: dict[object, list[Fault]] = {}
    for rule, flaw in faults:
        causes.setdefault((rule, cause_of(flaw)), []).append((rule, flaw))
    return list(causes.values())


def _native_changes(scope: Scope) -> Iterator[tuple[str, object]]:
    """All that the audited modules do to the game's own data: a name, and what it has become."""
    for action_set in scope.own_sets:
        if native := scope.native_sets.get(action_set.id):
            label = f"set {action_set.id}"
            changed = (action for action in action_set.own if native.clip(action) not in ("", action_set.clip(action)))
            yield from ((label, (action, action_set.clip(action))) for action in changed)
            yield from ((label, pair) for pair in set(action_set.element.items()) - set(native.element.items()))
    official = [module for module in scope.order if module.official]
    for kind in ALL_KINDS.values():
        for game_type in scope.game_types if kind.managed else scope.game_types[:1]:
            own = any(scope.owns(entry.origin) for entry in scope.entries(kind.id, game_type))
            if kind.id == ACTION_SETS or not own:
                continue
            document, theirs = scope.document(kind.id, game_type), None
            ours = [item for item in document.root.iterfind(f"*[@{kind.key}]") if scope.touched(document, item)]
            # Where the game only appends, an override is a second element of the same id.
            appends = not scope.require_game().merges_by_key or not kind.managed
            for item in ours if appends else (item for item in ours if scope.is_official(document, item)):
                if theirs is None:
                    root = load_document(scope.game, official, kind.id, game_type).root
                    theirs = {found.get(kind.key): _content(found) for found in root.iterfind("*")}
                name = item.attrib[kind.key]
                if theirs.get(name, content := _content(item)) != content:
                    yield f"{kind.noun} {name}", content


def _content(element: etree._Element) -> object:
    return tuple((part.tag, *sorted(part.items())) for part in element.iter(etree.Element))
