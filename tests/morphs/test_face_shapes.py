from dataclasses import replace

import numpy as np
import pytest

from blobber.assembly import assemble
from morphs.face.channels import BASE, EYE, MOUTH, face_channels
from morphs.face.flips import FlipGuard
from morphs.face.profiles import front_view
from morphs.names import FACE_CHANNELS, SLIDERS
from racekit.inputs.model import read_source
from racekit_common.errors import RacekitError
from reframe.human_bones import reframe
from rig.arrays import UP, length
from rig.body import Body
from rig.geometry.surface import weld
from rig.humanoid.bone_map import find_humanoid
from rig.humanoid.roles import Humanoid
from rig.skeleton import Pose, Skeleton
from tests.support.creatures import draft
from tests.support.faces import Head, assert_sliders_work, frame, preset_head, source_of
from tests.support.real_data import needs_data, rig_file


@pytest.fixture(scope="module", params=["human", "orc"])
def made(request):
    head = preset_head(request.param)
    return head, head.channels()


def test_sliders_move_the_face_without_folding_it(made):
    assert_sliders_work(*made)


def test_the_middle_of_every_slider_is_the_face_as_modelled(made):
    _, channels = made
    assert len(SLIDERS) == 54
    assert all(sum(channels.key_ranges[name]) == 0 for name in (*SLIDERS, "mouth", "nose", "head_scaling"))
    assert channels.key_ranges["kid_face"] == channels.key_ranges["eyebump"] == (0, 0)
    assert [source is not None for source in channels.sources] == channels.offsets.any(axis=(1, 2)).tolist()
    assert channels.sources[0] is None


def test_a_childs_face_has_a_shorter_chin_and_larger_eyes_on_the_same_skull(made):
    head, channels = made
    moves, z = frame(channels, "kid_face"), head.positions[:, 2]
    eyes = channels.kinds == EYE
    assert np.ptp((z + moves[:, 2])[eyes]) > 1.1 * np.ptp(z[eyes])
    assert moves[z < z[eyes].min(), 2].max() > 0.008
    assert not moves[z > z.max() - 0.02].any()
    assert not channels.notes


def test_copies_of_a_point_move_alike(made):
    head, channels = made
    firsts, points = weld(head.positions)
    assert len(firsts) < len(points)
    assert (channels.offsets == channels.offsets[:, firsts[points]]).all()


def test_motion_fades_toward_what_may_not_move():
    head = preset_head("orc")
    movable = head.movable & (head.body.positions[:, 0] > 0)
    widening = length(frame(face_channels(head.body, head.humanoid, movable), "face_depth"))
    beside_rim = head.body.positions[movable, 0] < 0.003
    assert widening[beside_rim].max() < 0.5 * widening.max()


def test_eyes_and_teeth_are_told_without_their_names(made):
    head, channels = made
    expected = np.select([head.of_mesh("eyes"), head.of_mesh("teeth")], [EYE, MOUTH], BASE)
    assert (channels.kinds == expected).all()
    nameless = tuple(replace(m, name="a", material=replace(m.material, name="a")) for m in head.body.meshes)
    kinds = Head(Body(head.body.skeleton, nameless), head.humanoid).channels().kinds
    assert ((kinds == EYE) == (expected == EYE)).all()
    assert (kinds[expected == MOUTH] == MOUTH).mean() > 0.5


def test_jaw_drop_parts_the_teeth(made):
    head, channels = made
    drop, teeth = frame(channels, "jaw_drop")[:, 2], head.of_mesh("teeth")
    assert source_of(channels, "jaw_drop") == "jaw bone"
    assert drop[teeth & (head.on_jaw() > 0.9)].mean() < -0.01
    assert not drop[teeth & (head.on_jaw() == 0)].any()


def test_a_wink_hides_one_eye(made):
    head, channels = made
    is_eye = head.everywhere(np.repeat(head.of_mesh("eyes")[:, None], 3, axis=1))[:, 0] > 0

    def pixels_of_each_eye(name):
        moved = head.body.positions + head.everywhere(frame(channels, name))
        view = front_view(moved, head.triangles, head.body.positions[is_eye])
        return [is_eye[view.shown[:, side * view.xs > 0]].sum() for side in (-1, 1)]

    (left, right), (shut, still_open) = pixels_of_each_eye("neutral"), pixels_of_each_eye("close_left_eye")
    assert shut < 0.3 * left
    assert still_open == pytest.approx(right, rel=0.05)


def test_gaze_turns_only_the_eyeballs(made):
    head, channels = made
    eyes = head.of_mesh("eyes")
    pupil = np.where(eyes, head.positions[:, 1], -np.inf).argmax()
    for name, axis, sign in (("eyes_right", 0, 1), ("eyes_left", 0, -1), ("eyes_up", 2, 1), ("eyes_down", 2, -1)):
        assert sign * frame(channels, name)[pupil, axis] > 0.002
        assert not frame(channels, name)[~eyes].any()


