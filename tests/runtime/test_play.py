"""`racekit play`, with a Python script in the place of the game's program."""

import getpass
import json
import sys
from pathlib import Path

import pytest

import racekit
from racekit.api import play
from racekit.api._play_report import without_private
from tests.support.dotnet import CLIENT, add_empty_assemblies, put_compiler
from tests.support.game import make_game, make_module
from tests.support.races import write_race

LOGS = "compatdata/261550/pfx/drive_c/ProgramData/Mount and Blade II Bannerlord/logs"


@pytest.fixture
def game(tmp_path, monkeypatch):
    monkeypatch.setattr(play, "_RESTART_WAIT", 0)
    monkeypatch.setattr(play, "_LOOK_EVERY", 0)
    monkeypatch.setattr(play, "running_programs", list)
    folder = add_empty_assemblies(make_game(tmp_path / "steamapps/common/Mount & Blade II Bannerlord"))
    for name in ("CustomBattle", "Sandbox", "Other"):
        make_module(folder / "Modules" / name)
    (tmp_path / "steamapps" / LOGS).mkdir(parents=True)
    (tmp_path / "steamapps" / LOGS / "rgl_log_1.txt").write_text("[10:00:00.000] Could not find animation: old\n")
    return folder


def put_program(game, lines, code=0):
    log = game.parents[1] / LOGS / "rgl_log_2.txt"
    text = "".join(f"[20:14:48.304] {line}\n" for line in lines)
    script = "import json, pathlib, sys\npathlib.Path('started.json').write_text(json.dumps(sys.argv[1:]))\n"
    script += f"pathlib.Path({str(log)!a}).write_text({text!a}, 'utf-8')\n" if lines else ""
    (game / CLIENT / "Bannerlord.exe").write_text(f"{script}print('noise')\nsys.exit({code})\n")


@pytest.fixture
def start(run, tmp_path, game):
    race = write_race(tmp_path, "orc")
    return lambda *more: run("play", race, "--game", game, "--runner", sys.executable, *more)


def arguments(game):
    return json.loads((game / CLIENT / "started.json").read_text())


def test_a_game_that_ends_well(start, game, tmp_path):
    put_program(game, ["Loading packages $BASE/Modules/orc/AssetPackages...", "[racekit orc] started", "Bye"])
    result = start()
    assert (result.exit_code, "The game was closed." in result.output, "0 findings" in result.output) == (0, True, True)
    assert arguments(game) == ["/singleplayer", "_MODULES_*Native*SandBoxCore*CustomBattle*orc*_MODULES_"]
    assert "[racekit orc] started" in (tmp_path / "orc/.racekit/play-report.txt").read_text()
    assert json.loads(start("--json").stdout)["log"]["packages"] == ["orc"]


def test_the_campaign_and_other_modules_load_when_needed(start, game, tmp_path, monkeypatch):
    put_program(game, ["Bye"])
    assert start("--campaign", "--also", "other").exit_code == 0
    assert arguments(game)[1].endswith("*CustomBattle*Sandbox*Other*orc*_MODULES_")
    assert 'Did you mean "Other"' in start("--also", "Othr").output
    put_compiler(tmp_path / "tools", monkeypatch)
    recipe = racekit.Recipe("elf", output=racekit.OutputRecipe(runtime=True, depends=("Other",)))
    result = racekit.play_races(recipe, parent=tmp_path, game=game, runner=sys.executable)
    assert (result.ok, result.modules[3:]) == (True, ("Sandbox", "Other", "elf"))


def test_a_crash_leaves_a_report_with_nothing_private(start, game, tmp_path, monkeypatch):
    monkeypatch.setattr(getpass, "getuser", lambda: "Jörg")
    lines = [r"Unable to find material orc in C:\Users\Ann Lee\x", "Could not find animation: by JÖRG"]
    put_program(game, [*lines, f"Loading packages {game}/Modules/orc/AssetPackages..."], code=3)
    result = start()
    assert (result.exit_code, "crashed, with the exit code 3" in result.output) == (1, True)
    report = (tmp_path / "orc/.racekit/play-report.txt").read_text("utf-8")
    assert "error, orc, 1 times: package-corrupt" in report
    assert "Outcome: crashed" in report
    assert [word for word in ("Ann", "Lee", "JÖRG", "steamapps", tmp_path.name) if word in report] == []


@pytest.mark.parametrize(
    ("line", "sent"),
    [
        (
            r"opening D:\Ann's games\Bannerlord\Modules\orc/ModuleData/a.xml",
            r"opening <path>/Modules\orc/ModuleData/a.xml",
        ),
        (r"at C:\Users\Ann Lee", "at <path>"),
        (r"at \\nas\ann\Modules\orc\a.dll from C:\Users\Ann", "at <path>/a.dll"),
        ("file '/home/ann lee/x/a.xml' is bad", "file '<path>/a.xml"),
        (r"..\..\Users\Ann\save.sav", "<path>"),
        ("file:///C:/Users/Ann/b.dll", "file://<path>/b.dll"),
        (
            "Potential read/write miss match in $BASE/Modules/orc/a",
            "Potential read/write miss match in $BASE/Modules/orc/a",
        ),
    ],
)
def test_paths_are_cut(line, sent):
    assert without_private(line) == sent


def test_a_game_that_never_starts_is_not_blamed_for_an_old_log(start, run, game, tmp_path):
    assert "has no Bannerlord.exe" in start().output
    assert not (game / "Modules/orc").exists()
    put_program(game, [], code=53)
    result = start()
    assert (result.exit_code, "never started. It ended with the code 53" in result.output) == (1, True)
    assert "animation" not in result.output
    result = racekit.play_races(tmp_path / "orc", game=game)  # A script is no program.
    assert (result.outcome, result.exit_code, "could not be run" in result.cause) == ("never started", None, True)
    assert "no program" in run("play", tmp_path / "orc", "--game", game, "--runner", "no-such-runner").output


def test_it_waits_for_a_game_that_the_store_starts_again(start, game, monkeypatch):
    put_program(game, [])
    answers = [[], ["the game"], ["the game"]]

    def running():
        Path(game.parents[1], LOGS, "rgl_log_3.txt").write_text("[10:00:00.000] a\n" * (4 - len(answers)))
        return answers.pop()

    monkeypatch.setattr(play, "running_programs", running)
    assert "3 lines" in start().output


def test_a_race_that_is_not_installed_is_not_played(start, game, tmp_path):
    put_program(game, ["Bye"])
    write_race(tmp_path, "orc", "scael = 2")
    assert start().exit_code == 2
    assert not (game / CLIENT / "started.json").exists()
