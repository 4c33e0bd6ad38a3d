import json
import struct
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from racekit.api.retarget import retarget_clips
from racekit_common.errors import RacekitError
from racekit_common.files import file_stem
from retarget.actions.roles import guess_roles
from retarget.plan import plan_retarget
from retarget.rest_pose import game_rig, model_rig
from retarget.solve import retarget
from rig.body import Body
from rig.formats.files import read_model, write_model
from rig.human import HUMAN
from rig.humanoid.bone_map import find_humanoid
from rig.rotations import degrees_between
from tests.support import motions
from tests.support.packages import write_package
from tests.support.real_data import BLENDER_PYTHON, SORCERERS, needs_blender, needs_data, rig_file
from tests.support.rigs import make_quadruped, make_rig
from tpactool import kinds
from tpactool.animations import master_item

BARE_HUMAN = Body(HUMAN, ())


@pytest.fixture
def walk(tmp_path):
    write_model(tmp_path / "moves.glb", BARE_HUMAN, [motions.walk(), motions.attack()])
    return tmp_path / "moves.glb"


@pytest.fixture(scope="module")
def dwarf(tmp_path_factory):
    path = tmp_path_factory.mktemp("rig") / "dwarf.glb"
    write_model(path, make_rig("mixamo", legs=0.6, girth=1.4))
    return path


def still(body, name):
    skeleton = body.skeleton
    clip = replace(motions.hit(name), rotations=skeleton.rotations[None], origins=skeleton.origins[None])
    return replace(clip, rotations=clip.rotations[[0, 0]], origins=clip.origins[[0, 0]])


def test_a_folder_gets_one_take_a_file_after_a_frame_of_rest(run, walk, dwarf, tmp_path):
    result = run("retarget", walk, "--to", dwarf, "-o", tmp_path / "out", "--json")
    assert result.exit_code == 0
    report = json.loads(result.stdout)["clips"][0]
    model = read_model(tmp_path / "out" / "Walk.fbx")
    (clip,) = (take.load() for take in model.takes)
    assert (len(clip), report["frames"], report["first_frame"]) == (42, 41, 1)
    assert degrees_between(clip.rotations[0], model.body.skeleton.rotations).max() < 0.01
    ankle = clip.poses(model.body.skeleton).positions[:, find_humanoid(model.body).roles["l_foot"], 1]
    assert report["measures"]["feet"]["stride"] == pytest.approx((ankle[6] - ankle[16]) * 4, rel=0.02)


def test_a_second_run_leaves_unchanged_files_alone(walk, dwarf, tmp_path):
    stamps = [retarget_clips(walk, dwarf, tmp_path / "out").clips[0].file.stat().st_mtime_ns for _ in range(2)]
    assert stamps[0] == stamps[1]


def test_one_gltf_holds_the_skin_and_the_chosen_clips(run, walk, dwarf, tmp_path):
    result = run("retarget", walk, "--to", dwarf, "-o", tmp_path / "all.glb", "--only", "att*", "--stance", "Walk")
    assert "Wrote 1 of 1" in result.output
    model = read_model(tmp_path / "all.glb")
    assert model.body.meshes
    assert [(take.name, len(take.load())) for take in model.takes] == [("Attack", 41)]


def test_bad_clips_are_named_and_the_rest_finish(run, walk, dwarf, tmp_path):
    folder = walk.parent
    write_model(folder / "again.glb", BARE_HUMAN, [motions.walk("walk")])
    write_model(folder / "empty.glb", BARE_HUMAN)
    write_model(folder / "horse.glb", make_quadruped(), [still(make_quadruped(), "Trot")])
    broken = motions.hit("Broken")
    broken.origins[3, 0] = 123.0
    write_model(folder / "nan.glb", BARE_HUMAN, [broken, motions.idle()])
    data = (folder / "nan.glb").read_bytes()
    (folder / "nan.glb").write_bytes(data.replace(struct.pack("<f", 123), struct.pack("<f", np.nan)))

    result = run("retarget", folder, "--to", dwarf, "-o", tmp_path / "out")
    assert result.exit_code == 1
    assert {file.stem for file in (tmp_path / "out").iterdir()} == {"walk", "Walk_2", "Attack", "Idle"}
    for message in (
        'Two clips are named "Walk"',
        "empty.glb has no animation keys",
        "Left out horse",
        "Left out Broken",
    ):
        assert message in result.output


def test_nothing_usable_is_bad_input(run, walk, dwarf, tmp_path):
    for words, message in (
        ([tmp_path / "absent.fbx"], "absent.fbx"),
        ([walk, "--only", "Wolk"], 'Did you mean "Walk"'),
        ([walk, "--stance", "Nap"], "no such clip"),
    ):
        result = run("retarget", *words, "--to", dwarf, "-o", tmp_path / "out")
        assert result.exit_code == 2
        assert message in result.output
    assert not (tmp_path / "out").exists()


def test_it_overwrites_neither_an_input_nor_a_strangers_file(walk, dwarf, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "Attack.fbx").write_text("mine")
    for output, message in ((walk, "is an input"), (tmp_path / "out", "did not write"), (tmp_path / "a.bvh", "can't")):
        with pytest.raises(RacekitError, match=message):
            retarget_clips(walk, dwarf, output)
    assert [file.name for file in (tmp_path / "out").iterdir()] == ["Attack.fbx"]
    assert not retarget_clips(walk, dwarf, tmp_path / "out", force=True).failed


