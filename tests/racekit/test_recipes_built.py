"""What each part of a recipe does to the delivered files."""

import numpy as np
import pytest
from lxml import etree

import racekit
from racekit.delivered import read_race
from racekit.results import RaceAssets
from reframe.size import stance
from rig.formats.files import read_model
from rig.human import HUMAN
from tests.support.game import make_game
from tests.support.races import model_bytes, write_race
from tpactool import kinds
from tpactool.index import AssetIndex


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    return make_game(tmp_path_factory.mktemp("game"))


def build(folder, game):
    result = racekit.build_race(folder, game=game)
    assert result.audit.errors == result.audit.warnings == ()
    return result, AssetIndex.of_modules([result.module])


def skin(result, name):
    return etree.parse(result.module / "ModuleData" / "skins.xml").find(f"race/skin[@name='{name}']")


def height_in_game(result, index, name):
    worn = skin(result, name)
    assets = RaceAssets(worn.get("skeleton"), (worn.get("body_meta_mesh"),))
    return read_race("", assets, float(worn.get("min_scale")), index).height


def test_a_body_on_the_humans_skeleton_ships_none_and_still_has_its_height(tmp_path, game):
    folder = write_race(tmp_path, "dwarf", 'skeleton = "human"\nheight = 1.4', body=True)
    (folder / "body.glb").write_bytes(model_bytes(legs=0.6))
    result, index = build(folder, game)
    assert skin(result, "man").get("skeleton") == "human_skeleton" and not index.of_kind(kinds.SKELETON)
    assert height_in_game(result, index, "man") == pytest.approx(1.4, abs=0.003)
    body = read_race("", result.races[0].assets, 1.07, index).body
    knee = body.positions[np.abs(body.weights[:, HUMAN.index("l_calf")] - 0.5) < 0.3]
    assert np.abs(knee[:, 2] - HUMAN.position("l_calf")[2]).min() < 0.02
    assert stance(body)[:, 2].min() == pytest.approx(0, abs=0.005)


def test_scale_and_height_cannot_both_size_the_humans_skeleton(tmp_path):
    folder = write_race(tmp_path, "dwarf", 'scale = 2\n[body]\nmodel = "a.glb"\nskeleton = "human"\nheight = 1.4')
    with pytest.raises(racekit.RacekitError, match="both scale and height"):
        racekit.load_recipe(folder)


def test_women_get_their_own_mesh_and_height_on_the_mans_skeleton(tmp_path, game):
    folder = write_race(tmp_path, "orc", 'height = 2.2\n[female]\nmodel = "her.glb"\nheight = 1.9', body=True)
    (folder / "her.glb").write_bytes(model_bytes("vrm", girth=0.8, legs=1.2))
    result, index = build(folder, game)
    assert skin(result, "woman").get("skeleton") == "orc_skeleton"
    assert skin(result, "kid_2_female").get("body_meta_mesh") == "orc_female_body"
    assert [height_in_game(result, index, name) for name in ("man", "woman")] == pytest.approx([2.2, 1.9], abs=0.003)


def test_the_hit_capsules_hold_a_woman_who_is_stouter_than_the_man(tmp_path, game):
    folder = write_race(tmp_path, "orc", '[female]\nmodel = "her.glb"', body=True)
    (folder / "her.glb").write_bytes(model_bytes(girth=1.8))
    assert racekit.build_race(folder, game=game).audit.warnings == ()


def test_the_editor_layout_has_an_fbx_for_the_kit_and_no_published_package(tmp_path, game):
    result, index = build(write_race(tmp_path, "orc", '[output]\npackages = "editor"', body=True), game)
    source = read_model(result.module / "AssetSources" / "orc.fbx").body
    assert not (result.module / "AssetPackages").exists() and list(result.module.glob("RuntimeDataCache/*.rdc"))
    assert source.skeleton.names == HUMAN.names
    assert {mesh.name for mesh in source.meshes} >= {entry.name for entry in index.of_kind(kinds.METAMESH)}
    assert {mesh.material.name for mesh in source.meshes} == {entry.name for entry in index.of_kind(kinds.MATERIAL)}


def test_two_bodies_in_one_module_share_no_asset(tmp_path, game):
    for id in ("orc", "elf"):
        folder = write_race(tmp_path, id, '[output]\nmodule = "both"', body=True)
    result, index = build(folder, game)
    assert len({(entry.kind, entry.name) for entry in index.entries}) == len(index.entries)
    assert [race.preview.name for race in result.races] == ["preview_elf.png", "preview_orc.png"]


def test_the_build_names_the_troops_that_it_adds_and_changes(run, tmp_path, game):
    text = '[[troops]]\nid = "orc_brute"\nlevel = 20\n[[troops]]\nswitch = { ids = ["imperial_recruit"] }'
    output = run("build", write_race(tmp_path, "orc", text), "--game", game).output
    assert "1 new: orc_brute" in output and "1 switched: imperial_recruit" in output and "Custom Battle" in output
    result = run("build", write_race(tmp_path, "elf", '[[troops]]\ncopy = "imperial_recruit"\nlevel = 3'))
    assert result.exit_code == 2 and "exactly one of" in result.stderr
