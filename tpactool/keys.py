"""A clip's keys, all bones at once: to and from the optimized segment's bit streams, and read on every frame."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np

from rig.arrays import Floats, Ints, dot, unit
from rig.rotations import continuous
from tpactool.formats.master import NO_KEYS, Track
from tpactool.formats.optimized import (
    ROTATION_PREFIX_BITS,
    BoneChannels,
    KeyStream,
    Optimized,
    key_table_size,
    stream_size,
)

MAX_FRAMES = 65_535
"""A channel counts its keys in 16 bits."""

_ROTATION_BITS = 16  # a step of 0.003 degrees at most, and within what the Kit writes
_ROOT_BITS = 19  # the most that the Kit was seen to write
_PLACES = np.array([[3, 0, 1, 2], [0, 3, 1, 2], [0, 1, 3, 2], [0, 1, 2, 3]])  # w, x, y, z among kept + dropped


@dataclass(frozen=True, eq=False)
class JoinedTracks:
    """Several tracks, one after another."""

    counts: Ints  # (tracks,), which may be 0
    times: Floats  # (keys,)
    values: Floats  # (keys, components)

    @classmethod
    def of(cls, tracks: Sequence[Track]) -> Self:
        times, values = zip(NO_KEYS, *tracks, strict=True)
        return cls(
            np.array([*map(len, times[1:])], np.intp),
            np.concatenate(times, dtype=float),
            np.concatenate(values, dtype=float),
        )

    def sampled(self, frames: Ints, absent: Floats, rotations: bool) -> Floats:
        """Values (frames, tracks, components), held before the first key and after the last.

        A track with no keys has its row of `absent`. Rotations blend along the shorter arc.
        """
        keyed = np.flatnonzero(self.counts)
        counts = self.counts[keyed]
        if not len(keyed):
            return np.repeat(absent[None], len(frames), axis=0)
        if (counts == len(frames)).all() and (self.times.reshape(len(keyed), -1) == frames).all():
            values = self.values.reshape(len(keyed), len(frames), -1).swapaxes(0, 1)
        else:
            values = self._blended(counts, frames, rotations)
        values = unit(np.asfortranarray(values)) if rotations else values
        if len(keyed) == len(absent):
            return values
        result = np.repeat(absent[None], len(frames), axis=0)
        result[:, keyed] = values
        return result

    def _blended(self, counts: Ints, frames: Ints, rotations: bool) -> Floats:
        # With each track on its own stretch of one time line, one search serves them all.
        starts = np.arange(len(counts)) * (np.ptp(self.times) + 1)
        line = self.times + np.repeat(starts, counts)
        order = line.argsort(kind="stable")
        line, values = line[order], self.values[order]
        last = np.cumsum(counts) - 1
        wanted = np.clip(frames + starts[:, None], line[last - counts + 1, None], line[last, None])
        before = np.searchsorted(line, wanted, side="right") - 1
        after = np.minimum(before + 1, last[:, None])
        share = (wanted - line[before]) / np.maximum(line[after] - line[before], 1e-9)
        start, end = values.take(before, axis=0), values.take(after, axis=0)
        end_share = np.copysign(share, dot(start, end)) if rotations else share
        return np.asarray(start * (1 - share)[..., None] + end * end_share[..., None]).swapaxes(0, 1)


def decode_rotations(channels: Sequence[KeyStream]) -> JoinedTracks:
    keys, prefixes = _decode(channels, ROTATION_PREFIX_BITS)
    rows = np.empty((len(prefixes), 4))
    rows[:, :3] = keys.values
    rows[:, 3] = np.sqrt(np.maximum(1 - dot(keys.values, keys.values), 0))
    rows *= (1 - 2 * (prefixes & 1))[:, None]
    return replace(keys, values=_columns(rows, _PLACES, prefixes >> 1))


def decode_positions(channel: KeyStream) -> JoinedTracks:
    return _decode([channel], 0)[0]


def encode(rotations: Floats, root_offsets: Floats, start: int) -> Optimized:
    """Keep every frame of rotations (frames, bones, 4) and offsets (frames, 3). The first is the master's `start`."""
    frame_count, bone_count = rotations.shape[:2]
    end = start + frame_count - 1
    # The game may not repair a change of sign between keys: the Kit never writes one.
    w, x, y, z = turns = np.ascontiguousarray(continuous(rotations).T)  # each (bones, frames)
    sizes = np.abs(turns)
    largest = sizes.max(axis=0)
    # Whether the component that is dropped comes after w, after x, and after y.
    past_w = sizes[0] < largest
    past_x = past_w & (sizes[1] < largest)
    past_y = past_x & (sizes[2] < largest)
    negate = np.where(past_x, np.where(past_y, z, y), np.where(past_w, x, w)) < 0
    kept = np.where(np.array([past_w, past_x, past_y]), turns[:3], turns[1:]) * np.where(negate, -1.0, 1.0)
    prefixes = negate + 2 * (past_w.view(np.uint8) + past_x + past_y)
    channels = _encode(kept, _ROTATION_BITS, start, prefixes)
    index_bits = max(1, (frame_count - 1).bit_length())
    record = Optimized(
        last_key=end,
        end_key=end,
        bones=tuple(BoneChannels(NO_KEYS, channel) for channel in channels),
        root=_encode(root_offsets.T[:, None], _ROOT_BITS, start)[0],
        start_key=start,
        frame_count=frame_count,
        table_bones=bone_count,
        index_bits=index_bits,
        key_table=_dense_key_table(frame_count, bone_count, index_bits),
    )
    return replace(record, runtime_size=record.true_runtime_size)


