"""The tpac commands on the Modding Kit's real output, with Blender as a second reader."""

import json
import subprocess

import numpy as np
import pytest
from scipy.spatial import KDTree

from rig.human import HUMAN
from rig.mesh import weight_table
from rig.rotations import degrees_between, nearest_rotation, to_quaternion
from tests.support.packages import human_masters
from tests.support.real_data import BLENDER_PYTHON, DATA, SORCERERS, needs_blender, needs_data
from tpactool import kinds
from tpactool.meshes import read_meshes
from tpactool.package import read_package

pytestmark = needs_data

CORPUS = DATA / "corpus"
ARMOUR = CORPUS / "Samblues+eng-modpack-mp/Assets/ENG/England_Inf_Armour_geo.tpac"
FROM_BLENDER = np.diag([-1.0, -1, 1])


def test_every_real_package_and_cache_verifies(run):
    result = run("tpac", "verify", CORPUS, "--json")
    report = json.loads(result.stdout)
    assert result.exit_code == 0
    assert len(report["packages"]) == len(list(CORPUS.rglob("*.tpac")))
    opaque = [
        fault["message"] for check in report["packages"] for fault in check["faults"] if fault["code"] == "opaque"
    ]
    assert all(": particle " in message or ": physics-shape " in message for message in opaque)


@pytest.mark.parametrize("module", ["YiGu-Studio+TigerHeadQiang", "DanScallion+WeaponGapFix"])
def test_pack_gives_what_the_kit_published(run, tmp_path, module):
    def contents(path):
        return [
            (
                *(item.kind, item.guid, item.name, item.version, item.dependencies),
                item.metadata if item.kind != kinds.TEXTURE else None,
                [(s.kind, s.owner, s.version, s.hash, s.read()) for s in item.segments],
            )
            for item in read_package(path).items
        ]

    assert run("tpac", "pack", CORPUS / module, "-o", tmp_path).exit_code == 0
    assert contents(tmp_path / "pack0.tpac") == contents(CORPUS / module / "AssetPackages/pack0.tpac")


def in_blender(run, folder, *words):
    (file,) = json.loads(run("tpac", "extract", *words, "-o", folder, "--json").stdout)["files"]
    script = DATA.parent / "blender" / "blender_dump.py"
    subprocess.run([BLENDER_PYTHON, script, file["path"], folder / "dump.npz"], check=True, capture_output=True)
    return np.load(folder / "dump.npz")


@needs_blender
@pytest.mark.parametrize("suffix", ["glb", "fbx"])
def test_an_extracted_armour_has_its_weights_in_blender(run, tmp_path, suffix):
    dump = in_blender(run, tmp_path, ARMOUR, "--format", suffix)
    mesh = read_meshes(next(item for item in read_package(ARMOUR).items if item.kind == kinds.METAMESH))[0].mesh
    key = f"mesh{list(dump['mesh_names']).index(mesh.name)}_"
    weights = weight_table(mesh.bones, mesh.weights, 28)[:, HUMAN.indices(dump[key + "groups"])]
    theirs = np.column_stack([dump[key + "vertices"] @ FROM_BLENDER, dump[key + "weights"]])
    assert tuple(dump["bone_names"]) == HUMAN.names
    assert np.allclose(weights.sum(axis=1), 1, atol=1e-4)
    assert KDTree(theirs).query(np.column_stack([mesh.positions, weights]))[0].max() < 1e-3


@needs_blender
@pytest.mark.parametrize("suffix", ["glb", "fbx"])
def test_an_extracted_clip_plays_on_the_humans_bones_in_blender(run, tmp_path, suffix):
    played = in_blender(run, tmp_path, SORCERERS, "-n", "sorcerer_cast_thornvines", "--format", suffix)["action0_world"]
    master = next(clip for clip in human_masters() if clip.name.endswith("vinecast")).poses(HUMAN)[1:]
    axes = nearest_rotation(FROM_BLENDER @ played[..., :3, :3])
    assert degrees_between(to_quaternion(axes), to_quaternion(master.axes)).max() < 2
    assert np.abs(played[..., :3, 3] @ FROM_BLENDER - master.positions).max() < 0.015
