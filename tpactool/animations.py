"""Master and clip items to and from `Clip`s."""

from dataclasses import replace

import numpy as np

from racekit_common import RacekitError
from rig import Clip, Skeleton
from rig.arrays import Floats, Ints
from tpactool import kinds
from tpactool.errors import DamagedError
from tpactool.formats.clip import MAX_NAME_BYTES, ClipRecord
from tpactool.formats.edit_data import padded
from tpactool.formats.master import BoneTracks, MasterKeys, MasterRecord, Track
from tpactool.formats.optimized import Optimized
from tpactool.guids import NO_GUID, Guid, stable_guid
from tpactool.items import Item, ItemDependency
from tpactool.keys import MAX_FRAMES, JoinedTracks, decode_positions, decode_rotations, encode

_LAST_FRAME = 1 << 24  # Single precision counts no further.
_NO_OFFSET = np.zeros((1, 3))


def read_master(item: Item, skeleton: Skeleton) -> Clip:
    """Frames 0 to the last key. A bone with no keys stays at rest."""
    keys = MasterKeys.of(item)
    turns, root = JoinedTracks.of([bone.rotation for bone in keys.bones]), JoinedTracks.of([keys.root_position])
    frames = _frames(item, 0, np.concatenate([[0], turns.times, root.times]).max())
    return _sampled(item, skeleton, turns, replace(root, values=root.values[:, :3]), frames)


def read_clip(item: Item, skeleton: Skeleton) -> Clip:
    """What the game plays, from the optimized segment: the record's first frame to its last, at the record's speed."""
    record, optimized = ClipRecord.of(item), Optimized.of(item)
    with np.errstate(invalid="ignore"):  # Values that are not finite are refused below.
        turns, root = decode_rotations([bone.rotation for bone in optimized.bones]), decode_positions(optimized.root)
    frames = _frames(item, record.start, record.end)
    raw = JoinedTracks.of([bone.unpacked_rotations for bone in optimized.bones])
    clip = _sampled(item, skeleton, turns, root, frames, raw if len(raw.times) else None)
    return _timed(clip, record)


def read_clip_range(item: Item, master: Item, skeleton: Skeleton) -> Clip:
    """As `read_clip`, but from the master, for a clip whose optimized segment is missing or stale."""
    record, whole = ClipRecord.of(item), read_master(master, skeleton)
    frames = np.clip(_frames(item, record.start, record.end), 0, len(whole) - 1)
    return _timed(Clip(item.name, whole.rotations[frames], whole.origins[frames]), record)


def master_item(module: str, name: str, clip: Clip, skeleton: Skeleton, skeleton_guid: Guid) -> Item:
    """A key on every frame. Of the bones' origins, a master holds only the root's."""
    guid = stable_guid(module, kinds.MASTER, name)
    rotations, offsets = _game_keys(clip, skeleton)
    times = np.arange(len(rotations), dtype="<f4")
    by_bone = np.ascontiguousarray(rotations.swapaxes(0, 1), dtype="<f4")
    keys = MasterKeys(
        name, tuple(BoneTracks(Track(times, turns)) for turns in by_bone), Track(times, padded(offsets, 0))
    )
    record = MasterRecord(
        source=stable_guid(module, kinds.SOURCE, name),
        skeleton=skeleton_guid,
        bone_count=len(skeleton),
        frame_count=len(times),
    )
    return Item(kinds.MASTER, guid, name, record.build(), (keys.segment(guid),))


def clip_item(module: str, name: str, record: ClipRecord, master: Item, clip: Clip, skeleton: Skeleton) -> Item:
    """A clip of the record's range of `master`, which was made from `clip`. It is always held in memory."""
    if len(name.encode()) > MAX_NAME_BYTES:
        raise RacekitError(
            f'The clip name "{name}" is over {MAX_NAME_BYTES} bytes long, which stops the game at start-up.',
            "Use a shorter name or race id.",
        )
    rotations, offsets = _game_keys(clip, skeleton)
    start, end = round(record.start), round(record.end)
    if not 0 <= start < end < len(rotations):
        raise RacekitError(
            f'The clip "{name}" asks for frames {start} to {end} of a master that has 0 to {len(rotations) - 1}.',
            "Give a forward range of two frames or more. To play backward, reverse the master.",
        )
    guid = stable_guid(module, kinds.CLIP, name)
    record = replace(record, version=6, master=master.guid, start=start, end=end, loading_type=0)
    optimized = encode(rotations[start : end + 1], offsets[start : end + 1], start)
    needs = (ItemDependency(master.guid, NO_GUID, NO_GUID),)
    return Item(kinds.CLIP, guid, name, record.build(), (optimized.segment(guid),), needs)


def _game_keys(clip: Clip, skeleton: Skeleton) -> tuple[Floats, Floats]:
    """Rotations and root offsets. One frame is written twice, as no real clip has a single key."""
    rotations, offsets = clip.rotations, clip.origins[:, 0] - skeleton.origins[0]
    if not (0 < len(clip) <= MAX_FRAMES and np.isfinite(rotations).all() and np.isfinite(offsets).all()):
        raise RacekitError(
            f'The clip "{clip.name}" must have 1 to {MAX_FRAMES} frames of finite numbers; it has {len(clip)} frames.',
            "Cut it into shorter clips, or export it again.",
        )
    return (rotations, offsets) if len(clip) > 1 else (rotations[[0, 0]], offsets[[0, 0]])


def _timed(clip: Clip, record: ClipRecord) -> Clip:
    return (
        replace(clip, fps=(len(clip) - 1) / record.duration) if 0 < record.duration < np.inf and len(clip) > 1 else clip
    )


def _frames(item: Item, start: float, end: float) -> Ints:
    if not (abs(start) < _LAST_FRAME and abs(end - start) < MAX_FRAMES):
        raise DamagedError(str(item), 0, f"it runs from frame {start} to frame {end}")
    step = 1 if end >= start else -1
    return np.arange(round(start), round(end) + step, step)


def _sampled(
    item: Item,
    skeleton: Skeleton,
    turns: JoinedTracks,
    root: JoinedTracks,
    frames: Ints,
    raw: JoinedTracks | None = None,
) -> Clip:
    if len(turns.counts) != len(skeleton):
        raise RacekitError(
            f"{item} has tracks for {len(turns.counts)} bones, and the skeleton has {len(skeleton)}.",
            "Use the skeleton that it was made for.",
        )
    if not all(np.isfinite(k.times).all() and np.isfinite(k.values).all() for k in (turns, root, raw) if k):
        raise DamagedError(str(item), 0, "a key is not a finite number")
    rotations = turns.sampled(frames, skeleton.rotations, rotations=True)
    if raw:
        unpacked = turns.counts == 0
        rotations[:, unpacked] = raw.sampled(frames, skeleton.rotations, rotations=True)[:, unpacked]
    offsets = root.sampled(frames, _NO_OFFSET, rotations=False)[:, 0]
    return Clip.from_root_motion(item.name, skeleton, rotations, offsets)


def has_keys(master: Clip, skeleton: Skeleton) -> bool:
    """Bones with no keys are read as resting. A master of only those is an empty shell, and never a still pose."""
    return bool(np.abs(master.rotations[-1] - skeleton.rotations).max() > 1e-12)
