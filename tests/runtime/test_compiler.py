"""How a build gets its DLL, and what it says when it can't. The compiler is a stand-in, so no Mono is needed."""

import json
import shutil
import sys
import tempfile
import zipfile

import pytest

import racekit
from racekit.runtime.repeatable import repeatable
from racekit_common.files import write_file
from tests.support.dotnet import ASSEMBLIES, CLIENT, add_empty_assemblies, put_compiler
from tests.support.game import make_game
from tests.support.races import snapshot, write_race

PLAYER, ALWAYS = "[campaign]\nplayer = true", "[output]\nruntime = true"
DLL = f"{CLIENT}/orc_racekit.dll"


@pytest.fixture
def game(tmp_path):
    return add_empty_assemblies(make_game(tmp_path / "Mount & Blade II, %OS%; Bannerlord"))


@pytest.fixture
def compiler(tmp_path, monkeypatch):
    (tmp_path / "temp & é").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temp & é"))
    return put_compiler(tmp_path / "Win & dows", monkeypatch)


@pytest.fixture
def optional(monkeypatch):
    """Every race would like the runtime, as one with heroes does, and none insists."""
    monkeypatch.setattr(racekit.Recipe, "needs_runtime", True)


def compiled(module, dll=DLL):
    return json.loads((module / dll).read_bytes().partition(b"CODE")[2])


def test_the_command_line_in_paths_with_spaces_and_an_ampersand(tmp_path, game, compiler):
    standard = "netstandard.dll" if sys.platform == "win32" else "Facades/netstandard.dll"
    write_file(compiler.parent / ("" if sys.platform == "win32" else "../lib/mono/4.5") / standard, b"")
    (game / CLIENT / "TaleWorlds.Engine.dll").write_bytes(b"")
    built = racekit.build_race(write_race(tmp_path / "R & D", "orc", PLAYER), game=game)
    words, sources = compiled(built.module)
    mark, name = ("/", "csc.exe") if sys.platform == "win32" else ("-", "mcs")
    assert (built.ok, built.runtime.compiler, compiler.name) == (True, compiler, name)
    options = ["nologo", "target:library", "optimize+", "platform:x64", "langversion:5", "utf8output"]
    options += ["out:orc_racekit.dll", f"reference:{standard}"]
    options += [f"reference:TaleWorlds.{name}.dll" for name in (*ASSEMBLIES, "Engine")]
    assert sorted(words) == sorted([*(mark + option for option in options), *sources])
    assert 'PlayerRace = "orc"' in sources["Settings.cs"]
    assert "class Entry" in sources["Entry.cs"]
    assert '<DLLName value="orc_racekit.dll"/>' in (built.module / "SubModule.xml").read_text()
    assert "unverified code" in built.all_notes[-1]


def test_builds_repeat_although_the_compiler_does_not(tmp_path, game, compiler):
    race = write_race(tmp_path, "orc", PLAYER)
    assert racekit.install_races(race, game=game).changes[0].action == "installed"
    archive = racekit.build_race(race, game=game, archive=True).archive
    before = snapshot(race / "build")
    assert len([name for name in zipfile.ZipFile(archive).namelist() if name.endswith(".dll")]) == 2  # and Game Pass
    shutil.rmtree(race / "build")
    shutil.rmtree(race / ".racekit")
    assert racekit.build_race(race, game=game, archive=True).rebuilt
    assert snapshot(race / "build") == before
    assert racekit.install_races(race, game=game).changes[0].action == "unchanged"
    assert racekit.uninstall_races("orc", game=game).ok
    assert not (game / "Modules/orc").exists()


def test_a_file_that_is_no_dll_is_refused():
    with pytest.raises(racekit.RacekitError, match="no DLL"):
        repeatable(bytes(500))


def test_a_game_update_compiles_it_again(tmp_path, game, compiler):
    race = write_race(tmp_path, "orc", ALWAYS)
    assert [racekit.build_race(race, game=game).rebuilt for _ in range(2)] == [True, False]
    (game / CLIENT / "TaleWorlds.Core.dll").write_bytes(b"new")
    assert racekit.build_race(race, game=game).rebuilt


