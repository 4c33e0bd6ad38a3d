"""Convert every human clip of an install for a race."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

import numpy as np

from race_xml import MELEE_BLOCKED, MELEE_RELEASE, Slots
from racekit_common import Progress, RacekitError, parallel_map
from retarget.actions.items import AssetNames, Packer
from retarget.actions.records import (
    PLAIN,
    ROPE_SUFFIX,
    adopted,
    native_motion,
    open_native,
    reach_ratio,
    with_travel_scaled,
    without_rope,
)
from retarget.cycles import Cycle
from retarget.plan import RetargetPlan, plan_retarget
from retarget.rest_pose import game_rig
from retarget.rigs import RetargetRig
from retarget.solve import retarget
from retarget.sway import Sway
from rig import Body, Clip
from rig.arrays import dot
from rig.human import HUMAN, played_on, without_extra_bones
from rig.humanoid import TAIL_LEG
from rig.rotations import IDENTITY
from tpactool import AssetIndex, Item, kinds, stable_guid
from tpactool.formats import ClipRecord, Optimized

_NEAR_NAME = 0.85  # such as the same action in the other stance
_CLIPS_A_TASK = 100
_WORTH_WORKERS = 400  # clips; fewer are done before a process has started


@dataclass(frozen=True)
class _Wanted:
    native: str
    name: str
    types: frozenset[str]  # of the actions that play it
    is_adder: bool = False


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
    replaced: tuple[str, ...] = ()  # Native's clips that can't be read, and play as another does


@dataclass(frozen=True, eq=False)
class _Converter:
    plan: RetargetPlan
    packer: Packer
    index: AssetIndex
    sway: Sway | None
    takes_all: bool  # No clip may stay Native's.

    def convert(self, batch: Sequence[_Wanted]) -> HumanSet:
        read, clips, kept = [], [], []
        with self.index.kept_open() as index:
            for wanted in batch:
                try:
                    native = open_native(index, wanted.native, with_ropes=self.takes_all)
                    clips.append(native_motion(index, native))
                    read.append((wanted, native.record))
                except RacekitError as error:
                    kept.append(KeptClip(wanted.native, error.cause))
        items: list[Item] = []
        swaps = {}
        reach = reach_ratio(self.packer.skeleton)
        fitted = retarget(self.plan, clips)
        if self.sway:
            fitted = self.sway.baked(fitted, [self._cycle(*each) for each in read])
        for (wanted, record), plain, clip in zip(read, clips, fitted, strict=True):
            if wanted.is_adder:
                clip = self._lengthened(plain)
            in_table = bool(wanted.types & {MELEE_RELEASE, MELEE_BLOCKED})
            record = with_travel_scaled(adopted(record, wanted.name, in_table, self.packer.has_face), self.plan.scale)
            if MELEE_RELEASE in wanted.types:  # elsewhere this number is a progress or a blend
                record = replace(record, param_1=record.param_1 * reach)
            try:
                if rope := self._rope(wanted):
                    items.append(rope)
                elif self.takes_all:
                    record = without_rope(record)
                master = self.packer.master(wanted.name, clip)
                items += [master.item, self.packer.clip(wanted.name, record, master)]
                swaps[wanted.native] = wanted.name
            except RacekitError as error:
                kept.append(KeptClip(wanted.native, error.cause))
        return HumanSet(tuple(items), swaps, tuple(kept))

    def _cycle(self, wanted: _Wanted, record: ClipRecord) -> Cycle:
        gait = record.usage("bip_mov_ik")
        stride = self.plan.scale * abs(gait.values[0]) if gait else 0.0
        return Cycle(bool(gait) or "cyclic" in record.flags, -stride if "backward" in wanted.native else stride)

    def _lengthened(self, adder: Clip) -> Clip:
        """Nobody knows which pose an adder starts from, so its keys stay. A tail gets nothing added.

        That is the rest pose where the keys are poses, and no turn where they are changes, which are all small.
        """
        skeleton = self.packer.skeleton
        are_changes = np.abs(adder.rotations[0, :, 0]).sum() > np.abs(dot(adder.rotations[0], HUMAN.rotations)).sum()
        keys = played_on(skeleton, adder.rotations)
        still = [*(() if self.packer.has_feet else (0, *TAIL_LEG)), *range(len(HUMAN), len(skeleton))]
        keys[:, still] = IDENTITY if are_changes else skeleton.rotations[still]
        offsets = self.plan.scale * (adder.origins[:, 0] - HUMAN.origins[0]) * self.packer.has_feet
        return Clip.from_root_motion(adder.name, skeleton, keys, offsets)

    def _rope(self, wanted: _Wanted) -> Item | None:
        """The game finds the clip of a flail's or a sling's rope by the name of its holder's."""
        entry = self.index.find(kinds.CLIP, wanted.native + ROPE_SUFFIX)
        if entry is None:
            return None
        item, name = self.index.load(entry), wanted.name + ROPE_SUFFIX
        guid = stable_guid(self.packer.module, kinds.CLIP, name)
        segments = (Optimized.of(item).segment(guid),) if item.segment(kinds.OPTIMIZED) else ()
        record = replace(ClipRecord.of(item), version=PLAIN.version, loading_type=0)
        return Item(kinds.CLIP, guid, name, record.build(), segments, item.dependencies)


