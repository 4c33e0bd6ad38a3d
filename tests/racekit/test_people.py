"""Who the preview finds in a module that racekit did not write, and how it dresses them."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
from lxml import etree
from lxml.builder import E

from race_xml.game import open_game
from racekit.preview.delivery import Delivery
from racekit.preview.figures import mesh_name, person_figure, plain_figure, posed_meshes
from racekit.preview.people import People
from racekit.preview.subjects import subjects_of
from rig.human import HUMAN
from tests.support.face_keys import key
from tests.support.game import make_game, make_module
from tests.support.packages import sheet, write_package
from tpactool.bodies import body_items
from tpactool.meshes import MeshPart


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    folder = tmp_path_factory.mktemp("people")
    game = make_game(folder / "game")
    race = deepcopy(etree.parse(game / "Modules/Native/ModuleData/skins.xml").find("race"))
    race.set("id", "imp")

    def armour(id, kind, **values):
        return E.Item(E.ItemComponent(E.Armor(**values)), id=id, mesh=id, Type=kind)

    def character(id, *bounds, **values):
        wears = E.Equipments(
            E.EquipmentRoster(E.equipment(slot="Body", id="Item.vest")), E.equipment(slot="Head", id="Item.hood")
        )
        return E.NPCCharacter(E.face(*bounds), wears, id=id, race="imp", **values)

    files = {
        "skins": E.skins(race),
        "items": E.Items(
            armour("vest", "BodyArmor", body_mesh_type="shoulders"),
            armour("hood", "HeadArmor", hair_cover_type="Type1", beard_cover_type="all"),
            armour("mitts", "HandArmor", covers_hands="true"),
        ),
        "troops": E.NPCCharacters(
            character("raider", E.BodyProperties(key=key()), E.BodyPropertiesMax(key=key(63, 63, 63, 255))),
            character("heir", E.BodyProperties(key=key(height=63)), is_hero="true", is_female="true", age="13"),
            character("gone", is_obsolete="true"),
        ),
    }
    module = make_module(folder / "imps", {f"ModuleData/{stem}.xml": root for stem, root in files.items()})
    meshes = {name: [MeshPart(sheet(bones=(0, 0)))] for name in ("vest", "vest_slim", "vest_converted", "body_male_a")}
    write_package(module / "AssetPackages/imps.tpac", body_items("imps", meshes, len(HUMAN), lods=False))
    return People(Delivery.of(module, open_game(game)), "imp")


def shown(people, is_female=False, **outfit):
    figure = plain_figure(people, people.skin_at(is_female, 30), outfit)
    return {mesh_name(figure, drawn) for drawn in figure.dress.visible} - {""}


def test_items_hide_and_swap_what_the_game_does(people):
    bare = shown(people)
    assert shown(people, Body="vest") ^ bare == {"vest", "body_male_a_sh", "body_male_a", "underwear_male"}
    assert shown(people, Head="hood") ^ bare == {"hood", "hair_a1", "hair_a", "beard_a"}
    assert shown(people, Body="vest", Gloves="mitts") & {"vest_slim", "vest", "hands_male_a"} == {"vest_slim"}
    assert "vest_converted" in shown(people, True, Body="vest")


def test_a_young_hero_has_her_skin_and_a_scale_between_two_ages(people):
    raider, heir = people.persons
    figure = person_figure(people, heir, 0)
    assert raider.outfits[0].items == {"Body": "vest", "Head": "hood"} and figure.skin.name == "kid_1_female"
    assert figure.look.agent_scale == pytest.approx((0.78 + 0.93) / 2 * 1.1 / 1.07)


def test_a_crowd_differs_in_face_colour_and_height(people):
    crowd = next(one for one in subjects_of(people) if one.id == "crowd").figures
    assert len({(one.look.height, one.look.tone, one.look.sliders["face_width"]) for one in crowd}) == 24


def test_weight_scales_the_skin_of_its_bones(people):
    man = plain_figure(people, people.skins[0])
    (light,), (heavy,) = (
        posed_meshes(people, replace(man, look=replace(man.look, weight=w)), HUMAN.rest) for w in (0, 1)
    )
    assert np.ptp(heavy.positions[:, 1]) > 1.2 * np.ptp(light.positions[:, 1])
