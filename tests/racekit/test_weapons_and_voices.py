"""Weapons and voices, from the recipe to the delivered module."""

from dataclasses import replace

import numpy as np
import pytest

import racekit
from race_xml.documents import ITEMS, SKINS, TROOPS
from race_xml.game import open_game
from race_xml.voices import MODULE_SOUNDS, VOICES
from racekit_common import RacekitError
from rig.body import Body
from rig.formats.files import encode_model
from rig.human import HUMAN, HUMAN_SCALE
from tests.support.game import make_game
from tests.support.garments import helmet, worn
from tests.support.races import write_race
from tests.support.rigs import make_rig
from tests.support.weapons import axe, club, kite_shield, sound
from tests.support.xml import by_id, load
from tpactool import kinds
from tpactool.index import AssetIndex
from tpactool.meshes import read_meshes

LINES = '<voice type="Grunt" path="event:/grunt" face_anim="grunt"/><voice type="Death" path="event:/death"/>'
NATIVE = f"""<voice_definitions>
<voice_type_declarations><voice_type name="Grunt"/><voice_type name="Death"/></voice_type_declarations>
<voice_definition name="voice_0" min_pitch_multiplier="0.9" max_pitch_multiplier="1.1">{LINES}</voice_definition>
<voice_definition name="voice_1">{LINES}</voice_definition>
<voice_definition name="female_01">{LINES}</voice_definition>
<voice_definition name="horse" sound_and_collision_info_class="horse"/>
</voice_definitions>"""


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    folder = make_game(tmp_path_factory.mktemp("game"))
    (folder / "Modules/Native/ModuleData/voice_definitions.xml").write_text(NATIVE)
    usages = folder / "Modules/Native/ModuleData/item_usage_sets.xml"
    rows = '<item_usage_set id="shield"/><item_usage_set id="onehanded_shield_axe"/></item_usage_sets>'
    usages.write_text(usages.read_text().replace("</item_usage_sets>", rows))
    return open_game(folder)


