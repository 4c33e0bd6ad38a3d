"""What an audit finds: the cases that rules give, and the findings that are made of them."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias

from race_xml import Origin, Problem
from racekit_common import did_you_mean

if TYPE_CHECKING:
    from audit.fixes.editor import Workspace

Severity: TypeAlias = Literal["error", "warning", "note", "remark"]  # A remark needs no action.
GROUPS = ("modules", "skins", "action-sets", "monsters", "troops", "assets")
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note", "remark")
LIKENESS = 0.8  # For a name to count as a slip for another. The game's names share long stems, so the bar is high.
suggestion = partial(did_you_mean, likeness=LIKENESS)


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: Severity
    subject: str  # The race, Monster, set, troop, asset or file that it is about.
    message: str  # What is wrong, then what the player sees and when.
    fix: str
    file: str  # Within the module, with forward slashes.
    line: int | None  # A package has no lines.
    module: str
    path: Path
    details: tuple[str, ...] = ()  # All the names, where the message gives a count.
    fixable: bool = False  # By `--fix`.


@dataclass(frozen=True)
class Unchecked:
    """A rule that could not be decided, wholly or in part. It has not passed."""

    rule: str
    reason: str


@dataclass(frozen=True)
class AuditReport:
    findings: tuple[Finding, ...]
    unchecked: tuple[Unchecked, ...]
    modules: tuple[str, ...]
    races: tuple[str, ...]
    game: str | None  # Its version.
    remarks: tuple[Finding, ...] = ()  # True, but in need of no action. They are not among the findings.

    @property
    def errors(self) -> tuple[Finding, ...]:
        return self._graded("error")

    @property
    def warnings(self) -> tuple[Finding, ...]:
        return self._graded("warning")

    @property
    def notes(self) -> tuple[Finding, ...]:
        return self._graded("note")

    def _graded(self, severity: Severity) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.severity == severity)


Fixer: TypeAlias = Callable[["Workspace"], None]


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
    fixer: Fixer | None = None
    hint: str = ""  # A `suggestion`, to go before the remedy.
    across_files: bool = False  # `same` holds for the whole module.

    @classmethod
    def of(cls, problem: Problem) -> "Flaw":
        return cls(problem.origin.file.name, problem.origin, problem.message)


@dataclass(frozen=True)
class Doubt:
    """Why a rule could not decide a case."""

    reason: str


@dataclass(frozen=True)
class Stop(Doubt):
    """Why a rule could not go on."""


class CannotCheckError(Exception):
    """A rule lacks an input, and stops. The argument is the reason."""


Faults: TypeAlias = Iterator[Flaw | Doubt]
