import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from race_xml.actions import default_slots, read_hit_windows, read_slots
from race_xml.game import open_game
from racekit.inputs.model import SourceModel
from racekit.recipe import ClipsRecipe
from racekit.steps.clips import build_clips
from racekit.steps.human_clips import bad_footing
from racekit.steps.own_clips import folded_motion_notice, unused_clips_notice
from racekit_common.errors import RacekitError
from reframe.human_bones import reframe
from reframe.size import size_for_game
from retarget.actions.items import AssetNames
from retarget.actions.records import reach_ratio
from retarget.contacts import Footwork, find_contacts
from retarget.plan import plan_retarget
from retarget.rest_pose import game_rig, model_rig
from retarget.solve import retarget
from rig.arrays import length
from rig.body import Body, Model, Take
from rig.formats.files import write_model
from rig.human import HUMAN, leg_length
from rig.humanoid.bone_map import find_humanoid
from rig.rotations import degrees_between
from tests.support import motions
from tests.support.game import make_game
from tests.support.real_data import GAME, needs_data
from tests.support.rigs import make_rig
from tests.support.stand_in_install import NATIVE_REACH, NATIVE_SWING_SECONDS, add_native_clips
from tpactool import kinds
from tpactool.animations import read_clip
from tpactool.formats.clip import ClipRecord
from tpactool.index import AssetIndex


@cache
def ogre(size_in="skeleton", height=3.0):
    """A model with its own five clips, and its body as written."""
    body = make_rig("mixamo", legs=0.8, arms=1.2, height=height)
    humanoid = find_humanoid(body)
    clips = retarget(plan_retarget(game_rig(), model_rig(body, humanoid)), motions.five_clips())
    clips[0] = replace(clips[0], scaled_bones=("Belly",))
    source = SourceModel(Model(body, tuple(Take(clip.name, lambda clip=clip: clip) for clip in clips)), humanoid)
    return source, size_for_game(reframe(body, humanoid), size_in=size_in)[0].body


@pytest.fixture(scope="module")
def install(tmp_path_factory):
    game = open_game(add_native_clips(make_game(tmp_path_factory.mktemp("game"))))
    return {"game": game, "index": AssetIndex.of_modules([game.native.folder])}


class Built:
    def __init__(self, race=None, site=(), **settings):
        source, self.body = race or ogre()
        self.result = build_clips(ClipsRecipe(**settings), "mod", "ogre", source=source, body=self.body, **dict(site))
        self.clips = {item.name: item for item in self.result.items if item.kind == kinds.CLIP}
        self.notes = " ".join(self.result.notes)
        self.actions = self.result.action_clips

    def item(self, action):
        return self.clips[self.actions.get(action) or self.result.clip_swaps[action.removeprefix("act_")]]

    def record(self, action):
        return ClipRecord.of(self.item(action))

    def path(self, action, bone):
        """From the keys that the game plays."""
        skeleton = self.body.skeleton
        return read_clip(self.item(action), skeleton).poses(skeleton).positions[:, HUMAN.index(bone)]


@pytest.fixture(scope="module")
def without_game():
    return Built(actions={"act_cheer_1": "attack", "act_defend_up_1h_passive": "Hit"})


@pytest.fixture(scope="module")
def with_game(install):
    return Built(site=install)


def test_with_no_game_only_safe_actions_are_bound(without_game):
    assert set(without_game.actions) == {"act_cheer_1", *default_slots().of_kind("stand", "fidget", "walk", "death")}
    assert "act_defend_up_1h_passive keeps Native's clip" in without_game.notes
    assert "It scales Belly. The game can't scale bones" in without_game.notes
    for action in default_slots().of_kind("fidget", "hit", "death"):  # these are drawn by weight from groups
        assert action not in without_game.actions or without_game.record(action).randomization_weight == 1
    assert "cyclic" in without_game.record("act_cheer_1").flags


def test_swings_keep_natives_clips_when_their_records_cannot_be_read(install):
    built = Built(site={"game": install["game"]})
    assert not [action for action in built.actions if "_1h" in action]
    assert 'Attacks keep Native\'s clips, not "Attack"' in built.notes
    assert built.record("act_strike_chest_left").combat_parameter == "strike_left"


@pytest.mark.parametrize("size_in", ["skeleton", "skin"])
def test_the_stride_is_the_planted_foots_on_the_written_skeleton(install, size_in):
    built = Built(ogre(size_in), install)
    action = "act_walk_forward_unarmed"
    stride = built.record(action).usage("bip_mov_ik").values[0]
    right = built.path(action, "r_foot")
    assert stride == pytest.approx((right[20, 1] - right[30, 1]) * 4, rel=0.02)
    assert stride == pytest.approx(1.2 * leg_length(built.body.skeleton) / leg_length(HUMAN), rel=0.02)
    assert right[:, 1].argmax() in range(13, 18)  # the stand-in's right foot lands first, at 0.4
    assert built.record(action).step_points[:2] == pytest.approx((0.4, 0.9), abs=0.03)


