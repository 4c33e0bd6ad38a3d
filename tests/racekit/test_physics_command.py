import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from rig.arrays import RIGHT, UP
from rig.body import Body
from rig.formats.files import read_model, write_model
from rig.human import HUMAN, TRUNK
from rig.ragdoll import BonePhysics, Physics
from rig.rotations import about, degrees_between, to_matrix
from tests.support.capsules import along_y_and_rolled, judge, world_capsules, world_joint_frames
from tests.support.packages import write_package
from tests.support.rigs import make_rig
from tpactool import kinds
from tpactool.guids import NO_GUID
from tpactool.meshes import MeshPart, metamesh_item
from tpactool.package import read_package
from tpactool.skeletons import read_physics, read_skeleton, skeleton_item

TROLL = make_rig("bannerlord", height=3.0, girth=1.6, hunch=25, arms=1.2)
ROLLED = Body(along_y_and_rolled(TROLL.skeleton), TROLL.meshes)


def kit_import(path, body, meshes=True, names=("troll",)):
    """A package as the Kit leaves it: usage other, empty bodies and no joints."""
    empty = Physics(tuple(map(BonePhysics, body.skeleton.names)), (), "other")
    items = [skeleton_item("mod", name, body.skeleton, empty) for name in names]
    if meshes:
        items.append(metamesh_item("mod", "skin", [MeshPart(m, NO_GUID) for m in body.meshes], len(body.skeleton)))
    write_package(path, items)
    return path


def skeleton_in(path):
    item = next(item for item in read_package(path).items if item.kind == kinds.SKELETON)
    return read_skeleton(item), read_physics(item)


def model(path, body):
    write_model(path, body)
    return path


def test_in_place_from_the_packages_own_meshes(run, tmp_path):
    package = kit_import(tmp_path / "troll_geo.tpac", ROLLED)
    old = package.read_bytes()
    result = run("physics", package)
    assert result.exit_code == 0, result.output
    assert "Before:  Hit capsules cover none" in result.output
    assert "own biped" in result.output
    assert Path(result.output.split("is kept as ")[1].splitlines()[0]).read_bytes() == old
    skeleton, physics = skeleton_in(package)
    assert (physics.usage, len(physics.joints)) == ("human", 34)
    assert judge(Body(skeleton, TROLL.meshes), physics)[0] >= 0.998

    filled = package.read_bytes()
    again = json.loads(run("physics", package, "--dry-run", "--json").output)
    assert again["before"]["held"] == pytest.approx(again["after"]["held"], abs=1e-4)
    assert again["written"] is None
    assert package.read_bytes() == filled


def test_a_rolled_rig_gets_what_the_reframed_rig_gets(run, tmp_path):
    artists = model(tmp_path / "troll.fbx", ROLLED)
    assert run("reframe", artists, "-o", tmp_path / "reframed.fbx").exit_code == 0
    results = []
    for source in (artists, tmp_path / "reframed.fbx"):
        package = kit_import(source.with_suffix(".tpac"), read_model(source).body, meshes=False)
        old = package.read_bytes()
        assert run("physics", package, "--body", source, "-o", package.with_suffix(".out")).exit_code == 0
        assert package.read_bytes() == old
        skeleton, physics = skeleton_in(package.with_suffix(".out"))
        ends = [capsule[:2] for capsule in world_capsules(physics, skeleton.rest, "ragdoll").values()]
        limbs = [joint.child not in TRUNK for joint in physics.joints]  # The trunk's cones follow its bones' axes.
        results.append((np.array(ends), world_joint_frames(physics, skeleton)[limbs]))
    (ends, frames), (wanted_ends, wanted_frames) = results
    assert np.linalg.norm(ends - wanted_ends, axis=-1).max() < 0.001
    assert degrees_between(frames, wanted_frames).max() < 0.1


