"""The install's own clips."""

from dataclasses import dataclass, replace

import numpy as np

from racekit_common import RacekitError
from retarget.actions.records import has_rope
from rig import GAME_FPS, Clip
from rig.human import HUMAN
from tpactool import AssetIndex, Item, has_keys, kinds, read_clip, read_master
from tpactool.formats import ClipRecord


@dataclass(frozen=True, eq=False)
class NativeClip:
    item: Item
    record: ClipRecord


def open_native(index: AssetIndex, name: str) -> NativeClip:
    """Raises for a clip whose record can't be read, or would crash the game under another name."""
    entry = index.find(kinds.CLIP, name)
    if entry is None:
        raise RacekitError("it is in none of the game's packages.", "Verify the game's files.")
    item = index.load(entry)
    record = ClipRecord.of(item)
    if has_rope(record) or index.find(kinds.CLIP, f"{name}_weapon"):
        raise RacekitError("it moves a flail or a sling, through a second clip.", "Leave it as it is.")
    return NativeClip(item, record)


def native_motion(index: AssetIndex, native: NativeClip) -> Clip:
    """Its frames in playing order: from the master if that has them, else from the clip's own reduced keys."""
    clip = _from_master(index, native.record) or read_clip(native.item, HUMAN)
    return replace(clip, name=native.item.name, fps=GAME_FPS)


def _from_master(index: AssetIndex, record: ClipRecord) -> Clip | None:
    try:
        item = index.load_guid(kinds.MASTER, record.master)
        master = item and read_master(item, HUMAN)
    except RacekitError:
        return None
    ends = (record.start, record.end)
    if not (master and has_keys(master, HUMAN) and all(0 <= end <= len(master) - 1 for end in ends)):
        return None
    start, end = map(round, ends)
    frames = np.linspace(start, end, abs(end - start) + 1).round().astype(int)
    return replace(master, rotations=master.rotations[frames], origins=master.origins[frames])
