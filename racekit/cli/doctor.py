from pathlib import Path

import click

import racekit
from racekit.cli._options import game_option, json_option
from racekit.cli._output import print_json, print_table


@click.command("doctor", short_help="Show what racekit finds of the game on this PC.")
@game_option
@json_option
def command(game: Path | None, as_json: bool) -> None:
    """Show what racekit finds on this PC, and what it cannot do without each missing thing."""
    result = racekit.diagnose(game)
    if as_json:
        print_json(result)
        return
    print_table(["What", "Found"], ([check.subject, check.found or f"No. {check.cost}"] for check in result.checks))
    if result.installed:
        click.echo(f"\nInstalled by racekit: {', '.join(result.installed)}")
    if result.running:
        click.echo(f"\nClose {' and '.join(result.running)} before you install.")
