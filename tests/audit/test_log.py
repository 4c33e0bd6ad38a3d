"""`racekit audit --log`. The logs are made up, round lines that modders have quoted."""

import json
import os

import pytest

import racekit
from audit.catalogue import RULES
from audit.log import scan
from audit.log.sieve import Sieve
from audit.log.signs import SIGNS
from race_xml import programs
from race_xml.stores import Computer
from tests.support.game import make_game, make_module

USUAL = [
    "Loading packages $BASE/Modules/Native/AssetPackages...",
    r"opening ..\..\Modules\Native/ModuleData/skins.xml",
    "Unable to find item to add dependency(depender walk_forward_unarmed)",
    "Couldn't find .dll: a.dll",
    "Could not find the event index for: x",
    "Unable to find particle system with name x",
    "as_human_female_poses could not be found, using default action set!",
    "The list does not contain a thing",
    "Body mesh name fetched: body_male_a",
    "Initializing items",
    "[racekit Orcs] started",
]


def text_of(lines):
    return "".join(f"[20:14:{number % 60:02}.304] {line}\n" for number, line in enumerate(lines))


@pytest.fixture
def game(tmp_path):
    folder = make_game(tmp_path / "game")
    sets = '<action_sets><action_set id="as_{0}_warrior" base_set="as_human_warrior" a="{0}_swing"/></action_sets>'
    make_module(folder / "Modules/orcs_v2", {"ModuleData/action_sets.xml": sets.format("orc")}, id="Orcs")
    make_module(folder / "Modules/Elves", {"ModuleData/action_sets.xml": sets.format("elf") + "<broken"})
    return folder


@pytest.fixture
def read(tmp_path, game):
    def read(*lines):
        (tmp_path / "log.txt").write_text(text_of(lines), "utf-8")
        return racekit.audit_log(tmp_path / "log.txt", game=game)

    return read


def rows(report):
    return [(one.severity, one.module, one.line, one.count) for one in report.findings]


def test_the_usual_lines_are_left_out(read):
    report = read(*USUAL)
    assert (report.findings, report.lines, report.packages) == ((), len(USUAL), ("Native",))
    assert report.runtime == ("[racekit Orcs] started",)


def test_lines_are_tied_to_modules_and_rules(read):
    unbound = "as_elf_warrior does not contain act_x"
    report = read(
        "a", unbound, "Could not find animation: ORC_swing", unbound, "as_human_warrior does not contain act_x"
    )
    assert rows(report) == [("error", "Elves", 2, 2), ("warning", "Orcs", 3, 1), ("warning", None, 5, 1)]
    assert "melee-unbound" in report.findings[0].rules
    assert (report.findings[1].rules, "racekit audit Orcs" in report.findings[1].fix) == (("clip-missing",), True)


def test_a_usual_line_matters_once_it_names_a_mod(read):
    assert rows(read(*USUAL, "Unable to find item to add dependency(depender orc_swing)")) == [
        ("warning", "Orcs", 12, 1)
    ]


@pytest.mark.parametrize("singly", [0, 1000])
def test_an_assertion_goes_to_the_module_that_was_loading(read, monkeypatch, singly):
    monkeypatch.setattr(scan, "_MOST_TAKEN_SINGLY", singly)
    loading = "Loading packages $BASE/Modules/{}/Assets..."
    failed = "Assertion Failed!\nC:\\src\\rglBuffer.cpp:12\nExpression: size > 0"
    report = read(loading.format("orcs_v2"), failed, loading.format("Elves"), "Bye")
    (finding,) = report.findings
    assert (finding.module, finding.rules, finding.texts, report.lines) == ("Orcs", ("package-corrupt",), (failed,), 6)


@pytest.mark.parametrize(
    ("last", "module", "rule"),
    [
        (r"opening ..\..\Modules\Elves/ModuleData/a.xml", "Elves", "xml-malformed"),
        (USUAL[9], None, "clip-name-overflow"),
    ],
)
def test_a_log_that_stops_in_a_stage(read, last, module, rule):
    (finding,) = read(*USUAL, last).findings
    assert (finding.severity, finding.module, finding.rules[-1], finding.line) == ("error", module, rule, 12)


