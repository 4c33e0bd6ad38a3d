import zipfile

import pytest
from lxml import etree

import racekit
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
    assert unpacked == {name: data for name, data in snapshot(built.module).items() if data}
    assert racekit.build_race(racekit.Recipe("elf"), parent=tmp_path, archive=True).archive.read_bytes() == first

    built.archive.write_bytes(b"somebody's")
    with pytest.raises(racekit.RacekitError, match="did not write"):
        racekit.build_race(racekit.Recipe("elf"), parent=tmp_path, archive=True)
