"""Convert every human clip of an install for a race."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from race_xml import MELEE_BLOCKED, MELEE_RELEASE, Slots
from racekit_common import Progress, RacekitError, parallel_map
from retarget.actions.items import AssetNames, Packer
from retarget.actions.records import adopted, native_motion, open_native, reach_ratio, with_travel_scaled
from retarget.plan import RetargetPlan, plan_retarget
from retarget.rest_pose import game_rig
from retarget.rigs import RetargetRig
from retarget.solve import retarget
from tpactool import AssetIndex, Item, kinds

_CLIPS_A_TASK = 80
_WORTH_WORKERS = 400  # clips; fewer are done before a process has started


@dataclass(frozen=True)
class _Wanted:
    native: str
    name: str
    types: frozenset[str]  # of the actions that play it


@dataclass(frozen=True)
class KeptClip:
    """One that stays Native's."""

    name: str
    reason: str


@dataclass(frozen=True, eq=False)
class HumanSet:
    items: tuple[Item, ...]
    swaps: dict[str, str]  # Native's clip -> the race's
    kept: tuple[KeptClip, ...]


@dataclass(frozen=True, eq=False)
class _Converter:
    plan: RetargetPlan
    packer: Packer
    index: AssetIndex

    def convert(self, batch: Sequence[_Wanted]) -> HumanSet:
        read, clips, kept = [], [], []
        for wanted in batch:
            try:
                native = open_native(self.index, wanted.native)
                clips.append(native_motion(self.index, native))
                read.append((wanted, native.record))
            except RacekitError as error:
                kept.append(KeptClip(wanted.native, error.cause))
        items: list[Item] = []
        swaps = {}
        reach = reach_ratio(self.packer.skeleton)
        for (wanted, record), clip in zip(read, retarget(self.plan, clips), strict=True):
            in_table = bool(wanted.types & {MELEE_RELEASE, MELEE_BLOCKED})
            record = with_travel_scaled(adopted(record, wanted.name, in_table, self.packer.has_face), self.plan.scale)
            if MELEE_RELEASE in wanted.types:  # elsewhere this number is a progress or a blend
                record = replace(record, param_1=record.param_1 * reach)
            try:
                master = self.packer.master(wanted.name, clip)
                items += [master.item, self.packer.clip(wanted.name, record, master)]
                swaps[wanted.native] = wanted.name
            except RacekitError as error:
                kept.append(KeptClip(wanted.native, error.cause))
        return HumanSet(tuple(items), swaps, tuple(kept))


def convert_human_set(
    target: RetargetRig, packer: Packer, slots: Slots, index: AssetIndex, names: AssetNames, progress: Progress
) -> HumanSet:
    types: dict[str, set[str]] = {}
    adders = set()
    for action, clip in slots.bindings:
        types.setdefault(clip, set()).add(slots.types.get(action, ""))
        if slots.kinds.get(action) == "adder" or action.endswith("_adder"):
            adders.add(clip)
    wanted = [_Wanted(clip, names.make(clip), frozenset(found)) for clip, found in types.items() if clip not in adders]
    kept = [KeptClip(clip, "it is added to another pose, and nobody knows from which.") for clip in sorted(adders)]

    items: list[Item] = []
    swaps: dict[str, str] = {}
    animations = AssetIndex(entry for entry in index.entries if entry.kind in (kinds.CLIP, kinds.MASTER))
    convert = _Converter(plan_retarget(game_rig(), target), packer, animations).convert
    batches = [wanted[start : start + _CLIPS_A_TASK] for start in range(0, len(wanted), _CLIPS_A_TASK)]
    # Only a few batches are ever unpacked at once, and they come back in order.
    for part in parallel_map(convert, batches) if len(wanted) >= _WORTH_WORKERS else map(convert, batches):
        items += part.items
        swaps |= part.swaps
        kept += part.kept
        progress(len(swaps) + len(kept), len(types))
    return HumanSet(tuple(items), swaps, tuple(kept))
