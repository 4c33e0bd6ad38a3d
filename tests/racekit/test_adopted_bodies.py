"""Armour and clips for a body that is read from a module, on whatever skeleton it has."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

import racekit
from race_xml import ACTION_SETS, TROOPS, open_game
from racekit.preview.delivery import Delivery
from racekit.preview.figures import plain_figure, posed_meshes
from racekit.preview.people import People
from reframe import has_human_order, turned_bones
from rig import Body, Skeleton, skin
from rig.formats import read_model, write_model
from rig.human import HUMAN, stance_pose
from rig.names import plain_bone_name
from tests.support import motions
from tests.support.game import make_game
from tests.support.garments import CLOTH, helmet, shirt, skirt, tube, worn, written
from tests.support.hand_made import add_on, edit, loaded, make_race_mod, with_other_axes, with_root_first
from tests.support.packages import write_package
from tests.support.races import write_race
from tests.support.real_data import DATA, needs_data, published_skeleton
from tests.support.stand_in_install import add_native_clips
from tpactool import AssetIndex, MeshPart, kinds, read_body, read_clip
from tpactool.meshes import metamesh_item


@pytest.fixture(autouse=True)
def workshop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    return add_native_clips(make_game(tmp_path_factory.mktemp("game")))


def meshes_of(module, skeleton, *names):
    body = read_body(AssetIndex.of_modules([module]), skeleton, names)
    assert body.meshes
    return body


@pytest.mark.parametrize(("layout", "packages", "xml"), [("whole", "published", "xslt"), ("parts", "editor", "plain")])
def test_our_own_race_gets_the_same_armour_without_its_recipe(tmp_path, layout, packages, xml):
    """`benchmarks/adopt.py` does this for presets and real bodies."""
    game, body = make_game(tmp_path / "game") if xml == "plain" else None, written("lizard").body
    head = body.skeleton.position("head")
    hair, beard = (
        (tube(name, "head", heights, np.full(4, radius), (head[0], head[1] + ahead), 8))
        for name, heights, radius, ahead in [
            ("hair", head[2] + np.linspace(0.1, 0.3, 4), 0.13, 0),
            ("beard", head[2] + np.linspace(-0.3, 0, 4), 0.04, 0.1),
        ]
    )
    meshes = (replace(mesh, material=CLOTH, morphs=()) for mesh in (*body.meshes, hair, beard))
    write_model(tmp_path / "kit.glb", worn(shirt(), helmet()))
    armour = '[armour]\nworn = false\nfiles = ["../kit.glb"]'
    output = f'[output]\npackages = "{packages}"\nxml = "{xml}"'
    folder = write_race(tmp_path, "old", f'[body]\nmodel = "body.glb"\nlayout = "{layout}"\n{armour}\n{output}')
    write_model(folder / "body.glb", Body(body.skeleton, tuple(meshes)))
    first = racekit.build_race(folder, game=game)
    assert {"hair", "beard"} <= {mesh.kind for mesh in first.races[0].body.meshes}
    theirs = shutil.move(first.module, tmp_path / "Theirs")
    (theirs / "racekit.json").unlink()
    shutil.rmtree(folder)

    built = add_on(theirs, game, armour, "old")
    assert built.ok and built.module.name == "old_addon"
    for piece in ("old_shirt", "old_helmet"):
        first, again = meshes_of(theirs, HUMAN, piece), meshes_of(built.module, HUMAN, f"{piece}_2")
        assert np.abs(first.positions - again.positions).max() < 0.001
        assert np.abs(first.weights - again.weights).max() < 0.01


def poses_of(module, skeleton, clip):
    index = AssetIndex.of_modules([module])
    return read_clip(index.load(index.find(kinds.CLIP, clip)), skeleton).poses(skeleton)


@pytest.fixture(scope="module")
def plain(tmp_path_factory, game):
    """The add-on of a dwarf whose skeleton is like the human's."""
    folder = tmp_path_factory.mktemp("plain")
    return armour_and_walk(folder, game, written("dwarf").body)[1:]


