import shutil
from dataclasses import replace

import numpy as np
import pytest
from lxml import html
from PIL import Image
from scipy import ndimage

import racekit
from racekit.preview.render import BACKGROUND, Camera, render
from rig.clip import Clip
from rig.formats.files import encode_model, read_model
from rig.mesh import Material
from tests.support import motions
from tests.support.browser import coloured
from tests.support.packages import write_package
from tests.support.pages import NAME, clip_items, read_scene, subject, write_horde
from tests.support.pictures import contact_sheet
from tests.support.races import snapshot
from tests.support.rigs import make_rig


@pytest.fixture(scope="module")
def preview(tmp_path_factory):
    folder = tmp_path_factory.mktemp("preview")
    body = make_rig()
    body = replace(body, meshes=(replace(body.meshes[0], material=Material("red", (1, 0, 0, 1))),))
    still = Clip.from_root_motion("Idle", body.skeleton, np.array([body.skeleton.rotations] * 9), np.zeros((9, 3)))
    (folder / "body.glb").write_bytes(encode_model(body, ".glb", [still]))
    settings = racekit.BodyRecipe(folder / "body.glb", height=3)
    recipe = racekit.Recipe("grum", NAME, body=settings, clips=racekit.ClipsRecipe(), monster={"hit_points": 321})
    (written,) = racekit.preview_race(recipe, parent=folder)
    return written


def test_the_model_has_the_games_size_and_the_clips(preview):
    model = read_model(preview.model)
    assert np.ptp(model.body.positions[:, 2]) == pytest.approx(3, abs=0.05)
    assert tuple(take.name for take in model.takes) == preview.clips != ()


def test_with_no_game_the_page_has_every_skin_and_says_what_it_lacks(preview):
    page, scene = html.parse(preview.page), read_scene(preview.page)
    assert page.find(".//h1").text == NAME and not page.xpath("//h1/*|//*[@src or @href]")
    assert sum(one["group"] == "Bodies" for one in scene["subjects"]) == 10
    assert "hit_points = 321" in scene["monster"] and "--game" in preview.notes[0]


@pytest.fixture(scope="module")
def built_horde(tmp_path_factory):
    folder = tmp_path_factory.mktemp("horde")
    game, grum = write_horde(folder)
    racekit.build_race(grum, game=game)
    return folder


@pytest.fixture
def horde(built_horde, tmp_path):
    """The game and Grum's folder, in a copy that a test may change."""
    shutil.copytree(built_horde, tmp_path, dirs_exist_ok=True)
    return tmp_path / "game", tmp_path / "races/grum"


def test_preview_changes_no_module_and_a_build_refreshes_the_page(run, horde):
    game, grum = horde
    module, page = grum.parent / "build/horde", grum.parent / "build/preview_grum.html"
    recipe = grum / "race.toml"
    recipe.write_text(recipe.read_text("utf-8").replace('"Guard"', '"Warden"'), "utf-8")
    before = snapshot(module)
    assert not page.exists()
    assert "`racekit build` updates both" in run("preview", grum, "--game", game, "--clip", "HO*").output
    assert snapshot(module) == before and subject(read_scene(page), "Guard, battle 1")
    run("build", grum, "--game", game)
    scene = read_scene(page)
    assert subject(scene, "Warden, battle 1") and "hop" in [clip["name"] for clip in scene["clips"]]
    assert "updates both" not in str(scene["leftOut"]) + run("preview", grum, "--game", game).output


def test_what_has_no_room_is_listed_and_can_be_asked_for(run, horde, monkeypatch):
    game, grum = horde
    clips = [item for n in range(5) for item in clip_items("horde", motions.idle(frames=4 + n), f"grum_jig_{n}")]
    write_package(grum.parent / "build/horde/AssetPackages/more.tpac", clips)
    monkeypatch.setattr("racekit.preview.scene.MESH_ROOM", 0)
    monkeypatch.setattr("racekit.preview.clip_list.CLIP_ROOM", 1)
    _, tight = racekit.preview_race(grum, game=game)
    assert tight.clips == ("grum_jig_0",) and "no room for 4 of the 5 clips" in str(tight.notes)
    assert "--troop grum_helm" in subject(read_scene(tight.page), "Helm")["about"] and "--troop" in str(tight.notes)
    elf, asked = racekit.preview_race(grum, game=game, clips="grum_jig_[34]", troops="grum_helm")
    assert set(asked.clips) == {"grum_jig_3", "grum_jig_4"} and subject(read_scene(asked.page), "Helm")["figures"]
    assert "grum_jig_0" not in elf.page.read_text("utf-8")
    refused = run("preview", grum, "--game", game, "--troop", "grum_gaurd")
    assert refused.exit_code == 2 and 'Did you mean "grum_guard"' in refused.stderr


def test_the_picture_shows_the_dressed_troop_standing_and_in_four_poses(built_horde):
    pixels = np.asarray(Image.open(built_horde / "races/build/preview_grum.png"))
    helmets = ndimage.label(ndimage.binary_dilation(coloured(pixels, "blue"), iterations=8))[1]
    assert helmets == 5 and coloured(pixels, "green").any()


def test_the_renderer_shows_the_nearer_surface_from_each_side():
    (mesh,) = make_rig().meshes
    red = replace(mesh, material=Material("red", (1, 0, 0, 1)), positions=mesh.positions + np.array([0, 0.5, 0]))
    blue = replace(mesh, material=Material("blue", (0, 0, 1, 1)))
    for view, channel in (("front", 0), ("back", 2)):
        pixels = np.asarray(render([red, blue], Camera.framing(mesh.positions, view, 50, 2))).reshape(-1, 3)
        drawn = pixels[(pixels != BACKGROUND).any(axis=1)]
        assert len(drawn) > 500 and (drawn.argmax(axis=1) == channel).all()
    assert contact_sheet([make_rig()] * 2, ["a", "b"], size=50, bones=True).height > 100
