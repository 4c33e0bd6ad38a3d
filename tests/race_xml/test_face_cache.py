"""The game's face cache from v1.4.7, simulated on the written XML. It knows nothing of how racekit picks covers."""

import random
from dataclasses import dataclass, replace

import numpy as np
import pytest

from race_xml.covers import chosen_covers
from race_xml.documents import ITEMS, ROSTERS, TROOPS
from race_xml.game import open_game
from race_xml.generate import generate_module
from race_xml.modules import read_module
from race_xml.spec import CopyTroops, NewTroop, Parts, RaceSpec, Selection, SkinBody, SwitchTroops, WholeBody
from tests.support.game import make_game, make_module
from tests.support.real_data import needs_data
from tests.support.xml import by_id, generate, load

TREE = (CopyTroops(Selection(trees=("imperial_recruit",))),)
PARTS, WHOLE = (SkinBody("man", Parts("b", "h", "a", "f")),), (SkinBody("man", WholeBody("body", "none")),)
RACES = [
    RaceSpec("orc", skeleton="orc_skeleton", bodies=PARTS, troops=TREE),
    RaceSpec("elf", bodies=PARTS, troops=(*TREE, NewTroop("elf_lord", outfits=({"Item0": "short_sword"},)))),
    RaceSpec("troll", skeleton="troll_skeleton", bodies=WHOLE),
]
INSTALLS = ["game", pytest.param("real_game", marks=needs_data)]


class World:
    def __init__(self, game, folders):
        self.troops, self.items, self.rosters = (by_id(load(game, folders, i).root) for i in (TROOPS, ITEMS, ROSTERS))

    def outfits(self, troop, civilian=False):
        """Each as its items by slot."""

        def of_kind(outfits):
            return [outfit for outfit in outfits if (outfit.get("civilian") == "true") == civilian]

        outfits = of_kind(troop.findall("Equipments/EquipmentRoster"))
        for reference in of_kind(troop.findall("Equipments/EquipmentSet")):
            outfits += of_kind(self.rosters[reference.get("id")].findall("EquipmentSet"))
        rows = ([*outfit.findall("*[@slot]"), *troop.findall("Equipments/equipment")] for outfit in outfits)
        return [{row.get("slot"): row.get("id").removeprefix("Item.") for row in outfit} for outfit in rows]

    def cover(self, head, body):
        if head not in self.items:
            return ("none" if body in self.items else "type4"), "none"
        armour = self.items[head].find("*/Armor")
        return armour.get("hair_cover_type", "none"), armour.get("beard_cover_type", "none")

    def of_race(self, race):
        soldiers = (troop for troop in self.troops.values() if troop.get("occupation") == "Soldier")
        return [troop for troop in soldiers if troop.get("race", "human") == race and self.outfits(troop)]


@dataclass
class Face:
    race: str
    cover: tuple
    female: bool
    lists: np.ndarray  # Tattoo, hair, beard, eyebrow, face texture and mouth texture.
    sliders: np.ndarray

    def score(self, other):
        covers = sum(a != b for a, b in zip(self.cover, other.cover, strict=True))
        fixed = 1e6 * covers + 1000 * (self.female != other.female) + 10 * (self.race != other.race)
        lists = (self.lists != other.lists) @ [250, 10, 10, 10, 10, 5]
        return fixed + lists + 32.5 * np.abs(self.sliders - other.sliders).sum()


def wrong_heads(world, races, budget, a_side=250):
    """How many soldiers get the head of another race."""
    dice, rng, cache, wrong = random.Random(1), np.random.default_rng(1), [], 0
    armies = {race: world.of_race(race) for race in races}
    for race in races * a_side:
        troop = dice.choice(armies[race])
        outfits = world.outfits(troop)
        cover = world.cover(*(dice.choice(outfits).get(slot) for slot in ("Head", "Body")))
        face = Face(race, cover, troop.get("is_female") == "true", rng.integers([1, 29, 42, 10, 4, 6]), rng.random(59))
        threshold = np.interp(len(cache) / budget, [0.2, 0.4, 0.6, 0.8, 1], [100, 200, 450, 750, 5000])
        like = next((old for old in cache if old.cover == cover and face.score(old) < threshold), None)
        if like and dice.random() > 0.37 * max(1 - len(cache) / budget, 0):
            wrong += like.race != race
        else:
            cache.append(face)
    return wrong


