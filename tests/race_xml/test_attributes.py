from dataclasses import replace

import pytest

from race_xml.checks import MOST_RACES
from race_xml.documents import BODY_PROPERTIES, ITEMS, SKINS, TROOPS
from race_xml.generate import generate_module
from race_xml.modules import read_module
from race_xml.spec import AttributeTables, CopyTroops, RaceSpec, Selection, SkinBody, SwitchTroops, WholeBody
from race_xml.tones import colour_at, gradient
from racekit_common.errors import RacekitError
from tests.support.game import make_module
from tests.support.xml import by_id, generate, load

ORC = RaceSpec(
    "orc",
    skeleton="orc_skeleton",
    bodies=(SkinBody("man", WholeBody("orc_body", "orc_none")),),
    troops=(CopyTroops(Selection(trees=("imperial_recruit",))), SwitchTroops(Selection(ids=("sturgian_recruit",)))),
)


@pytest.fixture(params=["plain", "xslt", "no game"])
def loaded(request, game, tmp_path):
    def loaded(race, xml_id):
        built_with = (None, None) if request.param == "no game" else (game, request.param)
        return by_id(load(game, [generate(tmp_path, [race], *built_with)[0]], xml_id).root)

    return loaded


def test_a_skins_attributes(loaded):
    tables = AttributeTables(skins={"*": {"uses_stitching": True}, "kid_*_male": {"min_scale": 0.5}})
    races = loaded(replace(ORC, attributes=tables), SKINS)
    assert {skin.get("uses_stitching") for skin in races["orc"]} == {"true"}
    assert [s.get("name") for s in races["orc"] if s.get("min_scale") == "0.5"] == [f"kid_{n}_male" for n in (2, 1, 3)]
    assert [len(skin) for skin in races["orc"]] == [len(skin) for skin in loaded(ORC, SKINS)["orc"]]


def test_a_troops_attributes_and_a_whole_id_wins(loaded):
    name = """<Grúm & "Sons'">"""
    rows = {"*": {"level": 3}, "orc_imperial_archer": {"level": 9, "name": name, "culture": "sturgia"}}
    troops = loaded(replace(ORC, attributes=AttributeTables(troops=rows)), TROOPS)
    assert [troops["orc_imperial_archer"].get(a) for a in ("level", "name", "culture")] == [
        "9",
        name,
        "Culture.sturgia",
    ]
    levels = [troops[each].get("level") for each in ("orc_imperial_recruit", "sturgian_recruit", "imperial_recruit")]
    assert levels == ["3", "3", "6"]


def test_an_items_attribute_goes_to_the_element_that_reads_it(loaded):
    rows = {"*ring_shirt*": {"value": 900, "body_armor": 55, "UseTeamColor": True}}
    items = loaded(replace(ORC, attributes=AttributeTables(items=rows)), ITEMS)
    shirt, tunic = items["orc_ring_shirt_unseen"], items["orc_wool_tunic_unseen"]
    assert (shirt.get("value"), dict(shirt.find("Flags").attrib)) == ("900", {"UseTeamColor": "true"})
    assert [shirt.find("*/Armor").get(name) for name in ("body_armor", "arm_armor")] == ["55", "8"]
    assert (tunic.get("value"), tunic.find("Flags"), items["ring_shirt"].get("value")) == (None, None, None)


@pytest.mark.parametrize(
    ("tables", "words"),
    [
        ({"skins": {"men": {"min_scale": 1}}}, 'Did you mean "man"'),
        ({"skins": {"man": {"minscale": 1}}}, 'Did you mean "min_scale"'),
        ({"skins": {"man": {"min_scale": "1,5"}}}, "number from"),
        ({"skins": {"min_scale": 1}}, "does not say for which"),
        ({"troops": {"imperial_recruit": {"level": 1}}}, "matches none"),
        ({"troops": {"*": {"level": 1.5}}}, "whole number"),
        ({"troops": {"*": {"race": "elf"}}}, "cannot set race"),
        ({"troops": {"*": {"occupation": "Solder"}}}, 'Did you mean "Soldier"'),
        ({"troops": {"*": {"culture": "empyre"}}}, 'Did you mean "empire"'),
        ({"troops": {"a' or 'b": {"level": 1}}}, "not a name"),
        ({"items": {"elf_*": {"weight": 1}}}, "matches none"),
        ({"items": {"*": {"covers_body": 1}}}, "true, false"),
        ({"items": {"*": {"name": 3}}}, "in quotes"),
    ],
)
def test_bad_attributes_get_one_message(game, tables, words):
    with pytest.raises(RacekitError, match=words):
        generate_module("m", [replace(ORC, attributes=AttributeTables(**tables))], game)


def points(skin):
    return [tuple(map(float, point.get("point").split(","))) for point in skin.find("skin_color_gradient_points")]


def test_a_body_keeps_its_colours_and_wears_no_human_eyebrows(loaded):
    for skin in loaded(ORC, SKINS)["orc"]:
        assert points(skin) == [(1, 1, 1)] * 2
        assert [dict(brow.attrib) for brow in skin.find("eyebrow_meshes")] == [{}]


def test_tones_fill_the_gradient_and_new_troops_draw_from_all_of_it(loaded):
    race = replace(ORC, troops=(), skin_tones=("#ffffff", "#336699"))
    assert points(loaded(race, SKINS)["orc"][0]) == [(1, 1, 1), (0.2, 0.4, 0.6)]
    faces = loaded(race, BODY_PROPERTIES)
    ours, humans = ([int(bound.get("key")[:16], 16) for bound in faces[n]] for n in ("orc_face", "fighter_empire"))
    assert [key >> 48 & 63 for key in ours] == [0, 63]
    assert [key | 63 << 48 for key in ours] == [key | 63 << 48 for key in humans]
    assert colour_at(gradient(race.skin_tones), 0.5) == pytest.approx((0.6, 0.7, 0.8))


@pytest.mark.parametrize("tones", [["green"], ["#ffffff"] * 33])
def test_bad_tones(tones):
    with pytest.raises(RacekitError, match="skin_tones"):
        gradient(tones)


def test_version_and_dependencies(game, tmp_path):
    files = generate_module("m", [RaceSpec("orc")], game, version="1.2.0", depends=["native", "My & Armory"]).files
    module = read_module(make_module(tmp_path, files))
    assert (module.version, [d.id for d in module.dependencies]) == ("v1.2.0", ["Native", "SandBoxCore", "My & Armory"])
    for bad in ({"version": "1.2"}, {"depends": ["M"]}, {"depends": [""]}):
        with pytest.raises(RacekitError, match="cannot"):
            generate_module("m", [RaceSpec("orc")], game, **bad)


def test_too_many_races_are_refused():
    with pytest.raises(RacekitError, match=f"the limit is {MOST_RACES}"):
        generate_module("m", [RaceSpec(f"r{number}") for number in range(100)], None)
