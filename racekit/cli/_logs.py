"""Printing what the game's log says."""

from typing import TYPE_CHECKING

import click

from racekit.cli._findings import styled_severity
from racekit.cli._output import paragraph
from racekit_common import counted

if TYPE_CHECKING:
    from racekit import LogReport


def print_log(log: "LogReport") -> None:
    for finding in log.findings:
        place = click.style(f"{log.path.name}:{finding.line}", bold=True)
        head = [place, styled_severity(finding.severity), finding.module or "(no module)", ", ".join(finding.rules)]
        lines = [
            "  ".join(filter(None, head)),
            *(f"  > {line}" for text in finding.texts for line in _printable(text).splitlines()),
            *([f"  {counted(finding.count, 'line')} in all."] if finding.count > len(finding.texts) else []),
            paragraph(finding.meaning),
            click.style(paragraph(finding.fix), fg="green"),
        ]
        click.echo("\n".join(lines) + "\n")
    if log.runtime:
        click.echo("\n".join(["The runtime said:", *(f"  {_printable(line)}" for line in log.runtime), ""]))
    click.echo(f"{log.path}: {counted(log.lines, 'line')}, {counted(len(log.findings), 'finding')}.")
    click.echo(paragraph("racekit knows only lines that modders have quoted, and most crashes log nothing.", ""))


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in text)
