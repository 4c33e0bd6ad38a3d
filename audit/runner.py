"""Running rules over a scope, and turning their faults into findings."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from audit.catalogue import RULES, TOPICS, find_rule
from audit.inherited import without_blame
from audit.registry import KINDS
from audit.remembered import SLOW_GROUPS, remembered_cases
from audit.report import GROUPS, SEVERITIES, AuditReport, Doubt, Faults, Finding, Flaw, Stop, Unchecked
from audit.rule import Check, Rule, Scope, cases_of
from race_xml import Game
from racekit_common import RacekitError, did_you_mean, listed


@dataclass(frozen=True)
class RuleChoice:
    """Which rules to run."""

    groups: tuple[str, ...] = GROUPS
    ignored: frozenset[str] = frozenset()

    @classmethod
    def of(cls, groups: Sequence[str], ignore: Iterable[str]) -> "RuleChoice":
        for group in groups:
            if group not in GROUPS:
                remedy = f"{did_you_mean(group, GROUPS)}The groups are {listed(GROUPS, len(GROUPS))}."
                raise RacekitError(f'There is no group of rules named "{group}".', remedy)
        return cls(tuple(groups) or GROUPS, frozenset(find_rule(name).name for name in ignore))


def run_rules(scope: Scope, selection: RuleChoice) -> Iterator[tuple[Rule, Flaw | Doubt]]:
    """A group also gets the errors in how its own files load."""
    kinds = ((entry, KINDS.get(entry.id)) for entry in scope.own_entries)
    elsewhere = {
        path
        for entry, kind in kinds
        for path in (entry.file, entry.stylesheet)
        if not kind or kind.group not in selection.groups
    }
    slow = [topic for topic in TOPICS if topic.group in SLOW_GROUPS and topic.group in selection.groups]
    checks = [check for topic in slow for rule, check in topic.checks.items() if rule.name not in selection.ignored]
    known = remembered_cases(scope, [*checks, *dict.fromkeys(topic.doubts for topic in slow)])
    for topic in TOPICS:
        chosen = topic.group in selection.groups
        for rule, check in topic.checks.items() if chosen or topic.group == "modules" else ():
            if rule.name in selection.ignored:
                continue
            for case in _cases(scope, (check, topic.doubts), known):
                if isinstance(case, Doubt):
                    wanted = chosen
                else:
                    is_error = (case.severity or rule.severity) == "error"
                    wanted = scope.owns(case.origin) and (chosen or (is_error and case.origin.file not in elsewhere))
                if wanted:
                    yield rule, case


def _run_some(scope: Scope, rules: Collection[Rule]) -> Iterator[tuple[Rule, Flaw | Doubt]]:
    return run_rules(scope, RuleChoice(ignored=frozenset(name for name in RULES if RULES[name] not in rules)))


def _cases(scope: Scope, checks: Iterable[Check], known: Mapping[Check, Iterable[Flaw | Doubt]]) -> Faults:
    for check in checks:
        for case in known[check] if check in known else cases_of(check, scope):
            yield case
            if isinstance(case, Stop):
                return


def audit(scopes: Iterable[Scope], selection: RuleChoice, game: Game | None) -> AuditReport:
    findings: list[Finding] = []
    unchecked: dict[Unchecked, None] = {}
    modules: list[str] = []
    races: list[str] = []
    for scope in scopes:
        faults = []
        for rule, case in run_rules(scope, selection):
            if isinstance(case, Doubt):
                unchecked[Unchecked(rule.name, case.reason)] = None
            else:
                faults.append((rule, case))
        findings += findings_of(scope, without_blame(scope, faults, _run_some))
        modules += [module.id for module in scope.audited]
        races += [race.id for race in scope.races]
    findings.sort(key=lambda finding: (modules.index(finding.module), SEVERITIES.index(finding.severity)))
    shown = tuple(finding for finding in findings if finding.severity != "remark")
    remarks = tuple(finding for finding in findings if finding.severity == "remark")
    version = str(game.version) if game else None
    return AuditReport(shown, tuple(unchecked), tuple(modules), tuple(races), version, remarks)


def findings_of(scope: Scope, faults: Iterable[tuple[Rule, Flaw]]) -> list[Finding]:
    """One finding for each cause. A fault that several game types share counts once."""
    causes: dict[tuple[Rule, object], dict[str, Flaw]] = {}
    for rule, fault in faults:
        causes.setdefault((rule, cause_of(fault)), {}).setdefault(fault.subject, fault)
    folders = {module.id: module.folder for module in scope.audited}
    return [_finding(rule, _as_one(list(alike.values())), folders) for (rule, _), alike in causes.items()]


def cause_of(fault: Flaw) -> object:
    """Equal for those of a rule's faults that make one finding."""
    if fault.same is None:
        return fault.origin, fault.cause
    return fault.origin.module if fault.across_files else fault.origin.file, fault.severity, fault.same


def _as_one(faults: list[Flaw]) -> Flaw:
    first, *others = faults
    if not others:
        return first
    cause = f"{first.cause} The same goes for {listed((fault.subject for fault in others), 2)}."
    if first.details and all(fault.details == first.details for fault in others):
        return replace(first, cause=cause)
    places = (f"{fault.origin.file.name}{f':{fault.origin.line}' if fault.origin.line else ''}" for fault in faults)
    details = tuple(f"{place}: {fault.cause}" for place, fault in zip(places, faults, strict=True))
    return replace(first, cause=cause, details=details, fixer=next(filter(None, (f.fixer for f in faults)), None))


def _finding(rule: Rule, fault: Flaw, folders: dict[str, Path]) -> Finding:
    origin = fault.origin
    return Finding(
        rule=rule.name,
        severity=fault.severity or rule.severity,
        subject=_printable(fault.subject),
        message=_printable(f"{fault.cause} {fault.effect or rule.effect}"),
        fix=_printable(fault.hint + (fault.fix or rule.remedy)),
        file=_printable(Path(os.path.relpath(origin.file, folders[origin.module])).as_posix()),
        line=origin.line or None,
        module=origin.module,
        path=origin.file.absolute(),
        details=tuple(map(_printable, fault.details)),
        fixable=fault.fixer is not None,
    )


def _printable(text: str) -> str:
    """A name in a package can hold bytes that are not UTF-8."""
    return text.encode(errors="backslashreplace").decode()
