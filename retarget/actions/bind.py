"""Bind a race's own clips to actions. Where a record would be a guess, the action keeps Native's clip."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace

from race_xml import MELEE_BLOCKED, MELEE_RELEASE, Slots, SwingActions
from racekit_common import RacekitError
from retarget.actions.items import AssetNames, Master, Packer
from retarget.actions.records import (
    PLAIN,
    ActionClip,
    Cutter,
    NativeClip,
    adopted,
    native_motion,
    open_native,
    reported_record,
)
from retarget.gaits import lands_left_first
from retarget.rest_pose import game_rig
from tpactool import AssetIndex, Item

_USUAL_WINDOW = (0.39, 0.48)  # inside every plain swing's, for a combat parameter that is not in Native's file
_GAITS = ("walk", "run", "walk_sideways", "run_sideways", "other_gait")


@dataclass
class Binder:
    packer: Packer
    names: AssetNames
    slots: Slots
    index: AssetIndex
    windows: Mapping[str, tuple[float, float]]

    items: list[Item] = field(default_factory=list)
    actions: dict[str, str] = field(default_factory=dict)  # action -> the race's clip
    made_from: dict[str, Cutter] = field(default_factory=dict)  # by the race's clip
    guessed_foot: bool = False
    _masters: dict[Hashable, Master] = field(default_factory=dict)
    _clips: dict[Hashable, str] = field(default_factory=dict)

    def bind(self, action: str, cutter: Cutter) -> bool:
        """Whether it could be bound."""
        kind = self.slots.kinds.get(action)
        native = self._native(action)
        record = native.record if native else reported_record(action, kind)
        if record is None or kind == "adder" or action.endswith("_adder"):
            return False
        action_type = self.slots.types.get(action, "")
        if action_type == MELEE_RELEASE:
            cut = cutter.swing_part(record, "release", self.windows.get(record.combat_parameter, _USUAL_WINDOW))
        elif kind in _GAITS:
            cut = cutter.gait(record, kind in _GAITS[:2], "run" in action, self._left_first(native))
        elif kind in ("stand", "turn", "fidget"):
            cut = cutter.standing(record, in_movement_slot=kind != "fidget")
        elif kind == "hit":
            cut = cutter.hit(record)
        else:
            cut = cutter.plain(record, keeps_duration=bool(action_type) and kind != "death")
        self.actions[action] = self._add(cutter, cut, action_type)
        return True

    def bind_swing(self, swing: SwingActions, cutter: Cutter) -> bool:
        """All of its actions or none, so that a wind-up always leads into its own release."""
        natives = {action: self._native(action) for action in swing.parts}
        records = {action: native.record for action, native in natives.items() if native}
        if len(records) < len(natives) or swing.release not in records:
            return False
        for action, part in swing.parts.items():
            if action not in self.actions:
                timed_by = records[action if part == "release" else swing.release]
                window = self.windows.get(timed_by.combat_parameter, _USUAL_WINDOW)
                cut = cutter.swing_part(records[action], part, window)
                self.actions[action] = self._add(cutter, cut, self.slots.types[action], part)
        return True

    def pack_unbound(self, cutter: Cutter) -> None:
        """For the user's own XML or code to play."""
        self._add(cutter, cutter.plain(PLAIN))

    def _native(self, action: str) -> NativeClip | None:
        name = self.slots.native_clip(action)
        try:
            return open_native(self.index, name) if name else None
        except RacekitError:
            return None

    def _left_first(self, native: NativeClip | None) -> bool:
        """Which foot lands first differs between Native's gaits, so it is read from the one that is replaced."""
        try:
            found = native and lands_left_first(game_rig(), native_motion(self.index, native))
        except RacekitError:
            found = None
        self.guessed_foot |= found is None
        return found is not False

    def _add(self, cutter: Cutter, cut: ActionClip, action_type: str = "", part: str = "") -> str:
        """The name of a clip with these frames and settings. Actions that would get equal clips share one."""
        in_table = action_type in (MELEE_RELEASE, MELEE_BLOCKED)
        settings = replace(cut.record, master=PLAIN.master, start=0.0, end=0.0)
        key = (cutter, cut.key, adopted(settings, "self", in_table, self.packer.has_face))
        if key not in self._clips:
            name = self._clips[key] = self.names.make(f"{cutter.clip.name} {part}")
            if (cutter, cut.key) not in self._masters:
                self._masters[cutter, cut.key] = self.packer.master(name, cutter.finished(cut))
                self.items.append(self._masters[cutter, cut.key].item)
            record = adopted(settings, name, in_table, self.packer.has_face)
            self.items.append(self.packer.clip(name, record, self._masters[cutter, cut.key]))
            self.made_from[name] = cutter
        return self._clips[key]