def test_a_swing_is_self_keyed_with_natives_timing_and_its_contact_in_the_window(with_game):
    for stage in ("release", "quick_release", "blocked", "quick_blocked"):
        action = f"act_{stage}_slashleft_1h"
        record = with_game.record(action)
        assert record.blends_with_animation == with_game.actions[action]
        assert (record.blends_with_action, record.parent_animation_1, record.child_index) == ("", "", -1)
        assert (record.loading_type, record.facial_animation) == (0, "")
        assert record.duration == pytest.approx(NATIVE_SWING_SECONDS)
    assert record.param_1 == 0
    release = "act_release_slashleft_1h"
    assert with_game.record(release).param_1 == pytest.approx(NATIVE_REACH * reach_ratio(with_game.body.skeleton))
    grip = with_game.path(release, "r_finger0")
    assert 0.38 < (length(np.diff(grip, axis=0)).argmax() + 0.5) / (len(grip) - 1) < 0.5
    assert with_game.path("act_ready_slashleft_1h", "r_finger0")[-1] == pytest.approx(grip[0], abs=1e-3)


def test_a_death_hands_its_travel_to_the_agent(with_game):
    travel = with_game.record("act_fall_back").usage("displacement").values
    pelvis = with_game.path("act_fall_back", "pelvis")
    assert travel[1] == pytest.approx(-0.7 * leg_length(with_game.body.skeleton) / leg_length(HUMAN), abs=0.1)
    assert pelvis[-1, :2] == pytest.approx(pelvis[0, :2], abs=1e-3)
    assert pelvis[-1, 2] < pelvis[0, 2] / 2


def test_clips_of_one_master_play_the_same_range(with_game):
    ranges = {}
    for record in map(ClipRecord.of, with_game.clips.values()):
        assert ranges.setdefault(record.master, (record.start, record.end)) == (record.start, record.end)
    assert set(ranges) == {item.guid for item in with_game.result.items if item.kind == kinds.MASTER}


def test_a_role_can_be_turned_off_and_its_clip_is_still_packed(install):
    built = Built(site=install, roles={"walk": "", "run": "walk"})
    assert {"act_walk_forward_unarmed", "act_run_forward_unarmed"} & set(built.actions) == {"act_run_forward_unarmed"}
    built = Built(site=install, roles={"walk": ""})
    assert "ogre_walk" in built.clips


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"roles": {"wolk": "Walk"}}, 'Did you mean "walk"'),
        ({"roles": {"walk": "Wlak"}}, "no such clip"),
        ({"actions": {"act_cheer_9": "Walk"}}, 'Did you mean "act_cheer_1"'),
        ({"files": ("nowhere/*.fbx",)}, "no clip file"),
    ],
)
def test_a_wrong_name_is_refused(install, settings, message):
    with pytest.raises(RacekitError, match=message):
        Built(site=install, **settings)


def test_files_go_onto_the_human_skeleton_past_a_bad_one(tmp_path):
    write_model(tmp_path / "run.glb", Body(HUMAN, ()), [motions.walk("Take 001", frames=20)])
    (tmp_path / "cut.fbx").write_bytes(b"Kaydara FBX Binary  \0\x1a\0")
    result = build_clips(ClipsRecipe(files=(str(tmp_path / "*"),)), "mod", "elf")
    assert set(result.action_clips) == set(default_slots().of_kind("run"))
    assert [bool(report.error) for report in result.reports] == [False, True]


def test_a_listed_file_wins_a_role_over_the_models_clip_of_as_plain_a_name(tmp_path):
    clips = [motions.walk("Walk_Loop"), replace(motions.idle(), name="Zombie_Idle")]
    write_model(tmp_path / "pack.glb", Body(HUMAN, ()), clips)
    built = Built(files=(str(tmp_path / "pack.glb"),))
    played = {role: report.name for report in built.result.reports for role in report.roles}
    assert (played["walk"], played["idle"]) == ("Walk_Loop", "Idle")


def test_clips_that_get_no_role_or_come_apart_are_mentioned(tmp_path):
    clip = motions.walk("Thing")
    clip.origins[5, HUMAN.index("head"), 0] += 1
    write_model(tmp_path / "odd.glb", Body(HUMAN, ()), [clip])
    notes = " ".join(build_clips(ClipsRecipe(files=(str(tmp_path / "odd.glb"),)), "mod", "elf").notes)
    assert 'roles = { walk = "Thing" }' in notes
    assert "It pulls head out of joint" in notes


def test_a_legless_body_moves_by_its_own_clips_in_every_direction():
    source, body = ogre()
    on_legs = HUMAN.indices([name for name in HUMAN.names if name[2:] in ("thigh", "calf", "foot", "toe0")])
    meshes = tuple(replace(mesh, bones=np.where(np.isin(mesh.bones, on_legs), 0, mesh.bones)) for mesh in body.meshes)
    built = Built((source, Body(body.skeleton, meshes)))
    for action in ("act_walk_left_2h", "act_run_backward_bow"):
        assert built.record(action).usage("bip_mov_ik").values[0] > 1
    assert built.record("act_turn_1h").usage("bip_mov_ik").values[0] == 0
    assert bad_footing(built.body) is None
    rig = game_rig(built.body)
    feet = Footwork.of(rig, rig.poses(motions.walk()))
    assert not find_contacts(feet, rig.leg_length, rig.ground, 30).bearing.any()


