"""Women, children, hair and clothes."""

from dataclasses import replace
from functools import cache
from typing import get_args

import numpy as np
import pytest

from blobber.assembly import assemble, is_hair
from blobber.checks import check_creature
from blobber.files import creature_files, load_body
from blobber.generator import generate
from blobber.kin import as_sculpted, relative
from blobber.knob_files import PRESETS, knobs_from, knobs_text, preset_knobs, read_knobs
from blobber.knobs import BeardStyle, Clothes, HairStyle, Styles
from racekit.api.body import new_body
from racekit_common import RacekitError
from rig.colour import decode_texture
from rig.geometry.closest import nearest_on
from rig.geometry.inside import enclosed
from tests.support.creatures import DRAFT, draft, write_draft_knobs

LEGGED = [name for name in PRESETS if preset_knobs(name).has_legs]
EVERY_STYLE = {"hair": list(get_args(HairStyle)), "beards": list(get_args(BeardStyle))}


@cache
def kin(preset, kind):
    return generate(relative(knobs_from({"preset": preset, "detail": DRAFT}, ""), kind))


@cache
def barbered(preset):
    head = {"hair": 0, "mane": 0, "beard": 0}
    return assemble(generate(knobs_from({"preset": preset, "detail": DRAFT, "head": head, "styles": EVERY_STYLE}, "")))


def named(assembly, name):
    return next(mesh for mesh in (*assembly.model.body.meshes, *assembly.styles) if mesh.name == name)


def bare_share(assembly):
    """How much of the skin of the trunk and upper thighs has no cloth over it."""
    body, skin = assembly.model.body, named(assembly, "body")
    knee, chest = body.skeleton.position("shin_r")[2], body.skeleton.position("chest")[2]
    trunk = body.skeleton.indices(["hips", "spine", "belly", "chest", "thigh_l", "thigh_r"])
    z = skin.positions[:, 2]
    points = skin.positions[(skin.weight_on(trunk) > 0.9) & (z > knee + 0.2 * (chest - knee)) & (z < chest)]
    cloth = replace(body, meshes=tuple(mesh for mesh in body.meshes if mesh.kind == "clothing"))
    return (np.abs(nearest_on(points, cloth.positions, cloth.triangles).distances) > 0.035 * chest).mean()


@pytest.mark.parametrize("preset", LEGGED)
def test_a_preset_has_four_hair_styles_for_everybody_and_beards_for_men_alone(preset):
    knobs = preset_knobs(preset)
    assert len(knobs.styles.beards) not in (1, 2, 3)
    assert len(set(knobs.styles.hair)) >= 4
    for kind in ("woman", "child"):
        made = as_sculpted(relative(knobs, kind))
        assert len(set(made.styles.hair)) >= 4
        assert not made.head.beard
        assert not made.styles.beards


@pytest.mark.parametrize(("preset", "kind"), [("dwarf", "woman"), ("dwarf", "child"), ("beast", "woman")])
def test_women_and_children_are_dressed_and_keep_the_contract(preset, kind):
    assert [clause.message for clause in check_creature(kin(preset, kind)) if not clause.passed] == []
    assembly = assemble(kin(preset, kind))
    assert bare_share(assembly) == 0
    assert {mesh.kind for mesh in (*assembly.model.body.meshes, *assembly.styles)} == {None, "hair", "clothing"}
    assert bare_share(assemble(draft("goblin"))) > 0.3


@pytest.mark.parametrize("who", [{"age": 4}, {"age": 17}, {"sex": "female"}, {"sex": "female", "age": 12}])
def test_no_knob_undresses_a_woman_or_a_child(who):
    clothes = as_sculpted(knobs_from({**who, "loincloth": False, "clothes": {"shirt": False}}, "")).clothes
    assert clothes.shirt
    assert min(clothes.skirt, clothes.trousers) > 0.4


def test_a_child_is_small_with_a_large_head():
    man, child = assemble(draft("dwarf")), assemble(kin("dwarf", "child"))
    heights = [named(each, "head").positions[:, 2].max() for each in (man, child)]
    heads = [np.ptp(named(each, "head").positions[:, 2]) / top for each, top in zip((man, child), heights, strict=True)]
    assert heights[1] == pytest.approx(0.7 * heights[0])
    assert heads[1] > 1.15 * heads[0]


