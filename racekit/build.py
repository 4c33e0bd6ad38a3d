"""The pipeline: model -> reframe -> physics -> meshes -> clips -> armour -> packages and XML -> audit, preview."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from physics.fitting import fit_physics
from physics.monster import measure_monster
from race_xml.game import Game
from race_xml.generate import generate_module
from race_xml.spec import RaceSpec
from racekit.api.auditing import audit_modules
from racekit.bone_map import bone_map
from racekit.clips.notices import footing_notice, unused_clips_notice
from racekit.donor import find_donor
from racekit.kit_source import kit_source
from racekit.module_folder import kept_note, place_module
from racekit.parts.settings import MorphsRecipe
from racekit.plans import Plan
from racekit.race import Race, Site
from racekit.recipe import ClipsRecipe, OutputRecipe, Recipe
from racekit.reporting import report_race
from racekit.results import BodyFigures, BuildResult, PhysicsFigures
from racekit.wardrobe.settings import ArmourRecipe
from racekit.whole_body import whole_body
from racekit.written_body import WrittenBody, written_body, written_female
from rig.body import Body
from rig.human import HUMAN_SCALE
from rig.progress import Progress
from tpactool import kinds
from tpactool.index import AssetIndex
from tpactool.layout import module_chunks
from tpactool.skeletons import skeleton_item
from tpactool.versions import versions_of


def build_module(plan: Plan, game: Game | None, force: bool, progress: Progress) -> BuildResult:
    folder, output = plan.folder, plan.recipes[0].output
    site = Site(folder.name, game, progress)
    races = [make_race(recipe, site) for recipe in plan.recipes]

    xml = generate_module(site.module, [race.spec for race in races], game, output.xml)
    files = {name: [data] for name, data in xml.files.items()} | _packages(races, output, site)
    kept = place_module(files, [race.spec.id for race in races], folder, force)

    delivered = AssetIndex.of_modules([folder])
    pictures = [folder.with_name(f"preview_{race.spec.id}.png" if output.module else "preview.png") for race in races]
    return BuildResult(
        module=folder,
        game=str(game.version) if game else None,
        xml=xml.form,
        races=tuple(report_race(race, delivered, picture) for race, picture in zip(races, pictures, strict=True)),
        troops=xml.troops,
        notes=(*xml.notes, *kept_note(kept, folder)),
        audit=audit_modules([folder], game=game, search=False, with_enabled=False),
    )


def make_race(recipe: Recipe, site: Site) -> Race:
    race = Race(RaceSpec(recipe.id, recipe.name, recipe.scale, monster=recipe.monster, sets=recipe.output.sets))
    race = race.plus(troops=tuple(troop.spec() for troop in recipe.troops))
    man = woman = None
    if recipe.body:
        man = written_body(recipe.body, recipe.scale)
        race = _with_man(race, man)
    if recipe.female:
        woman = written_female(recipe.female, man, race.spec.scale or HUMAN_SCALE)
        race = race.plus(notes=woman.notes, female_scale=recipe.female.height and HUMAN_SCALE * woman.size.agent_scale)
    if man and recipe.own_skeleton:
        race = _with_skeleton(race, man, woman, recipe.physics.donor, site)
    race = _with_meshes(race, man, woman, recipe.morphs, site)
    race = _with_clips(race, man, recipe.clips, site)
    if recipe.armour or (recipe.troops and (man or woman)):
        race = _with_armour(race, man, woman, recipe.armour or ArmourRecipe(), site)
    return race


def _with_man(race: Race, man: WrittenBody) -> Race:
    figures = BodyFigures(len(man.body.triangles), man.size.leg_ratio, bone_map(man.reframed))
    return replace(race, figures=figures).plus(notes=man.notes, scale=HUMAN_SCALE * man.size.agent_scale)


def _with_skeleton(
    race: Race, man: WrittenBody, woman: WrittenBody | None, donor_package: str | None, site: Site
) -> Race:
    donor = find_donor(Path(donor_package) if donor_package else None, site.game.folder if site.game else None)
    # They share the skeleton's capsules, which must hold both.
    both = Body(man.body.skeleton, (*man.body.meshes, *woman.body.meshes)) if woman else man.body
    fitted = fit_physics(both, donor, man.size.agent_scale)
    measures = measure_monster(man.body, man.eye, man.size.agent_scale)
    item = skeleton_item(site.module, f"{race.spec.id}_skeleton", man.body.skeleton, fitted.physics)
    race = race.plus([item], skeleton=item.name, measures=measures.attributes() | measures.capsules())
    return replace(race, physics=PhysicsFigures(donor.source, fitted.coverage))


def _with_meshes(
    race: Race, man: WrittenBody | None, woman: WrittenBody | None, morphs: MorphsRecipe, site: Site
) -> Race:
    in_parts = [written for written in (man, woman) if written and written.layout == "parts"]
    for written, field, prefix in ((man, "body", race.spec.id), (woman, "female_body", f"{race.spec.id}_female")):
        if written and written in in_parts:
            from racekit.parts.building import build_parts

            built = build_parts(prefix, written, in_parts, morphs, written is woman, site)
            race = race.plus(built.items, built.notes, **{field: built.slots})
            race = replace(race, channels=race.channels or built.report)
        elif written:
            slots, items = whole_body(site.module, prefix, written.body)
            race = race.plus(items, (), **{field: slots})
    return race


def _with_clips(race: Race, written: WrittenBody | None, settings: ClipsRecipe | None, site: Site) -> Race:
    if written and race.spec.own_skeleton and not (settings and settings.human_set == "retarget"):
        race = race.plus(notes=[footing_notice(written.body)])
    if settings is None:
        return race.plus(notes=[unused_clips_notice(written.source.model)] if written else [])
    from racekit.clips.building import build_clips

    skeleton = next((item.guid for item in race.items if item.kind == kinds.SKELETON), kinds.HUMAN_SKELETON)
    built = build_clips(
        settings,
        site.module,
        race.spec.id,
        source=written.source if written else None,
        body=written.body if written and race.spec.own_skeleton else None,
        skeleton_guid=skeleton,
        game=site.game,
        index=site.assets,
        has_face=not race.spec.placeholder,
        progress=site.progress,
    )
    race = race.plus(built.items, built.notes, action_clips=built.action_clips, clip_swaps=built.clip_swaps)
    return replace(race, clips=built.reports, kept_clips={clip.name: clip.reason for clip in built.kept})


def _with_armour(
    race: Race, man: WrittenBody | None, woman: WrittenBody | None, settings: ArmourRecipe, site: Site
) -> Race:
    from racekit.wardrobe.building import build_armour

    built = build_armour(settings, race, man, woman, site)
    return replace(race.plus(built.assets, built.notes, items=built.items), armour=built.reports)


def _packages(races: Sequence[Race], output: OutputRecipe, site: Site) -> dict[str, Iterable[bytes]]:
    items = [item for race in races for item in race.items]
    if not items:
        return {}
    sources = list(filter(None, map(kit_source, races))) if output.packages == "editor" else None
    return module_chunks(site.module, items, versions_of(site.assets) if site.assets else None, sources)
