import numpy as np

from armour import cubes


def test_a_table_gives_each_cubes_value_even_when_it_overflows(monkeypatch):
    monkeypatch.setattr(cubes, "_SLOT_BITS", 6)
    table, random, asked = cubes.CubeTable(0.25, 3), np.random.default_rng(0), []

    def middle(points):
        asked.append(len(points))
        return points

    for _ in range(5):
        points = random.normal(0, 0.4, (500, 3))
        values, offsets = table.look_up(points, middle)
        assert np.allclose(values + offsets, points) and np.abs(offsets).max() <= 0.125
    for _ in range(2):
        table.look_up(np.array([[-9.0, 9, 9], [-9.01, 9, 9]]), middle)
    assert asked[5:] == [1]
