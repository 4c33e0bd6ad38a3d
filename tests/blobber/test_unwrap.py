import numpy as np
import pytest
from skimage.measure import marching_cubes

from blobber.sculpt.unwrap import unwrap
from rig.geometry.raster import rasterise
from rig.geometry.surface import face_vectors, islands

X, Y, Z = np.mgrid[-1:1:20j, -1:1:20j, -1:1:20j]
SHAPES = {
    "ball": np.sqrt(X**2 + Y**2 + Z**2) - 0.8,
    "ring": np.hypot(np.hypot(X, Y) - 0.6, Z) - 0.25,
    "open tube": np.hypot(X, Y) - 0.3,
    "two balls": np.sqrt((np.abs(X) - 0.5) ** 2 + Y**2 + Z**2) - 0.35,
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_skin_lies_flat_evenly_and_apart_with_few_seams(shape):
    points, triangles, *_ = marching_cubes(SHAPES[shape], 0)
    points, triangles = points.astype(float), triangles.astype(np.intp)
    atlas = unwrap(points, triangles, 512)
    assert (atlas.sources[atlas.triangles] == triangles).all()
    assert len(atlas.sources) < 1.5 * len(points)
    assert atlas.uvs.min() > 0
    assert atlas.uvs.max() < 1

    texels = rasterise(512 * atlas.uvs, atlas.triangles, 512, 512)
    assert len(texels.pixels) > 0.4 * 512**2
    assert len(np.unique(texels.pixels)) > 0.9999 * len(texels.pixels)
    charts = np.full(512**2, np.nan)
    charts[texels.pixels] = islands(atlas.triangles, len(atlas.sources))[texels.corners[:, 0]]
    assert not any((np.abs(np.diff(charts.reshape(512, 512), axis=axis)) > 0).any() for axis in (0, 1))

    areas = np.linalg.norm(face_vectors(points, triangles), axis=1)
    densities = face_vectors(np.pad(atlas.uvs, [(0, 0), (0, 1)]), atlas.triangles)[:, 2] / areas
    low, high = np.percentile(densities, [2, 98])
    assert 0 < high < 2 * low


def test_triangles_with_no_area_do_no_harm():
    points = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 1, 0], [2, 0, 0], [5, 5, 5], [5, 5, 5], [5, 5, 5.0]])
    atlas = unwrap(points, np.array([[0, 1, 2], [2, 1, 3], [1, 0, 4], [5, 6, 7]]), 128)
    assert np.isfinite(atlas.uvs).all()
    assert len(rasterise(128 * atlas.uvs, atlas.triangles, 128, 128).pixels) > 0.1 * 128**2
