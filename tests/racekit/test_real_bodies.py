"""Every real humanoid, built with no bone map, and measured on its package under the real human masters."""

import pytest

import racekit
from physics.coverage import measure_coverage
from reframe.size import AGENT_SCALES, Size
from rig.body import Body
from tests.support.human_motion import gaze_errors, sole_errors
from tests.support.packages import human_masters
from tests.support.races import read_built
from tests.support.real_data import HUMANOIDS, needs_data, rig_file


def build(name, parent):
    result = racekit.new_race("tested", body=rig_file(name), parent=parent)
    (report,) = result.races
    assert result.audit.errors == result.audit.warnings == ()
    return read_built(result.module, "tested"), Size(report.height, report.body.leg_ratio, report.min_scale / 1.07)


@needs_data
@pytest.mark.parametrize(("name", "is_human_shaped"), HUMANOIDS.items())
def test_a_real_body_follows_the_human_and_fits_its_capsules(tmp_path, name, is_human_shaped):
    race, size = build(name, tmp_path)
    soles = sole_errors(race.body, size, human_masters())
    coverage = measure_coverage(race.body, race.physics, size.agent_scale)
    assert gaze_errors(race.body, human_masters()).max() < 1
    if is_human_shaped:
        assert soles.mean() < 0.005 and soles.max() < 0.02
        assert coverage.held >= 0.998 and coverage.within_3_percent >= 0.9
    else:
        assert size.leg_ratio < AGENT_SCALES[0] or (soles.mean() < 0.02 and soles.max() < 0.06)
        assert (
            coverage.held + sum(part.share for part in coverage.left_out) >= 0.98 and coverage.within_6_percent >= 0.9
        )


@needs_data
def test_the_measures_notice_a_body_that_floats_or_has_a_soft_face(tmp_path):
    race, size = build("human-male.glb", tmp_path)
    assert sole_errors(race.body.moved(offset=[0, 0, 0.05]), size, human_masters()).mean() > 0.02
    soft = Body(race.body.skeleton, race.body.meshes)
    soft.weights[:] = 0.6 * soft.weights + 0.4 * (soft.skeleton.parents < 0)
    assert gaze_errors(soft, human_masters()).max() > 5
