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
    assert {figure.label for figure in figures[:2]} == {"Orc", "Grom"} and len(figures) == 4
