"""A clip fitted to one action: its frames, and its settings, from Native's record or modders' reports."""

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property

from racekit_common import RacekitError
from retarget.cycles import Cycle
from retarget.edits import closed, completed, in_place, travel
from retarget.gaits import FOOTFALLS, Gait, in_phase, make_gait, off_course
from retarget.rigs import RetargetRig
from retarget.sway import Sway
from retarget.swings import Swing, find_swing, strikes_left_handed
from rig import GAME_FPS, Clip, Skeleton
from rig.arrays import length
from rig.human import HUMAN, leg_length
from tpactool import AssetIndex, Item, has_keys, kinds, read_clip, read_master
from tpactool.formats import ClipRecord, Usage

PLAIN = ClipRecord(duration=1.0, start=0.0, end=1.0)
ROPE_SUFFIX = "_weapon"
DEATH_TRAVEL_ENDS = 0.6
_GAIT_IK = (0.74, 0.24, 0.19, 0.17, 0.1, 0.63)
_NO_STEP = -1.0

_HIT = replace(
    PLAIN,
    priority=80,
    blend_in=0.1,
    blend_out=0.1,
    flags=("client_prediction", "restart", "enable_hand_blend_ik", "enforce_root_rotation", "update_bounding_volume"),
)
_DEATH = replace(
    PLAIN,
    priority=95,
    randomization_weight=1,  # many deaths are in alternative groups, where a clip is drawn by its weight
    step_points=(0.15, _NO_STEP, _NO_STEP, _NO_STEP),
    flags=(
        *("make_bodyfall_sound", "client_prediction", "keep", "disable_hand_ik", "lock_movement", "enforce_all"),
        *("enforce_root_rotation", "disable_foot_ik", "update_bounding_volume", "align_with_ground"),
        *("displace_position", "reset_camera_height"),
    ),
    usages=(Usage(kind="blend", values=(0.2, 0.5)), Usage(kind="displacement", values=(0, 0, 0, 1, DEATH_TRAVEL_ENDS))),
)
_MOVING = replace(PLAIN, usages=(Usage(kind="bip_mov_ik", values=(0.0, *_GAIT_IK)),))
_GAIT = replace(_MOVING, flags=("make_walk_sound",), step_points=(*FOOTFALLS, _NO_STEP, _NO_STEP))
_BY_KIND = {
    **dict.fromkeys(["stand", "turn"], _MOVING),
    **dict.fromkeys(["walk", "run", "walk_sideways", "run_sideways"], _GAIT),
    "fidget": replace(PLAIN, priority=1, blend_in=0.5, flags=("allow_head_movement",), randomization_weight=1),
    "death": _DEATH,
}
_LOOPS = {
    re.compile(r"act_cheer(ing_\w+)?_\d+"): 64,
    re.compile(r"act_inventory_idle|act_conversation_\w+_loop"): 1,
}
_HUMAN_WALK, _HUMAN_RUN = 1.8 / 1.4, 3.0 / 0.8  # metres a second


def reported_record(action: str, kind: str | None) -> ClipRecord | None:
    """The settings for an action whose own can't be read, or None where they would be a guess."""
    if kind == "hit":
        side = re.findall("_(front|back|left|right)", action.removesuffix("_left_stance"))
        return replace(_HIT, combat_parameter=f"strike_{side[-1] if side else 'front'}", randomization_weight=1)
    for pattern, priority in _LOOPS.items():
        if pattern.fullmatch(action):
            return replace(PLAIN, priority=priority, flags=("cyclic",), randomization_weight=1)
    return _BY_KIND.get(kind or "")


def has_rope(record: ClipRecord) -> bool:
    """A flail's or a sling's clip, which crashes without a second clip that is named after it."""
    return len(without_rope(record).flags) < len(record.flags)


def without_rope(record: ClipRecord) -> ClipRecord:
    return replace(record, flags=tuple(f for f in record.flags if not f.startswith("enforce_weapon_tip_with_rope")))


def adopted(native: ClipRecord, name: str, in_melee_table: bool, has_face: bool) -> ClipRecord:
    """The record for a clip of another name. None of Native's names may stay in the melee table's fields."""
    return replace(
        native,
        version=PLAIN.version,
        loading_type=0,
        blends_with_animation=name if in_melee_table or native.blends_with_animation else "",
        blends_with_action="" if in_melee_table else native.blends_with_action,
        parent_animation_1="",
        parent_animation_2="",
        child_index=-1,
        facial_animation=native.facial_animation if has_face else "",
    )


def with_travel_scaled(record: ClipRecord, scale: float) -> ClipRecord:
    def scaled(usage: Usage) -> Usage:
        count = {"bip_mov_ik": 1, "displacement": 3}.get(usage.kind, 0)
        return replace(usage, values=(*(scale * value for value in usage.values[:count]), *usage.values[count:]))

    return replace(record, usages=tuple(map(scaled, record.usages)))


def with_stride(record: ClipRecord, metres: float) -> ClipRecord:
    """The game reads only two usages, and a gait without this one crashes it. So it goes first."""
    old = record.usage("bip_mov_ik")
    usage = Usage(kind="bip_mov_ik", values=(metres, *(old.values[1:] if old else _GAIT_IK)))
    return replace(record, usages=(usage, *(other for other in record.usages if other is not old)))


