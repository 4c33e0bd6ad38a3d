from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.spatial import ConvexHull

from rig.geometry.simplify import decimated


def ball(count):
    points = np.random.default_rng(count).normal(size=(count, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    return points, ConvexHull(points).simplices


def test_threads_get_each_their_own_mesh():
    balls = [ball(count) for count in range(3000, 3800, 100)] * 3
    alone = [decimated(*each, 500) for each in balls]
    with ThreadPoolExecutor(4) as pool:
        together = pool.map(lambda each: decimated(*each, 500), balls)
    for ours, theirs in zip(alone, together, strict=True):
        assert all(map(np.array_equal, ours, theirs))
