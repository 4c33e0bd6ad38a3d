import numpy as np
import pytest

from armour.rigid import depths_in_clips, on_slots
from racekit_common.errors import RacekitError
from tests.support.garments import tube, written


def sleeve(radius):
    return tube("vambrace", "pelvis", np.linspace(-0.03, 0.03, 4), np.full(4, radius), middle=(0.004, 0))


def slotted(mesh, kind="forearm"):
    dwarf = written("dwarf").source.blobber
    return on_slots([mesh], np.array([0.1, 0.1, 0.25]), kind, dwarf.slots, dwarf.model.body.skeleton)


def test_a_piece_is_stretched_to_both_slots_of_a_pair():
    dwarf, result = written("dwarf").source.blobber, slotted(sleeve(0.06))
    boxes = [box for box in dwarf.slots if box.kind == "forearm"]
    for box, mesh in zip(boxes, result.meshes, strict=True):
        assert np.ptp(mesh.positions @ box.anchor.axes, axis=0) == pytest.approx(box.size * [1.2, 1.2, 0.24])
        assert {dwarf.model.body.skeleton.names[bone] for bone in mesh.bones.ravel()} == {box.anchor.bone}
    left, right = result.meshes
    assert left.positions * [-1, 1, 1] == pytest.approx(right.positions, abs=0.005)
    assert result.distortion == pytest.approx(
        max(np.ptp(np.log(b.size / [0.1, 0.1, 0.25])) for b in boxes) + 1, rel=0.3
    )


def test_depth_is_measured_in_each_clip():
    model = written("dwarf").source.model
    clips = [model.takes[0].load()]
    roomy, tight = (depths_in_clips(slotted(sleeve(radius)).meshes, model.body, clips) for radius in (0.06, 0.02))
    assert roomy["idle"] < 0.01 < 0.02 < tight["idle"]


def test_an_unknown_slot_names_the_nearest():
    with pytest.raises(RacekitError, match='Did you mean "helmet"'):
        slotted(sleeve(0.06), "helm")
