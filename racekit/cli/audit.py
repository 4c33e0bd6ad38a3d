"""racekit audit"""

from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

import click

from racekit.cli._findings import print_report
from racekit.cli._logs import print_log
from racekit.cli._options import game_option, json_option
from racekit.cli._output import print_json
from racekit_common import counted

if TYPE_CHECKING:
    from racekit.api.audit import FixReport

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command("audit", short_help="Check any race mod for faults, and say how to fix them.")
@click.argument("words", nargs=-1, metavar="[GROUP]... [MODULE]...")
@click.option("--fix", is_flag=True, help="Make the safe fixes, keeping a backup of each file.")
@click.option("--dry-run", is_flag=True, help="Show what --fix would change, and write nothing.")
@click.option("--log", is_flag=True, help="Explain the game's newest log, or the one that is named in place of MODULE.")
@click.option("--ignore", multiple=True, metavar="RULE", help="Leave a rule out. Repeat it, or use commas.")
@click.option("-v", "--verbose", is_flag=True, help="List every name behind a count, and what needs no action.")
@game_option
@json_option
def command(
    words: tuple[str, ...],
    fix: bool,
    dry_run: bool,
    log: bool,
    ignore: tuple[str, ...],
    verbose: bool,
    game: Path | None,
    as_json: bool,
) -> None:
    """Check modules as the game would load them, with their dependencies and packages.

    GROUP is action-sets, monsters, skins, troops, modules or assets. With none, all are checked.

    MODULE is a folder anywhere, or an installed module's id. With none, it is this folder's module or, outside one,
    all the game's mods. The exit code is 1 if an error is found.
    """
    from audit import GROUPS
    from racekit.api.audit import audit_modules, fix_modules

    if log:
        if words[1:] or fix or dry_run or ignore:
            raise click.UsageError("--log takes one file at most, and does not go with --fix, --dry-run or --ignore.")
        _explain_log(words[0] if words else None, game, as_json)
        return
    groups = list(takewhile(GROUPS.__contains__, words))
    modules, ignored = words[len(groups) :], [name for names in ignore for name in names.split(",") if name.strip()]
    if fix or dry_run:
        fixed = fix_modules(modules, game=game, groups=groups, ignore=ignored, dry_run=dry_run)
        report, extra = fixed.report, {name: value for name, value in vars(fixed).items() if name != "report"}
    else:
        fixed, report, extra = None, audit_modules(modules, game=game, groups=groups, ignore=ignored), {}
    if as_json:
        print_json(vars(report) | extra)
    else:
        if fixed:
            _print_diffs(fixed)
        print_report(report, verbose)
        if fixed:
            _print_changes(fixed)
    if report.errors:
        raise SystemExit(1)


def _explain_log(file: str | None, game: Path | None, as_json: bool) -> None:
    from racekit.api.log import audit_log

    report = audit_log(file, game=game)
    (print_json if as_json else print_log)(report)
    if not report.ok:
        raise SystemExit(1)


def _print_diffs(fixed: "FixReport") -> None:
    for change in fixed.changes:
        lines = (click.style(line, fg=_DIFF_COLOURS.get(line[:1])) for line in change.diff.split("\n"))
        click.echo("\n".join(lines) + "\n")


def _print_changes(fixed: "FixReport") -> None:
    for declined in fixed.declined:
        click.echo(f"--fix leaves {declined.finding.rule} on {declined.finding.subject} alone. {declined.reason}")
    if not fixed.changes:
        click.echo("Nothing was changed." if fixed.declined else "There was nothing for --fix to fix.")
        return
    verb = "--fix would fix" if fixed.dry_run else "Fixed"
    click.echo(f"\n{verb} {counted(len(fixed.mended), 'finding')}, in:")
    for change in fixed.changes:
        click.echo(f"  {change.path}" + (f" (the old one is {change.backup})" if change.backup else ""))
    if fixed.dry_run:
        click.echo("Nothing was written.")
