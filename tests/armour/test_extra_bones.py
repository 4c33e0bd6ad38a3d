"""A body with a weighted tail bone after the human's 28 goes through every step that measures or dresses one."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from armour.batch import refit_pieces
from armour.items import package_items
from armour.pieces import Piece
from armour.wearer import Wearer, WornBody
from audit.decoded.fit import grip_gaps
from physics.biped import BIPED
from physics.fit import fit_physics
from physics.monster import measure_monster
from physics.placement import lies_on_its_bones
from racekit.native import preset_body
from reframe.finish import with_firm_face, with_fists
from reframe.human_bones import reframe
from reframe.onto_skeleton import fitted_onto
from reframe.size import size_for_game
from rig.body import Body
from rig.human import HUMAN, without_extra_bones
from rig.humanoid.bone_map import find_humanoid
from rig.mesh import with_weights
from rig.rotations import IDENTITY
from rig.skeleton import Skeleton
from rig.skinning import stray_bones
from tests.support.garments import skirt, written
from tests.support.rigs import make_rig
from tpactool import kinds
from tpactool.formats.metamesh import MetameshRecord
from tpactool.meshes import MeshPart, metamesh_item

TAIL = len(HUMAN)


def with_tail_bone(own):
    origins = np.vstack([own.origins, [0, -0.08, 0]])
    return Skeleton((*own.names, "tail"), np.append(own.parents, 0), np.vstack([own.rotations, IDENTITY]), origins)


def tailed(body):
    """The pelvis's skin behind its joint follows the tail."""
    skeleton, meshes = with_tail_bone(body.skeleton), []
    for mesh in body.meshes:
        table = Body(skeleton, (mesh,)).weights
        behind = mesh.positions[:, 1] < skeleton.position("pelvis")[1]
        table[behind, TAIL], table[behind, 0] = table[behind, 0], 0
        meshes.append(with_weights(mesh, table))
    body = Body(skeleton, tuple(meshes))
    assert body.weights[:, TAIL].max() > 0.5
    return body


@cache
def reframed():
    body = make_rig()
    return reframe(body, find_humanoid(body))


def test_physics_and_the_audit_measure_it_as_they_do_without_the_bone():
    plain = reframed().body
    body = tailed(plain)
    fitted = fit_physics(body, BIPED)
    assert [each.bone for each in fitted.physics.bones] == list(body.skeleton.names)
    assert not fitted.physics.bones[TAIL].hit and fitted.coverage.held > 0.98
    assert measure_monster(body).attributes() == measure_monster(plain).attributes()
    assert list(grip_gaps(body)) == list(grip_gaps(plain))
    assert not stray_bones(body)[0] and lies_on_its_bones(body)
    assert not lies_on_its_bones(Body(body.skeleton, body.moved(scale=100).meshes))


def test_sizing_and_finishing_keep_the_bone_and_its_skin():
    (plain, size), (sized, same) = map(size_for_game, (reframed(), replace(reframed(), body=tailed(reframed().body))))
    body = with_firm_face(with_fists(sized))
    assert same.height == pytest.approx(size.height) and body.weights[:, TAIL].max() > 0.5
    assert np.allclose(body.positions, with_fists(plain).positions)


@pytest.mark.parametrize("skeleton", [HUMAN, with_tail_bone(HUMAN)], ids=["no tail", "tail"])
def test_on_another_skeleton_the_tails_skin_follows_its_tail_or_else_its_pelvis(skeleton):
    own = tailed(reframed().body)
    body, plain = fitted_onto(replace(reframed(), body=own), skeleton).body, fitted_onto(reframed(), HUMAN).body
    assert np.allclose(body.positions, plain.positions)
    assert np.allclose(body.weights, own.weights if len(skeleton) > TAIL else plain.weights)


def test_armour_stays_off_the_tail_and_states_the_skeletons_bone_count():
    body = tailed(written("dwarf").body)
    assert np.allclose(without_extra_bones(body).weights, written("dwarf").body.weights)
    worn = WornBody(body, True, None, body, np.arange(len(body.skeleton)))
    wearer = Wearer("imp", "Imps", {"man": worn}, lambda _: preset_body(), None)
    stored = metamesh_item("Other", "robe", [MeshPart(skirt())], len(HUMAN))
    done, failures = refit_pieces(
        [Piece("kilt", {"": (skirt(),)}, "a"), Piece("robe", {"": stored}, "b")], wearer, print
    )
    assert not failures and all(each.report.clipped_at_rest < 0.005 for each in done)
    assert done[0].variants[""][0].bones.max() < TAIL
    records = [MetameshRecord.of(item) for item in package_items(done, wearer) if item.kind == kinds.METAMESH]
    assert len(records) == 2 and {mesh.bone_count for record in records for mesh in record.meshes} == {TAIL + 1}
