"""The keys of a race's clips, and of their masters."""

from collections.abc import Iterator
from dataclasses import replace
from math import inf
from typing import TYPE_CHECKING

from audit.assets import label
from audit.report import Doubt, Faults, Flaw
from audit.rule import EFSDK, Scope, Topic
from race_xml import MAX_CLIP_NAME
from tpactool import NO_GUID, UnknownLayoutError, editable_module, kinds

if TYPE_CHECKING:
    from audit.decoded.clips import ClipAsset


def clip_doubts(scope: Scope) -> Iterator[Doubt]:
    return scope.assets.doubts(kinds.CLIP, scope.assets.reach.clips, kinds.MASTER)


topic = Topic("assets", "Masters and clips", clip_doubts)


def clip_fault(scope: Scope, clip: "ClipAsset", fault: str, same: object = True) -> Flaw:
    return scope.assets.flaw(clip.item, f"{fault}", same=str(same))


@topic.rule(
    "error",
    "The pose is broken, or the game crashes, when it first plays.",
    "Export the animation on the race's own skeleton, and import it again.",
    EFSDK,
)
def master_invalid(scope: Scope) -> Faults:
    """A master, which stores a clip's keys, does not have one track for each bone of its skeleton, or has invalid keys.

    Keys must be in order of time, and rotations must have a length of 1. A master with no owner skeleton is a warning.
    """
    for clip in scope.assets.clips:
        master = clip.master
        tracks = master.tracks if master else clip.tracks
        for skeleton in dict.fromkeys(binding.set.skeleton for binding in clip.bindings) or [""]:
            bones = scope.assets.bone_names(skeleton)
            if isinstance(bones, Doubt):
                yield bones
            elif tracks is not None and tracks != len(bones):
                yield clip_fault(scope, clip, f"has {tracks} tracks, and plays on {skeleton}, with {len(bones)} bones")
        if master:
            name, origin = master.item.name, scope.assets.origin(master.item)
            if master.key_fault:
                yield scope.assets.flaw(master.item, master.key_fault, same=master.key_fault)
            if not master.has_owner:
                cause, fix = f"{label(master.item)} has no owner skeleton.", "Set its owner skeleton in the Kit."
                yield Flaw(name, origin, cause, fix, "warning", "The Kit may cook its clips wrongly.", same=True)


@topic.rule(
    "error",
    "The pose is invalid when it first plays, and the character disappears.",
    "Give the clip a duration above 0, and a range within its master's frames.",
    EFSDK,
)
def clip_range_invalid(scope: Scope) -> Faults:
    """A clip's duration is not above 0, or it ends more than one frame after its master's last key.

    If its master is not in any package, this is a warning.
    """
    for clip in scope.assets.clips:
        record, last = clip.record, clip.master.last_key if clip.master else None
        if not 0 < record.duration < inf:
            yield clip_fault(scope, clip, f"lasts {record.duration:g} s", "duration")
        if last is not None and not all(0 <= frame <= last + 1 for frame in (record.start, record.end)):
            yield clip_fault(
                scope, clip, f"plays frames {record.start:g} to {record.end:g} of a master that ends at {last:g}"
            )
        if not scope.assets.index.by_guid(record.master):
            fault = clip_fault(scope, clip, "has a master that is in no package")
            fault = replace(fault, severity="warning", fix="Ship its master too.", effect="It may not load.")
            yield (record.master != NO_GUID and scope.assets.doubt_of_absence(by_guid=True)) or fault


@topic.rule(
    "error",
    "The game crashes at start-up.",
    "Save the clip again in the Kit, and publish again.",
    EFSDK,
    "rglBuffer::read_void",
    "Unable to read animation clip data for",
)
def clip_segment_invalid(scope: Scope) -> Faults:
    """A clip's optimized keys are missing, are damaged, or state a wrong size. The game plays only these keys."""
    for clip in scope.assets.clips:
        if clip.lacks_keys and clip.item.path and not editable_module(clip.item.path):
            yield clip_fault(scope, clip, "has no optimized keys", "absent")
        if clip.size_fault:
            yield clip_fault(scope, clip, f"states a run-time size of {clip.size_fault}")
    for failure in scope.assets.failures():
        if failure.data == kinds.OPTIMIZED and not isinstance(failure.error, UnknownLayoutError):
            yield scope.assets.flaw(failure.entry, "has optimized keys that can't be read", same="damaged")


@topic.rule(
    "error",
    'If it is its own melee key, the game exits at "Initializing items".',
    "Shorten the name to 63 bytes.",
    EFSDK,
)
def clip_name_overflow(scope: Scope) -> Faults:
    """A clip's name is longer than 63 bytes. This matters even if no action set uses the clip."""
    for entry in scope.assets.own_entries:
        if entry.kind == kinds.CLIP and (size := len(entry.name.encode(errors="replace"))) > MAX_CLIP_NAME:
            yield scope.assets.flaw(entry, f"has a name of {size} bytes", same=True)
