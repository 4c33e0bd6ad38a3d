import json
from dataclasses import replace

import numpy as np
import pytest
from lxml import etree

from armour import batch
from armour.clipping import ClippingMeter
from racekit.api.refit import refit_armour
from rig.body import Body
from rig.formats.files import read_model, write_model
from rig.human import HUMAN
from rig.mesh import Morph
from rig.trials import trial_poses
from tests.support.creatures import write_draft_knobs
from tests.support.game import make_game
from tests.support.garments import boots, helmet, shirt, skirt, worn
from tests.support.packages import write_package
from tests.support.races import read_built, snapshot, write_race
from tests.support.rigs import make_rig
from tpactool import kinds
from tpactool.formats.metamesh import SIMULATED, MetameshRecord
from tpactool.guids import stable_guid
from tpactool.index import AssetIndex
from tpactool.meshes import MeshPart, metamesh_item, read_meshes

STEEL = stable_guid("Native", kinds.MATERIAL, "steel")


@pytest.fixture(autouse=True)
def workshop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def native_mesh(name, mesh):
    """With two LODs, shape keys and a cloth simulation."""
    keys = (Morph("0", 0 * mesh.normals), Morph("1", 0.01 * mesh.normals))
    parts = [MeshPart(replace(mesh, morphs=keys), STEEL), MeshPart(mesh.part(np.arange(40)), STEEL, lod=1)]
    item = metamesh_item("Native", name, parts, 28)
    record = MetameshRecord.of(item)
    return item.with_metadata(
        replace(record, meshes=tuple(replace(m, flags=(SIMULATED,)) for m in record.meshes)).build()
    )


def game_with_armour(folder):
    game = make_game(folder)
    meshes = [native_mesh(f"wool_tunic_mesh{cut}", shirt()) for cut in ("", "_slim")]
    write_package(game / "Modules" / "Native" / "AssetPackages" / "armour.tpac", meshes)
    return game


def test_a_batch_finishes_around_its_bad_pieces(run, tmp_path):
    race, game = write_race(tmp_path, "orc", body=True), game_with_armour(tmp_path / "game")
    write_model(tmp_path / "Schüh.fbx", worn(boots(), boots("boots.lod1")))
    write_model(tmp_path / "mixamo.glb", make_rig())
    names = ("Schüh.fbx", "mixamo.glb", "wool_tunic", "wool_tunik", "gone.fbx", "short_sword")
    result = run("refit", *names, "--to", race, "--game", game, "--json")
    report = json.loads(result.stdout)
    assert result.exit_code == 2
    assert [(piece["name"], piece["cuts"]) for piece in report["pieces"]] == [
        ("orc_boots", [""]),
        ("orc_wool_tunic_mesh", ["", "_slim"]),
    ]
    assert [failure["subject"] for failure in report["failures"]] == [
        "mixamo.glb",
        "wool_tunik",
        "gone.fbx",
        "short_sword",
    ]
    assert 'Did you mean "wool_tunic"' in result.stderr

    model = read_model(race / "refitted" / "orc_boots.fbx").body
    assert (model.skeleton.names, [mesh.name for mesh in model.meshes]) == (
        HUMAN.names,
        ["orc_boots", "orc_boots.lod1"],
    )
    index = AssetIndex.of_packages([race / "refitted" / "orc_wool_tunic_mesh.tpac"])
    item = index.load(index.find(kinds.METAMESH, "orc_wool_tunic_mesh_slim"))
    fine, coarse = read_meshes(item)
    assert (fine.material, len(fine.mesh.morphs), coarse.lod) == (STEEL, 2, 1)
    assert not any(mesh.flags for mesh in MetameshRecord.of(item).meshes)
    assert all((fine.mesh.positions == point).all(axis=1).any() for point in coarse.mesh.positions)
    items = etree.parse(race / "refitted" / "orc_items.xml")
    assert items.xpath("//Item/@mesh") == ["orc_boots", "orc_wool_tunic_mesh"]
    assert not items.xpath("//@covers_body")


def test_other_peoples_files_are_left_alone(run, tmp_path):
    race = write_race(tmp_path, "folk")
    write_model(tmp_path / "cap.glb", worn(helmet()))
    write_package(tmp_path / "mine.tpac", [native_mesh("x", shirt())])
    before = snapshot(tmp_path)
    for output, complaint in (("cap.glb", "is an input"), ("mine.tpac", "did not write it")):
        result = run("refit", "cap.glb", "--to", race, "-o", output)
        assert (result.exit_code, complaint in result.stderr) == (2, True)
    assert snapshot(tmp_path) == before
    for _ in range(2):
        assert "Wrote 1 of 1" in run("refit", "cap.glb", "--to", race, "-o", "new.tpac").stdout


def test_workers_report_progress_and_leave_the_humans_armour_as_it_is(tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "_WORTH_WORKERS", 2)
    write_model(tmp_path / "set.glb", worn(shirt(), skirt()))
    seen = []
    result = refit_armour("set.glb", write_race(tmp_path, "folk"), "all.glb", progress=lambda *now: seen.append(now))
    assert (result.ok, seen[-1]) == (True, (2, 2))
    before, after = (read_model(tmp_path / name).body.positions for name in ("set.glb", "all.glb"))
    assert np.abs(after - before).max() < 1e-4


def test_a_build_dresses_its_troops(run, tmp_path):
    text = """
        [armour]
        items = ["wool_tunic"]
        [[armour.pieces]]
        file = "pot.glb"
        id = "pot"
        head_armor = 30
        blobber_slot = "helmet"
        [[troops]]
        copy = "imperial_recruit"
        [body]
        model = "body.toml"
    """
    race, game = write_race(tmp_path, "dwarf", text), game_with_armour(tmp_path / "game")
    write_draft_knobs(race, "dwarf")
    write_model(race / "pot.glb", worn(helmet()))
    report = json.loads(run("build", race, "--game", game, "--json").stdout)["builds"][0]["races"][0]
    tunic, pot = report["armour"]
    assert list(pot["depths"]) == ["idle", "walk", "attack", "hit", "death"]

    module = race / "build" / "dwarf"
    index, body = AssetIndex.of_modules([module]), read_built(module, "dwarf").body

    def delivered(name):
        return Body(HUMAN, tuple(p.mesh for p in read_meshes(index.load(index.find(kinds.METAMESH, name)), lod=0)))

    assert ClippingMeter(body, trial_poses(body.skeleton)).measure(delivered(tunic["name"])).at_rest < 0.005
    head = body.positions[body.weights[:, HUMAN.index("head")] > 0.9]
    assert np.linalg.norm(delivered(pot["name"]).positions.mean(axis=0) - head.mean(axis=0)) < 0.2
    documents = [etree.parse(path) for path in (module / "ModuleData").glob("*.xml")]

    def found(path):
        return [value for document in documents for value in document.xpath(path)]

    assert found("//Item[@id='dwarf_wool_tunic']/@mesh") == [tunic["name"]]
    assert found("//Item[@id='pot'][@Type='HeadArmor']//@head_armor") == ["30"]
    assert found("//equipment[@id='Item.dwarf_wool_tunic']")
    assert not found("//equipment[@id='Item.wool_tunic']")
