from dataclasses import replace

import numpy as np
import pytest

from retarget.edits import homed, resampled, shifted, travel, turned
from retarget.gaits import in_phase, lands_left_first, make_gait
from retarget.rest_pose import game_rig
from retarget.swings import find_swing
from rig.arrays import FORWARD, RIGHT, UP, length
from rig.human import HUMAN, SIDES, leg
from rig.rotations import degrees_between
from tests.support import motions

MAN = game_rig()
WALKS = {
    "in place": motions.walk(left_lands=0.15),
    "travelling": motions.walk(left_lands=0.7, travels=True),
    "without its last frame": resampled(motions.walk(travels=True), np.arange(40.0)),
    "three and a half cycles": resampled(motions.walk(cycles=4, travels=True), np.arange(7.0, 147)),
    "across the stage": shifted(turned(motions.walk(travels=True), 0.8), np.array([3.0, 1.0])),
}


@pytest.mark.parametrize("left_first", [True, False])
@pytest.mark.parametrize("name", WALKS)
def test_a_gait_is_one_cycle_in_place_in_natives_phase(name, left_first):
    gait = in_phase(make_gait(MAN, WALKS[name]), left_first)
    clip = gait.clip
    assert len(clip) == 41
    assert degrees_between(clip.rotations[0], clip.rotations[-1]).max() < 1e-4
    assert np.abs(clip.origins[:, 0, :2] - HUMAN.origins[0, :2]).max() < 0.01
    assert gait.stride == pytest.approx(1.2, rel=0.005)
    assert lands_left_first(MAN, clip) == left_first

    first = MAN.path(MAN.poses(clip), "l_foot" if left_first else "r_foot")
    down = first[:-1, 2] < first[:, 2].min() + 1e-3
    assert np.flatnonzero(down & ~np.roll(down, 1)).tolist() == pytest.approx([16], abs=1)
    assert (first[30] - first[20]) * 4 == pytest.approx([0, -1.2, 0], abs=0.01)


def test_a_walk_keyed_by_eye_faces_forward_and_its_planted_foot_keeps_one_pace():
    time = np.linspace(0, 2 * np.pi, 41)
    puppet = motions.Puppet(41).move(-0.1 * UP)
    for side, phase in zip(SIDES, (time, time + np.pi), strict=True):
        lift = np.maximum(-np.sin(phase), 0)
        goals = HUMAN.position(f"{side}_foot") + np.outer(0.3 * np.cos(phase), FORWARD) + np.outer(0.12 * lift, UP)
        puppet.reach(leg(side), goals, -RIGHT).turn(f"{side}_foot", RIGHT, -85 * lift**0.5)  # the toe drags
    gait = in_phase(make_gait(MAN, puppet.clip("Walk")), left_first=True)
    pose = MAN.poses(gait.clip)
    assert (MAN.turn(pose, 0)[:, 1, 1] > 0.99).all()
    assert np.diff(MAN.path(pose, "l_foot")[18:30, 1]) * 40 == pytest.approx(-gait.stride, rel=0.01)


def test_a_clip_that_goes_nowhere_has_no_stride():
    assert make_gait(MAN, motions.idle()).stride is None


@pytest.mark.parametrize("window", [(0.38, 0.50), (0.22, 0.50), (0.40, 0.48), (0.6, 0.88)])
@pytest.mark.parametrize("contact", [12, 25, 35])
def test_a_release_is_fastest_inside_its_hit_window(window, contact):
    swing = find_swing(MAN, motions.attack(contact=contact))
    assert swing.contact == pytest.approx(contact, abs=1)
    release = swing.release(1.2, window)
    grip = MAN.path(MAN.poses(release), "r_finger0")
    struck = MAN.path(MAN.poses(resampled(swing.clip, np.array([swing.contact]))), "r_finger0")
    assert window[0] < length(grip - struck).argmin() / (len(release) - 1) < window[1]
    speeds = length(np.diff(grip, axis=0))
    assert speeds[round(window[0] * len(speeds)) : round(window[1] * len(speeds))].max() > 0.98 * speeds.max()
    assert degrees_between(swing.ready().rotations[-1], release.rotations[0]).max() < 1e-4
    assert degrees_between(swing.blocked(1.2, window).rotations[::-1], release.rotations).max() < 1e-4


def test_a_capture_is_brought_home_and_a_clip_made_in_place_is_not_moved():
    death = motions.death()
    assert homed(death, MAN).origins == pytest.approx(death.origins)
    far = homed(shifted(turned(replace(death), 2.5), np.array([4.0, -2.0])), MAN)
    assert far.origins[0] == pytest.approx(death.origins[0], abs=1e-6)
    assert travel(far) == pytest.approx(travel(death), abs=1e-3)
