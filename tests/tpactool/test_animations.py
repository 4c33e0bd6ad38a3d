from dataclasses import replace

import numpy as np
import pytest

from racekit_common.errors import RacekitError
from rig.arrays import dot
from rig.human import HUMAN
from rig.rotations import about, degrees_between
from tests.support.packages import wiggle
from tpactool import kinds
from tpactool.animations import clip_item, master_item, read_clip, read_master
from tpactool.formats.clip import ClipRecord
from tpactool.formats.master import NO_KEYS, BoneTracks, MasterKeys, Track
from tpactool.formats.optimized import BoneChannels, KeyStream, Optimized
from tpactool.keys import decode_rotations
from tpactool.skeletons import nameless_skeleton

Z = np.array([0.0, 0.0, 1.0])


def items(clip, start, end, name="clip"):
    master = master_item("m", "take", clip, HUMAN, kinds.HUMAN_SKELETON)
    return master, clip_item("m", name, ClipRecord(duration=2, start=start, end=end), master, clip, HUMAN)


def track(times, values):
    return Track(np.array(times, "<f4"), np.array(values, "<f4"))


@pytest.mark.parametrize(("frames", "start"), [(2, 0), (70, 5), (9000, 8900)])
def test_a_clip_plays_its_range_of_the_master(frames, start):
    clip = wiggle(frames)
    master, item = items(clip, start, frames - 1)
    assert degrees_between(read_master(master, HUMAN).rotations, clip.rotations).max() < 1e-4
    played = read_clip(item, HUMAN)
    assert degrees_between(played.rotations, clip.rotations[start:]).max() < 0.02
    assert np.allclose(played.origins, clip.origins[start:], atol=1e-5)
    assert played.seconds == pytest.approx(2)
    assert ClipRecord.of(item).master == item.dependencies[0].item == master.guid
    assert Optimized.of(item).runtime_size == item.segments[0].size + 50 * 28 + 90


def test_encoded_keys_never_change_sign():
    clip = wiggle()
    clip.rotations[::2] *= -1
    keys = decode_rotations([Optimized.of(items(clip, 0, 11)[1]).bones[3].rotation]).values
    assert (dot(keys[1:], keys[:-1]) > 0).all()


def test_the_key_table_counts_frames_lowest_bit_first():
    optimized = Optimized.of(items(wiggle(), 4, 7)[1])
    assert (optimized.index_bits, optimized.key_table) == (2, b"\0" * 7 + b"\x55" * 7 + b"\xaa" * 7 + b"\xff" * 7)


def test_a_key_is_a_sign_an_index_three_values_and_a_time():
    bits = 1 | 2 << 1 | 3 << 3 | 0 << 5 | 3 << 7 | 5 << 9
    keys = decode_rotations([KeyStream(1, 2, 3, 0.5, -0.5, bits.to_bytes(12, "little"))])
    assert (keys.times.tolist(), keys.values.tolist()) == ([5], [[-0.5, 0.5, -0.5, -0.5]])


def test_sparse_keys_blend_the_short_way_and_absent_tracks_rest():
    master, _ = items(wiggle(), 0, 1)
    bones = [BoneTracks(NO_KEYS)] * 28
    bones[2] = BoneTracks(track([2, 6], [about(Z, 0.0), -about(Z, 1.0)]))
    keys = MasterKeys("sparse", tuple(bones), track([0, 8], [[0, 0, 0, 0], [0, 2, 0, 0]]))
    clip = read_master(master.with_segment(keys.segment(master.guid)), HUMAN)
    assert len(clip) == 9
    assert degrees_between(clip.rotations[[0, 2, 4, 6, 8], 2], about(Z, np.array([0, 0, 0.5, 1, 1]))).max() < 1e-4
    assert np.allclose(clip.rotations[:, 5], HUMAN.rotations[5])
    assert np.allclose(clip.origins[2, 0] - HUMAN.origins[0], [0, 0.5, 0])


def test_unpacked_rotations_and_an_empty_root_channel_are_read():
    _, item = items(wiggle(), 0, 3)
    optimized = Optimized.of(item)
    raw = BoneChannels(NO_KEYS, KeyStream(), NO_KEYS, track([0], [about(Z, 1.0)]))
    optimized = replace(optimized, bones=(raw, *optimized.bones[1:]), root=KeyStream())
    clip = read_clip(item.with_segment(optimized.segment(item.guid)), HUMAN)
    assert degrees_between(clip.rotations[:, 0], about(Z, 1.0)).max() < 1e-4
    assert np.allclose(clip.origins, HUMAN.origins)


def test_one_frame_is_written_twice():
    assert len(read_clip(items(wiggle(1), 0, 1)[1], HUMAN)) == 2


@pytest.mark.parametrize(
    ("start", "end", "name", "fault"), [(5, 2, "a", "forward"), (0, 12, "a", "0 to 11"), (0, 1, "é" * 32, "63")]
)
def test_clips_that_would_crash_the_game_are_refused(start, end, name, fault):
    with pytest.raises(RacekitError, match=fault):
        items(wiggle(), start, end, name)


def test_a_master_for_another_skeleton_is_refused():
    with pytest.raises(RacekitError, match="28 bones, and the skeleton has 3"):
        read_master(items(wiggle(), 0, 1)[0], nameless_skeleton(np.zeros((3, 3))))