def test_numbered_names_extra_bones_and_a_body_with_other_axes(run, tmp_path):
    tailed = make_rig("bannerlord", extras=("tail",))
    names = tuple(f"bip01_{n}_{HUMAN.index(n)}" if n in HUMAN.names else n for n in tailed.skeleton.names)
    numbered = replace(along_y_and_rolled(tailed.skeleton), names=names)
    package = kit_import(tmp_path / "imp.tpac", Body(numbered, ()), meshes=False)
    result = run("physics", package, "--body", model(tmp_path / "imp.glb", tailed), "--json")
    assert json.loads(result.output)["after"]["held"] >= 0.98
    _, physics = skeleton_in(package)
    assert [body.bone for body in physics.bones] == list(names)
    assert sum(body.hit is not None for body in physics.bones) == 20


def test_a_head_that_is_in_another_file_can_still_be_hit(run, tmp_path):
    mesh = TROLL.meshes[0]
    headless = mesh.part((mesh.weight_on([HUMAN.index("head")]) == 0)[mesh.triangles].all(axis=1))
    package = kit_import(tmp_path / "troll.tpac", Body(TROLL.skeleton, (headless,)))
    assert "No vertices follow head" in run("physics", package).output
    assert skeleton_in(package)[1].bones[HUMAN.index("head")].hit.radius > 0.15


MIRRORED = replace(TROLL.skeleton, names=tuple({"l_": "r_", "r_": "l_"}.get(n[:2], n[:2]) + n[2:] for n in HUMAN.names))
HALF_TURN = to_matrix(about(UP, np.pi))


@pytest.mark.parametrize(
    ("imported", "given", "cause"),
    [
        (TROLL.moved(HALF_TURN), None, "faces the wrong way: it is turned 180°"),
        (Body(MIRRORED, TROLL.meshes).moved(HALF_TURN), None, "left and right swapped"),
        (TROLL.moved(to_matrix(about(RIGHT, np.pi / 2))), None, "does not stand upright"),
        (Body(make_rig("mixamo").skeleton, ()), None, "lacks these bones"),
        (Body(TROLL.skeleton, ()), None, "no skinned mesh"),
        (Body(TROLL.skeleton, TROLL.moved(scale=0.01).meshes), None, "do not fit its skeleton"),
        (Body(TROLL.skeleton, TROLL.moved(HALF_TURN).meshes), None, "do not fit its skeleton"),
        (TROLL, TROLL.moved(scale=100), "100 times the size"),
        (TROLL, TROLL.moved(HALF_TURN), "turned by 180°"),
        (TROLL, make_rig("bannerlord", height=3.0), "cm from the package's"),
        (TROLL, make_rig("mixamo"), "has no bone l_thigh"),
        (TROLL, Body(TROLL.skeleton, ()), "has no weighted mesh"),
        (TROLL, Body(TROLL.skeleton, TROLL.moved(HALF_TURN).meshes), "does not fit its own bones"),
    ],
)
def test_bad_input_changes_nothing(run, tmp_path, imported, given, cause):
    package = kit_import(tmp_path / "troll.tpac", imported, meshes=bool(imported.meshes))
    options = ("--body", model(tmp_path / "body.glb", given)) if given else ()
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = run("physics", package, *options)
    assert result.exit_code == 2
    assert cause in result.output
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_skeleton_must_be_plain_or_chosen(run, tmp_path):
    assert "no skeleton" in run("physics", kit_import(tmp_path / "none.tpac", TROLL, names=())).output
    package = kit_import(tmp_path / "two.tpac", TROLL, names=("troll", "ogre"))
    assert "--skeleton" in run("physics", package).output
    assert 'Did you mean "ogre"' in run("physics", package, "--skeleton", "oger").output
    assert run("physics", package, "--skeleton", "ogre", "--dry-run").output.startswith("ogre: 20 hit capsules")


def test_an_input_is_not_taken_for_the_output(run, tmp_path):
    package, body = kit_import(tmp_path / "troll.tpac", TROLL), model(tmp_path / "troll.glb", TROLL)
    assert "is an input" in run("physics", package, "--body", body, "-o", body).output
    assert "not a size" in run("physics", package, "--scale", "0").output
