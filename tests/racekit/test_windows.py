"""What goes wrong on Windows. `.ci/windows` runs these there."""

import errno
import json
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import racekit
from racekit_common.errors import RacekitError, describe_os_error
from racekit_common.files import write_file
from racekit_common.replacement import replace_files
from rig.formats.files import write_model
from tests.support.game import make_game
from tests.support.packages import race_items, write_package
from tests.support.races import snapshot, write_race
from tests.support.rigs import make_rig

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="Only Windows does this.")


@pytest.fixture(autouse=True)
def workshop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def typed(*words):
    """Run a new process, since click expands only a real command line."""
    environment = os.environ | {"PYTHONPATH": str(Path(racekit.__file__).parents[1])}
    command = [sys.executable, "-m", "racekit", *words, "--json"]
    return json.loads(subprocess.run(command, input=b"", capture_output=True, env=environment, check=True).stdout)


def test_brackets_are_letters_of_a_name():
    write_model(Path("orc [v2].glb"), make_rig())
    Path("orc v.glb").write_bytes(b"another file")
    assert typed("reframe", "orc [v2].glb")["output"] == "orc [v2]_reframed.fbx"


def test_a_list_of_paths_takes_patterns_and_an_option_keeps_its_own():
    for name in ("set [1]/a.tpac", "set [1]/b.TPAC", "set 1/c.tpac"):
        write_package(Path(name), race_items())
    Path("skeleton.txt").touch()
    assert [Path(one["path"]).stem for one in typed("tpac", "verify", "set [1]/*.tpac")["packages"]] == ["a", "b"]
    assert typed("tpac", "dump", "set 1", "--name", "*skeleton*")["assets"]


def test_a_pattern_that_matches_nothing_is_refused(run):
    result = run("tpac", "verify", "*.tpac")
    assert (result.exit_code, "*.tpac" in result.output) == (2, True)


def test_a_race_is_installed_and_removed_past_260_characters(run, tmp_path):
    deep = tmp_path.joinpath(*["a folder with a long name, as people give them"] * 6)
    try:
        deep.mkdir(parents=True)
    except OSError:
        pytest.skip("Long paths are turned off.")
    game, race = make_game(deep / "game"), write_race(deep, "folk")
    before = snapshot(game)
    for words in (["build", race, "--zip"], ["install", race], ["uninstall", "folk"]):
        result = run(*words, "--game", game)
        assert result.exit_code == 0, result.output
    assert snapshot(game) == before


def test_a_file_with_the_longest_name_is_replaced(tmp_path):
    path = tmp_path / ("n" * 255)
    write_file(path, b"old")
    assert replace_files({path: b"new"})[path].read_bytes() == b"old"


@on_windows
def test_a_path_that_is_too_long_is_said_to_be(monkeypatch):
    monkeypatch.setattr("ctypes.windll.ntdll.RtlAreLongPathsEnabled", lambda: 0, raising=False)
    for name, is_long in (("folder\\" * 40, True), ("C:\\short", False)):
        error = describe_os_error(FileNotFoundError(errno.ENOENT, "Not found", name))
        assert ("long paths" in error.remedy) == is_long


@on_windows
def test_a_file_that_is_held_open_stops_the_command_with_nothing_changed(tmp_path):
    paths = [tmp_path / "a.xml", tmp_path / "b.xml"]
    for path in paths:
        path.write_bytes(b"old")
    before = snapshot(tmp_path)
    with paths[1].open("rb"), pytest.raises(RacekitError, match=r"(?s)b\.xml.*Close any program"):
        replace_files(dict.fromkeys(paths, b"new"))
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("obstacle", ["held open", "read-only"])
def test_uninstall_says_truly_whether_the_module_is_gone(run, tmp_path, obstacle):
    game = make_game(tmp_path / "game")
    run("install", write_race(tmp_path, "folk"), "--game", game)
    module = next(game.glob("Modules/*/racekit.json")).parent
    before = snapshot(module)
    with (module / "SubModule.xml").open("rb") as file:
        if obstacle == "read-only":
            file.close()
            (module / "SubModule.xml").chmod(stat.S_IREAD)
        result = run("uninstall", "folk", "--game", game)
    assert not module.exists() if result.exit_code == 0 else snapshot(module) == before
