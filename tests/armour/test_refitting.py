from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from armour.bare_body import without_hair
from armour.clipping import ClippingMeter
from armour.refit import refit_meshes
from armour.target import Fitting, body_size
from racekit.inputs.armour import PieceLoader
from racekit.native import preset_body
from rig.body import Body
from rig.geometry.surface import vertex_normals, weld
from rig.human import HUMAN
from rig.mesh import Morph
from rig.trials import trial_poses
from tests.support.garments import boots, helmet, scaled_by_bones, second_skin, shirt, skirt, tube, worn, written
from tests.support.real_data import DATA, needs_data
from tpactool.meshes import read_meshes


@cache
def fitting(preset="dwarf"):
    return Fitting.of(preset_body(), written(preset).body, fists=True)


@cache
def meter(preset="dwarf"):
    body = written(preset).body if preset else preset_body()
    return ClippingMeter(body, trial_poses(body.skeleton))


def assert_fits(meshes, preset="dwarf"):
    after = Body(HUMAN, refit_meshes(meshes, fitting(preset)).meshes)
    clipping = meter(preset).measure(after, 1000)
    assert clipping.at_rest < 0.005
    assert clipping.in_motion < 0.04
    assert clipping.stand_off < 1.25 * meter(None).stand_off(worn(*meshes), 1000)
    assert clipping.lowest >= 0
    return after


@pytest.mark.parametrize("make", [shirt, skirt, boots])
def test_a_garment_clears_the_skin_and_opens_no_seam(make):
    before = make()
    assert meter().measure(worn(before)).at_rest > 0.02
    after = assert_fits([before])
    first, point_of = weld(before.positions)
    assert len(first) < len(before.positions)
    assert np.array_equal(after.positions, after.positions[first][point_of])
    assert np.array_equal(after.weights, after.weights[first][point_of])


def test_armour_goes_over_a_bodys_own_clothes():
    body = without_hair(written("dwarf", clothed=True).body)
    over_clothes, gauge = Fitting.of(preset_body(), body, fists=True), ClippingMeter(body, trial_poses(body.skeleton))
    garments = [shirt(gap=0.005), skirt(), boots()]
    assert gauge.measure(worn(*refit_meshes(garments, over_clothes).meshes), 10).at_rest < 0.005
    assert gauge.measure(worn(*refit_meshes(garments, fitting()).meshes), 10).at_rest > 0.02


def test_it_beats_plain_bone_scaling():
    assert meter().measure(worn(*scaled_by_bones([shirt(gap=0.008)], fitting()).meshes)).at_rest > 0.05


def test_what_was_sunk_in_the_human_comes_out():
    (after,) = refit_meshes([shirt(gap=-0.01)], fitting()).meshes
    assert meter().measure(worn(after)).at_rest < 0.005


def test_a_lining_stays_under_its_skirt():
    lining, outer = refit_meshes([skirt(), skirt(wider=0.005)], fitting()).meshes
    gaps = ((outer.positions - lining.positions) * vertex_normals(lining.positions, lining.triangles)).sum(axis=1)
    assert (gaps > 0).mean() > 0.99
    assert 0.003 < np.median(gaps) < 0.008


def test_separate_items_keep_their_order_and_their_overlap():
    under, over = (refit_meshes([shirt(gap=gap)], fitting()).meshes[0] for gap in (0.01, 0.025))
    assert (((over.positions - under.positions) * under.normals).sum(axis=1) > 0).mean() > 0.97
    boot, trousers = (refit_meshes([m], fitting()).meshes[0] for m in (boots(), second_skin("trousers", 0.25, 0.95)))
    assert trousers.positions[:, 2].min() < boot.positions[:, 2].max()


def test_a_helmet_is_only_scaled_and_moved():
    before = helmet()
    result = refit_meshes([before], fitting())
    (after,) = result.meshes
    assert np.ptp(after.positions - result.scale * before.positions, axis=0).max() < 1e-9
    assert after.normals == pytest.approx(before.normals, abs=1e-6)
    assert (after.weight_on(HUMAN.indices(["head"])) == 1).all()
    assert meter().measure(worn(after)).at_rest < 0.005
    assert after.positions[:, 2].max() - written("dwarf").body.positions[:, 2].max() < 0.1


def test_a_flap_that_no_seat_can_clear_is_bent_and_the_dome_is_not():
    flap = tube("flap", "head", np.linspace(1.35, 1.7, 12), np.full(12, 0.135))
    result = refit_meshes([helmet(), flap], fitting())
    assert meter().measure(worn(*result.meshes)).at_rest < 0.005
    assert np.ptp(result.meshes[0].positions - result.scale * helmet().positions, axis=0).max() < 1e-9


def test_shape_keys_grow_with_the_piece():
    before = replace(helmet(), morphs=(Morph("open", np.tile([0, 0.01, 0], (len(helmet().positions), 1))),))
    result = refit_meshes([before], fitting())
    assert result.meshes[0].morphs[0].offsets == pytest.approx(result.scale * before.morphs[0].offsets)


def test_a_refit_onto_the_human_moves_nothing():
    before = [shirt(gap=-0.01), helmet(), boots()]
    after = refit_meshes(before, Fitting.of(preset_body(), written("human").body, fists=True)).meshes
    assert np.abs(worn(*after).positions - worn(*before).positions).max() < 1e-4
    assert not fitting().is_human


def test_only_a_body_that_is_larger_all_over_counts_as_larger():
    assert body_size(written("dwarf").body) == 1
    assert body_size(preset_body().moved(scale=2)) == pytest.approx(2)


@needs_data
@pytest.mark.parametrize("name", ["England_Archer_Armour", "England_Mail_Gloves", "xz"])
def test_real_armour_fits(name):
    rack = PieceLoader()
    rack.add_file(next((DATA / "corpus").glob(f"*/Assets/**/{name}_geo.tpac")))
    assert_fits([part.mesh for part in read_meshes(rack.pieces[0].variants[""])])
