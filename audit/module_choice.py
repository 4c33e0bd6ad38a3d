"""Which modules to audit, and what the game would load with them."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from audit.loaded import is_multiplayer
from audit.report import GROUPS
from audit.rule import Scope
from race_xml import OFFICIAL_IDS, Game, Module, find_path, is_game, load_order, read_module, sort_modules
from racekit_common import RacekitError, did_you_mean

ModuleName = str | os.PathLike[str]


def named_modules(names: Iterable[ModuleName], game: Game | None) -> list[Module]:
    modules = (_named_module(name, game) for name in names)
    return list({module.folder.resolve(): module for module in modules}.values())


def _named_module(name: ModuleName, game: Game | None) -> Module:
    """A module's folder or SubModule.xml, or an installed module's id or folder."""
    text = os.fspath(name).strip('"')
    path = Path(os.path.abspath(Path(text).expanduser()))  # noqa: PTH100 (a link keeps its own name)
    folder = path.parent if path.name.lower() == "submodule.xml" else path
    if find_path(folder, "SubModule.xml"):
        return read_module(folder)
    installed = game.all_modules if game else ()
    for module in installed:
        if text.lower() in (module.id.lower(), module.folder.name.lower()):
            return module
    if path.exists():
        remedy = "Name the folder that contains SubModule.xml and ModuleData."
        raise RacekitError(f"{text} is not a module: it has no SubModule.xml.", remedy)
    choices = [*GROUPS, *(module.id for module in installed)]
    raise RacekitError(
        f'There is no folder "{text}"' + (", and no installed module has that id." if game else "."),
        f"{did_you_mean(text, choices)}Name a module's folder, or an installed module's id"
        + ("." if game else " together with --game."),
    )


def game_around(names: Sequence[ModuleName]) -> Path | None:
    """The install that the first module's folder lies in, or with no module the current folder."""
    start = Path(names[0] if names else ".").absolute()
    return next(filter(is_game, (start, *start.parents[:4])), None) if start.exists() else None


def module_here(game: Game | None) -> Module | None:
    """The module that the current folder is, or lies in."""
    here = Path.cwd()
    folder = next((above for above in (here, *here.parents[:4]) if find_path(above, "SubModule.xml")), None)
    if folder is None and game is None:
        raise RacekitError(
            "There is no module in this folder, and no game was found.",
            "Name a module's folder, or the game's with --game or BANNERLORD_GAME_DIR.",
        )
    return read_module(folder) if folder else None


def scopes_together(
    game: Game | None, modules: Sequence[Module], beside: Sequence[Module], enabled: Sequence[str]
) -> list[Scope]:
    """Modules load together, unless they are two copies of one, or one is for multiplayer and the other not."""
    batches: list[list[Module]] = []
    for module in modules:
        fitting = (batch for batch in batches if all(_compatible(module, other) for other in batch))
        if batch := next(fitting, None):
            batch.append(module)
        else:
            batches.append([module])
    return [Scope(game, _order(game, batch, beside, enabled), batch) for batch in batches]


def scopes_of_install(game: Game, enabled: Sequence[str]) -> list[Scope]:
    """Every unofficial module. One that the launcher leaves out is audited with only what it needs."""
    mods = [module for module in game.modules if not module.official]
    ticked = {name.lower() for name in enabled}
    together = [module for module in mods if not enabled or module.id.lower() in ticked]
    alone = (scopes_together(game, [module], (), ()) for module in mods if module not in together)
    return [*scopes_together(game, together, (), enabled), *(scope for scopes in alone for scope in scopes)]


def _compatible(first: Module, second: Module) -> bool:
    refused = first.id in second.incompatible or second.id in first.incompatible
    return not refused and first.id.lower() != second.id.lower() and is_multiplayer(first) == is_multiplayer(second)


def _needed_neighbours(game: Game | None, audited: list[Module]) -> list[Module]:
    """The dependencies that are not installed, but lie beside a module that needs them."""
    found = {module.id.lower(): module for module in audited}
    waiting = list(audited)
    for module in waiting:
        for need in module.dependencies:
            known = need.optional or need.id.lower() in found or (game and game.module(need.id))
            if not known and (other := _neighbour(module, need.id)):
                found[need.id.lower()] = other
                waiting.append(other)
    return waiting[len(audited) :]


def _neighbour(module: Module, id: str) -> Module | None:
    """A folder of its name comes first. The game's own modules are looked for only in one."""
    folders = [] if id in OFFICIAL_IDS else sorted(module.folder.parent.glob("*"))
    for name in (id, *(folder.name for folder in folders)):
        manifest = find_path(module.folder.parent, f"{name}/SubModule.xml")
        if manifest and manifest.is_file() and (other := read_module(manifest.parent)).id.lower() == id.lower():
            return other
    return None


def _order(game: Game | None, audited: list[Module], beside: Sequence[Module], enabled: Sequence[str]) -> list[Module]:
    neighbours = _needed_neighbours(game, audited)
    if game is None:
        return sort_modules([*neighbours, *audited])
    rank = {name.lower(): place for place, name in enumerate(() if is_multiplayer(audited[0]) else enabled)}
    usual = filter(None, map(game.module, rank)) if rank else game.official_modules
    others = (
        other for other in (*usual, *neighbours, *beside) if all(_compatible(other, module) for module in audited)
    )
    order = load_order(game, [*(other for other in others if other.loadable), *audited])
    if rank:
        order = sort_modules(
            sorted(order, key=lambda module: rank.get(module.id.lower(), -1 if module.official else len(rank)))
        )
    return order
