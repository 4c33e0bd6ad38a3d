"""Add-ons for races of other modules: the command, and what each table of the recipe does to their XML."""

import json
import shutil

import numpy as np
import pytest
from lxml import etree
from lxml.builder import E

import racekit
from race_xml import ACTION_SETS, ITEMS, MONSTERS, SKINS, TROOPS, VOICES, read_module
from rig import Body, Material, Mesh
from rig.formats import encode_model, read_model, write_model
from rig.human import HUMAN
from tests.support import motions
from tests.support.campaign import make_campaign
from tests.support.game import make_game, make_module
from tests.support.garments import shirt, worn, written
from tests.support.hand_made import SLOTS, add_on, edit, loaded, make_race_mod, native
from tests.support.races import snapshot, write_race
from tests.support.real_data import DATA, GAME, needs_data
from tests.support.weapons import sound
from tpactool import AssetIndex, kinds, read_body


@pytest.fixture(autouse=True)
def workshop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    return make_campaign(tmp_path_factory.mktemp("game"))


@pytest.fixture(scope="module")
def theirs(tmp_path_factory, game):
    """With a troop and a helmet of its own, and a Monster for its children."""
    troop = E.NPCCharacter(
        E.face(E.face_key_template(value="BodyProperty.fighter_empire")),
        E.Equipments(E.EquipmentRoster(E.equipment(slot="Head", id="Item.dwarf_helm"))),
        id="dwarf_warrior", name="Miner", race="dwarf", level="9", occupation="Soldier", culture="Culture.empire",
    )  # fmt: skip
    helm = E.Item(
        E.ItemComponent(E.Armor(head_armor="9")), id="dwarf_helm", name="Helm", mesh="dwarf_head", Type="HeadArmor"
    )
    files = {"ModuleData/troops.xml": E.NPCCharacters(troop), "ModuleData/items.xml": E.Items(helm)}
    folder = make_race_mod(tmp_path_factory.mktemp("mods") / "MyMod", game, "dwarf", written("dwarf").body, files=files)
    edit(
        folder / "ModuleData/monsters.xml",
        lambda root: root.append(E.Monster(id="dwarf_child", base_monster="dwarf", hit_points="30")),
    )
    return folder


def test_adopt_writes_a_recipe_and_says_what_it_found(run, theirs, game, tmp_path):
    before = snapshot(theirs)
    report = json.loads(run("adopt", theirs, "--game", game, "--json").stdout)
    assert (report["race"], report["skeleton"], report["bones"], report["absent"]) == (
        "dwarf",
        "dwarf_skeleton",
        28,
        {},
    )
    assert report["meshes"] == ["dwarf_body", "dwarf_feet", "dwarf_hands", "dwarf_head"]
    assert report["height"] == pytest.approx(np.ptp(written("dwarf").body.positions[:, 2]) * 1.2 / 1.07, rel=0.03)
    assert racekit.load_recipe("dwarf").adopt == racekit.AdoptRecipe(str(theirs), "dwarf")
    assert "already exists" in run("adopt", theirs, "--game", game).stderr
    assert "dwarf_skeleton, 28 bones" in run("adopt", theirs, "--game", game, "--force").stdout

    built = racekit.build_race("dwarf", game=game)
    assert built.ok and not built.troops and "MyMod" in [need.id for need in read_module(built.module).dependencies]
    assert [path.name for path in built.module.rglob("*") if path.suffix in (".xslt", ".tpac")] == []
    assert snapshot(theirs) == before


def test_a_race_that_is_unknown_or_not_named_lists_the_known_ones(run, game, tmp_path):
    races = (E.race(*native(game, "skins").find("race"), id=id) for id in ("Dwarf", "elf"))
    make_module(tmp_path / "Two", {"ModuleData/skins.xml": E.skins(*races)})
    for words, cause in [((), "has 2 races"), (("--race", "elv"), 'no race "elv"')]:
        result = run("adopt", "Two", "--game", game, *words)
        assert result.exit_code == 2 and cause in result.stderr and "one of: Dwarf, elf." in result.stderr
    assert "has no race" in run("adopt", make_module(tmp_path / "Empty")).stderr
    assert "game's own modules" in run("adopt", "Native", "--game", game).stderr
    assert racekit.adopt_race("Two", "dwarf", game=game).race == racekit.load_recipe("dwarf").race == "Dwarf"