def test_shapes_do_what_their_names_say(made):
    head, channels = made

    def at_end(name):
        return head.positions + channels.key_ranges[name][1] * frame(channels, name)

    def width(points):
        return np.ptp(points[head.of_mesh("head"), 0])

    assert width(at_end("hide_ears")) < 0.92 * width(head.positions) < 0.91 * width(at_end("ear_size"))
    assert width(at_end("face_width")) > 1.03 * width(head.positions)
    eyes = head.of_mesh("eyes")
    assert (at_end("eye_position") - head.positions)[eyes, 2].mean() > 0.002


def test_size_and_place_make_no_difference():
    head = preset_head("orc")
    giant = Head(head.body.moved(scale=50, offset=np.array([3.0, -2, 9])), head.humanoid)
    assert np.allclose(giant.channels().offsets / 50, head.channels().offsets, atol=5e-4)


def test_without_proportions_only_the_jaw_moves():
    assert set(preset_head("orc").channels(proportions=False).sources) == {None, "jaw bone"}


def test_a_slider_leads_to_another_head():
    head, other = preset_head("orc"), assemble(draft("orc")).other_heads[0]
    channels = head.channels(other_heads=[other, [mesh.part(np.arange(9)) for mesh in other]])
    assert source_of(channels, "face_asymmetry") == "head 2"
    reached = head.positions + channels.key_ranges["face_asymmetry"][1] * frame(channels, "face_asymmetry")
    assert np.allclose(reached[head.of_mesh("teeth")], next(m for m in other if m.name == "teeth").positions, atol=1e-5)
    assert [note[:25] for note in channels.notes] == ["No slider leads to head 3"]


def test_a_shape_that_folds_the_skin_is_evened_out():
    head = preset_head("orc")
    crumpling = np.random.default_rng(0).normal(0, 0.01, head.positions.shape)
    eased = FlipGuard(head.body.positions, head.triangles).eased(head.everywhere(crumpling), (-1, 1))[head.movable]
    assert head.flipped_share(crumpling) > 0.05
    assert eased.any()
    assert max(head.flipped_share(eased), head.flipped_share(-eased)) <= 0.005


@pytest.mark.parametrize("count", [1, 2, 12])
@pytest.mark.parametrize("flat_axis", [None, 1])
def test_scraps_of_a_head_get_finite_channels(count, flat_axis):
    skeleton, meshes = preset_head("orc").body.skeleton, preset_head("orc").body.meshes
    scrap = next(mesh for mesh in meshes if mesh.name == "head").part(np.arange(count))
    scrap = replace(scrap, positions=scrap.positions * (np.arange(3) != flat_axis))
    movable = np.ones(len(scrap.positions), dtype=bool)
    channels = face_channels(Body(skeleton, (scrap,)), Humanoid({}, (), np.eye(3)), movable)
    assert channels.offsets.shape == (len(FACE_CHANNELS), len(movable), 3)
    assert np.isfinite(channels.offsets).all()


def test_no_head_or_a_flat_one_is_an_error():
    head = preset_head("orc")
    with pytest.raises(RacekitError, match="no head"):
        face_channels(head.body, head.humanoid, np.zeros_like(head.movable))
    flat = tuple(replace(mesh, positions=mesh.positions * [1, 1, 0]) for mesh in head.body.meshes)
    with pytest.raises(RacekitError, match="flat"):
        face_channels(Body(head.body.skeleton, flat), head.humanoid, head.movable)


def test_an_unnamed_jaw_is_found_high_above_a_low_head_joint():
    head = preset_head("orc")
    skeleton = head.body.skeleton
    joints = skeleton.rest.positions.copy()
    joints[head.humanoid.roles["head"]] -= 0.045 * UP
    names = tuple(f"b{bone}" for bone in range(len(skeleton)))
    lowered = Skeleton.from_pose(names, skeleton.parents, Pose(skeleton.rest.axes, joints))
    assert find_humanoid(Body(lowered, head.body.meshes)).jaw == head.humanoid.jaw


@needs_data
@pytest.mark.parametrize(
    ("name", "has_eyeballs"),
    [("Male_Adult_01.fbx", True), ("Witch.glb", True), ("Orc.gltf", True), ("human-male.glb", False)],
)
def test_real_heads(name, has_eyeballs):
    source = read_source(rig_file(name), {})
    reframed = reframe(source.model.body, source.humanoid)
    head = Head(reframed.source, reframed.humanoid)
    channels = head.channels()
    assert_sliders_work(head, channels)
    assert (source_of(channels, "close_eyes") is not None) == has_eyeballs
    assert (channels.kinds == EYE).mean() < 0.3
    assert (source_of(channels, "eyes_up") == "eye bones") == bool(head.humanoid.eyes)
