from dataclasses import replace

import numpy as np
import pytest

from blobber.assembly import assemble
from racekit.inputs.model import read_source
from rig.humanoid.bone_map import find_humanoid
from rig.humanoid.hair_pieces import cut_hair
from rig.humanoid.mesh_kinds import classify_meshes
from rig.mesh import Material, joined
from tests.support.creatures import draft
from tests.support.real_data import DATA, needs_data

SKIN, BROWN = (0.8, 0.5, 0.4, 1), (0.05, 0.02, 0.01, 1)


@pytest.fixture(scope="module")
def human():
    assembly = assemble(draft("human"))
    return {mesh.name: mesh for mesh in assembly.model.body.meshes}, find_humanoid(assembly.model.body, assembly.roles)


def one_mesh(*painted):
    meshes = [replace(mesh, colours=np.tile(colour, (len(mesh.positions), 1))) for mesh, colour in painted]
    return replace(joined(meshes), name="All", material=Material("all", (1, 1, 1, 1)), kind="skin")


def sizes(cuts):
    return {mesh.name: len(mesh.triangles) for meshes in cuts.values() for mesh in meshes}


def test_hair_is_cut_from_a_mesh_that_it_shares_with_the_face(human):
    meshes, humanoid = human
    found = sizes(cut_hair([one_mesh((meshes["head"], SKIN), (meshes["hair"], BROWN))], humanoid))
    assert found["All hair"] == pytest.approx(len(meshes["hair"].triangles), rel=0.02)
    assert found["All"] >= len(meshes["head"].triangles)


def test_a_shell_of_the_faces_colour_and_a_hood_round_a_mask_are_no_hair(human):
    meshes, humanoid = human
    head = meshes["head"]
    assert not cut_hair([one_mesh((head, SKIN), (meshes["hair"], SKIN))], humanoid)
    mask = head.part(head.positions[head.triangles, 1].min(axis=1) > np.median(head.positions[:, 1]) - 0.03)
    assert not cut_hair([one_mesh((mask, SKIN), (meshes["hair"], BROWN))], humanoid)


def test_brows_and_lashes_under_a_hair_material_are_told_from_hair(human):
    meshes, humanoid = human
    head, eyes, hair = replace(meshes["head"], kind="skin"), replace(meshes["eyes"], kind="eyes"), meshes["hair"]
    level = eyes.positions[:, 2].mean()
    brows, lashes = (
        replace(eyes, positions=eyes.positions * [1, 1, 0.2] + [0, 0.01, 0.8 * level + up]) for up in (0.025, 0.003)
    )
    count = len(eyes.triangles)
    assert sizes(cut_hair([head, eyes, joined([hair, brows, lashes])], humanoid)) == {
        "hair": len(hair.triangles),
        "hair brows": count,
        "hair lashes": count,
    }
    assert not cut_hair([head, eyes, hair], humanoid)


@needs_data
@pytest.mark.parametrize(
    ("file", "cut"),
    [
        ("godette.vrm", ["Face hair", "Body hair"]),
        ("q_superhero_f/q_superhero_f.gltf", ["Face brows", "Face lashes"]),
        ("q_cyber.glb", []),
        ("q_demon.gltf", []),
    ],
)
def test_real_models(file, cut):
    source = read_source(DATA / "bodies" / file, {})
    classed = classify_meshes(source.model.body, source.humanoid)
    assert [one.mesh.name for one in classed if one.cut_from and one.mesh.kind == "hair"] == cut
