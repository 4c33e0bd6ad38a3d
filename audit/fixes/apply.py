"""Trying each fix on a copy, keeping those that do no harm, and only then changing the user's files."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from audit.fixes.diffs import unified_diff
from audit.fixes.editor import Workspace, encoding_of
from audit.fixes.trial import Fault, Trial, by_cause, key_of
from audit.loaded import data_files
from audit.report import GROUPS, Flaw
from audit.rule import Scope
from audit.runner import RuleChoice, run_rules
from race_xml import Module
from racekit_common import file_errors, read_file, replace_files, resolved, write_file

_BY_HAND = "It needs a choice that only the author can make."
_MOST_ROUNDS = 40  # A round can list one more file, or fill one more set of a chain. Real modules settle in under 20.


@dataclass(frozen=True)
class Rewrite:
    module: Module
    path: Path
    old: bytes | None  # None for a new file.
    new: bytes

    def diff(self) -> str:
        name = f"{self.module.folder.name}/{self.path.relative_to(self.module.folder).as_posix()}"
        return unified_diff(_lines(self.old or b""), _lines(self.new), name)


def _lines(content: bytes) -> list[str]:
    return re.split(r"\r\n|\n|\r", content.decode(encoding_of(content)).removeprefix("\ufeff")) if content else []


@dataclass(frozen=True)
class FixPlan:
    rewrites: list[Rewrite]
    left: set[tuple[str, str, str]]  # The module, rule and subject of each fault that remains.
    declined: dict[tuple[str, str, str], str]  # Of those, the ones whose fix would do harm, with the reason.


@file_errors()
def plan_fixes(scope: Scope, selection: RuleChoice) -> FixPlan:
    """Nothing of the user's is written. The game's own modules are never fixed."""
    mods = [module for module in scope.audited if not module.official]
    with tempfile.TemporaryDirectory(prefix="racekit-") as scratch:
        copy = _Copy(scope, mods, Path(scratch), selection)
        declined: dict[tuple[str, str, str], str] = {}
        for _ in range(_MOST_ROUNDS):
            faults = [fault for fault in copy.fixable() if key_of(fault) not in declined]
            if not faults:
                break
            if not copy.attempt(faults):
                continue
            # Together they did harm, so each finding's fix is tried by itself.
            for keys in [set(map(key_of, cause)) for cause in by_cause(faults)]:
                if (alone := [f for f in copy.fixable() if key_of(f) in keys]) and (harm := copy.attempt(alone)):
                    declined |= dict.fromkeys(keys, harm)
            if copy.advanced():
                declined.clear()  # What has been fixed since may have been what stood in their way.
        return FixPlan(copy.rewrites(), set(map(key_of, copy.trial.faults)), declined)


class _Copy:
    """The XML of the modules in a scratch folder. It only ever takes changes that do no harm."""

    def __init__(self, scope: Scope, mods: list[Module], scratch: Path, selection: RuleChoice) -> None:
        self._scope, self._mods, self._scratch, self._selection = scope, mods, scratch, selection
        self._folders = {mod.id: scratch / str(number) / mod.folder.name for number, mod in enumerate(mods)}
        for module in mods:
            for path in _xml_files(module):
                target = self._folders[module.id] / path.relative_to(module.folder)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, target)
        self.trial = self._seen = self._audit()

    def _audit(self) -> Trial:
        return Trial(self._scope.read_again(self._folders))

    def fixable(self) -> list[Fault]:
        faults = self.trial.faults
        if self._selection != RuleChoice():
            chosen = [case for _, case in run_rules(self.trial.scope, self._selection) if isinstance(case, Flaw)]
            places = {(case.origin, case.cause) for case in chosen}
            faults = [(rule, flaw) for rule, flaw in faults if (flaw.origin, flaw.cause) in places]
        return [fault for fault in faults if fault[1].fixer]

    def advanced(self) -> bool:
        """Whether a change was kept since the last call."""
        seen, self._seen = self._seen, self.trial
        return seen is not self.trial

    def attempt(self, faults: list[Fault]) -> str:
        """Make these fixes, and those of what they bring to light. If that does harm, undo it all and say why."""
        saved = {path: read_file(path) for path in self._files()}
        keys, trial = set(map(key_of, faults)), self.trial
        for _ in range(_MOST_ROUNDS):
            if not _fix_once(faults):
                break
            trial = self._audit()
            faults = [*trial.added_since(self.trial), *(fault for fault in trial.faults if key_of(fault) in keys)]
        harm = trial.harm_since(self.trial) or self._link_out() or ("" if trial is not self.trial else _BY_HAND)
        if harm:
            for path in self._files():
                if path not in saved:
                    path.unlink()
                elif read_file(path) != saved[path]:
                    write_file(path, saved[path])
        else:
            self.trial = trial
        return harm

    def _files(self) -> list[Path]:
        return sorted(filter(Path.is_file, self._scratch.rglob("*")))

    def _link_out(self) -> str:
        for rewrite in self.rewrites():
            if not resolved(rewrite.path).is_relative_to(resolved(rewrite.module.folder)):
                return f"{rewrite.path.name} is linked to a place outside the module."
        return ""

    def rewrites(self) -> list[Rewrite]:
        return [rewrite for module in self._mods for rewrite in _differences(module, self._folders[module.id])]


def _xml_files(module: Module) -> set[Path]:
    listed = (path for entry in module.entries for path in (entry.file, entry.stylesheet))
    manifest = module.manifest.path if module.manifest else module.problems[0].origin.file
    paths = {manifest, *data_files(module, ".xml", ".xsl", ".xslt", ".mbproj"), *filter(None, listed)}
    return {path for path in paths if path.is_relative_to(module.folder) and path.is_file()}


def _fix_once(faults: list[Fault]) -> bool:
    """One group's fixes. What is listed decides which sets there are, and those decide what a new Monster names."""
    for group in GROUPS:
        workspace = Workspace()
        for rule, flaw in {id(fault[1]): fault for fault in faults}.values():
            if rule.group == group and flaw.fixer:
                flaw.fixer(workspace)
        if workspace.save():
            return True
    return False


def _differences(module: Module, copy: Path) -> Iterator[Rewrite]:
    for path in sorted(path for path in copy.rglob("*") if path.is_file()):
        original = module.folder / path.relative_to(copy)
        old, new = read_file(original) if original.exists() else None, read_file(path)
        if old != new:
            yield Rewrite(module, original, old, new)


def apply_rewrites(rewrites: list[Rewrite]) -> list[Path | None]:
    """Write all of them or, if one fails, none. Gives the backups, which lie outside the modules."""
    backups = replace_files({rewrite.path: rewrite.new for rewrite in rewrites})
    return [backups.get(rewrite.path) for rewrite in rewrites]
