"""The runtime's source for one module: the files of `source/`, and one that is written for it."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import xxhash

from racekit_common import note_input, read_file

_DLL_ENDING = "_racekit.dll"


@dataclass(frozen=True)
class RuntimeSettings:
    module: str
    races: tuple[str, ...]
    own_skeletons: tuple[str, ...]  # those of its races that have one
    player: str | None

    @property
    def dll_name(self) -> str:
        """Two assemblies of one name can't both be loaded."""
        return self.module + _DLL_ENDING

    @property
    def entry_class(self) -> str:
        return f"Racekit.Entry_{self.tag}"

    @property
    def tag(self) -> str:
        """Saved games hold it. The game matches a part of a class's name, so no module's may hold another's."""
        return xxhash.xxh3_64_hexdigest(self.module.lower().encode())


def has_runtime(files: Iterable[str]) -> bool:
    """Whether these paths in a module include its DLL."""
    return any(name.endswith(_DLL_ENDING) for name in files)


def source_files(settings: RuntimeSettings) -> dict[str, bytes]:
    paths = sorted(Path(__file__).with_name("source").glob("*.cs"), key=lambda path: path.name)
    for path in paths:
        note_input(path)
    return {path.name: read_file(path) for path in paths} | {"Settings.cs": _settings_source(settings).encode()}


def _settings_source(settings: RuntimeSettings) -> str:
    literal, saved = json.dumps, f"SavedRaces_{settings.tag}"  # JSON's strings and null are also C#'s.
    return f"""\
namespace Racekit
{{
    static class Settings
    {{
        public static readonly string Module = {literal(settings.module)};
        public static readonly string PlayerRace = {literal(settings.player)};
        public static readonly string[] Races = {{ {", ".join(map(literal, settings.races))} }};
        public static readonly string[] OwnSkeletons = {{ {", ".join(map(literal, settings.own_skeletons))} }};

        public static SavedRaces NewSavedRaces() {{ return new {saved}(); }}
    }}

    sealed class {saved} : SavedRaces
    {{
        public {saved}() : base("{saved}") {{ }}
    }}

    public sealed class Entry_{settings.tag} : Entry
    {{
    }}
}}
"""
