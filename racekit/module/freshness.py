"""Remember a build's result, for as long as nothing that went into it has changed."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import xxhash

import rig
from race_xml import Game, is_game, open_game
from racekit.module.listing import entries_in, game_files
from racekit.module.plans import ModulePlan
from racekit.module.record import RECORD_FILE
from racekit.results import BuildResult
from racekit.runtime.compiler import find_compiler
from racekit_common import RacekitError, ResultCache, Stamps, matching_files, stamp, write_file

_PACKAGES = (
    *("racekit", "audit", "reframe", "physics", "morphs", "retarget", "armour", "blobber"),
    *("race_xml", "tpactool", "rig", "racekit_common"),
)
# Not all of a module: Native has tens of thousands of files that no build reads.
_GAME_FILES = ("SubModule.xml", "ModuleData/*", "ModuleData/*/*.xml", "AssetPackages/*", "EmAssetPackages/human/*")


class _Memo(msgspec.Struct):
    key: str
    game: str | None  # its folder
    inputs: Stamps
    result: BuildResult


class _LastBuild(msgspec.Struct):
    """The part of a memo that every release can read."""

    game: str | None = None
    inputs: Stamps = {}


def game_key(game: Game | None) -> str:
    """Text that changes with a game update, and when a mod that racekit did not write comes or goes."""
    return official_key(game) + repr(foreign_mods(game))


def official_key(game: Game | None) -> str:
    folders = [module.folder.resolve() for module in (game.official_modules if game else ())]
    return _key_of(path for folder in folders for pattern in _GAME_FILES for path in folder.glob(pattern))


def foreign_mods(game: Game | None) -> list[str]:
    return [mod.id for mod in (game.modules if game else ()) if not (mod.folder / RECORD_FILE).exists()]


def result_cache(plan: ModulePlan) -> ResultCache:
    return ResultCache(plan.cache / "cache" / plan.folder.name, _code_key(), _PACKAGES)


def remember(plan: ModulePlan, game: str, inputs: Stamps, result: BuildResult, folder: Path | None = None) -> None:
    """`game` is the key of the game in `folder`."""
    memo = _Memo(_key(plan, game), str(folder.resolve()) if folder else None, inputs, result)
    with suppress(RacekitError, UnicodeEncodeError):  # The module is whole. It will only be built again.
        write_file(_memo_file(plan), msgspec.json.encode(memo, enc_hook=str))


def recall(plan: ModulePlan, game: str) -> BuildResult | None:
    try:
        memo = msgspec.json.decode(_memo_file(plan).read_bytes(), type=_Memo, dec_hook=_decode_path)
    except (OSError, UnicodeDecodeError, msgspec.DecodeError):
        return None
    # Its paths are as they were typed then, maybe in another working folder.
    races = tuple(replace(race, preview=plan.folder.with_name(race.preview.name)) for race in memo.result.races)
    runtime = memo.result.runtime
    is_fresh = (
        memo.key == _key(plan, game)
        and all(stamp(Path(path)) == then for path, then in memo.inputs.items())
        and all(race.preview.exists() or not race.has_picture for race in races)
        and not (runtime and runtime.lack and runtime.compiler != find_compiler())
    )
    return replace(memo.result, module=plan.folder, races=races, rebuilt=False) if is_fresh else None


def files_behind(plan: ModulePlan) -> list[Path]:
    """What the recipes name, the folders where their patterns may find more, and what the last build read."""
    patterns = [Path(pattern) for recipe in plan.recipes for pattern in recipe.file_patterns()]
    named = [file for pattern in patterns for file in matching_files(pattern)]
    files = [*patterns, *named, *(path.parent for path in (*patterns, *named))]
    with suppress(OSError, UnicodeDecodeError, msgspec.DecodeError):
        files += map(Path, msgspec.json.decode(_memo_file(plan).read_bytes(), type=_LastBuild).inputs)
    return [file for file in files if not file.is_relative_to(plan.folder.parent.absolute())]


def last_game(plan: ModulePlan) -> Game | None:
    """The game that the module was last built against, if it is still there."""
    try:
        game = msgspec.json.decode(_memo_file(plan).read_bytes(), type=_LastBuild).game
    except (OSError, UnicodeDecodeError, msgspec.DecodeError):
        return None
    return open_game(Path(game)) if game and is_game(Path(game)) else None


def _memo_file(plan: ModulePlan) -> Path:
    return plan.cache / f"{plan.folder.name}.json"


def _key(plan: ModulePlan, game: str) -> str:
    named = (
        path for recipe in plan.recipes for pattern in recipe.file_patterns() for path in matching_files(Path(pattern))
    )
    built = plan.folder.resolve()
    written = [*entries_in(built).values(), *game_files(built).values()]
    parts = [plan.recipes, game, _code_key(), _key_of(named), _key_of(written)]
    return xxhash.xxh3_128_hexdigest(repr(parts).encode())


@cache
def _code_key() -> str:
    """Changes with racekit, and with the versions of its libraries, which are in their folders' names."""
    root = Path(rig.__file__).parents[1]
    files = (file for package in _PACKAGES for kind in ("py", "toml") for file in (root / package).rglob(f"*.{kind}"))
    return _key_of([*files, Path(msgspec.__file__).parents[1]])


def _key_of(paths: Iterable[Path]) -> str:
    return xxhash.xxh3_128_hexdigest(repr(sorted((str(path), stamp(path)) for path in paths)).encode())


def _decode_path(kind: type, value: Any) -> Path:
    return Path(value)
