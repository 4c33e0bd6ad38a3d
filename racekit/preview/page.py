"""preview.html: one page that needs no network. lxml builds it, so the user's text stays text."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.resources import files

from lxml.html import HtmlElement, tostring
from lxml.html.builder import E

from audit import AuditReport
from morphs import FACE_CHANNELS, GRIP_POSE, POSES, hand_frame
from racekit.delivered import DeliveredRace
from racekit.preview.scene import scene
from racekit.results import RaceReport
from rig import Body, Clip

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'"


def draw_page(race: DeliveredRace, report: RaceReport, audit: AuditReport, human: Body, clips: Sequence[Clip]) -> bytes:
    data = json.dumps(scene(race, human, clips), separators=(",", ":")).replace("<", "\\u003c")
    head = E.head(
        E.meta(charset="utf-8"),
        E.meta({"http-equiv": "Content-Security-Policy", "content": _POLICY}),
        E.meta(name="viewport", content="width=device-width"),
        E.title(report.name),
        E.style(_resource("page.css")),
    )
    side = E.aside(
        E.h1(report.name),
        E.p(f"{report.height:.2f} m tall, beside a human. Drag to turn it, and scroll to zoom."),
        *_controls(race, report, clips),
        *_findings(audit),
        *_section("Notes", [E.ul(*map(E.li, report.notes))] if report.notes else []),
        *_section("Monster, before the skin's scale", _table(report.monster)),
    )
    scripts = E.script(data, type="application/json", id="scene"), E.script(_resource("viewer.js"))
    page = E.html(head, E.body(E.canvas(id="view"), side, *scripts), lang="en")
    return tostring(page, doctype="<!doctype html>", encoding="utf-8")


def _resource(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _section(title: str, content: Sequence[HtmlElement]) -> list[HtmlElement]:
    return [E.h2(title), *content] if content else []


def _controls(race: DeliveredRace, report: RaceReport, clips: Sequence[Clip]) -> Iterator[HtmlElement]:
    focus = _choice("focus", "Look at", [("all", "the body"), ("head", "the head"), ("hand", "the right hand")])
    yield from _section("View", [focus, _switch("spin", "Turn", True)])
    names = [*enumerate(clip.name for clip in clips), (-1, "standing still")]
    yield from _section("Clips", [_choice("clip", "Clip", names), _switch("play", "Play", True)])
    shown = [_switch("grips", "Grips", True), _switch("bones", "Bones")]
    if race.physics:
        shown += [_switch("hit", "Hit capsules"), _switch("ragdoll", "Ragdoll")]
    yield from _section("Show", shown)
    if report.channels:
        faces = [(0, "as modelled"), *((FACE_CHANNELS.index(name), name) for name in report.channels.face)]
        amount = E.label("Amount ", E.input(type="range", id="amount", min="-1", max="1", step="0.05", value="1"))
        grips = [(hand_frame(pose, pose), f"pose {pose}") for pose in (GRIP_POSE, *POSES[:GRIP_POSE], POSES[-1])]
        yield from _section(
            "Face and hands", [_choice("face", "Face", faces), amount, _choice("hands", "Hands", grips)]
        )
    yield from _section(
        "Armour", [_switch(f"armour {name}", name, not place) for place, name in enumerate(race.armour)]
    )


def _switch(id: str, label: str, is_on: bool = False) -> HtmlElement:
    return E.label(E.input({"checked": "checked"} if is_on else {}, type="checkbox", id=id), f" {label}")


def _choice(id: str, label: str, options: Iterable[tuple[object, str]]) -> HtmlElement:
    return E.label(f"{label} ", E.select(*(E.option(text, value=str(value)) for value, text in options), id=id))


def _table(rows: Mapping[str, str]) -> list[HtmlElement]:
    return [E.table(*(E.tr(E.td(name), E.td(value)) for name, value in rows.items()))] if rows else []


def _findings(audit: AuditReport) -> list[HtmlElement]:
    found = [
        E.p(E.b(f"{finding.severity} {finding.rule}", {"class": finding.severity}), f" {finding.message} {finding.fix}")
        for finding in audit.findings
    ]
    unchecked = E.ul(*(E.li(f"{rule.rule}: {rule.reason}") for rule in audit.unchecked))
    folded = [E.details(E.summary(f"Not checked: {len(audit.unchecked)}"), unchecked)] if audit.unchecked else []
    return _section("Audit", [*(found or [E.p("No findings.")]), *folded])
