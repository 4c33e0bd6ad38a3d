"""A known-bad input for each rule of the audit, as one change to a sound race."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Case:
    rule: str
    damage: Callable  # Takes an `Orc`.
    says: str  # A part of the finding's message or fix.
    severity: str = ""  # Where it is not the rule's usual one.
    also: tuple[str, ...] = ()  # The other rules that the damage rightly trips.


def check(case, report, usual_severity):
    found = [finding for finding in (*report.findings, *report.remarks) if finding.rule == case.rule]
    assert found, report.findings
    assert len(found) == 1, "one cause is one finding"
    assert case.says in f"{found[0].message} {found[0].fix}"
    assert found[0].severity == (case.severity or usual_severity)
    assert found[0].path.exists()
    others = {finding.rule for finding in report.findings if finding.severity != "note"}
    assert others - {case.rule} == set(case.also), report.findings