def test_nothing_is_written_in_their_folder(run, theirs, game, tmp_path, monkeypatch):
    copy = shutil.copytree(theirs, tmp_path / "MyMod")
    write_model(tmp_path / "mail.glb", worn(shirt()))
    write_model(tmp_path / "walk.glb", Body(HUMAN, ()), [motions.walk()])
    before = snapshot(copy)
    monkeypatch.chdir(copy)
    for words in (
        ["adopt", "."],
        ["preview"],
        ["refit", "../mail.glb", "--to", "."],
        ["retarget", "../walk.glb", "--to", "."],
    ):
        assert "never writes there" in run(*words, "--game", game).stderr, words
    inside = racekit.Recipe("x", adopt=racekit.AdoptRecipe(str(copy), "dwarf"))
    with pytest.raises(racekit.RacekitError, match="never writes there"):
        racekit.build_race(inside, game=game)
    with pytest.raises(racekit.RacekitError, match="has that name"):
        racekit.build_race(racekit.Recipe("mymod", adopt=inside.adopt), parent=tmp_path / "work", game=game)
    assert snapshot(copy) == before


def test_monster_changes_theirs_in_place_and_a_change_of_theirs_builds_again(theirs, game, tmp_path):
    copy = shutil.copytree(theirs, tmp_path / "MyMod")
    built = add_on(copy, game, "[monster]\nhit_points = 300\nCanKick = false\nbody_capsule = { radius = 0.5 }")
    before, after = (loaded(game, MONSTERS, *folders) for folders in ([copy], [copy, built.module]))
    assert [each.get("id") for each in after] == [each.get("id") for each in before]
    dwarf, child, human = (after.find(f"*[@id='{id}']") for id in ("dwarf", "dwarf_child", "human"))
    assert [each.get("hit_points") for each in (dwarf, child, human)] == ["300", "60", "100"]
    assert (dwarf.find("Flags").get("CanKick"), dwarf.find("Flags").get("CanAttack")) == ("false", "true")
    assert dict(dwarf.find("Capsules/body_capsule").attrib) == {
        "radius": "0.5",
        "pos1": "0, 0, 1.55",
        "pos2": "0, 0, 0.8",
    }
    assert dwarf.find("Capsules/crouched_body_capsule").get("radius") == "0.37"

    assert not racekit.build_race("dwarf", game=game).rebuilt
    edit(copy / "ModuleData/monsters.xml", lambda root: root[0].set("hit_points", "1500"))
    assert racekit.build_race("dwarf", game=game).rebuilt
    assert loaded(game, MONSTERS, copy, built.module).find("*[@id='dwarf_child']").get("hit_points") == "6"
    next(copy.rglob("*.tpac")).unlink()
    assert "No package has the skeleton dwarf_skeleton" in " ".join(racekit.build_race("dwarf", game=game).all_notes)


def bowl():
    up, around = np.meshgrid(np.linspace(0, np.pi / 2, 6), np.linspace(0, 2 * np.pi, 13), indexing="ij")
    normals = np.stack([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)], axis=-1).reshape(-1, 3)
    corners = np.arange(5 * 13).reshape(5, 13)[:, :-1].reshape(-1, 1)
    triangles = np.vstack([corners + np.array([0, 1, 14]), corners + np.array([0, 14, 13])])
    on_head = np.full((len(normals), 1), HUMAN.index("head")), np.ones((len(normals), 1))
    return Mesh("hair", 0.1 * normals + [0, 0, 1.72], normals, normals[:, :2], triangles, *on_head, Material("hair"))


EVERYTHING = """
[armour]
files = ["../mail.glb"]
[[troops]]
id = "guard"
like = "dwarf_warrior"
outfits = [{ Head = "dwarf_helm", Body = "dwarf_mail" }]
[looks]
hair = ["../bowl.glb"]
skin_tones = ["#ff0000", "#00ff00"]
[voice]
pitch = 0.8
sounds = "../sounds"
[[heroes]]
id = "grom"
[campaign]
taverns = ["empire"]
[attributes.skins.man]
uses_stitching = false
[output]
runtime = false
"""


