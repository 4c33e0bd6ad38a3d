"""The optimized segment, which is what the game plays: a clip's keys, quantised into bit streams."""

import io
import struct
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import construct as c

from tpactool import kinds
from tpactool.formats.master import NO_KEYS, Track, read_track, track_bytes
from tpactool.formats.record import U8, U32, Record, custom, list_of, take, versions

ROTATION_PREFIX_BITS = 3  # one to negate, and two for the component that was dropped
_CHANNEL_HEAD = struct.Struct("<BBff")
_WIDEST_FIELD = 32


class KeyStream(NamedTuple):
    """Keys of three quantised values and a frame number each, lowest bit first."""

    key_count: int = 0
    value_bits: int = 0
    time_bits: int = 0
    maximum: float = 0.0
    minimum: float = 0.0
    stream: bytes = b""


class BoneChannels(NamedTuple):
    positions: Track
    rotation: KeyStream
    unknown: Track = NO_KEYS
    unpacked_rotations: Track = NO_KEYS


def stream_size(key_count: int, key_bits: int) -> int:
    return 8 * -(-key_count * key_bits // 64) + 4


def key_table_size(frame_count: int, bone_count: int, index_bits: int) -> int:
    return 4 * -(-frame_count * bone_count * index_bits // 32)


def _read_channel(stream: io.BytesIO, prefix_bits: int) -> KeyStream:
    count = int.from_bytes(take(stream, 2), "little")
    if not count:
        return KeyStream()
    value_bits, time_bits, maximum, minimum = _CHANNEL_HEAD.unpack(take(stream, _CHANNEL_HEAD.size))
    if value_bits > _WIDEST_FIELD or time_bits > _WIDEST_FIELD:
        raise c.ValidationError(f"a channel has values of {value_bits} bits and times of {time_bits}")
    size = stream_size(count, prefix_bits + 3 * value_bits + time_bits)
    return KeyStream(count, value_bits, time_bits, maximum, minimum, take(stream, size))


def _channel_bytes(channel: KeyStream) -> bytes:
    count = channel.key_count.to_bytes(2, "little")
    return count + _CHANNEL_HEAD.pack(*channel[1:5]) + channel.stream if channel.key_count else count


def _read_bone(stream: io.BytesIO) -> BoneChannels:
    positions = read_track(stream)
    return BoneChannels(positions, _read_channel(stream, ROTATION_PREFIX_BITS), read_track(stream), read_track(stream))


def _bone_bytes(bone: BoneChannels) -> bytes:
    rest = track_bytes(bone.unknown) + track_bytes(bone.unpacked_rotations)
    return track_bytes(bone.positions) + _channel_bytes(bone.rotation) + rest


_BONES = list_of(custom(_read_bone, _bone_bytes))
_ROOT = custom(lambda stream: _read_channel(stream, 0), _channel_bytes)
_KEY_TABLE = c.Bytes(lambda this: key_table_size(this.frame_count, this.table_bones, this.index_bits))


@dataclass(frozen=True, eq=False, kw_only=True)
class Optimized(Record):
    DATA = kinds.OPTIMIZED

    version: Annotated[int, versions(2)] = 2
    flags: U32 = 1  # bit 0: there is a root channel
    last_key: U32
    end_key: U32
    bones: Annotated[tuple[BoneChannels, ...], _BONES]
    root: Annotated[KeyStream, _ROOT]
    start_key: U32
    frame_count: U32
    table_bones: U8
    index_bits: U8
    key_table: Annotated[bytes, _KEY_TABLE]  # for each frame and bone, the last key at or before it
    unknown: Annotated[int, c.Int16ul] = 0
    runtime_size: U32 = 0

    @property
    def true_runtime_size(self) -> int:
        """The memory that the game must set aside. A wrong figure is reported to crash it at start-up."""
        streams = len(self.root.stream) + sum(len(bone.rotation.stream) for bone in self.bones)
        raw_keys = sum(
            len(b.positions.times) + len(b.unknown.times) + len(b.unpacked_rotations.times) for b in self.bones
        )
        return 138 + 74 * len(self.bones) + len(self.key_table) + streams + 20 * raw_keys
