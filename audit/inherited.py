"""A module that changes another mod's race does not answer for the faults which that race had already."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from audit.report import Doubt, Flaw, Severity
from audit.rule import Rule, Scope
from race_xml import SKINS, Module

Run = Callable[[Scope, Collection[Rule]], Iterable[tuple[Rule, Flaw | Doubt]]]


def without_blame(scope: Scope, faults: list[tuple[Rule, Flaw]], run: Run) -> list[tuple[Rule, Flaw]]:
    """Such a fault names its mod, and counts for one step less. `run` runs some rules on a scope."""
    sheets = {entry.stylesheet for entry in scope.own_entries}
    rules = {rule for rule, fault in faults if fault.origin.file in sheets}
    if not (rules and (makers := _makers(scope))):
        return faults
    before = Scope(scope.game, [module for module in scope.order if module not in scope.audited], makers)
    cases = list(run(before, rules))
    old = {_key(rule, case): case.origin.module for rule, case in cases if isinstance(case, Flaw)}
    # A mod that is here without its packages gets doubts for what it names, and the add-on would get errors.
    doubted = set() if before.assets.own_packages else {rule for rule, case in cases if isinstance(case, Doubt)}

    def judged(rule: Rule, fault: Flaw) -> Flaw:
        maker = old.get(_key(rule, fault)) or (makers[-1].id if rule in doubted else None)
        if not maker or fault.origin.file not in sheets:
            return fault
        fix = f"{maker} has this fault by itself, so fix it there: racekit audit {maker}"
        severity: Severity = "warning" if (fault.severity or rule.severity) == "error" else "remark"
        return replace(fault, severity=severity, fix=fix, fixer=None, hint="")

    return [(rule, judged(rule, fault)) for rule, fault in faults]


def _key(rule: Rule, fault: Flaw) -> tuple[Rule, str]:
    """A skin is named after its race and a slash. A copy of a faulty skin has the same fault."""
    return rule, fault.subject.partition("/")[0]


def _makers(scope: Scope) -> list[Module]:
    skins, monsters = scope.document(SKINS), scope.monsters.document
    names = {skins.modules(race.element)[0] for race in scope.races if race.element is not None}
    names |= {monsters.modules(race.monster.element)[0] for race in scope.races if race.monster}
    return [m for m in scope.order if m.id in names and not m.official and m not in scope.audited]
