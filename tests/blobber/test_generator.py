import numpy as np
import pytest

from blobber.assembly import assemble
from blobber.checks import check_creature
from blobber.contract import BONES, CLIP_FRAMES
from blobber.generator import generate
from blobber.knob_files import PRESETS, knobs_from, preset_knobs
from blobber.knobs import Coat, Knobs
from blobber.sculpt.coat import Painter
from blobber.sculpt.figure import lay_out
from rig.arrays import length
from rig.geometry.closest import nearest_on
from rig.geometry.surface import face_vectors, open_edges, weld
from rig.human import HUMAN
from rig.humanoid.bone_map import find_humanoid
from rig.rotations import degrees_between
from rig.skinning import posed, skin
from tests.support.creatures import DRAFT, draft


def played(model, name):
    return next(take for take in model.takes if take.name == name).load().poses(model.body.skeleton)


def broken(creature):
    return [clause.message for clause in check_creature(creature) if not clause.passed]


@pytest.mark.parametrize("preset", PRESETS)
def test_preset_keeps_the_contract_at_its_height(preset):
    assert broken(draft(preset)) == []
    model = assemble(draft(preset)).model
    crown = max(mesh.positions[:, 2].max() for mesh in model.body.meshes if mesh.kind != "hair")
    assert crown == pytest.approx(preset_knobs(preset).height)
    assert model.body.positions[:, 2].min() == pytest.approx(0, abs=0.02)
    assert {take.name: len(take.load()) - 1 for take in model.takes} == CLIP_FRAMES
    for mesh in model.body.meshes:
        assert mesh.weights.shape[1] <= 4
        assert mesh.weights.sum(axis=1) == pytest.approx(1)
        assert 0 <= mesh.uvs.min() <= mesh.uvs.max() <= 1
        facing = (face_vectors(mesh.positions, mesh.triangles) * mesh.normals[mesh.triangles].sum(axis=1)).sum(axis=1)
        assert (facing > 0).mean() > 0.9, f"{mesh.name} is inside out"


def test_a_frame_at_full_detail_is_within_its_budget_and_keeps_the_contract():
    lizard = generate(preset_knobs("lizard"))
    assert 5000 < len(assemble(lizard).model.body.triangles) < 6000
    assert broken(lizard) == []


def test_the_human_has_the_games_joints():
    human = assemble(draft("human"))
    gaps = [human.model.body.skeleton.position(bone) - HUMAN.position(role) for role, bone in human.roles.items()]
    assert len(gaps) == 21
    assert length(np.array(gaps)).max() < 0.025


def test_the_mapper_finds_fingers_and_jaw():
    troll = assemble(draft("hill_troll"))
    found = find_humanoid(troll.model.body, troll.roles)
    assert [len(finger.bones) for finger in found.fingers] == [3] * 8
    assert troll.model.body.skeleton.names[found.jaw] == "jaw"


def test_without_extra_bones_a_body_has_the_contracts_alone():
    plain = generate(knobs_from({"extra_bones": False, "detail": DRAFT, "faces": []}, ""))
    assert sorted(plain.body.body.skeleton.names) == sorted(BONES)
    assert broken(plain) == []


def test_slope_lowers_the_shoulder_by_its_tangent():
    level, sloped = (lay_out(Knobs(slope=slope)).arms[0].upper.origin for slope in (0, 14))
    assert level - sloped == pytest.approx([0, 0, np.tan(np.radians(14)) * level[0]])


def test_grain_goes_with_the_root_of_the_height():
    small, large = (Painter(Coat(), 0, height, height / 1.8) for height in (1, 4))
    assert large.tile * large.scale == pytest.approx(2 * small.tile * small.scale)


@pytest.mark.parametrize("preset", ["human", "dwarf", "hill_troll", "lizard"])
def test_the_walk_plants_its_feet(preset):
    model = draft(preset).body
    skeleton, walk = model.body.skeleton, played(model, "walk")
    toes = walk.positions[:, skeleton.indices(["toe_l", "toe_r"])]
    still = length(np.diff(toes, axis=0)) < 1e-6
    assert still.any(axis=1).all()
    assert (still.mean(axis=0) > 0.55).all()
    assert toes[1:, :, 2][still] == pytest.approx(skeleton.position("toe_r")[2])
    assert (toes[-1] - toes[0])[:, 1].min() > skeleton.position("hips")[2]
    assert walk.axes[0] == pytest.approx(walk.axes[-1], abs=1e-6)


