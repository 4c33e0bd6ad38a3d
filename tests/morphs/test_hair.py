from dataclasses import replace
from functools import cache

import numpy as np

from blobber.assembly import assemble
from morphs.bald_head import HEAD, BaldHead
from morphs.hair import fitted, placed, seated, under_helmet
from reframe.human_bones import reframe
from rig.body import Body
from rig.humanoid.bone_map import find_humanoid
from tests.support.creatures import draft
from tests.support.wigs import bowl, heights_over


@cache
def human():
    """Its bald body, and its hair."""
    assembly = assemble(draft("human"))
    body = reframe(assembly.model.body, find_humanoid(assembly.model.body, assembly.roles)).body
    bald = Body(body.skeleton, tuple(mesh for mesh in body.meshes if mesh.kind != "hair"))
    return bald, [mesh for mesh in body.meshes if mesh.kind == "hair"]


def test_a_coarse_wig_is_refined_until_it_follows_the_skull():
    scalp = BaldHead(human()[0])
    loose = placed(bowl(7.0, (3, -2, 40)).meshes, scalp, False)
    head = [mesh for mesh in scalp.body.meshes if mesh.name == "head"]
    before, after = (np.abs(heights_over(head, wig)) for wig in (loose, fitted(seated(loose, scalp, False), scalp)))
    assert np.quantile(after, 0.95) < 0.002 < np.median(before)


def test_a_wig_that_sits_too_low_is_drawn_up_off_the_eyes():
    scalp = BaldHead(human()[0])
    wig = placed(bowl(7.0, (3, -2, 40)).meshes, scalp, False)[0]
    top = wig.positions[:, 2].max()
    deep = (top - scalp.eyes[2] + 0.01) / np.ptp(wig.positions[:, 2])
    low = wig.transformed(np.diag([1, 1, deep]), np.array([0, 0, top * (1 - deep)]))
    points = seated([low], scalp, False)[0].positions
    assert points[points[:, 1] > scalp.eyes[1], 2].min() > scalp.eyes[2] + 0.01


def test_a_face_with_no_skull_gets_one_inside_its_hair():
    bald, hair = human()
    assert not BaldHead.under(hair, bald, 1.0).skull
    head = next(mesh for mesh in bald.meshes if mesh.name == "head")
    _, y, z = (head.positions[head.triangles].mean(axis=1) - bald.skeleton.rest.positions[HEAD]).T
    face = head.part(y > 0.3 * z - 0.02)
    scalp = BaldHead.under(hair, replace(bald, meshes=tuple(face if m is head else m for m in bald.meshes)), 1.0)
    top = scalp.skull[0].positions[:, 2] > head.positions[:, 2].max() - 0.1
    assert (
        top.any()
        and np.abs(heights_over([head], [scalp.skull[0].part(top[scalp.skull[0].triangles[:, 0]])])).mean() < 0.015
    )
    wig = placed(bowl(7.0, (3, -2, 40)).meshes, scalp, False)[0]
    assert 0.12 < np.ptp(wig.positions[:, 0]) < 0.22
    assert scalp.skull[0] in under_helmet(hair, scalp)