def _columns(rows: Floats, choices: Ints, chosen: Ints) -> Floats:
    """From each row of 4, the columns that its choice lists."""
    return rows.ravel().take(choices.take(chosen, axis=0) + 4 * np.arange(len(rows))[:, None])


def _decode(channels: Sequence[KeyStream], prefix_bits: int) -> tuple[JoinedTracks, Ints]:
    heads = np.array([(*channel[:5], len(channel.stream)) for channel in channels]).reshape(-1, 6)
    counts, bits, time_bits, sizes = heads[:, [0, 1, 2, 5]].astype(np.int64).T
    width = prefix_bits + 3 * bits + time_bits
    first_bits = 8 * (np.cumsum(sizes) - sizes) - width * (np.cumsum(counts) - counts)
    at = np.repeat(first_bits, counts) + np.repeat(width, counts) * np.arange(counts.sum())
    data = b"".join([*(channel.stream for channel in channels), bytes(8)])
    words = np.ndarray(len(data) - 7, "<i8", data, strides=(1,))  # the 64 bits that begin at each byte

    def field(starts: Ints, sizes: Ints | int) -> Ints:
        return np.asarray(words[starts >> 3] >> (starts & 7) & (1 << sizes) - 1)

    key_bits = np.repeat(bits, counts)
    starts = at + prefix_bits + key_bits * np.arange(4)[:, None]
    steps = (heads[:, 3] - heads[:, 4]) / np.maximum((1 << bits) - 1, 1)
    values = np.repeat(heads[:, 4], counts) + field(starts[:3], key_bits) * np.repeat(steps, counts)
    times = field(starts[3], np.repeat(time_bits, counts)).astype(float)
    return JoinedTracks(counts, times, values.T), field(at, prefix_bits)


def _encode(values: Floats, bits: int, start: int, prefixes: Ints | None = None) -> list[KeyStream]:
    """A channel for each track of values (3, tracks, frames)."""
    count, most = values.shape[2], (1 << bits) - 1
    low, high = (limit.astype(np.float32).astype(float) for limit in (values.min((0, 2)), values.max((0, 2))))
    scale = most / np.where(high > low, high - low, np.inf)
    x, y, z = np.rint((values - low[:, None]) * scale[:, None]).clip(0, most).astype(np.int64)
    packed, packed_bits = x | y << bits | z << 2 * bits, 3 * bits
    if prefixes is not None:
        packed, packed_bits = packed << ROTATION_PREFIX_BITS | prefixes, packed_bits + ROTATION_PREFIX_BITS
    time_bits = (start + count - 1).bit_length()
    width, size = packed_bits + time_bits, stream_size(count, packed_bits + time_bits)
    words = _words(packed, 0, width) | _time_words(start, count, packed_bits, width)
    rows = words.astype("<u8", copy=False).view(np.uint8)[:, :size]
    return [
        KeyStream(count, bits, time_bits, maximum, minimum, row.tobytes())
        for maximum, minimum, row in zip(high.tolist(), low.tolist(), rows, strict=True)
    ]


def _words(fields: Ints, first: int, width: int) -> Ints:
    """Rows of 64-bit words, with a spare one. A row's fields (rows, count) are `width` bits apart, from bit `first`."""
    shifts, firsts, places = _word_places(fields.shape[1], first, width)
    fields, words = fields.astype(np.uint64), np.zeros((len(fields), -(-fields.shape[1] * width // 64) + 1), np.uint64)
    words[:, places] = np.bitwise_or.reduceat(fields << shifts, firsts, axis=1)
    words[:, places + 1] |= np.bitwise_or.reduceat(fields >> 1 >> 63 - shifts, firsts, axis=1)
    return words


@lru_cache(maxsize=1024)
def _word_places(count: int, first: int, width: int) -> tuple[Ints, Ints, Ints]:
    """Each field's bit in its word. And for the words in which fields begin: the first such field, and the word."""
    places, shifts = np.divmod(first + width * np.arange(count), 64)
    firsts = np.flatnonzero(np.diff(places, prepend=-1))
    return shifts.astype(np.uint64), firsts, places[firsts]


@lru_cache(maxsize=1024)
def _time_words(start: int, count: int, first: int, width: int) -> Ints:
    return _words(start + np.arange(count)[None], first, width)


@lru_cache(maxsize=256)
def _dense_key_table(frame_count: int, bone_count: int, index_bits: int) -> bytes:
    """With a key on every frame, each bone's key index is the frame's."""
    words = _words(np.repeat(np.arange(frame_count), bone_count)[None], 0, index_bits)
    return words.astype("<u8").tobytes()[: key_table_size(frame_count, bone_count, index_bits)]
