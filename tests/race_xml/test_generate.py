import re
import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given, strategies as st
from lxml import etree

from race_xml.documents import ACTION_SETS, BODY_PROPERTIES, ITEMS, MONSTERS, SKINS, TROOPS, load_native
from race_xml.game import open_game
from race_xml.generate import generate_module
from race_xml.spec import (
    CopyTroops,
    NewItem,
    NewTroop,
    Parts,
    RaceItem,
    RaceSpec,
    Selection,
    SkinBody,
    SwitchTroops,
    WholeBody,
)
from race_xml.xslt import XSL
from racekit_common.errors import RacekitError
from tests.support.game import make_game, make_module
from tests.support.real_data import needs_data
from tests.support.xml import by_id, flat, generate, load

TREE = Selection(trees=("imperial_recruit",))
TROLL = RaceSpec("cave_troll", scale=1.9)
ORC = RaceSpec(
    "orc",
    name="""<b>Grúm & "Sons'"</b>""",
    scale=1.3,
    skeleton="orc_skeleton",
    bodies=(
        SkinBody("man", WholeBody("orc_body", "orc_none")),
        SkinBody(
            "woman",
            Parts("f_body", "f_head", "f_hands", "f_feet", face_material="f_face", key_ranges={"face_ratio": (0, 1)}),
        ),
    ),
    measures={"weight": "160", "standing_eye_height": "3.4", "body_capsule": {"radius": "0.5", "pos1": "0, 0, 3"}},
    monster={"hit_points": 200, "CanRide": False, "CanKick": True, "CanJump": True, "body_capsule": {"radius": 0.7}},
    action_clips={"act_walk_forward_unarmed": "orc_walk", "act_idle_unarmed_1": "orc_idle", "act_sit_1": "orc_sit"},
    clip_swaps={"walk_forward_unarmed": "loses", "cheer_1": "orc_cheer", "facegen_character_creation_idle": "orc_new"},
    troops=(
        NewTroop("orc_chief", skills={"Bow": 90}, outfits=({"Head": "orc_hat"},)),
        CopyTroops(TREE),
        SwitchTroops(TREE),
    ),
    items=(NewItem("orc_hat", "hat", "Head"),),
)
DOCUMENTS = (SKINS, MONSTERS, ACTION_SETS, BODY_PROPERTIES, TROOPS, ITEMS)


def document_of(race, game, tmp_path, xml_id):
    return by_id(load(game, [generate(tmp_path, [race], game)[0]], xml_id).root)


def bindings(action_set):
    return {action.get("type"): action.get("animation") for action in action_set}


@pytest.mark.parametrize("install", ["game", pytest.param("real_game", marks=needs_data)])
def test_both_forms_give_equal_documents_and_leave_native_alone(request, tmp_path, install):
    game = request.getfixturevalue(install)
    races = [TROLL, replace(ORC, troops=ORC.troops[:2])]
    folders = [generate(tmp_path / form, races, game, form)[0] for form in ("plain", "xslt")]
    for xml_id in DOCUMENTS:
        plain, xslt = (load(game, [folder], xml_id) for folder in folders)
        before = flat(load(game, [], xml_id).root)[1:]
        assert not plain.problems and not xslt.problems
        assert flat(plain.root) == flat(xslt.root)
        assert flat(plain.root)[1 : len(before) + 1] == before != flat(plain.root)[1:]


@needs_data
@pytest.mark.parametrize("with_game", [True, False])
def test_the_cave_troll_is_complete(real_game, tmp_path, with_game):
    folder, _ = generate(tmp_path, [TROLL], real_game if with_game else None)
    skins, monsters, sets, troops = (by_id(load(real_game, [folder], i).root) for i in (*DOCUMENTS[:3], TROOPS))
    assert (len(skins["cave_troll"]), skins["cave_troll"].find("skin[@name='man']").get("min_scale")) == (10, "1.9")
    assert sum(name.startswith("cave_troll") for name in monsters) == 5
    assert sum(name.startswith("as_cave_troll_") for name in sets) == 89
    assert troops["cave_troll_warrior"].get("race") == "cave_troll"


def test_another_process_gives_the_same_bytes_and_loads_no_numpy(game):
    script = (
        "import sys, zlib; from race_xml.spec import *; from race_xml.game import open_game;"
        "from race_xml.generate import generate_module;"
        f"modules = [generate_module('m', [{ORC!r}], game) for game in (None, open_game(sys.argv[1]))];"
        "print(zlib.crc32(repr(modules).encode()));"
        "assert 'numpy' not in sys.modules"
    )
    first, second = (subprocess.check_output([sys.executable, "-c", script, game.folder]) for _ in range(2))
    assert first == second


