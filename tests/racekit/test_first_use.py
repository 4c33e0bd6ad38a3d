"""What a new user types, and what they are told."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import racekit
from race_xml import find_game
from racekit.cli._options import metres
from racekit.cli._output import print_list
from racekit.preview.delivery import Delivery
from racekit.preview.files import people_of
from racekit.preview.picture import _dressed
from racekit_common import matching_files
from rig import Material, Texture
from rig.formats import TextureSource, texture_notes
from rig.formats.files import encode_model
from tests.rig.formats.builders import image
from tests.support.campaign import make_campaign
from tests.support.races import write_race
from tests.support.rigs import make_rig


@pytest.mark.parametrize("typed", ["2.4", "2,4", "2.4m", "2.4 M", "240cm"])
def test_a_height_is_read_as_people_type_it(typed):
    assert metres(typed) == 2.4


@pytest.mark.parametrize("typed", ["tall", "6ft", "1,2,3", "nan", ""])
def test_what_is_no_length_is_refused(typed):
    with pytest.raises(ValueError, match="in metres"):
        metres(typed)


def test_absent_textures_share_a_note():
    def lost(name, problem=None):
        absent = f'The texture "{name}" was not found. Put that image beside the model.'
        return TextureSource(Path("orc.fbx"), "body", "colour", name, None, problem or absent)

    notes = texture_notes([lost("a.png"), lost("b.png"), lost("a.png"), lost("c.png", "It is damaged.")])
    assert notes[0].startswith('The textures "a.png" and "b.png" were not found.') and notes[1:] == ["It is damaged."]
    assert texture_notes([lost("a.png")]) == [lost("a.png").problem]


def test_a_long_note_wraps_under_its_dash_on_a_terminal(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "21")
    print_list(["one two three four five"])
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    print_list(["one two three four five"])
    assert capsys.readouterr().out == "  - one two three four five\n  - one two three\n    four five\n"


def test_a_build_names_each_absent_texture_once(tmp_path):
    body, folder = make_rig(), write_race(tmp_path, "orc", '[body]\nmodel = "body.gltf"')
    painted = Material("skin", colour_map=Texture("a", image()), normal_map=Texture("b", image()))
    root = json.loads(
        encode_model(replace(body, meshes=tuple(replace(m, material=painted) for m in body.meshes)), ".gltf")
    )
    root["images"] = [{"uri": "a.png"}, {"uri": "b.png"}]
    (folder / "body.gltf").write_text(json.dumps(root))
    (note,) = (note for note in racekit.build_race(folder).all_notes if ".png" in note)
    assert "a.png" in note and "b.png" in note


def test_the_picture_of_a_faction_shows_the_recipes_own_people_first(tmp_path):
    game = make_campaign(tmp_path / "game")
    keys = '[output]\nruntime = false\n[campaign]\ncultures = ["sturgia"]\n[[heroes]]\nid = "grom"'
    module = racekit.build_race(write_race(tmp_path, "orc", keys), game=game).module
    figures, _ = _dressed(people_of(Delivery.of(module, find_game(game)), "orc"))
    assert {figure.label for figure in figures[:2]} == {"Orc", "Grom (hero)"} and len(figures) == 4


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("[monster]\nheight = 2.5", r"belongs under \[body\]"),
        ("[monster]\ncount = 2", r"belongs under \[\[heroes\]\]"),
        ("[monster]\nhit_points = 2020-01-01", "race.toml: .*hit_points"),
        ('[[campaign]]\ncultures = ["sturgia"]', "single brackets"),
        ('name = "The "Green" Ones"', "If it has quotes"),
        ('[body]\nmodel = "orc.glb"', r'Did you mean "../orc.glb"'),
        ('[body]\nmodel = "serpent.toml"\nskeleton = "human"', "a tail and no legs"),
    ],
)
def test_a_slip_in_a_recipe_gets_its_own_remedy(tmp_path, text, says):
    (tmp_path / "orc.glb").touch()
    folder = write_race(tmp_path, "orc", text)
    (folder / "serpent.toml").write_text('preset = "serpent"\ndetail = 0.3')
    with pytest.raises(racekit.RacekitError, match=says):
        racekit.build_race(folder)


def test_a_recipe_or_a_model_that_is_nearly_there_is_pointed_to(tmp_path, monkeypatch):
    monkeypatch.chdir(folder := write_race(tmp_path, "orc", body=True))
    with pytest.raises(racekit.RacekitError, match=r'write "\." as the folder'):
        racekit.build_race("orc")
    with pytest.raises(racekit.RacekitError, match=r'Did you mean "body\.glb"'):
        racekit.new_race("elf", body="body.gbl")
    (folder / "race.toml").rename("race.toml.txt")
    with pytest.raises(racekit.RacekitError, match="Notepad"):
        racekit.build_race(".")


def test_a_folder_in_a_recipe_leaves_out_what_racekit_built_there(tmp_path):
    for name in ("a.wav", "art/build/b.wav", "build/orc/c.wav", "build/orc/racekit.json", ".racekit/d.wav"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    for pattern in (tmp_path, tmp_path / "**/*.wav"):
        assert [file.name for file in matching_files(pattern, [".wav"])] == ["a.wav", "b.wav"]
    assert matching_files(tmp_path / "build/orc", [".wav"]) == [tmp_path / "build/orc/c.wav"]