def convert_human_set(
    target: RetargetRig, packer: Packer, slots: Slots, index: AssetIndex, names: AssetNames, progress: Progress
) -> HumanSet:
    """A body with other bones than the human's, or a tail on its leg bones, gets adders, flails and slings too."""
    sway = Sway.of(target)
    takes_all = bool(sway or packer.own_bones)
    types: dict[str, set[str]] = {}
    adders = set()
    for action, clip in slots.bindings:
        types.setdefault(clip, set()).add(slots.types.get(action, ""))
        if slots.kinds.get(action) == "adder" or action.endswith("_adder"):
            adders.add(clip)
    left = set() if takes_all else adders
    wanted = [
        _Wanted(clip, names.make(clip, len(ROPE_SUFFIX) * takes_all), frozenset(found), clip in adders)
        for clip, found in types.items()
        if clip not in left
    ]
    kept = [KeptClip(clip, "it is added to another pose, and nobody knows from which.") for clip in sorted(left)]

    items: list[Item] = []
    swaps: dict[str, str] = {}
    animations = AssetIndex(entry for entry in index.entries if entry.kind in (kinds.CLIP, kinds.MASTER))
    plan = plan_retarget(game_rig(), _on_human_bones(target))
    convert = _Converter(plan, packer, animations, sway, takes_all).convert
    batches = [wanted[start : start + _CLIPS_A_TASK] for start in range(0, len(wanted), _CLIPS_A_TASK)]
    # Only a few batches are ever unpacked at once, and they come back in order.
    for part in parallel_map(convert, batches) if len(wanted) >= _WORTH_WORKERS else map(convert, batches):
        items += part.items
        swaps |= part.swaps
        kept += part.kept
        progress(len(swaps) + len(kept), len(types))
    human = HumanSet(tuple(items), swaps, tuple(kept))
    return _with_neighbours(human, wanted, index) if takes_all else human


def _on_human_bones(rig: RetargetRig) -> RetargetRig:
    """Without its extra bones, and without the skin on them: a body does not lie or stand on a tail that moves."""
    if len(rig.skeleton) == len(HUMAN):
        return rig
    on_hips = [b for b in range(len(HUMAN), len(rig.skeleton)) if rig.humanoid.owners[b] in ("pelvis", "spine")]
    parts = (m.part(m.weight_on(np.array(on_hips))[m.triangles].max(axis=1) < 0.5) for m in rig.body.meshes)
    return game_rig(without_extra_bones(Body(rig.skeleton, tuple(part for part in parts if len(part.triangles)))))


def _with_neighbours(human: HumanSet, wanted: Sequence[_Wanted], index: AssetIndex) -> HumanSet:
    """A clip that can't be read gives way to one of its kind and nearly its name. One that is in no package stays."""
    by_name, swaps, kept = {each.native: each for each in wanted}, {}, []
    for clip in human.kept:
        kind = by_name[clip.name].types, by_name[clip.name].is_adder
        alike = (name for name in human.swaps if (by_name[name].types, by_name[name].is_adder) == kind)
        if index.find(kinds.CLIP, clip.name) and (near := get_close_matches(clip.name, list(alike), 1, _NEAR_NAME)):
            swaps[clip.name] = human.swaps[near[0]]
        else:
            kept.append(clip)
    return HumanSet(human.items, human.swaps | swaps, tuple(kept), tuple(swaps))
