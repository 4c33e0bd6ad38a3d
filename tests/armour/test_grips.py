import numpy as np
import pytest

from armour.grips import gripped_shield, gripped_weapon, is_board, one_of_a_pair
from rig.rotations import to_matrix
from tests.support.weapons import axe, club, kite_shield, sword

NO_HANDS = np.empty((0, 3))


def tossed(mesh, seed):
    turn = np.random.default_rng(seed).normal(size=4)
    return [mesh.transformed(to_matrix(turn / np.linalg.norm(turn)), np.array([3.0, -1, 2]))]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("make", "grip"), [(axe, 0.18), (club, 0.18), (sword, 0.13)])
def test_a_weapon_lying_anyhow_gets_the_games_axes(make, grip, seed):
    (mesh,) = gripped_weapon(tossed(make(), seed), NO_HANDS, 0.18).meshes
    assert mesh.positions[:, 2] == pytest.approx(make().positions[:, 2] - grip, abs=0.025)
    if make is axe:
        assert mesh.positions[:, :2] == pytest.approx(axe().positions[:, :2], abs=0.01)


def test_a_hand_on_the_shaft_gives_the_grip_and_one_beside_it_does_not():
    assert gripped_weapon([club()], np.array([[0.01, 0, 0.33]]), 0.18).grip == pytest.approx(0.33, abs=0.01)
    assert gripped_weapon([club()], np.array([[0.4, 0, 0.33]]), 0.18).grip == 0.18


def test_the_recipe_overrules_the_grip_and_the_end():
    (mesh,) = gripped_weapon([club()], NO_HANDS, 0.18, grip=0.3, flip=True).meshes
    assert mesh.positions[:, 2] == pytest.approx(0.7 - club().positions[:, 2], abs=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_a_shield_lying_anyhow_faces_up_with_its_point_toward_y(seed):
    (mesh,) = gripped_shield(tossed(kite_shield(), seed), NO_HANDS).meshes
    assert np.ptp(mesh.positions - kite_shield().positions, axis=0).max() < 0.06


def test_only_a_shield_is_a_board():
    assert [is_board([make()]) for make in (kite_shield, axe, sword, club)] == [True, False, False, False]


def test_of_a_pair_the_right_one_is_taken():
    left, right = (sword().transformed(np.eye(3), np.array([x, 0, 0])) for x in (-0.6, 0.6))
    assert one_of_a_pair([left, right])[0].positions == pytest.approx(right.positions[np.unique(right.triangles)])
    assert len(one_of_a_pair([axe(), club()])) == 2