@pytest.mark.parametrize("install", INSTALLS)
@pytest.mark.parametrize("form", ["plain", "xslt", "no game"])
@pytest.mark.parametrize("apart", [False, True])
def test_no_head_is_shared_among_humans_and_three_races(request, tmp_path, install, form, apart):
    game = request.getfixturevalue(install)
    built_with = (None, None) if form == "no game" else (game, form)
    world = World(game, [generate(tmp_path, rs, *built_with)[0] for rs in ([[r] for r in RACES] if apart else [RACES])])
    assert [wrong_heads(world, ["human", "orc", "elf", "troll"], budget) for budget in (100, 300)] == [0, 0]


@pytest.mark.parametrize("install", INSTALLS)
def test_heads_are_shared_without_the_covers(request, tmp_path, install, monkeypatch):
    monkeypatch.setattr("race_xml.generate.with_covers", lambda races, *_: races)
    game = request.getfixturevalue(install)
    world = World(game, [generate(tmp_path, RACES, game)[0]])
    assert min(wrong_heads(world, ["human", "orc", "elf", "troll"], budget) for budget in (100, 300)) > 100


@pytest.mark.parametrize("install", INSTALLS)
def test_a_build_with_no_game_dresses_every_troop_as_one_with_a_game_does(request, tmp_path, install):
    game = request.getfixturevalue(install)
    switch = SwitchTroops(Selection(cultures=("sturgia",)))
    races = [*RACES, RaceSpec("imp", bodies=WHOLE, troops=(switch,))]
    plain, blind = (World(game, [generate(tmp_path / str(not g), races, g)[0]]) for g in (game, None))

    def worn(world, troop, civilian):
        """Rows that name an item which the install lacks leave the slot empty."""
        outfits = world.outfits(world.troops[troop], civilian)
        return [{slot: item for slot, item in outfit.items() if item in world.items} for outfit in outfits]

    ours = [name for name, troop in plain.troops.items() if troop.get("race")]
    assert {*ours} == {name for name, troop in blind.troops.items() if troop.get("race")}
    for name in ours:
        for civilian in (False, True):
            assert worn(plain, name, civilian) == worn(blind, name, civilian), name
            assert all("Head" in outfit for outfit in worn(plain, name, civilian))


def covers(world, races):
    return [world.cover(f"{race.id}_bare_head", None) for race in races]


def test_a_race_avoids_the_pairs_of_every_installed_module(tmp_path):
    folder = make_game(tmp_path)
    hat = '<ItemComponent><Armor hair_cover_type="Type1" beard_cover_type="type2"/></ItemComponent>'
    make_module(folder / "Modules/Hats", {"ModuleData/items.xml": f'<Items><Item id="a">{hat}</Item></Items>'})
    races = [replace(RACES[0], id=f"race{number}", troops=()) for number in range(11)]
    folders = [
        generate(folder / "Modules", [race], open_game(folder), ("plain", "xslt")[number % 2])[0]
        for number, race in enumerate(races)
    ]
    chosen = covers(World(open_game(folder), folders), races)
    shows_ears_and_mouth = {(hair, f"type{beard}") for hair in ("none", "type1", "type4") for beard in range(1, 5)}
    assert sorted(chosen) == sorted(shows_ears_and_mouth - {("type1", "type2")})


def test_a_module_built_unseen_is_a_rival_until_it_is_built_again(tmp_path):
    folder, races = make_game(tmp_path), [replace(RACES[0], id=f"race{n}", troops=()) for n in range(13)]
    modules = [read_module(generate(folder / "Modules", [race], None)[0]) for race in races]

    def rivals(module, others):
        return [other for other in others if other.id != module.id and chosen_covers(module) & chosen_covers(other)]

    race = next(race for race, module in zip(races, modules, strict=True) if rivals(module, modules))
    assert not rivals(read_module(generate(tmp_path / "again", [race], open_game(folder))[0]), modules)


def test_when_pairs_run_out_only_hidden_heads_are_shared_and_the_build_says_so(game, tmp_path):
    races = [replace(RACES[2], id=f"race{number}") for number in range(20)] + [replace(RACES[0], troops=())]
    folder, module = generate(tmp_path, races, game)
    chosen = covers(World(game, [folder]), races)
    assert (len(set(chosen)), chosen.count(chosen[-1])) == (19, 1)
    assert "only 19 races" in module.notes[-1]
    assert not [note for note in generate_module("m", races[:19], game).notes if "heads" in note]
