"""A skeleton's first 28 bones are the human's, and more may follow."""

from dataclasses import replace

import numpy as np

import racekit
from racekit.steps import body as body_step
from rig.body import Body
from rig.formats.files import write_model
from rig.skeleton import Pose, Skeleton
from tests.support.garments import shirt, worn
from tpactool.bodies import read_body
from tpactool.index import AssetIndex
from tpactool.skeletons import find_skeleton


def with_tail(body):
    """The skin behind the hips follows one more bone."""
    old, rest = body.skeleton, body.skeleton.rest
    root = rest.positions[0] - [0, 0.1, 0]
    pose = Pose(np.vstack([rest.axes, rest.axes[:1]]), np.vstack([rest.positions, root]))

    def tailed(mesh):
        near = np.linalg.norm(mesh.positions - root, axis=1, keepdims=True) < 0.12
        return replace(mesh, bones=np.where(near & (mesh.bones == 0), len(old), mesh.bones))

    return Body(
        Skeleton.from_pose((*old.names, "tail"), np.append(old.parents, 0), pose), tuple(map(tailed, body.meshes))
    )


def test_a_tail_bone_goes_through_every_step(tmp_path, monkeypatch):
    finished = body_step._finished

    def tailed(*arguments):
        written = finished(*arguments)
        return replace(written, body=with_tail(written.body))

    monkeypatch.setattr(body_step, "_finished", tailed)
    write_model(tmp_path / "shirt.glb", worn(shirt()))
    armour = racekit.ArmourRecipe(files=(str(tmp_path / "shirt.glb"),))
    body = racekit.BodyRecipe("human", layout="parts")
    recipe = racekit.Recipe("imp", body=body, armour=armour, clips=racekit.ClipsRecipe())
    build = racekit.build_race(recipe, parent=tmp_path)

    race, index = build.races[0], AssetIndex.of_modules([build.module])
    _, skeleton = find_skeleton(index, "imp_skeleton")
    assert skeleton.names[28:] == ("tail",)
    assert read_body(index, skeleton, race.assets.body).weights[:, 28].max() > 0.5
    assert race.physics.coverage.held > 0.99
    assert race.armour[0].clipped_at_rest < 0.01
    assert race.preview.exists()
    assert build.audit.errors == ()
    assert racekit.preview_race(recipe, parent=tmp_path)[0].page.exists()
