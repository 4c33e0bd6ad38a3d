"""Packages of clips for an install that has only its XML. The motions and records are ours, shaped like Native's."""

from dataclasses import replace

import numpy as np

from race_xml.actions import MELEE_BLOCKED, MELEE_RELEASE, read_slots
from race_xml.game import open_game
from retarget.actions.records import PLAIN, reported_record, with_stride
from retarget.edits import resampled
from rig.human import HUMAN
from tests.support import motions
from tests.support.packages import write_package
from tpactool import kinds
from tpactool.animations import clip_item, master_item
from tpactool.formats.master import NO_KEYS, BoneTracks, MasterKeys, Track

MELEE_READY = "actt_ready_melee"
NATIVE_REACH = 0.9
NATIVE_SWING_SECONDS = 1.2
_GAITS = ("walk", "run", "walk_sideways", "run_sideways", "other_gait")


def add_native_clips(folder, stock=None, frames=(8, 16)):
    """Give the install a clip for every name that its human sets bind, and return the folder.

    They are cut from `stock` (clips on the human), with lengths in the range `frames`. Some masters are sparse,
    some are empty shells, and blocked swings play backward. Gaits land on the right foot first.
    """
    slots = read_slots(open_game(folder))
    stock = stock or motions.five_clips()
    gait = motions.walk(frames=20 if frames[1] < 40 else 40, left_lands=0.9)
    random = np.random.default_rng(0)
    masters, clips = [], []
    played_by = {clip: action for action, clip in reversed(slots.bindings)}
    for number, (name, action) in enumerate(played_by.items()):
        motion = gait if slots.kinds.get(action) in _GAITS else _excerpt(stock[number % len(stock)], frames, random)
        keys = resampled(motion, np.append(0.0, np.arange(len(motion))))
        record = replace(_record(name, action, slots, motion), start=1.0, end=len(motion), loading_type=number % 3)
        master = master_item("Native", f"take_{number}", keys, HUMAN, kinds.HUMAN_SKELETON)
        clip = clip_item("Native", name, record, master, keys, HUMAN)
        if slots.types.get(action) == MELEE_BLOCKED:
            record = replace(record, start=record.end, end=record.start)
        clips.append(clip.with_metadata(replace(record, master=master.guid).build()))
        masters.append(_emptied(master) if number % 11 == 0 else _thinned(master) if number % 3 == 0 else master)
    packages = folder / "Modules" / "Native" / "AssetPackages"
    write_package(packages / "animations.tpac", masters)
    write_package(packages / "animation_clips.tpac", clips)
    return folder


def _excerpt(clip, frames, random):
    """A random stretch of it at a random pace, played to and fro if it is too short."""
    last = len(clip) - 1
    places = random.uniform(0, last) + random.uniform(0.6, 1.2) * np.arange(random.integers(*frames))
    return resampled(clip, last - np.abs(places % (2 * last) - last))


def _record(name, action, slots, motion):
    kind, action_type = slots.kinds.get(action), slots.types.get(action)
    record = replace(reported_record(action, kind) or PLAIN, duration=motion.seconds, facial_animation="grunt")
    if kind in _GAITS:
        return with_stride(record, 1.2)
    if action_type not in (MELEE_READY, MELEE_RELEASE, MELEE_BLOCKED):
        return record
    rope = ("enforce_weapon_tip_with_rope_stretched",) if "flail" in name else ()
    record = replace(record, duration=NATIVE_SWING_SECONDS, priority=10, flags=rope)
    if action_type == MELEE_READY:
        return replace(record, flags=(*rope, "keep"))
    twin = f"{action}_balanced"
    record = replace(record, blends_with_animation=slots.warrior.get(twin, name))
    record = replace(record, blends_with_action=twin if twin in slots.warrior else "")
    return replace(record, param_1=NATIVE_REACH, combat_parameter="1h_up") if action_type == MELEE_RELEASE else record


def _with_tracks(master, change):
    keys = MasterKeys.of(master)
    bones = tuple(BoneTracks(change(bone.rotation, number)) for number, bone in enumerate(keys.bones))
    keys = replace(keys, bones=bones, root_position=change(keys.root_position, 0))
    return master.with_segment(keys.segment(master.guid))


def _emptied(master):
    return _with_tracks(master, lambda track, bone: NO_KEYS)


def _thinned(master):
    def thin(track, bone):
        kept = np.unique(np.r_[0, 1 : len(track.times) : 1 + bone % 3, len(track.times) - 1])
        return Track(track.times[kept], track.values[kept])

    return _with_tracks(master, thin)
