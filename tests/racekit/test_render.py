import tracemalloc
from dataclasses import replace

import numpy as np

from racekit.preview.render import Camera, render
from rig.geometry import raster
from tests.support.garments import shirt


def test_coincident_copies_take_no_more_memory_and_look_the_same(monkeypatch):
    mesh = shirt()
    camera = Camera.framing(mesh.positions, "front", 150, 2)
    whole = render([mesh], camera)
    monkeypatch.setattr(raster, "_BATCH", 10_000)
    peaks = []
    for copies in (2, 40):
        stack = replace(mesh, triangles=np.tile(mesh.triangles, (copies, 1)))
        tracemalloc.start()
        picture = render([stack], camera)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert picture == whole
    assert peaks[1] < 3 * peaks[0]
