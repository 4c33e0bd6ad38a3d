import shutil
import tomllib
import zipfile

import pytest
from lxml import etree

import racekit
import racekit.build
from racekit.module.freshness import recall, remember
from racekit.module.plans import plan_module
from racekit_common.settings import toml_value
from tests.support.game import make_game
from tests.support.races import model_bytes, snapshot, write_race

SHARED = '[output]\nmodule = "horde"'


def test_a_batch_goes_on_past_recipes_that_fail(run, tmp_path):
    write_race(tmp_path, "elf")
    write_race(tmp_path, "misspelt", "scal = 2")
    write_race(tmp_path, "modelless", '[body]\nmodel = "absent.glb"')
    write_race(tmp_path, "orc")
    result = run("build", tmp_path)
    assert result.exit_code == 2 and result.stdout.count("Built") == 2
    assert 'Did you mean "scale"' in result.stderr and "absent.glb" in result.stderr
    assert sorted(path.parent.name for path in tmp_path.glob("*/build")) == ["elf", "orc"]


def test_only_a_change_causes_a_rebuild(tmp_path):
    game, orc = make_game(tmp_path / "game"), write_race(tmp_path, "orc", body=True)
    skins = game / "Modules" / "Native" / "ModuleData" / "skins.xml"

    def rebuilt():
        return racekit.build_race(orc, game=game).rebuilt

    first = racekit.build_race(orc, game=game)
    second = racekit.build_race(orc, game=game)
    assert not second.rebuilt and second.races == first.races
    for change in (
        lambda: (orc / "body.glb").write_bytes(model_bytes(legs=1.1)),
        lambda: (orc / "race.toml").write_text((orc / "race.toml").read_text() + "height = 2"),
        lambda: skins.write_bytes(skins.read_bytes() + b"\n"),
        lambda: (first.module / "SubModule.xml").unlink(),
    ):
        change()
        assert rebuilt() and not rebuilt()


def test_races_that_share_a_module_are_built_together_and_new_ones_are_appended(tmp_path):
    game = make_game(tmp_path / "game")

    def race_ids(folder):
        module = racekit.build_race(folder, game=game).module
        assert module == tmp_path / "build" / "horde"
        return etree.parse(module / "ModuleData" / "skins.xml").xpath("race/@id")

    write_race(tmp_path, "loner")
    write_race(tmp_path, "troll", SHARED)
    assert race_ids(write_race(tmp_path, "orc", SHARED)) == ["orc", "troll"]
    assert race_ids(write_race(tmp_path, "goblin", SHARED)) == ["orc", "troll", "goblin"]

    write_race(tmp_path, "imp", SHARED + '\nxml = "xslt"')
    with pytest.raises(racekit.RacekitError, match="differ in"):
        race_ids(tmp_path / "orc")


def test_the_archive_holds_the_module_and_repeats_its_bytes(tmp_path):
    built = racekit.build_race(racekit.Recipe("elf"), parent=tmp_path, archive=True)
    first = built.archive.read_bytes()
    with zipfile.ZipFile(built.archive) as archive:
        unpacked = {name.removeprefix("elf/"): archive.read(name) for name in archive.namelist()}
    assert unpacked == {name: data for name, data in snapshot(built.module).items() if data and name != "racekit.json"}
    assert racekit.build_race(racekit.Recipe("elf"), parent=tmp_path, archive=True).archive.read_bytes() == first

    built.archive.write_bytes(b"somebody's")
    with pytest.raises(racekit.RacekitError, match="did not write"):
        racekit.build_race(racekit.Recipe("elf"), parent=tmp_path, archive=True)


@pytest.mark.parametrize(("fault", "words"), [(KeyError("x"), "KeyError"), (MemoryError(), "memory")])
def test_a_batch_goes_on_past_a_fault_of_our_own(tmp_path, monkeypatch, fault, words):
    make_race = racekit.build.make_race

    def faulty(recipe, site):
        if recipe.id == "elf":
            raise fault
        return make_race(recipe, site)

    monkeypatch.setattr("loky.cpu_count", lambda: 1)
    monkeypatch.setattr(racekit.build, "make_race", faulty)
    batch = racekit.build_races([write_race(tmp_path, "elf"), write_race(tmp_path, "orc")])
    assert words in batch.failures[0].cause and [build.module.name for build in batch.builds] == ["orc"]


def test_a_build_is_fresh_from_any_working_folder_but_not_in_a_copy(tmp_path, monkeypatch):
    game, orc = make_game(tmp_path / "game"), write_race(tmp_path, "orc")
    monkeypatch.chdir(orc)
    racekit.build_race(".", game="../game")
    monkeypatch.chdir(tmp_path)
    again = racekit.build_race("orc", game=game)
    assert not again.rebuilt and again.module.is_dir() and again.races[0].preview.is_file()
    assert racekit.build_race(shutil.copytree(orc, tmp_path / "copy"), game=game).rebuilt


@pytest.mark.parametrize("pattern", ["anims/**/*.fbx", "anims"])
def test_a_new_file_that_a_recipes_path_takes_in_is_a_change(tmp_path, pattern):
    orc = write_race(tmp_path / "[wip] & ü", "orc")
    result = racekit.build_race(orc)
    (orc / "anims" / "more").mkdir(parents=True)
    plan = plan_module(write_race(orc.parent, "orc", f'[clips]\nfiles = ["{pattern}"]'), tmp_path)
    remember(plan, "", {}, result)
    assert recall(plan, "")
    (orc / "anims" / "more" / "wave.fbx").touch()
    assert recall(plan, "") is None


def test_a_race_of_a_shared_module_is_audited_by_its_folder(run, tmp_path, monkeypatch):
    monkeypatch.chdir(write_race(tmp_path, "orc", SHARED))
    run("build")
    assert "horde (" in run("audit").output


def test_new_writes_any_bone_key_and_refuses_a_name_that_is_not_text(tmp_path):
    assert tomllib.loads(f"bones = {toml_value({'l hand.x': 'a'})}") == {"bones": {"l hand.x": "a"}}
    with pytest.raises(racekit.RacekitError, match="DCFF"):
        racekit.new_race("orc", name="a\udcff", parent=tmp_path)


@pytest.mark.parametrize(
    ("text", "words"),
    [('id\xa0= "orc"', "U+00A0"), ('id = "orc"\rscale = 2\r', "U+000D")],
)
def test_a_recipe_with_a_fault_that_cannot_be_seen_has_it_named(run, tmp_path, text, words):
    (tmp_path / "race.toml").write_bytes(text.encode())
    assert words in run("build", tmp_path).stderr
