"""Hair, colours, women and children, measured on the delivered files."""

import numpy as np
import pytest

import racekit
from race_xml.covers import HELMET_COVERS, cover_of
from race_xml.game import open_game
from race_xml.spec import Parts, RaceSpec, SkinBody, Style
from racekit.preview.delivery import Delivery
from racekit.preview.files import people_of
from rig.formats.files import write_model
from tests.support.game import make_game
from tests.support.garments import helmet, worn
from tests.support.races import write_race
from tests.support.wigs import bowl, heights_over
from tests.support.xml import by_id, generate, load

TABLES = """
[body]
model = "body.toml"
[looks]
hair = ["hair/*.glb"]
hair_colours = ["#1c1410", "#a5532a"]
[armour]
files = ["pot.glb"]
"""


@pytest.fixture(scope="module")
def dwarves(tmp_path_factory):
    home = tmp_path_factory.mktemp("looks")
    game, folder = make_game(home / "game"), write_race(home, "dwarf", TABLES)
    (folder / "body.toml").write_text('preset = "dwarf"\ndetail = 0.3')
    write_model(folder / "hair" / "wig.glb", bowl(7.0, (3, -2, 40)))
    write_model(folder / "pot.glb", worn(helmet("pot")))
    build = racekit.build_race(folder, game=game)
    return build, people_of(Delivery.of(build.module, open_game(game)), "dwarf")


def heights_over_head(people, name, prefix="dwarf"):
    return heights_over(people.delivery.meshes(f"{prefix}_head")[:1], people.delivery.meshes(name))


def last_hair(people, prefix):
    return max(e.name for e in people.delivery.own_index.entries if e.name[:-1] == f"{prefix}_hair_")


def test_a_preset_brings_its_woman_its_child_and_its_styles(dwarves):
    build, people = dwarves
    assert build.audit.findings == ()
    man, woman, child = people.skin_at(False, 30), people.skin_at(True, 30), people.skin_at(False, 3)
    assert [skin.mesh("face_meta_mesh") for skin in (man, woman, child)] == [
        "dwarf_head",
        "dwarf_female_head",
        "dwarf_child_head",
    ]
    assert [[bool(forms) for forms in skin.styles["beard"]] for skin in (man, woman, child)] == [
        [False, True],
        [False] * 2,
        [False] * 2,
    ]
    assert man.styles["hair"][1]["type1"] == "dwarf_hair_1_covered"
    assert not any(mesh.morphs for mesh in people.delivery.meshes("dwarf_hair_1"))
    assert np.allclose(man.gradient("hair"), np.array([[0x1C, 0x14, 0x10], [0xA5, 0x53, 0x2A]]) / 255, atol=1e-3)


@pytest.mark.parametrize("prefix", ["dwarf", "dwarf_female", "dwarf_child"])
def test_hair_from_another_head_is_fitted_to_each_scalp(dwarves, prefix):
    _, people = dwarves
    scale = people.skin_at("female" in prefix, 15 if "child" in prefix else 30).min_scale / 1.07
    heights = scale * heights_over_head(people, last_hair(people, prefix), prefix)
    assert heights.min() > -0.002 and np.quantile(heights, 0.95) < 0.002


def test_a_helmet_presses_the_hair_flat_and_a_bare_head_does_not(dwarves):
    _, people = dwarves
    bare, helm = (cover_of(people.item(id).find(".//Armor")) for id in ("dwarf_bare_head", "dwarf_pot"))
    forms = people.skin_at(False, 30).styles["hair"][1]
    assert HELMET_COVERS[bare] == helm
    assert heights_over_head(people, forms[bare.hair]).max() > 0.01
    assert heights_over_head(people, forms[helm.hair]).max() < 0.004


def test_a_presets_soldiers_differ_in_skin_colour(dwarves):
    assert np.ptp(dwarves[1].skin_at(False, 30).gradient("skin"), axis=0).min() > 0.15


def test_a_recipe_overrules_a_presets_tones_and_takes_a_presets_woman(tmp_path):
    tables = (
        '[body]\nmodel = "body.toml"\nlayout = "parts"\n[female]\nmodel = "dwarf"\n[looks]\nskin_tones = ["#ff0000"]'
    )
    (write_race(tmp_path, "imp", tables) / "body.toml").write_text('preset = "goblin"\ndetail = 0.3')
    people = people_of(Delivery.of(racekit.build_race(tmp_path / "imp").module, None), "imp")
    assert np.allclose(people.skin_at(False, 30).gradient("skin"), [1, 0, 0], atol=0.01)
    assert not any("beard" in mesh.material.name for mesh in people.delivery.meshes("imp_female_body"))


def test_the_races_range_spans_every_hair_colour(dwarves):
    face = next(dwarves[1].delivery.root("BodyProperties", "Campaign").iterfind("*[@id='dwarf_face']"))
    assert [int(bound.get("key")[:16], 16) >> 30 & 63 for bound in face.iterfind("*[@key]")] == [0, 63]


def test_a_child_made_of_an_adult_has_no_beard_and_the_games_childs_face(tmp_path):
    parts = Parts("b", "h", "a", "f", key_ranges={"kid_face": (0, 0)}, styles={"beard": (Style("goatee", "goatee"),)})
    game = open_game(make_game(tmp_path / "game"))
    skins = game.native.folder / "ModuleData" / "skins.xml"
    skins.write_bytes(skins.read_bytes().replace(b"face_width", b"kid_face"))
    race = RaceSpec("imp", bodies=(SkinBody("man", parts),))
    made = by_id(load(game, [generate(tmp_path, [race], game)[0]], "soln_skins").root)["imp"]
    bearded = {skin.get("name") for skin in made if skin.find(".//beard_mesh[@name='goatee']") is not None}
    assert bearded == {"man", "kid_2_male"}
    most = {skin.get("mesh_maturity_type"): float(skin.find(".//*[@id='kid_face']").get("key_max")) for skin in made}
    assert most["adult"] == 0 and most["child"] > 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[looks]\nhair = ["hiar/*.fbx"]', "no model file is there"),
        ('layout = "whole"\n[looks]\nbeards = ["a.fbx"]', "only a body in parts"),
        ('[looks]\nhair_colours = ["red"]', "hair_colours cannot"),
    ],
)
def test_bad_looks_name_their_cause(tmp_path, text, cause):
    with pytest.raises(racekit.RacekitError, match=cause):
        racekit.build_race(write_race(tmp_path, "orc", text, body=True))


def test_styles_take_turns_in_a_list_and_each_has_the_ranges_tag(tmp_path):
    game = open_game(make_game(tmp_path / "game"))
    skins = game.native.folder / "ModuleData" / "skins.xml"
    skins.write_bytes(
        skins.read_bytes().replace(b"</hair_meshes>", b'<hair_mesh name="b"/><hair_mesh name="c"/></hair_meshes>')
    )
    parts = Parts("b", "h", "a", "f", styles={"hair": (Style("short", None), Style("long", "tied"))})
    folder = generate(tmp_path, [RaceSpec("imp", bodies=(SkinBody("man", parts),))], game)[0]
    entries = by_id(load(game, [folder], "soln_skins").root)["imp"].find("skin/hair_meshes")
    assert [(entry.get("name"), entry.get("cover_type2"), entry.xpath("*/*/@name")) for entry in entries] == [
        (None, None, ["Plain"]),
        ("short", None, ["Fancy", "Own"]),
        ("long", "tied", ["Own"]),
        ("short", None, ["Own"]),
    ]
