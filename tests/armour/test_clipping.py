from dataclasses import replace

import numpy as np
import pytest

from armour.clipping import ClippingMeter
from armour.skin import OuterSkin
from racekit.native import preset_body
from rig.geometry.inside import Volume, solid_faces
from rig.human import HUMAN
from rig.trials import trial_poses
from tests.support.garments import helmet, shirt, skirt, tube, worn


def ball(radius=0.5, height=0.0, last=np.pi / 2):
    turns = np.linspace(-np.pi / 2, last, 33)
    return tube("ball", "pelvis", height + radius * np.sin(turns), radius * np.cos(turns), (0, 0), 64)


def test_distances_to_a_ball_are_its_radius_less():
    points = np.random.default_rng(0).uniform(-0.6, 0.6, (400, 3))
    expected = np.linalg.norm(points, axis=1) - 0.5
    assert OuterSkin.of(worn(ball())).clearance(points).distances == pytest.approx(expected, abs=0.006)


def test_inside_survives_a_hole_and_an_overlap():
    body = worn(ball(last=1.3), ball(0.3, height=-0.5))
    points = np.array([[0, 0, 0.2], [0, 0.01, -0.45], [0, 0, -0.7], [0, 0, 0.7], [0.45, 0.45, 0]])
    assert Volume(body.positions, body.triangles).holds(points).tolist() == [True, True, True, False, False]


def test_a_loincloth_is_no_skin():
    body = preset_body()
    solid = np.split(solid_faces(body.positions, body.triangles), np.cumsum([len(m.triangles) for m in body.meshes]))
    faces = {mesh.name: part for mesh, part in zip(body.meshes, solid, strict=False)}
    assert faces["body"].all()
    assert faces["head"].all()
    assert not faces["loincloth"].any()


def test_the_gauge_tells_a_good_fit_from_a_sunken_and_a_loose_one():
    meter = ClippingMeter(preset_body(), trial_poses(HUMAN))
    good, sunken, loose = (meter.measure(worn(shirt(gap=gap))) for gap in (0.015, -0.015, 0.05))
    assert good.at_rest < 0.01 < 0.9 < sunken.at_rest
    assert good.stand_off == pytest.approx(0.015, abs=0.002)
    assert loose.stand_off == pytest.approx(0.05, abs=0.005)


def test_the_gauge_sees_what_clips_only_in_motion():
    meter = ClippingMeter(preset_body(), trial_poses(HUMAN))
    stiff = meter.measure(worn(skirt()))
    assert stiff.at_rest == 0
    assert stiff.in_motion > 0.02
    assert meter.measure(worn(helmet())).in_motion == 0
    assert meter.measure(worn(replace(helmet(), bones=helmet().bones * 0))).in_motion > 0
