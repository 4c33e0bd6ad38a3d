"""No command loses a file that it replaces, or builds on a damaged one."""

import json
import re
import stat
import threading
from pathlib import Path

import pytest
from lxml import etree

from racekit.api import physics as physics_api
from racekit.api.tpac.edit import tag_head
from racekit_common.backups import backups_folder
from rig.formats.files import read_model, write_model
from rig.ragdoll import BonePhysics, Physics
from tests.support.creatures import write_draft_knobs
from tests.support.garments import boots, helmet, worn
from tests.support.packages import race_items, sheet, write_module, write_package
from tests.support.races import snapshot, write_race
from tests.support.rigs import make_rig
from tpactool import kinds
from tpactool.formats.metamesh import MetameshRecord
from tpactool.guids import NO_GUID
from tpactool.meshes import MeshPart, metamesh_item
from tpactool.package import read_package
from tpactool.skeletons import read_physics, skeleton_item


@pytest.fixture(autouse=True)
def workshop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def kept(result):
    """The content of the backups that the output names."""
    assert result.exit_code == 0, result.output
    place = Path(re.search(r"kept (?:as|in) (.+)", result.output)[1])
    assert place.is_relative_to(backups_folder())
    return [file.read_bytes() for file in (place, *place.rglob("*")) if file.is_file()]


def kit_import():
    body = make_rig("bannerlord")
    skeleton = skeleton_item(
        "m", "orc", body.skeleton, Physics(tuple(map(BonePhysics, body.skeleton.names)), (), "other")
    )
    skin = metamesh_item("m", "skin", [MeshPart(mesh, NO_GUID) for mesh in body.meshes], 28)
    return write_package(Path("orc.tpac"), [skeleton, skin, metamesh_item("m", "head", [MeshPart(sheet(side=2))], 28)])


