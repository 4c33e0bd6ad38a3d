"""The class of each mesh, what is kept, and what a recipe may say about it."""

from dataclasses import replace

import numpy as np
import pytest

from racekit import build_race
from racekit_common.errors import RacekitError
from reframe.human_bones import reframe
from reframe.mesh_choice import MeshChoice
from reframe.size import size_for_game, sole_and_crown
from rig.body import Body
from rig.formats.files import encode_model
from rig.geometry.surface import open_edges, weld
from rig.human import HUMAN
from rig.humanoid.bone_map import find_humanoid
from rig.mesh import Material, Morph
from rig.names import named_kinds
from tests.support.audited import with_bone
from tests.support.faulty_bodies import box, edited, sound
from tests.support.races import write_race
from tests.support.rigs import make_rig

RIG = make_rig(arms_down=0)
MAP = find_humanoid(RIG)


def on(role, offset, size, name):
    bone = MAP.roles[role]
    return box(RIG.skeleton.rest.positions[bone] + offset, np.array(size), bone, name=name)


def dressed(*meshes):
    return Body(RIG.skeleton, (*RIG.meshes, *meshes))


def rows(*meshes, **choice):
    return {row.name: row for row in reframe(dressed(*meshes), MAP, choice=MeshChoice(**choice)).meshes}


SWORD = on("r_hand", (0.08, 0.35, 0), (0.04, 1.0, 0.02), "1H_Sword")
AXE = on("l_hand", (-0.08, 0.35, 0), (0.04, 0.8, 0.1), "1H_Axe")
HAT = on("head", (0, 0, 0.25), (0.3, 0.3, 0.1), "Hat [old]")


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("Axe_Warrior_Hat", "clothing"),
        ("Hair_Head", "hair"),
        ("Eye_Brows", "hair"),
        ("EyeLeft", "eyes"),
        ("lowerTeeth01", "mouth"),
        ("Longsword.001", "prop"),
        ("Wolf3D_Beard", "beard"),
        ("前髪", "hair"),
        ("Brown", None),
        ("Elbow", None),
    ],
)
def test_what_a_name_says(name, kind):
    assert next(iter(named_kinds(name)), None) == kind


@pytest.mark.parametrize(
    ("role", "offset", "size", "name", "kind"),
    [
        ("r_hand", (0.08, 0.35, 0), (0.04, 1.0, 0.02), "Object_12", "prop"),
        ("r_hand", (0.08, 0.1, -0.05), (0.12, 0.14, 0.16), "Object_3", "prop"),  # a mug, no larger than the hand
        ("r_hand", (0.08, 0, 0), (0.25, 0.25, 0.15), "Object_4", "clothing"),  # a lone gauntlet round the hand
        ("r_hand", (0.2, 0, 0), (0.4, 0.05, 0.05), "Claws", "skin"),
        ("spine2", (0, -0.2, 0), (0.05, 0.05, 1.0), "Greatsword", "prop"),
        ("spine2", (0, -0.2, 0), (0.1, 0.1, 0.6), "Quiver", "clothing"),
        ("head", (0, 0, 0.1), (0.4, 0.1, 0.1), "Hammer", "clothing"),
        ("head", (0, 0.1, -0.05), (0.1, 0.05, 0.2), "Beard", "beard"),
        ("l_thigh", (0, 0, -0.2), (0.2, 0.2, 0.3), "Hair", "clothing"),
    ],
)
def test_the_class_of_a_piece(role, offset, size, name, kind):
    row = rows(replace(on(role, offset, size, name), parented=True))[name]
    assert (row.kind, row.kept) == (kind, kind != "prop")


def test_eyes_with_no_name_are_known_by_shape_and_place():
    found = rows(*(on("head", (x, 0.07, 0.1), (0.02,) * 3, f"Sphere{x}") for x in (-0.035, 0.035)))
    assert [row.kind for row in found.values()] == ["skin", "eyes", "eyes"]


@pytest.mark.parametrize("name", ["Object_1", RIG.meshes[0].name])
def test_rigid_hands_stay_even_on_bones_that_the_map_took_for_props(name):
    skeleton, owners, hands = RIG.skeleton, list(MAP.owners), []
    fleshy = np.flatnonzero([owner.endswith("_hand") for owner in owners])
    stumps = RIG.meshes[0].part(RIG.meshes[0].weight_on(fleshy)[RIG.meshes[0].triangles].min(axis=1) < 0.4)
    for role, way in (("l_hand", -1), ("r_hand", 1)):
        skeleton = with_bone(skeleton, f"{role}_end", skeleton.names[MAP.roles[role]])
        hand = on(role, (0.2 * way, 0, 0), (0.3, 0.25, 0.2), name)
        hands.append(replace(hand, bones=np.full((8, 1), len(skeleton) - 1)))
    body = Body(skeleton, (stumps, *hands))
    result = reframe(body, replace(MAP, owners=(*owners, None, None)))
    assert len(result.body.triangles) == len(body.triangles)
    assert result.body.meshes[-1].weight_on(HUMAN.indices(["r_hand"])).min() > 0.99


