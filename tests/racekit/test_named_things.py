"""What a recipe names must exist, and players get all that the module needs or no zip."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import racekit
from race_xml.modules import read_module
from rig import encode_texture
from rig.formats.files import write_model
from rig.mesh import Material
from tests.support.game import make_game, make_module
from tests.support.garments import helmet, worn
from tests.support.packages import write_package
from tests.support.races import model_bytes, write_race
from tpactool import kinds
from tpactool.bodies import read_textured
from tpactool.formats import MetameshRecord
from tpactool.index import AssetIndex
from tpactool.materials import material_items
from tpactool.meshes import MeshPart, metamesh_item

RED = encode_texture("red", np.full((4, 4, 3), (255, 0, 0), np.uint8))


@pytest.fixture
def game(tmp_path):
    return make_game(tmp_path / "game")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ('files = ["pott.glb"]', 'Did you mean "pot.glb"'),
        ('files = ["pot.glb", "mail/*.fbx"]', "no FBX, glTF or package is there"),
        ('files = ["pot.glb", "torn.glb"]', "torn.glb can't be used"),
        ('files = ["t*.glb"]', "torn.glb can't be used"),
        ('pieces = [{ file = "gone.fbx" }]', "gone.fbx"),
        ('pieces = [{ file = "pot.glb", mesh = "lid" }]', 'no piece "lid"'),
        ('items = ["wool_tunik"]', 'Did you mean "wool_tunic"'),
        ('cultures = ["nobody"]', "nobody"),
        ('troops = ["nobody"]', "nobody"),
    ],
)
def test_armour_that_is_not_there_is_an_error(run, tmp_path, game, keys, words):
    orc = write_race(tmp_path, "orc", f"[armour]\n{keys}")
    write_model(orc / "pot.glb", worn(helmet()))
    (orc / "torn.glb").write_bytes(b"glTF")
    result = run("build", orc, "--game", game, "--zip")
    assert result.exit_code == 2 and words in result.stderr and not (orc / "build").exists()


def armoury(folder, with_texture=True):
    """A mod as the Kit leaves it: a model that only names its material, and packages."""
    steel, texture = material_items("Armoury", {"steel": Material("steel", colour_map=RED)})[:2]
    pot = replace(helmet("pot"), material=Material("Material.018"))  # its author picked the steel in the Kit
    write_package(folder / "Assets/steel_mtl.tpac", [steel, texture] if with_texture else [steel])
    write_package(folder / "Assets/pot_geo.tpac", [metamesh_item("Armoury", "pot", [MeshPart(pot, steel.guid)], 28)])
    write_model(folder / "AssetSources/pot.fbx", worn(pot))
    return steel


def wearing(tmp_path, file):
    return write_race(tmp_path, "orc", f"[armour]\nfiles = ['{file}']")


@pytest.mark.parametrize("file", ["AssetSources/pot.fbx", "Assets/pot_geo.tpac"])
class TestAnotherModsMaterials:
    def test_an_installed_mod_is_depended_on(self, tmp_path, game, file):
        mod = game / "Modules/Armoury"
        make_module(mod)
        steel = armoury(mod)
        build = racekit.build_race(wearing(tmp_path, mod / file), game=game, archive=True)
        index = AssetIndex.of_modules([build.module])
        assert build.archive and "Armoury" in [need.id for need in read_module(build.module).dependencies]
        assert MetameshRecord.of(index.load(index.find(kinds.METAMESH, "orc_pot"))).meshes[0].material == steel.guid

    def test_those_of_any_other_are_held(self, tmp_path, game, file):
        steel = armoury(tmp_path / "download")
        build = racekit.build_race(wearing(tmp_path, tmp_path / "download" / file), game=game, archive=True)
        index = AssetIndex.of_modules([build.module])
        mesh = read_textured(index.load(index.find(kinds.METAMESH, "orc_pot")), index)[0]
        assert build.archive and mesh.material.colour_map and not index.by_guid(steel.guid)
        assert racekit.verify_packages([build.module]).ok

    @pytest.mark.parametrize("lost", ["material", "colour map"])
    def test_a_missing_one_refuses_the_zip(self, tmp_path, game, file, lost):
        armoury(tmp_path / "download", with_texture=False)
        if lost == "material":
            (tmp_path / "download/Assets/steel_mtl.tpac").unlink()
        orc = wearing(tmp_path, tmp_path / "download" / file)
        with pytest.raises(racekit.RacekitError, match=lost):
            racekit.build_race(orc, game=game, archive=True)
        assert not (orc / "build/orc.zip").exists()


def test_a_missing_dependency_refuses_the_zip_until_it_is_there(tmp_path, game):
    orc = write_race(tmp_path, "orc", '[output]\ndepends = ["Armoury"]')
    assert not racekit.build_races([orc], game=game, archive=True).ok and not (orc / "build/orc.zip").exists()
    make_module(game / "Modules/Armoury")
    assert racekit.build_race(orc, game=game, archive=True).archive.exists()


@pytest.mark.parametrize("place", ["textures", "../Textures"])
def test_a_missing_colour_map_refuses_the_zip_until_it_is_put_where_it_was_looked_for(tmp_path, game, place):
    orc = write_race(tmp_path, "orc", '[body]\nmodel = "art/orc.gltf"')
    write_with_outside_texture(orc / "art/orc.gltf", "skin.png")
    with pytest.raises(racekit.RacekitError, match=r"skin\.png"):
        racekit.build_race(orc, game=game, archive=True)
    assert [racekit.install_races([orc], game=game).changes[0].action for _ in "12"] == ["installed", "unchanged"]
    (orc / "art" / place).mkdir(parents=True)
    Image.new("RGB", (4, 4), "red").save(orc / "art" / place / "skin.png")
    assert racekit.install_races([orc], game=game).changes[0].action == "installed"
    archive = racekit.build_race(orc, game=game, archive=True).archive
    shutil.rmtree(orc / "art" / place)
    assert not racekit.build_races([orc], game=game, archive=True).ok and not archive.exists()


def write_with_outside_texture(path, texture):
    glb = model_bytes()
    size = int.from_bytes(glb[12:16], "little")
    document = json.loads(glb[20 : 20 + size])
    document["buffers"][0]["uri"] = "orc.bin"
    document |= {"images": [{"uri": texture}], "textures": [{"source": 0}]}
    for material in document["materials"]:
        material["pbrMetallicRoughness"] = {"baseColorTexture": {"index": 0}}
    path.parent.mkdir()
    path.write_text(json.dumps(document))
    path.with_suffix(".bin").write_bytes(glb[28 + size :])
