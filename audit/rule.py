"""A rule: one check, kept together with its wording."""

import inspect
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

from audit.report import Severity
from race_xml import Origin

if TYPE_CHECKING:
    from audit.fixes.editor import Workspace
    from audit.scope import Scope

GROUPS = ("modules", "skins", "action-sets", "monsters", "troops", "assets")

# Whose report a rule rests on. Nothing here was run in the game.
CODE = "the game's managed code"
NATIVE = "Native's own data"
XSLT_TESTS = "tests of the game's XSLT processor"
GUIDE = "the Custom Creatures guide"
TAOM = "TAOM's reports"
EFSDK = "EFSDK's reports"
TRIDKX = "tridkx's reports"
MODDERS = "several modders' reports"

Mend: TypeAlias = Callable[["Workspace"], None]


@dataclass(frozen=True)
class Flaw:
    """One case of a rule. What it leaves empty comes from the rule."""

    subject: str
    origin: Origin  # Its line is 0 in a file that has none.
    cause: str
    fix: str = ""
    severity: Severity | None = None
    effect: str = ""
    details: tuple[str, ...] = ()
    same: Hashable = None  # A file's faults that share this have one cause, and become one finding.
    mend: Mend | None = None


@dataclass(frozen=True)
class Doubt:
    """Why a rule could not decide a case."""

    reason: str


class CannotCheckError(Exception):
    """A rule lacks an input, and stops. The argument is the reason."""


Faults: TypeAlias = Iterator[Flaw | Doubt]
Check: TypeAlias = Callable[["Scope"], Faults]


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
    doubts: Callable[["Scope"], Iterable[Doubt]] = lambda scope: ()  # Those that all its rules share.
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