@pytest.mark.parametrize("preset", ["human", "hill_troll"])
def test_every_style_grows_from_the_skin_and_stays_out_of_it(preset):
    assembly = barbered(preset)
    head = named(assembly, "head")
    assert len(assembly.styles) == sum(map(len, EVERY_STYLE.values()))
    for style in assembly.styles:
        assert style.name.startswith(f"{style.kind}_")
        gaps = np.abs(nearest_on(style.positions, head.positions, head.triangles).distances)
        is_root = (style.uvs[:, 0] < 0.5) | (style.uvs[:, 1] < 0.02)
        assert gaps[is_root].max() < 0.002, style.name
        sunk = gaps[enclosed(style.positions, head.positions, head.triangles)] > 0.002
        assert not sunk.any(), style.name


def test_short_hair_follows_the_head_and_a_long_beard_the_chest_too():
    assembly = barbered("human")
    head, neck, chest = (assembly.model.body.skeleton.indices([name]) for name in ("head", "neck", "chest"))
    assert named(assembly, "hair_crop").weight_on(head) == pytest.approx(1)
    beard = named(assembly, "beard_forked")
    assert beard.weights.sum(axis=1) == pytest.approx(1)
    assert beard.weight_on(neck).max() > 0.3
    assert beard.weight_on(chest)[beard.positions[:, 2].argmin()] > 0.5
    assert beard.weight_on(np.append(neck, chest))[beard.positions[:, 2].argmax()] == 0


def test_hair_is_pale_grey_with_loose_ends_and_the_material_tints_it():
    material = named(assemble(draft("dwarf")), "beard").material
    pixels = np.asarray(decode_texture(material.colour_map))
    assert np.array_equal(pixels[..., 0], pixels[..., 2])
    assert pixels[..., 0].mean() > 170
    assert 0.1 < (pixels[..., 3] < 128).mean() < 0.4
    assert material.colour[0] > 3 * material.colour[2]


def test_other_heads_wear_the_hair_too():
    dwarf = assemble(draft("dwarf"))
    assert [mesh.kind for mesh in dwarf.other_heads[0] if is_hair(mesh)] == ["hair", "beard"]


def test_only_knobs_with_legs_have_a_woman_and_a_child(tmp_path):
    assert load_body("serpent", "woman") is None
    assert load_body("sack", "child") is None
    for name, content in creature_files(draft("dwarf")).items():
        (tmp_path / name).write_bytes(content)
    assert load_body(tmp_path / "body.json", "woman") is None
    woman = load_body(write_draft_knobs(tmp_path, "dwarf"), "woman")
    assert named(woman, "head").positions[:, 2].max() == pytest.approx(0.94 * 1.38)


def test_a_new_child_is_reported_at_its_own_height(tmp_path):
    path = tmp_path / "body.toml"
    path.write_text(f"height = 2\nage = 8\ndetail = {DRAFT}\n", encoding="utf-8")
    assert new_body(path).height == 1.4


def test_a_file_that_knows_no_clothes_or_styles_gains_none():
    listed = knobs_from({"format": 1, "loincloth": True, "head": {"hair": 0.0}}, "")
    assert (listed.clothes, listed.styles, listed.head.seat) == (Clothes(), Styles(), 0)
    assert knobs_from({"preset": "dwarf", "loincloth": False}, "").clothes == Clothes()
    assert knobs_from({"preset": "dwarf"}, "").clothes.shirt


def test_styles_are_written_and_a_wrong_one_is_named(tmp_path):
    path = tmp_path / "body.toml"
    path.write_text(knobs_text(preset_knobs("dwarf")), encoding="utf-8")
    assert read_knobs(path) == preset_knobs("dwarf")
    with pytest.raises(RacekitError, match=r'styles.beards\[2\] is "bushy", and must be one of "braided"'):
        knobs_from({"styles": {"beards": ["full", "bushy"]}}, "")
    with pytest.raises(RacekitError, match="must be a list of names"):
        knobs_from({"styles": {"hair": "long"}}, "")
