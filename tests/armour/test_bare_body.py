"""Hair, beards and tails do not shape armour."""

from dataclasses import replace

import numpy as np

from armour.bare_body import without_hair
from armour.clipping import ClippingMeter
from armour.refit import helmet_bend, refit_meshes
from armour.target import Fitting
from racekit.native import preset_body
from rig.arrays import dot
from rig.body import Body
from rig.human import HUMAN
from rig.trials import trial_poses
from tests.support.garments import helmet, second_skin, shirt, tube, worn
from tests.support.showing import beard_sunk, hair_through


def ball(name, kind, bone, middle, radius):
    turns = np.linspace(-np.pi / 2, np.pi / 2, 12)
    return replace(tube(name, bone, middle[2] + radius * np.sin(turns), radius * np.cos(turns), middle[:2]), kind=kind)


def human_with(*meshes):
    return Body(HUMAN, (*without_hair(preset_body()).meshes, *meshes))


def test_hair_and_beards_are_left_out_but_a_whole_bodys_scalp_makes_some_room():
    body = human_with(ball("a", "beard", "head", (0, 0.2, 1.5), 0.1), ball("b", "hair", "head", (0, 0, 1.8), 0.25))
    skin = human_with().positions
    assert np.array_equal(without_hair(body).positions, skin)
    assert 0.005 < without_hair(body, shows_under_helmets=True).positions[:, 2].max() - skin[:, 2].max() < 0.03


def test_a_whole_bodys_hair_stays_under_a_helmet_even_if_it_is_a_loose_sheet():
    head = next(mesh for mesh in human_with().meshes if mesh.name == "head")
    cap = head.part((head.positions[head.triangles, 2] > 1.73).all(axis=1))
    hair = replace(cap, name="hair", kind="hair", positions=cap.positions + 0.014 * cap.normals)
    tight = helmet().transformed(np.diag([0.85, 0.85, 0.85]), np.array([0, 0.003, 0.255]))
    assert hair_through([hair], [tight], human_with()) > 0.05
    fitting = Fitting.of(human_with(), without_hair(human_with(hair), shows_under_helmets=True))
    assert hair_through([hair], refit_meshes([tight], fitting).meshes, human_with()) <= 0.01


def test_armour_goes_under_a_beard_and_its_layers_keep_their_order():
    body = human_with().moved(scale=1.1)
    beard = second_skin("beard", 1.25, 1.5, gap=0.03, reach=0.09)
    beard = worn(beard.part((beard.normals[beard.triangles, 1] > 0.5).all(axis=1))).moved(scale=1.1)
    fitting = Fitting.of(human_with(), body, beards=[beard, worn()])
    (loose,) = refit_meshes([shirt(gap=0.045)], replace(fitting, beard_room=None)).meshes
    under, over = (refit_meshes([shirt(gap=gap)], fitting).meshes[0] for gap in (0.035, 0.045))
    assert beard_sunk(beard.meshes, [loose], body) > 0.5
    assert beard_sunk(beard.meshes, [over], body) < 0.03
    pressed = (over.positions != loose.positions).any(axis=1)
    assert 0 < pressed.mean() < 0.3 and (over.positions[pressed, 1] > 0).all()
    assert (dot(over.positions - under.positions, loose.normals)[pressed] > 0).mean() > 0.95
    assert ClippingMeter(body, trial_poses(body.skeleton)).measure(worn(over), 10).at_rest < 0.005


def test_a_faceplate_keeps_its_shape_over_a_beard_that_is_one_with_the_skin():
    pot = tube("pot", "head", np.linspace(1.52, 1.85, 16), np.full(16, 0.14))
    bearded = human_with(ball("chin", "skin", "head", (0, 0.17, 1.53), 0.08)).moved(scale=1.1)
    (after,) = refit_meshes([pot], Fitting.of(human_with(), bearded)).meshes
    face = (pot.positions[pot.triangles, 1] > 0.09).all(axis=1)
    assert helmet_bend(worn(pot.part(face)), worn(after.part(face))) < 0.005

    beak = replace(pot, positions=pot.positions + (pot.positions[:, 2:] < 1.55) * np.array([0, 0.1, 0]))
    assert helmet_bend(worn(pot), worn(beak)) > 0.2
