"""Each clause fails on a body that breaks it, and says by how much."""

from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs

from blobber.checks import check_creature
from blobber.contract import spelled
from blobber.manifest import PartFiles
from rig.arrays import RIGHT, UP, unit
from rig.body import Body, Model, Take
from rig.mesh import weight_table, with_weights
from rig.rotations import about
from rig.skeleton import Skeleton
from tests.support.creatures import draft


@pytest.fixture(scope="module")
def goblin():
    creature = draft("goblin")
    manifest = structs.replace(
        creature.manifest, parts=structs.replace(creature.manifest.parts, heads=creature.manifest.parts.heads[:1])
    )
    return replace(creature, manifest=manifest, heads=creature.heads[:1])


def failed(creature):
    return {clause.name: clause for clause in check_creature(creature) if not clause.passed}


def with_mesh(model, name, change):
    meshes = tuple(change(mesh) if mesh.name == name else mesh for mesh in model.body.meshes)
    return replace(model, body=Body(model.body.skeleton, meshes))


def with_clip(model, name, change):
    takes = tuple(Take(name, lambda t=t: change(t.load())) if t.name == name else t for t in model.takes)
    return replace(model, takes=takes)


def with_manifest(creature, **changes):
    return replace(creature, manifest=structs.replace(creature.manifest, **changes))


def reweighted(model, name, source, target, share, only=lambda mesh: True):
    names = model.body.skeleton.names

    def change(mesh):
        table = weight_table(mesh.bones, mesh.weights, len(names))
        moved = share * table[:, names.index(source)] * only(mesh)
        table[:, names.index(source)] -= moved
        table[:, names.index(target)] += moved
        return with_weights(mesh, table)

    return with_mesh(model, name, change)


def renamed(model, rename):
    skeleton = replace(model.body.skeleton, names=tuple(map(rename, model.body.skeleton.names)))
    return replace(model, body=Body(skeleton, model.body.meshes))


def test_a_missing_and_an_idle_bone(goblin):
    body = renamed(reweighted(goblin.body, "body", "belly", "spine", 1), lambda n: n.replace("shin_l", "calf_l"))
    body = reweighted(body, "loincloth", "belly", "spine", 1)
    assert (
        failed(replace(goblin, body=body))["bones"].message
        == "The bone shin_l is missing. The bone belly moves no vertex."
    )


def test_a_missing_and_a_short_clip(goblin):
    body = with_clip(goblin.body, "hit", lambda c: replace(c, rotations=c.rotations[:13], origins=c.origins[:13]))
    message = failed(replace(goblin, body=replace(body, takes=body.takes[1:])))["clips"].message
    assert message == "The clip idle is missing. The clip hit is 12 frames long, and must be 16."


def test_a_body_with_no_head(goblin):
    headless = replace(with_manifest(goblin, parts=PartFiles()), heads=())
    assert "It lists no head and has none welded on" in failed(headless)["head"].message


def test_a_head_with_no_skeleton(goblin):
    head = goblin.heads[0].body
    bare = Skeleton((), np.zeros(0, int), np.zeros((0, 4)), np.zeros((0, 3)))
    meshes = tuple(replace(mesh, bones=mesh.bones[:, :0], weights=mesh.weights[:, :0]) for mesh in head.meshes)
    clauses = failed(replace(goblin, heads=(Model(Body(bare, meshes)),)))
    assert clauses.keys() == {"bones", "clips"}
    assert f"{len(head.positions)} vertices follow no bone" in clauses["bones"].message


def test_a_jaw_that_stays_shut(goblin):
    head = with_clip(goblin.heads[0], "death", lambda c: replace(c, rotations=c.rotations[[0] * len(c)]))
    assert failed(replace(goblin, heads=(head,)))["jaw"].found == pytest.approx(28)


def test_wrong_regions_sockets_and_slots(goblin):
    sockets = {
        "weapon": structs.replace(goblin.manifest.sockets["weapon"], bone="hand.L"),
        "neck": goblin.manifest.sockets["neck"],
    }
    clauses = failed(
        with_manifest(goblin, regions=("helmet", "wings"), sockets=sockets, slots=goblin.manifest.slots[1:])
    )
    assert clauses.keys() == {"regions", "sockets", "slots"}
    assert clauses["regions"].found == 5
    assert (
        clauses["sockets"].message
        == "The socket weapon is on hand.L, and must be on hand_r. The socket tail is missing."
    )
    assert clauses["slots"].message == "The slot helmet on head is missing."