def test_skins(game, tmp_path):
    races = document_of(ORC, game, tmp_path, SKINS)
    man, woman, *young = races["orc"]
    assert [float(skin.get("min_scale")) for skin in races["orc"]] == pytest.approx(
        [float(skin.get("min_scale")) * 1.3 / 1.07 for skin in races["human"]], abs=1e-4
    )
    assert {skin.get("skeleton") for skin in races["orc"]} == {"orc_skeleton"}
    assert (man.get("body_meta_mesh"), man.values().count("orc_none"), len(man.find("deform_keys"))) == (
        "orc_body",
        7,
        0,
    )
    assert [(hair.attrib, len(hair)) for hair in man.find("hair_meshes[@group_id]")] == [({}, 1), ({}, 1)]
    assert not races["orc"].findall(".//default_hair_meshes")
    for ours, native in zip(woman.iter("bone_scale"), races["human"][1].iter("bone_scale"), strict=True):
        assert float(ours.get("key_max")) - 1 == pytest.approx((float(native.get("key_max")) - 1) / 2, abs=1e-4)
    assert [skin.get("face_meta_mesh") for skin in young] == ["orc_none", "f_head"] * 4
    assert (woman.get("body_meta_mesh_shoulders"), woman.get("body_mesh_suffix")) == ("f_body", "")
    assert [(face.get("name"), face.get("lod_material")) for face in woman.find("face_textures")] == [
        ("f_face",) * 2
    ] * 2
    assert (len(woman.find("deform_keys")), woman.find("*/deform_key[@id='face_ratio']").get("key_min")) == (6, "0")


def test_natives_meshes_keep_all_but_their_size(game, tmp_path):
    races = document_of(TROLL, game, tmp_path, SKINS)
    for troll, human in zip(races["cave_troll"], races["human"], strict=True):
        assert {**troll.attrib, "min_scale": ""} == {**human.attrib, "min_scale": ""}
        assert flat(troll)[1:] == flat(human)[1:]


def test_variants_stay_in_proportion_to_the_root(game, tmp_path):
    monsters = document_of(ORC, game, tmp_path, MONSTERS)
    root, child, town = monsters["orc"], monsters["orc_child"], monsters["orc_settlement"]
    assert (root.get("base_monster"), root.get("monster_usage")) == (None, "human")
    assert dict(root.find("*/body_capsule").attrib) == {"radius": "0.7", "pos1": "0, 0, 3", "pos2": "0, 0, 0.8"}
    assert [child.get(name) for name in ("action_set", "weight", "standing_eye_height")] == [
        "as_orc_child",
        "60",
        "2.4",
    ]
    assert (town.get("hit_points"), town.get("weight")) == ("80", None)
    assert [town.find("Flags").get(flag) for flag in ("CanRide", "CanJump", "CanKick")] == ["false", "true", None]
    assert monsters["orc_settlement_fast"].get("base_monster") == "orc_settlement"
    tiny = document_of(RaceSpec("imp", monster={"weight": 1}), game, tmp_path, MONSTERS)
    assert tiny["imp_child"].get("weight") == "1"


def test_clips_are_bound_in_every_set_that_overrides_them(game, tmp_path):
    sets = document_of(ORC, game, tmp_path, ACTION_SETS)
    warrior = sets["as_orc_warrior"]
    assert (warrior.get("base_set"), warrior.get("skeleton")) == ("as_human_warrior", "orc_skeleton")
    assert bindings(warrior) == {**ORC.action_clips, "act_cheer_1": "orc_cheer"}
    assert bindings(sets["as_orc_female_warrior"]) == {
        "act_walk_forward_unarmed": "orc_walk",
        "act_run_forward_unarmed": "female_warrior_run_forward_unarmed",
    }
    assert bindings(sets["as_orc_facegen"]) == {"act_character_creation_idle": "orc_new"}
    assert sets["as_orc_villager"].find("action[@animation='orc_idle']").get("alternative_group") == "idle_unarmed"
    assert sets["as_orc_female_poses"].get("base_set") == "as_orc_poses"