def damage(path, kind):
    span = next(s.stored for item in read_package(path).items for s in item.segments if s.kind == kind)
    content = bytearray(path.read_bytes())
    content[span.offset + span.length // 2 : span.offset + span.length // 2 + 16] = b"\x55" * 16
    path.write_bytes(content)


@pytest.mark.parametrize("words", [["reframe"], ["morphs", "hands", "--unchanged"]])
def test_an_input_that_is_forced_to_be_the_output_is_kept(run, words):
    write_model(Path("k.fbx"), make_rig())
    old = Path("k.fbx").read_bytes()
    assert "is an input" in run(*words, "k.fbx", "-o", "nowhere/../k.fbx").output
    assert kept(run(*words, "k.fbx", "-o", "k.fbx", "--force")) == [old]


def test_files_that_extract_and_retarget_are_forced_over_are_kept(run):
    write_package(Path("a.tpac"), race_items())
    words = ("tpac", "extract", "a.tpac", "--type", "skeleton")
    file = Path(json.loads(run(*words, "--json").stdout)["files"][0]["path"])
    for command in (words, ("retarget", "a.tpac", "--to", "human", "-o", file)):
        file.write_bytes(b"mine")
        assert kept(run(*command, "--force")) == [b"mine"]


def test_an_edited_manifest_stops_body_new_until_it_is_forced(run):
    write_draft_knobs(Path(), "human")
    run("body", "new", "body.toml")
    edited = Path("body.json").read_bytes().replace(b'"helmet"', b'"hat"')
    Path("body.json").write_bytes(edited)
    assert "edited since" in run("body", "new", "body.toml").output
    assert kept(run("body", "new", "body.toml", "--force")) == [edited]


@pytest.mark.parametrize("words", [["physics"], ["tpac", "tag-head"]])
def test_a_package_that_is_read_only_or_damaged_is_not_edited(run, tmp_path, words):
    path = kit_import()
    for spoil, complaint in (
        (lambda: path.chmod(stat.S_IREAD), "read-only"),
        (lambda: path.chmod(stat.S_IRWXU) or damage(path, kinds.VERTEX_STREAM), "damaged package"),
    ):
        spoil()
        before = snapshot(tmp_path)
        result = run(*words, path)
        assert (result.exit_code, complaint in result.output) == (2, True)
        assert snapshot(tmp_path) == before


def test_pack_set_skeleton_and_refit_refuse_a_damaged_package(run, tmp_path):
    module, race = write_module(tmp_path / "Orc", race_items(), editor_sources=[]), write_race(tmp_path, "folk")
    has_mesh = (p for p in module.rglob("*.tpac") if any(i.kind == kinds.METAMESH for i in read_package(p).items))
    whole = write_package(Path("all.tpac"), race_items())
    for path in (next(has_mesh), whole):
        damage(path, kinds.EDIT_DATA)
    before = snapshot(tmp_path)
    for words in (
        ["tpac", "pack", module],
        ["tpac", "set-skeleton", whole, "-o", "out.tpac"],
        ["refit", whole, "--to", race],
    ):
        result = run(*words)
        assert (result.exit_code, "damaged package" in result.output) == (2, True), result.output
    assert snapshot(tmp_path) == before


def test_a_head_tagged_while_physics_works_keeps_both_edits(monkeypatch):
    path, save = kit_import(), physics_api.save_package
    tagger = threading.Thread(target=tag_head, args=[path, "head"])

    def save_after_a_chance_to_tag(*arguments):
        tagger.start()
        tagger.join(0.5)
        return save(*arguments)

    monkeypatch.setattr(physics_api, "save_package", save_after_a_chance_to_tag)
    physics_api.fill_physics(path)
    tagger.join()
    items = {item.name: item for item in read_package(path).items}
    assert read_physics(items["orc"]).joints
    assert MetameshRecord.of(items["head"]).meshes[0].tags == ("face_base_mesh",)


def two_pieces(tmp_path):
    write_model(Path("cap.glb"), worn(helmet()))
    write_model(Path("boots.glb"), worn(boots()))
    return write_race(tmp_path, "folk")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_refit_adds_to_its_items_and_keeps_edits(run, tmp_path, encoding):
    race = two_pieces(tmp_path)
    run("refit", "cap.glb", "--to", race)
    path = race / "refitted/folk_items.xml"
    edited = path.read_text(encoding="utf-8").replace(" weight=", '\n    value = "9"  weight=').replace("\n", "\r\n")
    path.write_bytes(edited.encode(encoding))
    for name in ("boots.glb", "cap.glb", "boots.glb"):
        assert run("refit", name, "--to", race, "--force").exit_code == 0
    text = path.read_bytes().decode(encoding)
    assert edited[edited.index("<Item ") : edited.index("</Items>")] in text
    assert text.count("<Item ") == 2


def test_an_item_that_nobody_edited_follows_its_mesh(run, tmp_path):
    race = two_pieces(tmp_path)
    run("refit", "cap.glb", "--to", race)
    write_model(Path("cap.glb"), worn(boots(helmet().name)))
    run("refit", "cap.glb", "--to", race)
    assert etree.parse(race / "refitted/folk_items.xml").xpath("//Item/@Type") == ["LegArmor"]


def test_a_list_of_items_that_cannot_be_read_stops_refit(run, tmp_path):
    race = two_pieces(tmp_path)
    Path("set.xml").write_bytes(b"<Items><Item")
    assert "No item can be added" in run("refit", "cap.glb", "--to", race, "-o", "set.glb").output
    assert not Path("set.glb").exists()
    assert kept(run("refit", "cap.glb", "--to", race, "-o", "set.glb", "--force")) == [b"<Items><Item"]


@pytest.mark.parametrize("output", [Path("set.tpac"), Path("set.glb"), Path("set.fbx")])
def test_one_file_keeps_the_pieces_of_earlier_runs(run, tmp_path, output):
    race = two_pieces(tmp_path)
    for name in ("cap.glb", "boots.glb", "cap.glb"):
        assert run("refit", name, "--to", race, "-o", output).exit_code == 0
    if output.suffix == ".tpac":
        names = [item.name for item in read_package(output).items if item.kind == kinds.METAMESH]
    else:
        names = [mesh.name for mesh in read_model(output).body.meshes]
    assert len(names) == 2
    assert sorted(names) == sorted(etree.parse("set.xml").xpath("//Item/@mesh"))


def test_refit_onto_a_package_is_told_what_it_needs(run):
    output = run("refit", "cap.glb", "--to", kit_import()).output
    assert "is a package" in output
    assert "race.toml" in output
