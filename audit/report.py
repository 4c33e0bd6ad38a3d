"""What an audit finds."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

Severity: TypeAlias = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")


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
    fixable: bool = False  # `--fix` mends it.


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
