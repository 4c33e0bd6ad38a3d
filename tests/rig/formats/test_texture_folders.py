from pathlib import Path

import pytest

from racekit_common.inputs import stamp, watching_inputs
from rig.formats.folders import allowing_folders
from rig.formats.images import ImageFinder
from tests.rig.formats.builders import image


def put(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(image())
    return path


@pytest.fixture
def find(tmp_path):
    model = put(tmp_path / "model" / "orc.fbx")
    return lambda stored: ImageFinder(model).find(stored)


@pytest.mark.parametrize("folder", ["goblin", "orc_chief.fbm", "textures/goblin", "goblin/textures", "../textures/elf"])
def test_another_models_namesake_is_taken_only_when_its_folder_is_named(tmp_path, find, folder):
    other = put(tmp_path / "model" / folder / "skin.png")
    assert find("skin.png").texture is None and "another model's" in find("skin.png").problem
    with allowing_folders([other.parent]):
        assert find("skin.png").source == str(other.resolve())


@pytest.mark.parametrize("folder", ["orc.fbm", "Orc_Textures/2K", "textures/orc", "../Textures", "paint"])
def test_its_own_folders_are_searched_and_watched(tmp_path, find, folder):
    with watching_inputs() as before:
        assert find(r"C:\paint\skin.png").texture is None
    own = put(tmp_path / "model" / folder / "Skin.PNG")
    assert any(stamp(Path(path)) != old for path, old in before.items())
    assert find(r"C:\paint\skin.png").source == str(own.resolve())


def test_a_picture_from_elsewhere_needs_its_folder_named(tmp_path, find):
    private = put(tmp_path / "private" / "passport.png")
    (tmp_path / "textures").mkdir()
    for stored in ("../private/passport.png", str(private), "../textures/../private/passport.png"):
        assert find(stored).texture is None and "texture_folders" in find(stored).problem
        with allowing_folders([private.parent]):
            assert find(stored).texture


@pytest.mark.parametrize(
    ("link", "target", "stored"),
    [
        ("model/skin.png", "private/passport.png", "skin.png"),
        ("model/textures", "private", "textures/passport.png"),
        ("textures", "private", "../textures/passport.png"),
    ],
)
def test_a_link_does_not_lead_outside(tmp_path, find, link, target, stored):
    put(tmp_path / "private" / "passport.png")
    try:
        (tmp_path / link).symlink_to(tmp_path / target)
    except OSError:
        pytest.skip("This account may not make links.")
    assert find(stored).texture is None and "outside" in find(stored).problem
