"""The pipeline: model -> reframe -> physics -> meshes -> clips -> armour -> packages and XML -> audit, preview."""

from dataclasses import replace
from functools import partial

from audit import RuleChoice, audit
from race_xml import Game, generate_module
from racekit.module.add_on import adopted_in, scope_of, with_their_modules
from racekit.module.folder import place_module
from racekit.module.freshness import official_key, result_cache
from racekit.module.order import races_in
from racekit.module.originals import Originals
from racekit.module.plans import ModulePlan
from racekit.module.record import ModuleRecord
from racekit.preview.files import with_previews
from racekit.race import BuildContext, Race
from racekit.recipe import Recipe, module_settings
from racekit.results import BuildResult
from racekit.steps.body import with_bodies
from racekit.steps.caching import cached_step, only
from racekit.steps.clips import clips_for, with_built_clips
from racekit.steps.cloth import with_cloth, with_cloth_bodies
from racekit.steps.hidden import with_hidden_mesh
from racekit.steps.looks import with_looks
from racekit.steps.meshes import with_meshes
from racekit.steps.moving_parts import with_moving_parts
from racekit.steps.packages import package_files
from racekit.steps.people import check_people, installed_module
from racekit.steps.report import DeliveredPackages, report_race
from racekit.steps.runtime import with_runtime
from racekit.steps.side_by_side import side_by_side
from racekit.steps.skeleton import with_skeleton
from racekit.steps.textures import with_textures
from racekit.steps.voice import with_voice
from racekit.steps.wardrobe import with_armour
from racekit_common import Progress, as_in_a_worker, caching, in_background, trimming, watching_facts
from rig.formats import TextureSource, allowing_folders


def build_module(plan: ModulePlan, game: Game | None, force: bool, progress: Progress) -> BuildResult:
    """A step runs only if its inputs have changed, or with `force`."""
    cache = replace(result_cache(plan), mode="renew" if force else "use")
    with caching(cache), trimming(cache), as_in_a_worker():
        adopted = adopted_in(plan.recipes, game, plan.folder)
        game, key = with_their_modules(game, adopted.values()), official_key(game)
        return _built(plan, BuildContext(plan.folder.name, game, progress, key, adopted), force)


def _built(plan: ModulePlan, context: BuildContext, force: bool) -> BuildResult:
    folder, output, game = plan.folder, plan.recipes[0].output, context.game
    version, depends = module_settings(plan.recipes)
    races, cloth_xml = with_cloth_bodies(side_by_side(make_race, plan.recipes, context))

    depends = list(dict.fromkeys([*depends, *(mod for race in races for mod in race.depends)]))
    specs = [replace(race.spec, cover=plan.covers.get(race.spec.id)) for race in races]
    installed = installed_module(plan, game)
    xml = generate_module(context.module, specs, game, output.xml, None, version, depends, installed)
    xml_and_dll, runtime = with_runtime({**xml.files, **cloth_xml}, plan, races, game, force)
    files = {name: [data] for name, data in xml_and_dll.items()} | package_files(races, output, context)
    record = ModuleRecord(races=plan.races, game=str(game.version) if game else "")
    left = [race for race in races_in(folder) if race not in plan.races]
    placed = place_module(files, record, folder, force, Originals(plan.cache, folder))

    delivered = DeliveredPackages(folder)
    pictures = [folder.with_name(f"preview_{race.spec.id}.png" if output.module else "preview.png") for race in races]
    scopes = [scope_of(folder, game, context.adopted.values())]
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
    return with_previews(result, scopes[0], (context.cache_key, delivered))


def make_race(recipe: Recipe, context: BuildContext) -> Race:
    with allowing_folders(recipe.texture_folders):
        return _add_on(recipe, context) if recipe.adopt else _run_steps(recipe, context)


def _add_on(recipe: Recipe, context: BuildContext) -> Race:
    from racekit.steps.adopted import adopted_for
    from racekit.steps.adopted_clips import with_adopted_clips
    from racekit.steps.adopted_xml import with_their_xml

    race, looks = adopted_for(recipe, context.adopted[recipe.id]), recipe.looks
    check_people(race, context)
    race = with_voice(race, recipe.voice)
    with watching_facts(TextureSource) as of_looks:
        if looks.hair or looks.beards:
            race = cached_step(with_looks, race, looks, context, files=[*looks.hair, *looks.beards])
    race = with_adopted_clips(race, recipe.clips, context)
    with watching_facts(TextureSource) as of_gear:
        race = with_their_xml(_with_gear(race, recipe, context), context)
    return with_textures(race, [], [*of_looks] + [one for one in of_gear if one.material in race.armour_materials])


def _run_steps(recipe: Recipe, context: BuildContext) -> Race:
    race, bodies, looks = Race(recipe.spec()), ("body", "female", "child"), recipe.looks
    check_people(race, context)
    with watching_facts(TextureSource) as of_bodies:
        race = cached_step(with_bodies, race, only(recipe, *bodies, "scale"))
    race = with_moving_parts(race, recipe, context)
    race = with_voice(race, recipe.voice)
    race = cached_step(with_skeleton, race, only(recipe, "body", "physics"), context)
    race = with_cloth(race, recipe)
    race = cached_step(with_meshes, race, only(recipe, *bodies, "morphs"), context)
    race = with_hidden_mesh(race, context)
    with watching_facts(TextureSource) as of_looks:
        race = cached_step(with_looks, race, looks, context, files=[*looks.hair, *looks.beards])
    with in_background(partial(clips_for, race, recipe, context), context.progress) as clips:
        with watching_facts(TextureSource) as of_gear:
            race = _with_gear(race, recipe, context)
        race = with_built_clips(race, clips())
    return with_textures(
        race, of_bodies, [*of_looks] + [one for one in of_gear if one.material in race.armour_materials]
    )


def _with_gear(race: Race, recipe: Recipe, context: BuildContext) -> Race:
    race = with_armour(race, recipe, context)
    if recipe.weapons:
        from racekit.steps.weapons import uncarried_notes, with_weapons

        race = cached_step(with_weapons, race, recipe.weapons, context)
        race = race.plus(notes=uncarried_notes(race.spec))
    return race
