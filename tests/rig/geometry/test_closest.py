import numpy as np
import pytest

from rig.geometry.closest import nearest_on
from rig.geometry.inside import enclosed
from rig.geometry.surface import interpolate, open_edges

CORNERS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], float)
FACES = np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])


@pytest.mark.parametrize(
    ("point", "nearest", "distance"),
    [
        ((0.2, 0.3, -2), (0.2, 0.3, 0), 2),
        ((0.2, 0.3, 0.05), (0.2, 0.3, 0), -0.05),
        ((0.5, -3, -4), (0.5, 0, 0), 5),
        ((3, 0, 0), (1, 0, 0), 2),
        ((1, 1, -0.1), (0.5, 0.5, 0), 0.51**0.5),
    ],
    ids=["over a face", "inside", "off an edge", "off a corner", "off a sharp edge"],
)
def test_nearest_point_and_side(point, nearest, distance):
    found = nearest_on(np.array([point], float), CORNERS, FACES)
    assert interpolate(CORNERS, found.corners, found.shares)[0] == pytest.approx(nearest)
    assert found.distances[0] == pytest.approx(distance)


def test_enclosed_agrees_with_the_solid():
    points = np.random.default_rng(0).uniform(-0.2, 1, (500, 3))
    inside = (points > 0).all(axis=1) & (points.sum(axis=1) < 1)
    assert enclosed(points, CORNERS, FACES).tolist() == np.flatnonzero(inside).tolist()


def test_open_edges_ring_a_missing_face():
    assert not len(open_edges(FACES))
    assert sorted(open_edges(FACES[:3]).tolist()) == [[1, 3], [2, 1], [3, 2]]


def test_nothing_is_enclosed_where_there_is_no_point_or_no_surface_near():
    assert not len(enclosed(np.empty((0, 3)), CORNERS, FACES))
    assert not len(enclosed(np.array([[0.1, 5, 5]]), CORNERS, FACES))
