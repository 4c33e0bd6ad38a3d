"""The report of an install or an uninstall."""

import click

import racekit
from racekit.cli._findings import print_findings
from racekit.cli._output import finish_batch, print_json, print_list

_DONE = {"installed": "Installed", "unchanged": "Up to date:", "refused": "Refused", "removed": "Removed"}
_DRY = {**_DONE, "installed": "Would install", "refused": "Would refuse", "removed": "Would remove"}


def print_changes(batch: "racekit.InstallBatch") -> None:
    for change in batch.changes:
        click.echo(f"{(_DRY if batch.dry_run else _DONE)[change.action]} {change.folder}")
        print_list(change.notes)
        print_findings(change.findings)


def finish_install(batch: "racekit.InstallBatch", as_json: bool) -> None:
    if as_json:
        print_json(batch)
    else:
        print_changes(batch)
        if not batch.dry_run and any(change.action == "installed" for change in batch.changes):
            click.echo("\nNext: tick the module in the game's launcher. Then start a Custom Battle or a campaign.")
    finish_batch(batch.failures, batch.ok)