@pytest.mark.parametrize("race", [TROLL, ORC])
def test_a_standalone_set_has_every_action(game, tmp_path, race):
    sets = document_of(replace(race, sets="standalone"), game, tmp_path, ACTION_SETS)
    own = sets[f"as_{race.id}_warrior"]
    assert (own.get("base_set"), own.get("movement_system")) == (None, "bipedal")
    assert bindings(own).keys() == bindings(sets["as_human_warrior"]).keys() | race.action_clips.keys()


def test_other_mods_reach_neither_the_plain_form_nor_the_list_of_clones(tmp_path):
    game = open_game(make_game(tmp_path / "game"))
    clean = generate_module("m", [TROLL], game).files
    giant, _ = generate(game.modules_folder, [RaceSpec("human_giant")], game)
    make_module(
        game.modules_folder / "heavy",
        {"ModuleData/monsters.xml": '<Monsters><Monster id="human" weight="9"/></Monsters>'},
    )
    assert generate_module("m", [TROLL], open_game(game.folder)).files == clean
    troll, _ = generate(tmp_path, [TROLL], None)
    for xml_id in (MONSTERS, ACTION_SETS):
        assert not [name for name in by_id(load(game, [giant, troll], xml_id).root) if "troll_giant" in name]


@given(
    st.text(st.characters(exclude_categories=("Cc", "Cs", "Cn"), exclude_characters="{}"), min_size=1)
    | st.just(ORC.name)
)
def test_a_name_stays_text(game, name):
    race = RaceSpec("orc", name=f"A{name}z", troops=(CopyTroops(Selection(ids=("imperial_archer",))),))
    files = generate_module("orc", [race], game).files
    assert etree.fromstring(files["SubModule.xml"]).find("Name").get("value") == race.name
    written = etree.fromstring(files["ModuleData/troops.xml"])[0].get("name")
    assert written == f"{{=rk_troop_orc_imperial_archer}}{race.name} Imperial Archer"


def traps_in(root):
    """What lxml lets pass and the game's processor does not."""

    def find(path):
        return root.xpath(path, namespaces={"xsl": XSL})

    expressions = " ".join(find("//@select | //@test | //@match"))
    sets_itself = "xsl:attribute | xsl:choose/*/xsl:attribute"
    copies = [(c, c.xpath(f"({sets_itself})/@name", namespaces={"xsl": XSL})) for c in find("//xsl:copy")]
    others = {
        c: " ".join(o.get("select") for o in c.findall(f"{{{XSL}}}copy-of") if "@*" in o.get("select"))
        for c, _ in copies
    }
    traps = {
        "set twice": any(others[c] and f" {name} " not in others[c] for c, names in copies for name in names),
        "id not first": any("id" in names[1:] for _, names in copies) or find("//action_set[name(@*[1]) != 'id']"),
        "text": find("//xsl:text | //text()[normalize-space()][not(parent::xsl:attribute | parent::xsl:message)]"),
        "other files": find("//xsl:include | //xsl:import") or "document(" in expressions,
        "extension": set(re.findall(r"\w+:[\w-]+(?=\()", expressions)) - {"exsl:node-set"} or find("/*[@version!=1]"),
        "variable in match": any("$" in match or "current()" in match for match in find("//@match")),
        "raw arithmetic": [
            select for select in find("//xsl:attribute/xsl:value-of/@select")
            if " div " in select and not select.startswith("format-number(round(")
        ],
        "no identity": not find("xsl:template[@match='/*']/xsl:copy//*[@select='node()']"),
    }  # fmt: skip
    return {name for name, found in traps.items() if found}


@pytest.mark.parametrize("with_game", [True, False])
def test_the_stylesheets_avoid_each_trap(game, with_game):
    race = replace(ORC, items=(*ORC.items, RaceItem("iron_cap", "cap")))
    files = generate_module("m", [TROLL, race], game if with_game else None, "xslt").files
    sheets = {path: etree.fromstring(text) for path, text in files.items() if path.endswith(".xslt")}
    assert len(sheets) == (7 if with_game else 8)
    for path, root in sheets.items():
        assert not traps_in(root), path
        assert len(etree.fromstring(files[path.replace(".xslt", ".xml")])) == 0
    for stem in ("skins", "monsters", "action_sets"):
        assert b'terminate="yes"' in files[f"ModuleData/{stem}.xslt"]
    rows = [row.get("id") for row in etree.fromstring(files["ModuleData/project.mbproj"])]
    assert len(rows) == len(set(rows)) == 3


