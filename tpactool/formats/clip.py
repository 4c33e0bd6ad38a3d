"""A clip, which is what action sets name: a range of a master, a duration, and the game's settings."""

from dataclasses import dataclass
from typing import Annotated

import construct as c

from tpactool.formats.record import (
    F32,
    I32,
    TEXT,
    U8,
    U32,
    Names,
    Record,
    Reference,
    Text,
    Vec4,
    floats,
    layout_of,
    list_of,
    one_of,
    since,
    versions,
)
from tpactool.guids import NO_GUID

MAX_NAME_BYTES = 63
"""A longer name is reported to stop the game at start-up."""

USAGE_FIELDS = {
    "displacement": ("x", "y", "z", "w", "end_progress"),
    "bip_mov_ik": (
        *("distance", "adjusting_start_0", "adjusting_start_1"),
        *("snapping_duration_0", "snapping_duration_1", "snapping_start_0", "snapping_start_1"),
    ),
    "quad_movement": ("distance", "pace_switch_min", "pace_switch_max"),
    "blend": ("start_progress", "end_progress"),
    "mount_change": ("start_progress", "end_progress"),
}
"""What each usage's values mean. Distances are metres; a gait's is for one cycle."""

_VALUES = c.Switch(c.this.kind, {kind: floats(len(names)) for kind, names in USAGE_FIELDS.items()})


@dataclass(frozen=True, kw_only=True)
class Usage:
    kind: Annotated[str, one_of(TEXT, tuple(USAGE_FIELDS), "a usage of kind")]  # no size is stored
    unknown: U32 = 0
    values: Annotated[tuple[float, ...], _VALUES]


@dataclass(frozen=True, kw_only=True)
class ClipRecord(Record):
    version: Annotated[int, versions(*range(7))] = 6
    duration: F32  # seconds
    start: F32  # the master's frames, both included; an end before the start plays backward
    end: F32
    param_1: F32 = 0.0  # a melee release's reach in metres
    param_2: F32 = 0.0
    param_3: F32 = 0.0
    priority: I32 = 0
    master: Reference = NO_GUID
    step_points: Vec4 = (-1.0, -1.0, -1.0, -1.0)
    sound: Text = ""
    voice: Text = ""
    facial_animation: Text = ""
    blends_with_action: Text = ""
    continue_to_action: Text = ""
    left_hand_pose: I32 = 3
    right_hand_pose: I32 = 3
    combat_parameter: Text = ""
    blend_in: F32 = 0.3
    blend_out: F32 = 0.0
    do_not_interpolate: U8 = 0
    randomization_weight: I32 = 0
    blends_with_animation: Annotated[str, since(4, TEXT)] = ""  # the key into the melee table
    parent_animation_1: Annotated[str, since(4, TEXT)] = ""
    parent_animation_2: Annotated[str, since(4, TEXT)] = ""
    child_index: Annotated[int, since(5, c.Int8sl)] = -1
    loading_type: Annotated[int, since(4, c.Int8ul)] = 0
    do_not_optimize: Annotated[int, since(4, c.Int8ul)] = 0
    unknown: U32 = 0
    flags: Names = ()  # without the `anf_` of the C# names
    usages: Annotated[tuple[Usage, ...], list_of(layout_of(Usage))] = ()

    def usage(self, kind: str) -> Usage | None:
        return next((usage for usage in self.usages if usage.kind == kind), None)
