from pathlib import Path

import pytest

from blobber.knob_files import PRESETS, knobs_from, knobs_text, preset_knobs, read_knobs
from racekit_common.errors import RacekitError


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "body.toml").write_bytes(text.encode(encoding))
        return read_knobs(tmp_path / "body.toml")

    return read


@pytest.mark.parametrize("preset", PRESETS)
def test_presets_are_in_range_and_survive_being_written(preset, read):
    knobs = preset_knobs(preset)
    assert knobs_from({"faces": [], **PRESETS[preset]}, preset).height == knobs.height
    assert read(knobs_text(knobs)) == knobs


def test_a_file_changes_only_the_knobs_that_it_names(read):
    troll = preset_knobs("hill_troll")
    knobs = read(
        'preset = "Hill_Troll"\r\nheight = 4\r\n[head]\r\ntusks = 2\r\n[[faces]]\r\nnose = 0.2\r\n', "utf-8-sig"
    )
    assert (knobs.height, knobs.hunch, knobs.head.tusks, knobs.head.jaw) == (4, troll.hunch, 2, troll.head.jaw)
    assert [(face.nose, face.jaw) for face in knobs.faces] == [(0.2, troll.head.jaw)]


@pytest.mark.parametrize("name", ["hill_troll", "cave_troll"])
def test_examples_are_their_presets(name):
    assert read_knobs(Path(__file__).parents[2] / "examples" / name / "body.toml") == preset_knobs(name)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("height = 12", "height is 12, and must be from 0.5 to 5"),
        ("height = nan", "height is NaN, and must be from 0.5 to 5"),
        ('height = "tall"', 'height is "tall"'),
        ("height = true", "height is true"),
        ("fingers = 3.5", "a whole number from 3 to 5"),
        ("hieght = 2", 'Did you mean "height"'),
        ("tusks = 1", "It belongs under [head]"),
        ("[head]\nhunch = 3", "It belongs above the first [table]"),
        ("[head]\ntusks = -1", "head.tusks is -1, and must be from 0 to 2"),
        ("head = 3", "must be a [table]"),
        ("[[faces]]\ntusks = 1", 'no knob "faces[1].tusks"'),
        ("[[faces]]\n" * 9, "There are 9 faces; the limit is 8"),
        ('[coat]\ncolour = "green"', 'a colour such as "#'),
        ('[coat]\ncolor = "#112233"', 'Did you mean "colour"'),
        ("[serpent]\nheads = 6", "serpent.heads is 6, and must be a whole number from 0 to 5"),
        ("[serpent]\nopenings = [12, 61]", "serpent.openings[2] is 61, and must be from 0 to 60"),
        ("[tail]\nprofile = [1]", "a list of 2 to 32 numbers"),
        ('plan = "bird"', 'one of "biped"'),
        ('preset = "trol"', "The presets are human"),
        ("format = 2\nwings = 1", "of format 2, and this racekit reads up to format 1"),
        ('format = "one"', "format is 'one'"),
        ("height 2", "not valid TOML"),
        ("# nothing", "sets no knobs"),
    ],
)
def test_bad_knobs_are_named_with_their_limits(text, words, read):
    with pytest.raises(RacekitError) as error:
        read(text)
    assert words in str(error.value)
    assert "body.toml" in str(error.value)
