"""Roles from the motion, mirrored blows, and when the human's clips are converted."""

from dataclasses import replace

import numpy as np
import pytest

from racekit.inputs.model import read_source
from racekit.steps.clips import build_clips
from racekit_common.errors import RacekitError
from reframe.human_bones import reframe
from retarget.edits import resampled
from retarget.mirror import mirrored
from retarget.plan import plan_retarget
from retarget.rest_pose import game_rig, model_rig
from retarget.solve import SourceClip, retarget, retarget_all
from rig.arrays import length
from rig.body import Take
from rig.human import HUMAN
from tests.racekit.test_clips_build import Built, install, ogre  # noqa: F401
from tests.support import motions
from tests.support.real_data import DATA, needs_data


@pytest.fixture
def site(install):  # noqa: F811
    return install


def with_takes(*clips):
    source, body = ogre("skin")
    own = retarget(plan_retarget(game_rig(), model_rig(source.model.body, source.humanoid)), clips)
    takes = tuple(Take(clip.name, lambda clip=clip: clip) for clip in own)
    return replace(source, model=replace(source.model, takes=takes)), body


def roles(built):
    return {role: report.name for report in built.result.reports for role in report.roles}


def backward(clip):
    return resampled(clip, np.arange(len(clip) - 1.0, -1, -1))


def other_handed(clip):
    return retarget_all([mirrored(SourceClip(clip, game_rig(), None))], game_rig(), None)[0]


@pytest.mark.parametrize("travels", [False, True])
def test_the_walk_is_the_one_that_goes_forward_whatever_its_name(travels):
    back, ahead = backward(motions.walk("Walk_A", travels=travels)), motions.walk("Walk_B", travels=travels)
    aside = motions.walk("Walk", stride=0.5, travels=travels, course=90)
    slanted = motions.walk("Walk_0", stride=0.8, travels=travels, course=40)
    assert roles(Built(with_takes(back, aside, ahead))) == {"walk": "Walk_B"}
    assert roles(Built(with_takes(slanted, replace(ahead, name="Walk_1")))) == {"walk": "Walk_1"}
    astray = Built(with_takes(back, aside))
    assert (roles(astray), "so the human's walk stays" in astray.notes) == ({}, True)
    assert "goes sideways or backward" in Built(with_takes(back), roles={"walk": "Walk_A"}).notes


def test_blows_take_the_direction_that_they_move_in(site):
    blows = [motions.cut("Attack1", 1), motions.thrust("Attack2"), motions.attack("Attack3")]
    blows += [other_handed(motions.cut("Attack4", -1)), motions.attack("Block_Attack"), motions.thrust("Punch")]
    race = with_takes(*blows)
    wanted = {"right": "Attack1", "thrust": "Attack2", "up": "Attack3", "left": "Attack4"}
    assert roles(Built(race, site)) == {f"attack_{way}": name for way, name in wanted.items()}
    assert roles(Built(race, site, roles={"attack": "Punch"})) == {"attack": "Punch"}
    assert roles(Built(race, site, roles={"attack": ""})) == {}


def busier_hand(built):
    action = next(action for action in built.actions if action.startswith("act_release_"))
    return max("lr", key=lambda side: length(np.diff(built.path(action, f"{side}_hand"), axis=0)).sum())


def test_a_left_handed_blow_is_mirrored_once(site):
    left, right = with_takes(other_handed(motions.attack())), with_takes(motions.attack())
    built = Built(left, site)
    assert (busier_hand(built), "is mirrored" in built.notes) == ("r", True)
    assert busier_hand(Built(left, site, mirror=("att*",))) == "r"
    assert "mirrored" not in Built(right, site).notes
    built = Built(right, site, mirror=("Attack",))
    assert (busier_hand(built), "It may miss" in built.notes) == ("l", True)
    with pytest.raises(RacekitError, match='mirror names "Atack"'):
        Built(right, site, mirror=("Atack",))


def test_a_mirrored_clip_is_the_mirror_image():
    clip = motions.walk(travels=True, course=30, stride=0.8)
    ours, theirs = (each.poses(HUMAN).positions for each in (other_handed(clip), clip))
    for joint in ("hand", "foretwist", "calf", "toe0"):
        left, right = HUMAN.indices([f"l_{joint}", f"r_{joint}"])
        assert np.abs(ours[:, left] - theirs[:, right] * [-1, 1, 1]).max() < 0.005


def test_the_humans_clips_are_converted_only_for_legs_that_fit_them_badly(site):
    source, giant = ogre("skeleton", 4.0)
    built = build_clips(None, "mod", "ogre", source=source, body=giant, **site)
    assert len(built.clip_swaps) > 50
    assert not built.action_clips
    assert Built((source, giant), site).result.clip_swaps
    assert not Built(ogre("skin"), site).result.clip_swaps
    kept, no_game = Built((source, giant), site, human_set="inherit"), Built((source, giant))
    assert not kept.result.clip_swaps
    assert "feet float" in kept.notes
    assert "would convert them, but it needs the game's clips" in no_game.notes


@needs_data
def test_real_packs(site):
    def built(name):
        source = read_source(DATA / "bodies" / name, {})
        return Built((source, reframe(source.model.body, source.humanoid).body), site, human_set="inherit")

    knight = {role: name.removeprefix("1H_Melee_Attack_") for role, name in roles(built("kaykit_knight.glb")).items()}
    assert (knight["attack_up"], knight["attack_thrust"]) == ("Chop", "Stab")
    assert {knight["attack_left"], knight["attack_right"]} == {"Slice_Diagonal", "Slice_Horizontal"}
    orc = built("q_orc_skull.glb")
    assert (roles(orc)["attack"], busier_hand(orc)) == ("Weapon", "r")
