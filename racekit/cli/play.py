from pathlib import Path

import click

import racekit
from racekit.cli._installs import finish_install, print_changes
from racekit.cli._logs import print_log
from racekit.cli._options import PATH, force_option, game_option, json_option
from racekit.cli._output import finish_batch, print_json


@click.command("play", short_help="Install races, start the game with them, and explain its log.")
@click.argument("folders", nargs=-1, type=PATH, metavar="[DIR]...")
@click.option("--campaign", is_flag=True, help="Load the campaign too. It always is for a module with the runtime.")
@click.option("--also", multiple=True, metavar="MODULE", help="Load this installed module too.")
@click.option("--runner", metavar="PROGRAM", help="Run the game through this program, such as wine.")
@game_option
@force_option
@json_option
def command(
    folders: tuple[Path, ...],
    campaign: bool,
    also: tuple[str, ...],
    runner: str | None,
    game: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    """Install each DIR's module, and start the game with only the modules that they need.

    When the game ends, its log is explained, and a short report is written that you can send. racekit sends nothing.
    """

    def announce(install: "racekit.InstallBatch", modules: tuple[str, ...]) -> None:
        if not as_json:
            print_changes(install)
            click.echo(f"Starting the game with {', '.join(modules)}. Close it to read its log.\n")

    result = racekit.play_races(
        folders or ["."], game=game, campaign=campaign, also=also, runner=runner, force=force, on_start=announce
    )
    if as_json:
        print_json(result)
    elif result.outcome == "not installed":
        finish_install(result.install, as_json)
    else:
        _print_run(result)
    finish_batch(result.install.failures, result.ok)


def _print_run(result: "racekit.PlayResult") -> None:
    if result.log:
        print_log(result.log)
    if result.outcome == "crashed":
        click.echo(f"\nThe game crashed, with the exit code {result.exit_code}.")
        click.echo("At its next start, say no to safe mode, which turns mods off.")
    else:
        click.echo(f"The game never started. {result.cause}" if result.cause else "\nThe game was closed.")
    click.echo(f"To tell us how it went, read and send {result.report}")
