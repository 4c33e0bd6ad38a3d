"""A master: the keys of one take at full precision. Times are frame numbers, and track i drives bone i."""

import io
import struct
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import construct as c
import numpy as np

from rig.arrays import Floats
from tpactool import kinds
from tpactool.formats.record import (
    U8,
    U32,
    VEC4,
    Record,
    Reference,
    Text,
    count_bytes,
    custom,
    take,
    take_count,
    versions,
)
from tpactool.guids import NO_GUID

_TIME = np.dtype("<f4")
_TRACK_HEAD = struct.pack("<II", 0, VEC4.itemsize)
_COUNTED_HEAD = struct.Struct(f"<{len(_TRACK_HEAD)}sI")
_KEY_SIZE = _TIME.itemsize + VEC4.itemsize
_NONE_COUNTED = count_bytes(0)


class Track(NamedTuple):
    times: Floats  # (keys,), single precision
    values: Floats  # (keys, 4), single precision


NO_KEYS = Track(np.empty(0, _TIME), np.empty(0, VEC4))


def read_track(stream: io.BytesIO) -> Track:
    count = take(stream, 4)
    return NO_KEYS if count == _NONE_COUNTED else _read_keys(stream, int.from_bytes(count, "little"))


def _read_keys(stream: io.BytesIO, count: int) -> Track:
    if not count:
        return NO_KEYS
    data = take(stream, count * _KEY_SIZE)
    return Track(np.ndarray(count, _TIME, data), np.ndarray((count, 4), _TIME, data, count * _TIME.itemsize))


def track_bytes(track: Track) -> bytes:
    times, values = track
    return count_bytes(len(times)) + times.tobytes() + values.tobytes() if len(times) else _NONE_COUNTED


def _read_headed(stream: io.BytesIO) -> Track:
    head, count = _COUNTED_HEAD.unpack(take(stream, _COUNTED_HEAD.size))
    if head != _TRACK_HEAD:
        raise c.ValidationError("a track does not begin with 0 and 16")
    return _read_keys(stream, count)


class BoneTracks(NamedTuple):
    rotation: Track  # w, x, y, z in the parent's frame
    position: Track = NO_KEYS  # its meaning is not known; the Kit leaves it empty


_TRACK = custom(_read_headed, lambda track: _TRACK_HEAD + track_bytes(track))
_BONES = custom(
    lambda stream: tuple(BoneTracks(_read_headed(stream), _read_headed(stream)) for _ in range(take_count(stream))),
    lambda bones: _TRACK_HEAD.join(
        [count_bytes(len(bones)), *(track_bytes(track) for bone in bones for track in bone)]
    ),
)


@dataclass(frozen=True, kw_only=True)
class MasterRecord(Record):
    version: Annotated[int, versions(1)] = 1
    source: Reference = NO_GUID
    ignored: U8 = 0
    skeleton: Reference = NO_GUID  # a fresh import leaves it zero
    bone_count: U32
    frame_count: U32  # Native's sparse masters may hold another number: trust the keys
    unknown: U32 = 0


@dataclass(frozen=True, eq=False)
class MasterKeys(Record):
    DATA = kinds.KEYS

    name: Text
    bones: Annotated[tuple[BoneTracks, ...], _BONES]
    root_position: Annotated[Track, _TRACK]  # offsets from the root's rest origin, in the model's space
    root_scale: Annotated[Track, _TRACK] = NO_KEYS
