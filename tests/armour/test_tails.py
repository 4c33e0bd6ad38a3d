import numpy as np

from armour.plain_body import plain_body
from armour.tails import find_tail, without_tail
from rig import Body
from tests.support.garments import skirt, written


def test_a_tail_is_drawn_into_its_root_and_nothing_else_moves():
    body = written("lizard").body
    hips, after = body.skeleton.position("pelvis"), without_tail(body).positions
    assert body.positions[:, 1].min() < hips[1] - 0.8 and after[:, 1].min() > hips[1] - 0.3
    assert np.array_equal(after[body.positions[:, 1] > hips[1]], body.positions[body.positions[:, 1] > hips[1]])


def test_a_wide_skirt_is_no_tail():
    body = written("human").body
    assert find_tail(Body(body.skeleton, (*body.meshes, skirt(wider=0.3)))) is None


def test_a_plain_body_is_the_same_however_its_meshes_are_cut():
    body = written("dwarf").body
    order = np.random.default_rng(0).permutation
    halves = (mesh.part(half) for mesh in body.meshes[::-1] for half in np.array_split(order(len(mesh.triangles)), 2))
    first, second = plain_body(body), plain_body(Body(body.skeleton, tuple(halves)))
    assert len(first.triangles) == len(body.triangles)
    assert all(
        np.array_equal(getattr(first, name), getattr(second, name)) for name in ("positions", "triangles", "weights")
    )
