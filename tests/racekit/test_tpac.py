"""racekit tpac list, dump, verify, extract and pack."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from racekit_common.files import write_file
from rig.formats.files import read_model
from rig.human import HUMAN
from rig.rotations import degrees_between
from tests.support.packages import race_items, sheet, wiggle, write_module, write_package
from tpactool import kinds
from tpactool.animations import master_item, read_clip
from tpactool.cache import cache_chunks, read_cache
from tpactool.formats.metamesh import MetameshRecord
from tpactool.formats.optimized import Optimized
from tpactool.formats.texture import TextureRecord
from tpactool.guids import NO_GUID, guid_text
from tpactool.items import Item, Segment
from tpactool.meshes import MeshPart, metamesh_item
from tpactool.package import read_package
from tpactool.skeletons import nameless_skeleton


@pytest.fixture
def package(tmp_path):
    return write_package(tmp_path / "troll.tpac", race_items())


@pytest.fixture
def module(tmp_path):
    return write_module(tmp_path / "Troll", race_items(), editor_sources=[])


def of_kind(kind, items=None):
    return next(item for item in items or race_items() if item.kind == kind)


def cache_with(module, kind):
    return next(path for path in module.glob("RuntimeDataCache/*") if read_cache(path)[0].segment.kind == kind)


def make_stale(cache):
    write_file(cache, cache_chunks([replace(entry, inputs=(1, 2)) for entry in read_cache(cache)]))


@pytest.mark.parametrize(
    ("words", "names"),
    [
        (["--type", "Clips", "-t", "mesh"], {"troll_walk", "troll_body"}),
        (["--name", "TROLL_PALETTE"], {"troll_palette"}),
        (["--name", "*_[dn]"], {"troll_palette_d", "troll_palette_n"}),
        (["--name", "skel"], {"troll_skeleton"}),
        (["--name", "absent"], set()),
    ],
)
def test_list_filters(run, package, words, names):
    result = run("tpac", "list", package.parent, "--json", *words)
    assert {asset["name"] for asset in json.loads(result.stdout)["assets"]} == names


def test_list_goes_on_past_a_broken_package_and_reads_caches(run, module):
    (module / "Assets/broken.tpac").write_bytes(b"TPAC")
    result = run("tpac", "list", module)
    assert result.exit_code == 2
    assert f"{guid_text(race_items()[0].guid)}  skeleton  troll_skeleton" in result.stdout
    assert "broken.tpac is damaged at offset 4" in result.stderr
    assert "vertex stream" in run("tpac", "list", module / "RuntimeDataCache").stdout
    assert "input_hashes" in run("tpac", "dump", module / "RuntimeDataCache").stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["list", "absent.tpac"], "does not exist"),
        (["list", "empty"], "no .tpac"),
        (["list", "troll.tpac", "-t", "skelton"], 'Did you mean "skeleton"'),
        (["dump", "troll.tpac", "-n", "trol_body"], 'Did you mean "troll_body"'),
        (["extract", "troll.tpac", "--format", "obj"], "Use glb"),
        (["extract", "troll.tpac", "-t", "material"], "None of those"),
        (["extract", "troll.tpac", "--skeleton", "horse"], 'no skeleton "horse"'),
        (["pack", "empty"], "no Assets folder"),
    ],
)
def test_bad_input_gets_a_remedy(run, package, monkeypatch, words, message):
    monkeypatch.chdir(package.parent)
    (package.parent / "empty").mkdir()
    result = run("tpac", *words)
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert sorted(path.name for path in package.parent.rglob("*")) == ["empty", "troll.tpac"]


def test_dump_has_tables_and_names_what_records_refer_to(run, module):
    lines = [line.split() for line in run("tpac", "dump", module).stdout.splitlines()]
    assert ["2", "l_calf", "1"] in [line[:3] for line in lines]
    assert ["1", "l_thigh", "1", "biped_thigh_l", "legs", "8"] in [line[:6] for line in lines]
    assert ["1", "0", "ik", "knee", "l_calf", "l_thigh"] in [line[:6] for line in lines]
    assert ["master:", guid_text(of_kind(kinds.MASTER).guid), "(troll_take)"] in lines


def test_a_full_dump_has_every_vertex(run, package):
    (asset,) = json.loads(run("tpac", "dump", package, "-t", "metamesh", "--full", "--json").stdout)["assets"]
    assert np.allclose(
        np.unique(asset["segments"][2]["record"]["positions"], axis=0), np.unique(sheet().positions, axis=0)
    )
    assert run("tpac", "dump", package, "--full").exit_code == 0


def faults(run, path):
    result = run("tpac", "verify", path, "--json")
    report = json.loads(result.stdout)
    return result.exit_code, [
        fault["code"] for check in report["packages"] + report["caches"] for fault in check["faults"]
    ]


def test_what_we_write_verifies(run, package, module):
    assert faults(run, package) == faults(run, module) == (0, [])
    assert "Caches: 5." in run("tpac", "verify", module).stdout


def changed(kind, record, **fields):
    item = of_kind(kind)
    new = replace(record.of(item), **fields)
    return item.with_segment(new.segment(item.guid)) if record.DATA else item.with_metadata(new.build())


def wrong_vertex_count():
    mesh = MetameshRecord.of(of_kind(kinds.METAMESH)).meshes[0]
    return changed(kinds.METAMESH, MetameshRecord, meshes=(replace(mesh, vertex_count=3),))


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (lambda: replace(of_kind(kinds.CLIP), stored_checksum=1), (1, ["hash-stale"])),
        (lambda: replace(of_kind(kinds.CLIP), stored_checksum=0), (0, ["hash-zero"])),
        (
            lambda: of_kind(kinds.CLIP).with_segment(replace(of_kind(kinds.CLIP).segments[0], hash=1)),
            (1, ["hash-stale"]),
        ),
        (lambda: of_kind(kinds.MATERIAL).with_metadata(bytes(30)), (1, ["package-corrupt"])),
        (lambda: of_kind(kinds.CLIP).with_metadata(b"\x63" + bytes(9)), (0, ["opaque"])),
        (lambda: Item(b"?" * 16, NO_GUID, "new", b"?", (Segment.of(NO_GUID, b"?" * 16, b"?"),)), (0, ["opaque"])),
        (lambda: changed(kinds.CLIP, Optimized, runtime_size=9), (1, ["clip-segment-invalid"])),
        (lambda: changed(kinds.TEXTURE, TextureRecord, pixel_hash=9), (1, ["texture-invalid"])),
        (lambda: changed(kinds.TEXTURE, TextureRecord, width=64), (1, ["texture-invalid"])),
        (wrong_vertex_count, (1, ["mesh-data-mismatch"])),
    ],
)
def test_verify_finds_each_fault(run, tmp_path, make, expected):
    assert faults(run, write_package(tmp_path / "a.tpac", [make()])) == expected


def test_verify_finds_padding_and_stale_or_missing_caches(run, package, module):
    package.write_bytes(package.read_bytes() + bytes(8))
    assert faults(run, package) == (1, ["package-padded"])
    cache_with(module, kinds.PIXELS).unlink()
    assert faults(run, module) == (0, ["cache-missing"])
    make_stale(cache_with(module, kinds.OPTIMIZED))
    assert faults(run, module / "Assets/troll_walk_anm.tpac") == (1, ["cache-stale"])


@pytest.mark.parametrize(("models", "images"), [("glb", "png"), ("fbx", "dds")])
def test_extract_takes_data_from_the_caches(run, module, tmp_path, models, images):
    out = tmp_path / "out"
    assert run("tpac", "extract", module, "-o", out, "--format", models, "--format", images).exit_code == 0
    body = read_model(out / f"meshes/troll_body.{models}").body
    assert (
        body.skeleton.names == read_model(out / f"skeletons/troll_skeleton.{models}").body.skeleton.names == HUMAN.names
    )
    assert np.allclose(body.weights[:, 2], body.positions[:, 2], atol=1e-4)
    assert body.meshes[0].material.colour_map
    master = read_model(out / f"masters/troll_take.{models}").takes[0].load()
    assert degrees_between(master.rotations, wiggle().rotations).max() < 0.01
    assert read_model(out / f"clips/troll_walk.{models}").takes[0].load().seconds == pytest.approx(0.5, abs=0.03)
    with Image.open(out / f"textures/troll_palette_d.{images}") as image:
        assert np.allclose(image.getpixel((0, 0))[:3], (188, 124, 89), atol=2)


def test_extract_says_what_it_lacked(run, module, tmp_path):
    shutil.rmtree(module / "RuntimeDataCache")
    horse = nameless_skeleton(np.zeros((32, 3)))
    strangers = [
        metamesh_item("m", "saddle", [MeshPart(sheet())], 32),
        master_item("m", "trot", wiggle(3, horse), horse, NO_GUID),
    ]
    write_package(module / "Assets/horse_geo.tpac", strangers)
    result = run("tpac", "extract", module, "-o", tmp_path / "out")
    assert result.exit_code == 0
    assert all(words in result.stdout for words in ("has no pixels", "bones are numbered", "skeleton of 32 bones"))
    assert len(read_model(tmp_path / "out/meshes/saddle.glb").body.skeleton) == 32
    assert (tmp_path / "out/clips/troll_walk.glb").exists()  # from its master


def test_no_name_leads_extract_out_of_its_folder(run, tmp_path):
    names = ["../../up", str(tmp_path / "absolute"), "..\\..\\back", "..", "nul", "a\0b", "Same", "same", "\udcff"]
    items = [replace(of_kind(kinds.TEXTURE), name=name, guid=bytes([n]) * 16) for n, name in enumerate(names)]
    package = write_package(tmp_path / "a.tpac", items)
    assert run("tpac", "extract", package, "-o", tmp_path / "deep/out", "--json").exit_code == 0
    written = [path for path in tmp_path.rglob("*") if path.is_file() and path != package]
    assert [path.parent for path in written] == [tmp_path / "deep/out/textures"] * len(names)


def test_extract_keeps_a_file_that_the_user_changed(run, package, tmp_path):
    words = ("tpac", "extract", package, "-n", "troll_palette_d", "-o", tmp_path)
    assert run(*words).exit_code == run(*words).exit_code == 0
    (image := tmp_path / "textures/troll_palette_d.png").write_bytes(b"painted over")
    assert (run(*words).exit_code, image.read_bytes()) == (2, b"painted over")
    assert run(*words, "--force").exit_code == 0
    assert image.read_bytes().startswith(b"\x89PNG")


def payloads(items):
    return {item.guid: [(s.kind, s.owner, s.read()) for s in item.segments] for item in items}


def test_pack_gives_back_the_published_form(run, module):
    assert run("tpac", "pack", module).exit_code == 0
    packed = module / "AssetPackages/pack0.tpac"
    assert payloads(read_package(packed).items) == payloads(race_items())
    assert faults(run, packed) == (0, [])
    assert "exists already" in run("tpac", "pack", module).stderr
    assert "inside Assets" in run("tpac", "pack", module, "-o", module / "Assets").stderr


def test_pack_cooks_what_it_can_and_refuses_the_rest(run, module, tmp_path):
    cache_with(module, kinds.VERTEX_STREAM).unlink()
    make_stale(cache_with(module, kinds.OPTIMIZED))
    assert "2 vertex streams or clips" in run("tpac", "pack", module, "-o", tmp_path / "a.tpac").stdout
    items = read_package(tmp_path / "a.tpac").items
    assert payloads([of_kind(kinds.METAMESH, items)]) == payloads([of_kind(kinds.METAMESH)])
    assert degrees_between(read_clip(of_kind(kinds.CLIP, items), HUMAN).rotations, wiggle().rotations[1:]).max() < 0.02
    cache_with(module, kinds.PIXELS).unlink()
    assert "only the Modding Kit" in run("tpac", "pack", module, "-o", tmp_path / "b.tpac").stderr
    assert not (tmp_path / "b.tpac").exists()
