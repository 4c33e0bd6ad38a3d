"""The module's DLL, if it needs one."""

from collections.abc import Mapping, Sequence

from race_xml import CLIENT_FOLDERS, EDITOR_FOLDER, Game, with_dll
from racekit.module.plans import ModulePlan
from racekit.module.record import read_record
from racekit.race import Race
from racekit.recipe import Recipe
from racekit.results import RuntimeReport
from racekit.runtime.compiler import compile_dll, find_compiler
from racekit.runtime.sources import RuntimeSettings, has_runtime, source_files
from racekit_common import RacekitError, listed

_MANIFEST = "SubModule.xml"


def with_runtime(
    files: Mapping[str, bytes], plan: ModulePlan, races: Sequence[Race], game: Game | None, force: bool
) -> tuple[dict[str, bytes], RuntimeReport | None]:
    """The module's XML files, with the DLL and its entry if it is wanted and can be compiled."""
    if not any(map(_wants, plan.recipes)):
        return dict(files), None
    own_skeletons = tuple(race.spec.id for race in races if race.spec.skeleton)
    settings = RuntimeSettings(
        plan.folder.name, tuple(race.spec.id for race in races), own_skeletons, _player(plan.recipes)
    )
    compiler = find_compiler()
    try:
        dll = compile_dll(settings.dll_name, source_files(settings), game, compiler)
    except RacekitError as error:
        cause = f"The runtime of {settings.module} was not compiled. {error.cause} {_losses(settings)}"
        if any(recipe.campaign.player or recipe.output.runtime is True for recipe in plan.recipes):
            keys = "player = true" if settings.player else "runtime = true"
            raise RacekitError(cause, f"{error.remedy} Or take {keys} out of the recipe.") from error
        remedy = f"{error.remedy} To do without it, set runtime = false under [output]."
        if not force and (before := read_record(plan.folder)) and has_runtime(before.files):
            raise RacekitError(f"{cause} The last build has it, and is left as it is.", remedy) from error
        return dict(files), RuntimeReport(None, compiler, f"{cause} {remedy}")
    # The game shows an error unless the DLL is in the folder of its own edition, and players have either.
    folders = [*CLIENT_FOLDERS, *([EDITOR_FOLDER] if plan.recipes[0].output.packages == "editor" else [])]
    added = {f"bin/{folder}/{settings.dll_name}": dll for folder in folders}
    manifest = with_dll(files[_MANIFEST], settings.dll_name, settings.entry_class)
    return {**files, _MANIFEST: manifest, **added}, RuntimeReport(settings.dll_name, compiler)


def _wants(recipe: Recipe) -> bool:
    return recipe.needs_runtime if recipe.output.runtime == "auto" else bool(recipe.output.runtime)


def _player(recipes: Sequence[Recipe]) -> str | None:
    races = [recipe.race for recipe in recipes if recipe.campaign.player]
    if races[1:]:
        raise RacekitError(
            f"{listed(races)} are in one module, and each has player = true.",
            "A campaign starts as one race: keep it in one recipe. The player can still pick the others.",
        )
    return races[0] if races else None


def _losses(settings: RuntimeSettings) -> str:
    losses = [
        *([f"a new campaign does not start as {settings.player}"] if settings.player else []),
        "saved games forget the race of the player and of the player's children",
        *([f"previews and the face editor twist {listed(settings.own_skeletons)}"] if settings.own_skeletons else []),
        "only the troops' Head items keep races' faces apart in battle",
    ]
    return f"Without it, {'; '.join(losses)}."
