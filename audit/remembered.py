"""The cases of the slow rules, kept in a build's cache until the packages, skins or action sets change.

Those rules run on a view of the scope that shows only what the key covers. A rule that asks for more, such as a Monster
or a troop, is not remembered. So an edit to those costs no decoding, and a new rule is right without knowing of this.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, cast

from audit.assets import TREES
from audit.report import CannotCheckError, Doubt, Flaw
from audit.rule import Check, Scope, cases_of
from race_xml import Module
from racekit_common import cached, file_hash, open_cache, stamp, unwatched
from tpactool import CACHES, SOURCES, files_under, loaded_tree, tree

SLOW_GROUPS = ("action-sets", "assets")

_COVERED = frozenset({
    "absence", "action_kinds", "assets", "audited", "combat_sets", "face_materials", "game", "home",
    "human_counterpart", "human_set", "is_melee", "lacks", "made", "native_melee_clips", "native_sets", "new_bindings",
    "own_entries", "own_sets", "owns", "place", "race_sets", "require_game", "set_place", "sets", "skin_place",
    "touched", "used_sets",
})  # fmt: skip
_BY_XML_ID = frozenset({"breakage", "document", "gap", "items", "native", "own_documents", "own_files"})
_Cases = list[Flaw | Doubt]


class _NotCoveredError(Exception):
    pass


def remembered_cases(scope: Scope, checks: Sequence[Check]) -> dict[Check, _Cases]:
    """Of those checks that can be remembered. None where no cache is open."""
    if open_cache() is None or not checks:
        return {}
    try:
        job = _SlowChecks(scope, checks, _key(scope))
    except (OSError, CannotCheckError):  # The rules report the file that can't be read.
        return {}
    return {check: cases for check, cases in zip(checks, cached(_run, job), strict=True) if cases is not None}


@dataclass(frozen=True)
class _SlowChecks:
    scope: Scope
    checks: Sequence[Check]
    inputs: object

    @property
    def cache_key(self) -> object:
        return self.inputs, [f"{check.__module__}.{check.__name__}" for check in self.checks]


def _run(job: _SlowChecks) -> list[_Cases | None]:
    view = cast(Scope, _View(job.scope))
    with unwatched():
        return [_storable(cases_of(check, view)) for check in job.checks]


def _storable(cases: Iterable[Flaw | Doubt]) -> _Cases | None:
    try:
        found = list(cases)
    except _NotCoveredError:
        return None
    if any(isinstance(case, Flaw) and case.fixer for case in found):
        return None
    numbers: dict[object, int] = {}  # `same` may be any object, and only its equality counts.
    return [
        case
        if isinstance(case, Doubt) or case.same is None
        else replace(case, same=numbers.setdefault(case.same, len(numbers)))
        for case in found
    ]


class _View:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    def __getattr__(self, name: str) -> Any:
        if name not in _COVERED | _BY_XML_ID:
            raise _NotCoveredError
        value = getattr(self._scope, name)
        vars(self)[name] = partial(_of_covered_xml, value) if name in _BY_XML_ID else value
        return vars(self)[name]


def _of_covered_xml(method: Any, *xml_ids: str | None, **options: object) -> Any:
    if not all(xml_id is None or _is_covered(xml_id) for xml_id in xml_ids):
        raise _NotCoveredError
    return method(*xml_ids, **options)


def _is_covered(xml_id: str) -> bool:
    """All that project.mbproj lists, but for Monsters."""
    return xml_id.startswith("soln_") and xml_id != "soln_monsters"


def _key(scope: Scope) -> object:
    schemas = scope.game and scope.game.schemas_folder
    return (
        scope.game and (str(scope.game.version), files_under(schemas, ".xsd") if schemas else None),
        [_module_key(scope, module) for module in scope.order],
        # What the covered views take from Monsters and troops.
        scope.assets.reach.looks,
        [sorted(each.id for each in sets) for sets in (scope.race_sets, scope.used_sets)],
        [each.id for each in scope.combat_sets],
    )


def _module_key(scope: Scope, module: Module) -> object:
    """An audited module counts by its content, since a build gives its files new stamps."""
    is_audited = module in scope.audited
    steps = [(entry.file, entry.stylesheet) for entry in module.entries if _is_covered(entry.id)]
    xml = [path for step in steps for path in step if path]
    folders = list(_asset_folders(scope.home(module), is_audited))
    assets = [path for folder in folders for path in files_under(folder, (".tpac", ".rdc", ".fbx"))]
    return (
        is_audited,
        [str(folder) for folder in (module.folder, *folders)],
        [file and file.text for file in (module.manifest, module.project)],
        [(str(path), file_hash(path) if is_audited else stamp(path)) for path in (*xml, *assets)],
    )


def _asset_folders(home: Path, is_audited: bool) -> Iterator[Path]:
    named = (tree(home, name) for name in ((*TREES, SOURCES, CACHES) if is_audited else [CACHES]))
    return filter(None, [*named, None if is_audited else loaded_tree(home)])
