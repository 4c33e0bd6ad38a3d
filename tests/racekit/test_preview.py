from dataclasses import replace

import numpy as np
import pytest

import racekit
from racekit.preview.render import BACKGROUND, Camera, render
from rig.clip import Clip
from rig.formats.files import encode_model, read_model
from rig.mesh import Material
from tests.support.pictures import contact_sheet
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


def test_the_model_has_the_games_size_and_the_clips(preview):
    model = read_model(preview.model)
    assert np.ptp(model.body.positions[:, 2]) == pytest.approx(3, abs=0.05)
    assert tuple(take.name for take in model.takes) == preview.clips != ()


def test_the_renderer_shows_the_nearer_surface_from_each_side():
    (mesh,) = make_rig().meshes
    red = replace(mesh, material=Material("red", (1, 0, 0, 1)), positions=mesh.positions + np.array([0, 0.5, 0]))
    blue = replace(mesh, material=Material("blue", (0, 0, 1, 1)))
    for view, channel in (("front", 0), ("back", 2)):
        pixels = np.asarray(render([red, blue], Camera.framing(mesh.positions, view, 50, 2))).reshape(-1, 3)
        drawn = pixels[(pixels != BACKGROUND).any(axis=1)]
        assert len(drawn) > 500 and (drawn.argmax(axis=1) == channel).all()
    assert contact_sheet([make_rig()] * 2, ["a", "b"], size=50, bones=True).height > 100
