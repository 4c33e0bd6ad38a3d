"""What racekit can find on this machine, and what each missing thing costs."""

import os
from dataclasses import dataclass

from physics import BIPED
from race_xml import GAME_VARIABLE, Game, find_game, find_path, running_programs
from racekit.module.record import read_record
from racekit.native import find_donor
from racekit.runtime.compiler import find_compiler
from racekit_common import file_errors
from tpactool import AssetIndex, kinds


@dataclass(frozen=True)
class Check:
    subject: str
    found: str | None
    cost: str | None = None  # what racekit does without it


@dataclass(frozen=True)
class Diagnosis:
    checks: tuple[Check, ...]
    installed: tuple[str, ...]  # the game's modules that racekit wrote
    running: tuple[str, ...]  # programs that must close before an install


@file_errors()
def diagnose(game: str | os.PathLike[str] | None = None) -> Diagnosis:
    """What racekit finds on this machine, and what each missing thing costs."""
    found = find_game(game)
    running = tuple(running_programs())
    if found is None:
        cost = (
            "Races are built as stylesheets, which nobody has tried in game, with estimated physics. Audits check "
            f"less, and nothing can be installed. Name the game's folder with --game, or in {GAME_VARIABLE}."
        )
        return Diagnosis((Check("game", None, cost),), (), running)
    installed = tuple(module.id for module in found.modules if read_record(module.folder))
    return Diagnosis(_checks(found), installed, running)


def _checks(game: Game) -> tuple[Check, ...]:
    def check(subject: str, found: object, cost: str) -> Check:
        return Check(subject, str(found)) if found else Check(subject, None, cost)

    index = AssetIndex.of_modules([game.native.folder])
    donor = find_donor(None, game.folder)
    clips = len(index.of_kind(kinds.CLIP))
    return (
        Check("game", str(game.folder)),
        Check("version", str(game.version)),
        check("Modding Kit", find_path(game.folder, "bin/Win64_Shipping_wEditor"), "racekit does not need it."),
        check(
            "human physics",
            donor.physics is not BIPED.physics and donor.source,
            "Races get racekit's own biped, whose masses and joint limits are estimates.",
        ),
        check(
            "human clips",
            clips and f"{clips:,} in Native's packages",
            'A race can\'t use its own attack clips, and human_set = "retarget" has no clips to work on.',
        ),
        check(
            "human meshes",
            index.find(kinds.METAMESH, "body_male_a") and "in Native's packages",
            "The game's armour can't be refitted, and faces can't borrow the human's expressions.",
        ),
        check(
            "C# compiler",
            find_compiler(),
            "Modules get no runtime, so no race can be the player's. Off Windows, install Mono.",
        ),
        check("schemas", game.schemas_folder, "The audit merges XML by the keys that modders have reported."),
    )
