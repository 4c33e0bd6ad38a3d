"""A body in parts loses the part that an item covers, and a tail is in one. Measured on what a build delivers."""

import pytest
from lxml import etree

import racekit
from morphs.cut import cut_body
from racekit.steps.appendages import never_hidden
from rig.human import HUMAN
from rig.humanoid.appendages import TAIL_LEG
from tests.support.creatures import write_draft_knobs
from tests.support.game import make_game
from tests.support.garments import boots, shirt, written
from tests.support.packages import write_package
from tests.support.stand_in_install import add_native_clips
from tpactool import AssetIndex, MeshPart, read_body
from tpactool.meshes import metamesh_item

ITEMS = {"wool_tunic": shirt, "ring_shirt": shirt, "soft_boots": boots}


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    game = add_native_clips(make_game(tmp_path_factory.mktemp("game")))
    meshes = [metamesh_item("Native", f"{id}_mesh", [MeshPart(make())], len(HUMAN)) for id, make in ITEMS.items()]
    write_package(game / "Modules/Native/AssetPackages/armour.tpac", meshes)
    return game


def test_no_item_hides_a_serpents_tail_and_its_boots_are_invisible(tmp_path, game):
    body = racekit.BodyRecipe(str(write_draft_knobs(tmp_path, "serpent")), layout="parts")
    recipe = racekit.Recipe("odd", body=body, armour=racekit.ArmourRecipe(items=("ring_shirt",)))
    module = racekit.build_race(recipe, parent=tmp_path / "out", game=game).module

    items = etree.parse(module / "ModuleData/items.xml")
    assert {*items.xpath("//Item[@mesh != 'odd_hidden']/@id")} == {"odd_wool_tunic", "odd_ring_shirt"}
    assert items.xpath("//Item[@id = 'odd_soft_boots_unseen']//@leg_armor") == ["3"]
    assert not items.xpath("//@covers_body | //@covers_legs | //@body_mesh_type")

    index = AssetIndex.of_modules([module])
    shown, tunic = (read_body(index, HUMAN, names) for names in (["odd_body", "odd_feet"], ["odd_wool_tunic_mesh"]))
    assert (shown.weights[:, TAIL_LEG].max(axis=0) > 0.4).all()
    assert shown.positions[:, 1].min() < tunic.positions[:, 1].min() - 0.4


def test_a_body_with_no_tail_may_be_hidden():
    dwarf = written("dwarf").bald
    assert never_hidden(dwarf, cut_body(dwarf.body)) == ()
