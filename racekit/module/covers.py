"""The helmets' cover types for a batch. Its modules are built side by side, and so can't see each other's."""

from collections.abc import Sequence
from contextlib import suppress

from race_xml import Cover, CoverChoice, Game, Head, chosen_covers, read_module
from racekit.module.plans import ModulePlan
from racekit_common import RacekitError


def share_covers(
    jobs: Sequence[tuple[ModulePlan, Game | None]], fresh: Sequence[bool]
) -> list[dict[str, Cover] | None]:
    """For each module its races' pairs, or None if it stays as it was built.

    One that is up to date is built again if an earlier one has its pair, and a free pair is left.
    """
    heads = [_heads(plan) for plan, _ in jobs]
    if sum(map(bool, heads)) < 2:
        return [None if is_fresh else {} for is_fresh in fresh]
    built = [_built(plan) if is_fresh else set() for (plan, _), is_fresh in zip(jobs, fresh, strict=True)]
    clashes = [not own.isdisjoint(set().union(*built[:place])) for place, own in enumerate(built)]
    if all(fresh) and not any(clashes):
        return [None] * len(jobs)
    choices = {game and game.folder: game for _, game in jobs}
    chooser = {folder: CoverChoice(game) for folder, game in choices.items()}
    answers: list[dict[str, Cover] | None] = [None] * len(jobs)
    for place, (plan, game) in enumerate(jobs):
        if not fresh[place] or clashes[place]:
            others = [cover for n, own in enumerate(built) if n != place for cover in own]
            covers = chooser[game and game.folder].choose(heads[place], plan.folder.name, others)
            if not fresh[place] or {*covers.values()}.isdisjoint(others):
                answers[place], built[place] = covers, {*covers.values()}
    return answers


def _heads(plan: ModulePlan) -> dict[str, Head]:
    """For each race with a head of its own. Whether it has hair is not known before its model is read."""
    layouts = {recipe.id: [body.layout for body in recipe.bodies.values()] for recipe in plan.recipes}
    return {race: Head.HAIR if "parts" in own else Head.HIDDEN for race, own in layouts.items() if own}


def _built(plan: ModulePlan) -> set[Cover]:
    with suppress(RacekitError):
        return chosen_covers(read_module(plan.folder))
    return set()