def test_a_slot_that_is_not_its_skins(goblin):
    *others, foot = goblin.manifest.slots
    halved = structs.replace(foot, size=tuple(side / 2 for side in foot.size))
    cape = structs.replace(foot, kind="cape")
    clauses = failed(with_manifest(goblin, slots=(*others, halved, cape)))
    assert clauses.keys() == {"slot-fit"}
    assert clauses["slot-fit"].found == pytest.approx(50, abs=0.1)


def test_a_head_too_thick_for_its_neck():
    human = draft("human")
    thick = with_mesh(human.heads[0], "head", lambda mesh: mesh.transformed(np.diag([1.9, 1.9, 1]), np.zeros(3)))
    clauses = failed(replace(human, heads=(thick, *human.heads[1:])))
    assert clauses["neck-gap"].found > 10
    assert "too thick for its neck" in clauses["neck-gap"].message
    assert f"{clauses['neck-gap'].found:.4g} mm" in clauses["neck-gap"].message
    assert clauses["neck-gap"].message.endswith("the limit is 1.5 mm.")


def test_a_thin_head_is_closed_but_sits_in_a_hole():
    human = draft("human")
    thin = with_mesh(human.heads[0], "head", lambda mesh: mesh.transformed(np.diag([0.5, 0.5, 1]), np.zeros(3)))
    assert failed(replace(human, heads=(thin, *human.heads[1:])))["neck-step"].found > 12


def test_a_rim_that_the_head_does_not_own_drifts_and_lifts(goblin):
    clauses = failed(replace(goblin, body=reweighted(goblin.body, "body", "head", "chest", 0.95)))
    assert clauses["rim-drift"].found > 5
    assert clauses["edge-lift"].found > 1.5
    assert "of death" in clauses["edge-lift"].message


def test_a_neck_that_ends_in_a_shelf():
    human = draft("human")
    skeleton = human.body.body.skeleton

    def shelved(mesh):
        share = mesh.weight_on(skeleton.indices(["head"]))
        outward = unit((mesh.positions - skeleton.position("head")) * [1, 1, 0]) + 0.3 * UP
        return replace(mesh, positions=mesh.positions + 0.06 * outward * ((share > 0.05) & (share < 0.999))[:, None])

    assert failed(replace(human, body=with_mesh(human.body, "body", shelved)))["neck-crease"].found > 46


def test_spikes_that_ride_a_bone_leave_the_skin():
    ogre = draft("ogre")
    chest = ogre.body.body.skeleton.index("chest")
    rigid = with_mesh(ogre.body, "spikes", lambda mesh: replace(mesh, bones=np.full_like(mesh.bones, chest)))
    rigid = replace(rigid, takes=rigid.takes[3:4])
    clause = failed(replace(ogre, body=rigid))["rooted"]
    assert clause.found > 20
    assert "of hit" in clause.message


def test_a_floating_closed_spike():
    sack = draft("sack")
    cap = np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])
    corners = np.vstack([np.zeros(3), 0.02 * np.eye(3)]) + 1.0 * UP
    loose = with_mesh(sack.body, "spikes", lambda m: replace(m.with_vertices(np.arange(4), cap), positions=corners))
    assert failed(replace(sack, body=replace(loose, takes=())))["rooted"].found > 100


def bent_tail(degrees):
    lizard = draft("lizard")

    def bend(clip):
        rotations = clip.rotations.copy()
        rotations[5, 1] = about(RIGHT, np.radians(degrees))
        return replace(clip, rotations=rotations)

    return replace(lizard, tail=with_clip(lizard.tail, "hit", bend))


def test_a_tail_under_the_ground():
    clause = failed(bent_tail(50))["tail-ground"]
    assert clause.found > 20
    assert "on frame 5 of hit" in clause.message


def test_a_tail_through_the_body():
    assert failed(bent_tail(-150))["tail-body"].found > 20


def test_a_tail_out_of_the_hips():
    lizard = draft("lizard")
    tail = with_mesh(lizard.tail, "tail", lambda mesh: mesh.transformed(np.eye(3), np.array([0, -0.2, 0])))
    assert failed(replace(lizard, tail=tail))["tail-root"].found > 50


def test_a_legless_body_needs_no_legs_regions_or_slots(goblin):
    def has_no_leg(name):
        return not spelled(name).startswith(("thigh", "shin", "foot"))

    body = renamed(goblin.body, lambda name: name if has_no_leg(name) else f"tail_{name}")
    slots = tuple(slot for slot in goblin.manifest.slots if has_no_leg(slot.bone))
    assert len(slots) == 12
    clauses = failed(with_manifest(replace(goblin, body=body), slots=slots, regions=("helmet", "chest", "hands")))
    assert not clauses
