"""Remember a build's result, for as long as nothing that went into it has changed."""

import glob
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import xxhash

import rig
from race_xml.game import Game
from racekit.plans import Plan
from racekit.results import BuildResult
from rig.files import write_file
from rig.inputs import Stamps, stamp

_PACKAGES = (
    "racekit",
    "audit",
    "reframe",
    "physics",
    "morphs",
    "retarget",
    "armour",
    "blobber",
    "race_xml",
    "tpactool",
    "rig",
)
# Not all of a module: Native has tens of thousands of files that no build reads.
_GAME_FILES = ("SubModule.xml", "ModuleData/*", "ModuleData/items/*", "AssetPackages/*", "EmAssetPackages/human/*")


class _Memo(msgspec.Struct):
    key: str
    inputs: Stamps
    result: BuildResult


def game_key(game: Game | None) -> str:
    """Text that changes with a game update."""
    modules = game.official_modules if game else ()
    return _key_of(path for module in modules for pattern in _GAME_FILES for path in module.folder.glob(pattern))


def remember(plan: Plan, game: str, inputs: Stamps, result: BuildResult) -> None:
    memo = _Memo(_key(plan, game), inputs, result)
    write_file(_memo_file(plan), msgspec.json.encode(memo, enc_hook=str))


def recall(plan: Plan, game: str) -> BuildResult | None:
    try:
        memo = msgspec.json.decode(_memo_file(plan).read_bytes(), type=_Memo, dec_hook=_decode_path)
    except (OSError, msgspec.DecodeError):
        return None
    is_fresh = (
        memo.key == _key(plan, game)
        and all(stamp(Path(path)) == then for path, then in memo.inputs.items())
        and all(race.preview.exists() for race in memo.result.races)
    )
    return memo.result if is_fresh else None


def _memo_file(plan: Plan) -> Path:
    """Outside `build`, which holds only what is the same on every machine."""
    return plan.folder.parent.parent / ".racekit" / f"{plan.folder.name}.json"


def _key(plan: Plan, game: str) -> str:
    patterns = [pattern for recipe in plan.recipes for pattern in recipe.file_patterns()]
    matches = (Path(path) for pattern in patterns for path in [pattern, *glob.glob(pattern, recursive=True)])  # noqa: PTH207
    parts = [plan.recipes, game, _code_key(), str(plan.folder), _key_of(matches), _key_of(plan.folder.rglob("*"))]
    return xxhash.xxh3_128_hexdigest(msgspec.json.encode(parts))


@cache
def _code_key() -> str:
    root = Path(rig.__file__).parents[1]
    return _key_of(path for package in _PACKAGES for path in (root / package).rglob("*.py"))


def _key_of(paths: Iterable[Path]) -> str:
    return xxhash.xxh3_128_hexdigest(repr(sorted((str(path.absolute()), stamp(path)) for path in paths)).encode())


def _decode_path(kind: type, value: Any) -> Path:
    return Path(value)