def test_the_trap_reader_sees_each_trap():
    root = etree.fromstring(f"""<xsl:stylesheet version="1.0" xmlns:xsl="{XSL}"><xsl:include href="x"/>
        <xsl:template match="a[@id=$x]"><xsl:copy><xsl:copy-of select="@*"/><xsl:attribute name="size">
        <xsl:value-of select="@size div 3"/></xsl:attribute><xsl:attribute name="id"/></xsl:copy>
        <xsl:text>&#10;</xsl:text><xsl:value-of select="str:replace(., 'a', 'b')"/></xsl:template></xsl:stylesheet>""")
    assert len(traps_in(root)) == 8


def test_a_missing_human_is_an_error_in_both_forms(tmp_path):
    game = open_game(make_game(tmp_path / "game"))
    (game.native.folder / "ModuleData" / "skins.xml").write_text("<skins/>")
    with pytest.raises(RacekitError, match="needs the human race"):
        generate_module("m", [TROLL], game)
    (problem,) = load(game, [generate(tmp_path, [TROLL], None)[0]], SKINS).problems
    assert "needs the human race" in problem.message


def test_an_install_of_native_alone_gets_a_race_and_no_troop(tmp_path):
    folder = make_game(tmp_path)
    (folder / "Modules" / "SandBoxCore" / "SubModule.xml").unlink()
    module = generate_module("m", [TROLL], open_game(folder))
    assert (len(module.files), module.troops) == (5, ())
    assert "no troop" in module.notes[0]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"id": "Hill Troll"}, 'such as "hill_troll"'),
        ({"id": "../x"}, "cannot be a race id"),
        ({"id": "orc\n"}, "cannot be a race id"),
        ({"id": ""}, "cannot be a race id"),
        ({"id": "x" * 26}, "25 at most"),
        ({"id": "human"}, "already uses"),
        ({"id": "horse"}, "already uses"),
        ({"id": "com1"}, "Windows"),
        ({"id": "sandbox"}, "own modules"),
        ({"name": "a\x00b"}, "control character"),
        ({"scale": 0}, "scale"),
        ({"scale": float("nan")}, "scale"),
        ({"sets": "copy"}, "standalone"),
        ({"skeleton": ""}, "cannot name an asset"),
        ({"monster": {"hitpoints": 5}}, 'Did you mean "hit_points"'),
        ({"monster": {"canride": False}}, 'Did you mean "CanRide"'),
        ({"monster": {"base_monster": "human"}}, "cannot set"),
        ({"monster": {"weight": 80.5}}, "whole number"),
        ({"monster": {"hit_points": True}}, "whole number"),
        ({"monster": {"hand_num_bones_for_ik": 200}}, "127"),
        ({"monster": {"arm_length": "1,5"}}, "with a point"),
        ({"monster": {"arm_length": float("inf")}}, "a number"),
        ({"monster": {"eye_offset_wrt_head": [1, 2]}}, "three numbers"),
        ({"monster": {"CanRide": 0}}, "true or false"),
        ({"monster": {"move_adder_bone_0": 3}}, "a name"),
        ({"monster": {"body_capsule": {"radus": 1}}}, "radius"),
        ({"monster": {"body_capsule": {"radius": 0}}}, "above 0"),
        ({"action_clips": {"act_chear_1": "x"}}, 'Did you mean "act_cheer_1"'),
        ({"clip_swaps": {"cheer_1": "é" * 32}}, "63 bytes"),
    ],
)
def test_a_bad_spec_gets_one_message(game, changes, words):
    with pytest.raises(RacekitError, match=words):
        generate_module("m", [replace(TROLL, **changes)], game)


@pytest.mark.parametrize("other", ["orc", "orc_child", "orc_female"])
def test_races_whose_ids_would_meet_are_refused(other):
    with pytest.raises(RacekitError, match="has too"):
        generate_module("m", [RaceSpec("orc"), RaceSpec(other)], None)


def test_plain_xml_needs_a_game_and_races_keep_their_order(game):
    with pytest.raises(RacekitError, match="--game"):
        generate_module("m", [TROLL], None, "plain")
    skins = generate_module("m", [RaceSpec("b"), RaceSpec("a")], game).files["ModuleData/skins.xml"]
    assert list(by_id(etree.fromstring(skins))) == ["b", "a"]
    assert list(by_id(load_native(game, SKINS))) == ["human"]


def test_races_in_one_module_share_one_row_for_each_id():
    project = generate_module("horde", [RaceSpec("orc"), RaceSpec("elf")], None).files["ModuleData/project.mbproj"]
    assert [project.count(xml_id) for xml_id in (b"soln_skins", b"soln_action_sets")] == [1, 1]