def with_displacement(record: ClipRecord, x: float, y: float) -> ClipRecord:
    usages = (replace(u, values=(x, y, 0.0, *u.values[3:])) if u.kind == "displacement" else u for u in record.usages)
    return replace(record, usages=tuple(usages))


def reach_ratio(skeleton: Skeleton) -> float:
    """What a swing's reach is multiplied by: the bones from the chest to the right grip, over the human's."""
    chain = HUMAN.subtree(HUMAN.index("r_clavicle"))
    return float(length(skeleton.origins[chain]).sum() / length(HUMAN.origins[chain]).sum())


@dataclass(frozen=True, eq=False)
class ActionClip:
    key: Hashable  # cuts of one clip with one key have the same frames
    frames: Callable[[], Clip]
    record: ClipRecord


@dataclass(frozen=True, eq=False)
class Cutter:
    """One clip, on the race's skeleton."""

    rig: RetargetRig
    clip: Clip
    sway: Sway | None = None
    driven: tuple[int, ...] = ()  # the bones of tails and the like that the clip has its own keys for

    def finished(self, cut: ActionClip) -> Clip:
        """The cut's frames, with the motion of what the clip's own rig lacks."""
        if not self.sway:
            return cut.frames()
        gait = cut.record.usage("bip_mov_ik")
        return self.sway.baked([cut.frames()], [Cycle(stride=gait.values[0] if gait else 0.0)], self.driven)[0]

    @cached_property
    def forward_gait(self) -> Gait:
        return make_gait(self.rig, self.clip)

    @cached_property
    def swing(self) -> Swing:
        return find_swing(self.rig, in_place(self.clip))

    @cached_property
    def is_left_handed(self) -> bool:
        return strikes_left_handed(self.rig, in_place(self.clip))

    @cached_property
    def off_course(self) -> tuple[float, float] | None:
        return off_course(self.rig, self.clip)

    @cached_property
    def _gait_as_it_goes(self) -> Gait:
        return make_gait(self.rig, self.clip, forward=False)

    @cached_property
    def _loop(self) -> Clip:
        return closed(completed(self.clip))

    def plain(self, record: ClipRecord, keeps_duration: bool = False) -> ActionClip:
        """A loop is closed, and travel that the record hands to the agent leaves the keys."""
        clip, key = self.clip, "plain"
        if displacement := record.usage("displacement"):
            until = displacement.values[4] if 0 < displacement.values[4] <= 1 else 1.0
            record = with_displacement(record, *travel(clip).tolist())
            clip, key = in_place(clip, until), f"displaced {until}"
        elif "cyclic" in record.flags:
            clip, key = self._loop, "loop"
        return ActionClip(key, lambda: clip, record if keeps_duration else replace(record, duration=clip.seconds))

    def hit(self, record: ClipRecord) -> ActionClip:
        if record.usage("displacement"):
            return self.plain(record)
        return ActionClip("in place", lambda: in_place(self.clip), replace(record, duration=self.clip.seconds))

    def standing(self, record: ClipRecord, in_movement_slot: bool) -> ActionClip:
        record = replace(record, duration=self._loop.seconds)
        return ActionClip("loop", lambda: self._loop, with_stride(record, 0.0) if in_movement_slot else record)

    def gait(self, record: ClipRecord, forward: bool, runs: bool, left_first: bool) -> ActionClip:
        """A gait with no feet to measure gets the human's pace."""
        gait = in_phase(self.forward_gait if forward else self._gait_as_it_goes, left_first)
        seconds = gait.clip.seconds
        pace = (_HUMAN_RUN if runs else _HUMAN_WALK) * leg_length(self.rig.skeleton) / leg_length(HUMAN)
        if gait.landings:
            record = replace(record, step_points=(min(gait.landings), max(gait.landings), *record.step_points[2:]))
        record = with_stride(replace(record, duration=seconds), gait.stride or pace * seconds)
        return ActionClip(("gait", forward, left_first), lambda: gait.clip, record)

    def swing_part(self, record: ClipRecord, part: str, window: tuple[float, float]) -> ActionClip:
        """Native's duration stays, and with it the timing of troops in combat."""
        seconds = record.duration
        if part == "ready":
            return ActionClip("ready", self.swing.ready, record)
        if part == "blocked":
            return ActionClip((part, seconds, window), lambda: self.swing.blocked(seconds, window), record)
        record = replace(record, param_1=record.param_1 * reach_ratio(self.rig.skeleton))
        return ActionClip((part, seconds, window), lambda: self.swing.release(seconds, window), record)


@dataclass(frozen=True, eq=False)
class NativeClip:
    item: Item
    record: ClipRecord


def open_native(index: AssetIndex, name: str, with_ropes: bool = False) -> NativeClip:
    """Raises for a clip whose record can't be read, or would crash the game under another name.

    `with_ropes` is for a caller that copies the clip of a flail's or a sling's rope too.
    """
    entry = index.find(kinds.CLIP, name)
    if entry is None:
        raise RacekitError("it is in none of the game's packages.", "Verify the game's files.")
    item = index.load(entry)
    record = ClipRecord.of(item)
    if not with_ropes and (has_rope(record) or index.find(kinds.CLIP, name + ROPE_SUFFIX)):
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
    frames, step = slice(min(start, end), max(start, end) + 1), 1 if start <= end else -1
    return replace(master, rotations=master.rotations[frames][::step], origins=master.origins[frames][::step])
