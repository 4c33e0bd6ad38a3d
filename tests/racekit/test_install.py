import errno
import itertools
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from unittest.mock import MagicMock

import pytest

import racekit
from racekit.module import swap
from racekit.module.folder import place_module, remove_module
from racekit.module.record import ModuleRecord, read_record
from tests.support.game import make_game, make_module
from tests.support.races import snapshot, write_race
from tests.support.system import link


@pytest.fixture
def game(tmp_path):
    return make_game(tmp_path / "Mount & Blade II Bannerlord")


@pytest.fixture
def orc(tmp_path):
    return write_race(tmp_path, "orc")


def actions(batch):
    return [change.action for change in batch.changes]


def test_install_then_uninstall_leaves_the_game_as_it_was(run, game, orc):
    before = snapshot(game)
    assert "Would install" in run("install", orc, "--game", game, "--dry-run").output
    assert snapshot(game) == before
    assert "Installed" in run("install", orc, "--game", game).output
    assert snapshot(game / "Modules/orc") | {"racekit.json": 0} == snapshot(orc / "build/orc") | {"racekit.json": 0}
    assert "Up to date" in run("install", orc, "--game", game).output
    assert "Installed by racekit: orc" in run("doctor", "--game", game).output
    assert run("uninstall", "orc", "--game", game).exit_code == 0
    assert snapshot(game) == before


def test_a_module_built_with_no_game_is_rebuilt_against_it(game, orc):
    assert racekit.build_race(orc).xml == "xslt"
    racekit.install_races([orc], game=game)
    assert not list((game / "Modules" / "orc").rglob("*.xslt"))


@pytest.mark.parametrize("name", ["orc", "Orc"])
def test_a_strangers_folder_is_touched_only_with_force(run, game, orc, name):
    make_module(game / "Modules" / name)
    before = snapshot(game)
    for words in (["install", orc], ["uninstall", "orc"]):
        result = run(*words, "--game", game)
        assert result.exit_code == 2 and "racekit did not write it" in result.stderr
    assert snapshot(game) == before
    assert run("install", orc, "--game", game, "--force").exit_code == 0
    assert read_record(game / "Modules" / name).races == ("orc",)


@pytest.mark.parametrize("name", ["Native", "sandbox", "..", "../Modules", "", "absent"])
def test_uninstall_reaches_nothing_but_a_mods_folder(game, name):
    before = snapshot(game)
    assert not racekit.uninstall_races([name], game=game, force=True).ok
    assert snapshot(game) == before


def test_an_audit_error_refuses_that_race_alone(run, game, orc):
    monsters = racekit.build_race(orc, game=game).module / "ModuleData" / "monsters.xml"
    monsters.write_bytes(monsters.read_bytes().replace(b"</Monsters>", b""))
    assert run("build", orc, "--game", game).exit_code == 1
    result = run("install", orc, write_race(orc.parent, "elf"), "--game", game)
    assert result.exit_code == 1 and "Refused" in result.output and "xml-malformed" in result.output
    assert (game / "Modules" / "elf").exists() and not (game / "Modules" / "orc").exists()


def test_nothing_is_written_while_the_game_runs(run, game, orc, monkeypatch):
    monkeypatch.setattr("race_xml.launcher.running_programs", lambda: ["the game"])
    before = snapshot(game)
    assert "Close it" in run("install", orc, "--game", game).stderr
    assert snapshot(game) == before


def test_with_no_game_install_and_doctor_say_how_to_name_it(run, orc):
    assert "--game" in run("install", orc).stderr
    assert "--game" in run("doctor").output


def test_uninstalling_a_link_leaves_what_it_points_to(game, orc):
    module = racekit.build_race(orc, game=game).module
    link(game / "Modules" / "orc", module)
    before = snapshot(module)
    assert actions(racekit.install_races([orc], game=game)) == ["unchanged"]
    assert racekit.uninstall_races(["orc"], game=game).ok
    assert not (game / "Modules" / "orc").exists() and snapshot(module) == before


def test_a_record_of_format_1_opens(tmp_path):
    (tmp_path / "a.xml").write_bytes(b"")
    (tmp_path / "racekit.json").write_text('{"format": 1, "races": ["orc"], "files": {"a.xml": "2d06800538d394c2"}}')
    assert remove_module(tmp_path, force=False).review.kept == () and not tmp_path.exists()


RECORD = ModuleRecord(races=("orc",), game="")


class Killed(BaseException):
    pass