@pytest.mark.parametrize("sign", SIGNS, ids=lambda sign: sign.text)
def test_every_sign_is_found(read, sign):
    (finding,) = read("a", f"{sign.text}Orcs{sign.needs} Modules/orcs_v2/a").findings
    assert (finding.module, finding.meaning) == ("Orcs", sign.meaning)
    assert set(finding.rules) <= set(RULES)


def test_every_rule_with_a_line_has_a_sign():
    assert {text for rule in RULES.values() for text in rule.log} <= {sign.text for sign in SIGNS}


def test_the_sieve_keeps_a_text_wherever_it_stands_and_drops_the_rest():
    texts = [sign.text for sign in SIGNS]
    sieve = Sieve(texts)
    for text in texts:
        assert all(text in sieve.may_stand_in("é" + "x" * shift + text) for shift in range(4))
    assert sieve.may_stand_in("[20:14:48.304] Render Requested") == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("block", "singly"), [(100, 0), (100, 1000), (100_000, 0)])
def test_however_it_was_saved_and_cut_into_blocks(read, tmp_path, game, monkeypatch, encoding, block, singly):
    lines = [*USUAL, "é", "Could not find animation: orc_swing"] * 9 + ["Initializing items"]
    expected = read(*lines)
    assert rows(expected) == [("error", None, 118, 1), ("warning", "Orcs", 13, 9)]
    monkeypatch.setattr(scan, "_BLOCK", block)
    monkeypatch.setattr(scan, "_MOST_TAKEN_SINGLY", singly)
    (tmp_path / "log.txt").write_text(text_of(lines), encoding, newline="\r\n")
    assert racekit.audit_log(tmp_path / "log.txt", game=game) == expected


def test_too_many_different_lines_are_counted(read, monkeypatch):
    monkeypatch.setattr(scan, "_MOST_DISTINCT", 10)
    monkeypatch.setattr(scan, "_BLOCK", 1000)
    (finding,) = read(*(f"Unable to find material m{number}" for number in range(100))).findings
    assert (finding.count, "90 more like it" in finding.meaning) == (10, True)


def test_the_command_takes_the_newest_log(run, tmp_path, game, monkeypatch):
    assert "No log of the game was found" in run("audit", "--log").output
    monkeypatch.setattr(programs, "this_computer", lambda: Computer(tmp_path, tmp_path))
    folder = tmp_path / "Mount and Blade II Bannerlord/logs"
    folder.mkdir(parents=True)
    logs = {
        "rgl_log_9.txt": "a",
        "rgl_log_10.txt": "as_orc_warrior does not contain \x1b[2Jx",
        "rgl_log_errors_10.txt": "a",
    }
    for time, (name, line) in enumerate(logs.items()):
        (folder / name).write_text(text_of([line]))
        os.utime(folder / name, (1e9 + time, 1e9 + time))
    result = run("audit", "--log", "--game", game)
    assert (result.exit_code, result.output.split()[:3]) == (1, ["rgl_log_10.txt:1", "error", "Orcs"])
    assert "only lines that modders have quoted" in result.output
    assert run("audit", "--log", folder / "rgl_log_9.txt").exit_code == 0
    assert json.loads(run("audit", folder, "--log", "--json").stdout)["findings"][0]["module"] is None


def test_bad_input_gets_a_message(run, tmp_path):
    (tmp_path / "dump.dmp").write_bytes(bytes(range(256)) * 10)
    for words in ([tmp_path / "dump.dmp"], [tmp_path / "none.txt"], [tmp_path], ["a", "b"], ["--fix"]):
        assert run("audit", "--log", *words).exit_code == 2
    (tmp_path / "empty.txt").write_bytes(b"")
    assert racekit.audit_log(tmp_path / "empty.txt").lines == 0
