import struct
import subprocess
import sys
import uuid
from dataclasses import replace

import pytest

from racekit_common.errors import RacekitError
from tests.support.packages import module_files, race_items, write_module, write_package
from tpactool import kinds
from tpactool.errors import DamagedError, UnknownLayoutError
from tpactool.folders import file_names, loaded_tree
from tpactool.formats.metamesh import MetameshRecord
from tpactool.formats.texture import TextureRecord
from tpactool.guids import NO_GUID, guid_text, parse_guid, stable_guid
from tpactool.index import AssetIndex
from tpactool.items import Item, Segment
from tpactool.layout import RecordVersions, versions_of
from tpactool.package import Package, package_chunks, read_package, read_table

STRANGE = bytes(range(16))


def opaque(name, guid, kind=STRANGE):
    return Item(kind, guid * 16, name, b"record", (Segment.of(guid * 16, STRANGE, b"payload" * 9),))


def test_guids_use_microsofts_byte_order():
    assert guid_text(STRANGE) == str(uuid.UUID(bytes_le=STRANGE))
    assert parse_guid("{03020100-0504-0706-0809-0A0B0C0D0E0F}") == STRANGE


def test_stable_guids_differ_by_module_type_and_name_and_look_like_the_kits():
    keys = [("a", kinds.CLIP, "bc"), ("ab", kinds.CLIP, "c"), ("a", kinds.MASTER, "bc"), ("a", kinds.CLIP, "b")]
    guids = {stable_guid(*key) for key in keys * 2}
    assert len(guids) == 4
    assert {uuid.UUID(bytes_le=guid).version for guid in guids} == {4}


def test_an_item_with_nothing_in_it_has_these_bytes():
    expected = b"TPAC\2\0\0\0" + STRANGE + struct.pack("<IQ", 1, 65) + kinds.CLIP + NO_GUID + b"\0\0\0\0\1\0\0\0x"
    expected += struct.pack("<QQII", 0, 0x34C96ACDCADB1BBB, 0, 0)
    assert b"".join(package_chunks(Package(STRANGE, (Item(kinds.CLIP, NO_GUID, "x", b""),)))) == expected


@pytest.mark.parametrize("version", [1, 2])
def test_order_stale_hashes_and_bad_text_are_written_back_as_read(tmp_path, version):
    items = (replace(opaque("z\udcff", b"z"), stored_checksum=7), opaque("a", b"a"))
    (path := tmp_path / "a.tpac").write_bytes(b"".join(package_chunks(Package(STRANGE, items, version))))
    package = read_package(path)
    assert [item.stored_checksum for item in package.items] == [7, items[1].checksum]
    assert package.items[0].data(STRANGE) == b"payload" * 9
    assert b"".join(package_chunks(package)) == path.read_bytes()


def test_a_new_package_refuses_two_items_of_one_guid():
    with pytest.raises(RacekitError, match="one GUID"):
        Package.of(STRANGE, [opaque("a", b"a"), opaque("b", b"a")])


def test_a_newer_container_is_named(tmp_path):
    (path := tmp_path / "a.tpac").write_bytes(b"TPAC\3" + bytes(40))
    with pytest.raises(UnknownLayoutError, match="container version 3"):
        read_table(path)


def test_a_size_that_lz4_cannot_reach_is_refused_before_allocating(tmp_path):
    item = opaque("big", b"a")
    path = write_package(tmp_path / "a.tpac", [item.with_segment(replace(item.segments[0], size=1 << 30))])
    with pytest.raises(DamagedError, match=r'"big".* at offset \d+: .*can\'t contain'):
        read_package(path).items[0].data(STRANGE)


def test_the_index_imports_neither_numpy_nor_construct():
    code = "import sys, racekit.api.tpac.list; sys.exit(bool({'numpy', 'construct'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_clashes_end_as_in_the_game(tmp_path):
    write_package(tmp_path / "A/AssetPackages/a.tpac", [opaque("kept", b"1"), opaque("moved", b"2")])
    write_package(tmp_path / "B/assetpackages/deep/B.TPAC", [opaque("dropped", b"1"), opaque("moved", b"3")])
    (tmp_path / "B/assetpackages/broken.tpac").write_bytes(b"no")
    index = AssetIndex.of_modules([tmp_path / "A", tmp_path / "B", tmp_path / "absent"])
    assert index.by_guid(b"1" * 16).name == "kept"
    assert index.find(STRANGE, "dropped") is None
    assert index.find(STRANGE, "moved").guid == b"3" * 16
    assert len(index.entries) == 4
    assert [path.name for path in index.faults] == ["broken.tpac"]


def test_assets_load_only_beside_their_sources(tmp_path):
    for name in ("assets", "AssetPackages"):
        (tmp_path / name).mkdir()
    assert loaded_tree(tmp_path).name == "AssetPackages"
    (tmp_path / "ASSETSOURCES").mkdir()
    assert loaded_tree(tmp_path).name.lower() == "assets"


def test_both_layouts_give_the_game_the_same_data(tmp_path):
    editable = write_module(tmp_path / "Troll", race_items(), editor_sources=[])
    assert sorted(path.name for path in editable.iterdir()) == ["AssetSources", "Assets", "RuntimeDataCache"]
    inline = {s.kind for path in editable.glob("Assets/*") for item in read_package(path).items for s in item.segments}
    assert not inline & kinds.COOKED
    index = AssetIndex.of_modules([editable])
    for item in race_items():
        loaded = index.load(index.find(item.kind, item.name))
        assert [loaded.data(s.kind, s.owner) for s in item.segments] == [s.read() for s in item.segments]


def test_the_same_items_give_the_same_bytes_in_any_order():
    files = module_files("Troll", race_items())
    assert list(files) == ["AssetPackages/Troll.tpac"]
    assert files == module_files("Troll", reversed(race_items.__wrapped__()))


def test_record_versions_follow_the_installs(tmp_path):
    assert versions_of(AssetIndex([])) == RecordVersions(mesh=1, texture=2)
    native = AssetIndex.of_modules([write_module(tmp_path / "Native", race_items(), versions=RecordVersions(2, 3))])
    assert versions_of(native) == RecordVersions(2, 3)
    assert TextureRecord.of(native.load(native.of_kind(kinds.TEXTURE)[0])).description_version == 2
    assert MetameshRecord.of(native.load(native.of_kind(kinds.METAMESH)[0])).meshes[0].version == 2


def test_file_names_are_safe_and_distinct():
    names = ["../../x", "C:\\y", "NUL", "con.lod1", "a|b", "A_B", "..", "", "é" * 300]
    assert list(file_names(names)) == ["_.._x", "C__y", "_NUL", "_con.lod1", "a_b", "A_B_2", "_", "__2", "é" * 60]
