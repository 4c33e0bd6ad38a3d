"""Run a step only when its inputs have changed. It sees nothing but those, so it can't depend on anything else."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, TypeVarTuple

from race_xml import RaceSpec
from racekit.race import Race
from racekit.recipe import Recipe
from racekit_common import cached, matching_files
from rig.formats import allowed_folders

Arguments = TypeVarTuple("Arguments")

# What a step sees of the steps before it. All else in a race is only added to.
_SEEN = ("bodies", "own_bones", "adopted")
_SEEN_IN_SPEC = ("id", "scale", "skeleton", "bodies", "items", "weapons", "adoption")


@dataclass(frozen=True)
class _Changes:
    race: dict[str, Any]
    spec: dict[str, Any]


def only(recipe: Recipe, *keys: str) -> Recipe:
    """The recipe with just these of its keys and tables."""
    return Recipe(recipe.id, **{key: getattr(recipe, key) for key in keys})


def cached_step(
    step: Callable[[Race, *Arguments], Race], race: Race, *arguments: *Arguments, files: Iterable[str] = ()
) -> Race:
    """`files` are the paths and patterns that its arguments name. A recipe's count anyway."""
    spec = RaceSpec(**{name: getattr(race.spec, name) for name in _SEEN_IN_SPEC})
    seen = Race(spec, **{name: getattr(race, name) for name in _SEEN})
    patterns = [*files, *(text for each in arguments if isinstance(each, Recipe) for text in each.file_patterns())]
    named = [path for pattern in patterns for path in matching_files(Path(pattern))]
    changes = cached(_changes_by, step, seen, arguments, (named, allowed_folders()))
    added = {
        name: value if name in _SEEN else _joined(getattr(race, name), value) for name, value in changes.race.items()
    }
    race = replace(race, **added, spec=replace(race.spec, **changes.spec))
    return race.plus()


def _changes_by(step: Callable[..., Race], race: Race, arguments: tuple[object, ...], _read: object) -> _Changes:
    after = step(race, *arguments)
    changes = _changed(race, after)
    changes.pop("spec", None)
    return _Changes(changes, _changed(race.spec, after.spec))


def _changed(before: Any, after: Any) -> dict[str, Any]:
    values = {field.name: getattr(after, field.name) for field in fields(after)}
    return {name: value for name, value in values.items() if value is not getattr(before, name)}


def _joined(earlier: Any, later: Any) -> Any:
    if isinstance(earlier, tuple):
        return earlier + later
    return earlier | later if isinstance(earlier, frozenset | dict) else later or earlier
