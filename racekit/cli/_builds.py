"""The lines that end a build: what it made, the figures that matter, what it assumed, and what to do next."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

import click

import racekit
from racekit.cli._findings import print_findings, summary
from racekit.cli._output import print_list, print_notes
from racekit.cli.refit import print_pieces


def print_build(result: "racekit.BuildResult", brief: bool = False, told: Collection[str] = ()) -> None:
    """`brief` leaves out the figures, for a batch. Notes that were `told` are not repeated."""
    notes = [note for note in result.all_notes if note not in told]
    click.secho(f"{'Built' if result.rebuilt else 'Up to date:'} {result.module}", bold=True)
    xml = f"plain, from the game {result.game}" if result.xml == "plain" else "stylesheets that clone Native's human"
    rows = [row for race in result.races for row in _race_rows(race)]
    rows += [("Runtime", result.runtime.dll or "not compiled")] if result.runtime else []
    rows += [*_troop_rows(result), ("XML", xml), ("Audit", summary(result.audit))]
    for label, text in [*([] if brief else rows), *([("Archive", str(result.archive))] if result.archive else [])]:
        click.echo(f"  {label:<9}{text}")
    if brief:
        print_list(notes if result.rebuilt else ())
    else:
        if pieces := [piece for race in result.races for piece in race.armour]:
            click.echo()
            print_pieces(pieces)
        print_notes(notes)
    if result.audit.findings:
        click.echo()
        print_findings(result.audit.findings)
    if result.archive and not brief:
        click.echo(f"\nNext: share {result.archive}. Players unpack it into the game's Modules folder.")
    elif result.ok and not brief:
        look = f"look at {result.races[0].preview}, then " if result.races[0].has_picture else ""
        click.echo(f"\nNext: {look}run: racekit install {_quoted(result.module.parents[1])}")


def _quoted(path: Path) -> str:
    return str(path) if re.fullmatch(r"[\w./\\:-]+", str(path)) else f'"{path}"'


def _race_rows(race: "racekit.RaceReport") -> Iterator[tuple[str, str]]:
    if not race.height:
        yield "Race", f"{race.name} of {race.adopted_from}, whose body was not found"
        return
    yield "Race", f"{race.name}, {race.height:.2f} m tall, at min_scale {race.min_scale:.3g}"
    weapons = f"held weapons are {race.weapon_scale:.2f} times the human's"
    if race.adopted_from:
        yield "Body", f"that of {race.adopted_from}, on {race.assets.skeleton or 'human_skeleton'}; {weapons}"
    elif body := race.body:
        made, folded = sum(bone.source is None for bone in body.bones), sum(len(bone.folded) for bone in body.bones)
        skeleton = race.assets.skeleton or "human_skeleton"
        yield "Body", f"{body.triangles:,} triangles on {skeleton} ({made} bones added, {folded} merged); {weapons}"
    else:
        yield "Body", f"Native's meshes on human_skeleton; {weapons}"
    images = dict.fromkeys((one.name, one.source) for one in race.textures)
    inside = [f"{count} embedded"] if (count := sum(source == "embedded" for _, source in images)) else []
    files = [source or f"{name}: missing" for name, source in images if source != "embedded"]
    yield from (("" if number else "Textures", text) for number, text in enumerate([*inside, *files]))
    if race.physics:
        yield "Physics", f"from {race.physics.donor}"
        yield "", race.physics.coverage.summary()
    if race.channels:
        counts = Counter(
            "shape keys" if source.startswith("shape key") else source.partition(' "')[0]
            for source in race.channels.face.values()
        )
        sources = ", ".join(f"{count} from {source}" for source, count in counts.most_common())
        yield "Face", f"{counts.total()} of 101 channels move" + (f": {sources}" if sources else "")
        yield "Hands", " and ".join(dict.fromkeys(filter(None, race.channels.hands))) or "no channel moves"
    if bound := [clip for clip in race.clips if clip.actions]:
        yield "Clips", ", ".join(f"{clip.name} ({clip.actions} actions)" for clip in bound)


def _troop_rows(result: "racekit.BuildResult") -> Iterator[tuple[str, str]]:
    for change in ("new", "copied", "switched"):
        if ids := [troop.id for troop in result.troops if troop.change == change]:
            yield "Troops", f"{len(ids)} {change}: {', '.join(ids)}"
