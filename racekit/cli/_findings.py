"""Printing an audit: where, what, when it bites, and what to do."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from racekit.cli._output import paragraph
from racekit_common import counted, listed

if TYPE_CHECKING:
    from audit import AuditReport, Finding

_COLOURS = {"error": "red", "warning": "yellow", "note": "blue", "remark": "cyan"}


def styled_severity(severity: str) -> str:
    return click.style(severity, fg=_COLOURS[severity], bold=True)


def print_findings(findings: Sequence["Finding"], verbose: bool = False) -> None:
    several = len({finding.module for finding in findings}) > 1
    for finding in findings:
        place = (f"{finding.module}/" if several else "") + finding.file + (f":{finding.line}" if finding.line else "")
        severity = styled_severity(finding.severity)
        lines = [
            f"{click.style(place, bold=True)}  {severity}  {finding.rule}{'  [--fix]' if finding.fixable else ''}",
            paragraph(finding.message),
            click.style(paragraph(finding.fix), fg="green"),
            *(f"    {detail}" for detail in finding.details if verbose),
        ]
        click.echo("\n".join(lines) + "\n")


def print_report(report: "AuditReport", verbose: bool = False) -> None:
    print_findings([*report.findings, *(report.remarks if verbose else ())], verbose)
    _print_unchecked(report, verbose)
    names = ", ".join(report.modules) if len(report.modules) <= 3 else f"{len(report.modules)} modules"
    against = f"against Bannerlord {report.game}" if report.game else "with no game"
    if not report.modules:
        click.echo(f"Bannerlord {report.game} has no unofficial module to audit.")
        return
    click.echo(f"{names} ({counted(len(report.races), 'race')}), {against}: {summary(report)}.")
    hints = []
    if fixable := sum(finding.fixable for finding in report.findings):
        hints.append(f"--fix tries to fix {fixable} of them, and --dry-run shows how.")
    if not verbose and any(finding.details for finding in report.findings):
        hints.append("--verbose lists every name.")
    if report.findings:
        click.echo(paragraph(" ".join([*hints, "`racekit explain RULE` says more."]), ""))


def summary(report: "AuditReport") -> str:
    counts = {"error": len(report.errors), "warning": len(report.warnings), "note": len(report.notes)}
    found = ", ".join(counted(count, name) for name, count in counts.items() if count) or "nothing found"
    unchecked = len({row.rule for row in report.unchecked})
    return f"{found}; {counted(unchecked, 'rule')} not checked" if unchecked else found


def _print_unchecked(report: "AuditReport", verbose: bool) -> None:
    by_reason: dict[str, list[str]] = {}
    for row in report.unchecked:
        by_reason.setdefault(row.reason, []).append(row.rule)
    if not by_reason:
        return
    click.echo(click.style("Not checked", bold=True))
    for reason, rules in by_reason.items():
        click.echo("\n".join([paragraph(reason), paragraph(listed(rules, len(rules) if verbose else 3), "    ")]))
    click.echo()
