import json
import re
import tomllib

import numpy as np
import pytest
from PIL import Image

from rig.formats.files import read_model, write_model
from rig.human import HUMAN
from tests.support.bare import sculpted_orc
from tests.support.rigs import make_quadruped, make_rig


def write_obj(path, body):
    """With Z up, facing +Y, in centimetres."""
    with path.open("w") as file:
        np.savetxt(file, 100 * body.positions, "v %.3f %.3f %.3f")
        np.savetxt(file, body.triangles + 1, "f %d %d %d")
    return path


def test_a_mesh_is_rigged_and_its_joints_are_in_the_files_axes(run, tmp_path):
    orc = sculpted_orc()
    result = json.loads(run("rig", write_obj(tmp_path / "orc.obj", orc), "--json").stdout)
    assert (result["up"], result["forward"]) == ("+z", "+y")
    assert np.allclose(result["joints"]["l_hand"], 100 * orc.skeleton.position("l_hand"), atol=10)
    body = read_model(tmp_path / "orc_rigged.fbx").body
    assert body.skeleton.names == HUMAN.names and np.allclose(body.weights.sum(axis=1), 1)


@pytest.mark.parametrize(
    ("words", "folder"),
    [(["rig", "dog.obj", "-o", "out/dog.glb"], "out"), (["new", "hound", "--body", "dog.obj"], ".")],
)
def test_a_refusal_has_a_picture_and_writes_no_model(run, tmp_path, monkeypatch, words, folder):
    monkeypatch.chdir(tmp_path)
    write_obj(tmp_path / "dog.obj", make_quadruped())
    result = run(*words)
    assert result.exit_code == 2 and "joints.head = [" in result.output
    assert "dog.obj.racekit.png shows" in result.output
    with Image.open(tmp_path / folder / "dog.obj.racekit.png") as picture:
        assert len(picture.getcolors(100_000)) > 10
    assert {path.name for path in tmp_path.rglob("*")} - {"out"} == {"dog.obj", "dog.obj.racekit.png"}


def test_a_picture_that_cannot_be_saved_does_not_hide_the_refusal(run, tmp_path):
    (tmp_path / "dog.obj.racekit.png").mkdir()
    output = run("rig", write_obj(tmp_path / "dog.obj", make_quadruped())).output
    assert "not sure how" in output and "No picture" in output


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--up", "sky"], "no axis"),
        (["--up", "z", "--forward", "-Z"], "one axis"),
        (["--joint", "l_hnd=1,2,3"], "l_hand"),
        (["--joint", "head=1,2"], "three numbers"),
        (["--joint", "head"], "not like"),
        (["--triangles", "3"], "too few"),
    ],
)
def test_bad_hints(run, tmp_path, words, message):
    result = run("rig", write_obj(tmp_path / "a.obj", make_rig()), *words)
    assert result.exit_code == 2 and message in result.output


def test_a_rigged_model_is_left_alone(run, tmp_path):
    write_model(tmp_path / "a.glb", make_rig())
    assert "already has a rig" in run("rig", tmp_path / "a.glb").output


def test_a_new_race_keeps_its_hints_and_prints_lines_for_the_recipe(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    orc = sculpted_orc()
    x, y, z = np.rint(100 * orc.skeleton.position("head")).tolist()
    hints = ["--up", "z", "--forward", "+y", "--joint", f"head={x},{y},{z}"]
    result = run("new", "ogre", "--body", write_obj(tmp_path / "orc.obj", orc), "--height", 2.4, *hints)
    lines = re.findall(r"(?m)^ +((?:up|forward|joints\.\w+) = .*)", result.output)
    assert result.exit_code == 0 and len(lines) == 15 and lines[-1] == f"joints.head = [{x + 0}, {y + 0}, {z}]"
    recipe = tmp_path / "ogre/race.toml"
    kept = tomllib.loads(recipe.read_text())["body"]
    assert (kept["up"], kept["forward"], kept["joints"]) == ("z", "+y", {"head": [x, y, z]})
    recipe.write_text(recipe.read_text().replace("[body]", "\n".join(["[body]", 'layout = "parts"', *lines[2:-1]])))
    assert run("build", "ogre").exit_code == 0


def test_hints_need_a_body(run):
    assert "need a body" in run("new", "ogre", "--up", "z").output
