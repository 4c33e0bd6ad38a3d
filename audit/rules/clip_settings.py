"""The settings of a race's clips, which must suit the actions that play them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from audit.action_sets import Binding
from audit.report import Doubt, Faults, suggestion
from audit.rule import EFSDK, MODDERS, TAOM, Scope, Topic
from audit.rules.clip_data import clip_doubts, clip_fault
from racekit_common import listed
from tpactool import kinds

if TYPE_CHECKING:
    from audit.decoded.clips import ClipAsset
    from tpactool.formats import ClipRecord

topic = Topic("assets", "A clip's settings", clip_doubts)

_MOVEMENT_SETS, _COMBAT = "soln_movement_sets", "soln_combat_system"
_STRIKING = ("actt_release_melee", "actt_kick", "actt_weapon_bash")
_FLAG_USAGES = {
    "displace_position": "displacement",
    "align_with_ground": "blend",
    "switch_item_between_hands": "hand_switch",
    "spawn_particle": "particle",
}
_COPY = "Copy the settings of Native's clip for that action."


def _gap(scope: Scope, *xml_ids: str) -> Iterator[Doubt]:
    """Why the actions that clips play can't all be told apart."""
    return filter(None, map(scope.gap, xml_ids if scope.assets.clips else ()))


def _gaits(scope: Scope) -> Iterator[tuple["ClipAsset", Binding, "ClipRecord | None", str]]:
    """The uses in a movement set's direction and rotate slots, each with its slot."""
    rows = scope.document(_MOVEMENT_SETS).root.iterfind("movement_set") if scope.assets.clips else ()
    pairs = ((slot, action) for row in rows for slot, action in row.items())
    slots = {action: slot for slot, action in pairs if slot not in ("id", "idle") and not slot.endswith("_adder")}
    return (
        (clip, binding, native, slots[binding.action])
        for clip, binding, native in scope.assets.clip_uses
        if binding.action in slots
    )


@topic.rule(
    "error",
    "The game crashes as soon as one takes that step.",
    "Add a bip_mov_ik usage to the clip, with the metres that one cycle covers.",
    EFSDK,
)
def gait_usage_missing(scope: Scope) -> Faults:
    """A clip for walking, running, stepping sideways or turning has no `bip_mov_ik` usage.

    A forward clip with a distance of 0 is a warning.
    """
    for clip, binding, native, slot in _gaits(scope):
        usage = next((usage for usage in clip.record.usages[:2] if usage.kind == "bip_mov_ik"), None)
        theirs = native and native.usage("bip_mov_ik")
        if not usage and (theirs or not native):
            yield clip_fault(scope, clip, f"plays {binding.action}, and has no bip_mov_ik usage")
        elif usage and slot == "forward" and not usage.values[0] and (not theirs or theirs.values[0]):
            fault = clip_fault(scope, clip, f"plays {binding.action}, and covers no distance")
            yield replace(fault, severity="warning", effect="Its feet slide.")
    yield from _gap(scope, _MOVEMENT_SETS)


@topic.rule(
    "warning",
    "Its feet slide, or it jumps back at each cycle.",
    "Keep the cycle in place, end it on its first pose, and give bip_mov_ik the planted foot's distance.",
    MODDERS,
)
def gait_travel_wrong(scope: Scope) -> Faults:
    """A walk or run cycle does not loop in place, or states a wrong distance.

    Either its root moves away during the cycle, or its first and last poses differ by more than 2°, or its distance
    differs by 10% from what the feet cover. A clip that was converted from Native's is fine if Native's clip has the
    same fault.
    """
    gaits = {clip: (binding, slot) for clip, binding, _, slot in _gaits(scope) if slot != "rotate"}
    found: list[list[str] | Doubt] = []
    if gaits:
        from audit.decoded.gaits import travel_faults

        found = travel_faults(scope, [(clip, binding, slot == "forward") for clip, (binding, slot) in gaits.items()])
    for clip, faults in zip(gaits, found, strict=True):
        if isinstance(faults, Doubt):
            yield faults
        elif faults:
            yield clip_fault(scope, clip, listed(faults))
    yield from _gap(scope, _MOVEMENT_SETS)


@topic.rule(
    "error",
    "The game crashes on the first swing, or every human's swing changes.",
    'Put the clip\'s own name in "Blends with animation", and empty its two parents.',
    TAOM,
)
def swing_key_foreign(scope: Scope) -> Faults:
    """A clip's "Blends with animation" field, or one of its parent animations, names a clip from another module."""
    for clip in scope.assets.clips:
        record = clip.record
        for name in filter(None, (record.blends_with_animation, record.parent_animation_1, record.parent_animation_2)):
            if not scope.assets.own(kinds.CLIP, [name]):
                yield clip_fault(
                    scope, clip, f'names "{name}", which is not this module\'s, as its melee key or parent'
                )


