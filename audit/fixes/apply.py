"""Making every safe fixer: on a copy, round after round until none is left, and only then on the user's files."""

import difflib
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from audit.fixes.editor import Workspace, encoding_of
from audit.report import GROUPS, Flaw
from audit.rule import Scope
from audit.runner import RuleChoice, run_rules
from audit.unloaded import data_files
from race_xml import Module
from racekit_common import RacekitError, file_errors, keep_backup, read_file, write_file

_MOST_ROUNDS = 40  # A round can list one more file. Real modules settle in under ten.


@dataclass(frozen=True)
class Rewrite:
    module: Module
    path: Path
    old: bytes | None  # None for a new file.
    new: bytes

    def diff(self) -> str:
        name = f"{self.module.folder.name}/{self.path.relative_to(self.module.folder).as_posix()}"
        lines = difflib.unified_diff(_lines(self.old or b""), _lines(self.new), name, name, n=2, lineterm="")
        return "\n".join(lines)


def _lines(content: bytes) -> list[str]:
    return re.split(r"\r\n|\n|\r", content.decode(encoding_of(content)).removeprefix("\ufeff")) if content else []


@file_errors()
def plan_rewrites(scope: Scope, selection: RuleChoice) -> list[Rewrite]:
    """Nothing of the user's is written. The game's own modules are never fixed."""
    mods = [module for module in scope.audited if not module.official]
    with tempfile.TemporaryDirectory(prefix="racekit-") as scratch:
        copies = {module.id: Path(scratch, str(number), module.folder.name) for number, module in enumerate(mods)}
        for module in mods:
            for path in _xml_files(module):
                copy = copies[module.id] / path.relative_to(module.folder)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)
        for _ in range(_MOST_ROUNDS if mods else 0):
            if not _fix_once(scope.read_again(copies), selection):
                break
        return [rewrite for module in mods for rewrite in _differences(module, copies[module.id])]


def _xml_files(module: Module) -> set[Path]:
    listed = (path for entry in module.entries for path in (entry.file, entry.stylesheet))
    manifest = module.manifest.path if module.manifest else module.problems[0].origin.file
    paths = {manifest, *data_files(module, ".xml", ".xsl", ".xslt", ".mbproj"), *filter(None, listed)}
    return {path for path in paths if path.is_relative_to(module.folder) and path.is_file()}


def _fix_once(scope: Scope, selection: RuleChoice) -> bool:
    """One group's fixes. What is listed decides which sets there are, and those decide what a new Monster names."""
    for group in GROUPS:
        workspace = Workspace()
        for _, case in run_rules(scope, selection, fixable_in=group):
            if isinstance(case, Flaw) and case.fixer:
                case.fixer(workspace)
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
    """Write all of them or, if one fails, none. Gives the backups."""
    for rewrite in rewrites:
        if rewrite.old is not None and not os.access(rewrite.path, os.W_OK):
            raise RacekitError(
                f"{rewrite.path} is read-only, so nothing was changed.", "Make it writable and try again."
            )
    backups: list[Path | None] = []
    written: list[Rewrite] = []
    try:
        backups.extend(None if rewrite.old is None else keep_backup(rewrite.path) for rewrite in rewrites)
        for rewrite in rewrites:
            write_file(rewrite.path.resolve(), rewrite.new)
            written.append(rewrite)
    except BaseException:
        for rewrite in written:
            if rewrite.old is None:
                rewrite.path.unlink()
            else:
                write_file(rewrite.path.resolve(), rewrite.old)
        for backup in filter(None, backups):
            backup.unlink()
        raise
    return backups
