"""Clips and their masters. Keys are summed up as they are read, since a race may have thousands of clips."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from audit.action_sets import Binding
from audit.reader import Reader
from tpactool import NO_GUID, Entry, Item, kinds
from tpactool.formats import ClipRecord, MasterKeys, MasterRecord, Optimized

_UNIT_ERROR = 0.02  # In the squared length.
_ONES = np.ones(4, np.float32)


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


def read_clip_assets(reader: Reader, entries: Sequence[tuple[Entry, list[Binding]]]) -> list[ClipAsset]:
    reader.load_clips(entry for entry, _ in entries)
    sound = [(i, r, uses) for entry, uses in entries if (i := reader.item(entry)) and (r := reader.clip_record(entry))]
    keys = reader.summaries(_sum_up_optimized, [item for item, _, _ in sound])
    found = filter(None, (reader.index.by_guid(record.master) for _, record, _ in sound))
    items = reader.load(entry for entry in found if entry.kind == kinds.MASTER)
    summaries = reader.summaries(_sum_up_master, items)
    masters = {item.guid: MasterAsset(item, *summary) for item in items if (summary := summaries[item.guid])}
    return [ClipAsset(item, record, uses, masters.get(record.master), *keys[item.guid]) for item, record, uses in sound]


def _sum_up_optimized(reader: Reader, item: Item) -> tuple[int | None, str | None]:
    """Its tracks, and what is wrong with its size."""
    keys = reader.record(Optimized, item)
    if keys is None:
        return None, None
    size = keys.true_runtime_size
    return len(keys.bones), None if keys.runtime_size == size else f"{keys.runtime_size}, not {size}"


def _sum_up_master(reader: Reader, item: Item) -> tuple[bool, int, float | None, str | None] | None:
    """The fields of a `MasterAsset`."""
    record = reader.record(MasterRecord, item)
    if not record:
        return None
    keys, has_owner = reader.record(MasterKeys, item), record.skeleton != NO_GUID
    if keys is None:
        return has_owner, record.bone_count, None, None
    tracks = [*(bone.rotation for bone in keys.bones), keys.root_position]
    times = np.concatenate([track.times for track in tracks])
    turns = np.concatenate([track.values for track in tracks[:-1]] or [keys.root_position.values[:0]])
    moves = keys.root_position.values[:, :3]
    if not (np.isfinite(times).all() and np.isfinite(moves).all() and abs(turns).max(initial=0) < 2):
        return has_owner, len(keys.bones), None, "has a key that is not a usable number"
    starts, fault = set(accumulate(len(track.times) for track in tracks)), None
    if not starts.issuperset((np.flatnonzero(times[1:] <= times[:-1]) + 1).tolist()):
        fault = "has keys whose times do not rise"
    elif abs(np.square(turns) @ _ONES - 1).max(initial=0) > _UNIT_ERROR:
        fault = "has rotations that are not of unit length"
    return has_owner, len(keys.bones), float(times.max(initial=0)), fault