@topic.rule(
    "error",
    "The blow does no damage, and a kick hangs the game.",
    "Give it the combat parameter of Native's clip for that action.",
    MODDERS,
    "Combat parameter not found:",
    "hit_bone_index",
)
def combat_parameter_bad(scope: Scope) -> Faults:
    """A clip's combat parameter does not exist, or a clip for a melee release, kick or bash has none."""
    rows = scope.document(_COMBAT).root.iter("combat_parameter") if scope.assets.clips else ()
    known = {row.get("id", "") for row in rows}
    for clip, binding, native in scope.assets.clip_uses:
        name = clip.record.combat_parameter
        if native and name == native.combat_parameter:
            continue
        if not name and scope.action_kinds.get(binding.action) in _STRIKING:
            yield clip_fault(scope, clip, f"plays {binding.action}, and has no combat parameter", "none")
        elif name and name not in known:
            fault = clip_fault(scope, clip, f'has the combat parameter "{name}", which does not exist', name)
            doubt = scope.absence() or (not known and Doubt("This install has no combat_parameters.xml."))
            yield doubt or replace(fault, fix=f"{suggestion(name, known)}Name one of combat_parameters.xml.")
    yield from filter(None, [scope.absence()] if scope.assets.clips else ())


def _native_doubts(scope: Scope) -> Iterator[Doubt]:
    for clip in scope.assets.clips:
        if not scope.game or not clip.bindings:
            yield from filter(None, [scope.absence()])
    for _, binding, native in scope.assets.clip_uses if scope.game else ():
        if not native and scope.human_counterpart(binding.set).clip(binding.action):
            yield Doubt("Native's clips are not here to compare with.")
            return


@topic.rule("error", "The game crashes when the clip ends, or a shield is raised.", _COPY, MODDERS, "does not contain")
def partner_missing(scope: Scope) -> Faults:
    """A clip blends with, or continues to, an action that is not in its set.

    Or a shield clip no longer blends with anything.
    """
    for clip, binding, native in scope.assets.clip_uses:
        record = clip.record
        usual = (native.blends_with_action, native.continue_to_action) if native else ()
        for action in filter(None, (record.blends_with_action, record.continue_to_action)):
            excused = action in usual and not scope.human_counterpart(binding.set).clip(action)
            if binding.set.whole and not binding.set.clip(action) and not excused:
                yield clip_fault(scope, clip, f"leads to {action}, which {binding.set.id} does not bind")
        guards = "shield" in binding.action and not scope.is_melee(binding.action)
        if guards and native and native.blends_with_action and not record.blends_with_action:
            yield clip_fault(scope, clip, f"no longer blends with {native.blends_with_action}", "shield")
    yield from _native_doubts(scope)


@topic.rule(
    "error",
    "The game crashes when it plays, as at a death or a wind-up.",
    "Add what the flag needs, or clear the flag.",
    TAOM,
    "Clip usage data couldn't assigned",
)
def flag_needs_data(scope: Scope) -> Faults:
    """A clip has a flag that needs more data.

    Most such flags need a usage, which must be one of the clip's first two. A rope flag needs a clip named
    `NAME_weapon`.
    """
    for clip in scope.assets.clips:
        kept = [usage.kind for usage in clip.record.usages[:2]]
        for flag in clip.record.flags:
            if flag in _FLAG_USAGES and _FLAG_USAGES[flag] not in kept:
                yield clip_fault(scope, clip, f"has the flag {flag} without a {_FLAG_USAGES[flag]} usage", flag)
            elif "_with_rope_" in flag and not scope.assets.find(kinds.CLIP, f"{clip.item.name}_weapon"):
                yield clip_fault(scope, clip, f'has a rope flag, and there is no "{clip.item.name}_weapon"', "rope")


def _lost(ours: "ClipRecord", native: "ClipRecord", action: str) -> list[str]:
    holds = {"cyclic", "keep"} & set(ours.flags) or ours.continue_to_action
    settings = {
        **{f"the flag {flag}": flag in native.flags and not holds for flag in ("cyclic", "keep")},
        "its continue-to action": bool(native.continue_to_action and not holds),
        "its switch step point": "equip" in action and ours.step_points[3] < 0 <= native.step_points[3],
        f"its priority of {native.priority}": ours.priority < native.priority,
    }
    return [name for name, lost in settings.items() if lost]


@topic.rule(
    "warning",
    "The pose drops after one play or is cut short, or a change of weapon is undone.",
    _COPY,
    EFSDK,
    "Weapon wield interrupted",
)
def clip_settings_lost(scope: Scope) -> Faults:
    """A clip is missing a setting that Native's clip for the same action has, or has a hand pose outside 0 to 4.

    The settings are `cyclic`, `keep`, the continue-to action, the step point that switches items, and the priority.
    """
    for clip in scope.assets.clips:
        if not {clip.record.left_hand_pose, clip.record.right_hand_pose} <= set(range(5)):
            fault = clip_fault(scope, clip, "has a hand pose outside 0 to 4", "hands")
            yield replace(fault, fix="Use 3, the usual grip.", effect="The hands get a wrong morph frame.")
    for clip, binding, native in scope.assets.clip_uses:
        if native and (lost := _lost(clip.record, native, binding.action)):
            yield clip_fault(scope, clip, f"replaces Native's clip for {binding.action}, without {listed(lost)}")
    yield from _native_doubts(scope)
