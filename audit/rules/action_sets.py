"""An action set's own attributes."""

from dataclasses import replace

from audit.action_sets import HUMAN_SET, HUMAN_SKELETON
from audit.loaded import bad_base, repeated_ids
from audit.report import Faults, Flaw, Severity
from audit.rule import CODE, GUIDE, TAOM, Scope, Topic
from race_xml import ACTION_SETS
from tpactool import kinds

topic = Topic("action-sets", "Action sets", lambda scope: filter(None, [scope.breakage(ACTION_SETS)]))


@topic.rule(
    "warning",
    "The game joins sets that have the same first attribute, so this set can disappear.",
    "Write id as the first attribute of every <action_set>.",
    CODE,
)
def set_id_not_first(scope: Scope) -> Faults:
    """An action set's first attribute is not its id. This is an error if another set has the same first attribute."""
    lost = scope.problems("set-folded")
    for problem in lost:
        name = problem.message.split('"')[1]
        yield Flaw(
            name, problem.origin, problem.message, severity="error", effect="The set does not exist in game.", same=True
        )
    for action_set in scope.own_sets:
        first = next(iter(action_set.element.keys()), "nothing")
        origin = scope.set_place(action_set.element)
        if first != "id" and not any(problem.origin.file == origin.file for problem in lost):
            yield Flaw(action_set.id, origin, f'The set "{action_set.id}" begins with {first}.', same=True)


@topic.rule(
    "warning", "Their actions are joined, and the later set's attributes are lost.", "Join or rename the two.", CODE
)
def set_duplicate(scope: Scope) -> Faults:
    """A file has two action sets with the same id."""
    return repeated_ids(scope, ACTION_SETS)


@topic.rule(
    "error",
    "It inherits from as_human_warrior instead, including the skeleton.",
    "Name a set that comes earlier.",
    TAOM,
    "using default action set!",
)
def set_base_missing(scope: Scope) -> Faults:
    """An action set's `base_set` does not exist, is defined later, or leads back to the set.

    This is a warning if nothing uses the set. It is a remark on `as_human_warrior`, which is the first set and can't
    have a base.
    """
    for action_set in scope.own_sets:
        name = action_set.element.get("base_set")
        if not name or action_set.base:
            continue
        origin = scope.set_place(action_set.element, "base_set")
        fault = bad_base("set", action_set.id, name, origin, scope.sets.by_id.keys())
        if action_set.id == HUMAN_SET:
            effect = "It is merged into Native's set of that id, which is the first and inherits nothing."
            yield replace(fault, severity="remark", effect=effect, fix="Remove base_set from it.", hint="")
            continue
        if name == HUMAN_SET:
            fault = replace(fault, effect="It inherits from whichever set loads first.")
        if action_set not in scope.used_sets:
            fault = replace(fault, severity="warning")
        yield from [fault] if scope.sets.get(name) else scope.unknown(ACTION_SETS, name, fault)


@topic.rule(
    "error",
    "The game uses some other skeleton, so the body is distorted or the game crashes.",
    "Name a skeleton that is in a loaded package, or a base_set that has one.",
    TAOM,
    "Skeleton model could not be found",
    "Skeleton model is empty",
)
def set_skeleton_missing(scope: Scope) -> Faults:
    """An action set has no skeleton and does not inherit one, or its skeleton is not in any package.

    This is a warning if nothing uses the set.
    """
    for action_set in scope.own_sets:
        name, origin = action_set.element.get("skeleton"), scope.set_place(action_set.element, "skeleton")
        severity: Severity | None = None if action_set in scope.used_sets else "warning"
        if not name and not action_set.element.get("base_set"):
            cause = f"The set {action_set.id} has no skeleton and no base."
            yield scope.gap(ACTION_SETS) or Flaw(action_set.id, origin, cause, severity=severity, same=True)
        elif name and name != HUMAN_SKELETON and not scope.assets.exists(kinds.SKELETON, name):
            cause = f'The skeleton of {action_set.id}, "{name}", is in no package.'
            fault = Flaw(action_set.id, origin, cause, severity=severity, same=name, across_files=True)
            yield scope.assets.absent(kinds.SKELETON, name, fault)


@topic.rule(
    "error",
    "The race can't move properly.",
    'Write movement_system="bipedal".',
    GUIDE,
    "Unexpected movement system name",
)
def set_movement_invalid(scope: Scope) -> Faults:
    """A race's action set does not have the movement system `bipedal`, and does not inherit it."""
    for race in scope.races:
        for action_set in scope.sets_of(race):
            system = action_set.get("movement_system")
            if system != "bipedal" and (system or action_set.whole):
                source = next((link for link in action_set.chain if link.element.get("movement_system")), None)
                source = source or action_set.chain[-1]
                source = source if source in scope.own_sets else action_set
                has = f'has the movement system "{system}"' if system else "has no movement system"
                origin = scope.set_place(source.element, "movement_system")
                yield Flaw(source.id, origin, f"The set {source.id} {has}.", same=race.id)