def built(parent, game, text, files=(), id="orc"):
    folder = write_race(parent, id, text)
    for name, data in dict(files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return racekit.build_race(folder, game=game.folder)


def model(mesh):
    return encode_model(Body(HUMAN, (mesh,)), ".glb")


def voices(game, *results):
    root = load(game, [result.module for result in results], VOICES).root
    return {voice.get("name"): voice for voice in root.iter("voice_definition")}


@pytest.mark.parametrize("form", ["plain", "xslt"])
def test_a_voice_is_pitched_by_size_and_no_copy_is_copied_again(tmp_path, game, form):
    sizes = {"giant": 2.14, "imp": 0.7}
    giant, imp = (built(tmp_path, game, f'scale = {s}\n[output]\nxml = "{form}"', id=id) for id, s in sizes.items())
    found = voices(game, giant, imp)
    assert len(found) == 4 + 3 + 3
    assert [found["voice_0_spoken_by_giant"].get(f"{end}_pitch_multiplier") for end in ("min", "max")] == [
        "0.684",
        "0.836",
    ]
    assert found["voice_1_spoken_by_imp"].get("min_pitch_multiplier") == "1.18"
    skins = by_id(load(game, [giant.module], SKINS).root)
    assert {voice.get("name") for voice in skins["giant"].iter("voice_type")} == {
        f"voice_{n}_spoken_by_giant" for n in "01"
    }
    assert not giant.audit.findings


@pytest.mark.parametrize("form", ["plain", "xslt"])
def test_own_sounds_replace_their_lines_only(tmp_path, game, form):
    hers = sound(0.3, "OGG")
    files = {"s/Grunt (1).WAV": sound(), "s/grunt_2.wav": sound(), "s/female/grunt.ogg": hers, "s/licence.txt": b"x"}
    result = built(tmp_path, game, f'[voice]\nsounds = "s"\n[output]\nxml = "{form}"', files)
    found = voices(game, result)
    assert [line.get("path") for line in found["voice_0_spoken_by_orc"]] == ["orc/voice/grunt", "event:/death"]
    sounds = {row.get("name"): row for row in load(game, [result.module], MODULE_SOUNDS).root.iter("module_sound")}
    (variation,) = sounds[found["female_01_spoken_by_orc"][0].get("path")]
    assert (result.module / "ModuleSounds" / variation.get("path")).read_bytes() == hers
    assert len(sounds["orc/voice/grunt"]) == 2
    assert not result.audit.findings
    assert built(tmp_path, game, f'[voice]\nsounds = "s"\n[output]\nxml = "{form}"', {"s/death.wav": sound()}).rebuilt


@pytest.mark.parametrize(
    ("name", "data", "says"),
    [
        ("grnt_1.wav", sound(), 'Did you mean "grunt"'),
        ("grunt.mp3", b"ID3", "neither an .ogg nor a .wav"),
        ("grunt.ogg", sound(), "contains WAV"),
        ("grunt.ogg", sound(1, "OGG", "OPUS"), "OPUS"),
        ("grunt.wav", b"", "damaged"),
        ("grunt.wav", sound(0), "no sound"),
        ("grunt.wav", sound(4.5), "lasts 4.5 s, and the game allows 4 s"),
        ("notes.txt", b"x", "no sound"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_sound_is_refused(tmp_path, game, name, data, says):
    with pytest.raises(RacekitError) as error:
        built(tmp_path, game, '[voice]\nsounds = "s"', {f"s/{name}": data})
    assert says in f"{error.value.cause} {error.value.remedy}"


def test_weapons_have_their_length_in_game_and_the_default_soldier_carries_them(tmp_path, game):
    text = f"""scale = {2 * HUMAN_SCALE}
        [[weapons]]\nid = "war_axe"\nfile = "a.glb"\nlength = 3\nswing_damage = 77
        [[weapons]]\nid = "wall"\nfile = "b.glb"\nsold = true"""
    result = built(tmp_path, game, text, {"a.glb": model(axe()), "b.glb": model(kite_shield())})
    items, index = by_id(load(game, [result.module], ITEMS).root), AssetIndex.of_modules([result.module])
    (part,) = read_meshes(index.load(index.find(kinds.METAMESH, items["war_axe"].get("mesh"))))
    assert 2 * np.ptp(part.mesh.positions[:, 2]) == pytest.approx(3, abs=0.01) and not part.mesh.weights.any()
    figures = items["war_axe"].find(".//Weapon").attrib
    assert (figures["weapon_class"], figures["weapon_length"], figures["swing_damage"]) == ("OneHandedAxe", "123", "77")
    assert (items["wall"].get("Type"), items["wall"].get("is_merchandise")) == ("Shield", "true")
    soldier = by_id(load(game, [result.module], TROOPS).root)["orc_warrior"]
    held = {(row.get("slot"), row.get("id")) for row in soldier.iter("equipment") if "Item" in row.get("slot")}
    assert held == {("Item0", "Item.war_axe"), ("Item1", "Item.wall")}
    assert not result.audit.findings


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ("", "no model to take it from"),
        ('file = "a.glb"\nmesh = "wepon"', 'Did you mean "weapon"'),
        ('file = "a.glb"\nlike = "ash_bow"', "neither a melee weapon nor a shield"),
        ('file = "a.glb"\nlike = "short_swrd"', 'Did you mean "short_sword"'),
        ('file = "a.glb"\nhit_points = 5', "has no hit_points"),
        ('file = "cm.glb"', "100 m long"),
    ],
)
def test_a_wrong_weapon_is_refused(tmp_path, game, keys, says):
    files = {"a.glb": model(axe()), "cm.glb": model(axe().transformed(100 * np.eye(3), np.zeros(3)))}
    with pytest.raises(RacekitError) as error:
        built(tmp_path, game, f'[[weapons]]\nid = "axe"\n{keys}', files)
    assert says in f"{error.value.cause} {error.value.remedy}"


def test_a_helmet_from_refit_has_the_races_cover_pair(tmp_path, game):
    folder = write_race(tmp_path, "orc", body=True)
    (tmp_path / "pot.glb").write_bytes(encode_model(worn(helmet()), ".glb"))
    bare = by_id(load(game, [racekit.build_race(folder, game=game.folder).module], ITEMS).root)["orc_bare_head"]
    items = racekit.refit_armour(tmp_path / "pot.glb", folder, game=game.folder).files[-1].read_text()
    for name in ("hair_cover_type", "beard_cover_type"):
        assert f'{name}="{bare.find(".//Armor").get(name)}"' in items


@pytest.mark.parametrize("skeleton", ["own", "human"])
def test_a_models_prop_becomes_a_weapon_held_where_its_hand_is(tmp_path, game, skeleton):
    body = make_rig("mixamo")
    hand = next(bone for bone, name in enumerate(body.skeleton.names) if name.endswith("RightHand"))
    wrist, elbow = body.skeleton.rest.positions[[hand, body.skeleton.parents[hand]]]
    forward, ones = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]]), np.ones((len(club().positions), 1))
    prop = club().transformed(forward, wrist + 0.3 * (wrist - elbow) - (0, 0.33, 0))
    prop = replace(prop, name="Club", bones=np.full(ones.shape, hand), weights=ones)
    files = {"m.glb": encode_model(Body(body.skeleton, (*body.meshes, prop)), ".glb")}
    text = f'[body]\nmodel = "m.glb"\nheight = 3\nskeleton = "{skeleton}"\n[[weapons]]\nid = "stick"\nlength = 2'
    result = built(tmp_path, game, text, files)
    index = AssetIndex.of_modules([result.module])
    (part,) = read_meshes(index.load(index.find(kinds.METAMESH, "orc_weapon_stick")))
    man = by_id(load(game, [result.module], SKINS).root)["orc"].find("skin[@name='man']")
    heights = part.mesh.positions[:, 2] * float(man.get("min_scale")) / HUMAN_SCALE
    assert np.ptp(heights) == pytest.approx(2, abs=0.01)
    assert heights.min() == pytest.approx(-0.66, abs=0.1)
