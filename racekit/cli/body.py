"""`racekit body`: generate and check bodies of the Blobber contract."""

from pathlib import Path

import click

from racekit.cli._options import PATH, force_option, json_option
from racekit.cli._output import print_json, print_notes, print_table


@click.group("body")
def command() -> None:
    """Generate a body from a preset, or check one."""


@command.command()
@click.argument("source", metavar="PRESET")
@click.option("-o", "--output", type=PATH, metavar="DIR", help="Default: ./PRESET, or the folder of the body.toml.")
@force_option
@json_option
def new(source: str, output: Path | None, force: bool, as_json: bool) -> None:
    """Write a body, its parts, its manifest and its settings.

    PRESET is human, elf, dwarf, goblin, orc, lizard, cave_troll, hill_troll, sack, beast, ogre or serpent, or the
    path of a body.toml, whose `sex` and `age` make a woman or a child.
    To go straight to a race, use `racekit new ID --body PRESET`.
    """
    from racekit.api.body import new_body

    body = new_body(source, output, force=force)
    if as_json:
        print_json(body)
        return
    click.echo(f"{body.folder}: {body.height:g} m, {body.triangles:,} triangles, {body.bones} bones")
    click.echo(f"  {', '.join(file.name for file in body.files)}")
    print_notes(body.notes)


@command.command()
@click.argument("source", metavar="MANIFEST")
@json_option
def check(source: str, as_json: bool) -> None:
    """Measure a body against the contract, over every frame of its five clips.

    MANIFEST is a body.json or its folder. Given a preset or a body.toml, this builds the body twice and also compares
    the bytes. To check a finished race, use `racekit audit`.
    """
    from racekit.api.body import check_body

    report = check_body(source)
    if as_json:
        print_json(report)
    else:
        rows = (
            (c.name, c.subject, f"{c.found:.3g} {c.unit or 'faults'}", f"{c.limit:g}", "ok" if c.passed else "BROKEN")
            for c in report.clauses
        )
        print_table(("Clause", "Of", "Found", "Limit", ""), rows)
        broken = [clause for clause in report.clauses if not clause.passed]
        for clause in broken:
            click.echo(f"\n{clause.subject}  error  {clause.name}\n  {clause.message}\n  {clause.fix}")
        click.echo(
            f"\n{len(broken)} of {len(report.clauses)} clauses broken." if broken else "\nIt keeps the contract."
        )
    if not report.passed:
        raise click.exceptions.Exit(1)
