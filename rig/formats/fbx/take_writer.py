"""Write clips as FBX takes, with a linear key on every frame."""

from collections.abc import Sequence

import numpy as np

from rig.clip import Clip
from rig.formats.euler import euler_keys
from rig.formats.fbx.encoding import Encoded, Node, Objects, array, long, node, nodes, setting, settings
from rig.formats.fbx.motion import AXES
from rig.formats.fbx.records import TICKS_PER_SECOND
from rig.formats.fbx.transforms import ROTATION, TRANSLATION
from rig.formats.objects import y_up_keys
from rig.skeleton import Skeleton

_LINEAR_KEY = 0x6104
_DEFAULT_TANGENTS = np.array([0, 0, 0x0D050D05, 0], "<u4").view("<f4")


def last_tick(clip: Clip) -> int:
    return round(clip.seconds * TICKS_PER_SECOND)


def add_take(objects: Objects, clip: Clip, skeleton: Skeleton, bones: Sequence[Encoded], travelling: list[int]) -> Node:
    """Add a clip's curves. Returns its entry for the list of takes."""
    span = long(0), long(last_tick(clip))
    ends = (
        setting(f"{kind}{end}", "KTime", tick)
        for kind in ("Local", "Reference")
        for end, tick in zip(("Start", "Stop"), span, strict=True)
    )
    stack = objects.add("AnimationStack", clip.name, "AnimStack", "", [settings(*ends)])
    layer = objects.add("AnimationLayer", "BaseLayer", "AnimLayer", "")
    objects.connect(layer, stack)

    timing = nodes(KeyVer=4008, KeyTime=array("l", np.rint(np.arange(len(clip)) * (TICKS_PER_SECOND / clip.fps))))
    attributes = nodes(
        KeyAttrFlags=array("i", np.array([_LINEAR_KEY])),
        KeyAttrDataFloat=array("f", _DEFAULT_TANGENTS),
        KeyAttrRefCount=array("i", np.array([len(clip)])),
    )
    rotations, origins = y_up_keys(skeleton, clip.rotations, clip.origins)
    vectors = (
        ("T", TRANSLATION, origins, travelling),
        ("R", ROTATION, euler_keys(rotations), range(len(bones))),
    )
    for label, slot, keys, keyed in vectors:
        tracks = np.ascontiguousarray(keys.transpose(1, 2, 0), "<f4")
        for bone in keyed:
            firsts = tracks[bone, :, 0].tolist()
            defaults = (setting(axis, "Number", first, flags="A") for axis, first in zip(AXES, firsts, strict=True))
            group = objects.add("AnimationCurveNode", label, "AnimCurveNode", "", [settings(*defaults)])
            objects.connect(group, layer)
            objects.connect(group, bones[bone], slot)
            for axis, first, track in zip(AXES, firsts, tracks[bone], strict=True):
                children = [node("Default", first), *timing, node("KeyValueFloat", array("f", track)), *attributes]
                objects.connect(objects.add("AnimationCurve", "", "AnimCurve", "", children), group, axis)
    listing = [node("FileName", f"{clip.name}.tak"), node("LocalTime", *span), node("ReferenceTime", *span)]
    return node("Take", clip.name, children=listing)
