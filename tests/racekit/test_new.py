import json
import shutil

import numpy as np
import pytest
from lxml import etree
from PIL import Image

import racekit
from racekit.preview.render import BACKGROUND
from reframe.size import stance
from rig.formats.files import encode_model, read_model
from rig.human import HUMAN
from tests.support.game import make_game
from tests.support.races import model_bytes, read_built, snapshot
from tests.support.real_data import DATA, needs_data
from tests.support.rigs import make_quadruped, make_rig


@pytest.fixture(autouse=True)
def workshop(tmp_path, monkeypatch):
    folder = tmp_path / "Mount & Bläde mods"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def model(tmp_path):
    (tmp_path / "bödy & soul.glb").write_bytes(model_bytes())
    return tmp_path / "bödy & soul.glb"


def test_a_scaled_human_needs_no_game_and_no_package(run, workshop):
    result = run("new", "cave_troll", "--scale", "1.9")
    module = workshop / "cave_troll" / "build" / "cave_troll"
    assert result.exit_code == 0
    assert "3.22 m tall" in result.output and "racekit install cave_troll" in result.output
    assert "Nobody has reported a race made of stylesheets" in result.output
    assert racekit.load_recipe("cave_troll") == racekit.Recipe("cave_troll", "Cave Troll", 1.9)
    assert (module / "ModuleData" / "skins.xslt").exists() and not (module / "AssetPackages").exists()
    assert (module.parent / "preview.png").exists()


def test_a_body_becomes_a_module_whose_files_hold_that_body(run, workshop, model, tmp_path):
    result = run("new", "orc", "--body", model, "--height", "2.1", "--game", make_game(tmp_path / "game"), "--json")
    report = json.loads(result.stdout)
    module = workshop / "orc" / "build" / "orc"
    assert result.exit_code == 0 and report["xml"] == "plain" and report["audit"]["findings"] == []

    man = etree.parse(module / "ModuleData" / "skins.xml").find("race/skin")
    race = read_built(module, "orc")
    assert man.get("skeleton") == "orc_skeleton" and race.body.skeleton.names == HUMAN.names
    assert len(race.body.triangles) == len(make_rig().triangles)
    assert np.ptp(stance(race.body)[:, 2]) * float(man.get("min_scale")) / 1.07 == pytest.approx(2.1, abs=0.002)
    assert report["races"][0]["height"] == pytest.approx(2.1, abs=0.002)

    picture = np.asarray(Image.open(module.parent / "preview.png"))
    assert 0.05 < (np.abs(picture - np.array(BACKGROUND)).max(axis=2) > 12).mean() < 0.5


def test_a_second_build_gives_the_same_bytes(run, workshop, model):
    run("new", "orc", "--body", model)
    first = snapshot(workshop / "orc" / "build")
    shutil.rmtree(workshop / "orc" / "build")
    assert "Built" in run("build", "orc").output
    assert snapshot(workshop / "orc" / "build") == first


def test_a_name_stays_text(run, workshop, tmp_path):
    name = '<b>Grúm & "Sons"</b>'
    assert run("new", "grum", "--name", name, "--game", make_game(tmp_path / "game")).exit_code == 0
    assert racekit.load_recipe("grum").name == name
    assert etree.parse("grum/build/grum/SubModule.xml").find("Name").get("value") == name


def test_an_existing_recipe_survives_a_refusal_and_a_failed_restart(run, workshop):
    run("new", "orc")
    before = snapshot(workshop)
    assert "already exists" in run("new", "orc", "--scale", "2").output
    assert run("new", "orc", "--body", "absent.glb", "--force").exit_code == 2
    assert snapshot(workshop) == before


@pytest.mark.parametrize(
    ("words", "body", "said"),
    [
        (["orc", "--body", "absent.glb"], None, "absent.glb"),
        (["orc", "--body", "ogr"], None, "presets"),
        (["orc"], make_quadruped, "stands on two legs"),
        (["Orc Lord"], None, "Orc Lord"),
        (["../orc"], None, "../orc"),
        (["orc", "--height", "2"], None, "--scale"),
        (["orc", "--scale", "0"], None, "scale"),
        (["orc", "--bone", "l_hnd=Hand"], make_rig, 'Did you mean "l_hand"'),
        (["orc", "--game", "nowhere"], None, "not a Bannerlord install"),
        pytest.param(["orc", "--game", DATA / "game" / "e1.5.9"], None, "early-access", marks=needs_data),
    ],
)
def test_bad_input_gets_one_message_and_leaves_nothing(run, workshop, tmp_path, words, body, said):
    if body:
        (tmp_path / "body.glb").write_bytes(encode_model(body(), ".glb"))
        words = [*words, "--body", tmp_path / "body.glb"]
    result = run("new", *words)
    assert result.exit_code == 2
    assert said in result.stderr and result.stderr.count("Error:") == 1 and len(result.stderr.splitlines()) >= 2
    assert snapshot(workshop) == {}


def test_reframe_writes_the_humans_bones_and_says_what_it_did(run, workshop):
    (workshop / "rig.fbx").write_bytes(model_bytes("unreal5", ".fbx"))
    result = run("reframe", "rig.fbx", "--bone", "neck=")
    once = read_model(workshop / "rig_reframed.fbx").body
    assert once.skeleton.names == HUMAN.names
    assert ["neck", "(added)"] in [line.split()[:2] for line in result.output.splitlines()]
    assert "merged:" in result.output and "bones = {" in result.output

    racekit.reframe_rig("rig_reframed.fbx", "twice.fbx")
    twice = read_model(workshop / "twice.fbx").body
    assert np.allclose(twice.skeleton.rest.axes, once.skeleton.rest.axes, atol=1e-6)
    assert np.allclose(twice.positions, once.positions, atol=1e-6) and np.allclose(twice.weights, once.weights)


def test_reframe_overwrites_neither_its_input_nor_a_strangers_file(run, workshop):
    (workshop / "rig.glb").write_bytes(model_bytes())
    (workshop / "rig_reframed.fbx").write_bytes(b"a week of work")
    before = snapshot(workshop)
    assert run("reframe", "rig.glb").exit_code == run("reframe", "rig.glb", "-o", "rig.glb").exit_code == 2
    assert snapshot(workshop) == before


def test_a_downloaded_folder_stands_for_its_one_model(run, workshop):
    (workshop / "download" / "source").mkdir(parents=True)
    assert "0 models" in run("new", "orc", "--body", "download").stderr
    for name in ("a.glb", "b.GLB"):
        (workshop / "download" / "source" / name).write_bytes(model_bytes())
    assert "b.GLB" in run("new", "orc", "--body", "download").stderr
    (workshop / "download" / "source" / "b.GLB").unlink()
    assert run("new", "orc", "--body", "download", "--height", "2,4m").exit_code == 0
    body = racekit.load_recipe("orc").body
    assert body.model.endswith("a.glb") and body.height == 2.4
