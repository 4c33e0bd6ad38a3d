"""The room that the engine has for an action set's id."""

from audit.report import Faults, Flaw, Severity
from audit.rule import Scope, Topic
from audit.rules.skin_colours import ENGINE
from race_xml import MAX_ID, MAX_SET_ID

topic = Topic("action-sets", "Ids of action sets")


@topic.rule(
    "error",
    "The game erases the id, so the set is lost and the human's combat set is used instead.",
    f"Shorten the id. For a race's family of sets, that means a race id of {MAX_ID} characters at most.",
    ENGINE,
)
def set_id_long(scope: Scope) -> Faults:
    """An action set's id is longer than 63 bytes.

    This is only a warning, unless a race uses the set in battle or has townspeople.
    """
    used = {s for race in scope.races for s in (scope.sets_of(race) if race.townsperson else scope.battle_sets(race))}
    for found in scope.own_sets:
        if (size := len(found.id.encode())) > MAX_SET_ID:
            cause = f"The id {found.id} has {size} bytes, and the limit is {MAX_SET_ID}."
            severity: Severity | None = None if found in used else "warning"
            yield Flaw(found.id, scope.set_place(found.element), cause, severity=severity, same=True)