@pytest.mark.parametrize("form", ["plain", "xslt"])
def test_every_table_works_on_it_and_a_campaign_gets_what_the_module_lacks(theirs, game, tmp_path, form):
    write_model(tmp_path / "mail.glb", worn(shirt("mail")))
    write_model(tmp_path / "bowl.glb", worn(bowl()))
    (tmp_path / "sounds").mkdir()
    (tmp_path / "sounds" / "grunt_1.wav").write_bytes(sound())
    before = snapshot(theirs)
    built = add_on(theirs, game, f'{EVERYTHING}xml = "{form}"', top="scale = 1.5")
    assert built.ok and snapshot(theirs) == before

    skins = loaded(game, SKINS, theirs, built.module)
    assert [race.get("id") for race in skins] == ["human", "dwarf"]
    man, boy = (skins.find(f"race[@id='dwarf']/skin[@name='{name}']") for name in ("man", "kid_3_male"))
    assert (len(skins[1]), man.get("min_scale"), man.get("uses_stitching")) == (10, "1.5", "false")
    assert float(boy.get("min_scale")) == pytest.approx(1.5 * 0.64 / 1.07, abs=1e-3)
    assert [hair.get("name") for hair in man.find("hair_meshes")] == [None, "hair_a", "dwarf_addon_hair_1"]
    assert [point.get("point")[:5] for point in man.find("skin_color_gradient_points")] == ["1.000", "0.000"]
    voice = loaded(game, VOICES, theirs, built.module).find(f"*[@name='{man.find('voice_types/*').get('name')}']")
    assert voice.get("max_pitch_multiplier") == "0.8"
    assert etree.tostring(skins[0]).split() == etree.tostring(loaded(game, SKINS, theirs)[0]).split()

    monsters = {each.get("id"): each for each in loaded(game, MONSTERS, theirs, built.module)}
    assert (monsters["dwarf_settlement"].get("hit_points"), monsters["dwarf_child"].get("hit_points")) == ("60", "30")
    sets = {each.get("id"): each for each in loaded(game, ACTION_SETS, theirs, built.module)}
    assert {id.replace("human", "dwarf") for id in sets if id.startswith("as_human")} <= sets.keys()
    assert sets["as_dwarf_facegen"].get("base_set").startswith("as_dwarf")

    troops = {each.get("id"): each for each in loaded(game, TROOPS, theirs, built.module)}
    assert [troops[id].get("race") for id in ("guard", "grom")] == ["dwarf", "dwarf"] and troops["guard"].get(
        "level"
    ) == "9"
    assert {row.get("id") for row in troops["guard"].iter("equipment")} == {"Item.dwarf_helm", "Item.dwarf_mail"}
    assert loaded(game, ITEMS, theirs, built.module).find("*[@id='dwarf_mail']").get("mesh") == "dwarf_mail"
    ours, others = (AssetIndex.of_modules([folder]).entries for folder in (built.module, theirs))
    assert {(e.kind, e.name) for e in ours}.isdisjoint((e.kind, e.name) for e in others)
    assert not any(entry.kind == kinds.SKELETON for entry in ours)
    assert racekit.preview_race("dwarf", game=game)[0].race == "dwarf"


def test_what_racekit_names_gives_way_to_their_ids_and_what_a_recipe_names_is_refused(theirs, game, tmp_path):
    built = add_on(theirs, game, '[campaign]\ntaverns = ["empire"]')
    assert [troop.id for troop in built.troops] == ["dwarf_warrior_2"]
    with pytest.raises(racekit.RacekitError, match='already has the troop "dwarf_warrior"'):
        add_on(theirs, game, '[[troops]]\nid = "dwarf_warrior"')
    with pytest.raises(racekit.RacekitError, match=r"\[adopt\] and \[body\]"):
        add_on(theirs, game, '[body]\nmodel = "orc"')


