import numpy as np
import pytest
from lxml import etree
from PIL import Image

import racekit
from racekit.recipe import module_settings
from racekit_common.errors import RacekitError
from rig.formats.files import encode_model
from tests.support.game import make_game
from tests.support.pages import read_scene
from tests.support.rigs import make_rig
from tpactool import AssetIndex, kinds

RECIPE = """id = "elf"
body = { model = "body.glb", layout = "parts" }
troops = [{ copy = "imperial_recruit" }]
looks = { skin_tones = ["#00ff00"] }
output = { version = "1.2.0", depends = ["SandBoxCore"] }
attributes.skins.man.min_scale = 2
"""


def test_the_recipes_looks_reach_the_module_the_picture_and_the_page(tmp_path):
    (tmp_path / "body.glb").write_bytes(encode_model(make_rig(), ".glb"))
    (tmp_path / "race.toml").write_text(RECIPE)
    game = make_game(tmp_path / "game")
    (preview,) = racekit.preview_race(tmp_path, game=game)
    build = racekit.build_race(tmp_path, game=game)
    assert (build.races[0].min_scale, build.audit.errors) == (2, ())
    assert etree.parse(build.module / "SubModule.xml").find("Version").get("value") == "v1.2.0"

    (mesh,) = set(etree.parse(build.module / "ModuleData/items.xml").xpath("Item/@mesh"))
    assert AssetIndex.of_modules([build.module]).find(kinds.METAMESH, mesh)

    assert {tuple(tone) for tone in read_scene(preview.page)["skins"][0]["tones"]} == {(0, 1, 0)}
    pixels = np.asarray(Image.open(build.races[0].preview).convert("RGB"))
    assert np.mean((pixels[..., 0] == 0) & (pixels[..., 1] > 60) & (pixels[..., 2] == 0)) > 0.01


def test_the_races_of_a_module_share_its_version_and_dependencies():
    def recipe(name, version, *depends):
        return racekit.Recipe(name, output=racekit.OutputRecipe(version=version, depends=depends))

    assert module_settings([recipe("a", None, "X"), recipe("b", "1.2.0", "Y")]) == ("v1.2.0", ["X", "Y"])
    with pytest.raises(RacekitError, match="one recipe"):
        module_settings([recipe("a", "v1.0.0"), recipe("b", "v1.2.0")])
