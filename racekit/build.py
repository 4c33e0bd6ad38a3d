"""The pipeline: model -> reframe -> physics -> meshes -> clips -> armour -> packages and XML -> audit, preview."""

from dataclasses import replace

from audit import RuleChoice, audit, named_modules, scopes_together
from race_xml import Game, generate_module
from racekit.module.folder import place_module
from racekit.module.order import races_in
from racekit.module.originals import Originals
from racekit.module.plans import ModulePlan
from racekit.module.record import ModuleRecord
from racekit.preview.files import with_previews
from racekit.race import BuildContext, Race
from racekit.recipe import Recipe, module_settings
from racekit.results import BuildResult
from racekit.steps.body import with_bodies
from racekit.steps.clips import with_clips
from racekit.steps.hidden import with_hidden_mesh
from racekit.steps.looks import with_looks
from racekit.steps.meshes import with_meshes
from racekit.steps.moving_parts import with_moving_parts
from racekit.steps.packages import package_files
from racekit.steps.people import check_people, installed_module
from racekit.steps.report import report_race
from racekit.steps.runtime import with_runtime
from racekit.steps.skeleton import with_skeleton
from racekit.steps.textures import with_textures
from racekit.steps.voice import with_voice
from racekit_common import Progress
from rig.formats import allowing_folders, watching_textures
from tpactool import AssetIndex


def build_module(plan: ModulePlan, game: Game | None, force: bool, progress: Progress) -> BuildResult:
    folder, output = plan.folder, plan.recipes[0].output
    context = BuildContext(folder.name, game, progress)
    version, depends = module_settings(plan.recipes)
    races = [make_race(recipe, context) for recipe in plan.recipes]

    depends = list(dict.fromkeys([*depends, *(mod for race in races for mod in race.depends)]))
    specs = [replace(race.spec, cover=plan.covers.get(race.spec.id)) for race in races]
    installed = installed_module(context)
    xml = generate_module(context.module, specs, game, output.xml, None, version, depends, installed)
    xml_and_dll, runtime = with_runtime(xml.files, plan, races, game, force)
    files = {name: [data] for name, data in xml_and_dll.items()} | package_files(races, output, context)
    record = ModuleRecord(races=plan.races, game=str(game.version) if game else "")
    left = [race for race in races_in(folder) if race not in plan.races]
    placed = place_module(files, record, folder, force, Originals(plan.cache, folder))

    delivered = AssetIndex.of_modules([folder])
    pictures = [folder.with_name(f"preview_{race.spec.id}.png" if output.module else "preview.png") for race in races]
    scopes = scopes_together(game, named_modules([folder], game), (), ())
    result = BuildResult(
        module=folder,
        game=str(game.version) if game else None,
        xml=xml.form,
        races=tuple(report_race(race, delivered, picture) for race, picture in zip(races, pictures, strict=True)),
        troops=xml.troops,
        notes=(*xml.notes, *(f"The race {race} is no longer in this build." for race in left), *placed.notes),
        missing=(
            *(lack for race in races for lack in race.missing),
            *([runtime.lack] if runtime and runtime.lack else []),
        ),
        runtime=runtime,
        audit=audit(scopes, RuleChoice.of((), ()), game),
    )
    return with_previews(result, scopes[0])


def make_race(recipe: Recipe, context: BuildContext) -> Race:
    with allowing_folders(recipe.texture_folders):
        return _run_steps(recipe, context)


def _run_steps(recipe: Recipe, context: BuildContext) -> Race:
    race = Race(recipe.spec())
    check_people(race, context)
    with watching_textures() as of_bodies:
        race = with_bodies(race, recipe)
    race = with_moving_parts(race, recipe, context)
    race = with_voice(race, recipe.voice)
    race = with_skeleton(race, recipe, context)
    race = with_meshes(race, recipe, context)
    race = with_hidden_mesh(race, context)
    with watching_textures() as of_looks:
        race = with_looks(race, recipe.looks, context)
    race = with_clips(race, recipe, context)
    with watching_textures() as of_gear:
        race = _with_gear(race, recipe, context)
    return with_textures(
        race, of_bodies, [*of_looks] + [one for one in of_gear if one.material in race.armour_materials]
    )


def _with_gear(race: Race, recipe: Recipe, context: BuildContext) -> Race:
    if recipe.armour or (race.spec.refits_worn and race.bodies):
        from racekit.steps.armour import with_armour  # scipy takes long to load

        race = with_armour(race, recipe, context)
    if recipe.weapons:
        from racekit.steps.weapons import with_weapons

        race = with_weapons(race, recipe.weapons, context)
    return race
