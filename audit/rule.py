"""A rule: one check of a scope, kept together with its wording."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

from audit.assets import Assets
from audit.campaign import Campaign
from audit.race_data import RaceData
from audit.report import CannotCheckError, Doubt, Faults, Flaw, Severity, Stop
from race_xml import read_module

# Whose report a rule rests on. Nothing here was run in the game.
CODE = "the game's managed code"
NATIVE = "Native's own data"
XSLT_TESTS = "tests of the game's XSLT processor"
GUIDE = "the Custom Creatures guide"
TAOM = "TAOM's reports"
EFSDK = "EFSDK's reports"
TRIDKX = "tridkx's reports"
MODDERS = "several modders' reports"


class Scope(RaceData):
    """All that a rule can look at."""

    def read_again(self, folders: Mapping[str, Path] | None = None) -> "Scope":
        """The same audit of the files as they are now, or of copies of some of the modules, by id."""
        folders = folders or {module.id: module.folder for module in self.audited}
        fresh = {name: read_module(folder) for name, folder in folders.items()}
        order, homes = [fresh.get(m.id, m) for m in self.order], {m.id: self.home(m) for m in self.audited}
        return Scope(self.game, order, list(fresh.values()), homes)

    @cached_property
    def assets(self) -> Assets:
        return Assets(self)

    @cached_property
    def campaign(self) -> Campaign:
        return Campaign(self)


Check: TypeAlias = Callable[[Scope], Iterable[Flaw | Doubt]]


def cases_of(check: Check, scope: Scope) -> Faults:
    try:
        yield from check(scope)
    except CannotCheckError as reason:
        yield Stop(str(reason))


@dataclass(frozen=True)
class Rule:
    name: str
    group: str
    topic: str
    severity: Severity  # The usual one. The explanation says when it differs.
    explanation: str
    effect: str  # What the player sees, and when.
    remedy: str
    basis: str
    log: tuple[str, ...]  # What the game's log is reported to say.
    fixable: bool

    @property
    def summary(self) -> str:
        return self.explanation.partition("\n\n")[0]


@dataclass
class Topic:
    """The rules on one subject. A function's name is its rule's, and its docstring is the explanation."""

    group: str
    title: str
    doubts: Check = lambda scope: ()  # Those that all its rules share.
    checks: dict[Rule, Check] = field(default_factory=dict)

    def rule(
        self, severity: Severity, effect: str, remedy: str, basis: str, *log: str, fixable: bool = False
    ) -> Callable[[Check], Check]:
        def add(check: Check) -> Check:
            name = check.__name__.replace("_", "-")
            paragraphs = (inspect.getdoc(check) or "").split("\n\n")
            text = "\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)
            self.checks[Rule(name, self.group, self.title, severity, text, effect, remedy, basis, log, fixable)] = check
            return check

        return add
