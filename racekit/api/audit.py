"""Check anybody's race, and make the safe fixes."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from audit import (
    RULES,
    AuditReport,
    Finding,
    ModuleName,
    Rule,
    RuleChoice,
    Scope,
    audit,
    find_rule,
    game_around,
    module_here,
    named_modules,
    rules_for_log_line,
    scopes_of_install,
    scopes_together,
)
from race_xml import GAME_VARIABLE, Game, Module, enabled_ids, find_game, find_path
from racekit_common import RacekitError, file_errors, locked

GameName = Game | str | os.PathLike[str] | None


@dataclass(frozen=True)
class FileChange:
    path: Path
    diff: str
    backup: Path | None  # None for a new file, and in a dry run.


@dataclass(frozen=True)
class DeclinedFix:
    finding: Finding
    reason: str


@dataclass(frozen=True)
class FixReport:
    changes: tuple[FileChange, ...]
    mended: tuple[Finding, ...]  # In a dry run, those that would be.
    report: AuditReport  # Of the files as they now are.
    dry_run: bool
    declined: tuple[DeclinedFix, ...] = ()  # The fixes that were tried on a copy, and dropped.


@file_errors()
def audit_modules(
    modules: ModuleName | Iterable[ModuleName] = (),
    *,
    game: GameName = None,
    groups: Sequence[str] = (),
    ignore: Iterable[str] = (),
    with_enabled: bool = True,
    beside: Sequence[Module] = (),
    search: bool = True,
) -> AuditReport:
    """Audit modules, named by folder or by id. The default is this folder's, or failing that all the game's mods.

    They load with their dependencies, with `beside`, and with the mods that the launcher has ticked unless
    `with_enabled` is false. With no `game` it is looked for, unless `search` is false.
    """
    selection, names = RuleChoice.of(groups, ignore), _names(modules)
    found = _game(game, names) if search or game is not None else None
    return audit(_scopes(names, found, with_enabled, beside), selection, found)


@file_errors()
def fix_modules(
    modules: ModuleName | Iterable[ModuleName] = (),
    *,
    game: GameName = None,
    groups: Sequence[str] = (),
    ignore: Iterable[str] = (),
    dry_run: bool = False,
) -> FixReport:
    """Make the safe fixes in the modules' XML, keeping a backup of each file, and audit the result.

    Each is tried on a copy first, and dropped if it adds a finding or changes the game's own characters.
    """
    from audit import apply_rewrites, plan_fixes

    selection, names = RuleChoice.of(groups, ignore), _names(modules)
    found = _game(game, names)
    scopes = _scopes(names, found)
    folders = [module.folder for scope in scopes for module in scope.audited if not module.official]
    with locked(*([] if dry_run else folders)):
        scopes = [scope.read_again() for scope in scopes]  # As they are, now that no other run can change them.
        before = audit(scopes, selection, found)
        fixable = [finding for finding in before.findings if finding.fixable]
        needy = (scope for scope in scopes if any(f.module == module.id for f in fixable for module in scope.audited))
        plans = [plan_fixes(scope, selection) for scope in needy]
        rewrites = [rewrite for plan in plans for rewrite in plan.rewrites]
        backups = [None] * len(rewrites) if dry_run else apply_rewrites(rewrites)
        after = before if dry_run or not rewrites else audit((scope.read_again() for scope in scopes), selection, found)
    changes = tuple(FileChange(new.path, new.diff(), old) for new, old in zip(rewrites, backups, strict=True))
    left = {key for plan in plans for key in plan.left}
    reasons = {key: reason for plan in plans for key, reason in plan.declined.items()}
    declined = tuple(
        DeclinedFix(finding, reasons[_key(finding)]) for finding in after.findings if _key(finding) in reasons
    )
    unfixable = tuple(replace(f, fixable=False) if _key(f) in reasons else f for f in after.findings)
    mended = tuple(finding for finding in fixable if _key(finding) not in left)
    return FixReport(changes, mended, replace(after, findings=unfixable), dry_run, declined)


def _key(finding: Finding) -> tuple[str, str, str]:
    return finding.module, finding.rule, finding.subject


def list_rules() -> tuple[Rule, ...]:
    """Every rule of the audit."""
    return tuple(RULES.values())


def explain_rule(name: str) -> Rule:
    """The rule that a finding names."""
    return find_rule(name)


def explain_log_line(line: str) -> tuple[Rule, ...]:
    """The rules that a line of the game's log points to, if any."""
    return tuple(rules_for_log_line(line))


def _names(modules: ModuleName | Iterable[ModuleName]) -> list[ModuleName]:
    names = [modules] if isinstance(modules, str | os.PathLike) else list(modules)
    if not names and _is_race("."):
        names = ["."]
    return [_built_from(name) if _is_race(name) else name for name in names]


def _is_race(name: ModuleName) -> bool:
    return Path(name, "race.toml").is_file() and not find_path(Path(name), "SubModule.xml")


def _built_from(race: ModuleName) -> Path:
    """The module that the recipe makes now. Others in its `build` may be from before a change of id."""
    from racekit.module.plans import plan_module

    folder = plan_module(race, Path()).folder
    if not folder.exists():
        raise RacekitError(f"{folder} is not built yet.", "Run `racekit build` first.")
    return folder


def _game(game: GameName, names: list[ModuleName]) -> Game | None:
    """A module inside an install is audited against that one, unless another is named."""
    if isinstance(game, Game):
        return game
    return find_game(game if game is not None or os.environ.get(GAME_VARIABLE) else game_around(names))


def _scopes(
    names: list[ModuleName], game: Game | None, with_enabled: bool = True, beside: Sequence[Module] = ()
) -> list[Scope]:
    modules = named_modules(names, game) or list(filter(None, [module_here(game)]))
    enabled = (enabled_ids(game) if game and with_enabled else None) or ()
    return scopes_of_install(game, enabled) if game and not modules else scopes_together(game, modules, beside, enabled)
