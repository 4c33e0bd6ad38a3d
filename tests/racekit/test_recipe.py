from pathlib import Path

import numpy as np
import pytest

import racekit
from racekit.inputs.recipes import checked

CLEAN = 'id = "orc"\nname = "Grúm"\n[body]\nmodel = "art/orc.glb"\nheight = 2\n'


def load(tmp_path, content):
    (tmp_path / "race.toml").write_bytes(content.encode() if isinstance(content, str) else content)
    return racekit.load_recipe(tmp_path)


def test_only_the_id_is_required_and_paths_are_relative_to_the_file(tmp_path):
    assert load(tmp_path, 'id = "orc"') == racekit.Recipe("orc")
    assert Path(load(tmp_path, CLEAN).body.model) == tmp_path / "art" / "orc.glb"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace('"art/orc.glb"', "'art\\orc.glb'"),
        CLEAN.replace('"art/orc.glb"', '"art\\\\orc.glb"'),
        CLEAN.replace("= 2", '= "2.0"'),
        "format = 1\n" + CLEAN,
    ],
)
def test_a_recipe_as_people_save_it_reads_as_the_clean_one(tmp_path, saved):
    assert load(tmp_path, saved) == load(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("saved", "said"),
    [
        (CLEAN.replace("height", "hieght"), 'unknown key "hieght" in [body].\nDid you mean "height"?'),
        (CLEAN.replace("[body]", "[Body]"), 'Did you mean "body"?'),
        (CLEAN + "scale = 2", "It belongs at the top level, above the first [table]"),
        ('id = "orc"\nheight = 2', "It belongs under [body]"),
        (CLEAN + 'layout = "part"', 'Write "auto" or "parts" or "whole"'),
        (CLEAN.replace("= 2", "= 210"), "in metres, such as 2.1"),
        (CLEAN.replace("= 2", "= nan"), "body.height"),
        (CLEAN.replace("= 2", "= true"), "body.height: Expected a number, got true or false"),
        (CLEAN.replace("= 2", "= 2,1"), "Write decimals with a point"),
        (CLEAN.replace("art/orc", "art\\troll"), "read a backslash"),
        (CLEAN.replace("art/orc", "C:\\Users\\orc"), "Write paths with /"),
        (CLEAN.replace('"orc"', "“orc”"), "plain quotes"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        ("", 'the key "id" is missing'),
        (CLEAN + "\n[body]\n", "already in the file"),
        (f"```toml\n{CLEAN}\n```", "Remove the lines of ```"),
        ('id = "../orc"', "../orc"),
        ('id = "orc"\n[output]\nmodule = "../mods"', "../mods"),
        (CLEAN.replace("art/orc.glb", ""), "an empty path"),
        ('id = "orc"\n[physics]\ndonor = "troll.tpac"', "has the human's physics"),
        ('format = 0\nid = "orc"', "format"),
        ('format = 2\nid = "orc"\nfuture = 1', "Upgrade racekit"),
    ],
)
def test_a_bad_recipe_names_its_cause(tmp_path, saved, said):
    with pytest.raises(racekit.RacekitError) as error:
        load(tmp_path, saved)
    assert said in str(error.value)


def test_a_recipe_made_in_code_meets_the_same_rules(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert checked(racekit.Recipe("orc", body=racekit.BodyRecipe(Path("orc.glb")))).body.model == str(
        tmp_path / "orc.glb"
    )
    with pytest.raises(racekit.RacekitError, match="scale"):
        checked(racekit.Recipe("orc", scale=-1))
    assert checked(racekit.Recipe("orc", scale=np.float32(1.5))).scale == 1.5
    with pytest.raises(racekit.RacekitError, match="<object"):
        checked(racekit.Recipe("orc", monster={"weight": object()}))
