import struct
from dataclasses import replace

import numpy as np
import pytest

from racekit_common.errors import RacekitError
from rig.human import HUMAN
from rig.ragdoll import Physics
from tests.support.packages import race_items, small_physics
from tpactool import kinds
from tpactool.errors import DamagedError, UnknownLayoutError
from tpactool.formats.clip import ClipRecord, Usage
from tpactool.formats.metamesh import MeshRecord, MetameshRecord
from tpactool.formats.skeleton import SkeletonDefinition, SkeletonPhysics, SkeletonRecord
from tpactool.formats.source import FbxSettings
from tpactool.guids import NO_GUID
from tpactool.skeletons import read_physics, read_skeleton, with_physics


def text(word):
    return struct.pack("<I", len(word)) + word.encode()


def test_empty_records_have_the_sizes_that_the_kit_writes():
    assert len(SkeletonRecord().build()) == 21
    assert len(ClipRecord(duration=1, start=0, end=1).build()) == 136
    assert len(MetameshRecord(meshes=(MeshRecord(guid=NO_GUID, name="abc"),)).build()) == 78 + 280 + 3


def test_a_usage_is_its_kind_a_zero_and_its_values():
    record = ClipRecord(duration=1, start=0, end=1, usages=(Usage(kind="quad_movement", values=(1, 2, 3)),))
    assert record.build().endswith(b"\1\0\0\0" + text("quad_movement") + struct.pack("<I3f", 0, 1, 2, 3))
    assert ClipRecord.parse(record.build()).usage("quad_movement").values == (1, 2, 3)


def test_unknown_versions_and_usages_are_named_and_not_called_damage():
    data = ClipRecord(duration=1, start=0, end=1, usages=(Usage(kind="blend", values=(0, 1)),)).build()
    with pytest.raises(UnknownLayoutError, match="usage of kind 'blink'"):
        ClipRecord.parse(data.replace(b"blend", b"blink"))
    with pytest.raises(UnknownLayoutError, match="version 7"):
        ClipRecord.parse(b"\7" + data[1:])
    with pytest.raises(UnknownLayoutError, match="data version 4"):
        SkeletonPhysics.parse(b"", data_version=4)


@pytest.mark.parametrize(("data", "fault"), [(bytes(20), "offset 20"), (bytes(22), "offset 21: 1 bytes are left")])
def test_short_and_long_records_name_the_offset(data, fault):
    with pytest.raises(DamagedError, match=fault):
        SkeletonRecord.parse(data)


def test_older_versions_lack_fields_which_then_have_their_defaults():
    assert [len(FbxSettings().build(version)) for version in (2, 3, 4)] == [25, 42, 43]
    assert FbxSettings.parse(FbxSettings(unit="mm").build(2), data_version=2) == FbxSettings(unit="mm")


def test_joints_store_twist_first_in_d6_and_swing_first_in_ik():
    data = race_items()[0].data(kinds.SKELETON_PHYSICS)
    assert text("limited") + struct.pack("<5f", 0.125, -0.25, 0.5, 0.75, 1) in data
    assert struct.pack("<4fI4f", 0, 0, 0, 1, 0, 0.75, 1, -0.25, 0.5) in data


def test_a_skeleton_and_its_physics_come_back():
    item = race_items()[0]
    assert read_skeleton(item).names == HUMAN.names
    assert np.allclose(read_skeleton(item).rest.positions, HUMAN.rest.positions, atol=1e-6)
    assert np.allclose(SkeletonDefinition.of(item).bones[0].frame[0], [0, 0, 1, 0], atol=0.01)  # The pelvis points up.
    assert repr(read_physics(item)) == repr(small_physics())


def test_new_physics_changes_nothing_else():
    old = race_items()[0]
    old = old.with_segment(replace(SkeletonPhysics.of(old), bounds_max=(1, 2, 3, 1)).segment(old.guid))
    new = with_physics(old, Physics((), (), "horse", 0.25))
    assert (new.metadata, new.segments[0]) == (old.metadata, old.segments[0])
    assert SkeletonPhysics.of(new) == replace(
        SkeletonPhysics.of(old), bodies=(), joints=(), usage="horse", bounds_padding=0.25
    )


def test_a_bone_before_its_parent_is_refused():
    item = race_items()[0]
    definition = SkeletonDefinition.of(item)
    with pytest.raises(RacekitError, match="before its parent"):
        read_skeleton(item.with_segment(replace(definition, bones=definition.bones[::-1]).segment(item.guid)))