def test_patterns_match_any_case_and_unnamed_takes_take_their_files_name(dwarf, tmp_path):
    write_model(tmp_path / "set [1]" / "Big Swing.FBX", BARE_HUMAN, [motions.attack("mixamo.com")])
    (report,) = retarget_clips(tmp_path / "set [1]" / "*.fbx", dwarf, tmp_path / "out").clips
    assert report.file.name == "Big Swing.fbx"


def test_a_race_folder_and_a_package_are_rigs_and_a_package_holds_clips(walk, dwarf, tmp_path):
    from physics.biped import BIPED
    from racekit.recipe import BodyRecipe
    from racekit.steps.body import written_body
    from tpactool.skeletons import skeleton_item

    (tmp_path / "race.toml").write_text(f'id = "dwarf"\n[body]\nmodel = {json.dumps(str(dwarf))}\n')
    skeleton = written_body(BodyRecipe(str(dwarf))).reframed.body.skeleton
    rig = write_package(tmp_path / "rig.tpac", [skeleton_item("m", "dwarf_skeleton", skeleton, BIPED.physics)])
    masters = [
        master_item("m", "armature|stroll", motions.walk(), HUMAN, kinds.HUMAN_SKELETON),
        master_item("m", "gallop", motions.walk(), HUMAN, b"a horse skeleton"),
    ]
    clips = write_package(tmp_path / "clips.tpac", masters)
    for target in (tmp_path, rig):
        stroll, gallop = retarget_clips(clips, target, tmp_path / "out").clips
        assert b"dwarf_skeleton_notused" in stroll.file.read_bytes()
        assert read_model(stroll.file).body.skeleton.rest.positions == pytest.approx(skeleton.rest.positions, abs=1e-5)
        assert stroll.measures.feet.error < 0.005
        assert "neither the human's nor in that package" in gallop.error


@pytest.mark.parametrize("suffix", [".fbx", ".glb"])
def test_a_clip_onto_its_own_rig_comes_back(dwarf, tmp_path, suffix):
    body = read_model(dwarf).body
    own = retarget(plan_retarget(game_rig(), model_rig(body, find_humanoid(body))), [motions.death()])
    write_model(tmp_path / "own.glb", body, own)
    retarget_clips(tmp_path / "own.glb", dwarf, tmp_path / f"back{suffix}")
    back = read_model(tmp_path / f"back{suffix}")
    rotations = back.takes[0].load().rotations[:, back.body.skeleton.indices(body.skeleton.names)]
    assert degrees_between(rotations, own[0].rotations).max() < 0.01


def test_roles_are_guessed_from_the_plainest_names():
    names = [
        "Crouch_Idle_Loop",
        "Idle_Torch",
        "Idle_Loop",
        "WalkBack",
        "Walk_Fwd",
        "Run_Attack",
        "Jog",
        "HitReact",
        "Sit",
    ]
    assert {role: found[0] for role, found in guess_roles(names).items()} == {
        "idle": "Idle_Loop",
        "walk": "Walk_Fwd",
        "run": "Jog",
        "hit": "HitReact",
    }


@pytest.mark.parametrize(("name", "stem"), [("a/../b:c", "a_.._b_c"), ("con", "_con"), ("..", "_"), ("Ход ", "Ход")])
def test_file_names_suit_windows(name, stem):
    assert file_stem(name) == stem


@needs_data
@pytest.mark.parametrize("rig", ["human-female.glb", "arnaud.fbx"])
def test_real_clips_keep_their_footing_on_real_rigs(rig, tmp_path):
    sources = [*map(rig_file, ["human-base-animations.glb", "walk.fbx", "run.fbx", "01_01.bvh"]), SORCERERS]
    result = retarget_clips(sources, rig_file(rig), tmp_path / "all.glb")
    assert [clip.name.rpartition("_")[2] for clip in result.failed] == ["vinewip", "vineretract"]
    measures = {clip.name: clip.measures for clip in result.clips if clip.measures}
    worst = np.max([[m.feet.error, m.feet.slide, m.feet.penetration, m.jump] for m in measures.values()], axis=0)
    assert len(measures) == 57
    assert (worst < [0.005, 0.001, 0.01, 15]).all()


@needs_blender
def test_blender_plays_the_feet_where_they_were_meant(walk, dwarf, tmp_path):
    (report, _) = retarget_clips(walk, dwarf, tmp_path / "out").clips
    script = f"""
import bpy
bpy.ops.import_scene.fbx(filepath={str(report.file)!r}, anim_offset=0)
rig = next(o for o in bpy.data.objects if o.type == "ARMATURE")
foot = next(bone for bone in rig.pose.bones if bone.name.endswith("LeftFoot"))
for frame in (6, 16):
    bpy.context.scene.frame_set(frame)
    print("foot", *(rig.matrix_world @ foot.head))
"""
    lines = subprocess.run([BLENDER_PYTHON, "-c", script], capture_output=True, text=True).stdout.splitlines()
    early, late = np.array([line.split()[1:] for line in lines if line.startswith("foot")], float)
    assert np.linalg.norm(late - early) * 4 == pytest.approx(report.measures.feet.stride, rel=0.02)
    assert late[2] == pytest.approx(early[2], abs=1e-3)