def test_game_pass_keeps_its_assemblies_elsewhere(tmp_path, compiler):
    folder = "bin/Gaming.Desktop.x64_Shipping_Client"
    game = add_empty_assemblies(make_game(tmp_path / "Content"), folder)
    (game / CLIENT).mkdir()
    assert compiled(
        racekit.build_race(write_race(tmp_path, "orc", ALWAYS), game=game).module, f"{folder}/orc_racekit.dll"
    )


def test_a_race_that_needs_none_gets_none(tmp_path, game, compiler):
    built = racekit.build_race(write_race(tmp_path, "orc"), game=game)
    assert (built.runtime, (built.module / "bin").exists()) == (None, False)


def spoil(how, game, compiler):
    """Returns the cause that a message must name."""
    if how == "no compiler":
        compiler.unlink()
        return "No C# compiler"
    if how == "no assembly":
        (game / CLIENT / "TaleWorlds.Core.dll").unlink()
        return "lacks TaleWorlds.Core.dll"
    (compiler.parent / "says.txt").write_text("Races.cs(3,1): error CS0117: no GetRaceNames")
    return "error CS0117: no GetRaceNames"


FAULTS = pytest.mark.parametrize("how", ["no compiler", "no assembly", "compile error"])


@FAULTS
@pytest.mark.parametrize("text", [PLAYER, ALWAYS])
def test_a_recipe_that_insists_is_not_built_without_it(run, tmp_path, game, compiler, how, text):
    cause, race = spoil(how, game, compiler), write_race(tmp_path, "orc", text)
    result = run("build", race, "--game", game)
    assert (result.exit_code, cause in result.output, "saved games forget" in result.output) == (2, True, True)
    assert not (race / "build/orc").exists()


@FAULTS
def test_otherwise_the_build_says_what_it_lacks(tmp_path, game, compiler, optional, how):
    cause, race = spoil(how, game, compiler), write_race(tmp_path, "orc")
    built = racekit.build_race(race, game=game)
    assert (built.ok, built.runtime.dll, cause in built.all_notes[-1]) == (True, None, True)
    assert "DLLName" not in (built.module / "SubModule.xml").read_text()
    assert not racekit.build_race(race, game=game).rebuilt
    with pytest.raises(racekit.RacekitError, match="no zip was written"):
        racekit.build_race(race, game=game, archive=True)


def test_with_no_game_it_says_so(tmp_path, compiler):
    with pytest.raises(racekit.RacekitError, match="against the game, which was not found"):
        racekit.build_race(write_race(tmp_path, "orc", PLAYER))


def test_a_compiler_that_comes_later_is_used(tmp_path, game, compiler, optional):
    race, aside = write_race(tmp_path, "orc"), compiler.rename(tmp_path / "aside")
    assert racekit.build_race(race, game=game).runtime.dll is None
    aside.rename(compiler)
    assert racekit.build_race(race, game=game).runtime.dll


def test_a_compiler_that_goes_takes_no_dll_with_it(tmp_path, game, compiler, optional):
    race = write_race(tmp_path, "orc")
    assert racekit.install_races(race, game=game).ok
    compiler.unlink()
    write_race(tmp_path, "orc", "scale = 1.5")
    with pytest.raises(racekit.RacekitError, match="The last build has it"):
        racekit.build_race(race, game=game)
    assert (race / "build/orc" / DLL).exists()

    shutil.rmtree(race / "build")
    (failure,) = racekit.install_races(race, game=game).failures
    assert "would take it away" in failure.cause
    assert (game / "Modules/orc" / DLL).exists()

    write_race(tmp_path, "orc", "[output]\nruntime = false")
    assert racekit.install_races(race, game=game).ok
    assert not (game / "Modules/orc/bin").exists()


def test_recipes_that_contradict_themselves_are_refused(tmp_path, game, compiler):
    with pytest.raises(racekit.RacekitError, match="only the runtime"):
        racekit.load_recipe(write_race(tmp_path, "elf", f"{PLAYER}\n[output]\nruntime = false"))
    races = [write_race(tmp_path / "both", id, f'{PLAYER}\n[output]\nmodule = "Both"') for id in ("orc", "elf")]
    with pytest.raises(racekit.RacekitError, match="each has player = true"):
        racekit.build_race(races[0], game=game)
