import json
from dataclasses import replace

import pytest

import racekit
from rig.formats.files import encode_model
from rig.mesh import Material, Texture
from tests.rig.formats.builders import image
from tests.support.garments import helmet, worn
from tests.support.races import write_race
from tests.support.rigs import make_rig


def write_painted(path, body, uri):
    skin = Material("skin", colour_map=Texture("skin", image()))
    root = json.loads(
        encode_model(replace(body, meshes=tuple(replace(m, material=skin) for m in body.meshes)), ".gltf")
    )
    path.write_text(json.dumps(root | {"images": [{"uri": uri}]}))


def test_outside_textures_ship_only_once_the_recipe_names_their_folder(tmp_path):
    (tmp_path / "private").mkdir()
    pictures = [tmp_path / "private" / name for name in ("passport.png", "visa.png")]
    for picture in pictures:
        picture.write_bytes(image())
    tables = '[body]\nmodel = "body.gltf"\n[armour]\nfiles = ["hat.gltf"]'
    folder = write_race(tmp_path, "orc", tables)
    write_painted(folder / "body.gltf", make_rig("mixamo"), "../private/passport.png")
    write_painted(folder / "hat.gltf", worn(helmet()), "../private/visa.png")
    result = racekit.build_race(folder)
    assert [one.source for one in result.races[0].textures] == [None, None]
    assert [text.partition(":")[0] for text in result.missing_colour_maps] == ["body.gltf", "hat.gltf"]

    write_race(tmp_path, "orc", f'texture_folders = ["../private"]\n{tables}')
    result = racekit.build_race(folder)
    assert [one.source for one in result.races[0].textures] == [str(one.resolve()) for one in pictures]
    assert not result.missing_colour_maps


def test_a_texture_that_is_supplied_later_rebuilds(tmp_path):
    folder = write_race(tmp_path, "orc", '[body]\nmodel = "body.gltf"')
    write_painted(folder / "body.gltf", make_rig("mixamo"), "C:/art/skin.png")
    assert racekit.build_race(folder).missing_colour_maps
    again = racekit.build_race(folder)
    assert again.missing_colour_maps and not again.rebuilt
    (folder / "textures").mkdir()
    (folder / "textures" / "Skin.png").write_bytes(image())
    assert not racekit.build_race(folder).missing_colour_maps


def test_a_named_folder_must_exist(tmp_path):
    with pytest.raises(racekit.RacekitError, match="texture_folders"):
        racekit.load_recipe(write_race(tmp_path, "orc", 'texture_folders = ["nowhere"]'))