def armour_and_walk(folder, game, body):
    """The build, and its shirt, the body without hands and the weapon's direction in frames of the converted walk."""
    theirs = make_race_mod(folder / "Theirs", game, "dwarf", body)
    write_package(folder / "kit.tpac", [metamesh_item("Kit", "shirt", [MeshPart(shirt())], len(HUMAN))])
    adopt = racekit.AdoptRecipe(str(theirs))
    armour, clips = (
        racekit.ArmourRecipe(worn=False, files=(str(folder / "kit.tpac"),)),
        racekit.ClipsRecipe(human_set="retarget"),
    )
    built = racekit.build_race(
        racekit.Recipe("dwarf", adopt=adopt, armour=armour, clips=clips), parent=folder, game=game
    )
    sets = loaded(game, ACTION_SETS, theirs, built.module)
    clip = sets.find("*[@id='as_dwarf_warrior']/*[@type='act_walk_forward_unarmed']").get("animation")
    pose, piece = poses_of(built.module, body.skeleton, clip), meshes_of(built.module, body.skeleton, "dwarf_shirt")
    frames = range(0, len(pose.axes), 4)
    plain_names = list(map(plain_bone_name, body.skeleton.names))
    hands = [plain_names.index(name) for name in ("l_hand", "r_hand")]
    piece, body = (
        np.array([skin(each.positions, each.weights, each.skeleton.rest, pose[frame]) for frame in frames])[
            :, ~each.weights[:, hands].any(axis=1)
        ]
        for each in (piece, body)
    )
    return built, piece, body, pose.axes[frames, plain_names.index("r_finger0"), :, 2]


def facing_back(body):
    return body.moved(np.diag([-1.0, -1.0, 1.0]))


@pytest.mark.parametrize(
    ("change", "words"),
    [(with_other_axes, "other axes"), (with_root_first, "28 bones in their order"), (facing_back, "other axes")],
)
def test_a_skeleton_of_another_kind_gets_armour_and_clips_that_move_alike(tmp_path, game, plain, change, words):
    built, piece, body, weapon = armour_and_walk(tmp_path, game, change(written("dwarf").body))
    assert words in " ".join(built.all_notes) and "Kept Native's" not in " ".join(built.all_notes)
    assert racekit.load_recipe(racekit.adopt_race(tmp_path / "Theirs", output="again", game=game).recipe).clips
    people = People(Delivery.of(tmp_path / "Theirs", open_game(game)), "dwarf")
    shown = posed_meshes(people, plain_figure(people, people.skins[0]), stance_pose(people.skeleton))
    assert max(mesh.positions[:, 2].max() for mesh in shown) == pytest.approx(built.races[0].height, rel=0.05)
    assert np.ptp(plain[1], axis=0).max() > 0.2
    assert (np.einsum("fi,fi->f", weapon, plain[2]) > np.cos(np.radians(25))).all()
    # Such a skeleton's hands are measured by their shape, so they turn a little differently.
    for usual, other in zip(plain[:2], (piece, body), strict=True):
        assert np.quantile(np.linalg.norm(usual - other, axis=-1), 0.99) < 0.02


def test_a_skeleton_with_more_bones_and_its_size_in_it(tmp_path, game):
    body = written("dwarf").body.moved(scale=1.6)
    old = body.skeleton
    longer = Skeleton(
        (*(f"bip01_{name}_{n}" for n, name in enumerate(old.names)), "jaw"),
        np.append(old.parents, old.index("head")),
        np.vstack([old.rotations, [1.0, 0, 0, 0]]),
        np.vstack([old.origins, [0.05, 0.05, 0]]),
    )
    built, piece, moved, _ = armour_and_walk(tmp_path, game, Body(longer, body.meshes))
    assert "has 29 bones" in " ".join(built.all_notes)
    assert built.races[0].armour[0].clipped_in_motion < 0.02
    assert abs(moved[..., 2].min(axis=1)).max() < 0.05 and piece[..., 2].max() > 2


def test_their_own_clips_stay_and_actions_that_their_set_lacks_are_added(tmp_path, game):
    theirs = make_race_mod(tmp_path / "Theirs", game, "dwarf", written("dwarf").body.moved(scale=0.6))

    def change(root):
        root.find("*/*[@type='act_cheer_1']").set("animation", "their_cheer")
        root[0].remove(root.find("*/*[@type='act_dive_idle_unarmed']"))

    edit(theirs / "ModuleData/action_sets.xml", change)
    assert "Add a [clips] table" in " ".join(racekit.adopt_race(theirs, game=game).notes)
    built = add_on(theirs, game, '[clips]\nhuman_set = "retarget"')
    clips = {
        row.get("type"): row.get("animation")
        for row in loaded(game, ACTION_SETS, theirs, built.module).find("*[@id='as_dwarf_warrior']")
    }
    index = AssetIndex.of_modules([built.module])
    assert clips.pop("act_cheer_1") == "their_cheer" and "act_dive_idle_unarmed" in clips
    assert all(index.find(kinds.CLIP, clip) for action, clip in clips.items() if not action.endswith("_adder"))


