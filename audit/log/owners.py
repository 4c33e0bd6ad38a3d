"""Which module a line of the log is about."""

import re
from contextlib import suppress
from functools import cached_property

from race_xml import OFFICIAL_IDS, Game, Module, find_path
from tpactool import AssetIndex, files_under

_NAMED = re.compile(
    r"\[racekit ([^\]]+)\]|(?:Modules|content[\\/]+\d+)[\\/]+([^\\/\n]+)[\\/]|([\w.-]+)_racekit\b", re.IGNORECASE
)
_WORD = re.compile(r"\w+")
_VALUE = re.compile(rb"""=\s*["'](?:\w+\.)?([A-Za-z_]\w*)["']""")  # "Item.club" is logged as club


def is_official(module: str | None) -> bool:
    return module is not None and module.lower() in map(str.lower, OFFICIAL_IDS)


class Owners:
    def __init__(self, game: Game | None) -> None:
        self._game = game

    def named_in(self, line: str) -> str | None:
        """By a path, or by the runtime's mark. A folder need not have its module's name."""
        found = _NAMED.search(line)
        name = found and next(filter(None, found.groups()))
        return name and self._ids.get(name.lower(), name)

    def owner_of_names(self, line: str) -> str | None:
        """The installed mod that holds most of the line's words, as assets or as names that only mods' XML has."""
        words = set(_WORD.findall(line.lower()))
        scores = {module: len(words & names) for module, names in self._names.items()}
        best = [module for module, score in scores.items() if score and score == max(scores.values())]
        return best[0] if len(best) == 1 else None

    @cached_property
    def _ids(self) -> dict[str, str]:
        return {module.folder.name.lower(): module.id for module in (self._game.all_modules if self._game else ())}

    @cached_property
    def _names(self) -> dict[str, set[str]]:
        mods = [module for module in (self._game.modules if self._game else ()) if not module.official]
        if not (self._game and mods):
            return {}
        games = set[str]().union(*map(_names_in_xml, self._game.official_modules))
        return {
            mod.id: (_names_in_xml(mod) - games) | {e.name.lower() for e in AssetIndex.of_modules([mod.folder]).entries}
            for mod in mods
        }


def _names_in_xml(module: Module) -> set[str]:
    """The files are not parsed: a broken one is just what a log may be about."""
    names: set[bytes] = set()
    folder = find_path(module.folder, "ModuleData")
    for path in (*files_under(folder, ".xml"), *files_under(folder, ".xslt")) if folder else ():
        with suppress(OSError):
            if "languages" not in map(str.lower, path.relative_to(module.folder).parts):
                names.update(_VALUE.findall(path.read_bytes()))
    return {name.decode().lower() for name in names}