def test_the_human_set_is_converted_but_for_adders(install):
    done = []
    source, body = ogre()
    bare = (replace(source, model=replace(source.model, takes=())), body)
    built = Built(bare, install | {"progress": lambda *counts: done.append(counts)}, human_set="retarget")
    native = {clip for _, clip in read_slots(install["game"]).bindings}
    assert {clip.name for clip in built.result.kept} == {name for name in native if name.endswith("_adder")}
    assert len(built.result.clip_swaps) + len(built.result.kept) == len(native) == done[-1][0] == done[-1][1]

    scale = leg_length(body.skeleton) / leg_length(HUMAN)
    assert built.record("act_run_left_unarmed").usage("bip_mov_ik").values[0] == pytest.approx(1.2 * scale)
    index = install["index"]
    for name in built.result.clip_swaps:  # sparse, empty and reversed ones among them
        theirs = read_clip(index.load(index.find(kinds.CLIP, name)), HUMAN)
        ours = read_clip(built.item(name), body.skeleton)
        head = HUMAN.index("spine")
        assert degrees_between(ours.rotations[:, head], theirs.rotations[:, head]).max() < 3, name
        assert built.record(name).blends_with_animation in ("", built.item(name).name)


def test_a_clip_that_cannot_be_read_stays_natives(install):
    index = install["index"]
    missing = AssetIndex(entry for entry in index.entries if entry.name != "cheer_1")
    built = Built(site=install | {"index": missing}, human_set="retarget")
    assert "cheer_1" not in built.result.clip_swaps
    assert "Kept Native's cheer_1" in built.notes
    assert "no game was found" in Built(human_set="retarget").notes


def test_workers_give_the_same_bytes_from_a_script_with_no_guard(install, tmp_path):
    script = f"""
from race_xml.game import open_game
from retarget.actions import human_set
from racekit.steps.clips import build_clips
from racekit.recipe import ClipsRecipe
from rig.body import Body
from rig.human import HUMAN
from tpactool.index import AssetIndex
game = open_game({str(install["game"].folder)!r})
site = dict(body=Body(HUMAN, ()).moved(scale=2), game=game, index=AssetIndex.of_modules([game.native.folder]))
human_set._CLIPS_A_TASK = 30
alone = build_clips(ClipsRecipe(human_set="retarget"), "m", "r", **site)
human_set._WORTH_WORKERS = 0
print(len(alone.items) > 100, build_clips(ClipsRecipe(human_set="retarget"), "m", "r", **site).items == alone.items)
"""
    (tmp_path / "script.py").write_text(script)
    assert subprocess.check_output([sys.executable, tmp_path / "script.py"], text=True) == "True True\n"


def test_names_are_short_new_and_plain():
    names = AssetNames("troop", ["troop_stand"])
    made = [names.make(name) for name in ("stand", "Ход", "Ход", "x" * 70 + "a", "x" * 70 + "b")]
    assert made[:3] == ["troop_stand_2", "troop_clip", "troop_clip_2"]
    assert len(set(made)) == 5
    assert max(map(len, made)) == 63


def test_a_tail_that_a_clip_wags_is_said_to_stay_still():
    body = make_rig(extras=("tail",))
    source = SourceModel(Model(body), find_humanoid(body))
    (clip,) = retarget(plan_retarget(game_rig(), model_rig(body, source.humanoid)), [motions.walk()])
    assert folded_motion_notice(source, [clip]) is None
    tail = next(name for name in body.skeleton.names if "tail" in name.lower())
    clip.rotations[5, body.skeleton.index(tail)] = [0.5, 0.5, -0.5, 0.5]
    assert f"also move {tail}." in folded_motion_notice(source, [clip])


def test_notices():
    assert bad_footing(ogre("skin")[1]) is None
    assert "float" in bad_footing(ogre("skeleton", 4.0)[1])
    assert "sink" in bad_footing(ogre("skeleton", 1.0)[1])
    assert "idle, walk, attack, hit, death" in unused_clips_notice(ogre()[0].model)


@needs_data
def test_the_slots_for_no_game_are_the_real_ones():
    game = open_game(GAME)
    real = read_slots(game)
    assert default_slots().kinds == {a: kind for a, kind in real.kinds.items() if kind not in ("adder", "other_gait")}
    assert [len(real.of_kind(kind)) for kind in ("stand", "fidget", "walk", "run", "hit")] == [50, 77, 24, 26, 119]
    assert len({swing.release for swing in real.swings}) == 58
    assert len({clip for _, clip in real.bindings}) == 4285
    assert read_hit_windows(game)["onehanded_left"] == (0.294, 0.52)
