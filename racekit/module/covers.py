"""The cover types that keep heads apart, for modules that are built side by side or were built before others came."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from race_xml import Cover, CoverChoice, Game, Head, chosen_covers, read_module
from racekit.module.plans import ModulePlan
from racekit.module.record import RECORD_FILE
from racekit_common import RacekitError


def share_covers(
    jobs: Sequence[tuple[ModulePlan, Game | None]], fresh: Sequence[bool]
) -> list[dict[str, Cover] | None]:
    """For each module its races' pairs, or None if it stays as it was built. A race with no pair chooses its own.

    One that is up to date is built again if an earlier or an installed one has its pair, and a free pair is left.
    """
    heads = [_heads(plan) for plan, _ in jobs]
    is_batch = sum(map(bool, heads)) > 1
    built = [_built(plan.folder) if is_fresh else set() for (plan, _), is_fresh in zip(jobs, fresh, strict=True)]
    installed = _installed(jobs) if any(built) else set()
    choosers: dict[Path | None, CoverChoice] = {}
    answers: list[dict[str, Cover] | None] = [None if is_fresh else {} for is_fresh in fresh]
    for place, (plan, game) in enumerate(jobs):
        if built[place].isdisjoint(installed.union(*built[:place])) if fresh[place] else not is_batch:
            continue
        if (folder := game.folder if game else None) not in choosers:
            choosers[folder] = CoverChoice(game)
        others = [cover for n, own in enumerate(built) if n != place for cover in own]
        wanted = heads[place] or dict.fromkeys(plan.races if fresh[place] else (), Head.HAIR)  # An add-on's.
        covers = choosers[folder].choose(wanted, plan.folder.name, others)
        if not fresh[place] or {*covers.values()}.isdisjoint([*others, *installed]):
            answers[place], built[place] = covers if is_batch and heads[place] else {}, {*covers.values()}
    return answers


def _installed(jobs: Sequence[tuple[ModulePlan, Game | None]]) -> set[Cover]:
    """The pairs of racekit's other modules in the game."""
    own = {plan.folder.name.lower() for plan, _ in jobs}
    games = {game.folder: game for _, game in jobs if game}.values()
    mods = (mod for game in games for mod in game.modules if mod.id.lower() not in own)
    return {cover for mod in mods if (mod.folder / RECORD_FILE).exists() for cover in chosen_covers(mod)}


def _heads(plan: ModulePlan) -> dict[str, Head]:
    """For each race with a head of its own. Whether it has hair is not known before its model is read."""
    layouts = {recipe.id: [body.layout for body in recipe.bodies.values()] for recipe in plan.recipes}
    return {race: Head.HAIR if "parts" in own else Head.HIDDEN for race, own in layouts.items() if own}


def _built(folder: Path) -> set[Cover]:
    with suppress(RacekitError):
        return chosen_covers(read_module(folder))
    return set()
