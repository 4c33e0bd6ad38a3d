"""Fit a retargeted clip to one action: its frames, and the numbers of its record that depend on them."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property

from racekit.clips.records import reach_ratio, with_displacement, with_stride
from retarget.editing import closed, completed, in_place, travel
from retarget.figure import Figure
from retarget.gaits import Gait, in_phase, make_gait
from retarget.swings import Swing, find_swing
from rig.clip import Clip
from rig.human import HUMAN, leg_length
from tpactool.formats.clip import ClipRecord

_HUMAN_WALK, _HUMAN_RUN = 1.8 / 1.4, 3.0 / 0.8  # metres a second


@dataclass(frozen=True, eq=False)
class Cut:
    key: Hashable  # cuts of one clip with one key have the same frames
    frames: Callable[[], Clip]
    record: ClipRecord


@dataclass(frozen=True, eq=False)
class Cutter:
    """One clip, on the race's skeleton."""

    figure: Figure
    clip: Clip

    @cached_property
    def forward_gait(self) -> Gait:
        return make_gait(self.figure, self.clip)

    @cached_property
    def swing(self) -> Swing:
        return find_swing(self.figure, in_place(self.clip))

    @cached_property
    def _gait_as_it_goes(self) -> Gait:
        return make_gait(self.figure, self.clip, forward=False)

    @cached_property
    def _loop(self) -> Clip:
        return closed(completed(self.clip))

    def plain(self, record: ClipRecord, keeps_duration: bool = False) -> Cut:
        """A loop is closed, and travel that the record hands to the agent leaves the keys."""
        clip, key = self.clip, "plain"
        if displacement := record.usage("displacement"):
            until = displacement.values[4] if 0 < displacement.values[4] <= 1 else 1.0
            record = with_displacement(record, *travel(clip).tolist())
            clip, key = in_place(clip, until), f"displaced {until}"
        elif "cyclic" in record.flags:
            clip, key = self._loop, "loop"
        return Cut(key, lambda: clip, record if keeps_duration else replace(record, duration=clip.seconds))

    def hit(self, record: ClipRecord) -> Cut:
        if record.usage("displacement"):
            return self.plain(record)
        return Cut("in place", lambda: in_place(self.clip), replace(record, duration=self.clip.seconds))

    def standing(self, record: ClipRecord, in_movement_slot: bool) -> Cut:
        record = replace(record, duration=self._loop.seconds)
        return Cut("loop", lambda: self._loop, with_stride(record, 0.0) if in_movement_slot else record)

    def gait(self, record: ClipRecord, forward: bool, runs: bool, left_first: bool) -> Cut:
        """A gait with no feet to measure gets the human's pace."""
        gait = in_phase(self.forward_gait if forward else self._gait_as_it_goes, left_first)
        seconds = gait.clip.seconds
        pace = (_HUMAN_RUN if runs else _HUMAN_WALK) * leg_length(self.figure.skeleton) / leg_length(HUMAN)
        if gait.landings:
            record = replace(record, step_points=(min(gait.landings), max(gait.landings), *record.step_points[2:]))
        record = with_stride(replace(record, duration=seconds), gait.stride or pace * seconds)
        return Cut(("gait", forward, left_first), lambda: gait.clip, record)

    def swing_part(self, record: ClipRecord, part: str, window: tuple[float, float]) -> Cut:
        """Native's duration stays, and with it the timing of troops in combat."""
        seconds = record.duration
        if part == "ready":
            return Cut("ready", self.swing.ready, record)
        if part == "blocked":
            return Cut((part, seconds, window), lambda: self.swing.blocked(seconds, window), record)
        record = replace(record, param_1=record.param_1 * reach_ratio(self.figure.skeleton))
        return Cut((part, seconds, window), lambda: self.swing.release(seconds, window), record)
