"""Edits of Kit packages, and how they are saved."""

import json
from dataclasses import replace

import numpy as np
import pytest

from race_xml import launcher
from racekit_common.errors import RacekitError
from rig.human import HUMAN
from tests.support.packages import race_items, sheet, wiggle, write_module, write_package
from tpactool import kinds, save
from tpactool.animations import master_item
from tpactool.cache import cache_of
from tpactool.formats.edit_data import EditData
from tpactool.formats.master import MasterRecord
from tpactool.formats.metamesh import MetameshRecord, NameTable, SourceNames
from tpactool.formats.texture import TextureRecord
from tpactool.formats.vertex_stream import VertexStream
from tpactool.guids import NO_GUID
from tpactool.meshes import MeshPart, metamesh_item
from tpactool.package import read_package
from tpactool.save import save_package
from tpactool.skeletons import nameless_skeleton


@pytest.fixture(autouse=True)
def programs(monkeypatch):
    """What seems to be running."""
    found = []
    monkeypatch.setattr(launcher, "running_programs", lambda: found)
    return found


def head_module(folder, names, materials=None):
    """A module whose head has meshes of these names, as an import leaves them."""
    item = metamesh_item("m", "orc_head", [MeshPart(sheet(side=2)) for _ in names] + [MeshPart(sheet(), lod=1)], 28)
    record = MetameshRecord.of(item)
    meshes = [replace(mesh, name=name) for mesh, name in zip(record.meshes, [*names, "orc_head.lod1"], strict=True)]
    table = NameTable(tuple(map(SourceNames, names, materials or names)))
    item = item.with_metadata(replace(record, meshes=tuple(meshes)).build()).with_segment(table.segment(item.guid))
    return write_module(folder / "Orc", [item, race_items()[-1]], editor_sources=[])


def tags(module):
    (item,) = (item for item in read_package(module / "Assets/orc_head_geo.tpac").items if item.kind == kinds.METAMESH)
    return [" ".join(mesh.tags).removeprefix("face_").removesuffix("_mesh") for mesh in MetameshRecord.of(item).meshes]


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("names", "materials", "words", "expected"),
    [
        (
            ["orc_head.eye", "orc_head", "orc_head.mouth", "orc_head.eyelashes"],
            None,
            [],
            ["eye", "base", "mouth", "eyelash"],
        ),
        (["orc_head.0", "orc_head.1", "orc_head.2"], ["Teeth", "skin", "Eyes"], [], ["mouth", "base", "eye"]),
        (["orc_head", "orc_head.eyebrow", "orc_head.eyes"], None, [], ["base", "", "eye"]),
        (["orc_head.a", "orc_head.b"], None, ["--eye", "a"], ["eye", "base"]),
    ],
)
def test_a_heads_parts_are_tagged(run, tmp_path, names, materials, words, expected):
    module = head_module(tmp_path, names, materials)
    before = files(module)
    saved = json.loads(run("tpac", "tag-head", module, "--json", *words).stdout)["saved"]
    assert tags(module) == [*expected, ""]
    after = files(module)
    assert (module / saved["backup"]).read_bytes() == before[module / saved["path"]]
    assert [path for path in after if after[path] != before[path]] == [module / saved["path"]]
    assert run("tpac", "verify", module).exit_code == 0
    assert "Nothing was written" in run("tpac", "tag-head", module).stdout


@pytest.mark.parametrize(
    ("names", "words", "message"),
    [
        (["orc_head.a", "orc_head.b"], [], "do not tell the face"),
        (["orc_head", "orc_head.eye_l", "orc_head.eye_r"], [], "2 meshes that could be the eye"),
        (["orc_head", "orc_head.eye"], ["--mouth", "jaw"], "not at LOD 0"),
        (["orc_head", "orc_head.eye"], ["--mouth", "eye", "--eye", "eye"], "two parts"),
        (["orc_head"], ["--name", "o"], "2 metameshes could be the head"),
    ],
)
def test_an_unclear_head_is_left_alone(run, tmp_path, names, words, message):
    module = head_module(tmp_path, names)
    before = files(module)
    result = run("tpac", "tag-head", module, *words)
    assert (result.exit_code, message in result.stderr, files(module)) == (2, True, before)