def test_what_is_left_out_is_named_and_stays_within_reach():
    result = reframe(dressed(SWORD, AXE), MAP)
    assert '"1H_Sword", "1H_Axe"' in result.notes[0]
    assert [mesh.kind for mesh in result.body.meshes] == ["skin"]
    np.testing.assert_allclose(result.moved(2).left_out[0].positions, 2 * SWORD.positions @ MAP.upright.T)


@pytest.mark.parametrize(
    ("choice", "kept"),
    [
        ({}, [False, False, True]),
        ({"keep": ("1h_*",)}, [True, True, True]),
        ({"keep": ("1H_*",), "drop": ("1H_Axe", "Hat [old]")}, [True, False, False]),
        ({"keep": ("1H_Axe",), "drop": ("*H*/box",)}, [False, True, False]),
    ],
)
def test_the_recipe_overrules_the_classes(choice, kept):
    assert [row.kept for row in rows(SWORD, AXE, HAT, **choice).values()][1:] == kept


@pytest.mark.parametrize(
    ("choice", "says"),
    [
        ({"keep": ("1H_Swrod",)}, "matches no mesh"),
        ({"keep": ("1H_Sword",), "drop": ("1H_Sword",)}, "Both"),
        ({"drop": ("*",)}, "leaves no body"),
    ],
)
def test_a_choice_that_cannot_be_met_is_refused(choice, says):
    with pytest.raises(RacekitError, match=says):
        rows(SWORD, **choice)


def test_a_kept_sword_does_not_move_the_grip():
    bare, armed = reframe(RIG, MAP), reframe(dressed(SWORD), MAP, choice=MeshChoice(keep=("1H_Sword",)))
    np.testing.assert_allclose(armed.hands[1].grip, bare.hands[1].grip)


def test_simplifying_keeps_shape_keys_and_opens_no_seam():
    mesh = RIG.meshes[0]
    body = Body(RIG.skeleton, (replace(mesh, morphs=(Morph("wide", 0.1 * mesh.positions),)), HAT))
    target = len(body.triangles) // 2
    result = reframe(body, MAP, choice=MeshChoice(triangles=target)).source
    coarse = result.meshes[0]
    assert 0.9 * target < len(result.triangles) <= target
    np.testing.assert_allclose(coarse.morphs[0].offsets, 0.1 * coarse.positions, atol=0.01)
    before, after = (len(open_edges(weld(m.positions)[1][m.triangles])) for m in (mesh, coarse))
    assert after <= before


@pytest.mark.parametrize(("size", "counts"), [((0.04, 0.04, 1.6), False), ((0.7, 0.6, 1.2), True)], ids=str)
def test_only_what_is_stout_counts_above_the_head(size, counts):
    body = sound()
    piece = box(body.skeleton.position("spine2") - [0, 0.2, 0], np.array(size), HUMAN.index("spine2"))
    crown = sole_and_crown(Body(body.skeleton, (*body.meshes, piece)))[1]
    assert piece.positions[:, 2].max() > sole_and_crown(body)[1]
    assert (crown > sole_and_crown(body)[1]) == counts


@pytest.mark.parametrize(("own", "given", "said"), [(4.7, None, True), (4.7, 4.7, False), (2.8, None, False)])
def test_a_doubtful_size_is_said(own, given, said):
    body = make_rig(height=own)
    sized, _ = size_for_game(reframe(body, find_humanoid(body)), given)
    assert any("file's unit" in note for note in sized.notes) == said


@pytest.mark.parametrize("skeleton", ["own", "human"])
def test_a_build_accounts_for_every_mesh(skeleton, tmp_path):
    size = "height = 2.0" if skeleton == "own" else ""
    folder = write_race(tmp_path, "imp", f'skeleton = "{skeleton}"\n{size}\ndrop_meshes = ["Hat*"]', body=True)
    if not size:
        (folder / "race.toml").write_text("scale = 1.2\n" + (folder / "race.toml").read_text())
    pole = on("spine2", (0, -0.2, 0.3), (0.04, 0.04, 1.6), "Banner")
    coarse = replace(RIG.meshes[0], name=f"{RIG.meshes[0].name}_LOD1")
    model = edited(dressed(SWORD, HAT, pole, coarse), lambda mesh: replace(mesh, material=Material("grey")))
    (folder / "body.glb").write_bytes(encode_model(model, ".glb"))
    (race,) = build_race(folder).races
    assert [row.kept for row in race.body.meshes] == [True, False, False, True, False]
    assert all(row.name in " ".join(race.notes) for row in race.body.meshes if not row.kept)
    assert race.height == pytest.approx(2.0, abs=0.01 if size else 0.1)
