from types import SimpleNamespace

import numpy as np
import pytest

from racekit_common import RacekitError
from tests.support.cloth import hanging_sheet
from tpactool.bodies import body_items
from tpactool.cloth import cook_cloth
from tpactool.cloth_items import has_cloth, read_cloth
from tpactool.formats.cloth import ClothCook
from tpactool.meshes import MeshPart, metamesh_item, read_meshes


def strip(*alphas):
    """Squares of 10 cm that hang one below another, with an alpha for each row of two vertices."""
    count = 2 * len(alphas)
    vertices = np.zeros(count, [("position", "u4"), ("normal", "f4", 4), ("colour", "u1", 4)])
    vertices["position"], vertices["normal"] = np.arange(count), (0, 1, 0, 1)
    vertices["colour"][:, 3] = np.repeat(alphas, 2)
    return SimpleNamespace(
        positions=np.array([(at % 2 / 10, 0, at // 2 / 10, 1) for at in range(count)]),
        vertices=vertices,
        triangles=np.array([(at, at + 1, at + 2) for at in range(count - 2)]),
        skin=np.zeros(0, [("weights", "f4", 4), ("bones", "u1", 4)]),
    )


def test_a_strip_hangs_from_its_pins():
    cook = ClothCook.parse(cook_cloth(strip(255, 51, 0, 0), "cape").build())
    assert (cook.first_updated_normal, cook.first_moving, cook.particle_count) == (2, 4, 8)
    assert cook.freedom[cook.vertex_particles] == pytest.approx([1, 1, 0.2, 0.2, 0, 0, 0, 0])
    anchors = cook.anchors[cook.vertex_particles[:4]]
    assert anchors["distance"] * cook.anchor_scale == pytest.approx([0.2, 0.2, 0.1, 0.1], abs=1e-4)
    assert list(anchors["particle"]) == list(cook.vertex_particles[[4, 5, 4, 5]])
    edges = np.concatenate([cook.rest_lengths[at : at + size] for at, size in cook.constraint_sets["stretch"].tolist()])
    assert sorted(edges) == pytest.approx([0.1] * 6 + [0.02**0.5] * 2)


def test_no_two_constraints_of_a_set_share_a_particle():
    cook = cook_cloth(strip(0, 9, 99, 255, 255), "cape")
    sets = [np.concatenate([cook.pairs[at : at + size] for at, size in row]) for row in cook.constraint_sets.tolist()]
    assert sum(map(len, sets)) == cook.constraint_count
    assert all(len(np.unique(pairs)) == pairs.size for pairs in sets)


@pytest.mark.parametrize(("alpha", "cause"), [(255, "nothing to pin"), (0, "nothing that can move")])
def test_cloth_needs_pins_and_a_free_part(alpha, cause):
    with pytest.raises(RacekitError, match=cause):
        cook_cloth(strip(alpha, alpha), "cape")


def test_the_near_lods_are_cooked_and_the_far_ones_are_stiff():
    cape = hanging_sheet(side=60)
    item = body_items("m", {"cape": [MeshPart(cape)]}, 28)[-1]
    levels = sorted({part.lod for part in read_meshes(item)})
    cloths = [read_cloth(item, None, lod)[0] for lod in levels]
    assert [bool(cloth) for cloth in cloths] == [lod <= 2 for lod in levels] and len(levels) > 2
    for cloth in cloths[:3]:
        assert cloth.points[cloth.freedom == 0, 2].min() > 1.35 and cloth.freedom.max() > 0.7
    far = metamesh_item("m", "far", [MeshPart(hanging_sheet(), lod=3)], 28)
    assert not has_cloth(far) and read_meshes(far)[0].mesh.colours is None
