"""What a race's naked body does in a walk, a crouch and a swing."""

from collections.abc import Iterator
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from audit.action_sets import HUMAN_SKELETON
from audit.assets import Assets
from audit.report import Doubt, Faults, Flaw
from audit.rule import Scope, Topic
from audit.rules.meshes import mesh_doubts
from audit.used_assets import BODY_SLOTS, SkinAssets
from race_xml import SKINS, XmlFile
from tpactool import Item

if TYPE_CHECKING:
    from reframe import PoseFault

topic = Topic("assets", "Bodies in motion", mesh_doubts)

_POSED = "racekit's own poses of the body"
_SET_BONES = "Check the bone map with `racekit reframe`, and set `bones` in the recipe."
_XSL_ATTRIBUTE = "{http://www.w3.org/1999/XSL/Transform}attribute"
_found: WeakKeyDictionary[Assets, list["tuple[Item, PoseFault] | Doubt"]] = WeakKeyDictionary()  # Six rules share it.


def _stylesheet_looks(scope: Scope) -> Iterator[SkinAssets]:
    """With no game to run a stylesheet on, a skin is still known where it spells out a skeleton and a body."""
    files = (scope.read(e.stylesheet, e.module) for e in scope.own_entries if e.id == SKINS and e.stylesheet)
    for element in (element for file in files if isinstance(file, XmlFile) for element in file.elements):
        values = dict(element.items())
        values |= {row.get("name", ""): (row.text or "").strip() for row in element.iterchildren(_XSL_ATTRIBUTE)}
        if all(slot in values for slot in BODY_SLOTS):
            skeleton = values.get("skeleton") or HUMAN_SKELETON
            yield SkinAssets("", skeleton, {slot: values[slot] for slot in BODY_SLOTS})


def _pose_all(scope: Scope) -> Iterator["tuple[Item, PoseFault] | Doubt"]:
    assets = scope.assets
    looks = [*assets.reach.looks, *(() if scope.game else _stylesheet_looks(scope))]
    for look in {(look.skeleton, *look.body): look for look in looks}.values():
        meshes = list(filter(None, map(assets.meshes.get, look.body)))
        if not meshes:
            continue
        if len(meshes) < len(look.body):
            yield from assets.body_doubts(look)
        elif isinstance(bones := assets.bone_names(look.skeleton), Doubt):
            yield bones
        else:
            from audit.decoded.poses import pose_faults

            skeleton = None if look.skeleton == HUMAN_SKELETON else assets.skeleton(look.skeleton)
            yield from ((meshes[0].item, fault) for fault in pose_faults(skeleton, meshes))


def _faults(scope: Scope, *kinds: str) -> Faults:
    if scope.assets not in _found:
        _found[scope.assets] = list(_pose_all(scope))
    for found in _found[scope.assets]:
        if isinstance(found, Doubt):
            yield found
        elif found[1].kind in kinds:
            item, fault = found
            yield Flaw(
                item.name,
                scope.assets.origin(item),
                f"When the body {item.name} is posed, {fault.text}.",
                severity="error" if fault.is_error else "warning",
                details=fault.bones,
                same=item.name,
            )


@topic.rule(
    "error",
    "The body stretches into sheets or spikes as it moves.",
    "Export the mesh in its skeleton's rest pose, and fix the weights there. If the model moves well elsewhere, "
    "check the bone map with `racekit reframe`.",
    _POSED,
)
def body_torn(scope: Scope) -> Faults:
    """A body's surface is far from most of its bones, or it tears when it is posed.

    An edge is torn if it grows to over five times its length, and by more than 18% of the body's height. A skirt
    between the legs does not count. This is a warning if less than 5% of the surface tears.
    """
    return _faults(scope, "torn")


@topic.rule(
    "error",
    "It walks and fights with its back to the enemy.",
    "Turn the mesh to face +Y. In a recipe, give left and right the other way round in `bones`.",
    _POSED,
)
def body_backward(scope: Scope) -> Faults:
    """A body faces backward, judging by its feet, knees, elbows and head."""
    return _faults(scope, "backward")


@topic.rule(
    "error",
    "Under the human's clips it walks on its hind legs, and waves the others in the air.",
    "Use a body that stands on two legs.",
    _POSED,
)
def body_on_four_legs(scope: Scope) -> Faults:
    """A body has the human's bones, but its back is horizontal and its hands are near the ground."""
    return _faults(scope, "four_legs")


@topic.rule("warning", "It walks on tiptoe, or its legs fold in the wrong place.", _SET_BONES, _POSED)
def leg_joints_wrong(scope: Scope) -> Faults:
    """A body's heels move with its shins, or its knees bend backward, or its knees are near one end of the leg."""
    return _faults(scope, "soles", "knees")


@topic.rule(
    "warning",
    "Its weapon or shield hangs in the air.",
    "Weight the hand to its bone. If a build left the hand out, name its mesh in `keep_meshes`.",
    _POSED,
)
def hand_missing(scope: Scope) -> Faults:
    """A body has a forearm, but almost no surface is weighted to that hand."""
    return _faults(scope, "hand")


@topic.rule(
    "warning",
    "It passes through the body, and shows beside the weapon that the game gives.",
    "Take it out of the mesh. In a recipe, name it in `drop_meshes`.",
    _POSED,
)
def piece_sweeps_body(scope: Scope) -> Faults:
    """Something long, such as a weapon, is part of a hand or forearm.

    It passes through the trunk or legs in some poses.
    """
    return _faults(scope, "sweep")
