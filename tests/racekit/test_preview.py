import base64
import json
import os
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from lxml import html
from PIL import Image

import racekit
from racekit.preview.render import BACKGROUND, Camera, render
from rig.clip import Clip
from rig.formats.files import encode_model, read_model
from rig.mesh import Material
from tests.support.pictures import contact_sheet
from tests.support.races import read_built
from tests.support.rigs import make_rig

NAME = '</script><b>Grúm & "Sons"</b>'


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


def test_the_page_holds_the_delivered_race_and_its_name_as_text(preview):
    page = html.parse(preview.page)
    scene = json.loads(page.find(".//script[@id='scene']").text)
    positions = np.frombuffer(base64.b64decode(scene["figures"][0]["drawn"][0]["positions"]), "<f4")
    assert page.find(".//h1").text == NAME and not page.xpath("//h1/*|//*[@src or @href]")
    assert np.allclose(positions, read_built(preview.page.parent / "grum", "grum").body.positions.ravel())
    assert len(scene["clips"]) == 1 and page.xpath("//tr[td='hit_points']/td[2]/text()") == ["321"]


def test_the_model_has_the_games_size_and_the_clips(preview):
    model = read_model(preview.model)
    assert np.ptp(model.body.positions[:, 2]) == pytest.approx(3, abs=0.05)
    assert tuple(take.name for take in model.takes) == preview.clips != ()


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not on the PATH")
def test_a_browser_draws_the_race(preview, tmp_path):
    quiet = ["--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update"]
    drawing = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--window-size=1000,500", "--timeout=2000"]
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    files = [f"--user-data-dir={tmp_path}", f"--screenshot={tmp_path / 'shot.png'}", preview.page.as_uri()]
    subprocess.run(["chromium", "--headless", *quiet, *drawing, *as_root, *files], check=True, capture_output=True)
    red, green, _ = np.asarray(Image.open(tmp_path / "shot.png").convert("RGB")).T
    assert ((red > 100) & (green < 30)).sum() > 2000


def test_the_renderer_shows_the_nearer_surface_from_each_side():
    (mesh,) = make_rig().meshes
    red = replace(mesh, material=Material("red", (1, 0, 0, 1)), positions=mesh.positions + np.array([0, 0.5, 0]))
    blue = replace(mesh, material=Material("blue", (0, 0, 1, 1)))
    for view, channel in (("front", 0), ("back", 2)):
        pixels = np.asarray(render([red, blue], Camera.framing(mesh.positions, view, 50, 2))).reshape(-1, 3)
        drawn = pixels[(pixels != BACKGROUND).any(axis=1)]
        assert len(drawn) > 500 and (drawn.argmax(axis=1) == channel).all()
    assert contact_sheet([make_rig()] * 2, ["a", "b"], size=50, bones=True).height > 100