@pytest.mark.parametrize("change", [lambda body: body, with_root_first, facing_back])
def test_retarget_and_refit_take_a_module(run, tmp_path, game, change):
    body = change(written("dwarf").body)
    theirs = make_race_mod(tmp_path / "Theirs", game, "dwarf", body)
    write_model(tmp_path / "walk.glb", Body(HUMAN, ()), [motions.walk()])
    (clip,) = racekit.retarget_clips("walk.glb", theirs, race="dwarf", game=game).clips
    assert clip.file.parent.name == "Theirs_clips" and read_model(clip.file).body.skeleton.names == body.skeleton.names
    assert clip.measures.feet.penetration < 0.01
    write_model(tmp_path / "kilt.glb", worn(skirt("kilt")))
    assert run("refit", "kilt.glb", "--to", theirs, "--game", game).exit_code == 0
    kilt = read_model(tmp_path / "dwarf_refitted" / "dwarf_kilt.glb").body
    moving = {kilt.skeleton.names[bone] for bone in np.flatnonzero(kilt.weights.mean(axis=0) > 0.1)}
    assert moving and moving <= {"pelvis", "l_thigh", "r_thigh", "l_calf", "r_calf"}


def test_the_games_armour_goes_onto_a_modules_race_and_its_troops(tmp_path):
    game = make_game(tmp_path / "game")
    tunic = metamesh_item("Native", "wool_tunic_mesh", [MeshPart(shirt())], len(HUMAN))
    write_package(game / "Modules/Native/AssetPackages/armour.tpac", [tunic])
    theirs = make_race_mod(game / "Modules" / "Theirs", game, "dwarf", written("dwarf").body)
    result = racekit.refit_armour("culture:empire", "Theirs", game=game)
    assert [piece.name for piece in result.pieces] == ["dwarf_wool_tunic_mesh"]

    built = add_on(theirs, None, '[[troops]]\ncopy = "imperial_recruit"')  # It finds the game that the module is in.
    worn_items = loaded(game, TROOPS, theirs, built.module).xpath("*[@id='dwarf_imperial_recruit']//equipment/@id")
    assert "Item.dwarf_wool_tunic" in worn_items and built.races[0].armour[0].clipped_at_rest < 0.01


@needs_data
def test_the_hill_trolls_frames_with_meshes_that_the_kit_made(tmp_path, game):
    """A suit of the Kit's is its body. It is moved onto the aimed skeleton, which has the troll's size."""
    troll, kit = published_skeleton("hill_troll_skeleton"), DATA / "corpus" / "Samblues+eng-modpack-mp"
    assert has_human_order(troll) and not turned_bones(troll)
    index = AssetIndex.of_packages(sorted(kit.rglob("*.tpac")))
    names = {
        "body": "eng_inf_armour",
        "feet": "england_ceremony_legs",
        "hands": "england_mail_gloves",
        "head": "england_inf_helm",
    }
    parts = {
        part: [on_bones(troll, mesh) for mesh in read_body(index, HUMAN, [name]).meshes] for part, name in names.items()
    }
    body = Body(troll, tuple(mesh for meshes in parts.values() for mesh in meshes))
    theirs = make_race_mod(tmp_path / "Trolls", game, "hill_troll", body, parts)
    source = next(kit.rglob("England_Archer_Armour_geo.tpac")).as_posix()
    built = add_on(
        theirs, game, f'[armour]\nworn = false\nfiles = ["{source}"]\n[clips]\nhuman_set = "retarget"', "hill_troll"
    )
    piece = meshes_of(built.module, troll, "hill_troll_england_archer_armour")
    assert built.races[0].height > 2.5 and np.ptp(piece.positions[:, 0]) > 2
    assert built.races[0].armour[0].clipped_in_motion < 0.1
    sets = loaded(game, ACTION_SETS, theirs, built.module)
    rows = (row for row in sets.find("*[@id='as_hill_troll_warrior']") if not row.get("type").endswith("_adder"))
    assert all(row.get("animation").startswith("hill_troll_addon") for row in rows)


def on_bones(skeleton, mesh, size=2.0):
    larger = Body(HUMAN, (mesh,)).moved(scale=size)
    points = skin(larger.positions, larger.weights, larger.skeleton.rest, skeleton.rest)
    return replace(mesh, positions=points, colours=None)
