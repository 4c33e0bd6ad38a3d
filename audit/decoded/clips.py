"""Clips and their masters. Keys are summed up as they are read, since a race may have thousands of clips."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from audit.action_sets import Binding
from audit.reader import Reader
from rig.arrays import dot
from tpactool import NO_GUID, Entry, Guid, Item, kinds
from tpactool.formats import ClipRecord, MasterKeys, MasterRecord, Optimized

_UNIT_ERROR = 0.02  # In the squared length.


@dataclass(frozen=True, eq=False)
class MasterAsset:
    item: Item
    has_owner: bool
    tracks: int
    last_key: float | None  # None if its keys are not here.
    key_fault: str | None


@dataclass(frozen=True, eq=False)
class ClipAsset:
    item: Item
    record: ClipRecord
    bindings: list[Binding]
    master: MasterAsset | None
    tracks: int | None  # Of its optimized segment.
    size_fault: str | None

    @property
    def lacks_keys(self) -> bool:
        """Whether it has nothing that the game can play."""
        cooked = (self.item.segment(kind) for kind in (kinds.OPTIMIZED, kinds.SHORT_OPTIMIZED))
        return not any(cooked) and not self.record.do_not_optimize


def read_clip_assets(reader: Reader, entries: Iterable[tuple[Entry, list[Binding]]]) -> list[ClipAsset]:
    master = cache(partial(_read_master, reader))
    clips = []
    for entry, bindings in entries:
        if (item := reader.item(entry)) and (record := reader.clip_record(entry)):
            keys = reader.record(Optimized, item)
            wrong = keys and keys.runtime_size != keys.true_runtime_size
            fault = f"{keys.runtime_size}, not {keys.true_runtime_size}" if keys and wrong else None
            tracks = len(keys.bones) if keys else None
            clips.append(ClipAsset(item, record, bindings, master(record.master), tracks, fault))
    return clips


def _read_master(reader: Reader, guid: Guid) -> MasterAsset | None:
    item = reader.by_guid(guid, kinds.MASTER)
    record = item and reader.record(MasterRecord, item)
    if not item or not record:
        return None
    keys, has_owner = reader.record(MasterKeys, item), record.skeleton != NO_GUID
    if keys is None:
        return MasterAsset(item, has_owner, record.bone_count, None, None)
    tracks = [*(bone.rotation for bone in keys.bones), keys.root_position]
    times = np.concatenate([track.times for track in tracks])
    values = np.concatenate([track.values for track in tracks])
    track_of = np.repeat(np.arange(len(tracks)), [len(track.times) for track in tracks])
    turns, fault = values[track_of < len(keys.bones)], None
    if not (np.isfinite(times).all() and np.isfinite(values[:, :3]).all() and (abs(turns) < 2).all()):
        return MasterAsset(item, has_owner, len(keys.bones), None, "has a key that is not a usable number")
    if ((times[1:] <= times[:-1]) & (track_of[1:] == track_of[:-1])).any():
        fault = "has keys whose times do not rise"
    elif (abs(dot(turns, turns) - 1) > _UNIT_ERROR).any():
        fault = "has rotations that are not of unit length"
    return MasterAsset(item, has_owner, len(keys.bones), float(times.max(initial=0)), fault)
