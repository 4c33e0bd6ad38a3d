"""Hair, beards and tails do not shape armour."""

from dataclasses import replace

import numpy as np

from armour.bare_body import without_hair, without_tail
from armour.refit import helmet_bend, refit_meshes
from armour.target import Fitting
from racekit.native import preset_body
from rig.body import Body
from rig.human import HUMAN
from rig.skeleton import Pose, Skeleton
from tests.support.garments import tube, worn


def ball(name, kind, bone, middle, radius):
    turns = np.linspace(-np.pi / 2, np.pi / 2, 12)
    return replace(tube(name, bone, middle[2] + radius * np.sin(turns), radius * np.cos(turns), middle[:2]), kind=kind)


def human_with(*meshes):
    return Body(HUMAN, (*without_hair(preset_body()).meshes, *meshes))


def test_hair_and_beards_are_left_out_but_a_whole_bodys_hair_is_pressed_flat():
    body = human_with(ball("a", "beard", "head", (0, 0.2, 1.5), 0.1), ball("b", "hair", "head", (0, 0, 1.8), 0.25))
    skin = human_with().positions
    assert np.array_equal(without_hair(body).positions, skin)
    assert 0.005 < without_hair(body, shows_under_helmets=True).positions[:, 2].max() - skin[:, 2].max() < 0.03


def test_a_tail_is_drawn_into_its_root():
    tail, root = ball("tail", "skin", "pelvis", (0, -0.5, 0.9), 0.1), np.array([0, -0.1, 0.9])
    rest = Pose(np.vstack([HUMAN.rest.axes, [np.eye(3)]]), np.vstack([HUMAN.rest.positions, root]))
    skeleton = Skeleton.from_pose((*HUMAN.names, "extra"), np.append(HUMAN.parents, 0), rest)
    source = Body(skeleton, human_with(replace(tail, bones=tail.bones + len(HUMAN))).meshes)
    bare = without_tail(human_with(tail), source, np.append(np.arange(len(HUMAN)), 0))
    assert np.allclose(bare.meshes[-1].positions, root)
    assert np.array_equal(bare.positions[: -len(tail.positions)], human_with().positions)


def test_a_faceplate_keeps_its_shape_over_a_beard_that_is_one_with_the_skin():
    pot = tube("pot", "head", np.linspace(1.52, 1.85, 16), np.full(16, 0.14))
    bearded = human_with(ball("chin", "skin", "head", (0, 0.17, 1.53), 0.08)).moved(scale=1.1)
    (after,) = refit_meshes([pot], Fitting.of(human_with(), bearded)).meshes
    face = (pot.positions[pot.triangles, 1] > 0.09).all(axis=1)
    assert helmet_bend(worn(pot.part(face)), worn(after.part(face))) < 0.005

    beak = replace(pot, positions=pot.positions + (pot.positions[:, 2:] < 1.55) * np.array([0, 0.1, 0]))
    assert helmet_bend(worn(pot), worn(beak)) > 0.2
