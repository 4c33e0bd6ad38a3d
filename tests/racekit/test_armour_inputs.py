from dataclasses import replace

import numpy as np
import pytest

from armour.batch import new_names
from armour.bind import on_human_bones, repaired
from armour.pieces import MeshName, Piece, Refitter, worn_on
from racekit.inputs.armour import PieceLoader
from racekit.native import human_body, preset_body
from racekit.recipe import PieceRecipe
from racekit_common.errors import RacekitError
from rig.formats.files import write_model
from rig.human import HUMAN
from rig.rotations import about, to_matrix
from tests.support.garments import boots, helmet, second_skin, shirt, skirt, worn, written
from tests.support.packages import write_package
from tests.support.rigs import make_rig
from tpactool.index import AssetIndex
from tpactool.meshes import MeshPart, metamesh_item


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("mail", ("mail", "", 0)),
        ("mail.1", ("mail", "", 0)),
        ("Mail_Converted_Slim.LOD2.0", ("Mail", "_converted_slim", 2)),
        ("mail_female_lod3", ("mail", "_female", 3)),
        ("_male", ("_male", "", 0)),
    ],
)
def test_names_are_read_as_the_kit_reads_them(name, parts):
    found = MeshName.of(name)
    assert (found.piece, found.variant, found.lod) == parts


def test_a_turned_and_scaled_export_with_older_names_is_put_right():
    names = tuple(f"bip01_{name}_{number}" for number, name in enumerate(HUMAN.names))
    export = worn(shirt(), skeleton=replace(HUMAN, names=names)).moved(to_matrix(about(np.eye(3)[2], np.pi)), 100)
    assert on_human_bones(export)[0].positions == pytest.approx(shirt().positions, abs=1e-6)


def test_other_skeletons_are_refused():
    with pytest.raises(RacekitError, match="another skeleton"):
        on_human_bones(make_rig())
    with pytest.raises(RacekitError, match="not the human's places"):
        on_human_bones(written("dwarf").body)
    with pytest.raises(RacekitError, match="does not lie on the human"):
        repaired([helmet().transformed(np.eye(3), np.array([0, 0, -1.7]))])


def test_a_loose_vertex_and_a_bare_buckle_get_stated_fallbacks():
    cloth = shirt()
    stray = cloth.with_vertices(np.append(np.arange(len(cloth.positions)), 0), cloth.triangles)
    stray.positions[-1] = 1e9
    buckle = replace(helmet(), weights=helmet().weights * 0).transformed(0.1 * np.eye(3), np.array([0, 0.16, 0.95]))
    (cloth, buckle), notes = repaired([stray, buckle])
    assert np.abs(cloth.positions).max() < 2
    assert buckle.weight_on(HUMAN.indices(["pelvis", "spine", "spine1"])).min() > 0.9
    assert [note.split()[1:4] for note in notes] == [["on", "no", "face"], ["with", "no", "weights"]]


def test_a_file_is_sorted_into_pieces_and_variants(tmp_path):
    buckle = replace(skirt("Buckle"), weights=skirt().weights * 0).transformed(
        0.02 * np.eye(3), np.array([0, 0.2, 1.2])
    )
    write_model(tmp_path / "set [1].glb", worn(shirt("mail_slim"), shirt("mail"), shirt("mail.lod1"), boots(), buckle))
    rack = PieceLoader()
    rack.add_files(str(tmp_path / "set [1]*.glb"))
    found = {p.name: {variant: [m.name for m in meshes] for variant, meshes in p.variants.items()} for p in rack.pieces}
    assert found == {
        "mail": {"": ["mail", "mail.lod1", "Buckle"], "_slim": ["mail_slim", "Buckle"]},
        "boots": {"": ["boots"]},
    }

    rack = PieceLoader()
    for mesh in (None, "boots", "bots"):
        rack.add_file(tmp_path / "set [1].glb", PieceRecipe(file="", mesh=mesh))
    assert [piece.name for piece in rack.pieces] == ["set [1]", "boots"]
    assert 'Did you mean "boots"' in rack.failures[0].remedy


def test_the_slot_is_guessed_from_the_bones():
    gloves = second_skin("gloves", 0, 1.2, reach=1)
    gloves = gloves.part((np.abs(gloves.positions[:, 0]) > 0.6)[gloves.triangles].all(axis=1))
    pieces = (helmet(), shirt(), boots(), gloves, second_skin("mantle", 1.4, 1.55))
    assert [worn_on(worn(piece)) for piece in pieces] == ["Head", "Body", "Leg", "Gloves", "Cape"]


def test_the_installs_human_is_used_only_when_it_is_whole(tmp_path):
    parts = {"body": shirt(), "feet": boots(), "hands": skirt(), "head": helmet()}
    items = [metamesh_item("Native", f"{part}_male_a", [MeshPart(mesh)], 28) for part, mesh in parts.items()]
    write_package(tmp_path / "all.tpac", items)
    write_package(tmp_path / "some.tpac", items[1:])
    assert len(human_body(AssetIndex.of_packages([tmp_path / "all.tpac"])).meshes) == 4
    assert human_body(AssetIndex.of_packages([tmp_path / "some.tpac"])) is preset_body()


@pytest.mark.parametrize("variants", [[""], ["", "_slim"], ["", "_converted"], ["", "_male"], ["", "_slim", "_female"]])
def test_a_woman_of_her_own_shape_is_never_drawn_in_the_mans_cut(variants):
    piece = Piece("mail", dict.fromkeys(variants, (shirt(),)))
    plan = Refitter("module", "his", "hers", has_woman=True).plan(piece)
    for looked_for in (("_female", "_converted", ""), ("_female", "_converted_slim", "")):  # bare-handed, gloved
        assert next(plan[variant][1] for variant in looked_for if variant in plan) == "hers"


def test_no_pieces_name_is_a_cut_of_anothers():
    names = new_names([Piece(name, {}) for name in ("mail", "mail_slim", "hood_female", "hood")], "orc")
    assert list(names) == ["orc_mail", "orc_mail_slim_2", "orc_hood_female", "orc_hood_2"]


def test_a_cloth_proxy_is_no_piece_unless_its_file_is_named(tmp_path):
    write_model(tmp_path / "both.glb", worn(shirt("robe"), shirt("clo_robe")))
    write_model(tmp_path / "proxy.glb", worn(shirt("clo_cape")))
    rack = PieceLoader()
    rack.add_files(str(tmp_path))
    rack.add_files(str(tmp_path / "proxy.glb"))
    assert ([piece.name for piece in rack.pieces], rack.failures) == (["robe", "clo_cape"], [])