@pytest.mark.parametrize("can_exchange", [True, False] if sys.platform == "linux" else [False])
@pytest.mark.parametrize("kill", [True, False], ids=["killed", "disk full"])
def test_a_fault_at_any_step_leaves_a_whole_module(tmp_path, monkeypatch, kill, can_exchange):
    module = tmp_path / "Modules" / "orc"

    def place(version):
        place_module({"SubModule.xml": [version], "ModuleData/skins.xml": [version]}, RECORD, module, force=False)

    def fresh(version):
        shutil.rmtree(module.parent, ignore_errors=True)
        place(version)
        (module / "mine.txt").write_text("mine")
        return snapshot(module)

    if not can_exchange:
        monkeypatch.setattr(swap, "_exchange", lambda a, b: False)
    new = fresh(b"new")
    outcomes = set()
    for step in itertools.count():
        old, calls = fresh(b"old"), itertools.count()

        def faulty(real, step=step, calls=calls):
            def call(*args, **keywords):
                number = next(calls)
                if kill and number >= step:  # a dead process tidies nothing up
                    raise Killed
                if number == step:
                    raise OSError(errno.ENOSPC, "No space left on device")
                return real(*args, **keywords)

            return call

        with monkeypatch.context() as patch:
            patch.setattr("filelock.FileLock", MagicMock())  # the system frees a dead one's
            for owner, name in (
                (os, "mkdir"),
                (os, "rename"),
                (os, "replace"),
                (os, "unlink"),
                (os, "rmdir"),
                (Path, "open"),
            ):
                patch.setattr(owner, name, faulty(getattr(owner, name)))
            with suppress(Killed, racekit.RacekitError):
                place(b"new")
        if next(calls) <= step:
            break
        if kill and not can_exchange:  # Between Windows' two renames, the next run puts the old one back.
            swap.finish_interrupted(module)
        assert snapshot(module) in (old, new), step
        assert [path.parent for path in module.parent.glob("*/SubModule.xml")] == [module]
        outcomes.add(snapshot(module) == new)
        place(b"new")
        assert snapshot(module) == new and list(module.parent.iterdir()) == [module]
    assert outcomes == {True, False}


def test_a_downloaded_race_of_the_same_id_is_a_strangers(game, orc, tmp_path):
    theirs = racekit.build_race(write_race(tmp_path / "theirs", "orc", "scale = 2"), game=game, archive=True)
    shutil.unpack_archive(theirs.archive, game / "Modules")
    before = snapshot(game)
    assert "did not write" in racekit.install_races([orc], game=game).failures[0].cause
    assert snapshot(game) == before


def test_the_same_id_in_another_folder_is_refused(game, orc):
    shutil.copytree(racekit.build_race(orc, game=game).module, game / "Modules" / "Orcs 1.2")
    assert "Orcs 1.2 has the module id orc" in racekit.install_races([orc], game=game).failures[0].cause
    assert actions(racekit.install_races([orc], game=game, force=True)) == ["installed"]


@pytest.mark.parametrize("record", [b"", b"<<<<<<< HEAD", b'{"races": ["\xff"]}', b'{"files": []}'])
def test_a_damaged_record_is_named_and_nothing_is_touched(game, orc, record):
    racekit.install_races([orc], game=game)
    (game / "Modules/orc/racekit.json").write_bytes(record)
    before = snapshot(game)
    for batch in (racekit.install_races([orc], game=game), racekit.uninstall_races(["orc"], game=game)):
        assert "racekit.json" in batch.failures[0].cause
    assert snapshot(game) == before


def test_an_install_with_nothing_to_do_still_names_the_edits_that_it_keeps(game, orc):
    racekit.install_races([orc], game=game)
    monsters = game / "Modules/orc/ModuleData/monsters.xml"
    monsters.write_bytes(monsters.read_bytes() + b"<!-- mine -->")
    (change,) = racekit.install_races([orc], game=game).changes
    assert change.action == "unchanged" and "monsters.xml" in change.notes[0]
    monsters.write_text("<Monsters/>")
    (change,) = racekit.install_races([orc], game=game).changes
    assert change.action == "refused" and monsters.read_text() == "<Monsters/>"


def test_two_processes_that_write_one_module_take_turns(tmp_path):
    script = (
        "import sys, pathlib; from racekit.module.folder import ModuleRecord, place_module\n"
        "files = {f'{n}.xml': [sys.argv[2].encode()] for n in range(9)}\n"
        "for _ in range(40): assert not place_module(files, ModuleRecord(), pathlib.Path(sys.argv[1]), False).notes"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script, tmp_path / "orc", text]) for text in "ab"]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert [path.read_text() for path in tmp_path.rglob("*.xml")] in (["a"] * 9, ["b"] * 9)


def test_uninstall_given_a_races_folder_names_the_command(game, orc):
    racekit.install_races(orc, game=game)
    (failure,) = racekit.uninstall_races(str(orc), game=game).failures
    assert failure.remedy.endswith("racekit uninstall orc")
    assert (game / "Modules/orc").exists()