def test_nothing_changes_under_a_running_kit_or_on_a_dry_run(run, tmp_path, programs):
    module = head_module(tmp_path, ["orc_head"])
    before = files(module)
    programs.append("the Modding Kit")
    assert "the Modding Kit" in run("tpac", "tag-head", module).stderr
    assert "face_base_mesh" in run("tpac", "tag-head", module, "--dry-run").stdout
    assert run("tpac", "tag-head", module, "-o", tmp_path / "copy.tpac").exit_code == 0
    assert "exists already" in run("tpac", "tag-head", module, "-o", tmp_path / "copy.tpac").stderr
    assert files(module) == before


def test_a_package_that_does_not_read_back_replaces_nothing(run, tmp_path, monkeypatch):
    module = head_module(tmp_path, ["orc_head"])
    before = files(module)
    whole = save.package_chunks
    monkeypatch.setattr(save, "package_chunks", lambda package: b"".join(whole(package))[:-1] + b"?")
    assert "did not read back" in run("tpac", "tag-head", module).stderr
    assert files(module) == before


def test_changed_edit_data_gets_a_new_cached_stream(run, tmp_path):
    path = head_module(tmp_path, ["orc_head"]) / "Assets/troll_body_geo.tpac"
    package = read_package(path)
    item = next(item for item in package.items if item.kind == kinds.METAMESH)
    data = replace(EditData.of(item), positions=EditData.of(item).positions * np.float32([3, 3, 3, 1]))
    save_package(
        path,
        package.with_items([item.with_segment(data.segment(item.segment(kinds.EDIT_DATA).owner))]),
        launcher.refuse_while_running,
    )
    (entry,) = cache_of(path, package.guid)
    assert VertexStream.of_segment(item, entry.segment).positions.max() == 3
    assert run("tpac", "verify", path).exit_code == 0


def test_a_change_that_only_the_kit_can_cook_is_refused(tmp_path):
    path = write_module(tmp_path / "Troll", race_items(), editor_sources=[]) / "Assets/troll_palette_d_tex.tpac"
    before, package = files(tmp_path), read_package(path)
    texture = package.items[0].with_metadata(replace(TextureRecord.of(package.items[0]), source_hash=1).build())
    with pytest.raises(RacekitError, match="only the Modding Kit"):
        save_package(path, package.with_items([texture]), launcher.refuse_while_running)
    assert files(tmp_path) == before


def test_masters_that_name_no_skeleton_get_the_modules(run, tmp_path):
    skeleton, snake = race_items()[0], nameless_skeleton(np.zeros((5, 3)))
    masters = [
        master_item("m", "fresh", wiggle(), HUMAN, NO_GUID),
        master_item("m", "human", wiggle(), HUMAN, kinds.HUMAN_SKELETON),
        master_item("m", "snake", wiggle(3, snake), snake, NO_GUID),
    ]
    path = write_package(tmp_path / "Troll/Assets/takes_geo.tpac", masters)

    def owners():
        return {item.name: MasterRecord.of(item).skeleton for item in read_package(path).items}

    assert "no skeleton" in run("tpac", "set-skeleton", path).stderr
    write_package(tmp_path / "Troll/Assets/rig_geo.tpac", [skeleton])
    assert "has 5 bones, not 28" in run("tpac", "set-skeleton", path).stdout
    assert owners() == {"fresh": skeleton.guid, "human": kinds.HUMAN_SKELETON, "snake": NO_GUID}
    assert run("tpac", "set-skeleton", path, "--name", "snake").exit_code == 2
    run("tpac", "set-skeleton", path, "--all", "--skeleton", "human_skeleton")
    assert owners() == {"fresh": kinds.HUMAN_SKELETON, "human": kinds.HUMAN_SKELETON, "snake": NO_GUID}
    assert sorted(file.name for file in path.parent.iterdir()) == ["rig_geo.tpac", "takes_geo.tpac"]
