"""The bones that a Monster names. The game turns each into a number while it reads the Monster."""

from audit.monsters import Monster, list_entry, names_bone
from audit.report import Doubt, Faults, Flaw, suggestion
from audit.rule import CODE, Scope, Topic
from race_xml import BONE_LISTS, MONSTERS
from racekit_common import listed

topic = Topic("monsters", "A Monster's bones", lambda scope: filter(None, [scope.breakage(MONSTERS)]))


def _skeleton(scope: Scope, monster: Monster) -> str:
    action_set = scope.sets.get(monster.get("action_set"))
    return action_set.skeleton if action_set else ""


def _movement(scope: Scope, monster: Monster) -> str:
    action_set = scope.sets.get(monster.get("action_set"))
    return action_set.get("movement_system") if action_set else ""


def _bones(monster: Monster) -> dict[str, str]:
    return {name: bone for name, bone in monster.element.items() if bone and names_bone(name)}


@topic.rule(
    "error",
    "Whatever needs that bone fails: a grip, the gaze, foot placement or the corpse.",
    "Name a bone of the skeleton of the Monster's action set.",
    CODE,
)
def monster_bone_unknown(scope: Scope) -> Faults:
    """A Monster names a bone that is not in the skeleton of its action set."""
    for _, monster in scope.race_monsters(variants=True):
        if not _bones(monster):
            continue
        skeleton = _skeleton(scope, monster)
        known = scope.assets.bone_names(skeleton)
        if isinstance(known, Doubt):
            yield (not skeleton and scope.absence()) or known
            continue
        for name, bone in _bones(monster).items():
            if bone not in known:
                cause = f'The {name} of {monster.id} is "{bone}", which {skeleton} lacks.'
                fix = f"{suggestion(bone, known)}Name one of that skeleton's bones."
                yield Flaw(f"{monster.id}/{name}", scope.monster_place(monster, name), cause, fix, same=monster.id)


@topic.rule("warning", "The game ignores the entries after the gap.", "Number the list from 0 without a gap.", CODE)
def monster_bone_gap(scope: Scope) -> Faults:
    """A Monster's numbered list of bones skips a number, and the Monster does not inherit that entry."""
    for monster in scope.own_monsters:
        entries = list(filter(None, map(list_entry, _bones(monster)))) if monster.whole else []
        for name in BONE_LISTS:
            last = max((number for found, number in entries if found == name), default=0)
            gap = next((number for number in range(last) if not monster.get(f"{name}_{number}")), None)
            if gap is not None:
                cause = f"The Monster {monster.id} has {name}_{last} but no {name}_{gap}."
                yield Flaw(monster.id, scope.monster_place(monster, f"{name}_{last}"), cause, same=(name, gap))


@topic.rule(
    "warning",
    "Bones are inherited by number, so they are the wrong ones unless both skeletons have the same order.",
    "Repeat the bone attributes in this Monster.",
    CODE,
)
def monster_bones_inherited(scope: Scope) -> Faults:
    """A Monster and its base use different skeletons, and the Monster does not name its bones again.

    This is fine if those bones have the same numbers in both skeletons. If both skeletons have two legs and one can't
    be read, the rule is not checked.
    """
    for monster in scope.own_monsters:
        if not monster.base:
            continue
        ours, theirs = _skeleton(scope, monster), _skeleton(scope, monster.base)
        if not ours or not theirs or ours == theirs:
            continue
        inherited = {name: bone for name, bone in monster.bones.items() if not monster.element.get(name)}
        new, old = scope.assets.bone_names(ours), scope.assets.bone_names(theirs)
        if not isinstance(new, Doubt) and not isinstance(old, Doubt):
            kept = {first for first, second in zip(old, new, strict=False) if first == second}
            inherited = {name: bone for name, bone in inherited.items() if bone not in kept}
        elif inherited and _movement(scope, monster) == _movement(scope, monster.base):
            yield next(found for found in (new, old) if isinstance(found, Doubt))
            continue
        if inherited:
            cause = f"The Monster {monster.id} is on {ours}, but inherits {listed(inherited, 2)} from {theirs}."
            yield Flaw(monster.id, scope.monster_place(monster, "action_set"), cause, details=tuple(inherited))