def test_clips_of_a_race_on_the_humans_sets_go_into_new_sets(game, tmp_path):
    body = Body(HUMAN, written("human").body.meshes)
    theirs = make_race_mod(tmp_path / "Elves", game, "elf", body, standalone=False)
    write_model(tmp_path / "walk.glb", Body(HUMAN, ()), [motions.walk()])
    built = add_on(theirs, game, '[clips]\nfiles = ["../walk.glb"]', "elf")
    sets = {each.get("id"): each for each in loaded(game, ACTION_SETS, theirs, built.module)}
    elf = loaded(game, MONSTERS, theirs, built.module).find("*[@id='elf']")
    walk = "action[@type='act_walk_forward_unarmed']"
    assert sets["as_human_warrior"].find(walk).get("animation") == "walk_forward_unarmed"
    for name in ("action_set", "female_action_set"):
        assert sets[elf.get(name)].find(walk).get("animation").startswith("elf_addon_walk")
    assert built.ok


def test_an_add_on_with_troops_binds_the_actions_that_their_set_lacks(theirs, game, tmp_path):
    copy = shutil.copytree(theirs, tmp_path / "MyMod", ignore=shutil.ignore_patterns("AssetPackages"))
    edit(copy / "ModuleData/action_sets.xml", lambda root: root[0].remove(root.find("*/*[@type='act_cheer_1']")))
    built = add_on(copy, game, '[[troops]]\nid = "guard"')
    sets = loaded(game, ACTION_SETS, copy, built.module)
    assert sets.xpath("*[@id='as_dwarf_warrior']/*[@type='act_cheer_1']/@animation") == ["cheer_1"] and built.ok


def test_their_own_error_is_named_as_theirs_and_does_not_stop_an_install(theirs, tmp_path):
    game = make_game(tmp_path / "game")
    copy = shutil.copytree(theirs, game / "Modules" / "MyMod")
    edit(copy / "ModuleData/skins.xml", lambda root: root[0][0].set("underwear_bottom_mesh", "gone"))
    assert "skin-mesh-missing" in [finding.rule for finding in racekit.audit_modules(copy, game=game).errors]
    assert racekit.adopt_race("mymod", game=game).absent == {"mesh": ["gone"]}
    built = add_on(copy, game, '[[troops]]\nid = "guard"')
    (finding,) = (each for each in built.audit.findings if each.rule == "skin-mesh-missing")
    assert finding.severity == "warning" and "MyMod has this fault by itself" in finding.fix
    assert racekit.install_races("dwarf", game=game).changes[0].action == "installed"
    assert not add_on(copy, game, '[[troops]]\nid = "guard"\n[attributes.skins.man]\nlegs_mesh = "typo"').ok


def test_without_their_packages_the_xml_is_still_changed_and_the_rest_says_what_is_absent(run, theirs, game, tmp_path):
    copy = shutil.copytree(theirs, tmp_path / "MyMod", ignore=shutil.ignore_patterns("AssetPackages"))
    write_model(tmp_path / "mail.glb", worn(shirt()))
    assert add_on(copy, game, "[monster]\nweight = 90").races[0].monster == {"weight": "90"}
    for words in (["refit", "mail.glb", "--to", copy], ["new", "gnome", "--body", copy]):
        message = run(*words, "--game", game).stderr
        assert all(f"dwarf_{part}" in message for part in SLOTS) and f"{copy / 'AssetPackages'} is absent" in message
    for table in (
        '[armour]\nfiles = ["../mail.glb"]',
        '[clips]\nhuman_set = "retarget"',
        '[looks]\nhair = ["../mail.glb"]',
    ):
        with pytest.raises(racekit.RacekitError, match="is not at hand"):
            add_on(copy, game, table)


def test_a_file_that_does_not_load_is_named(theirs, game, tmp_path):
    copy = shutil.copytree(theirs, tmp_path / "MyMod")
    (copy / "ModuleData/skins.xml").write_text("<skins><race>")
    assert "skins.xml does not load" in racekit.adopt_race(copy, game=game).notes[0]


def test_preview_takes_a_module(run, theirs, game, tmp_path):
    assert run("preview", theirs, "--race", "dwarf", "--game", game, "-o", "out").exit_code == 0
    assert {path.suffix for path in (tmp_path / "out").iterdir()} == {".html", ".glb", ".png"}
    assert len(read_model(tmp_path / "out" / "preview_dwarf.glb").body.triangles) >= len(
        written("dwarf").body.triangles
    )


