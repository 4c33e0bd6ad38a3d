import json
import re
import tempfile
from pathlib import Path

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


def test_a_refusal_has_a_picture_and_writes_no_model(run, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    result = run("rig", write_obj(tmp_path / "dog.obj", make_quadruped()))
    assert result.exit_code == 2 and "joints.head = [" in result.output
    with Image.open(Path(re.search(r"(?m)^(.*\.png) shows", result.output)[1])) as picture:
        assert len(picture.getcolors(100_000)) > 10
    assert not list(tmp_path.glob("*.fbx"))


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


def test_a_new_race_rigs_its_body_and_takes_the_printed_lines(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run("new", "ogre", "--body", write_obj(tmp_path / "orc.obj", sculpted_orc()), "--height", 2.4)
    lines = re.findall(r"(?m)^ +((?:up|forward|joints\.\w+) = .*)", result.output)
    assert result.exit_code == 0 and len(lines) == 15
    x, y, z = json.loads(lines[-1].partition("=")[2])
    lines[-1] = f"joints.head = [{x}, {y}, {round(z) + 2.0}]"
    recipe = tmp_path / "ogre/race.toml"
    recipe.write_text(recipe.read_text().replace("[body]", "\n".join(["[body]", 'layout = "parts"', *lines])))
    again = run("build", "ogre")
    assert again.exit_code == 0 and lines[-1] in again.output