@pytest.mark.parametrize("preset", ["goblin", "ogre", "sack"])
def test_the_dead_lie_on_the_ground(preset):
    model = assemble(draft(preset)).model
    flesh = model.body.meshes[0]
    last = posed(model.body, played(model, "death")[-1])
    assert last.meshes[0].positions[:, 2].min() == pytest.approx(0, abs=0.05 * np.ptp(flesh.positions[:, 2]))
    assert last.skeleton.position("head")[2] < 0.7 * model.body.skeleton.position("head")[2]


@pytest.mark.parametrize("preset", ["orc", "beast", "ogre", "sack"])
def test_jaws_open_the_mouth(preset):
    model = assemble(draft(preset)).model
    skeleton, head = model.body.skeleton, next(mesh for mesh in model.body.meshes if mesh.name == "head")
    jaw = skeleton.index("jaw")
    assert degrees_between(model.takes[4].load().rotations[-1, jaw], skeleton.rotations[jaw]) == pytest.approx(28)
    share = head.weight_on(np.array([jaw]))
    opened = posed(model.body, played(model, "death")[-1]).meshes[model.body.meshes.index(head)]
    lower, upper = np.flatnonzero(share > 0.9), np.flatnonzero(share < 0.1)
    shut, gaping = (length(mesh.positions[lower, None] - mesh.positions[upper]) for mesh in (head, opened))
    lips = shut < 0.05 * np.ptp(head.positions[:, 2])
    assert gaping[lips].max() > 0.12 * np.ptp(head.positions[:, 2])


def test_the_handle_lies_against_the_palm():
    troll = assemble(draft("hill_troll"))
    flesh = troll.model.body.meshes[0]
    assert troll.weapon.bone == "hand_r"
    assert troll.weapon.axes[1, 2] > 0.9
    assert 0.01 < nearest_on(troll.weapon.origin[None], flesh.positions, flesh.triangles).distances[0] < 0.07


def test_other_heads_share_the_firsts_mesh_and_neck():
    human = assemble(draft("human"))
    first = next(mesh for mesh in human.model.body.meshes if mesh.name == "head")
    points, point = weld(first.positions)
    stub = points[open_edges(point[first.triangles])]
    assert len(human.other_heads) == 2
    for other, *_ in human.other_heads:
        assert np.array_equal(other.triangles, first.triangles)
        moves = length(other.positions - first.positions)
        assert 0.002 < moves.max() < 0.02
        assert moves[stub].max() < 0.001


def test_plans_have_their_bones_and_spikes():
    assert len(draft("sack").body.body.skeleton) == 6
    assert not assemble(draft("sack")).has_legs
    beast = draft("beast").body.body.skeleton
    assert beast.names[beast.parents[beast.index("upper_arm_low_l")]] == "chest"
    spikes = next(mesh for mesh in draft("ogre").body.body.meshes if mesh.name == "spikes")
    assert len(np.unique(spikes.positions[spikes.uvs[:, 1] > 0.97].round(5), axis=0)) == 41


@pytest.mark.parametrize("heads", [0, 2, 5])
def test_a_serpents_jaws_open_as_told_and_shut_exactly(heads):
    serpent = {"heads": heads, "openings": [60, 0]}
    creature = generate(knobs_from({"preset": "serpent", "detail": DRAFT, "serpent": serpent}, ""))
    assert broken(creature) == []
    body, attack = creature.body.body, creature.body.takes[2].load()
    jaws = [number for number, name in enumerate(body.skeleton.names) if name.startswith("jaw")]
    assert len(jaws) == heads
    for number, jaw in enumerate(jaws):
        gapes = degrees_between(attack.rotations[:, jaw], np.array([1.0, 0, 0, 0]))
        assert (gapes[0], gapes.min(), gapes.max()) == pytest.approx((0 if number else 60, 0, 60), abs=0.01)
        shut = skin(body.positions, body.weights, body.skeleton.rest, attack.poses(body.skeleton)[gapes.argmin()])
        lower, upper = (np.unique(shut[body.weights[:, b] == 1].round(9), axis=0) for b in (jaw, jaw - 1))
        assert (length(lower[:, None] - upper).min(axis=1) < 1e-7).sum() == 20  # every point of the lips