@pytest.mark.parametrize("named", ["module", "package", "loose package"])
def test_a_new_race_starts_from_a_package(theirs, tmp_path, named):
    package = next(theirs.rglob("*.tpac"))
    body = {"module": theirs, "package": package, "loose package": shutil.copy(package, tmp_path)}[named]
    (race,) = racekit.new_race("gnome", body=body).races
    assert race.body.triangles == len(written("dwarf").body.triangles)
    scale = 1 if named == "loose package" else 1.2 / 1.07
    assert race.height == pytest.approx(np.ptp(written("dwarf").body.positions[:, 2]) * scale, rel=0.03)


@needs_data
@pytest.mark.parametrize(
    ("module", "race", "absent", "words"),
    [
        ("Alliance", "dwarf", {"mesh": ["beards_d_aa"]}, "multiplayer"),
        ("Alliance", "ent", {"skeleton": ["ent_skeleton"]}, "Alliance/AssetPackages is absent"),
        ("BRE_RP", "troll", {"skeleton": ["troll_skeleton"], "clip": ["troll_puke", "troll_stomp"]}, "needs BRE_Core"),
        ("TAOM", "hill_troll", {}, "needs LOTRLOME_Armory"),
    ],
)
def test_real_mods_are_adopted_as_far_as_their_files_allow(module, race, absent, words):
    result = racekit.adopt_race(DATA / "mods" / module, race, game=GAME)
    assert absent.items() <= result.absent.items() and bool(absent) == bool(result.absent)
    assert words in " ".join(result.notes).replace("\\", "/")


def test_what_their_next_version_brings_is_not_added_twice(theirs, game, tmp_path):
    theirs = shutil.copytree(theirs, tmp_path / "MyMod")
    built = add_on(theirs, game, '[[troops]]\nid = "dwarf_guard"\narmour = "none"')
    assert len(loaded(game, MONSTERS, theirs, built.module).findall("*[@id='dwarf_settlement']")) == 1
    edit(theirs / "ModuleData/monsters.xml", lambda root: root.append(E.Monster(id="dwarf_settlement", weight="7")))
    (monster,) = loaded(game, MONSTERS, theirs, built.module).findall("*[@id='dwarf_settlement']")
    assert monster.get("weight") == "7"


def test_install_names_their_module_if_the_game_lacks_it_and_the_zip_does_not_need_it(theirs, game, tmp_path):
    game = shutil.copytree(game, tmp_path / "game")
    racekit.adopt_race(theirs, game=game)
    assert racekit.build_race("dwarf", game=game, archive=True).archive
    assert 'It needs the module "MyMod"' in " ".join(racekit.install_races("dwarf").changes[0].notes)


def test_absent_styles_are_named_and_a_dependency_is_found_under_any_name(theirs, game, tmp_path):
    theirs = shutil.copytree(theirs, tmp_path / "MyMod")
    mop = E.hair_meshes(E.hair_mesh(name="mop"))
    edit(theirs / "ModuleData/skins.xml", lambda root: root.find(".//skin").append(mop))
    shutil.move(theirs / "AssetPackages", make_module(tmp_path / "Dwarf art", id="Art"))
    edit(theirs / "SubModule.xml", lambda root: root.find("DependedModules").append(E.DependedModule(Id="Art")))
    assert racekit.adopt_race(theirs, game=game).absent == {"mesh": ["mop"]}


def test_a_new_race_takes_their_woman_and_stays_out_of_their_folder(tmp_path):
    folder = write_race(tmp_path, "old", '[female]\nmodel = "her.glb"', body=True)
    (folder / "her.glb").write_bytes(encode_model(written("dwarf").body, ".glb"))
    old = racekit.build_race(folder).module
    with pytest.raises(racekit.RacekitError, match="never writes there"):
        racekit.new_race("young", body=old, parent=old)
    index = AssetIndex.of_modules([racekit.new_race("young", body=old).module])
    his, hers = (read_body(index, HUMAN, [name]).positions for name in ("young_body", "young_female_body"))
    assert racekit.load_recipe("young").female.skin == "woman" and len(his) != len(hers)
